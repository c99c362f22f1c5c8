"""Options, said once for the command line and for HTTP."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from firedamp.maps.options import FEWEST_NODES, MOST_NODES, NODES
from firedamp.tables.read.options import ReadingOptions, listed

Texts = list[str]


class Option(NamedTuple):
    name: str
    kind: Any
    help: str
    metavar: str | None = None
    default: Any = None
    bounds: tuple[int, int] | None = None
    has_commas: bool = False  # a list that is typed as A,B
    only: Literal["cli", "http"] | None = None

    def value(self, given: Any) -> Any:
        if self.has_commas:
            return listed(given if isinstance(given, str | None) else ",".join(given))
        return list(given or ()) if self.kind is Texts else given


# fmt: off
IGNORE = Option("ignore", Texts, "Columns, notes and remarks not to read.", "A,B", has_commas=True)
SAME = Option("same", Texts, "Two names are one place. Repeatable.", "A=B")
DISTINCT = Option("distinct", Texts, "A name is a place of its own; or all. Repeatable.", "NAME")
OF_ANY_ROWS = (IGNORE, SAME, DISTINCT)
READING = (
    Option("sheet", str | None, "The sheet to read, or all."),
    Option("rename", Texts, "Read a column as a field. Repeatable.", "HEADER=FIELD"),
    Option("unit", Texts, "A column's unit; or, for your own column, text or number. Repeatable.",
           "HEADER=UNIT"),
    Option("encoding", str | None, "Of a text file that is not UTF-8, GBK or UTF-16."),
    *OF_ANY_ROWS,
)
POSITIVE = Option("positive", Texts, "The labels that mean an outburst.", "A,B", has_commas=True)
EXPLAIN = Option("explain", bool, "Add each factor's contribution.", default=False)
VERSION = Option("version", str | None, "A stored version to try. Default: the active one.",
                 only="cli")
VERSIONS = Option("version", Texts, "Default: the active one. Repeatable.")
TARGET = Option("target", str | None, "The measured column.", "COL", only="cli")
WHERE = Option("where", Texts, "Only this mine, seam or the like. Repeatable.", "COL=VALUE")
SHOWN = (
    WHERE._replace(help="Show only these rows. All still count. Repeatable."),
    Option("from", str | None, "Show only rows from this day on.", "DATE"),
    Option("to", str | None, "Show only rows up to this day.", "DATE"),
)
AT = Option("at", str | None, "As it stood then, such as 2026-03-04T08:00+08:00.", "TIME")
BY = Option("by", Texts, "Default: mine, seam and section.", "COL,COL", has_commas=True)
MAP = (
    Option("boundary", Path | None, "Its corners, in order. Default: the drilled area.", "TABLE",
           only="cli"),
    Option("step", float | None, "Between contours. Default: 2 m3/t or 0.2 MPa."),
    Option("grid", int, "Nodes along the longer side.", None, NODES, (FEWEST_NODES, MOST_NODES)),
)
# fmt: on


def for_interface(options: Sequence[Option], interface: str) -> tuple[Option, ...]:
    return tuple(option for option in options if option.only in (None, interface))


def reading_options(values: Mapping[str, Any]) -> ReadingOptions:
    names = (option.name for option in (*READING, POSITIVE))
    return ReadingOptions.parse(**{name: values[name] for name in names if name in values})
