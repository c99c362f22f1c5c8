"""`map`: contours, zones and the next boreholes of one seam."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from firedamp.cli import options as o
from firedamp.cli.console import check_output, console
from firedamp.maps.options import FEWEST_NODES, MOST_NODES, NODES, MapOptions
from firedamp.runtime import tune_process
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp.tables.read.ledger import Ledger, ReadingOptions
from firedamp_models.domain.fields import Task

app = Typer()


@app.command("map")
def gas_map(
    task: Annotated[Task, Argument(metavar="TASK", help="gas-content or gas-pressure.")],
    output: Annotated[
        Path, Option("--output", "-o", help="An .html, .svg, .dxf or .geojson file.")
    ],
    where: o.Where = None,
    boundary: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Its corners, in order. Default: the drilled area."),
    ] = None,
    step: Annotated[
        float | None, Option(help="Between contours. Default: 2 m3/t or 0.2 MPa.")
    ] = None,
    grid: Annotated[
        int, Option(min=FEWEST_NODES, max=MOST_NODES, help="Nodes along the longer side.")
    ] = NODES,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    version: o.Version = None,
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    ignore: o.Ignore = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    """Draw the gas map of one seam, and say where to drill next."""
    inputs = [boundary] if boundary else []
    kind = check_output(output, inputs, ".html", ".htm", ".svg", ".dxf", ".geojson")
    options = MapOptions(step, grid)
    tune_process()
    served = ModelRegistry(Store(models)).version(task, name, version)

    from firedamp.maps.boundary import read_boundary
    from firedamp.workflows.map import draw_map, map_file

    reading = ReadingOptions.parse(sheet, rename, unit, ignore, encoding)
    outline = read_boundary(Ledger.from_path(boundary, reading)) if boundary else None
    plan = draw_map(served, where or (), options, outline)
    console.warn(*plan.warnings)
    console.say(*plan.notes)
    console.emit(map_file(plan, kind, lang), output)
