"""A model's depth profiles as data, a page or a workbook."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from firedamp.store.registry import Served
from firedamp.tables.read.conditions import conditions
from firedamp.tables.write import to_xlsx
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp.workflows.record import record
from firedamp_models.artifact.card import Identity, Notice
from firedamp_models.assessments.profile import Profile, SeamProfile
from firedamp_models.messages import Language, Message, in_plain_words


@dataclass(frozen=True)
class Profiles:
    along: str
    profiles: list[SeamProfile]
    warnings: list[Notice]
    model: Identity


def profile_seams(served: Served, where: Sequence[str]) -> Profile:
    return Profile(served.require_model(), served.limits, conditions(where))


def profile_reply(profile: Profile, language: Language) -> Profiles:
    warnings = [Notice(note.code, note.text(language)) for note in _warnings(profile)]
    identity = Identity(**profile.model.identity)
    return Profiles(profile.along.name, profile.profiles, warnings, identity)


def profile_file(profile: Profile, kind: str, language: Language) -> bytes:
    if kind == "xlsx":
        language = in_plain_words(language)
        return to_xlsx(*profile_tables(profile, language), words=language)
    from firedamp.documents.rendering import render

    return render("profile.html", language, profile=profile).encode()


def profile_tables(profile: Profile, language: Language) -> list[ResultTable]:
    along, target = profile.along.name, profile.target.name
    summary = [
        {
            "points": [seam.points] * len(seam.critical),
            "gradient_per_100m": [seam.gradient_per_100m.value] * len(seam.critical),
            "gradient_lower": [seam.gradient_per_100m.lower] * len(seam.critical),
            "gradient_upper": [seam.gradient_per_100m.upper] * len(seam.critical),
            **{key: [vars(each)[key] for each in seam.critical] for key in vars(seam.critical[0])},
        }
        for seam in profile.profiles
    ]
    names = (along, f"predicted_{target}", "lower", "upper", "extrapolated")
    curves = [dict(zip(names, vars(s.curve).values(), strict=True)) for s in profile.profiles]
    measured = [{along: s.measured.position, target: s.measured.value} for s in profile.profiles]
    sheets = {"summary": summary, "curves": curves, "measured": measured}
    tables = [_stacked(name, profile.profiles, parts) for name, parts in sheets.items()]
    notes = [("rules", profile.source), *((note.code, note) for note in _warnings(profile))]
    notes.append(("notice", Message("profile_key")))
    tables[0].record = record(
        profile.model.card.task, profile.model, profile.limits, notes, language
    )
    return tables


def _stacked(name: str, seams: list[SeamProfile], parts: list[dict[str, Any]]) -> ResultTable:
    places = {
        key: [
            seam.where.get(key)
            for seam, part in zip(seams, parts, strict=True)
            for _ in next(iter(part.values()))
        ]
        for key in dict.fromkeys(key for seam in seams for key in seam.where)
    }
    figures = {key: [cell for part in parts for cell in part[key]] for key in parts[0]}
    return ResultTable([ResultColumn(*column) for column in (places | figures).items()], name=name)


def _warnings(profile: Profile) -> list[Message]:
    found = list(map(Message, profile.model.caveats))
    if looser := [key for key in profile.limits.looser if key in profile.limits.regional]:
        found.append(Message("looser_limits", fields=looser))
    return found
