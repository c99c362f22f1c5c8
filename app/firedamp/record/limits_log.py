"""The record notes each change of limits.toml that it sees, for the board of a past time."""

from contextlib import suppress
from datetime import UTC, datetime

from firedamp.record import clock
from firedamp.record.change import Change
from firedamp.record.configuration import Configuration
from firedamp.record.in_force import InForce
from firedamp.record.snapshot import Snapshot
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.messages import FiredampError

LAG_SECONDS = 0.01  # by which a file's times may be behind the clock
_NONE_NOTED = ("", STATUTE)


def differing(configuration: Configuration, registry: ModelRegistry) -> list[str]:
    """The names whose limits are not those last noted. A command with no store knows of none."""
    noted = configuration.limits
    try:
        names = {DEFAULT_NAME, *registry.names, *noted}
        found = [n for n in names if registry.limits(n) != noted.get(n, _NONE_NOTED)[1]]
    except FiredampError:  # limits that are not valid are in force nowhere
        return []
    return found if found and registry.store.root.is_dir() else []


def note(change: Change, configuration: Configuration, registry: ModelRegistry) -> None:
    if differing(configuration, registry):
        registry = ModelRegistry(registry.store)  # as a server's own may be a second old
        changed = _last_changed(registry.store)
        for name in differing(configuration, registry):
            is_news = changed > configuration.limits.get(name, _NONE_NOTED)[0]
            change.note_limits(name, registry.limits(name), changed if is_news else change.head.at)


def in_force_at(snapshot: Snapshot, now: InForce) -> InForce:
    """The file itself holds from when it last changed, whether or not that has been noted."""
    noted, changed = snapshot.configuration().limits, _last_changed(now.registry.store)

    def then(name: str) -> Limits:
        since, limits = noted.get(name, _NONE_NOTED)
        is_the_file = since <= changed <= (snapshot.at or "")
        return now.named.get(name, STATUTE) if is_the_file else limits

    named = {name: then(name) for name in {*now.named, *noted}}
    return now.under(then(now.name))._replace(named=named)


def _last_changed(store: Store) -> str:
    """A file that has gone last changed its folder."""
    changed = clock.now()
    for path in (store.root, store.root / "limits.toml"):
        with suppress(OSError):
            status = path.stat()
            changed = datetime.fromtimestamp(
                max(status.st_mtime, status.st_ctime) + LAG_SECONDS, UTC
            )
    return clock.stored(min(changed, clock.now()))
