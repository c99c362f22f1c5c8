"""Errors on underground samples, of models that also learn from surface cores.

python -m benchmarks.sampling FOLDER [whole] [few] [agreeing]

FOLDER holds cores.csv and underground.csv, whose `fold` column says which samples to hold out.
Each model is trained from files, as by the command.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.tables import SEEDS, show
from firedamp.tables.read.ledger import read_ledgers
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.training_data import Choices, TrainingData
from firedamp_models.domain.fields import CONTENT, Task
from firedamp_models.domain.limits import STATUTE
from firedamp_training.config import CrossValidationConfig, TrainingConfig
from firedamp_training.dataset import encode
from firedamp_training.sampling import reference_table
from firedamp_training.train import train

TOLD = ["cores=core", "underground=underground"]
# The ledgers in their order, and what training is told of them.
TRAININGS = {
    "underground alone": (["underground"], []),
    "told, cores first": (["cores", "underground"], TOLD),
    "told, cores last": (["underground", "cores"], TOLD),
    "untold, cores first": (["cores", "underground"], []),
    "untold, cores last": (["underground", "cores"], []),
    "stacked as one kind": (["cores", "underground"], ["underground"]),
}
FEW, DRAWS, HALVINGS = 20, 50, 100


def read(folder):
    return (pd.read_csv(folder / f"{n}.csv", dtype={"seam": str}) for n in ("cores", "underground"))


def training_data(frames, sampling=()):
    files = [(frame.to_csv(index=False).encode(), f"{name}.csv") for name, frame in frames.items()]
    ledgers = read_ledgers(files, ReadingOptions())
    return TrainingData(ledgers, Task.GAS_CONTENT, Choices(sampling=sampling), STATUTE)


def answers(training, cores, underground, new, seed):
    order, sampling = TRAININGS[training]
    frames = {"cores": cores, "underground": underground}
    data = training_data({name: frames[name] for name in order}, sampling)
    config, no_folds = TrainingConfig(seed=seed), CrossValidationConfig(0)
    model, _ = train(data.table, config, no_folds, data.provenance)
    regressor, y, card = model.predictor, new[CONTENT.name].to_numpy(), model.card.sampling
    rows = regressor.transform(encode(regressor.factors, new))
    estimates = regressor.estimate(rows)
    cleared = model.clearing_rules(STATUTE).clears(rows, estimates.as_shown())[0]
    return pd.DataFrame({
        "RMSE": (estimates.value - y) ** 2,
        "bias": estimates.value - y,
        "coverage": (estimates.lower <= y) & (y <= estimates.upper),
        "width": estimates.upper - estimates.lower,
        "wrongly cleared": np.where(y >= 8, cleared, np.nan),
        "cores set apart": bool(card and card.auxiliary_rows),
        "their weight": card.auxiliary_weight if card else 0.0,
    })  # fmt: skip


def score(title, cores, splits):
    """`splits` holds the underground samples to learn from, those to answer, and a seed."""
    scores = {}
    for training in TRAININGS:
        runs = Parallel(-1)(delayed(answers)(training, cores, *split) for split in splits)
        means = pd.concat(runs).mean()
        scores[training] = dict(means) | {"RMSE": means["RMSE"] ** 0.5}
        scores[training]["ratio"] = scores[training]["RMSE"] / scores["underground alone"]["RMSE"]
    show(title, scores)


def whole(cores, underground):
    tests = [underground.fold == fold for fold in np.unique(underground.fold)]
    splits = [(underground[~test], underground[test], seed) for test in tests for seed in SEEDS]
    score("Underground samples, held out by fold", cores, splits)


def few(cores, underground):
    folds = np.resize(np.unique(underground.fold), DRAWS)
    tests = [underground.fold == fold for fold in folds]
    splits = [
        (underground[~test].sample(FEW, random_state=draw), underground[test], 0)
        for draw, test in enumerate(tests)
    ]
    score(f"With {FEW} underground samples, over {DRAWS} draws", cores, splits)


def agreeing(cores, underground):
    """How often two parts of one ledger are taken to disagree."""

    def disagree(frame, first):
        table = training_data({"a": frame[first], "b": frame[~first]}).table
        return reference_table(table, TrainingConfig()).sampling_card is not None

    shares = {}
    for name, frame in {"cores": cores, "underground": underground}.items():
        groups, rng = frame.group.unique(), np.random.default_rng(0)
        halves = [frame.group.isin(rng.permutation(groups)[::2]) for _ in range(HALVINGS)]
        mines = [frame.mine == mine for mine in frame.mine.unique()]
        shares[name] = {
            split: np.mean(Parallel(-1)(delayed(disagree)(frame, first) for first in firsts))
            for split, firsts in {"random halves": halves, "a mine and the rest": mines}.items()
        }
    show("Share of splits that are taken to disagree in level", shares)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (whole, few, agreeing)}
    for part in sys.argv[2:] or parts:
        parts[part](*read(Path(sys.argv[1])))
