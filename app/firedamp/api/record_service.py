"""The record within a server. It is opened when first needed, and only ever used from threads
of its own, so that no prediction waits for it."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

from firedamp.record.board_view import BoardView
from firedamp.record.configuration import Configuration
from firedamp.record.in_force import InForce
from firedamp.record.keys import PREFIX, KeyRole, User, digest_of
from firedamp.record.location import Location
from firedamp.record.model_check import model_state
from firedamp.settings import Settings
from firedamp_models.messages import FiredampError, Language, Message

if TYPE_CHECKING:
    from firedamp.record.record import Record
    from firedamp.record.snapshot import Head

ANSWER_SECONDS = 5.0  # after which a record that has not said where it stands counts as unreadable
# How long other routes give it, and to open; and how long they then leave it alone.
GLANCE_SECONDS, OPENING_SECONDS, PAUSE_SECONDS = 0.1, 2.0, 2.0
# Kinds of work and their threads. None can use up another's.
THREADS = {"check": 4, "board": 2, "read": 2, "write": 4}
Result = TypeVar("Result")
log = logging.getLogger("firedamp")


class RecordService:
    def __init__(self, settings: Settings) -> None:
        self.location, self._opening = Location(settings.record), Lock()
        self._record: Record | None = None
        self._threads = {name: ThreadPoolExecutor(count) for name, count in THREADS.items()}
        self._configuration, self._next_glance, self._opened_by = Configuration(), 0.0, 0.0
        self._noted: dict[str, object] = {}  # what was in force at the last poll, by name
        self._fault, self._users = "", dict[str, User]()
        if settings.api_key:
            digest = digest_of(settings.api_key.get_secret_value().encode())
            self._users[digest] = User("FIREDAMP_API_KEY", KeyRole.READER)
        if settings.terminal_key_digest:
            self._users[settings.terminal_key_digest] = User("terminal", KeyRole.ENGINEER)

    @property
    def is_there(self) -> bool:
        return self._record is not None or self.location.may_exist

    @property
    def is_open(self) -> bool:
        return self._record is not None

    def _open(self) -> "Record":
        with self._opening:
            from firedamp.record import record

            self._record = self._record or record.Record(self.location)
            return self._record

    def run(self, kind: str, work: Callable[["Record"], Result]) -> "asyncio.Future[Result]":
        """A change that has begun is carried through, even if its client leaves."""
        return asyncio.get_running_loop().run_in_executor(self._threads[kind], self.do, work)

    def do(self, work: Callable[["Record"], Result]) -> Result:
        """In the caller's own thread."""
        try:
            result = work(record := self._record or self._open())
        except FiredampError as error:
            if error.code.startswith("record_") and self._fault != str(error):
                self._fault = str(error)  # once, as a board is polled all day
                log.error(self._fault, extra={"details": {"code": error.code}})
            raise
        if pasts := record.pasts_to_save():
            self._threads["write"].submit(record.save_pasts, pasts)
        return result

    def check(self, record: "Record") -> tuple["Head", Configuration]:
        """In one of the threads."""
        latest = record.latest()
        self._configuration, self._fault = latest[1], ""
        return latest

    async def _latest(self, seconds: float | None = None) -> tuple["Head", Configuration]:
        try:
            async with asyncio.timeout(seconds or ANSWER_SECONDS):
                return await self.run("check", self.check)
        except TimeoutError:
            raise FiredampError("record_unreadable", cause=Message("record_silent")) from None

    async def board(
        self, in_force: InForce, language: Language, keys: Sequence[bytes] | None
    ) -> BoardView:
        """The record is asked where it stands every time, so that no answer is an old one."""
        signature = in_force.signature
        if not self.is_there:
            return BoardView(models=[model_state(m, None, language) for m, _ in in_force.models])
        head, configuration = await self._latest()
        if keys is not None:
            self.user(keys, KeyRole.READER, configuration)
        if self._noted.get(in_force.name) != signature:
            self._noted[in_force.name] = signature
            # The board does not wait for a writer, and is given where nothing can be written.
            self._threads["write"].submit(self.do, lambda record: record.note_limits(in_force))
        view = self._record and self._record.unchanged(head, in_force, language)
        return view or await self.run("board", lambda record: record.view(in_force, language))

    async def glance(self) -> Configuration:
        """For routes that go on without the record, by what it last said. After a check that
        fails, they do not ask again for a while."""
        if (now := time.monotonic()) >= self._next_glance and self.is_there:
            self._opened_by = self._opened_by or now + OPENING_SECONDS
            to_open = 0 if self._configuration.at else self._opened_by - now
            try:
                return (await self._latest(max(GLANCE_SECONDS, to_open)))[1]
            except FiredampError:
                self._next_glance = time.monotonic() + PAUSE_SECONDS
        return self._configuration

    async def is_named(self, keys: Sequence[bytes]) -> bool:
        """For the routes that need no record."""
        configuration = await self.glance() if self._may_be_named(keys) else self._configuration
        return self._holder(keys, configuration.users) is not None

    async def admit(self, keys: Sequence[bytes], role: KeyRole) -> User:
        """By the record as it is now, so that a key that was removed is refused at once."""
        configuration = (await self._latest())[1] if self._may_be_named(keys) else Configuration()
        return self.user(keys, role, configuration)

    async def screen(self, keys: Sequence[bytes], role: KeyRole) -> None:
        """Lets by a key that was good at the last check, for a caller that checks it again."""
        user = self._holder(keys, self._configuration.users)
        if not (user and user.role.includes(role)):
            await self.admit(keys, role)

    def user(self, keys: Sequence[bytes], role: KeyRole, configuration: Configuration) -> User:
        if not (user := self._holder(keys, configuration.users)):
            raise FiredampError("unauthorized")
        if not user.role.includes(role):
            raise FiredampError("forbidden", role=role.value)
        return user

    def _may_be_named(self, keys: Sequence[bytes]) -> bool:
        has_prefix = any(key.startswith(PREFIX.encode()) for key in keys)
        return has_prefix and not self._holder(keys, {}) and self.is_there

    def _holder(self, keys: Sequence[bytes], named: Mapping[str, User]) -> User | None:
        found = (self._users.get(digest) or named.get(digest) for digest in map(digest_of, keys))
        return next(filter(None, found), None)
