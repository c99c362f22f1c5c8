"""A drawing as DXF, in the mine's own coordinates. CAD's x is the easting."""

import io
import math
import re
from collections.abc import Mapping

from ezdxf.enums import TextEntityAlignment as Alignment
from ezdxf.filemanagement import new
from ezdxf.layouts.layout import Modelspace
from ezdxf.units import M

from firedamp.documents.drawing import LAYERS, Area, Circle, Drawing, Line, Shape
from firedamp.documents.rendering import without_controls

VERSION = "R2007"  # the first to be UTF-8
STYLE, FONT = "SimHei", "simhei.ttf"
BOLD = 0.5  # lines this heavy get a width, as CAD shows no line weights unless asked
CAP_HEIGHT = 0.72  # CAD gives a text the height of its capitals
ALIGNMENTS = {"start": Alignment.MIDDLE_LEFT, "middle": Alignment.MIDDLE_CENTER}


def to_dxf(drawing: Drawing, layers: Mapping[str, tuple[str, str]]) -> bytes:
    """`layers` gives each layer its name and its description."""
    document = new(VERSION, units=M)
    document.styles.add(STYLE, font=FONT).set_extended_font_data(STYLE)
    for key, (name, description) in layers.items():
        style, linetype = LAYERS[key], "Continuous"
        if style.dashes:  # the total length, then each dash, and each gap as a negative length
            signed = (-length if at % 2 else length for at, length in enumerate(style.dashes))
            pattern = [length * drawing.scale for length in (sum(style.dashes), *signed)]
            document.linetypes.add(linetype := key.upper(), pattern)
        document.layers.add(
            name,
            color=style.cad_colour,
            lineweight=round(100 * style.weight),
            linetype=linetype,
        ).description = description

    space = document.modelspace()
    for shape in drawing.shapes:
        _add(space, drawing, shape, {"layer": layers[shape.layer][0]})
    low, high = drawing.to_mine([drawing.box[:2], drawing.box[2:]])
    space.reset_extents((*low, 0), (*high, 0))
    document.set_modelspace_vport(high[1] - low[1], tuple((low + high) / 2))
    document.write(stream := io.StringIO())
    return document.encode(stream.getvalue())


def _add(space: Modelspace, drawing: Drawing, shape: Shape, layer: dict[str, str]) -> None:
    scale = drawing.scale
    if isinstance(shape, Area):
        _hatch(space, drawing, shape, layer)
        for ring in shape.rings:
            _add(space, drawing, Line(shape.layer, ring), layer)
    elif isinstance(shape, Line):
        points = drawing.to_mine(shape.points).round(6).tolist()
        closed = points[0] == points[-1]
        line = space.add_lwpolyline([], close=closed, dxfattribs=layer)
        # All at once: ezdxf copies its array for each point that is appended.
        line.lwpoints.set([(x, y, 0, 0, 0) for x, y in points[: len(points) - closed]])
        line.set_flag_state(128, True)  # dashes run on across vertices
        if (weight := LAYERS[shape.layer].weight) >= BOLD:
            line.dxf.const_width = weight * scale
    else:
        at = drawing.to_mine((shape.x, shape.y)).round(6).tolist()
        if isinstance(shape, Circle):
            space.add_circle(at, shape.radius * scale, dxfattribs=layer)
            if shape.solid:
                disc = space.add_hatch(color=256, dxfattribs=layer)  # 256: the layer's colour
                disc.paths.add_edge_path().add_arc(at, shape.radius * scale)
            return
        size = {"height": shape.size * CAP_HEIGHT * scale, "rotation": shape.angle, "style": STYLE}
        text = space.add_text(_literal(shape.text), dxfattribs=layer | size)
        text.set_placement(at, align=ALIGNMENTS[shape.anchor])


def _hatch(space: Modelspace, drawing: Drawing, area: Area, layer: dict[str, str]) -> None:
    """Lines, not a tint, so that the mine's own plan shows through."""
    angle, gap = LAYERS[area.layer].hatch or (0, 1)
    turned, gap = math.radians(angle), gap * drawing.scale
    # The pattern starts on the sheet: CAD draws one badly 39,000 km from its start.
    offset, no_dashes = (-gap * math.sin(turned), gap * math.cos(turned)), list[float]()
    lines = [angle, tuple(drawing.origin), offset, no_dashes]
    hatch = space.add_hatch(dxfattribs=layer)
    hatch.set_pattern_fill("FIREDAMP", color=256, style=0, pattern_type=2, definition=[lines])
    for at, ring in enumerate(area.rings):
        points = drawing.to_mine(ring[:-1]).round(6).tolist()
        hatch.paths.add_polyline_path(points, flags=0 if at else 1)  # 1: the outer ring


def _literal(text: str) -> str:
    """CAD reads %%d, %<…>%, \\U+0041 and ^J as codes, so a user's name must not hold them."""
    text = re.sub(r"[\t\r\n]", " ", without_controls(text))
    return text.replace("%%", "％％").replace("%<", "％<").replace("\\", "＼").replace("^", "＾")
