"""How each training row was measured: by its ledger's column, or else by the sampling option."""

from collections import Counter
from collections.abc import Sequence

from firedamp.tables.read.column import Column
from firedamp.tables.read.inspection import first_few
from firedamp.tables.read.ledger import Ledger
from firedamp_models.domain.fields import Task
from firedamp_models.domain.roles import Role
from firedamp_models.domain.sampling import (
    Sampling,
    parse_sampling,
    sampling_of,
    sampling_of_row,
    says_only_core,
    states_sampling,
)
from firedamp_models.messages import FiredampError, Message

ALL_LEDGERS = ""


class LedgerSampling:
    def __init__(self, ledgers: Sequence[Ledger], task: Task, options: Sequence[str]) -> None:
        self.rows: list[Sampling | None] = []  # of all the ledgers, one after another
        self.columns: set[str] = set()  # those that state it, which are no factors
        self.notes: list[Message] = []
        if task.is_classification and options:
            raise FiredampError("sampling_of_outbursts")
        told = _told(ledgers, options)
        for ledger in ledgers:
            if task.is_classification:
                self.rows += [None] * ledger.rows
            else:
                self._read(ledger, told.get(ledger.source.name, told.get(ALL_LEDGERS)))

    def _read(self, ledger: Ledger, default: Sampling | None) -> None:
        cells = {
            column: column.levels() for column in ledger.in_use if column.role is Role.SAMPLING
        }
        cells |= _stated_elsewhere(ledger)
        telling = {column: texts for column, texts in cells.items() if states_sampling(texts)}
        by_row = zip([default] * ledger.rows, *telling.values(), strict=True)
        rows = [sampling_of_row(texts, default) for _, *texts in by_row]
        self.rows += rows
        self.columns |= {column.name for column in telling}

        notes = [
            Message("sampling_unread", header=column.header, values=first_few(unknown, 5))
            for column, texts in (telling or ({} if default else cells)).items()
            if (
                unknown := [text for text in dict.fromkeys(texts) if text and not sampling_of(text)]
            )
        ]
        if any(counts := Counter(rows)):
            stated = {kind.value: counts[kind] for kind in Sampling}
            notes.append(Message("sampling_read", **stated, unstated=counts[None]))
        for note in notes:
            in_file = Message("in_file", file=ledger.source.name, cause=note)
            self.notes.append(in_file if ledger.options.shared else note)


def _stated_elsewhere(ledger: Ledger) -> dict[Column, list[str | None]]:
    """Any other column, such as 钻孔类型 or 备注, that has cells which say only "a core"."""
    found = {}
    for column in (c for c in ledger.in_use if not (c.role or c.field)):
        if any(map(says_only_core, column.cells.texts)):
            found[column] = [t if t and sampling_of(t) else None for t in column.levels()]
    return found


def _told(ledgers: Sequence[Ledger], options: Sequence[str]) -> dict[str, Sampling]:
    """By the ledger's name."""
    told: dict[str, Sampling] = {}
    for option in options:
        table, _, text = option.replace("＝", "=").rpartition("=")
        name = _ledger_named(table.strip(), ledgers) if table.strip() else ALL_LEDGERS
        if told.setdefault(name, sampling := parse_sampling(text)) is not sampling:
            raise FiredampError("sampling_conflict", option=option)
    return told


def _ledger_named(text: str, ledgers: Sequence[Ledger]) -> str:
    """Its suffix may be left off. Files of one name are "a.csv" and "a.csv (2)"."""
    sources = [ledger.source for ledger in ledgers]
    meant = [s for s in sources if s.name == text] or [s for s in sources if s.stem == text]
    if len(meant) != 1:
        raise FiredampError("unknown_ledger", name=text, ledgers=[s.name for s in sources])
    return meant[0].name
