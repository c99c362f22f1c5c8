"""Gas maps: accuracy beside PyKrige, zones and advice on synthetic fields, and speed.

python -m benchmarks.maps FOLDER [accuracy] [fields] [advice] [speed] [waiting]
"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import shapely
from pykrige.ok import OrdinaryKriging
from scipy.stats import gmean

from benchmarks.fields import OUTLINE, GasField, model_of, plan_of
from benchmarks.tables import SEEDS, Table, mean_of, show
from firedamp.maps.grid import Grid
from firedamp.questions.gas_map import map_file
from firedamp.runtime import tune_process
from firedamp.store.versions import Store
from firedamp_models.assessments.gas_map import GasMap
from firedamp_models.domain.limits import STATUTE
from tests.support import command, server

TABLES = ["mindong_thickness", "mindong_depth", "robena_ash", "bowen_volatiles", "herrin_thickness"]
VARIOGRAMS = ["linear", "spherical", "exponential"]
TURN = np.radians(37)
NODES = Grid(OUTLINE.bounds, 120).nodes()
NODES = NODES[shapely.contains_xy(OUTLINE, NODES)]
LEDGERS = {
    "30 holes": lambda field: field.measure(field.anywhere(30)),
    "30 sites of 3 holes": lambda field: field.measure(field.at_sites(30, 3)),
    "80 holes": lambda field: field.measure(field.anywhere(80)),
    "80 holes, with depth": lambda field: field.measure(field.anywhere(80), depth=True),
    "300 holes, with depth": lambda field: field.measure(field.anywhere(300), depth=True),
}


def kriging(variogram):
    def work(X, y, groups, new):
        model = OrdinaryKriging(X.east_m, X.north_m, y, variogram, nlags=15, weight=True)
        return np.asarray(model.execute("points", *new.to_numpy().T)[0])

    return work


def accuracy(folder):
    rows = {}
    for name in TABLES:
        table = Table(folder, name)
        peer = min(table.squared_error(table.out_of_fold(kriging(v))) for v in VARIOGRAMS) ** 0.5
        runs = [table.estimates(seed) for seed in SEEDS]
        errors = np.sqrt([table.squared_error(run[0]) for run in runs])
        covered = [(lower <= table.y) & (table.y <= upper) for _, lower, upper, _ in runs]
        rotation = [[np.cos(TURN), -np.sin(TURN)], [np.sin(TURN), np.cos(TURN)]]
        table.X[:] = table.X.to_numpy() @ rotation + [39e6, -2e5]
        turned = table.squared_error(table.estimates(0)[0]) ** 0.5
        rows[name] = {
            "rows": len(table.y),
            "PyKrige": peer,
            "Firedamp": errors.mean(),
            "ratio": errors.mean() / peer,
            "worst seed": errors.max() / peer,
            "coverage": np.mean(covered),
            "turned and shifted, %": 100 * (turned / errors[0] - 1),
        }
    show("RMSE on held-out boreholes", rows)
    print(f"Geometric mean of the ratios: {gmean([row['ratio'] for row in rows.values()]):.3f}")


def statuses(plan):
    """Each node's zone, read off the drawn polygons."""
    return {status: shapely.contains_xy(zone, NODES) for status, zone in plan.zones.items()}


def fields(folder):
    """Pooled over the fields. The limit is 8 m³/t."""
    rows = {}
    for name, drill in LEDGERS.items():
        runs = []
        for seed in range(20):
            field = GasField(seed)
            plan = plan_of(model_of(drill(field)))
            if not plan.zones:
                continue
            zones, over = statuses(plan), field.content(NODES) >= 8
            measured, answers = field.measure(NODES).gas_content_m3_t, plan.gas_map.at(NODES)
            lines = [contour for contour in plan.contours if not contour.extrapolated]
            misses = np.concatenate([field.content(c.line) - c.level for c in lines])
            drawn = np.concatenate([plan.gas_map.at(c.line).estimate - c.level for c in lines])
            runs.append({
                "truth off a contour, RMS": np.sqrt(np.mean(misses**2)),
                "its bias": misses.mean(),
                "estimate off a contour, RMS": np.sqrt(np.mean(drawn**2)),
                "coverage": np.mean((answers.lower <= measured) & (measured <= answers.upper)),
                "zoned below, yet not cleared": (zones["below"] & ~answers.below).sum(),
                "over": over.sum(),
                "under": (~over).sum(),
                "wrong": (zones["below"] & over).sum(),
                "cleared": (zones["below"] & ~over).sum(),
            })  # fmt: skip
        mean = mean_of(runs)
        rows[name] = {
            "maps": len(runs),
            "over zoned below, %": 100 * mean.pop("wrong") / mean.pop("over"),
            "worst field, %": max(100 * run["wrong"] / run["over"] for run in runs),
            "under zoned below, %": 100 * mean.pop("cleared") / mean.pop("under"),
            **mean,
        }
    show("Synthetic fields", rows)


def settled(field, ledger, before, sites):
    """Shares of the map, once the sites are drilled and the model is trained again: uncertain
    ground that is now rightly zoned, and how much less is uncertain in all."""
    ledger = pd.concat([ledger, field.measure(sites, depth="depth_m" in ledger)], ignore_index=True)
    if not (after := statuses(plan_of(model_of(ledger), nodes=120))):
        return 0.0, -np.mean(~before["uncertain"])
    right = np.where(field.content(NODES) >= 8, after["above"], after["below"])
    shrunk = before["uncertain"].mean() - after["uncertain"].mean()
    return np.mean(before["uncertain"] & right), shrunk


def advice(folder):
    rows = {}
    for holes, depth in ((30, False), (60, True)):
        runs = []
        for seed in range(100, 130):
            field = GasField(seed)
            ledger = field.measure(field.anywhere(holes), depth=depth)
            if not (plan := plan_of(model_of(ledger))).zones:
                continue
            before, rng = statuses(plan), field.rng
            choices = {
                "advised": [np.array([(site.east, site.north) for site in plan.sites])] * 3,
                "random": [field.anywhere(5) for _ in range(3)],
                "random in uncertain ground": rng.choice(NODES[before["uncertain"]], (3, 5)),
            }
            runs.append({
                name: np.mean([settled(field, ledger, before, sites) for sites in draws], axis=0)
                for name, draws in choices.items()
            })  # fmt: skip
        for name in runs[0]:
            own, ours = (100 * np.array([run[key] for run in runs]) for key in (name, "advised"))
            lead = (ours - own)[:, 0]
            rows[f"{holes} holes{', with depth' * depth}: {name}"] = {
                "fields": len(runs),
                "rightly settled, %": own[:, 0].mean(),
                "net fall in uncertain, %": own[:, 1].mean(),
                "advised leads by": lead.mean(),
                "standard error": lead.std(ddof=1) / np.sqrt(len(lead)),
                "in fields": (lead > 0).sum(),
            }
    show("Five more holes, as a share of the map", rows)


def fastest(work, repeats=5):
    def seconds():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(seconds() for _ in range(repeats))


def waiting(folder):
    """What a user waits for: a whole command, and a request to a running server."""
    rows = {}
    for holes, nodes in ((60, 300), (350, 300), (350, 1000), (6000, 300)):
        field, seconds = GasField(0), {}
        model = model_of(field.measure(field.anywhere(holes), depth=True))
        with TemporaryDirectory() as root:
            Store(Path(root)).history(model.card.task, "default").add(model, {}, force=True)
            with server("--models", root) as client:
                for kind in ("geojson", "html", "dxf"):
                    options = ("--models", root, "--grid", nodes, "-o", f"{root}/map.{kind}")
                    run = partial(subprocess.run, command("map", "gas-content", *options))
                    get = partial(client.get, f"/map/gas-content?format={kind}&grid={nodes}")
                    get().raise_for_status()
                    seconds[f"command, {kind}"] = fastest(
                        partial(run, check=True, capture_output=True), 3
                    )
                    seconds[f"HTTP, {kind}"] = fastest(get, 3)
        rows[f"{holes} holes, grid {nodes}"] = seconds
    show("Seconds for a whole map", rows)


def speed(folder):
    """Both give an estimate and its doubt at the same nodes, from a fitted model, on one thread."""
    tune_process()
    field = GasField(0)
    ledger = field.measure(field.anywhere(350), depth=True)
    square = shapely.box(*OUTLINE.bounds[:2], *np.add(OUTLINE.bounds[:2], 4000))
    nodes = Grid(square.bounds, 300).nodes()
    peer = OrdinaryKriging(ledger.east_m, ledger.north_m, ledger.gas_content_m3_t, "spherical")
    theirs = min(
        fastest(lambda backend=backend: peer.execute("points", *nodes.T, backend=backend), 3)
        for backend in ("vectorized", "C")
    )
    rows = {"PyKrige, its faster back end": {"grid, s": theirs}}
    for name, frame in (("coordinates", ledger.drop(columns="depth_m")), ("with depth", ledger)):
        model = model_of(frame)
        ours = fastest(lambda model=model: GasMap(model, STATUTE, {}).at(nodes))
        whole = fastest(lambda m=model: map_file(plan_of(m, square), "geojson", "en"))
        rows[name] = {"grid, s": ours, "times as fast": theirs / ours, "whole map, s": whole}
    show(f"{len(nodes):,} nodes from {len(ledger)} holes", rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, fields, advice, speed, waiting)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]))
