"""What a statutory rule found."""

from collections.abc import Mapping
from typing import NamedTuple

from firedamp_models.arrays import Mask
from firedamp_models.domain.fields import Field
from firedamp_models.messages import Message


class Finding(NamedTuple):
    """One rule applied to every row. A row neither tripped nor clear was not evaluated."""

    id: str
    source: Message
    fields: tuple[Field, ...]
    limits: Mapping[str, object]
    tripped: Mask
    clear: Mask
    listed: Mask | None = None  # the rows whose replies list it, if not all
