import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from firedamp.api.errors import STATUSES
from firedamp_models.domain.fields import FIELDS
from tests.support import ROOT, server

KEY = {"FIREDAMP_API_KEY": "documented"}


def page(name):
    return (ROOT / ("" if name.startswith("README") else "docs") / name).read_text("utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(?!python3 -m venv)(.*?)```", page(name), re.DOTALL)


def run_example(name, language, address="http://127.0.0.1:8000"):
    """Runs the page's first example in that language."""
    return run_code(examples(name, language)[0], language, address)


def copy_the_ledgers():
    shutil.copytree(ROOT / "docs/examples", "docs/examples", dirs_exist_ok=True)


def run_code(code, language="sh", address="http://127.0.0.1:8000"):
    """In a process of its own, beside the example ledgers."""
    copy_the_ledgers()
    program = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        [*program, code.replace("http://127.0.0.1:8000", address)],
        env=os.environ | KEY | path | {"NO_PROXY": "127.0.0.1"},
        capture_output=True,
        encoding="utf-8",
    )


@pytest.fixture
def run_commands(firedamp):
    """As `run_code`, but in this process: starting one takes longer than most commands do."""

    def run_commands(code):
        copy_the_ledgers()
        runs = []
        for line in re.sub(r"\\\n|^#.*", "", code, flags=re.MULTILINE).splitlines():
            if not line:
                continue
            assert re.fullmatch(r"firedamp [\w ./=,-]+", line), "this line needs a shell"
            runs.append(firedamp(*line.split()[1:]))
            if runs[-1].code:
                break
        codes, out, err = zip(*runs, strict=True)
        return subprocess.CompletedProcess(code, codes[-1], "".join(out), "".join(err))

    return run_commands


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("sh", ['"id":"B-17"', "1121回风巷,740,6.1,0.55,9,否,danger"]),
        ("python", ["False", "lower"]),
    ],
)
def test_the_integration_examples_work(language, expected):
    with server(**KEY) as client:
        run = run_example("integration.md", language, str(client.base_url).rstrip("/"))
    assert run.returncode == 0, run.stderr
    assert all(text in run.stdout for text in expected)


def test_the_ledger_walk_through_works(run_commands):
    run = run_commands(examples("ledgers.md", "sh")[0])
    assert run.stderr.count("is active") == 2
    assert run.stderr.endswith("1 of 5 rows failed; all rows were written.\n")
    assert Path("faces.xlsx").exists()


def test_the_section_and_face_examples_work(run_commands):
    run = run_commands(examples("assess.md", "sh")[0])
    assert run.returncode == 0, run.stderr
    assert all(verdict in run.stdout for verdict in (",danger", ",undetermined", ",no_danger"))


def test_the_readme_works_in_a_shell():
    run = run_example("README.md", "sh")
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("name", ["README.zh.md", "record.md", "forms.md"])
def test_the_quick_start_works(run_commands, name):
    run = run_commands(examples(name, "sh")[0])
    assert run.returncode == 0, run.stderr


def test_the_guide_leads_from_nothing_to_a_face_on_the_board(run_commands):
    *at_the_mine, dispatch, backup = examples("guide.md", "sh")
    faces = []
    for code in at_the_mine:
        run = run_commands(code)
        assert run.returncode == 0, run.stderr
        faces += re.findall(r"1121回风巷 +(\w+) +(\w+) +([\d.]+)", run.stdout)
    assert faces == [
        ("no_danger_indicated", "advance", "7.06"),
        ("danger", "regional_measure", "0"),
        ("no_danger_indicated", "advance", "7.06"),
    ]
    with server() as client:
        run = run_code(dispatch + backup, address=str(client.base_url).rstrip("/"))
    assert run.returncode == 0, run.stderr
    assert '"metres_left":7.06' in run.stdout and '"interval"' in run.stdout
    assert re.search(r"1121回风巷 +no_danger_indicated", run.stdout)  # from the backup


def test_the_chinese_guide_gives_the_same_commands():
    chinese = [code.replace(" --lang zh", "") for code in examples("guide.zh.md", "sh")]
    assert chinese == examples("guide.md", "sh")


def test_the_python_example_works():
    run = run_example("models.md", "python")
    assert run.returncode == 0, run.stderr


def test_every_code_that_a_caller_can_meet_is_documented():
    sources = [*ROOT.glob("app/firedamp/api/**/*.py"), *ROOT.glob("app/firedamp/tables/**/*.py")]
    text = "".join(path.read_text("utf-8") for path in sources if path.name != "training_data.py")
    errors = {*re.findall(r'FiredampError\(\s*"(\w+)"', text), *STATUSES} - {"unknown_labels"}
    answers = list(
        tomllib.loads(
            (ROOT / "models/firedamp_models/text/messages/answers.toml").read_text("utf-8")
        )
    )
    warnings = answers[: answers.index("gaps_track_target")]
    manual = "".join(page(path.name) for path in ROOT.glob("docs/*.md"))
    assert not {*errors, *warnings} - set(re.findall(r"`(\w+)`", manual))


def test_the_table_of_fields_is_the_catalogues():
    for field in FIELDS.values():
        row = re.search(rf"^\| `{field.name}` \|.*", page("ledgers.md"), re.MULTILINE)[0]
        assert row.endswith(f"| {', '.join(field.spellings[1:])} |")


def test_links_lead_somewhere():
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", path.read_text("utf-8")):
            assert (path.parent / target).exists(), f"{path.name}: {target}"
