"""A face's or a section's own result, under what its region allows.

No verdict ever gets milder here.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from firedamp.record.kinds import FACES
from firedamp.record.places import key_of
from firedamp.record.rows import RowCells
from firedamp_models.assessments.coverage import SAME_POSITION_M
from firedamp_models.assessments.face.history import History
from firedamp_models.assessments.face.loop import Step
from firedamp_models.assessments.ground import CLEARED, DANGER, FaceAt
from firedamp_models.assessments.region import Region
from firedamp_models.domain.choices import FaceType
from firedamp_models.domain.days import possible_days
from firedamp_models.domain.fields import FACE_LENGTH, INCLINED
from firedamp_models.domain.places import Place, has_no_other_name
from firedamp_models.domain.roles import Role
from firedamp_models.messages import Language, Message

MOST_NAMED = 5
_STEPS = list(Step)


def joined(
    own: dict[str, Any],
    place: Place,
    history: History | None,
    listed: RowCells,
    look_alikes: Sequence[RowCells],
    region: Region,
    language: Language,
) -> dict[str, Any]:
    """A face that is only listed has no history. `listed` is its layout in the list of places, and
    `look_alikes` are the rows there that may be its own under another spelling."""
    tested = possible_days((own["last_test"] or {}).get("date"))
    face_at = FaceAt(place, own["chainage_m"], last_tested=tested)
    if history:
        face_at = face_at._replace(
            type=history.layout.type,
            length=history.layout.length,
            first_tested=history.first_day,
            is_in_zone=history.is_in_zone,
            last_checked=history.regional_check.possible_days if history.regional_check else None,
            level=history.level,
            is_not_as_listed=_departs_from(listed, history),
            may_be_listed_as=tuple(
                row["face"]
                for row in look_alikes
                if _departs_from(row, history)
                or not has_no_other_name(place[:-1], key_of(row, FACES.names))
            ),
        )
    found = region.restriction(face_at)
    face, said = dict(own), [*found.dangers, *found.obstacles, *found.warnings]
    if found.dangers or found.obstacles:
        # As in `assess`, the reasons are what tripped, or else what stood in the way.
        is_danger = bool(found.dangers) or own["verdict"] == DANGER
        face["verdict"] = DANGER if is_danger else "undetermined"
        reasons = own["reasons"] if own["verdict"] == face["verdict"] else []
        more = (each.code for each in (found.dangers if is_danger else found.obstacles))
        face["reasons"] = list(dict.fromkeys([*reasons, *more]))
        face["next_step"] = max(Step(own["next_step"]), found.step, key=_STEPS.index).value
        face["metres_left"] = 0
        if own["verdict"] == CLEARED:
            face["allowed_to_m"] = own["chainage_m"]
    elif (
        own["allowed_to_m"] is not None
        and own["verdict"] == CLEARED
        and found.stop_at < own["allowed_to_m"]
    ):
        face["allowed_to_m"] = found.stop_at
        face["metres_left"] = round(found.stop_at - own["chainage_m"], 6)
        said.append(Message("stops_short"))
    warnings = [*own["warnings"], *(message.as_json(language) for message in _first_few(said))]
    face["warnings"] = list({each["message"]: each for each in warnings}.values())
    return face


def _departs_from(listed: RowCells, history: History) -> bool:
    """Either may be the slip. A cross-cut goes on as a heading as a matter of course."""
    kind, length = listed.get(Role.FACE_TYPE), listed.get(FACE_LENGTH.name)
    if kind and kind not in (history.layout.type, FaceType.CROSSCUT):
        return True
    # Article 84: a test stands on the one before it, so that too needs the listed face's holes.
    layouts = (history.layout, *history.tested_as)
    if listed.get(INCLINED.name) is False and any(each.inclined for each in layouts):
        return True
    if not (isinstance(length, int | float) and history.layout.length):
        return False
    shortest = min(each.length or length for each in layouts) + SAME_POSITION_M
    return shortest < length or history.layout.length + SAME_POSITION_M < history.longest


def _first_few(messages: list[Message]) -> Iterator[Message]:
    """Of each code, as a face that names no section may lie in every one."""
    counts = Counter[str]()
    for message in messages:
        counts[message.code] += 1
        if counts[message.code] <= MOST_NAMED:
            yield message


def joined_section(own: dict[str, Any], region: Region, language: Language) -> dict[str, Any]:
    against = own["verdict"] == CLEARED and region.against(key_of(own["section"], FACES.names))
    if not against:
        return own
    return own | {
        "verdict": "undetermined",
        "reasons": [against[0].code],
        "warnings": [*own["warnings"], *(message.as_json(language) for message in against)],
        **dict.fromkeys(("valid_to_depth_m", "valid_to_elevation_m", "advice")),
    }


def untested(names: RowCells, language: Language) -> dict[str, Any]:
    """A face that is only listed. Article 75: ground with no prediction may not be driven."""
    unknown = ("chainage_m", "allowed_to_m", "last_test", "causes", "unread_cells")
    return {
        "face": names,
        "verdict": "undetermined",
        "reasons": ["prediction_due"],
        "next_step": Step.PREDICT.value,
        "metres_left": 0,
        "warnings": [Message("prediction_due").as_json(language)],
    } | dict.fromkeys(unknown)
