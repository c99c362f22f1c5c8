"""What the commands make of real ledgers, as their users saved them.

python -m benchmarks.ledgers FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import SEEDS, mean_of, show
from firedamp import read_table
from firedamp.tables.read.ledger import load, read_ledgers
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.training_data import Choices, TrainingData
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.fields import Task
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.readings import Readings
from firedamp_training.config import CrossValidationConfig, TrainingConfig
from firedamp_training.evaluation.held_out import Predictions
from firedamp_training.evaluation.validation import validate
from firedamp_training.train import train


def training_data(task, paths, choices, **options):
    ledgers = read_ledgers(list(map(load, paths)), ReadingOptions(**options))
    return TrainingData(ledgers, task, choices, STATUTE)


def separate_lines(columns):
    """Excel's trend line for each seam. One with under five rows takes the line of all rows."""

    def candidate(table, new):
        old = table.frame.assign(y=table.y).dropna(subset="depth_m")
        depth = new.depth_m.fillna(old.depth_m.median())
        estimates = pd.Series(np.polyval(np.polyfit(old.depth_m, old.y, 1), depth), new.index)
        for key, own in old.groupby(columns, observed=True):
            if len(own) >= 5 and (rows := (new[columns] == list(key)).all(axis=1)).any():
                estimates[rows] = np.polyval(np.polyfit(own.depth_m, own.y, 1), depth[rows])
        return Predictions.of(estimates.clip(0).to_numpy())

    return candidate


def boreholes(folder):
    path, renames = folder / "borehole_gas_content.xls", {"样品深度": "depth_m"}
    data = training_data(Task.GAS_CONTENT, [path], Choices("content_ch4"), rename=renames)
    lines = {
        "a line for each seam": separate_lines(["煤层"]),
        "a line for each mine and seam": separate_lines(["煤矿", "煤层"]),
    }
    runs = (
        validate(
            data.table, TrainingConfig(seed=s), CrossValidationConfig(), lambda *_: None, lines
        )
        for s in SEEDS
    )
    errors = mean_of({name: scores.rmse for name, scores in run.scores.items()} for run in runs)
    show(
        f"All {len(data.table.y)} rows of the borehole ledger, held out by borehole",
        {"RMSE": errors},
    )


def back_test(folder):
    paths = [folder / "pressure_and_content.xls", folder / "pressure_and_content_2.xls"]
    data = training_data(Task.GAS_PRESSURE, paths, Choices(factors=["煤矿", "标高", "埋深"]))
    unused = ["时间", "突出强度（煤）", "突出强度（瓦斯）"]
    events = read_table(folder / "outburst_events.xls", ignore=unused)
    # Only where it happened: the log's other columns would stand in the way of any clearance.
    place = {name: events[name].to_numpy(float) for name in ("depth_m", "floor_elevation_m")}
    readings = Readings(len(events), place | {"煤矿": events["煤矿"].tolist()})
    runs = []
    for seed in SEEDS:
        model, _ = train(
            data.table, TrainingConfig(seed=seed), CrossValidationConfig(), data.provenance
        )
        answer = predict(readings, STATUTE, model)
        known, card = events["煤矿"].isin(model.card.mines).to_numpy(), model.card
        runs.append({
            "outbursts at known mines": known.sum(),
            "of them cleared": answer.cleared[known].sum(),
            "of them above": answer.danger[known].sum(),
            "RMSE": card.validation.scores.rmse,
            "the mean's RMSE": card.validation.baselines["mean"].rmse,
            "over upper": card.validation.scores.above_upper,
            "points under the limit": card.clearing.rows_under,
            "share cleared": card.clearing.cleared_share,
            "points over it": card.clearing.rows_over,
            "share wrongly cleared": card.clearing.false_clear_rate,
        })  # fmt: skip
    show("Gas pressure from mine and level", {"mean": mean_of(runs)})


if __name__ == "__main__":
    boreholes(Path(sys.argv[1]))
    back_test(Path(sys.argv[1]))
