"""A model's depth profiles as data, a page or a workbook."""

from dataclasses import dataclass
from typing import Any

import orjson

from firedamp.questions.other_ground import require_own_ground
from firedamp.questions.provenance import provenance
from firedamp.questions.result import Report
from firedamp.questions.run import Run, Source
from firedamp.store.limits_by_place import limits_of_ground
from firedamp.tables.read.conditions import conditions
from firedamp.tables.write import to_xlsx
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp_models.artifact.card import Identity, Notice
from firedamp_models.assessments.conditions import only_for, take_places
from firedamp_models.assessments.profile import Profile, SeamProfile
from firedamp_models.messages import Language, Message, in_plain_words


@dataclass(frozen=True)
class Profiles:
    along: str
    profiles: list[SeamProfile]
    warnings: list[Notice]
    model: Identity


class ProfileReport(Report):
    formats = ("json", "html", "xlsx")
    reply = Profiles
    summary = (Message("profile_key"),)

    def __init__(self, run: Run, source: Source) -> None:
        super().__init__(run, source)
        self._run = run
        asked, where = run.served.limits, conditions(run.options["where"])
        require_own_ground(self.model, where, run.registry)
        places = take_places(self.model, where)
        limits_at = limits_of_ground(run.registry, self.model, asked, places)
        self.profile = Profile.by_place(self.model, asked, where, limits_at)
        self.warnings = [*self.warnings, *only_for(places), *self.profile.warnings]

    def render(self, kind: str, language: Language) -> bytes:
        profile = self.profile
        if kind == "json":
            warnings = [Notice(note.code, note.text(language)) for note in self.warnings]
            identity = Identity(**self.model.identity)
            reply = Profiles(profile.along.name, profile.profiles, warnings, identity)
            return orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)
        if kind == "xlsx":
            language, tables = in_plain_words(language), _tables(profile, language)
            notes = [("rules", profile.source), *((note.code, note) for note in self.warnings)]
            notes.append(("notice", Message("profile_key")))
            tables[0].provenance = provenance(
                self._run.under(profile.limits), None, notes, language, profile.of_places
            )
            return to_xlsx(*tables, words=language)
        from firedamp.documents.rendering import render

        return render("profile.html", language, profile=profile, warnings=self.warnings).encode()

    def on_terminal(self, language: Language, *, wrote_file: bool) -> list[list[Any]]:
        columns = (
            [] if wrote_file else _tables(self.profile, language)[0].in_words(language).columns
        )
        return [[column.header, *column.cells] for column in columns]


def _tables(profile: Profile, language: Language) -> list[ResultTable]:
    along, target = profile.along.name, profile.target.name
    summary = [_summary(seam, language) for seam in profile.profiles]
    names = (along, f"predicted_{target}", "lower", "upper", "extrapolated")
    curves = [dict(zip(names, vars(s.curve).values(), strict=True)) for s in profile.profiles]
    measured = [{along: s.measured.position, target: s.measured.value} for s in profile.profiles]
    sheets = {"summary": summary, "curves": curves, "measured": measured}
    return [_stacked(name, profile.profiles, parts) for name, parts in sheets.items()]


def _summary(seam: SeamProfile, language: Language) -> dict[str, list[Any]]:
    """A row for each limit."""
    gradient, rows = seam.gradient_per_100m, []
    for critical in seam.critical:
        danger = critical.measured_danger
        rows.append({
            "points": seam.points,
            "highest_measured": seam.highest_measured,
            "gradient_per_100m": gradient.value,
            "gradient_lower": gradient.lower,
            "gradient_upper": gradient.upper,
            **vars(critical),
            "measured_danger": danger and danger.message.text(in_plain_words(language)),
        })  # fmt: skip
    return {key: [row[key] for row in rows] for key in rows[0]}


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
