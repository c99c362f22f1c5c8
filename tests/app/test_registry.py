"""A question is one entry, and the runner has the last word."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from firedamp.questions.question import Question
from firedamp.questions.registry import QUESTIONS
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp_models.assessments.base import Assessment
from firedamp_models.assessments.by_place import ByPlace, Judgement, outputs_of
from firedamp_models.assessments.outputs import REASONS, VERDICT, WARNINGS, Output
from firedamp_models.domain.fields import THICKNESS
from firedamp_models.domain.roles import Role
from tests.support import parse_csv

CLEAR, OPEN = "no_danger_indicated", "undetermined"


@dataclass
class Thickest:
    seam: dict[str, str]
    thickest_m: float


class Toy(ByPlace):
    """Clears everything that it is given."""

    outputs = outputs_of(Thickest)

    def judge(self):
        result = Thickest({"seam": "all"}, max(filter(None, self.readings.numbers(THICKNESS))))
        return [Judgement(result, {"rows": list(range(self.count))}, evidence=True)]


class DisownsItsRows(Toy):
    def judge(self):
        return [Judgement(each.result, {}, evidence=True) for each in super().judge()]


class CallsThemSuperseded(Toy):
    def judge(self):
        [judgement] = super().judge()
        judgement.superseded = judgement.rows["rows"]
        return [judgement]


class WipesTheDoubts(Toy):
    def judge(self):
        for rows in self.readings.unread.values():
            rows[:] = False
        self.readings.unread.clear()
        self.readings.notes.clear()
        return super().judge()


class ByRow(Assessment):
    outputs = (VERDICT, REASONS, WARNINGS)
    outcome = cleared = CLEAR

    def __init__(self, inputs):
        super().__init__(inputs)
        self.evidence = self.readings.every_row


def entry(judge):
    inputs = {"rows": ColumnSpec((THICKNESS,), (Role.SEAM,))}
    example = {"rows": [{"thickness_m": 3}]}
    return Question("assess", "toy", "How thick?", judge, inputs, example=example)


@pytest.fixture(params=[Toy, DisownsItsRows, CallsThemSuperseded, WipesTheDoubts, ByRow])
def toy(request):
    QUESTIONS.append(entry(request.param))
    yield
    QUESTIONS.pop()


def test_one_entry_gives_every_way_in_and_none_clears_an_unread_cell(toy, firedamp, connect):
    client = connect()
    for table, verdict in [
        ("煤厚,备注\n3,正常", CLEAR),
        ("煤厚,备注\n3,冒烟", OPEN),
        ("煤厚,某列\n3,1", OPEN),
        ("此处发生过事故，原因不明\n煤厚,备注\n3,正常", OPEN),
    ]:
        Path("t.csv").write_text(table, "utf-8")
        uploaded = client.post("/assess/toy/file", files={"file": table.encode()})
        for text in (uploaded.text, firedamp("assess", "toy", "t.csv").out):
            assert {row["verdict"] for row in parse_csv(text)} == {verdict}, table
    for remark, verdict in (("正常", CLEAR), ("冒烟", OPEN)):
        body = {"rows": [{"thickness_m": 3, "备注": remark}]}
        assert client.post("/assess/toy", json=body).json()["results"][0]["verdict"] == verdict
    form = client.post("/assess/toy?format=html", json=body).text
    assert "Undetermined" in form and "signatures" in form
    document = client.get("/openapi.json").json()
    assert {"/assess/toy", "/assess/toy/file"} <= document["paths"].keys()
    assert "verdict" in document["components"]["schemas"][QUESTIONS[-1].judge.__name__]["required"]
    inspected = client.post("/inspect/file?route=assess/toy", files={"file": "煤厚\n3".encode()})
    assert inspected.json()["files"][0]["columns"][0]["meaning"] == "thickness_m"
    assert client.get("/setup").json()["questions"][-1]["route"] == "assess/toy"


def test_a_question_may_not_print_a_verdict_of_its_own():
    class Forger(ByRow):
        outputs = (Output("cleared", str, "verdict", "verdict"),)

    with pytest.raises(TypeError, match="only the runner"):
        entry(Forger)


@pytest.mark.parametrize(
    ("route", "query"),
    [("profile/gas-content", {}), ("map/gas-pressure", {"grid": 20})],
)
def test_reports_carry_the_runners_caveats(full_store, tmp_path, connect, route, query):
    store = shutil.copytree(full_store, tmp_path / "full")
    client, limits = connect(models=store), store / "limits.toml"

    def warnings():
        return {each["code"] for each in client.get(f"/{route}", params=query).json()["warnings"]}

    limits.write_text('[default]\nk1 = 0.6\nsource = "approval"')
    assert "looser_limits" not in warnings()
    limits.write_text('[default]\ngas_pressure_mpa = 0.9\nsource = "approval"')
    (store / route.partition("/")[2] / "default/active").write_text("gone")
    assert {"looser_limits", "fallback_model"} <= warnings()
