"""How deep a face lies, by what its rows have stated so far."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from firedamp_models.assessments.face.rows import Row

MOST_RISE_M = 50.0  # our own choice: a greater one may be a slip, as 65 for 650


class Level(NamedTuple):
    depth: float | None = None
    elevation: float | None = None
    is_in_doubt: bool = False  # it rose too far, and no later test has borne that out

    @property
    def is_stated(self) -> bool:
        return self.depth is not None or self.elevation is not None

    def after(self, rows: Sequence[Row], *, is_test: bool) -> Self:
        """Where they state one level only, the other sinks with it, or is no longer known."""
        depth = max((r.burial_depth for r in rows if r.burial_depth is not None), default=None)
        elevation = min((r.elevation for r in rows if r.elevation is not None), default=None)
        if depth is None and elevation is None:
            return self
        pairs = (self.depth, depth), (elevation, self.elevation)
        rises = [a - b for a, b in pairs if a is not None and b is not None]
        if rises and depth is None and self.depth is not None:
            depth = self.depth - min(0, *rises)
        if rises and elevation is None and self.elevation is not None:
            elevation = self.elevation + min(0, *rises)
        is_in_doubt = max(rises, default=0) > MOST_RISE_M or (self.is_in_doubt and not is_test)
        return self._replace(depth=depth, elevation=elevation, is_in_doubt=is_in_doubt)
