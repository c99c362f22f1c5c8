"""A comparison as plain text."""

from typing import Any

import pandas as pd


def score_tables(tables: dict[str, dict[str, dict[str, Any]]]) -> list[str]:
    return [f"{_table(title, scores)}\n" for title, scores in tables.items() if scores]


def _table(title: str, scores: dict[str, dict[str, Any]]) -> str:
    rows = {
        name: {key: _shown(value) for key, value in row.items() if not isinstance(value, dict)}
        for name, row in scores.items()
    }
    return pd.DataFrame(rows).T.fillna("-").rename_axis(columns=title).to_string()


def _shown(value: float | list[float] | None) -> str:
    if isinstance(value, list):
        return "{:.2f}-{:.2f}".format(*value)
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
