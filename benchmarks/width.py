"""Every feature through every interface, on small and large input: wall milliseconds."""

import json
import subprocess
import time
from functools import partial
from statistics import median

import pandas as pd

from benchmarks.servers import running
from benchmarks.synthetic import firedamp, gas_table, train
from firedamp import read_table
from firedamp_training import GasaKelmRegressor, MiceForestImputer

TARGET = "gas_content_m3_t"


def milliseconds(work):
    """The median of up to five runs; a run of over a second is not repeated."""
    taken = []
    while len(taken) < 5 and sum(taken) < 1:
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return 1000 * median(taken)


def measure(folder):
    figures = {}
    for trained_on, messy in [(25, False), (290, False), (290, True), (1744, False), (1744, True)]:
        table = gas_table(trained_on, messy=messy)
        train(folder, "gas-content", table, "--folds", 0)
        X = table.drop(columns=TARGET)
        estimators = GasaKelmRegressor().fit(X, table[TARGET]), MiceForestImputer().fit(X)
        serve = partial(firedamp, "serve", "--models", folder, "--port")
        with running(serve, "/predict/gas-content", {"depth_m": 400}) as server:
            for rows in (1, 1000, 100_000):
                new = gas_table(rows, seed=2, messy=messy).drop(columns=TARGET)
                for name, work in features(folder, server, *estimators, new).items():
                    model = f"{trained_on}{' messy' * messy}"
                    figures.setdefault((model, rows), {})[name] = milliseconds(work)
    print("\nWall ms, by the model's rows (messy: gaps and a category) and the rows asked")
    print(pd.DataFrame(figures).to_string(float_format="{:.1f}".format))
    start = partial(subprocess.run, firedamp("--help"), capture_output=True, check=True)
    print(f"Command start-up: {milliseconds(start):.0f} ms")


def features(folder, server, regressor, imputer, new):
    csv, xlsx = folder / "new.csv", folder / "out.xlsx"
    new.to_csv(csv, index=False)
    body = json.dumps({"columns": new.astype(object).where(new.notna(), None).to_dict("list")})

    def post(path, **content):
        return lambda: server.client.post(path, **content).raise_for_status()

    def command(verb, *options):
        arguments = firedamp(verb, "gas-content", csv, "--models", folder, *options)
        return partial(subprocess.run, arguments, capture_output=True, check=True)

    return {
        "HTTP predict": post("/predict/gas-content/batch", content=body),
        "HTTP impute": post("/impute/gas-content/batch", content=body),
        "HTTP explain": post("/predict/gas-content/batch?explain=true", content=body),
        "HTTP upload csv": post("/predict/gas-content/file", files={"file": csv.read_bytes()}),
        "command predict": command("predict"),
        "command impute": command("impute"),
        "command explain": command("predict", "--explain"),
        "command predict to xlsx": command("predict", "-o", xlsx),
        "Python predict": partial(regressor.predict, new),
        "Python impute": partial(imputer.transform, new),
        "Python read csv": partial(read_table, csv),
        "Python read xlsx": partial(read_table, xlsx),
    }
