"""Every route with the operational options off and on, and what a request must not lose."""

import asyncio
import json
from pathlib import Path

import httpx
import openpyxl
import pytest

from tests.support import CASES, QUIET, ROOT, parse_csv

EXAMPLES = ROOT / "docs/examples"
POINTS = CASES / "section-points.csv"
UPLOADS = {
    "assess/face": {"file": "synthetic-face.csv"},
    "assess/section": {"file": "synthetic-points.csv"},
    "assess/drainage": {"file": "synthetic-residuals.csv", "units": "synthetic-units.csv"},
    "predict/gas-content": {"file": "boreholes.csv"},
    "predict/outburst": {"file": "faces.csv"},
}


@pytest.mark.parametrize("operational", [False, True])
@pytest.mark.parametrize("route", UPLOADS)
def test_the_examples_are_answered_in_every_format(connect, example_store, route, operational):
    log = Path("audit.jsonl")
    settings = {"audit_log": log, "api_key": "key", "root_path": "/mine"} if operational else {}
    client = connect(models=example_store, **settings)
    client.headers["X-API-Key"] = "key"
    files = {part: (name, (EXAMPLES / name).read_bytes()) for part, name in UPLOADS[route].items()}
    for kind in ("json", "xlsx", *["html"] * route.startswith("assess"), "csv"):
        reply = client.post(f"/{route}/file", files=files, params={"format": kind, "lang": "zh"})
        assert reply.status_code == 200
    assert "unread_danger" not in reply.text
    if operational:
        lines = list(map(json.loads, log.read_text("utf-8").splitlines()))
        own = [line for line in lines if line["task"] == route.partition("/")[2]]
        assert len(own) == len(parse_csv(reply.text)) * (3 + route.startswith("assess"))


def test_one_request_does_not_fail_another(client):
    async def together():
        transport = httpx.ASGITransport(client.app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as many:
            bodies = (
                json.dumps(QUIET),
                '{"firmness": 1e999}',
                json.dumps(QUIET | {"id": "冒烟了吗吗"}),
            )
            return await asyncio.gather(
                *(many.post("/predict/outburst", content=b) for b in bodies)
            )

    quiet, overflowing, doubtful = asyncio.run(together())
    assert quiet.json() == client.post("/predict/outburst", json=QUIET).json()
    assert (overflowing.status_code, doubtful.json()["reasons"]) == (422, ["unread_danger"])


def test_every_log_applies(firedamp, client):
    Path("a.csv").write_text("煤矿,煤层,标高\n潘一矿,13-1,-500", "utf-8")
    Path("b.csv").write_text("煤矿,煤层,标高\n潘一矿,13-1,-900", "utf-8")
    for first, second in ("ab", "ba"):
        run = firedamp(
            "assess", "section", POINTS, f"--events={first}.csv", f"--events={second}.csv"
        )
        parts = [
            ("file", POINTS),
            ("events", Path(f"{first}.csv")),
            ("events", Path(f"{second}.csv")),
        ]
        files = [(part, (path.name, path.read_bytes())) for part, path in parts]
        for text in (run.out, client.post("/assess/section/file", files=files).text):
            [row] = parse_csv(text)
            assert (row["verdict"], "a.csv row 2" in row["causes"]) == ("danger", True)


def test_a_single_option_given_twice_is_refused(firedamp, client):
    for option in ("--by=煤矿", "--name=default", "--ignore=测点"):
        run = firedamp("assess", "section", POINTS, option, option)
        assert (run.code, "twice" in run.err) == (2, True)
    assert firedamp("models", "list", "--name=a", "--name=b").code == 2
    assert client.post("/predict/outburst?model=x&model=default", json=QUIET).status_code == 422
    upload = {"files": {"file": POINTS.read_bytes()}, "data": {"encoding": "utf-8"}}
    assert client.post("/assess/section/file", **upload).status_code == 200
    assert client.post("/assess/section/file?encoding=gbk", **upload).status_code == 422


def test_a_multipart_body_that_lacks_its_end_is_refused(client):
    files = {"file": POINTS.read_bytes(), "events": "煤矿,标高\n潘一矿,-500".encode()}
    request = client.build_request("POST", "/assess/section/file", files=files)
    body, headers = request.read(), {"content-type": request.headers["content-type"]}
    assert client.post("/assess/section/file", content=body, headers=headers).is_success
    cut = client.post("/assess/section/file", content=body[:-40], headers=headers)
    assert cut.json()["error"]["code"] == "invalid_upload"


def test_a_workbook_records_the_limit_that_tripped(firedamp):
    firedamp("predict", "outburst", CASES / "face-indices.csv", "-o", "out.xlsx")
    assert ("k1", "0.5") in {
        row[:2] for row in openpyxl.load_workbook("out.xlsx").worksheets[-1].values
    }
