"""Ledgers of measuring points, and a log of outbursts, to a verdict on each section."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

from firedamp import input_limits
from firedamp.results.columns import as_column, as_list, result_columns
from firedamp.store.registry import Served
from firedamp.tables.read.inspection import first_few
from firedamp.tables.read.ledger import Ledger, ReadingOptions, no_such_column, read_ledgers
from firedamp.tables.read.parsed_ledger import ColumnSpec, how_to_settle
from firedamp.tables.read.parsing import parse
from firedamp.tables.write import to_file
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp.workflows.predict import notes_of
from firedamp.workflows.question import Question
from firedamp.workflows.record import record
from firedamp_models.assessments.base import as_result
from firedamp_models.assessments.events import EVENT_FIELDS
from firedamp_models.assessments.outputs import OneOf
from firedamp_models.assessments.section import BY, Section
from firedamp_models.domain.fields import FIELDS, ID
from firedamp_models.domain.readings import Readings, RowWarning, concatenate
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.rules import RULE_NAMES
from firedamp_models.messages import FiredampError, Language, Message
from firedamp_models.work import SUPERVISOR

MOST_KEYS = 5


@dataclass
class Assessed:
    section: Section
    sources: Sequence[str] = ("JSON",)
    read_log: list[Message] = field(default_factory=list)  # how the files were read

    @property
    def notes(self) -> list[Message]:
        """Of the log as a whole."""
        log, unmatched = self.section.log, self.section.events.unmatched
        if not unmatched.any():
            return []
        places = compress(zip(log.names(Role.MINE), log.names(Role.SEAM), strict=True), unmatched)
        names = dict.fromkeys(" ".join(map(str, filter(None, place))) for place in places)
        return [Message("events_unmatched", count=int(unmatched.sum()), names=first_few(names))]

    def table(self, language: Language) -> ResultTable:
        section, columns = self.section, result_columns(self.section, language)
        notes = notes_of(section, [*self.read_log, *self.notes])
        return ResultTable(
            [ResultColumn(name, as_list(cells)) for name, cells in columns.items()],
            record=record(section.name, section.model, section.limits, notes, language),
        )

    def points(self, language: Language) -> ResultTable:
        """The values as the rules read them."""
        section, points = self.section, self.section.points
        readings, of_row = points.readings, section.groups.of_row
        columns = {
            **{name: OneOf(p.options, p.codes[of_row]) for name, p in section.place.items()},
            **{
                name: as_result(field, readings.worst_case(field))
                for name, field in FIELDS.items()
                if name in readings.values
            },
            "calculated_gas_content_m3_t": points.calculated,
            "reasons": points.reasons,
        }
        cells = {n: as_list(as_column(c, readings.rows, language)) for n, c in columns.items()}
        stated = [ResultColumn(n, c) for n, c in cells.items() if c.count(None) < readings.rows]
        names = ResultColumn("point", list(section.point_names))
        return ResultTable([names, *stated], name="points", failed=points.errors)

    def file(self, kind: str, language: Language) -> bytes:
        if kind in ("csv", "xlsx"):
            others = [self.points(language)] if kind == "xlsx" else []
            return to_file(self.table(language), kind, language, *others)
        from firedamp.documents.forms import section_form

        points = self.points(language)
        return section_form(self.section, points, self.sources, self.notes, language).encode()


def grouping(by: Sequence[str]) -> Sequence[str]:
    if len(by) > MOST_KEYS:
        raise FiredampError("too_many_keys", most=MOST_KEYS)
    return list(dict.fromkeys(by)) or BY


def wanted_of_points(served: Served, by: Sequence[str]) -> ColumnSpec:
    return ColumnSpec(Section.fields, wanted_of_events(by).names, served.model, served.limits)


def wanted_of_events(by: Sequence[str]) -> ColumnSpec:
    """Events go by mine and seam, however the points are grouped."""
    names = [*by, *(role for role in BY if role not in map(role_of, by))]
    return ColumnSpec(EVENT_FIELDS, names, is_log=True)


def assess_points(
    points: Readings, names: Sequence[str], log: Readings | None, by: Sequence[str], served: Served
) -> Section:
    if RULE_NAMES.isdisjoint(points.values):
        raise FiredampError("no_point_values")
    SUPERVISOR.get().expect(Question(Section, served).check_work([points]))
    if served.is_fallback:
        points.warnings.append(RowWarning("fallback_model", points.every_row))
    return Section(points, served.limits, served.model, point_names=names, log=log, by=by)


def assess_ledgers(
    files: Sequence[tuple[bytes, str]],
    log: tuple[bytes, str] | None,
    options: ReadingOptions,
    by: Sequence[str],
    served: Served,
    most_rows: int = input_limits.SHEET_ROWS,
) -> Assessed:
    """The options apply to every file that has the column they name."""
    ledgers = read_ledgers([*files, *filter(None, [log])], options, served.factor_names)
    input_limits.check_rows(sum(ledger.rows for ledger in ledgers), most_rows)
    for name in (name for name in by if not any(each.find(name) for each in ledgers[: len(files)])):
        raise no_such_column(name, ledgers[: len(files)])
    by = grouping(by)
    wanted, of_events = wanted_of_points(served, by), wanted_of_events(by)
    read = [parse(ledger, wanted) for ledger in ledgers[: len(files)]]
    logged = [parse(each, of_events) for each in ledgers[len(files) :]]
    section = assess_points(
        concatenate([each.readings for each in read]),
        [name for each in read for name in _point_names(each.ledger, several=len(files) > 1)],
        logged[0].readings if logged else None,
        by,
        served,
    )
    read_log = [message for each in (*read, *logged) for message in each.read_log]
    read_log += how_to_settle(read)
    return Assessed(section, [ledger.source.name for ledger in ledgers], read_log)


def _point_names(ledger: Ledger, *, several: bool) -> list[str]:
    by = None if ledger.holding(ID) else ledger.with_role(Role.SITE)
    return ledger.row_names(by, with_file=several)
