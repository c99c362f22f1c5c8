"""A model's depth profiles as data, a page or a workbook."""

from dataclasses import dataclass
from typing import Any

import orjson

from firedamp.questions.provenance import provenance
from firedamp.questions.result import Report
from firedamp.questions.run import Run, Source
from firedamp.tables.read.conditions import conditions
from firedamp.tables.write import to_xlsx
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp_models.artifact.card import Identity, Notice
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
        self.profile = Profile(self.model, run.served.limits, conditions(run.options["where"]))

    def render(self, kind: str, language: Language) -> bytes:
        profile = self.profile
        if kind == "json":
            warnings = [Notice(note.code, note.text(language)) for note in self.warnings]
            identity = Identity(**self.model.identity)
            reply = Profiles(profile.along.name, profile.profiles, warnings, identity)
            return orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)
        if kind == "xlsx":
            language, tables = in_plain_words(language), _tables(profile)
            notes = [("rules", profile.source), *((note.code, note) for note in self.warnings)]
            notes.append(("notice", Message("profile_key")))
            tables[0].provenance = provenance(self._run, None, notes, language)
            return to_xlsx(*tables, words=language)
        from firedamp.documents.rendering import render

        return render("profile.html", language, profile=profile, warnings=self.warnings).encode()

    def on_terminal(self, language: Language, *, wrote_file: bool) -> list[list[Any]]:
        columns = [] if wrote_file else _tables(self.profile)[0].in_words(language).columns
        return [[column.header, *column.cells] for column in columns]


def _tables(profile: Profile) -> list[ResultTable]:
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
    return [_stacked(name, profile.profiles, parts) for name, parts in sheets.items()]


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
