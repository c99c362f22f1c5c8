"""Small tables for the terminal."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from firedamp_models.messages import quoted


def text_table(columns: Iterable[Sequence[object]]) -> list[str]:
    """Each column begins with its header. The first is set left, and the others right."""
    texts = list(map(_texts_of, columns))
    for at, column in enumerate(texts):
        width = max(map(cell_len, column))  # a Chinese character takes two cells
        padding = [" " * (width - cell_len(text)) for text in column]
        pairs = zip(padding, column, strict=True) if at else zip(column, padding, strict=True)
        column[:] = list(map("".join, pairs))
    return ["  ".join(row).rstrip() for row in zip(*texts, strict=True)]


def _texts_of(column: Sequence[object]) -> list[str]:
    """With the fewest decimals, up to three, that lose none: 141.6 m must not read as 142."""
    numbers = [round(value, 3) for value in column if isinstance(value, float)]
    decimals = next((n for n in range(3) if all(round(x, n) == x for x in numbers)), 3)
    return [_shown(value, decimals) for value in column]


def _shown(value: object, decimals: int) -> str:
    if isinstance(value, list):
        return "{:.2f}-{:.2f}".format(*value)
    if isinstance(value, float):
        return f"{value:.{decimals}f}"
    return "-" if value is None else quoted(str(value))
