"""Each form, printed to PDF."""

from pathlib import Path

import pytest

from firedamp.documents.forms import Origin
from firedamp.documents.rendering import Phrase, render_form
from firedamp.documents.table import Column, Table
from firedamp_models.messages import label
from tests.app.forms.paper import (
    DRAINAGE,
    EXAMPLES,
    FACES,
    LEDGERS,
    POINTS,
    check_pages,
    needs_chinese_font,
    squeezed,
)
from tests.app.record.support import as_csv, points
from tests.support import needs_shared

pytestmark = needs_chinese_font
SEQUENCES, PRESSURES = LEDGERS / "face_sequences.csv", LEDGERS / "pressure_and_content.xls"


@pytest.fixture
def printed(written, on_paper):
    def printed(arguments, language, title, places, **details):
        pages = on_paper(written(*arguments, "--lang", language))
        return check_pages(pages, language, Phrase(title, **details).text(language), places)

    return printed


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_examples(printed, language):
    printed(["assess", "face", FACES], language, "period_title", ["1121", "1122", "1124"])
    sections = printed(
        ["assess", "section", POINTS], language, "section_title", ["东一", "东二", "西一"]
    )
    assert list(map(len, sections)) == [1, 1, 1]
    printed(["assess", "drainage", *DRAINAGE], language, "drainage_title", ["U1", "U2", "U3"])


@pytest.mark.parametrize(("day", "title"), [(3, "face_title"), (5, "check_form_title")])
def test_one_test_is_one_sheet(printed, day, title):
    chosen = ["--where=工作面=1121回风巷", f"--from=2026-03-0{day}", f"--to=2026-03-0{day}"]
    [[page]] = printed(["assess", "face", FACES, *chosen], "zh", title, ["1121回风巷"])
    assert f"2026-03-0{day}" in page.heading


def test_the_record(printed, firedamp):
    for kind, table in (("face", FACES), ("points", POINTS), ("units", DRAINAGE[2])):
        firedamp("record", "import", kind, table)
    firedamp("record", "import", "drainage", DRAINAGE[0])
    for language, everywhere in (("en", "All faces"), ("zh", "全部工作面")):
        [pages] = printed(["record", "board"], language, "daily_title", [everywhere])
        assert pages[0].body.index("1122") < pages[0].body.index("1121")
    printed(["record", "form", "face", "1121回风巷"], "zh", "period_title", ["1121回风巷"])
    printed(["record", "form", "section", "东二"], "en", "section_title", ["东二"])
    printed(["record", "form", "unit", "U2"], "zh", "drainage_title", ["U2"])


@needs_shared
def test_real_faces_and_sections(printed):
    face = ["assess", "face", SEQUENCES, "--where=face=F508"]
    [pages] = printed(face, "en", "period_title", ["F508"])
    assert len(pages) <= 4  # for 83 tests
    section = ["assess", "section", PRESSURES, "--where=煤矿=丁集矿"]
    section += ["--events", LEDGERS / "outburst_events.xls"]
    [pages] = printed(section, "zh", "section_title", ["丁集矿"])
    assert all(f"{point}(pressure" in "".join(p.body for p in pages) for point in range(250, 287))


@needs_shared
def test_a_real_daily_sheet(printed, firedamp):
    lines = SEQUENCES.read_text("utf-8").splitlines()[:400]
    Path("faces.csv").write_text("\n".join(line.rpartition(",")[0] for line in lines), "utf-8")
    firedamp("record", "import", "face", "faces.csv")
    [pages] = printed(["record", "board"], "zh", "daily_title", ["李一矿"])
    body = "".join(page.body for page in pages)
    assert len(pages) > 1 and all(line.split(",")[2] in body for line in lines[1:])


def check_a_models_documents(printed, on_paper, table, language):
    task = label("task", "gas-content", language)
    place = [Phrase("model_place", name=label("value", "default", language)).text(language)]
    printed(["profile", "gas-content"], language, "profile_title", place, task=task)
    printed(["check", "gas-content", *table], language, "check_title", place, task=task)
    report = next(Path().rglob(f"report.{language}.html")).read_text("utf-8")
    title = Phrase("training_title", task=task).text(language)
    check_pages(on_paper(report), language, title, place)


def test_the_documents_of_the_example_model(printed, on_paper, firedamp):
    table = EXAMPLES / "boreholes.csv"
    firedamp("train", "gas-content", table, "--factors=埋深,煤厚,煤层", "--folds=0")
    for language in ("en", "zh"):
        check_a_models_documents(printed, on_paper, [table], language)


@needs_shared
def test_the_documents_of_a_real_model(printed, on_paper, firedamp):
    run = firedamp("train", "gas-content", PRESSURES, "--factors=标高,煤矿", "--folds=0")
    assert run.code == 0, run.err
    check_a_models_documents(printed, on_paper, [LEDGERS / "pressure_and_content_2.xls"], "zh")


def results(columns):
    content = {"origin": Origin.of(["rows.csv"], {}), "subject": "face", "warnings": []}
    return render_form("results.html", "en", table=Table(columns), **content).decode()


def test_a_wide_table_of_results_goes_on_below_and_loses_no_cell(on_paper):
    cells = [[f"{column}.{row:05}" for row in range(30)] for column in range(25)]
    columns = [Column(f"Column_with_a_long_name_{at}", each) for at, each in enumerate(cells)]
    pages = on_paper(results([*columns, Column("Remark", ["x" * 300] * 30)]))
    check_pages(pages, "en", "Working face", ["rows.csv"])
    body = "".join(page.body for page in pages)
    assert all(cell in body for column in cells for cell in column)


def test_signatures_keep_the_last_rows_wherever_the_page_ends(printed):
    """Sections of 1 to 33 points end all the way down a page."""
    counts = range(1, 34, 2)
    rows = [
        points(f"S{count:02}", 0.3)[0] | {"borehole": f"B{at:03}"}
        for count in counts
        for at in range(count)
    ]
    Path("t.csv").write_bytes(as_csv(rows))
    names = [f"S{count:02}" for count in counts]
    forms = printed(["assess", "section", "t.csv"], "en", "section_title", names)
    assert all(f"B{n - 1:03}" in own[-1].body for n, own in zip(counts, forms, strict=True))
    assert {1, 2} <= set(map(len, forms))


def test_a_long_name_with_markup_still_heads_every_page(printed):
    name = '"</style><b>&amp;' + "很长的巷道名" * 30
    rows = [{"face": name, "cycle": cycle, "k1": 0.2, "cuttings_kg_m": 3} for cycle in range(1, 60)]
    Path("t.csv").write_bytes(as_csv(rows))
    [pages] = printed(["assess", "face", "t.csv"], "zh", "period_title", [name[:40]])
    assert len(pages) > 1 and squeezed(name) in pages[0].body
