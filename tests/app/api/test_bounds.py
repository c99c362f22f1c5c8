"""Input that is small or slow, and would cost too much."""

import asyncio
import io
import json
import os
import socket
import subprocess
import sys
import threading
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
import xlwt
from python_calamine import load_workbook

from firedamp import input_limits
from firedamp.api import bodies, jobs
from firedamp.cli import questions
from firedamp.results.replies import json_rows
from firedamp_models.arrays import chunks
from firedamp_models.assessments.outputs import Each
from firedamp_models.messages import FiredampError
from firedamp_models.work import SUPERVISOR, Abandoned
from tests.support import CASES, LEAN, QUIET, command, gas_frame, server

NOTE = "无" * 30_000
posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def repeated_in_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["瓦斯压力", *[0.3] * 20_000])
        sheet.write_column(0, 1, ["备注", *[NOTE] * 20_000])


def repeated_in_xls(path):
    sheet = (book := xlwt.Workbook()).add_sheet("a")
    for row, cells in enumerate([("瓦斯压力", "备注"), *[(0.3, NOTE)] * 20_000]):
        sheet.write(row, 0, cells[0])
        sheet.write(row, 1, cells[1])
    book.save(path)


def merged(path):
    path.write_bytes((CASES / "merged-note.xlsx").read_bytes())


def far_cell_with_no_address(path):
    openpyxl.Workbook().save(empty := io.BytesIO())
    cell = "<c><v>1</v></c>"
    rows = f'<row r="1">{cell}</row><row r="1000000">{"<c/>" * 16_000}{cell}</row>'
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(path, "w") as book:
        for name in source.namelist():
            sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            book.writestr(name, sheet if name.endswith("sheet1.xml") else source.read(name))


@posix_only
@pytest.mark.parametrize(
    "make", [repeated_in_xlsx, repeated_in_xls, merged, far_cell_with_no_address]
)
def test_a_small_workbook_that_expands_is_refused_under_a_cap(make):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    make(Path("t.xlsx"))
    run = subprocess.run(
        command("predict", "outburst", "t.xlsx"),
        capture_output=True,
        text=True,
        preexec_fn=cap,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert (run.returncode, "the limit of" in run.stderr) == (2, True), run.stderr


def test_work_is_estimated_and_refused_unstarted(client, monkeypatch):
    monkeypatch.setattr(input_limits, "WORK_SECONDS", 0.05)
    table = "depth_m\n" + "400\n" * 5000
    for path, content in {
        "batch": {"json": {"columns": {"depth_m": [400] * 5000}}},
        "batch?": {"json": {"rows": [{"depth_m": 400}] * 5000}},
        "file": {"files": {"file": table.encode()}},
    }.items():
        reply = client.post(f"/predict/gas-content/{path}", params={"explain": True}, **content)
        assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_much_work")
    assert client.post("/predict/gas-content/batch?explain=true", json={"rows": [LEAN]}).is_success


def test_an_overlong_csv_is_refused_unparsed(client, monkeypatch):
    def post(content):
        return client.post("/predict/gas-content/file", files={"file": content})

    assert post(b"depth_m,thickness_m\n400,3\n" + b",\n" * 120_000).is_success
    monkeypatch.setattr("firedamp.tables.read.sheet_choice.read_delimited", None)
    assert post(b"depth_m\n" + b"400\n" * 120_000).json()["error"]["code"] == "too_many_rows"


class Connection:
    """Stands in for a request whose body has been read."""

    received = 0

    def __init__(self):
        self.closed = asyncio.Event()

    async def until_disconnect(self):
        await self.closed.wait()


def test_a_small_job_passes_large_ones_and_abandoned_work_stops():
    started, pool = threading.Event(), jobs.Jobs()

    def endless():
        SUPERVISOR.get().expect(10)
        started.set()
        for _ in chunks(10**15, 1, 1):
            started.wait()

    async def run(work, connection):
        bodies.BODY.set(connection)
        return await pool.run(work)

    async def scenario():
        connections = [Connection() for _ in range(6)]
        large = [asyncio.create_task(run(endless, each)) for each in connections]
        await asyncio.to_thread(started.wait)
        small = await run(lambda: "answered", Connection())
        for connection in connections:
            connection.closed.set()
        return small, await asyncio.gather(*large, return_exceptions=True)

    small, large = asyncio.run(scenario())
    assert (small, set(map(type, large))) == ("answered", {Abandoned})


def test_stalled_uploads_hold_bounded_bytes_and_time_out(monkeypatch):
    monkeypatch.setattr(bodies, "STALL_SECONDS", 0.05)
    size, block, budgets, held = 62 * 2**20, bytes(2**20), bodies.ByteBudgets(), {}

    async def upload(number):
        async def receive():
            held[number] = held.get(number, 0) + len(block)
            assert sum(held.values()) < 220 * 2**20
            await asyncio.sleep(60 if held[number] >= size else 0)
            return {"type": "http.request", "body": block, "more_body": True}

        body = bodies.Body(receive, b"%d" % size, input_limits.BULK_BYTES, budgets)
        try:
            while True:
                await body.receive()
        except FiredampError as error:
            return error.code
        finally:
            body.release()
            del held[number]

    async def scenario():
        return await asyncio.gather(*map(upload, range(20)))

    assert asyncio.run(scenario()) == ["body_timeout"] * 20


def test_a_client_that_leaves_mid_body_does_no_harm(shared_store):
    with server("--models", shared_store) as client:
        head = b"POST /predict/outburst/batch HTTP/1.1\r\nHost: localhost\r\n"
        for _ in range(5):
            with socket.create_connection(("127.0.0.1", client.base_url.port)) as sender:
                sender.sendall(head + b"Content-Length: 60000000\r\n\r\n" + bytes(2**20))
        padded = json.dumps({"rows": [QUIET]}) + " " * 5_000_000
        assert client.post("/predict/outburst/batch", content=padded).is_success


def test_the_audit_log_is_synced_once_before_the_reply(connect, tmp_path, monkeypatch):
    log, sizes = tmp_path / "audit.jsonl", []
    client = connect(audit_log=log)
    client.post("/predict/outburst", json=QUIET)
    monkeypatch.setattr(os, "fsync", lambda _: sizes.append(log.stat().st_size))
    client.post("/predict/outburst/batch", json={"rows": [QUIET] * 1500})
    assert sizes == [log.stat().st_size]


@posix_only
def test_readiness_fails_while_the_audit_log_cannot_be_written(connect, tmp_path):
    (log := tmp_path / "audit.jsonl").symlink_to("/dev/full")
    client = connect(audit_log=log)
    assert client.get("/health/ready").status_code == 503
    assert client.post("/predict/outburst", json=QUIET).status_code == 503
    log.unlink()
    assert client.get("/health/ready").status_code == 200


@pytest.mark.parametrize("failure", [MemoryError, ZeroDivisionError])
def test_a_crash_is_not_exit_1(firedamp, monkeypatch, failure):
    def fail():
        raise failure

    monkeypatch.setattr(questions, "tune_process", fail)
    assert firedamp("predict", "outburst", "t.csv").code == 3


def test_a_bad_report_path_fails_before_anything_is_stored(firedamp):
    gas_frame(20).to_csv("t.csv", index=False)
    assert firedamp("train", "gas-content", "t.csv", "-o", "missing/r.html").code == 2
    assert not Path("models").exists()


def test_a_long_id_comes_back_as_sent(client):
    row = LEAN | {"id": 123456789012345678901}
    assert client.post("/predict/gas-content", json=row).json()["id"] == row["id"]
    rows = client.post("/predict/gas-content/batch", json={"rows": [row, row]}).json()["results"]
    assert rows[1]["id"] == row["id"]
    body = {"columns": {name: [value] for name, value in row.items()}}
    assert client.post("/predict/gas-content/batch", json=body).json()["columns"]["id"] == [
        row["id"]
    ]
    section = client.post("/assess/section", json={"rows": [QUIET | {"id": row["id"]}]}).json()
    assert section["results"][0]["worst_point"] == str(row["id"])


def test_a_workbook_loses_nothing(firedamp):
    texts = ["123456789012345678901", " <b>&_x0041_\x01 ", "=1+1", "长" * 32_767]
    lines = [f'"{text}",{pressure}' for text, pressure in zip(texts, [0.3, "", 1, 2], strict=True)]
    Path("t.csv").write_text("\n".join(["id,瓦斯压力", *lines]), "utf-8")
    firedamp("predict", "outburst", "t.csv", "-o", "o.xlsx", "--explain")
    book = load_workbook("o.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[0] for row in book[1:]] == texts
    assert b"#NUM!" not in zipfile.ZipFile("o.xlsx").read("xl/worksheets/sheet1.xml")
    Path("t.csv").write_text(f"id,瓦斯压力\n{texts[3]}x,0.3", "utf-8")
    run = firedamp("predict", "outburst", "t.csv", "-o", "long.xlsx")
    assert (run.code, "Write a CSV" in run.err, Path("long.xlsx").exists()) == (2, True, False)


def test_serialising_a_column_takes_memory_in_proportion_to_its_text():
    names = [None, "a,\0,b", ["甲", 1.5], *map(str, range(20_000))]
    tracemalloc.start()
    try:
        lines = json_rows({"name": Each(names)}, len(names), "en")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [json.loads(line)["name"] for line in lines] == names
    assert peak < 500 * len(names)
