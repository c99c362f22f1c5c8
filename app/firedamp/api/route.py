"""A route, with the types of what it takes and gives. OpenAPI is derived from these."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias
from urllib.parse import parse_qsl

from fastapi import Query, Request, Response
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from firedamp.api.access import offered_keys
from firedamp.api.service import CALLER, Caller, Service
from firedamp.questions.options import Option, Texts
from firedamp.store.versions import DEFAULT_NAME
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import Task
from firedamp_models.messages import Fault, FiredampError, Message

MODEL = Option("model", str, "The name of the model and of its limits.", default=DEFAULT_NAME)
LANG = Option("lang", Literal["en", "zh"] | None, "Default: Accept-Language.")
MOST_REPEATS = 1000
Schema: TypeAlias = dict[str, Any]


class Call(NamedTuple):
    request: Request
    query: dict[str, Any]
    service: Service
    caller: Caller

    @property
    def keys(self) -> list[bytes]:
        return offered_keys(dict(self.request.scope["headers"]))


class Route(NamedTuple):
    method: Literal["GET", "POST", "DELETE"]
    path: str
    handle: Callable[[Call], Awaitable[Response]]
    summary: str
    tag: str
    options: tuple[Option, ...] = ()
    reply: Any = None  # the type of its JSON, or a function that makes that type
    files: Sequence[str] = ()  # the other kinds that it may give
    # OpenAPI's content of its request, which may depend on the models in service.
    body: Callable[[Mapping[Task, Model | None]], Schema] | None = None
    statuses: Sequence[int] = (200,)  # that are no error

    async def answer(self, request: Request, query: dict[str, Any], service: Service) -> Response:
        caller = request.scope[CALLER] = request.scope[CALLER].speaking(query.get("lang"))
        return await self.handle(Call(request, query, service, caller))

    def endpoint(self, service: Service) -> Callable[..., Awaitable[Response]]:
        async def endpoint(request: Request, query: Any) -> Response:
            _refuse_repeats(self.options, request.query_params.multi_items())
            return await self.answer(request, _values(self.options, query), service)

        endpoint.__annotations__["query"] = Annotated[_query_model(self.options), Query()]
        return endpoint


def one_of(name: str, values: Sequence[str], help: str, default: str | None = None) -> Option:
    kind: Any = Literal[tuple(values)]
    return Option(name, kind if default else kind | None, help, default=default)


@lru_cache(maxsize=1024)
def quick_query(options: tuple[Option, ...], text: bytes) -> dict[str, Any] | None:
    """For routes that skip the router. None if the router has a fault to word."""
    pairs = parse_qsl(text.decode("latin-1"), keep_blank_values=True)
    try:
        query = _query_model(options).model_validate(dict(pairs))
    except ValidationError:
        return None
    return _values(options, query) if len(dict(pairs)) == len(pairs) else None


@cache
def _query_model(options: tuple[Option, ...]) -> type[BaseModel]:
    """Any other parameter is refused: a misspelt `model` would be answered by another model."""

    def field(option: Option) -> Any:
        kind, limits = option.kind, dict[str, Any]()
        if kind is Texts:
            limits = {"max_length": MOST_REPEATS}
        elif option.bounds:
            limits = dict(zip(("ge", "le"), option.bounds, strict=True))
        elif "Literal" in str(kind):
            kind = Annotated[kind, BeforeValidator(lambda text: text and text.lower())]
        description = " ".join(filter(None, [option.help, option.metavar]))
        return kind, Field(
            [] if kind is Texts else option.default, description=description, **limits
        )

    fields = {option.name: field(option) for option in options}
    return create_model("Query", __config__=ConfigDict(extra="forbid"), **fields)


def _values(options: Sequence[Option], query: BaseModel) -> dict[str, Any]:
    return {option.name: option.value(getattr(query, option.name)) for option in options}


def _refuse_repeats(options: Sequence[Option], pairs: Sequence[tuple[str, str]]) -> None:
    """Only the last would count, and the first might be the one that matters."""
    counts = Counter(name for name, _ in pairs)
    if twice := [o.name for o in options if counts[o.name] > 1 and o.kind is not Texts]:
        faults = [Fault(name, Message("option_twice", option=name)) for name in twice]
        raise FiredampError("invalid_input", faults)
