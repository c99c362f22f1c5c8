"""The limits of face prediction: articles 88 to 93. Equality is danger."""

from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.domain import fields as f
from firedamp_models.domain.fields import Field
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.messages import Message

# Each rule's indices, and its keys among the limits.
RULES: dict[str, tuple[tuple[Field, ...], tuple[str, ...]]] = {
    "face_k1": ((f.K1,), ("k1", "wet_k1")),
    "face_delta_h2": ((f.DELTA_H2,), ("delta_h2_pa", "wet_delta_h2_pa")),
    "face_cuttings": (f.ANY_CUTTINGS, ("cuttings_kg_m", "cuttings_l_m")),
    "face_q": ((f.GAS_FLOW,), ("q_l_min",)),
    "face_r": ((f.R_INDEX,), ("r_index",)),
}
FACE_INDEX_NAMES = frozenset(index.name for index in f.FACE_INDICES)


class FaceRules:
    def __init__(self, readings: Readings, limits: Limits) -> None:
        self._readings, self._limits = readings, limits
        self.indices = [index for index in f.FACE_INDICES if index.name in readings.values]
        self.limits = {index: self._limits_of(index) for index in self.indices}

    def _limits_of(self, index: Field) -> tuple[Array, Array]:
        """The value that trips and the value that clears. They differ where something that
        decides the limit is unstated."""
        limits, ones = self._limits, np.ones(self._readings.rows)
        if index is f.CUTTINGS:
            either = limits.cuttings_kg_m, limits.cuttings_l_m
            return max(either) * ones, min(either) * ones
        dry = getattr(limits, index.name)
        if (lower := getattr(limits, f"wet_{index.name}", None)) is None:
            return dry * ones, dry * ones
        wet = self._readings.worst_case(f.WET)
        may_be_wet = (wet == 1) | (np.isnan(wet) & (self._readings.worst_case(f.CROSSCUT) == 1))
        return np.where(wet == 1, lower, dry), np.where(may_be_wet, lower, dry)

    @cached_property
    def _judged(self) -> dict[Field, tuple[Mask, Mask]]:
        """Where each index trips, and where it is at least not under its limit."""
        worst = self._readings.worst_case
        return {
            i: (worst(i) >= trips, worst(i) >= clears) for i, (trips, clears) in self.limits.items()
        }

    def between_limits(self, *indices: Field) -> Mask:
        between = (over & ~trips for i, (trips, over) in self._judged.items() if i in indices)
        return np.any([self._readings.no_row, *between], axis=0)

    @property
    def findings(self) -> list[Finding]:
        return [
            self._finding(rule, given, keys)
            for rule, (indices, keys) in RULES.items()
            if (given := [index for index in indices if index in self.indices])
        ]

    def _finding(self, rule: str, indices: list[Field], keys: tuple[str, ...]) -> Finding:
        readings, limits = self._readings, {key: getattr(self._limits, key) for key in keys}
        tripped, over = np.any([self._judged[index] for index in indices], axis=0)
        real = np.any([index.is_real(readings.measured(index)) for index in indices], axis=0)
        stated = np.any([readings.supplied(index) for index in indices], axis=0)
        source = Message(f"source_{rule}")
        if not limits.items() <= STATUTE.within().items():
            source = Message("source_mine", source=self._limits.source)
        fields = (*indices, *(f.FACE_CONDITIONS if f"wet_{indices[0].name}" in keys else ()))
        return Finding(rule, source, fields, limits, tripped, real & ~over, stated)
