"""The models in service: the store's active versions, kept fresh, with their limits."""

import logging
import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from firedamp.store.measured import Measured, stamp_of
from firedamp.store.recorded import NO_RECORD, Recorded, RecordView
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp_models import artifact
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import Task
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.domain.measurements import Measurements
from firedamp_models.messages import FiredampError

REFRESH_SECONDS = 1.0
log = logging.getLogger("firedamp")


class Served(NamedTuple):
    """What answers under one name. With no model, the rules answer alone."""

    model: Model | None
    limits: Limits = STATUTE
    name: str = DEFAULT_NAME
    folder: Path = Path()
    is_fallback: bool = False  # the active version cannot be loaded, and this is the last good one

    @property
    def factor_names(self) -> list[str]:
        return self.model.predictor.factors.names if self.model else []

    def require_model(self) -> Model:
        if self.model is None:
            raise FiredampError("no_model")
        return self.model


@dataclass(frozen=True)
class Slot:
    """One name: its last good model, if any, and what is wrong now, if anything."""

    stamp: object = None
    model: Model | None = None
    folder: Path = Path()
    fault: FiredampError | None = None
    measured: tuple[Measured, ...] = ()  # by the other versions that its model must obey
    is_stored: bool = True  # the name has versions, though a demo may serve until one is active


class Known(NamedTuple):
    """The fields of a `Model` that are filled in when it is served."""

    other_measurements: tuple[Measurements, ...] = ()
    drifted: bool = False
    lacks_measurements: bool = False


class ModelRegistry:
    def __init__(
        self, store: Store, coming: Collection[str] = (), record: RecordView = NO_RECORD
    ) -> None:
        """`coming` are names about to get their first model, whose limits may be there already."""
        self.store, self._coming = store, coming
        self.slots: dict[tuple[Task, str], Slot] = {}
        self.fault: FiredampError | None = None  # of the store as a whole
        self._limits: dict[str, Limits] | FiredampError = {}
        self._limits_read_from: object = None
        self._in_service: dict[tuple[Task, str], tuple[object, Model]] = {}
        self.record = record  # a server's thread replaces it
        self._informed_of: Recorded | None = None
        self._due = 0.0
        self.refresh()

    def get(self, task: Task | None, name: str) -> Served:
        slot = self.slots.get((task, name)) if task else None
        if task and slot and slot.model:
            if (record := self.record).recorded is not self._informed_of:
                self._inform_models(record.recorded)
            model = _unless_outdated(self._in_service[task, name][1], record)
            return Served(model, self.limits(name), name, slot.folder, slot.fault is not None)
        if slot and slot.stamp:
            raise FiredampError("model_unavailable", cause=slot.fault and slot.fault.message)
        if self.fault:
            raise self.fault.with_traceback(None)
        limits, of_task = self.limits(name), [n for its_task, n in self.slots if its_task is task]
        names = self.names | ({DEFAULT_NAME} if not of_task else set())
        if name not in names or (name == DEFAULT_NAME and of_task and not slot):
            raise FiredampError("unknown_model", name=name, names=of_task or sorted(names))
        return Served(None, limits, name)

    @property
    def names(self) -> set[str]:
        """Of models, and of limits that need none."""
        with_limits = self._limits if isinstance(self._limits, dict) else ()
        return {*with_limits, *(name for _, name in self.slots)}

    @property
    def tables(self) -> dict[str, Limits]:
        """All the limits that a place may be given, by name."""
        return {name: self.limits(name) for name in (DEFAULT_NAME, *sorted(self.names))}

    def version(self, task: Task, name: str, version: str | None) -> Served:
        """Any stored version, without activating it. None is the active one."""
        if version is None:
            return self.get(task, name)
        self.store.require()
        history = self.store.history(task, name)
        if not history.versions():
            raise FiredampError("unknown_model", name=name, names=self.store.names(task))
        model = history.load(version)
        model = self.informed(model, history.measured_since_active(model))
        return Served(model, self.limits(name), name, history.folder / version)

    def informed(self, model: Model, *also: Measured) -> Model:
        """A model as it is served: with what the mine knows beyond its training."""
        stored, record = (*self.store.measured_beside(model), *also), self.record
        known = self._known_beside(model, stored, record.recorded)
        return _unless_outdated(replace(model, **known._asdict()), record)

    def prepare(self, recorded: Recorded) -> None:
        """From any thread: has it work out what it says of each model, before a request asks."""
        for model, limits in self.active():
            if not model.card.demo:
                recorded.measurements_for(model)
                recorded.contradicts(model, limits)

    def active(self) -> list[tuple[Model, Limits]]:
        """Each as it is stored."""
        models = (slot.model for slot in self.slots.values() if slot.model)
        return [(model, self._limits_of(model)) for model in models]

    def _limits_of(self, model: Model) -> Limits:
        """While they are broken nothing is answered, so any will do."""
        limits = self._limits
        return limits.get(model.card.name, STATUTE) if isinstance(limits, dict) else STATUTE

    def _known_beside(
        self, model: Model, stored: tuple[Measured, ...], recorded: Recorded | None
    ) -> Known:
        if model.card.demo:
            return Known()
        lists = [each for measured in stored for each in measured.lists]
        if recorded and (in_record := recorded.measurements_for(model)):
            lists.append(in_record)
        drifted = bool(recorded and recorded.contradicts(model, self._limits_of(model)))
        return Known(tuple(lists), drifted, not all(measured.is_whole for measured in stored))

    def is_trained(self, task: Task | None, name: str) -> bool:
        return (task, name) in self.slots and not self.is_demo(task, name)

    def is_stored(self, task: Task | None, name: str) -> bool:
        slot = self.slots.get((task, name)) if task else None
        return bool(slot and slot.is_stored)

    def is_demo(self, task: Task | None, name: str) -> bool:
        slot = self.slots.get((task, name)) if task else None
        return bool(slot and slot.model and slot.model.card.demo)

    def limits(self, name: str) -> Limits:
        # Older limits may be laxer than the ones the mine meant to set, so none are kept.
        if isinstance(self._limits, FiredampError):
            raise self._limits.with_traceback(None)
        return self._limits.get(name) or STATUTE

    def faults(self) -> list[FiredampError]:
        found = [self.fault, self._limits, *(slot.fault for slot in self.slots.values())]
        return [fault for fault in found if isinstance(fault, FiredampError)]

    @property
    def holds_trained(self) -> bool:
        return any(slot.is_stored for slot in self.slots.values())

    @property
    def follows_the_record(self) -> bool:
        """Whether the record may change an answer: a model's, or by giving limits to a place."""
        return self.holds_trained or bool(self._limits)

    @property
    def ready(self) -> bool:
        """A name that was never activated is no reason to take a server out of service."""
        slots = [slot for slot in self.slots.values() if slot.model or slot.stamp]
        loaded = all(slot.model for slot in slots) and (bool(slots) or not self.fault)
        return loaded and not isinstance(self._limits, FiredampError)

    def refresh(self, *, at_once: bool = False) -> None:
        if time.monotonic() < self._due and not at_once:
            return
        known = set(map(str, self.faults()))
        try:
            self.store.require()
            slots = (each for task in Task for each in self._scan(task).items())
            self.slots = {key: self._with_measurements(slot) for key, slot in slots}
            self.fault = None
        except (FiredampError, OSError) as error:
            self.fault = _as_fault(error)
        if self.store.root.is_dir() or not self.fault:  # a store that has gone keeps its limits
            self._read_limits()
        self._inform_models(self.record.recorded)
        for fault in self.faults():
            if str(fault) not in known:
                log.error(str(fault), extra={"details": {"code": fault.code}})
        self._due = time.monotonic() + REFRESH_SECONDS

    def _inform_models(self, recorded: Recorded | None) -> None:
        """A model keeps what it has worked out for each seam while its sources stay the same."""
        for key, slot in self.slots.items():
            if slot.model:
                sources = slot.model, self._known_beside(slot.model, slot.measured, recorded)
                if key not in self._in_service or self._in_service[key][0] != sources:
                    self._in_service[key] = sources, replace(slot.model, **sources[1]._asdict())
        self._informed_of = recorded

    def _read_limits(self) -> None:
        try:
            text = (self.store.root / "limits.toml").read_text(encoding="utf-8-sig")
            names = {*self._coming, *(key[1] for key in self.slots if self.is_stored(*key))}
            if (text, names) != self._limits_read_from or not isinstance(self._limits, dict):
                from firedamp.store.limits_file import parse_limits  # pydantic is slow to import

                self._limits, self._limits_read_from = parse_limits(text, names), (text, names)
        except FileNotFoundError:
            self._limits, self._limits_read_from = {}, None
        except FiredampError as error:
            self._limits = error
        except (OSError, ValueError) as error:
            self._limits = FiredampError("bad_limits", cause=str(error))

    def _scan(self, task: Task) -> dict[tuple[Task, str], Slot]:
        slots = {(task, name): self._slot(task, name) for name in self.store.names(task)}
        is_active = any(slot.model or slot.stamp for slot in slots.values())
        if is_active or self.store.named or not (artifact.DEMOS / task).is_dir():
            return slots
        key, folder = (task, DEFAULT_NAME), artifact.DEMOS / task
        last = self.slots.get(key, Slot())
        demo = last.model if last.folder == folder else artifact.load(folder / artifact.MODEL_FILE)
        return slots | {key: Slot(None, demo, folder, is_stored=key in slots)}

    def _with_measurements(self, slot: Slot) -> Slot:
        if not slot.model or slot.model.card.demo:
            return slot
        return replace(slot, measured=self.store.measured_beside(slot.model))

    def _slot(self, task: Task, name: str) -> Slot:
        history, last = self.store.history(task, name), self.slots.get((task, name), Slot())
        if last.folder.is_relative_to(artifact.DEMOS):
            last = Slot()  # a demo never stands in for a model that fails to load
        try:
            version = history.active()
        except OSError as error:
            return Slot(last.stamp or "unreadable", last.model, last.folder, _as_fault(error))
        if version is None and not last.model:
            return Slot()  # its first version waits for an engineer, which is no fault
        if version is None:
            fault = FiredampError("no_active_version", task=task.value, name=name)
            return Slot(None, last.model, last.folder, fault)
        folder = history.folder / version
        stamp = (version, stamp_of(folder / artifact.MODEL_FILE))
        if stamp == last.stamp and not last.fault:
            return last
        try:
            model = history.load(version)
        except (FiredampError, OSError) as error:
            return Slot(stamp, last.model, last.folder, _as_fault(error))
        log.info("model loaded", extra={"details": {"task": task, **model.identity}})
        return Slot(stamp, model, folder)


def _unless_outdated(model: Model, record: RecordView) -> Model:
    is_current = time.monotonic() < record.current_until or model.card.demo
    return model if is_current else model.lacking_measurements


def _as_fault(error: FiredampError | OSError) -> FiredampError:
    if isinstance(error, FiredampError):
        return error
    return FiredampError("store_unreadable", cause=str(error))
