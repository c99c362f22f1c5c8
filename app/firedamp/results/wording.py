"""Codes as words, for workbooks, documents and the terminal."""

from typing import Any

from firedamp.results.columns import SEPARATOR
from firedamp_models.artifact.card import Card, Provenance
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.messages import Language, is_chinese, label, row_label

_KINDS_OF_VALUE = {"task": "task", "method": "method", "status": "outcome", "code": "reason"}
_OWN_TEXT = {"source", "group", "mines", "where", "levels", "unit", "data_digest"}
_NAMES_FIELDS = {"target", "screened_out", "contradicted_sides"}


def column_label(name: str, language: Language) -> str:
    kind, _, factor = name.partition("_")
    if (pattern := label("column", f"{kind}_{{}}", language)) != f"{kind}_{{}}":
        return pattern.format(label("field", factor, language))
    return label("field", label("column", name, language), language)


def cell_label(column: str, cell: Any, language: Language) -> Any:
    """A cell of a result column."""
    if type(cell) is bool:
        return label("value", str(cell).lower(), language)
    if type(cell) is not str:
        return cell
    if column in ("similar_cases", "worst_point", "point"):
        return row_label(cell, language)
    if column in ("verdict", "limit_status"):
        return label("outcome", cell, language)
    if column in ("next_step", "indices", "measure"):
        return label("step", cell, language)
    if column in ("reasons", "warnings"):
        return "; ".join(label("reason", code, language) for code in cell.split(SEPARATOR))
    if column in ("imputed", "fills", "measure_next"):
        entries = (entry.partition("=") for entry in cell.split(SEPARATOR))
        return SEPARATOR.join(
            label("field", name, language) + "".join(rest) for name, *rest in entries
        )
    return cell


def key_label(key: str, language: Language) -> str:
    """A key of a card, a limit, or the code of a warning."""
    named = (label(kind, key, language) for kind in ("card", "method", "column", "field", "reason"))
    return next((name for name in named if name != key), key)


def value_label(key: str, value: Any, language: Language) -> Any:
    """A value of a card."""
    if isinstance(value, list | tuple):
        return ", ".join(str(value_label(key, item, language)) for item in value)
    if value is None or type(value) is bool:
        return label("value", str(value).lower(), language)
    if type(value) is float:
        return f"{value:.4g}" if abs(value) < 1e4 else f"{value:.0f}"
    if not isinstance(value, str) or key in _OWN_TEXT:
        return value
    if key.endswith("_at"):
        return f"{value[:10]} {value[11:16]}" + ("（世界时）" if is_chinese(language) else " UTC")
    kind = "field" if key in _NAMES_FIELDS else _KINDS_OF_VALUE.get(key, "value")
    return label(kind, value, language)


def describe_card(card: Provenance, language: Language) -> dict[str, Any]:
    """What names a model, in words."""
    keys = [key for key in ("name", "version", "trained_at", "source") if hasattr(card, key)]
    described = {key: value_label(key, getattr(card, key), language) for key in keys}
    if isinstance(card, Card) and card.demo:
        described["source"] = label("demo", card.task, language)
    return described


def card_in_words(card: Card, language: Language) -> dict[str, Any]:
    def worded(tree: dict[str, Any]) -> dict[str, Any]:
        return {
            key_label(key, language): worded(value)
            if isinstance(value, dict)
            else value_label(key, value, language)
            for key, value in tree.items()
            if value not in (None, "", [], {})
        }

    tree = to_plain(card)
    warnings, factors, suspects = map(tree.pop, ("warnings", "factors", "suspects"))
    tree["factors"] = {each.pop("name"): each for each in factors}
    tree["suspects"] = {row_label(each.pop("row"), language): each for each in suspects}
    tree["warnings"] = [label("reason", each["code"], language) for each in warnings]
    return worded(tree | {"source": describe_card(card, language)["source"]})
