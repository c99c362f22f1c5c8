"""Imports, exports, backups and stored formats."""

import json
import shutil
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from benchmarks.record import new_database
from firedamp.cli.text_table import text_table
from firedamp.record.keys import KeyRole
from firedamp.record.location import Location
from firedamp.record.record import Record
from firedamp.record.schema import metadata
from firedamp_models.domain.roles import has_role, role_of
from tests.app.record.support import CLEAR, DANGER, KINDS, as_csv, cleared, day, prediction
from tests.support import CASES, ROOT, SHARED, needs_shared, parse_csv

EXAMPLES, RELEASED = ROOT / "docs/examples", Path(__file__).parent / "released"
LEDGERS = {"face": "face", "points": "points", "units": "units", "drainage": "residuals"}


def board(firedamp, *options):
    run = firedamp("record", "board", "--json", *options)
    assert run.code == 0, run.err
    return json.loads(run.out) | {"as_of": None}


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_the_exports_import_again_to_the_same_board(firedamp, record, form):
    for kind, name in LEDGERS.items():
        run = firedamp(
            "record", "import", kind, EXAMPLES / f"synthetic-{name}.csv", "--same=西一=西1"
        )
        assert run.code == 0, run.err
    for kind in KINDS:
        assert firedamp("record", "export", kind, "-o", f"{kind}.{form}").code == 0
        assert firedamp("record", "import", kind, f"{kind}.{form}", "--record=copy").code == 0
        assert " 0 added" in firedamp("record", "import", kind, f"{kind}.{form}").err
    assert board(firedamp, "--record=copy") == board(firedamp)
    assert {face["verdict"] for face in board(firedamp)["faces"]} == {CLEAR, DANGER}


def test_pending_rows_make_the_exit_code_1_and_are_settled_or_voided(firedamp, record):
    rows = [*cleared(), *prediction(3, k1="0.2O"), prediction(3, hole=4, 备注="片帮")[0]]
    Path("a.csv").write_bytes(as_csv(rows))
    assert "would be added" in firedamp("record", "import", "face", "a.csv", "--dry-run").err
    assert "no record" in firedamp("record", "board").err
    run = firedamp("record", "import", "face", "a.csv", "--lang", "zh", "--from", day(3))
    assert run.code == 1 and "第 7 条记录待确认" in run.err
    assert firedamp("record", "settle", 7, "--cell", "k1=0.2").code == 0
    assert firedamp("record", "void", 10, "--reason", "Of another face").code == 0
    assert board(firedamp)["faces"][0]["metres_left"] == 8
    listed = firedamp("record", "list", "face", "--where", "status=void").out.splitlines()
    assert [json.loads(line)["id"] for line in listed] == [7, 10]
    assert len(parse_csv(firedamp("record", "export", "face", "--from", day(2)).out)) == 6


def test_a_backup_is_a_whole_record_even_while_a_writer_is_at_work(mine, firedamp, record):
    mine.send("face", cleared())
    mine.amend(1, "void", reason="A slip")
    with closing(Record(Location(record))) as other, other.changing("another") as change:
        change.add_key("not yet", KeyRole.READER)
        assert firedamp("record", "backup", "copy.sqlite").code == 0
    assert [path.name for path in Path().glob("*copy*")] == ["copy.sqlite"]
    assert firedamp("keys", "list", "--record=copy.sqlite").out == ""
    assert (
        firedamp("record", "list", "face", "--record=copy.sqlite").out
        == firedamp("record", "list", "face").out
    )
    assert firedamp("record", "backup", record).code == 2
    if record.startswith("postgresql"):
        with new_database() as restored:
            assert firedamp("record", "backup", restored, "--record=copy.sqlite").code == 0
            assert board(firedamp, "--record", restored) == board(firedamp)


def test_the_migrations_make_the_schema(firedamp, record):
    firedamp("keys", "add", "a", "--role", "reader")
    with closing(Record(Location(record))) as found, found.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        if connection.dialect.name == "sqlite":
            settings = ("journal_mode", "synchronous", "foreign_keys")
            assert [connection.exec_driver_sql(f"PRAGMA {s}").scalar() for s in settings] == [
                "wal",
                2,
                1,
            ]


@pytest.mark.parametrize("folder", sorted(RELEASED.iterdir()), ids=lambda path: path.name)
def test_a_record_of_each_format_opens_whole(firedamp, folder, monkeypatch):
    monkeypatch.setenv("FIREDAMP_TIMEZONE", "UTC")
    monkeypatch.setenv("FIREDAMP_RECORD", str(shutil.copy(folder / "record.sqlite", ".")))
    kept = json.loads((folder / "contents.json").read_text("utf-8"))
    for kind, entries in kept["entries"].items():
        listed = map(json.loads, firedamp("record", "list", kind).out.splitlines())
        assert [each | {"reasons": len(each["reasons"])} for each in listed] == entries
    assert {face["face"]["face"]: face["verdict"] for face in board(firedamp)["faces"]} == kept[
        "faces"
    ]
    assert firedamp("keys", "list").out.split()[:2] == ["dispatch", "reader"]
    assert " 0 added" in firedamp("record", "import", "face", EXAMPLES / "synthetic-face.csv").err


def test_an_older_record_gets_the_index_that_spares_reading_every_face(tmp_path):
    path = shutil.copy(RELEASED / "1/record.sqlite", tmp_path)
    with closing(Record(Location(path))) as found, found.snapshot() as snapshot:
        run = []
        snapshot.connection.connection.set_trace_callback(run.append)
        snapshot.gas_at_faces()
        plan = snapshot.connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {run[0]}").all()
    assert "entries_of_gas_at_faces" in str(plan)


def test_what_is_no_record_of_ours_is_refused_and_left_alone(firedamp):
    firedamp("keys", "add", "a", "--role", "reader", "--record=later")
    with closing(sqlite3.connect("later")) as later, later:
        later.execute("UPDATE alembic_version SET version_num = '99'")
    Path("text").write_text("Not a database. " * 20)
    Path("a.csv").write_bytes(as_csv(cleared()))
    for place, said in (
        ("later", "later version"),
        ("text", "not a database"),
        ("mysql://a:secret@b", "URL"),
    ):
        for run in (
            firedamp("record", *each, "--record", place)
            for each in (["board"], ["import", "face", "a.csv"])
        ):
            assert run.code == 2 and said in run.err and "secret" not in run.err
    assert Path("text").read_text() == "Not a database. " * 20
    run = firedamp("assess", "face", "a.csv", "--record=text")
    assert run.code == 0 and "were not used" in run.err


@pytest.mark.parametrize("case", sorted(CASES.glob("face-*")), ids=lambda path: path.name)
def test_the_board_of_a_ledger_clears_just_what_assess_clears(firedamp, case):
    assessed, imported = (
        firedamp("assess", "face", case, "--json"),
        firedamp("record", "import", "face", case),
    )
    assert (imported.code == 2) <= (assessed.code == 2)
    found = board(firedamp)["faces"]
    expected = json.loads(assessed.out)["faces"] if assessed.out else []
    for verdict in (CLEAR, DANGER):
        metres = (
            [f["metres_left"] for f in each if f["verdict"] == verdict]
            for each in (found, expected)
        )
        assert next(metres) == next(metres)


@needs_shared
@pytest.mark.parametrize(
    ("kind", "name", "rows", "options"),
    [
        ("face", "face_indices.xls", 690, []),
        ("face", "face_sequences.csv", 2720, ["--ignore=fold"]),
        ("points", "pressure_and_content.xls", 472, []),
        ("points", "pressure_and_content_2.xls", 192, []),
        ("points", "firmness_and_velocity.xls", 754, ["--ignore=K"]),
        ("points", "borehole_gas_content.xls", 1712, ["--rename=content_ch4=gas_content_m3_t"]),
        ("events", "outburst_events.xls", 69, []),
    ],
)
def test_a_real_ledger_imports_whole_and_once(firedamp, kind, name, rows, options):
    for added in (rows, 0):
        run = firedamp("record", "import", kind, SHARED / "ledgers" / name, *options)
        assert run.code in (0, 1) and f"{rows} rows: {added} added" in run.err
    assert len(parse_csv(firedamp("record", "export", kind).out)) == rows
    assert all(face["verdict"] != CLEAR for face in board(firedamp)["faces"])


BOOKS = [tomllib.loads(path.read_text("utf-8")) for path in ROOT.glob("tests/statute/face-*.toml")]
STATUTE = [book.get("defaults", {}) | case for book in BOOKS for case in book["case"]]


def test_a_ledger_means_in_the_record_what_it_means_to_assess(serving, empty_store):
    """The statute's cases hold whatever a ledger may say across its rows."""
    mine = serving(None)
    mine.send("places", [{"mine": "A"}])
    for case in STATUTE:
        header, *lines = (
            f"{case.get('rows_header', '')}\n{case['rows']}".replace("\n\n", "\n")
            .strip()
            .splitlines()
        )
        if not any(
            role_of(name) in ("face", "borehole") and not has_role(name, "hole")
            for name in header.split(",")
        ):
            header, lines = f"face,{header}", [f"1121,{line}" for line in lines]
        files = {"file": "\n".join([header, *lines]).encode()}
        (empty_store / "limits.toml").write_text(f"[default]\n{case.get('limits', '')}")
        query = case.get("options", {})
        expected = mine.client.post(
            "/assess/face/file", files=files, params=query | {"format": "json"}
        )
        stored = mine.client.post(
            "/record/face/file", files=files, params=query | {"dry_run": True}
        ).json()
        found, expected = (
            [(face["verdict"], face["metres_left"], face["next_step"]) for face in each["faces"]]
            for each in (stored, expected.json())
        )
        if stored["pending"]:  # which a later test does not make up for
            assert CLEAR not in found[0], case["name"]
        else:
            assert found == expected, case["name"]


def test_the_terminal_rounds_no_allowance_up():
    lines = text_table([["allowed_to_m", 141.6, 67.0, None]])
    assert lines == ["allowed_to_m", "141.6", "67.0", "-"]
