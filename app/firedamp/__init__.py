"""What people and programs touch: tables, the command line, the service and its page."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from firedamp.tables.read.frame import read_table

__all__ = ["read_table"]


def __getattr__(name: str) -> Any:
    # Lazy, so that a server starts without pandas.
    if name == "read_table":
        from firedamp.tables.read.frame import read_table

        return read_table
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
