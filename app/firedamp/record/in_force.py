"""The limits and the models under which the record is read and judged."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from firedamp.questions.question import Question
from firedamp.questions.registry import DRAINAGE, FACE, SECTION
from firedamp.questions.run import serve
from firedamp.record.kinds import Kind
from firedamp.store.registry import ModelRegistry, Served
from firedamp_models.artifact.model import Model
from firedamp_models.domain.limits import Limits
from firedamp_models.messages import FiredampError


class InForce(NamedTuple):
    name: str
    served: dict[Question, Served]
    models: list[tuple[Model, Limits]]  # all that are active
    registry: ModelRegistry
    fault: FiredampError | None = None  # rows are then still stored, and nothing is judged
    named: Mapping[str, Limits] = {}  # all that a place may be given

    @classmethod
    def now(cls, registry: ModelRegistry, name: str) -> Self:
        registry.refresh()
        models = registry.active()
        try:
            served = {each: serve(each, registry, name) for each in (FACE, SECTION, DRAINAGE)}
            named = registry.tables
        except FiredampError as error:
            return cls(name, {}, models, registry, error)
        return cls(name, served, models, registry, named=named)

    @property
    def limits(self) -> Limits:
        if self.fault:
            raise self.fault.with_traceback(None)
        return self.served[FACE].limits

    def limits_named(self, name: str) -> Limits:
        if name not in self.named:
            raise self.fault or FiredampError("unknown_limits", name=name, names=sorted(self.named))
        return self.named[name]

    @property
    def signature(self) -> object:
        fallbacks = [each.is_fallback for each in self.served.values()]
        return self.limits, self.named, self.models, fallbacks

    def to_read(self, kind: Kind) -> Served:
        return self.served.get(kind.question or FACE, Served(None))

    def under(self, limits: Limits) -> Self:
        served = {question: each._replace(limits=limits) for question, each in self.served.items()}
        return self._replace(served=served)
