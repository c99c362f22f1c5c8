"""The case files of a face in its region. Each case has a name, an article, rows and the answer."""

import tomllib

import pytest

from tests.app.record.support import KINDS
from tests.support import ROOT

BOOK = tomllib.loads((ROOT / "tests/statute/board/region.toml").read_text("utf-8"))


@pytest.mark.parametrize("case", BOOK["case"], ids=lambda case: case["name"])
def test_case(serving, case):
    mine, case = serving(None), BOOK["defaults"] | case
    for kind in (kind for kind in KINDS if kind in case):
        rows = "".join(BOOK["rows"].get(each, f"{each}\n") for each in case[kind])
        mine.upload(kind, f"{case[f'{kind}_header']}\n{rows}".encode())
    face = mine.face()
    face["warnings"] = [warning["code"] for warning in face["warnings"]]
    assert case["article"] and {key: face[key] for key in case["answer"]} == case["answer"]


def test_a_held_face_is_told_which_section_holds_it(serving):
    mine, defaults = serving(None), BOOK["defaults"]
    for kind, rows in (("face", "cleared"), ("points", "dangerous_section")):
        mine.upload(kind, f"{defaults[f'{kind}_header']}\n{BOOK['rows'][rows]}".encode())
    assert "East 1" in str(mine.face()["warnings"])
