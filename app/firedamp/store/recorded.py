"""What the mine's record says of a model, as far as the registry needs to know."""

import math
from typing import NamedTuple, Protocol

from firedamp_models.artifact.model import Model
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import Measurements


class Recorded(Protocol):
    """The record at one moment. Neither method reads the database."""

    def measurements_for(self, model: Model) -> Measurements | None:
        """Those that the model does not have itself."""

    def contradicts(self, model: Model, limits: Limits) -> bool:
        """Whether the model has drifted."""


class RecordView(NamedTuple):
    """Past `current_until`, in monotonic seconds, the record may hold danger that this lacks."""

    recorded: Recorded | None = None
    current_until: float = math.inf

    @property
    def outdated(self) -> "RecordView":
        return self._replace(current_until=-math.inf)


NO_RECORD = RecordView()
