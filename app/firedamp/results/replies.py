"""Results as one JSON object for each row, serialised straight from the arrays.

Replies differ in few places. So a reply is serialised once with a mark in each of those, every
array is serialised whole, and the pieces are joined. No object is built for any row.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, compress, repeat
from operator import itemgetter
from typing import Any

import numpy as np
import orjson

from firedamp.results.columns import Columns, as_column, results_of
from firedamp_models.arrays import Indices, Mask, distinct_rows
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.outputs import (
    Each,
    Listing,
    Nullable,
    OneOf,
    Sparse,
    Texts,
    Warned,
)
from firedamp_models.messages import Language, Message

_MARK = b"\0"  # JSON never holds it unescaped
_MARK_AS_IT_IS = orjson.Fragment(_MARK)
_OPTIONS = orjson.OPT_PASSTHROUGH_DATACLASS


def replies(answer: Answer, ids: Any, language: Language, explained: bool) -> list[bytes]:
    """A failed row's reply is its error."""
    return answer.merged(lambda own: _replies(own, ids, language, explained))


def _replies(answer: Answer, ids: Any, language: Language, explained: bool) -> list[bytes]:
    tree: dict[str, Any] = {"id": ids} if answer.assessment.is_by_row else {}
    for output, result in results_of(answer, explained, "key"):
        parent, _, key = output.key.rpartition(".")
        (tree.setdefault(parent, {}) if parent else tree)[key] = result
    rows = json_rows(tree, answer.count, language)
    if answer.errors:
        worded = (error.as_json(language) for error in answer.errors.values())
        for row, line in zip(answer.errors, _Row(0, language).dumps_each(worded), strict=True):
            rows[row] = line
    return rows


def columns_as_rows(columns: Columns) -> list[bytes]:
    tree = {name: c if isinstance(c, np.ndarray) else Each(c) for name, c in columns.items()}
    return json_rows(tree, len(next(iter(columns.values()))), "en")


def json_rows(tree: Any, count: int, language: Language) -> list[bytes]:
    if count == 1:
        return [_Row(0, language).dumps(tree)]
    rows, left = np.empty(count, dtype=object), np.arange(count)
    serialised: dict[int, tuple[Any, list[bytes]]] = {}
    while len(left):  # once for each set of keys that some rows have
        template = _Template(int(left[0]), count, language, serialised)
        pieces = template.dumps(tree).split(_MARK)
        fits = template.fits(left)
        alike, left = left[fits], left[~fits]
        if len(alike) == count:
            return list(_joined(pieces, template.columns, count))
        chosen = alike.tolist()
        columns = (map(column.__getitem__, chosen) for column in template.columns)
        rows[alike] = list(_joined(pieces, columns, len(chosen)))
    return rows.tolist()


def _joined(pieces: list[bytes], columns: Iterable[Iterable[bytes]], count: int) -> Iterator[bytes]:
    parts: list[Iterable[bytes]] = [repeat(pieces[0], count)]
    for column, piece in zip(columns, pieces[1:], strict=True):
        parts += [column, repeat(piece)]
    return map(b"".join, zip(*parts, strict=False))


class _Row:
    """Serialises one row. orjson walks the tree, and asks here for each result's value."""

    def __init__(self, row: int, language: Language) -> None:
        self.row, self.language, self._pick = row, language, itemgetter(row)

    def dumps(self, tree: Any) -> bytes:
        return orjson.dumps(tree, self.value, _OPTIONS)

    def dumps_each(self, values: Iterable[Any]) -> list[bytes]:
        """In one call, as each of orjson's results holds on to 4 KiB however short it is."""
        marked = chain.from_iterable(zip(values, repeat(_MARK_AS_IT_IS)))
        return self.dumps([*marked, None])[1:].split(b",%b," % _MARK)[:-1]

    def value(self, result: Any) -> Any:
        row, kind = self.row, type(result)
        if kind is np.ndarray:
            return result.item(row)
        if kind is OneOf:
            return result.options[result.codes[row]]
        if kind is Sparse:
            held = map(self._pick, result.masks)
            if type(result.entries) is dict:
                return dict(compress(result.entries.items(), held))
            return list(compress(result.entries, held))
        if kind is Listing:
            return self.listed(result, map(self._pick, result.masks))
        if kind is Nullable:
            return result.value if result.present[row] else None
        if kind is Each:
            return result.values[row]
        if kind is Texts:
            return result.by_row[row].text(self.language) if row in result.by_row else None
        if isinstance(result, Message):
            return result.text(self.language)
        raise TypeError(f"{kind.__name__} is no result")

    def listed(self, listing: Listing, held: Iterable[bool]) -> list[Any]:
        items: list[Any] = list(compress(listing.items, held))
        if not items or type(items[0]) is not Warned:
            return items
        named: dict[str, dict[str | None, None]] = {}
        for code, field in items:
            named.setdefault(code, {})[field] = None
        messages = (Message(code, fields=[*filter(None, each)]) for code, each in named.items())
        return [message.as_json(self.language) for message in messages]


class _Template(_Row):
    """Serialises the keys of one row, with a mark for each value that differs among rows."""

    def __init__(
        self,
        row: int,
        count: int,
        language: Language,
        serialised: dict[int, tuple[Any, list[bytes]]],
    ) -> None:
        super().__init__(row, language)
        self.count = count
        self.columns: list[list[bytes]] = []
        self._masks: list[Mask] = []  # that decided which keys there are
        self._serialised = serialised

    def value(self, result: Any) -> Any:
        if isinstance(result, Sparse):
            self._masks += result.masks
        elif isinstance(result, Nullable):
            self._masks.append(result.present)
        elif not isinstance(result, Message) and not (type(result) is Listing and not result.masks):
            if id(result) not in self._serialised:  # it is kept, so that its id stays its own
                self._serialised[id(result)] = result, self._column(result)
            self.columns.append(self._serialised[id(result)][1])
            return _MARK_AS_IT_IS
        return super().value(result)

    def fits(self, rows: Indices) -> Mask:
        if not self._masks:
            return np.ones(len(rows), dtype=bool)
        masks = np.array(list({id(mask): mask for mask in self._masks}.values()))
        return np.logical_and.reduce(masks == masks[:, self.row, None])[rows]

    def _column(self, result: Any) -> list[bytes]:
        dumps_each = _Row(0, self.language).dumps_each
        if isinstance(result, Each):
            return dumps_each(result.values)
        if isinstance(result, Texts):
            return dumps_each(as_column(result, self.count, self.language))
        if isinstance(result, Listing):
            patterns, codes = distinct_rows(result.masks)
            result = OneOf([self.listed(result, pattern) for pattern in patterns], codes)
        if isinstance(result, OneOf):
            return np.array(dumps_each(result.options), object)[result.codes].tolist()
        numbers = orjson.dumps(np.ascontiguousarray(result), option=orjson.OPT_SERIALIZE_NUMPY)
        return numbers[1:-1].split(b",")
