"""Training and serving, side by side with a release.

python -m benchmarks.release RELEASE [LEDGER]

RELEASE is the path of a source tree, or a git revision. LEDGER is borehole_gas_content.xls, on
which `train` is then timed too. Serving needs `wrk`.
"""

import compileall
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.servers import running
from benchmarks.serving import cpu_per_request
from benchmarks.synthetic import (
    FACTORS,
    OUTBURST_FACTORS,
    face_table,
    firedamp,
    gas_table,
    outburst_table,
)

ROOT = Path(__file__).parent.parent
PACKAGES = ("app", "models", "training")
OPTIONS = ("--target", "content_ch4", "--rename", "样品深度=depth_m", "--json")
NAMES = {"gas-pressure": "lean"}
SEEDS, ROUNDS = range(3), 5


def installed(source, folder):
    """A copy of a tree or a revision, compiled as an installation is. Returns its PYTHONPATH."""
    if Path(source).is_dir():
        for package in PACKAGES:
            shutil.copytree(Path(source) / package, folder / package)
    else:
        archive = folder.with_suffix(".zip")
        subprocess.run(["git", "archive", "-o", archive, source, *PACKAGES], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, folder)
    compileall.compile_dir(folder, quiet=1)
    return os.pathsep.join(str(folder / package) for package in PACKAGES)


def cpu_seconds():
    """Of the finished child processes, with their workers."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(path, ledger, seed, cores, store):
    command = firedamp("train", "gas-content", ledger, *OPTIONS, "--seed", seed, "--models", store)
    wall, cpu = time.perf_counter(), cpu_seconds()
    done = subprocess.run(
        command,
        env=os.environ | {"PYTHONPATH": path},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        capture_output=True,
        check=True,
    )
    return {
        "wall s": time.perf_counter() - wall,
        "CPU s": cpu_seconds() - cpu,
        "RMSE": json.loads(done.stdout)["validation"]["scores"]["rmse"],
    }


def training(paths, ledger, folder):
    every = sorted(os.sched_getaffinity(0))
    for cores in dict.fromkeys([tuple(every[:1]), tuple(every[:2])]):
        runs = pd.DataFrame(
            {"tree": name} | run(path, ledger, seed, cores, folder / f"store-{name}")
            for seed in SEEDS
            for name, path in paths.items()
        ).groupby("tree", sort=False)
        figures = runs.agg({"wall s": "median", "CPU s": "median", "RMSE": "mean"})
        figures.loc["ratio"] = figures.loc["now"] / figures.loc["release"]
        print(f"\nCores: {len(cores)}\n{figures.round(3).rename_axis(None)}", flush=True)


def command_of(path, *arguments):
    return ["env", f"PYTHONPATH={path}", *map(str, firedamp(*arguments))]


def store_of(path, folder):
    """Models that the release trained, for both to serve. Over half the pressures clear, under a
    name of their own, as the contents would otherwise bar them."""
    gas = gas_table(290)
    pressures = gas[FACTORS].assign(
        gas_pressure_mpa=(gas.depth_m / 800 + gas.gas_content_m3_t / 400).round(3)
    )
    tables = {"gas-content": gas, "gas-pressure": pressures, "outburst": outburst_table(290)}
    for task, table in tables.items():
        table.to_csv(folder / "table.csv", index=False)
        command = command_of(
            path, "train", task, folder / "table.csv", "--models", folder / "store"
        )
        subprocess.run(
            [*command, "--name", NAMES.get(task, "default")], check=True, capture_output=True
        )
    return folder / "store"


def requests_for(server):
    """Each one's path and body, and a text that every reply must hold."""
    rows, sites = gas_table(1000, seed=1)[FACTORS], outburst_table(1000, seed=1)[OUTBURST_FACTORS]
    tables = {"gas-content": rows, "gas-pressure": rows, "outburst": sites}
    found = {
        f"{task}, 1,000 rows in columns": (
            f"/predict/{task}/batch?model={NAMES.get(task, 'default')}",
            {"columns": table.to_dict("list")}, '"reasons":['
        )
        for task, table in tables.items()
    }  # fmt: skip
    path, body, _ = found["gas-pressure, 1,000 rows in columns"]
    statuses = server.client.post(path, json=body).json()["columns"]["limit_status"]
    for status in ("above", "below"):
        row = rows.iloc[statuses.index(status)].to_dict()
        found[f"one row, {status} the limit"] = path.replace("/batch", ""), row, f'"{status}"'
    found["one row, outburst"] = "/predict/outburst", sites.iloc[0].to_dict(), '"verdict"'
    return found


def serving(paths, folder):
    store, record = store_of(paths["release"], folder), ("--record", folder / "record.sqlite")
    face_table(1000).to_csv(folder / "face.csv", index=False)
    importing = command_of(paths["now"], "record", "import", "face", folder / "face.csv", *record)
    assert subprocess.run(importing, capture_output=True).returncode <= 1
    trees = {name: (path,) for name, path in paths.items()}
    trees["now, with a record"] = paths["now"], *record
    with ExitStack() as stack:

        def start(path, *options):
            def command(port):
                return command_of(path, "serve", "--models", store, "--port", port, *options)

            return stack.enter_context(
                running(command, "/predict/outburst", {"gas_pressure_mpa": 1}, folder)
            )

        servers = {name: start(*tree) for name, tree in trees.items()}
        runs = pd.DataFrame(
            {"request": label, "connections": connections}
            | {
                name: 1e6 * cpu_per_request(folder, server, *request, connections)
                for name, server in servers.items()
            }
            for _ in range(ROUNDS)
            for label, request in requests_for(servers["now"]).items()
            for connections in ((16, 1) if label.startswith("one") else (16,))
        )
    figures = runs.groupby(["request", "connections"], sort=False).median()
    ratios = figures.drop(columns="release").div(figures.release, axis=0).add_prefix("ratio, ")
    print(f"\nServer CPU µs\n{figures.round().join(ratios.round(2)).to_string()}", flush=True)


def measure(folder, release, ledger=None):
    sources = {"release": release, "now": ROOT}
    paths = {name: installed(source, folder / name) for name, source in sources.items()}
    serving(paths, folder)
    if ledger:
        training(paths, Path(ledger), folder)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        measure(Path(folder), *sys.argv[1:])
