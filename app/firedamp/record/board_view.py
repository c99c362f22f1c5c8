"""The board as it is given out."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, TypeAlias

import orjson

from firedamp.record import clock
from firedamp.results.columns import as_column
from firedamp.tables.write import to_file
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp_models.assessments.outputs import Each
from firedamp_models.messages import Language, Message, label

Results: TypeAlias = list[dict[str, Any]]
MOST_PENDING = 1000  # that one reply lists
# Each table's place, and the columns that a sheet shows.
_COLUMNS = {
    "faces": "face verdict next_step metres_left chainage_m allowed_to_m last_tested",
    "sections": "section verdict points max_gas_pressure_mpa max_gas_content_m3_t valid_to_depth_m",
    "units": "unit verdict from_m to_m max_residual_content_m3_t failed_ranges_m",
    "pending": "place entry kind source_file source_row advice",
}
_WORST_FIRST = ["danger", "undetermined", "no_danger_indicated", None]


@dataclass
class BoardView:
    faces: Results = field(default_factory=list)
    sections: Results = field(default_factory=list)
    units: Results = field(default_factory=list)
    models: Results = field(default_factory=list)
    pending: Results = field(default_factory=list)
    pending_count: int = 0

    @cached_property
    def _json(self) -> bytes:
        return orjson.dumps({each.name: getattr(self, each.name) for each in fields(self)})

    @cached_property
    def etag(self) -> str:
        """Weak, as `as_of` moves on. It is the same on every worker."""
        return f'W/"{hashlib.blake2b(self._json, digest_size=16).hexdigest()}"'

    def render(
        self, kind: str, as_of: str, language: Language, options: Mapping[str, Any] | None = None
    ) -> bytes:
        """`as_of` is a time as stored. A sheet to sign says which `options` chose its places."""
        as_of = clock.shown(as_of)
        if kind == "json":
            return b'{"as_of":"%b",%b' % (as_of.encode(), self._json[1:])
        if kind == "html":
            return self._daily_sheet(as_of, options or {}, language)
        tables = self.tables(language)
        notice = Message("disclaimer").text(language)
        tables[0].provenance = [("task", "board"), ("as_of", as_of), ("notice", notice)]
        return to_file(tables[0], kind, language, *tables[1:])

    def _daily_sheet(self, as_of: str, options: Mapping[str, Any], language: Language) -> bytes:
        from firedamp.documents.daily_sheet import daily_sheet
        from firedamp.documents.forms import Origin
        from firedamp.documents.rendering import Phrase

        places = {"face": self.faces, "section": self.sections, "unit": self.units}
        origin = Origin.of([Phrase("the_record")], options, as_of)
        return daily_sheet(places, self.pending, self.pending_count, origin, language)

    def tables(self, language: Language) -> list[ResultTable]:
        return [self._table(name, language) for name in _COLUMNS]

    def _table(self, name: str, language: Language) -> ResultTable:
        place, *others = _COLUMNS[name].split()
        results = sorted(getattr(self, name), key=lambda r: _WORST_FIRST.index(r.get("verdict")))
        rows = [each[place] | _flat(each, place, language) for each in results]
        headers = [*{key: None for each in results for key in each[place]}, *others]
        headers += ["reasons", "warnings", "causes"] * (name != "pending")
        cells = (as_column(Each([r.get(h) for r in rows]), len(rows), language) for h in headers)
        return ResultTable(list(map(ResultColumn, headers, map(list, cells))), name=name)


def _flat(result: dict[str, Any], place: str, language: Language) -> dict[str, Any]:
    if place == "place":
        advice = " ".join(reason["message"] for reason in result["reasons"])
        where = {"source_file": result["source"], "source_row": result["line"]}
        return {
            "entry": result["id"],
            "kind": label("sheet", result["kind"], language),
            "advice": advice,
        } | where
    return {key: value for key, value in result.items() if key != place} | {
        "warnings": [warning["code"] for warning in result["warnings"]],
        "last_tested": (result.get("last_test") or {}).get("date"),
    }
