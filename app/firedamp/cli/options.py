"""Options that several commands share."""

from collections import Counter
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option
from typer.core import TyperCommand

from firedamp.cli.console import console
from firedamp.questions import options as shared
from firedamp_models.domain.fields import Task
from firedamp_models.messages import FiredampError, Language


def _speak(language: Language) -> Language:
    console.language = language
    return language


TaskName = Annotated[Task, Argument(metavar="TASK", help="gas-content, gas-pressure or outburst.")]
TablePath = Annotated[Path, Argument(metavar="TABLE", help="A csv, tsv, xls, xlsx or ods file.")]
TablePaths = Annotated[
    list[Path], Argument(metavar="TABLE...", help="One or more ledgers, matched by field.")
]
Models = Annotated[
    Path | None,
    Option("--models", envvar="FIREDAMP_MODELS", help="The store. Default: models/trained."),
]
RecordPlace = Annotated[
    str | None,
    Option(
        "--record",
        envvar="FIREDAMP_RECORD",
        metavar="PATH|URL",
        help="The record. Default: record/firedamp.sqlite.",
    ),
]
Name = Annotated[str, Option("--name", help="The model's name: one for each seam or district.")]
Version = Annotated[
    str | None, Option("--version", help="A stored version to try. Default: the active one.")
]
Lang = Annotated[
    Literal["en", "zh"], Option("--lang", callback=_speak, help="The language of messages.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
REQUIRED = Parameter.empty


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Click would keep the last of two values, and the first might be the one that matters."""
        rest = super().parse_args(ctx, list(args))
        for option, count in Counter(self.make_parser(ctx).parse_args(args)[2]).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise FiredampError("option_twice", option=option.opts[0])
        return rest


def taking(
    *options: shared.Option, **arguments: tuple[Any, Any]
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command these options too, as one `options`, and `arguments` by type and default."""

    def declared(option: shared.Option) -> tuple[Any, Any]:
        low, high = option.bounds or (None, None)
        flag = Option(
            f"--{option.name}", metavar=option.metavar, help=option.help, min=low, max=high
        )
        kind = str | None if option.has_commas else option.kind
        return Annotated[kind | None if kind is shared.Texts else kind, flag], option.default

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        def command(**given: Any) -> None:
            values = {each.name: each.value(given.pop(f"{each.name}_option")) for each in options}
            function(options=values, **given)

        own = signature(function).parameters.values()
        kept = {p.name: (p.annotation, p.default) for p in own if p.kind is not p.VAR_KEYWORD}
        every = kept | arguments | {f"{each.name}_option": declared(each) for each in options}
        del every["options"]
        command.__annotations__ = {name: kind for name, (kind, _) in every.items()}
        command.__doc__, command.__name__ = function.__doc__, function.__name__
        command.__signature__ = Signature([  # type: ignore[attr-defined]
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for name, (kind, default) in every.items()
        ])  # fmt: skip
        return command

    return decorate
