"""Whatever happens to a record, its board is what `assess` says of its export."""

import os
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from benchmarks.record import new_database
from firedamp.questions.answered import respond
from firedamp.questions.registry import DRAINAGE, FACE, SECTION
from firedamp.questions.run import Run, from_files
from firedamp.record.in_force import InForce
from firedamp.record.kinds import FACES, KINDS, PLACES
from firedamp.record.location import Location
from firedamp.record.record import Record
from firedamp.record.settlement import Settlement
from firedamp.record.shown import Filter
from firedamp.record.sources import Import
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import Store
from firedamp.tables.read.options import ReadingOptions
from firedamp_models.messages import FiredampError
from tests.app.record import support as rows
from tests.app.record.support import CLEAR, as_csv, day, prediction

EXAMPLES = int(os.environ.get("TEST_EXAMPLES", 9))
FACE_NAMES = st.sampled_from(["1121风巷", "1121风巷", "2244", "3366"])
# What may be done to a test's rows, and to its first alone.
OF_A_TEST = [
    *[{}] * 12, {"stage": "check"}, {"stage": "regional_check"}, {"mine": "A"}, {"mine": "B"},
    {"face": "1121回风巷"}, {"face": "1121风巷120m"}, {"face": "2244工作面"}, {"shift": "早班"},
    {"face_type": "longwall", "face_length_m": 40}, {"face_type": "crosscut"}, {"inclined": True},
    {"driven_m": 9}, {"advance_m": 9}, {"approved_advance_m": 2}, {"location": "J5点前10m"},
    {"stage": "regional_check", "residual_content_m3_t": 5}, {"stage": "advance", "advance_m": 2},
    {"chainage_m": None}, {"cycle": None}, {"cycle": 1}, {"date": None}, {"date": "03/04/2025"},
]  # fmt: skip
OF_A_ROW = [
    *[{}] * 12, {"k1": 0.6}, {"k1": 0.6}, {"k1": 0.46}, {"k1": "0.2~0.7"}, {"k1": ">0.6"},
    {"k1": "?x"}, {"precursor": True}, {"structural_zone": True}, {"wet": True}, {"hole": None},
    {"备注": "煤体发软"}, {"face": None}, {"face": "1121(片帮)"}, {"date": "2999-01-01"},
    {"k1": 0}, {"hole_depth_m": 6}, {"first_cycle": True},
]  # fmt: skip
OTHERS = [
    *(
        ("points", rows.points(name, p))
        for name in ("东一", "东1", "东二")
        for p in (0.3, 0.9, "?x")
    ),
    *(("events", [{"section": "东二", "depth_m": depth}]) for depth in (-500, 900, "510~530")),
    *(("drainage", rows.checks("U1", residual)) for residual in (5.1, 9, "5(?)")),
    ("units", [rows.unit()]),
    ("places", [{"face": "2244", "aliases": "3366"}]),
    ("places", [{"face": "1121风巷", "mine": "A", "inclined": True}]),
    ("places", [{"face": "1121风巷", "distinct": True}]),
]
HABITS = [
    {}, {}, {"date": None}, {"cycle": None}, {"mine": "A"}, {"driven_m": 5},
    {"chainage_m": None, "location": "J5点前5m"},
]  # fmt: skip
SETTLEMENTS = [
    {"ignore": ["煤体发软"]},
    {"k1": 0.2},
    {"face": "2244"},
    {"replace": True},
    {"date": day(3)},
]


def comparable(result):
    """Rows are cited by their line in a file, and by their entry on the board."""
    cited = ("causes", "unread_cells", "worst_point", "errors")
    found = {key: value for key, value in result.items() if key not in cited}
    codes = {"reasons": result["reasons"], "warnings": [w["code"] for w in result["warnings"]]}
    return found | {key: sorted(own) for key, own in codes.items()}


class Mine(RuleBasedStateMachine):
    on_postgresql = False

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.folder = Path(self.stack.enter_context(TemporaryDirectory()))
        place = (
            self.stack.enter_context(new_database()) if self.on_postgresql else self.folder / "a"
        )
        self.writer, self.reader = self.open(place), self.open(place)  # as two workers
        self.in_force = InForce.now(ModelRegistry(Store(self.folder)), "default")
        self.latest, self.ledger, self.ids = {}, [], []

    def open(self, place):
        return self.stack.enter_context(closing(Record(Location(place))))

    def send(self, kind, sent, record=None):
        record = record or self.writer
        given = ReadingOptions(), record.latest()[1], self.in_force
        if isinstance(sent, bytes):
            read = Import.of_files(kind, [(sent, "ledger.csv")], *given, most_rows=10**5)
        else:
            read = Import.of_rows(kind, sent, *given)
        return record.add(read, "test", self.in_force)

    def enter(self, face, cycle, of_test=(), of_row=()):
        first, *rest = (row | self.habit | dict(of_test) for row in prediction(cycle, face))
        self.ledger += (sent := [first | dict(of_row), *rest])
        self.ids += self.send(FACES, sent).ids

    @initialize(habit=st.sampled_from(HABITS))
    def begin(self, habit):
        self.habit = habit
        for face in ("1121风巷", "2244"):
            self.go_on(face, 4)

    @rule(face=FACE_NAMES, count=st.integers(1, 4))
    def go_on(self, face, count):
        for _ in range(count):
            self.next_test(face, {}, {})

    @rule(face=FACE_NAMES, of_test=st.sampled_from(OF_A_TEST), of_row=st.sampled_from(OF_A_ROW))
    def next_test(self, face, of_test, of_row):
        self.latest[face] = self.latest.get(face, 0) + 1
        self.enter(face, self.latest[face], of_test, of_row)

    @rule(
        face=FACE_NAMES,
        back=st.integers(0, 5),
        of_test=st.sampled_from(OF_A_TEST),
        of_row=st.sampled_from(OF_A_ROW),
    )
    def arrive_late(self, face, back, of_test, of_row):
        self.enter(face, max(1, self.latest.get(face, 0) - back), of_test, of_row)

    @rule(face=FACE_NAMES, later=st.integers(-1, 2))
    def drill_one_more_hole(self, face, later):
        cycle = self.latest.get(face, 1)
        sent = [prediction(cycle, face, hole=5 + later, date=day(cycle + later))[0] | self.habit]
        self.ids += self.send(FACES, sent).ids

    @rule(face=FACE_NAMES)
    def take_a_measure_and_check_it(self, face):
        self.enter(face, self.latest.get(face, 1), {"stage": "measure", "hole_depth_m": 15})
        self.enter(face, self.latest.get(face, 1), {"stage": "check"})

    @rule(face=FACE_NAMES, of_row=st.sampled_from(OF_A_ROW))
    def import_the_grown_ledger(self, face, of_row):
        self.latest[face] = self.latest.get(face, 0) + 1
        self.ledger += [row | self.habit for row in prediction(self.latest[face], face)]
        self.ledger[len(self.ledger) // 2] |= of_row
        self.ids += self.send(FACES, as_csv(self.ledger)).ids
        assert self.send(FACES, as_csv(self.ledger)).added == 0

    @rule(other=st.sampled_from(OTHERS))
    def enter_another_kind(self, other):
        self.ids += self.send(KINDS[other[0]], other[1]).ids

    def amend(self, entry, how):
        try:
            with self.writer.amending(str(entry), "test", self.in_force) as (writer, stored):
                self.ids += how(writer, stored).ids
        except FiredampError as error:
            assert error.code in ("entry_replaced", "still_pending")

    @rule(back=st.integers(1, 24))
    def void(self, back):
        self.amend(self.ids[-back], lambda writer, entry: writer.void(entry, "A slip"))

    @precondition(lambda self: self.board.pending)
    @rule(said=st.sampled_from(SETTLEMENTS))
    def settle(self, said):
        settlement = Settlement.parse(said, {})
        self.amend(self.board.pending[-1]["id"], lambda writer, e: writer.settle(e, settlement))

    def exports(self):
        return {kind: self.writer.export(kind, Filter({}), "csv", "en") for kind in KINDS.values()}

    def assess(self, question, exports):
        files = {
            k.table: [(exports[k], k.name)]
            for k in exports
            if k.question is question and self.writer.rows(k)
        }
        run = self.writer.latest()[1].applied_to(Run(question, self.in_force.served[question]))
        if not files.keys() >= {"rows", *question.inputs} - {"events"}:
            return None
        reply = orjson.loads(respond(run, from_files(files, 10**5)).render("json", "en"))
        return list(map(comparable, reply.get("faces", reply["results"])))

    @invariant()
    def is_what_assess_says(self):
        self.board = board = self.reader.view(self.in_force, "en")
        self.reader.save_pasts(self.reader.pasts_to_save())
        exports = self.exports()
        for question, found in ((SECTION, board.sections), (DRAINAGE, board.units)):
            assert self.assess(question, exports) in (None, list(map(comparable, found)))
        tested = [
            face
            for face in board.faces
            if face["last_test"] or face["reasons"] != ["prediction_due"]
        ]
        is_joined = any(self.writer.rows(kind) for kind in exports if kind not in (FACES, PLACES))
        listed = self.writer.rows(PLACES)
        own = {str(face["face"]): face for face in self.assess(FACE, exports)}
        for face in tested if listed else board.faces:
            if not (expected := own.pop(str(face["face"]), None)):
                assert listed and face["verdict"] != CLEAR
            elif is_joined or any("pending" in row for row in listed):
                # The region may only take from it.
                assert (
                    face["verdict"] in (expected["verdict"], "danger")
                    or expected["verdict"] == CLEAR
                )
                assert (face["metres_left"] or 0) <= (expected["metres_left"] or 0)
                assert face["last_test"] == expected["last_test"]
            else:
                expected["warnings"] = sorted([*expected["warnings"], "no_regional_data"])
                assert comparable(face) == expected
        assert listed or not own

    def teardown(self):
        with self.stack:
            board, copy = self.reader.view(self.in_force, "en"), self.open(self.folder / "copy")
            assert self.writer.view(self.in_force, "en") == board  # from the saved pasts
            for kind, ledger in self.exports().items():
                self.send(kind, ledger, copy)
                assert self.send(kind, ledger).added == 0
            again = copy.view(self.in_force, "en")
            for name in ("faces", "sections", "units"):
                assert [*map(comparable, getattr(again, name))] == [
                    *map(comparable, getattr(board, name))
                ]
            assert again.pending_count == board.pending_count


def test_the_board_is_always_what_assess_says_of_the_export(record, monkeypatch):
    monkeypatch.setattr("firedamp.record.faces.MANY_ROWS", 9)

    class OfThisKind(Mine):
        on_postgresql = record.startswith("postgresql")

    examples = EXAMPLES // (3 if OfThisKind.on_postgresql else 1)
    chosen = settings(
        max_examples=examples,
        stateful_step_count=15,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(OfThisKind, settings=chosen)
