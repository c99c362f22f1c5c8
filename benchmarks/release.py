"""`train` on the real borehole ledger, side by side with a release.

python -m benchmarks.release RELEASE LEDGER

RELEASE is the path of a source tree, or a git revision. LEDGER is borehole_gas_content.xls.
"""

import compileall
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.synthetic import firedamp

ROOT = Path(__file__).parent.parent
PACKAGES = ("app", "models", "training")
OPTIONS = ("--target", "content_ch4", "--rename", "样品深度=depth_m", "--json")
SEEDS = range(3)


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


def measure(release, ledger, folder):
    sources, every = {"release": release, "now": ROOT}, sorted(os.sched_getaffinity(0))
    paths = {name: installed(source, folder / name) for name, source in sources.items()}
    for cores in dict.fromkeys([tuple(every[:1]), tuple(every[:2])]):
        runs = pd.DataFrame(
            {"tree": name} | run(path, ledger, seed, cores, folder / f"store-{name}")
            for seed in SEEDS
            for name, path in paths.items()
        ).groupby("tree", sort=False)
        figures = runs.agg({"wall s": "median", "CPU s": "median", "RMSE": "mean"})
        figures.loc["ratio"] = figures.loc["now"] / figures.loc["release"]
        print(f"\nCores: {len(cores)}\n{figures.round(3).rename_axis(None)}", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        measure(sys.argv[1], Path(sys.argv[2]), Path(folder))
