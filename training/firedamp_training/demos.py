"""The two demo models."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from firedamp_models.artifact.card import Alarm, Provenance
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import CONTENT, FIRMNESS, POROSITY, PRESSURE, VELOCITY, Task
from firedamp_models.messages import Message
from firedamp_training.config import CrossValidationConfig, TrainingConfig
from firedamp_training.evaluation.validation import Evaluation
from firedamp_training.table import Table
from firedamp_training.train import notices, train

DATA = Path(__file__).parent / "data"
# The outburst paper's table 1, on its 62 outbursts: mean, deviation, minimum, maximum and gaps.
OUTBURSTS = {
    CONTENT: (12.15, 4.01, 7.12, 26.0, 0),
    PRESSURE: (1.86, 1.04, 0.28, 4.54, 0),
    POROSITY: (5.70, 1.68, 2.94, 9.6, 14),
    FIRMNESS: (0.55, 0.35, 0.12, 2.0, 15),
    VELOCITY: (9.90, 4.74, 5.0, 35.0, 11),
}
# Assumed, as the paper says nothing of its 71 quiet sites.
QUIET_SITES = {
    CONTENT: (5.5, 2.0, 1.0, 12.0, 0),
    PRESSURE: (0.55, 0.3, 0.05, 1.8, 0),
    POROSITY: (5.7, 1.68, 2.94, 9.6, 0),
    FIRMNESS: (0.85, 0.35, 0.25, 2.0, 0),
    VELOCITY: (7.0, 3.0, 2.0, 18.0, 0),
}
CONTENT_PRESSURE_CORRELATION = 0.6  # assumed; the other factors are independent


def jiulishan() -> Table:
    files = (DATA / "table3_training.csv", DATA / "table6_field.csv")
    frame = pd.concat(map(pd.read_csv, files), ignore_index=True).drop(columns="sample")
    frame.index += 1
    return Table(Task.GAS_CONTENT, frame.drop(columns=CONTENT.name), frame[CONTENT.name].to_numpy())


def synthetic_outbursts() -> Table:
    """Each factor is log-normal and cut off at its extremes."""
    rng, parts = np.random.RandomState(2019), []
    covariance = np.eye(len(OUTBURSTS))
    covariance[0, 1] = covariance[1, 0] = CONTENT_PRESSURE_CORRELATION
    for rows, statistics in ((62, OUTBURSTS), (71, QUIET_SITES)):
        draws = rng.standard_normal((rows, len(statistics))) @ np.linalg.cholesky(covariance).T
        part = {}
        for draw, (field, (mean, sd, low, high, gaps)) in zip(
            draws.T, statistics.items(), strict=True
        ):
            sigma = np.sqrt(np.log1p((sd / mean) ** 2))
            values = (mean * np.exp(sigma * draw - sigma**2 / 2)).clip(low, high).round(2)
            values[rng.permutation(rows)[:gaps]] = np.nan
            part[field.name] = values
        parts.append(pd.DataFrame(part))
    frame = pd.concat(parts, ignore_index=True).rename(lambda row: f"synthetic-{row + 1}")
    return Table(Task.OUTBURST, frame, np.repeat([1.0, 0.0], [62, 71]))


DEMO_TABLES = {
    Task.GAS_CONTENT: (
        jiulishan,
        "The 25 Jiulishan rows in tables 3 and 6 of the gas-content paper",
    ),
    Task.OUTBURST: (
        synthetic_outbursts,
        "Synthetic rows drawn from table 1 of the outburst paper and from assumptions",
    ),
}


def build_demo(task: Task) -> tuple[Model, Evaluation]:
    table, source = DEMO_TABLES[task]
    synthetic = table is synthetic_outbursts
    provenance = Provenance(
        version="demo", source=source, target=task.target.name, demo=True, synthetic=synthetic
    )
    folds = CrossValidationConfig(folds=0 if synthetic else None)
    model, evaluation = train(table(), TrainingConfig(), folds, provenance)
    card = model.card
    if synthetic and card.alarm:  # scores on invented rows would pass for evidence
        card = replace(card, validation=None, alarm=Alarm(card.alarm.threshold), warnings=())
    card = replace(card, warnings=card.warnings + notices(map(Message, model.caveats)))
    return replace(model, card=card), evaluation
