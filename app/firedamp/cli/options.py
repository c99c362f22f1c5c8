"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from firedamp.cli.console import console
from firedamp_models.domain.fields import Task
from firedamp_models.messages import Language


def _speak(language: Language) -> Language:
    console.language = language
    return language


TaskName = Annotated[Task, Argument(metavar="TASK", help="gas-content, gas-pressure or outburst.")]
TablePath = Annotated[Path, Argument(metavar="TABLE", help="A csv, tsv, xls, xlsx or ods file.")]
TablePaths = Annotated[
    list[Path], Argument(metavar="TABLE...", help="One or more ledgers, matched by field.")
]
Where = Annotated[
    list[str] | None,
    Option("--where", metavar="COL=VALUE", help="Only this mine, seam or the like. Repeatable."),
]
Models = Annotated[
    Path | None,
    Option("--models", envvar="FIREDAMP_MODELS", help="The store. Default: models/trained."),
]
Name = Annotated[str, Option("--name", help="The model's name: one for each seam or district.")]
Version = Annotated[
    str | None, Option("--version", help="A stored version to try. Default: the active one.")
]
Lang = Annotated[
    Literal["en", "zh"], Option("--lang", callback=_speak, help="The language of messages.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
SheetName = Annotated[str | None, Option("--sheet", help="The sheet to read.")]
Rename = Annotated[
    list[str] | None,
    Option("--rename", metavar="HEADER=FIELD", help="Read a column as a field. Repeatable."),
]
Unit = Annotated[
    list[str] | None,
    Option(
        "--unit",
        metavar="HEADER=UNIT",
        help="A column's unit; or, for your own column, text or number. Repeatable.",
    ),
]
Ignore = Annotated[str | None, Option("--ignore", metavar="A,B", help="Columns not to read.")]
Encoding = Annotated[
    str | None, Option("--encoding", help="Of a text file that is not UTF-8, GBK or UTF-16.")
]
Positive = Annotated[
    str | None, Option("--positive", metavar="A,B", help="The labels that mean an outburst.")
]
