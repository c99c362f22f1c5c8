"""What an entry costs does not grow with the record. This counts steps, and times nothing."""

from sqlalchemy import event

from benchmarks.record import reading
from firedamp_models.assessments.face import faces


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
