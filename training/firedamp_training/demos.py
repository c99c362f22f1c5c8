"""The two demo models."""

from pathlib import Path

import numpy as np
import pandas as pd

from firedamp_models.fields import CONTENT, FIRMNESS, POROSITY, PRESSURE, VELOCITY, Task
from firedamp_models.messages import Message
from firedamp_models.model import Model
from firedamp_training.pipeline import Recipe
from firedamp_training.study import Study
from firedamp_training.training import train
from firedamp_training.validation import Protocol, Table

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
ORIGINS = {
    Task.GAS_CONTENT: "The 25 Jiulishan rows in tables 3 and 6 of the gas-content paper",
    Task.OUTBURST: "Synthetic rows drawn from table 1 of the outburst paper and from assumptions",
}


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


def build_demo(task: Task) -> tuple[Model, Study]:
    synthetic = task is Task.OUTBURST
    model, study = train(
        synthetic_outbursts() if synthetic else jiulishan(),
        Recipe(),
        Protocol(folds=0 if synthetic else None),
        lambda done, total: None,
        name="default",
        version="demo",
        target=task.target.name,
        group=None,
        source=ORIGINS[task],
        demo=True,
        synthetic=synthetic,
    )
    if synthetic:  # scores on invented rows would pass for evidence
        alarm = {"threshold": model.card["alarm"]["threshold"]}
        model.card.update(validation=None, alarm=alarm, warnings=[])
    model.card["warnings"] += [Message(code).as_json("en") for code in model.caveats]
    return model, study
