"""A form prints what the answer holds, and only what was asked for."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from firedamp import input_limits
from firedamp.documents.forms import Origin
from firedamp.documents.rendering import render_form
from firedamp.documents.table import Column, Table
from firedamp.questions.answered import Answered
from firedamp_models.domain.face_rules import RULES
from firedamp_models.messages import label, phrasebook
from firedamp_models.work import SUPERVISOR, Abandoned, Supervisor
from tests.app.forms.paper import DRAINAGE, FACES, POINTS, forms_in, text_of
from tests.app.record.support import as_csv, checks, cleared, day, points, prediction, unit
from tests.support import english_words, parse_csv


@pytest.fixture
def form_of(written):
    def form_of(subject, rows, *options):
        Path("t.csv").write_bytes(rows.encode() if isinstance(rows, str) else as_csv(rows))
        return written("assess", subject, "t.csv", *options)

    return form_of


def conclusion(document):
    """Its frame, and its words."""
    frame, words = re.search(r'class="conclusion ?(\w*)">(.*?)</div>', document, re.DOTALL).groups()
    return frame, text_of(words)


def test_a_period_is_chosen_and_every_row_still_counts(written):
    chosen = ("--where", "face=1121回风巷", "--from", "2026-03-04", "--to", "2026-03-05")
    [form] = forms_in(written("assess", "face", FACES, *chosen))
    assert "2026-03-04 ~ 2026-03-05" in form and "2026-03-03" not in form
    assert "Earlier danger still holds" in form and "Shown: 2 of the face's 10 steps" in form


@pytest.mark.parametrize(
    "chosen", [["--from=2025-03-03"], ["--where=cycle=2"], ["--where=工作面=A", "--where=循环=2"]]
)
def test_a_ledger_that_names_each_test_once_is_chosen_by_whole_tests(form_of, chosen):
    rows = [
        row if row["hole"] == 1 else row | {"face": "", "date": "", "cycle": ""}
        for cycle in (1, 2)
        for row in prediction(cycle, "A")
    ]
    rows[-1]["k1"], rows[1]["k1"] = 0.61, 0.33
    [form] = forms_in(form_of("face", rows, *chosen))
    assert "0.61 ≥ 0.5" in form and "0.33" not in form


@pytest.mark.parametrize("where", ["hole=2", "孔号=2", "K1=0.58"])
def test_one_reading_brings_its_whole_test(written, where):
    form = forms_in(written("assess", "face", FACES, "--where", where))[0]
    assert "0.58 ≥ 0.5" in form and "0.38" in form


def test_a_stage_is_chosen_in_either_language(written):
    for where in ("stage=check", "阶段=效检"):
        [form] = forms_in(written("assess", "face", FACES, "--where", where))
        assert "Shown: 2 of" in form


def test_a_face_is_chosen_where_only_the_location_names_it(form_of):
    [form] = forms_in(
        form_of("face", "位置,K1\n1121风巷,0.2\n1122风巷,0.3", "--where=face=1122风巷")
    )
    assert "1122风巷" in form


def test_a_unit_is_chosen_by_its_own_row_and_keeps_its_points(written, firedamp):
    [form] = forms_in(written("assess", "drainage", *DRAINAGE, "--where=face=1122运输巷"))
    assert "U2" in form and "C9" in form and "Shown: 0" not in form
    [row] = parse_csv(firedamp("assess", "drainage", *DRAINAGE, "--where=face=1122运输巷").out)
    assert row["unit"] == "U2"


def test_a_sections_form_says_that_points_are_left_out(written):
    document = written("assess", "section", POINTS, "--where=测点=E5")
    assert conclusion(document)[0] == "danger" and "E6" in conclusion(document)[1]
    assert "Shown: 1 of 2" in document


def test_nothing_chosen_is_nothing_to_sign(written):
    text = text_of(written("assess", "face", FACES, "--from=2027-01-01"))
    assert "Nothing fits" in text and "Chief engineer" not in text


@pytest.mark.parametrize(("k1", "frame"), [(0.6, "danger"), (0.2, "no_danger_indicated")])
def test_an_earlier_clearance_is_not_framed_as_safe_once_the_face_is_in_danger(form_of, k1, frame):
    found = conclusion(form_of("face", [*cleared(), *prediction(3, k1=k1)], f"--to={day(2)}"))
    assert found[0] == frame
    assert "the last on this form: No danger indicated" in found[1]
    assert f"now stands at: {label('outcome', frame, 'en')}" in found[1]


@pytest.mark.parametrize(
    ("changed", "cell", "mark"),
    [
        ({"wet": "yes"}, "0.45 ≥ 0.4", "over"),
        ({"face_type": "crosscut"}, "0.45 (?)", "unsettled"),
        ({"k1": ">0.5"}, "0.5 (?) ≥ 0.5", "over"),
        ({"k1": 0}, "0 (?)", "unsettled"),
        ({"wet": "no"}, "0.45", None),
    ],
)
def test_a_reading_is_drawn_and_printed_under_its_own_limit(form_of, changed, cell, mark):
    """The dry test's 0.48 is higher than the wet one's 0.45, and safe."""
    dry = [row | {"wet": "no"} for row in prediction(1, k1=0.48)]
    document = form_of("face", [*dry, *prediction(2, **{"k1": 0.45} | changed)])
    assert re.findall(r'<path class="(over|unsettled)"', document) == [mark] * bool(mark)
    assert f" {cell} 3.2 " in text_of(document) and " 0.48 3.2 " in text_of(document)


@pytest.mark.parametrize(
    ("dropped", "axis", "tick"),
    [
        ((), "Chainage (m)", "104"),
        (("chainage_m",), "Date", "03-03"),
        (("chainage_m", "date"), "Cycle", "3"),
    ],
)
def test_trends_are_drawn_against_chainage_or_dates(form_of, dropped, axis, tick):
    rows = [{key: row[key] for key in row if key not in dropped} for row in cleared()]
    chart = re.search("<svg.*?</svg>", form_of("face", rows), re.DOTALL)[0]
    assert f">{axis}<" in chart and f">{tick}<" in chart


def test_a_form_names_no_rule_or_warning_that_is_not_its_own(form_of):
    rows = [*cleared("A巷"), *prediction(1, "B巷", k1=0.46), *prediction(2, "B巷", k1=0.9)]
    safe, dangerous = forms_in(form_of("face", rows))
    assert "Reasons: K1 at or over its limit" in dangerous and "Near a limit" in dangerous
    assert "over its limit" not in safe and "Near a limit" not in safe
    section = text_of(form_of("section", points("East", 0.3)))
    rules = ("regional_pressure", "regional_content", "four_indices", "firmness_pressure")
    assert not any(label("reason", rule, "en") in section for rule in (*rules, "precursor"))


def test_every_rule_has_a_name_that_says_nothing_of_its_finding():
    regional = "regional_pressure regional_content four_indices firmness_pressure precursor"
    rules = [*regional.split(), "outburst", "residual_content", "residual_pressure", *RULES]
    assert all(f"rule_{rule}" in phrasebook("documents") for rule in rules)


def test_a_measured_value_is_never_called_unmeasured(written):
    document = written("assess", "section", POINTS, "--where=区段=东二", "--lang=zh")
    rows = [text_of(row) for row in document.split("<tr>")[1:]]
    content = next(row for row in rows if "7.2 m³/t" in row)
    assert "未能判定" in content and "未提供：构造带" in content
    assert [row.split()[0] for row in rows if "未测定" in row] == ["突出预兆"]


def test_a_section_names_its_event_and_quotes_its_remark(form_of):
    Path("log.csv").write_text("区段,位置,日期,埋深\nEast,1121运输巷,2024-05-06,520", "utf-8")
    rows = points("East", 0.3)
    rows[1]["备注"] = "孔内有响声"
    frame, words = conclusion(form_of("section", rows, "--events=log.csv"))
    assert frame == "danger"
    assert all(each in words for each in ("2024-05-06", "log.csv row 2", "孔内有响声"))


def test_the_date_is_the_mines(written, monkeypatch):
    monkeypatch.setenv("FIREDAMP_TIMEZONE", "Pacific/Kiritimati")
    made = re.search(r"Made (\S+ \S+) \+14:00", written("assess", "section", POINTS))[1]
    assert abs(datetime.fromisoformat(f"{made}+14:00") - datetime.now(UTC)) < timedelta(minutes=5)


def printed(mine, kind, status=200, /, **query):
    reply = mine.client.get(f"/board/{kind}".rstrip("/"), params={"format": "html"} | query)
    assert reply.status_code == status, reply.text
    return reply.text


def test_a_faces_form_from_the_record_has_the_boards_conclusion(mine):
    rows = [*cleared(section="东一"), *(row | {"section": "东一"} for row in prediction(3))]
    mine.send("face", [*rows, *cleared("2244")])
    document = printed(mine, "face", face="1121", **{"from": day(3), "to": ""})
    assert conclusion(document)[0] == "no_danger_indicated" == mine.face()["verdict"]
    assert day(3) in document and day(2) not in document and "2244" not in document
    assert "#7" in document
    assert "Shown: 1 of" in printed(mine, "face", face="1121", where=["stage=预测", "cycle=2"])
    steps = mine.client.get(f"/board/face?face=1121&to={day(2)}").json()["steps"]
    assert [step["cycle"] for step in steps] == [1, 2]
    mine.send("points", points("东一", 0.9))
    document = printed(mine, "face", face="1121", lang="zh")
    assert conclusion(document)[0] == "danger" and "所在区段有突出危险" in document
    assert not english_words(document)


def test_a_face_with_no_test_in_the_period_says_so(mine):
    mine.send("places", [{"face": "3301"}])
    mine.send("face", prediction(1, k1=0.7))
    for query, frame in (({"face": "3301"}, "undetermined"), ({"face": "1121"}, "danger")):
        document = printed(mine, "face", **query, **{"from": "2026-01-01"})
        assert conclusion(document)[0] == frame and "No test is recorded" in document


def test_a_section_and_a_unit_from_the_record(mine):
    sections = {"A": points("东一", 0.3), "B": points("东一", 0.9)}
    mine.send("points", [row | {"mine": m} for m, rows in sections.items() for row in rows])
    mine.send("points", [{"mine": "C", "gas_pressure_mpa": 2}])
    mine.send("units", [unit(), unit("U2", face="2244")])
    mine.send("drainage", [*checks(), *checks("U2", 8.5)])
    for kind, names in (
        ("section", {"mine": "A", "section": "东一"}),
        ("section", {"mine": "B", "section": "东一"}),
        ("section", {"mine": "C"}),
        ("unit", {"unit": "u1"}),
        ("unit", {"unit": "U2"}),
    ):
        result = mine.client.get(f"/board/{kind}", params=names).json()
        assert result in mine.board()[f"{kind}s"]
        document = printed(mine, kind, **names, lang="zh")
        assert conclusion(document)[0] == result["verdict"] and len(forms_in(document)) == 1
    assert "several_places" in printed(mine, "section", 422, section="东一")
    assert "unknown_place" in printed(mine, "section", 404, section="西一")
    assert "unknown_place" in printed(mine, "unit", 404, unit="U9")
    assert "bad_date" in printed(mine, "unit", 422, unit="U1", to="soon")
    mine.client.headers = {}
    for kind in ("face", "section", "unit"):
        printed(mine, kind, 401, **{kind: "U1"})


def test_a_sections_form_is_held_by_a_blow_out_at_its_face_as_the_board_is(mine):
    mine.send("points", points("东一", 0.3))
    assert conclusion(printed(mine, "section", section="东一"))[0] == "no_danger_indicated"
    mine.send("face", [row | {"section": "东一"} for row in prediction(1, precursor="yes")])
    frame, words = conclusion(printed(mine, "section", section="东一"))
    assert frame == mine.board()["sections"][0]["verdict"] != "no_danger_indicated"
    assert "This holds down to" not in words


def test_the_daily_sheet_says_when_it_is_not_of_all_faces(mine):
    assert "Nothing is recorded" in printed(mine, "")
    mine.send("face", [*cleared(), *prediction(1, "2244", k1=0.6)])
    assert conclusion(printed(mine, "")) == (
        "danger",
        "Faces: 2. Danger: 1. Undetermined: 0. No danger indicated: 1. Pending entries: 0.",
    )
    some = text_of(printed(mine, "", where="face=1121"))
    assert "Chosen places only" in some and "All faces" not in some and "2244" not in some


@pytest.mark.parametrize(
    ("limit", "most"), [("PRINTED_ROWS", 9), ("PRINTED_FORMS", 1), ("PRINTED_BYTES", 20_000)]
)
def test_too_long_a_document_is_refused_and_a_part_of_it_is_not(mine, monkeypatch, limit, most):
    monkeypatch.setattr(input_limits, limit, most)
    body = {"rows": [*cleared("A"), *cleared("B"), *cleared("C")]}
    for query in ("", "&from=2025-01-01"):
        reply = mine.client.post(f"/assess/face?format=html{query}", json=body)
        assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_long_to_print")
    assert mine.client.post("/assess/face?format=html&where=face=A", json=body).is_success
    assert mine.client.post("/assess/face", json=body).is_success


def test_too_many_rows_are_refused_before_any_is_judged(firedamp, monkeypatch):
    monkeypatch.setattr(input_limits, "PRINTED_ROWS", 9)
    monkeypatch.setattr(Answered, "__init__", None)
    run = firedamp("assess", "face", FACES, "-o", "f.html")
    assert run.code == 2 and "--where" in run.err and not Path("f.html").exists()


def test_printing_stops_when_its_client_leaves():
    asked = []

    class Cells(list):
        def __getitem__(self, row):
            asked.append(row)
            return "1"

    class Leaving(Supervisor):
        def checkpoint(self):
            if asked:
                raise Abandoned

    content = {"origin": Origin.of([], {}), "subject": "face", "warnings": []}
    token = SUPERVISOR.set(Leaving())
    with pytest.raises(Abandoned):
        render_form("results.html", "en", table=Table([Column("", Cells("1" * 9000))]), **content)
    SUPERVISOR.reset(token)
    assert len(asked) < 500
