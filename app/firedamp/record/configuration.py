"""The small part of the record that every request needs: keys, answers, places and limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from firedamp.questions.run import Run
from firedamp.record.keys import User
from firedamp.record.kinds import KINDS, POINTS, Kind
from firedamp.record.places import PlaceList
from firedamp.record.rows import RowCells
from firedamp.tables.read.remembered import Remembered
from firedamp_models.domain.harmless import cell_test
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.roles import role_of
from firedamp_models.domain.units import folded


@dataclass(frozen=True, eq=False)
class Configuration:
    at: str = ""  # when it last changed
    users: Mapping[str, User] = field(default_factory=dict)  # by the digest of the key
    answers: Sequence[RowCells] = ()
    listed: Sequence[RowCells] = ()
    limits: Mapping[str, tuple[str, Limits]] = field(default_factory=dict)  # by name; since when

    @cached_property
    def places(self) -> PlaceList:
        return PlaceList(self.listed)

    @cached_property
    def remembered(self) -> dict[Kind, Remembered]:
        return {kind: self._remembered(kind) for kind in KINDS.values()}

    def _remembered(self, kind: Kind) -> Remembered:
        """The latest answer holds. 瓦斯含量 may be a residual in one kind of ledger only, so what
        is said of a known header stays with its kind."""
        about = {
            folded(each["header"]): each
            for each in sorted(self.answers, key=lambda each: each.get("kind") == kind.name)
            if "header" in each and (each["kind"] == kind.name or not is_known(each["header"]))
        }
        harmless: dict[Any, set[str]] = {}
        for each in (each for each in self.answers if "remark" in each):
            under = folded(each["under"]) if "under" in each else None
            harmless.setdefault(under, set()).add(each["remark"])
        return Remembered(
            {key: (a["meaning"], a.get("unit")) for key, a in about.items() if "meaning" in a},
            {key for key, each in about.items() if "meaning" not in each},
            harmless.pop(None, ()),
            harmless,
            self.places.understood,
            self.places.same,
        )

    def applied_to(self, run: Run) -> Run:
        """The rows of a prediction are measuring points."""
        own = {kind.table: kind for kind in KINDS.values() if kind.question is run.question}
        tables = {name: self.remembered[own.get(name, POINTS)] for name in run.question.inputs}
        distinct = [*run.options.get("distinct", ()), *self.places.distinct]
        return run._replace(options={**run.options, "distinct": distinct}, remembered=tables)


def is_known(header: str) -> bool:
    return bool(recognise(header, at_face=True) or role_of(header) or cell_test(header))
