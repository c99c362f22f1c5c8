"""A request's body: bounded in size and in time, and in the bytes that all bodies hold at once."""

import asyncio
import time
from contextvars import ContextVar

from starlette.types import Message, Receive

from firedamp import input_limits
from firedamp_models.messages import FiredampError
from firedamp_models.work import Abandoned

STALL_SECONDS, WHOLE_SECONDS, QUEUE_SECONDS = 20.0, 600.0, 60.0
MEDIUM_BYTES = 4 * input_limits.MIB


class ByteBudget:
    """Bytes that may be held at once."""

    def __init__(self, size: int) -> None:
        self.free = size

    async def take(self, size: int) -> None:
        """While a body waits here it is not read, and so stays with its sender."""
        deadline = time.monotonic() + QUEUE_SECONDS
        while self.free < size:
            if time.monotonic() > deadline:
                raise FiredampError("busy")
            await asyncio.sleep(0.05)
        self.free -= size


class ByteBudgets:
    """Ordinary ledgers have a budget of their own, so that they never wait for huge ones."""

    def __init__(self) -> None:
        self.medium, self.large = (
            ByteBudget(input_limits.BULK_BYTES),
            ByteBudget(3 * input_limits.BULK_BYTES),
        )


class Body:
    def __init__(self, receive: Receive, declared: bytes, most: int, budgets: ByteBudgets) -> None:
        self._receive, self._most, self._budgets = receive, most, budgets
        self._size = int(declared[:20]) if declared[:20].isdigit() else most
        self.received, self._started = 0, time.monotonic()
        self._budget: ByteBudget | None = None

    async def receive(self) -> Message:
        if self.received > input_limits.ROW_BODY_BYTES and not self._budget:
            budget = self._budgets.medium if self._size <= MEDIUM_BYTES else self._budgets.large
            await budget.take(self._size)
            self._budget = budget
        left = min(STALL_SECONDS, self._started + WHOLE_SECONDS - time.monotonic())
        try:
            async with asyncio.timeout(left):
                message = await self._receive()
        except TimeoutError:
            raise FiredampError("body_timeout", stall=STALL_SECONDS, whole=WHOLE_SECONDS) from None
        self.received += len(message.get("body", b""))
        self.check_size()
        return message

    async def read(self) -> bytes:
        parts = [await self.receive()]
        while parts[-1].get("more_body"):
            parts.append(await self.receive())
        if parts[-1]["type"] == "http.disconnect":
            raise Abandoned
        return b"".join([part.get("body", b"") for part in parts])

    def check_size(self) -> None:
        if max(self._size, self.received) > self._most:
            raise FiredampError("too_large", most=self._most)

    async def until_disconnect(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass

    def release(self) -> None:
        if self._budget:
            self._budget.free += self._size


BODY = ContextVar[Body]("body")
