"""A map as a page, a picture or a CAD drawing."""

from firedamp.documents.drawing import LAYERS, svg_path
from firedamp.documents.map_sheet import MapSheet
from firedamp.documents.rendering import render
from firedamp.maps.plan import Plan
from firedamp_models.messages import Language, label

_SVG = {"layers": LAYERS, "path": svg_path}


def map_page(plan: Plan, language: Language) -> bytes:
    sheet = MapSheet(plan, language)
    content = {"plan": plan, "drawing": sheet.drawing, "notes": sheet.notes}
    content["legend"] = list(sheet.legend())
    return render("map.html", language, **content, **_SVG).encode()


def map_svg(plan: Plan, language: Language) -> bytes:
    drawing = MapSheet(plan, language).captioned()
    return render("map.svg", language, drawing=drawing, **_SVG).encode()


def map_dxf(plan: Plan, language: Language) -> bytes:
    """Layers keep their Chinese names in either language, as a mine's other drawings have them."""
    from firedamp.documents.dxf import to_dxf

    def called(layer: str, language: Language) -> str:
        task = label("task", plan.gas_map.task, language)
        return label("layer", layer, language).format(task=task)

    layers = {layer: (called(layer, "zh"), called(layer, language)) for layer in LAYERS}
    return to_dxf(MapSheet(plan, language).captioned(), layers)
