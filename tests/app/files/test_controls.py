"""Control characters in a user's text reach no document."""

import io
from pathlib import Path
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pytest

from firedamp.documents.drawing import LAYERS, Drawing, Text, svg_path
from firedamp.documents.dxf import to_dxf
from firedamp.documents.rendering import render

CONTROLS = "\x00\x01\x0b\x1b\x7f\x9b\u202e\uffff"
NAME, SHOWN = f"A{CONTROLS}<巷>", f"A{' ' * len(CONTROLS)}<巷>"


def drawing(text):
    return Drawing(text, np.zeros(2), 1, (0, 0, 9, 9), texts=[Text("legend", 1, 1, text)])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_form(firedamp, language):
    name = NAME.replace("\x00", "")  # which no text file holds
    Path("t.csv").write_text(f"工作面,K1,S(kg/m)\n{name},0.2,3\n" + "B巷,0.2,3\n" * 200, "utf-8")
    assert firedamp("assess", "face", "t.csv", "-o", "o.html", "--lang", language).code == 0
    page = Path("o.html").read_text("utf-8")
    assert " &lt;巷&gt;" in page
    assert not set(CONTROLS) & set(page)


def test_a_picture_stays_well_formed():
    svg = render("map.svg", "zh", drawing=drawing(NAME + "\udcb8"), layers=LAYERS, path=svg_path)
    assert ElementTree.fromstring(svg.encode()).findtext(".//{*}text") == SHOWN + " "


def test_a_cad_drawing():
    dxf = to_dxf(drawing(NAME + "\n0"), {"legend": ("legend", "")})
    [text] = ezdxf.read(io.StringIO(dxf.decode())).modelspace()
    assert text.dxf.text == SHOWN + " 0"
