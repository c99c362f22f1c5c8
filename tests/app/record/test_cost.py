"""What an entry costs does not grow with the record. This counts steps, and times nothing."""

import json
from pathlib import Path

from sqlalchemy import event

from benchmarks.record import reading
from firedamp_models.assessments.face import faces
from tests.app.record.support import CLEAR, DANGER, as_csv


def test_an_entry_and_the_board_after_it_do_the_same_work_in_a_larger_record(serving, monkeypatch):
    def work(entries):
        mine, steps, judged = serving(f"{entries}.sqlite"), [], []
        mine.upload("face", [reading(number, 4) for number in range(entries)])
        mine.send("face", [reading(entries, 4)])
        mine.board()

        @event.listens_for(
            mine.client.app.state.service.record._record.database._engine, "checkout"
        )
        def count(connection, *_):
            connection.set_progress_handler(lambda: steps.append(1), 10)

        rows_of = faces.rows_of
        with monkeypatch.context() as patch:
            patch.setattr(
                faces, "rows_of", lambda given: judged.append(given.rows) or rows_of(given)
            )
            mine.send("face", [reading(entries + 1, 4)])
            mine.board()
        return len(steps), judged

    (few, judged_of_few), (many, judged_of_many) = work(120), work(6000)
    assert judged_of_few == judged_of_many == [7]
    assert 0 < many < 1.5 * few


def test_a_new_process_resumes_a_face_unless_anything_before_has_changed(
    firedamp, record, empty_store, monkeypatch
):
    def board():
        judged.clear()
        [face] = json.loads(firedamp("record", "board", "--json", "--models", empty_store).out)[
            "faces"
        ]
        return face["verdict"], max(judged)

    def add(rows):
        Path("a.csv").write_bytes(as_csv(rows))
        assert firedamp("record", "import", "face", "a.csv").code == 0

    judged, rows_of = [], faces.rows_of
    monkeypatch.setattr(faces, "rows_of", lambda given: judged.append(given.rows) or rows_of(given))
    add([reading(number, 1) for number in range(300)])
    assert [board(), board()] == [(CLEAR, 300), (CLEAR, 6)]
    add([reading(30, 1) | {"hole": 4, "k1": 0.6}])
    assert [board(), board()] == [(DANGER, 301), (DANGER, 6)]
    firedamp("record", "void", 301, "--reason", "A slip")
    assert board() == (CLEAR, 300)
    monkeypatch.setattr("firedamp.record.saved_pasts._CODE", b"another version")
    assert board() == (CLEAR, 300)
    (empty_store / "limits.toml").write_text("[default]\nk1 = 0.3")
    assert board() == (DANGER, 300)
