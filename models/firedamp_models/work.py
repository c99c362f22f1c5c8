"""How long work tells whoever runs it of its size, and lets it be stopped."""

from contextvars import ContextVar


class Abandoned(Exception):
    """Nobody waits for the result any more."""


class Supervisor:
    """This one lets all work run. A server sets its own."""

    def expect(self, seconds: float) -> None:
        """Called before work of about this size. It may wait for its turn."""

    def checkpoint(self) -> None:
        """Called between the steps of long work. It may raise, to stop it."""


SUPERVISOR = ContextVar("supervisor", default=Supervisor())  # noqa: B039 (it holds no state)
