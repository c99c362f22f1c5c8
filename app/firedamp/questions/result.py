"""What the runner hands to a command or a route."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from firedamp.questions.run import Run, Source
from firedamp_models.messages import Language, Message


class Result:
    stem = "firedamp"  # of a file's name
    read_log: Sequence[Message] = ()
    warnings: Sequence[Message] = ()
    summary: Sequence[Message] = ()  # said last
    headers: Mapping[str, Sequence[object]] = {}  # lists that go with a file over HTTP
    failed = False  # the command then exits with 1

    def render(self, kind: str, language: Language) -> bytes:
        """`kind` is one of the question's formats."""
        raise NotImplementedError

    def on_terminal(self, language: Language, *, wrote_file: bool) -> bytes | list[list[Any]]:
        """A file's content, or the columns of a small table."""
        return b""

    def record(self, request_id: str) -> None:
        """Called once the result is ready to be sent."""


class Report(Result):
    """Of a stored model. It gives the runner's caveats among its `warnings`."""

    formats: ClassVar[tuple[str, ...]]  # the first is the default
    reply: ClassVar[Any]  # the type of its JSON

    def __init__(self, run: Run, source: Source) -> None:
        self.model = model = run.served.require_model()
        self.stem = f"{run.question.verb}-{model.card.task}-{model.card.name}"
        self.warnings = [caveat.message for caveat in run.caveats]
