"""Which rows a model answers for.

These are its reference rows: those measured underground, or else those of the ledgers that read
highest. Only they are fitted, scored and calibrated on. All other rows are auxiliary.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from firedamp_models.arrays import Mask
from firedamp_models.artifact.card import SamplingCard
from firedamp_models.domain.sampling import Sampling
from firedamp_models.messages import Message
from firedamp_training.auxiliary import Auxiliary
from firedamp_training.config import TrainingConfig
from firedamp_training.fit import FittedPredictor, fit_regressor
from firedamp_training.ledger_levels import compare_levels
from firedamp_training.table import FEWEST_TO_TRAIN, Table


class _Choice(NamedTuple):
    reference: Mask
    higher: Mask | None = None  # where ledgers disagree, the rows of those that read higher
    difference: float | None = None  # by how much


def reference_table(table: Table, config: TrainingConfig) -> Table:
    """The reference rows, with the others as their `auxiliary`. It is chosen once and for all
    folds, since it settles what a held-out row is a measurement of."""
    if table.task.is_classification:
        return table
    ledgers = np.array([""] * len(table.y) if table.ledgers is None else table.ledgers)
    underground, cores = _kinds(table, ledgers)
    if (~cores).sum() < FEWEST_TO_TRAIN and cores.any():
        return replace(table, sampling_card=SamplingCard("core", _names(ledgers)))
    if underground.sum() >= FEWEST_TO_TRAIN:
        reference, higher, difference = _Choice(underground)
    else:
        reference, higher, difference = _highest(table, ~cores, ledgers, underground, config)
    if reference.all() and higher is None and not underground.all():
        return table
    card = SamplingCard(
        "underground" if underground[reference].all() else "unstated",
        _names(ledgers[reference]),
        auxiliary_rows=int((~reference).sum()),
        auxiliary_ledgers=_names(ledgers[~reference]),
        higher_ledgers=None if higher is None else _names(ledgers[higher]),
        level_difference=difference,
        too_few_higher=higher is not None and bool((reference & ~higher).any()),
    )
    table = replace(table, sampling_card=card)
    return table if reference.all() else _split(table, reference, config)


def sampling_card(table: Table, fitted: FittedPredictor[Any]) -> SamplingCard | None:
    card = table.sampling_card
    return card and replace(card, auxiliary_weight=round(fitted.auxiliary_weight, 3))


def sampling_warnings(table: Table) -> list[Message]:
    if not (card := table.sampling_card):
        return []
    found = list(map(Message, card.caveats))
    if card.higher_ledgers is not None:
        code = "higher_ledger_too_small" if card.too_few_higher else "ledgers_disagree"
        difference = {"difference": card.level_difference, "unit": table.task.target.unit}
        found.append(Message(code, higher=card.higher_ledgers, **difference))
    return found


def _kinds(table: Table, ledgers: np.ndarray) -> tuple[Mask, Mask]:
    """The underground rows and the cores. A ledger that states only cores is all of cores."""
    stated = np.array([None] * len(table.y) if table.sampling is None else table.sampling, object)
    underground, cores = stated == Sampling.UNDERGROUND, stated == Sampling.CORE
    return underground, cores | np.isin(ledgers, np.setdiff1d(ledgers[cores], ledgers[underground]))


def _highest(
    table: Table, among: Mask, ledgers: np.ndarray, underground: Mask, config: TrainingConfig
) -> _Choice:
    """A few rows that are known to be from underground count as a ledger of their own."""
    rows = np.flatnonzero(among)
    keys = pd.DataFrame({"ledger": ledgers[rows], "underground": underground[rows]})
    sources = keys.groupby(list(keys)).ngroup().to_numpy()
    if not sources.any():
        return _Choice(among)
    levels = compare_levels(table.take(rows).dataset, sources, np.random.default_rng(config.seed))
    lower, offsets = levels.is_lower[sources], levels.offsets[sources]
    if not lower.any():
        return _Choice(among)
    higher = np.isin(np.arange(len(among)), rows[~lower])
    difference = round(float(offsets[~lower].mean() - offsets[lower].mean()), 3)
    return _Choice(higher if higher.sum() >= FEWEST_TO_TRAIN else among, higher, difference)


def _split(table: Table, reference: Mask, config: TrainingConfig) -> Table:
    """A factor that no reference row has is left out, as nothing could show that it helps."""
    pooled, names = table.dataset, np.array(table.dataset.factors.names)
    # Or a part whose seams are 8 and 13 would take them for numbers.
    frame = table.frame.astype(dict.fromkeys(names[pooled.factors.is_category], "category"))
    has_value = ~pooled.gaps[reference].all(axis=0)
    table = replace(table, frame=frame[names[has_value]])
    if left_out := names[~has_value].tolist():
        note = Message("auxiliary_factors", columns=left_out)
        table = replace(table, exclusions=(*table.exclusions, note))
    own = table.take(np.flatnonzero(reference))
    own.check()

    auxiliary = Auxiliary(table.frame[~reference], table.y[~reference])
    apart = ~np.isin(pooled.groups, pooled.groups[reference])
    others = table.take(np.flatnonzero(apart & ~pooled.gaps[:, has_value].all(axis=1)))
    if len(others.y) >= FEWEST_TO_TRAIN and np.ptp(others.y):
        fitted = fit_regressor(others.dataset, config, table.floor)
        suspects = tuple(fitted.suspects.values())
        auxiliary = replace(auxiliary, model=fitted.predictor, suspects=suspects)
    return replace(own, auxiliary=auxiliary)


def _names(ledgers: np.ndarray) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(ledgers.tolist())))
