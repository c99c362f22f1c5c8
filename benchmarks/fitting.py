"""Training time beside mealpy, and how it grows with the rows."""

import subprocess
import time
from collections import defaultdict
from statistics import median

import numpy as np
import psutil

from benchmarks.peers import run_in
from benchmarks.synthetic import FACTORS, firedamp, gas_table, outburst_table, train
from firedamp_models import artifact
from firedamp_training import GasaKelmRegressor

ROUNDS = 3


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def measure(folder):
    seconds, errors, new = defaultdict(list), defaultdict(list), gas_table(2000, seed=99)
    for seed in range(ROUNDS):
        table = gas_table(290, seed)
        X, y = table[FACTORS], table.gas_content_m3_t
        given = [X.to_numpy().tolist(), y.tolist(), new[FACTORS].to_numpy().tolist(), seed]
        runs = {"mealpy HHO": run_in("mealpy", "mealpy_kelm.py", given)}
        for method in ("default", "paper"):
            model, taken = timed(GasaKelmRegressor(method, random_state=seed).fit, X, y)
            runs[f"{method} fit"] = taken, model.predict(new[FACTORS])
        for name, (taken, estimates) in runs.items():
            seconds[name].append(taken)
            errors[name].append(np.sqrt(np.mean((estimates - new.gas_content_m3_t) ** 2)))
        seconds["whole train command"].append(timed(train, folder, "gas-content", table)[1])
    print("\nTraining on 290 synthetic rows")
    for name, values in seconds.items():
        error = f", held-out RMSE {np.mean(errors[name]):.3f}" if name in errors else ""
        ratio = median(seconds["mealpy HHO"]) / median(values)
        print(
            f"  {name:22}{median(values):8.2f} s  {ratio:6.1f}× mealpy's speed{error}", flush=True
        )


def growth(folder):
    print("\nThe whole train command on synthetic rows; memory is the peak over all its processes")
    for task, make in {"gas-content": gas_table, "outburst": outburst_table}.items():
        for rows in (3000, 30_000, 100_000):
            make(rows).to_csv(table := folder / "table.csv", index=False)
            store = folder / f"{task}-{rows}"
            peak, seconds = timed(peak_mib, firedamp("train", task, table, "--models", store))
            model = artifact.load(next(store.rglob(artifact.MODEL_FILE)))
            centres = sum(len(term.weights) for term in model.predictor.kelm.terms)
            print(
                f"  {task:12}{rows:8} rows {seconds:7.1f} s {peak:6.0f} MiB  {centres} centres",
                flush=True,
            )


def peak_mib(command):
    process, peak = psutil.Popen(command, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    assert process.returncode == 0
    return peak / 2**20
