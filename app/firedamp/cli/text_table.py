"""Small tables for the terminal."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from firedamp_models.messages import quoted


def text_table(columns: Iterable[Sequence[object]]) -> list[str]:
    """Each column begins with its header. The first is set left, and the others right."""
    texts = [list(map(_shown, column)) for column in columns]
    for at, column in enumerate(texts):
        width = max(map(cell_len, column))  # a Chinese character takes two cells
        padding = [" " * (width - cell_len(text)) for text in column]
        pairs = zip(padding, column, strict=True) if at else zip(column, padding, strict=True)
        column[:] = list(map("".join, pairs))
    return ["  ".join(row).rstrip() for row in zip(*texts, strict=True)]


def _shown(value: object) -> str:
    if isinstance(value, list):
        return "{:.2f}-{:.2f}".format(*value)
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 100 else f"{value:.0f}"
    return "-" if value is None else quoted(str(value))
