"""A fitted KELM with its held-out scores, from either method."""

from dataclasses import dataclass, replace
from typing import Self

from firedamp_models.arrays import Array, Indices
from firedamp_models.artifact.card import Tuning
from firedamp_models.inference.kelm import Kelm


@dataclass(frozen=True, eq=False)
class FittedKelm:
    kelm: Kelm
    held_out: Array  # each row's score from the other groups, in closed form
    centres: Indices  # the rows that the kernel is centred on
    tuning: Tuning
    history: Array | None  # the best fitness after each evaluation of the search
    tuning_size: float = 0.0  # see `Tuned`; the larger, the more optimistic `held_out` is

    def rescaled(self, scale: float, shift: float) -> Self:
        kelm = self.kelm.rescaled(scale, shift)
        return replace(self, kelm=kelm, held_out=self.held_out * scale + shift)
