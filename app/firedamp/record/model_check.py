"""Which of the record's rows check a model, and what they find."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from typing import Any

from firedamp.questions.other_ground import trained_on
from firedamp.questions.registry import question_at
from firedamp.questions.run import Run
from firedamp.record.asking import readings_of
from firedamp.record.kinds import POINTS
from firedamp.record.places import PlaceList
from firedamp.record.rows import RowCells
from firedamp.store.registry import Served
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.check import Checked, EstimatesChecked, check_model
from firedamp_models.domain.fields import OUTBURST_FACTORS
from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.respelling import is_respelling
from firedamp_models.domain.roles import Role
from firedamp_models.domain.sampling import Sampling, sampling_of
from firedamp_models.messages import FiredampError, Language, Message

MOST_CHECKED = 1000  # the latest rows, so that a check stays quick
LATEST = 30  # are also checked alone, as years of rows that agree would hide new ground


def check_by_the_record(
    model: Model,
    limits: Limits,
    points: Sequence[RowCells],
    events: Sequence[RowCells],
    places: PlaceList,
) -> Checked | None:
    """The points check it as `firedamp check` would. Some rows are no fair sample of its ground,
    and count only if they show that it understates danger."""

    def check(rows: Sequence[RowCells]) -> Checked | None:
        run = Run(question_at(f"check/{model.card.task}"), Served(model, limits))
        with suppress(FiredampError):  # the rows have none of its factors, or not as it takes them
            if rows:
                readings = readings_of(POINTS, rows[-MOST_CHECKED:], run, places)
                return check_model(model, readings, limits)
        return None

    respelt = _oldest_first(_of_its_ground(model, list(_under_its_names(model, points))))
    points = _oldest_first(_of_its_ground(model, points))
    whole = check([row for row in points if not _is_core(row)])
    if whole and whole.status == "drifted":
        return whole
    samples = _other_samples(model, points, _of_its_ground(model, events))
    others = map(check, [*samples, respelt])
    return next((each for each in others if each and _understates_danger(each)), whole)


def _other_samples(
    model: Model, points: list[RowCells], events: list[RowCells]
) -> Iterator[list[RowCells]]:
    underground = [row for row in points if not _is_core(row)]
    if len(underground) > LATEST:
        yield underground[-LATEST:]
    yield [row for row in points if _is_core(row)]  # which read low, whatever the model
    if model.card.task.is_classification:  # a log has no quiet sites
        indices = {field.name for field in OUTBURST_FACTORS} & {*model.predictor.factors.names}
        yield [row for row in events if indices & row.keys()]


def _understates_danger(checked: Checked) -> bool:
    reads_low = isinstance(checked, EstimatesChecked) and (checked.bias or 0) < 0
    dangerous = {"clears_wrongly", "misses_outbursts", *["biased"] * reads_low}
    return checked.status == "drifted" and not dangerous.isdisjoint(checked.reasons)


def _of_its_ground(model: Model, rows: Sequence[RowCells]) -> list[RowCells]:
    """Those that measure its target, and name no place but one that it was trained on."""
    rows = [row for row in rows if model.card.task.target.name in row]
    for role, keys in trained_on(model).items():
        named = {row[role] for row in rows if role in row}
        foreign = {name for name in named if level_key(level_name(name), role) not in keys}
        rows = [row for row in rows if row.get(role) not in foreign]
    return rows


def _under_its_names(model: Model, rows: Sequence[RowCells]) -> Iterator[RowCells]:
    """The rows whose mine or seam may be the model's, typed differently, as if they were."""

    @cache
    def own_name(role: Role, name: str) -> str:
        key, own = level_key(level_name(name), role), sorted(model.names(role))
        return name if key in own else next((k for k in own if is_respelling(key, k, role)), name)

    for row in rows:
        names = {str(r): own_name(r, row[r]) for r in (Role.MINE, Role.SEAM) if r in row}
        if not names.items() <= row.items():
            yield row | names


def _oldest_first(rows: list[RowCells]) -> list[RowCells]:
    """By date if all have one, which the record writes year first; or else as entered."""
    dated = all(Role.DATE in row for row in rows)
    return sorted(rows, key=lambda row: str(row[Role.DATE])) if dated else rows


def _is_core(row: RowCells) -> bool:
    return Role.SAMPLING in row and sampling_of(str(row[Role.SAMPLING])) is Sampling.CORE


def model_state(model: Model, checked: Checked | None, language: Language) -> dict[str, Any]:
    """A model on the board."""
    drifted = checked is not None and checked.status == "drifted"
    codes = [*model.caveats, *["model_drifted"] * drifted]
    return {
        "task": model.card.task.value,
        **model.identity,
        "status": checked.status if checked else "too_few",
        "drifted": drifted,
        "check": checked and asdict(checked),
        "warnings": [Message(code).as_json(language) for code in codes],
    }
