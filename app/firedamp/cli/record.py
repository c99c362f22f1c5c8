"""`record` and `keys`."""

import getpass
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import orjson
from typer import Argument, Exit, Option, Typer

from firedamp import input_limits
from firedamp.cli import options as o
from firedamp.cli.console import check_output, console
from firedamp.cli.text_table import text_table
from firedamp.questions.options import AT, READING, SHOWN, reading_options
from firedamp.record import clock
from firedamp.record.configuration import Configuration
from firedamp.record.in_force import InForce
from firedamp.record.kinds import KINDS, STORED_KINDS, Kind
from firedamp.record.location import Location
from firedamp.record.settlement import OPTIONS, Settlement, reason_in
from firedamp.record.shown import Filter
from firedamp.record.sources import Import
from firedamp.runtime import tune_process
from firedamp.store.recorded import NO_RECORD, RecordView
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp.tables.read.ledger import load
from firedamp.tables.read.options import pair
from firedamp.tables.write import language_for
from firedamp_models.domain.levels import level_name
from firedamp_models.messages import FiredampError, Message, Sentences, in_plain_words

if TYPE_CHECKING:
    from firedamp.record.record import Record
    from firedamp.record.writing import Outcome

app = Typer(help="The mine's record, and its board.", no_args_is_help=True)
MOST_LISTED = 20  # pending entries
KindName = Annotated[str, Argument(metavar="KIND", help=f"{', '.join(KINDS)}.")]
EntryId = Annotated[str, Argument(metavar="ID")]
Output = Annotated[Path | None, Option("--output", "-o", help="A file; its ending names its kind.")]


@contextmanager
def opened(record: str | None, *, to_read: bool = False) -> Iterator["Record"]:
    from firedamp.record.record import Record

    tune_process()
    clock.zone()  # so that a wrong one is refused before anything is done
    with closing(Record(location := Location(record))) as found:
        if to_read and not found.database.exists():
            console.say(Message("no_record", path=str(location)))
        yield found
        found.save_pasts(found.pasts_to_save())


def configuration(record: str | None) -> Configuration:
    """For the commands that go on without the record."""
    if not Location(record).may_exist:
        return Configuration()
    try:
        with opened(record) as found:
            return found.latest()[1]
    except FiredampError as error:
        console.warn(Message("answers_unavailable", cause=error.message))
        return Configuration()


def record_view(record: str | None, *, for_a_model: bool = True) -> RecordView:
    """Unless it is `for_a_model` or a section, only the limits of its places."""
    if not Location(record).may_exist:
        return NO_RECORD
    try:
        with opened(record) as found:
            return RecordView(
                found.evidence() if for_a_model else None, limits=found.listed_limits()
            )
    except FiredampError as error:
        if for_a_model:  # else the answer says so, where it matters
            console.warn(error.message)
        return NO_RECORD.outdated


def user() -> str:
    """Who may open the record's file or database needs no key."""
    with suppress(KeyError, OSError):  # a container's user may have no name
        return f"{getpass.getuser()} (command line)"
    return "(command line)"


def _named(kind: str, among: Mapping[str, Kind] = KINDS) -> Kind:
    if kind not in among:
        raise FiredampError("unknown_kind", name=kind, names=list(among))
    return among[kind]


def _in_force(models: Path | None, name: str) -> InForce:
    return InForce.now(ModelRegistry(Store(models)), name)


def _report(outcome: "Outcome", shown: Filter | None = None) -> None:
    """Pending rows make the exit code 1, as bad rows do elsewhere."""
    listed = [pair for pair in outcome.pending.items() if not shown or shown.fits(pair[1].reading)]
    for at, row in listed[:MOST_LISTED]:
        where = " ".join(str(each) for each in (row.source, row.line and f"row {row.line}") if each)
        causes = Sentences(doubt.message for doubt in row.doubts)
        console.say(Message("entry_pending", entry=at, where=where, causes=causes))
    if outcome.pending:
        console.say(Message("how_to_settle_pending", count=len(outcome.pending)))
        raise Exit(1)


@app.command("import", cls=o.Command)
@o.taking(*READING, *SHOWN)
def import_tables(
    kind: KindName,
    tables: o.TablePaths,
    options: dict[str, Any],
    dry_run: Annotated[bool, Option("--dry-run", help="Store nothing.")] = False,
    record: o.RecordPlace = None,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    lang: o.Lang = "en",
) -> None:
    """Add the rows that are new. Exits 1 if some are pending."""
    files, shown, now = list(map(load, tables)), Filter(options), _in_force(models, name)
    with opened(record) as found:
        given = reading_options(options), found.latest()[1], now
        sent = Import.of_files(_named(kind), files, *given, most_rows=input_limits.SHEET_ROWS)
        console.say(*sent.read_log)
        if dry_run:
            with found.trying(sent, user(), now) as (outcome, _):
                pass
        else:
            outcome = found.add(sent, user(), now)
    counts = {"rows": len(outcome.ids), "added": outcome.added, "pending": len(outcome.pending)}
    console.say(Message("would_import" if dry_run else "imported", **counts))
    console.say(
        *[Message("voided_before", count=outcome.voided_before)] * bool(outcome.voided_before)
    )
    _report(outcome, shown)


@app.command(cls=o.Command)
@o.taking(*SHOWN)
def export(
    kind: KindName,
    options: dict[str, Any],
    output: Output = None,
    record: o.RecordPlace = None,
    models: o.Models = None,
    lang: o.Lang = "en",
) -> None:
    """Write the entries that count as a ledger, in CSV or xlsx."""
    form = check_output(output, filter(None, [Location(record).path]), ".csv", ".xlsx")
    with opened(record, to_read=True) as found:
        console.emit(found.export(_named(kind), Filter(options), form, lang), output)


@app.command("list", cls=o.Command)
@o.taking(*SHOWN)
def list_entries(
    kind: KindName, options: dict[str, Any], record: o.RecordPlace = None, lang: o.Lang = "en"
) -> None:
    """Print every entry as a line of JSON: its cells, who entered it, and any void."""
    with opened(record, to_read=True) as found:
        for row in found.listing(_named(kind, STORED_KINDS), Filter(options), 0, lang):
            console.emit(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


@app.command(cls=o.Command)
@o.taking(*SHOWN, AT)
def board(
    options: dict[str, Any],
    as_json: o.Json = False,
    output: Output = None,
    record: o.RecordPlace = None,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    lang: o.Lang = "en",
) -> None:
    """Show every face, section and unit, and what is pending."""
    form = check_output(output, filter(None, [Location(record).path]), ".html", ".htm", ".xlsx")
    form, at = "html" if form == "htm" else form, options["at"] and clock.asked(options["at"])
    now, as_of = _in_force(models, name), at or clock.stored(clock.now())
    language = in_plain_words(lang) if form == "html" else language_for(form, lang)
    with opened(record, to_read=True) as found:
        view = found.view(now, language, Filter(options), at)
        if output:
            console.emit(view.render(form, as_of, language, options), output)
        if as_json and language != lang:
            view = found.view(now, lang, Filter(options), at)
    if as_json:
        console.emit_json(orjson.loads(view.render("json", as_of, lang)))
    for table in () if output or as_json else view.tables(lang):
        columns = (table.in_words(lang) if lang == "zh" else table).columns
        shown = [
            c
            for c, own in zip(columns, table.columns, strict=True)
            if own.header not in ("warnings", "causes")
        ]
        if table.rows:
            console.emit_lines([*text_table([c.header, *c.cells] for c in shown), ""])
    for model in (each for each in view.models if each["drifted"]):
        names = {key: model[key] for key in ("task", "name", "version")}
        console.say(Message("drifted_by_the_record", **names))


@app.command("form", cls=o.Command)
@o.taking(*SHOWN)
def print_form(
    of: Annotated[Literal["face", "section", "unit"], Argument()],
    output: Annotated[Path, Option("--output", "-o", help="A file ending in .html.")],
    options: dict[str, Any],
    called: Annotated[str | None, Argument(metavar="[NAME]", help="As on the board.")] = None,
    mine: str | None = None,
    seam: str | None = None,
    section: str | None = None,
    record: o.RecordPlace = None,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    lang: o.Lang = "en",
) -> None:
    """Write the form of one face, section or unit, to print and sign."""
    from firedamp.record.forms import find

    check_output(output, filter(None, [Location(record).path]), ".html", ".htm")
    given = {"mine": mine, "seam": seam, "section": section} | ({of: called} if called else {})
    names = {column: level_name(text) for column, text in given.items() if text}
    with opened(record, to_read=True) as found, found.board(_in_force(models, name)) as board:
        place = find(board, of, names, in_plain_words(lang))
    console.emit(place.form(options, lang), output)


@app.command(cls=o.Command)
def void(
    entry: EntryId,
    reason: Annotated[str, Option(help="Why. It stays beside the entry.")],
    record: o.RecordPlace = None,
    models: o.Models = None,
    lang: o.Lang = "en",
) -> None:
    """Withdraw an entry."""
    now = _in_force(models, DEFAULT_NAME)
    with opened(record) as found, found.amending(entry, user(), now) as (writer, stored):
        writer.void(stored, reason_in(reason))
    console.say(Message("voided", entry=stored.id))


@app.command(cls=o.Command)
@o.taking(*(option for option in READING if option.name in OPTIONS))
def settle(
    entry: EntryId,
    options: dict[str, Any],
    cell: Annotated[
        list[str] | None, Option(metavar="HEADER=VALUE", help="Correct or add a cell. Repeatable.")
    ] = None,
    replace: Annotated[
        bool | None, Option("--replace/--keep", help="The row that it differs from.")
    ] = None,
    reason: str | None = None,
    record: o.RecordPlace = None,
    models: o.Models = None,
    lang: o.Lang = "en",
) -> None:
    """Say what a pending entry meant."""
    said = {"cells": dict(map(pair, cell or ())), "replace": replace, "reason": reason}
    now = _in_force(models, DEFAULT_NAME)
    with opened(record) as found, found.amending(entry, user(), now) as (writer, stored):
        outcome = writer.settle(stored, Settlement.parse(said, options))
    _report(outcome)
    console.say(Message("settled", entry=stored.id))


@app.command(cls=o.Command)
def backup(
    out: Annotated[str, Argument(metavar="OUT", help="A file, or an empty PostgreSQL database.")],
    record: o.RecordPlace = None,
    models: o.Models = None,
    lang: o.Lang = "en",
) -> None:
    """Copy the whole record, even while it is in use. The copy is a record."""
    from firedamp.record.backup import back_up

    if path := (target := Location(out)).path:
        check_output(path, filter(None, [Location(record).path]), path.suffix.lower())
    with opened(record) as found:
        back_up(found.database, target)
    console.say(Message("written", path=str(target)))
