"""What the mine's record says of a model, as far as the registry needs to know."""

import math
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from firedamp_models.artifact.model import Model
from firedamp_models.assessments.points import Point
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import Measurements
from firedamp_models.domain.readings import Aliases

if TYPE_CHECKING:
    from firedamp.store.registry import ModelRegistry

Names: TypeAlias = tuple[str | None, ...]  # a mine, seam, section, face and unit, as far as stated
Files: TypeAlias = tuple[tuple[Names, ...], ...]  # two names that one file uses are two places
Reaching: TypeAlias = Callable[[Names, Sequence[Point]], list[str]]


class RecordedEvents(Protocol):
    def reaching(self, files: Files, distinct: tuple[str, ...], *, of_sections: bool) -> Reaching:
        """The entries that may reach some points at one of these places."""


class Recorded(Protocol):
    """The record at one moment. Nothing here reads the database."""

    @property
    def aliases(self) -> Aliases: ...

    @property
    def events(self) -> RecordedEvents | None:
        """None if it has no outburst, no precursor and nothing pending that may be one."""

    def listed_under(self, names: Names) -> list[Names]:
        """Each mine, seam and section in which the list has this face, unit or section."""

    def listed_in(self, words: str) -> list[Names]:
        """The same, for the places that a title may mean."""

    def measurements_for(self, model: Model) -> Measurements | None:
        """Those that the model does not have itself."""

    def contradicts(self, model: Model, limits: Limits) -> bool:
        """Whether the model has drifted."""


class RecordedLimits(Protocol):
    """The record's list of places at one moment."""

    def limits_for(
        self, subject: str, asked: Limits, registry: "ModelRegistry", files: Files
    ) -> Callable[[Names], list[Limits]]:
        """Those that may hold at each place, for the question with this subject."""


class RecordView(NamedTuple):
    """Past `current_until`, in monotonic seconds, the record may hold danger that this lacks."""

    recorded: Recorded | None = None
    current_until: float = math.inf
    limits: RecordedLimits | None = None  # None if no place has its own
    limits_current_until: float = -math.inf  # they are read first, and may be current alone

    @property
    def knows_limits(self) -> bool:
        return time.monotonic() < max(self.current_until, self.limits_current_until)

    @property
    def outdated(self) -> "RecordView":
        return self._replace(current_until=-math.inf, limits_current_until=-math.inf)


NO_RECORD = RecordView()
