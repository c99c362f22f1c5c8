"""Server CPU for each request, beside MLServer, BentoML and FastAPI. Needs `wrk`."""

import json
import re
import shutil
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from operator import itemgetter
from statistics import median

import miceforest
import numpy as np

from benchmarks.peers import HERE, program, run_in
from benchmarks.servers import free_port, running
from benchmarks.synthetic import (
    FACTORS,
    OUTBURST_FACTORS,
    firedamp,
    gas_table,
    outburst_table,
    train,
)
from firedamp_training import GasaKelmRegressor, PhhoKelmClassifier

ROUNDS, SECONDS = 5, 2
ONE, GAPS, MANY = "One row: CPU µs", "One row with two gaps: CPU µs", "1,000 rows: CPU ms"
MEMORY, START, ALONE = "Memory: MiB", "Time to first answer: s", ", on one connection instead of 16"
FLOOR = "empty FastAPI route"
# Counts the replies that lack the expected text, so that what was timed was also right.
SCRIPT = """
local function read(name) return io.open(name):read("*a") end
wrk.method, wrk.body, wrk.headers["Content-Type"] = "POST", read("body"), "application/json"
local expected, threads = read("expected"), {}
wrong = 0
function setup(thread) table.insert(threads, thread) end
function response(status, headers, body)
  if status ~= 200 or not body:find(expected, 1, true) then wrong = wrong + 1 end
end
function done(summary) print("counted", summary.requests, threads[1]:get("wrong")) end
"""


def cpu_per_request(folder, server, path, body, expected, connections=16):
    for name, text in {"body": json.dumps(body), "expected": expected, "post.lua": SCRIPT}.items():
        (folder / name).write_text(text)
    command = ["wrk", "-t1", f"-c{connections}", f"-d{SECONDS}s", "--timeout=10s", "-s", "post.lua"]
    before = server.cpu_seconds()
    report = subprocess.check_output([*command, server.url + path], cwd=folder, text=True)
    seconds = server.cpu_seconds() - before
    time.sleep(0.3)  # requests still in flight must not spill into the next measurement
    requests, wrong = map(int, re.search(r"counted\s+(\d+)\s+(\d+)", report).groups())
    assert not wrong, f"{wrong} wrong replies from {path}"
    return seconds / requests


def checked(server, path, body, numbers, truth, tolerance):
    """Check one reply's numbers; return the text that every timed reply must then hold."""
    reply = server.client.post(path, json=body).raise_for_status()
    np.testing.assert_allclose(numbers(reply.json()), truth, atol=tolerance)
    # A peer's last digits depend on how it batched, so only its first number's start is fixed.
    return reply.text if tolerance > 1e-6 else f"{truth[0]:.12f}"[:8]


def mlserver(folder, batching):
    model = {"name": "m", "implementation": "mlserver_sklearn.SKLearnModel"}
    model |= {"parameters": {"uri": "model.joblib"}}
    model |= {"max_batch_size": 16, "max_batch_time": 0.002} if batching else {}

    def command(port):
        settings = {
            "host": "127.0.0.1",
            "http_port": port,
            "grpc_port": free_port(),
            "debug": False,
        }
        settings |= {"parallel_workers": 0, "metrics_endpoint": None, "gzip_enabled": False}
        (folder / "settings.json").write_text(json.dumps(settings))
        (folder / "model-settings.json").write_text(json.dumps(model))
        return [program("mlserver", "mlserver"), "start", "."]

    def body(x):
        return {
            "inputs": [
                {"name": "x", "shape": x.shape, "datatype": "FP64", "data": x.ravel().tolist()}
            ]
        }

    return command, ["/v2/models/m/infer"], body, lambda reply: reply["outputs"][0]["data"]


def bentoml(folder):
    shutil.copy(HERE / "bentoml_service.py", folder / "service.py")
    serve = [program("bentoml", "bentoml"), "serve", "service:Pipeline", "--host", "127.0.0.1"]
    return (
        lambda p: [*serve, "--port", p],
        ["/predict", "/batched"],
        lambda x: {"rows": x.tolist()},
        list,
    )


def fastapi(folder):
    serve = [
        program("fastapi", "uvicorn"),
        "fastapi_service:app",
        "--app-dir",
        HERE,
        "--no-access-log",
    ]
    return (
        lambda port: [*serve, "--port", port],
        ["/predict"],
        lambda x: {"columns": x.T.tolist()},
        list,
    )


PEERS = {
    "MLServer": ("mlserver", partial(mlserver, batching=False)),
    "MLServer, batching": ("mlserver", partial(mlserver, batching=True)),
    "BentoML": ("bentoml", bentoml),
    "FastAPI": ("fastapi", fastapi),
}


def start_peers(stack, folder, table, new):
    """Each case is (server, path, body, expected text), under (section, name)."""
    cases, starts, x = {}, {}, new[FACTORS].to_numpy()
    for name, (environment, configure) in PEERS.items():
        (home := folder / name).mkdir()
        given = [table[FACTORS].to_numpy().tolist(), table.gas_content_m3_t.tolist(), x.tolist()]
        truth = run_in(environment, "fit_pipeline.py", [*given, str(home / "model.joblib")])
        command, paths, body, numbers = configure(home)
        starts[name] = partial(running, command, paths[0], body(x[:1]), home)
        server = stack.enter_context(starts[name]())
        for path, rows in [*((path, 1) for path in paths), (paths[0], 1000)]:
            expected = checked(server, path, body(x[:rows]), numbers, truth[:rows], 1e-6)
            label = name + ", batching" * (path == "/batched")
            cases[ONE if rows == 1 else MANY, label] = server, path, body(x[:rows]), expected
    cases[ONE, FLOOR] = server, "/empty", {}, "[]"
    return cases, starts["MLServer"]


def asks_of(task, rows, truth, number):
    """One row, columns and rows: each its path, its body, its reply's numbers and their truth."""
    path, name = f"/predict/{task}", f"Firedamp, {task}"

    def column(reply):
        return next(c for key, c in reply["columns"].items() if key.startswith(("pred", "prob")))

    return {
        (ONE, name): (path, rows.iloc[0].to_dict(), number, truth[0]),
        (MANY, f"{name}, columns"): (
            f"{path}/batch",
            {"columns": rows.to_dict("list")},
            column,
            truth,
        ),
        (MANY, f"{name}, rows"): (
            f"{path}/batch",
            {"rows": rows.to_dict("records")},
            lambda reply: list(map(number, reply["results"])),
            truth,
        ),
    }


def start_firedamp(stack, folder, table, new):
    outbursts, sites = outburst_table(290), outburst_table(1000, seed=1)[OUTBURST_FACTORS]
    train(folder, "gas-content", table)
    train(folder, "outburst", outbursts)
    pressures = table[FACTORS].assign(gas_pressure_mpa=(table.gas_content_m3_t / 20).round(3))
    train(folder, "gas-pressure", pressures)
    rows, gas = new[FACTORS], "/predict/gas-content"
    one = rows.iloc[0].to_dict()
    start = partial(running, lambda p: firedamp("serve", "--models", folder, "--port", p), gas, one)
    server = stack.enter_context(start())
    content = GasaKelmRegressor().fit(table[FACTORS], table.gas_content_m3_t)
    pressure = GasaKelmRegressor().fit(table[FACTORS], pressures.gas_pressure_mpa)
    risk = PhhoKelmClassifier().fit(outbursts[OUTBURST_FACTORS], outbursts.outburst)
    asks = {
        **asks_of("gas-content", rows, content.predict(rows), itemgetter("gas_content_m3_t")),
        **asks_of("gas-pressure", rows, pressure.predict(rows), itemgetter("gas_pressure_mpa")),
        **asks_of(
            "outburst",
            sites,
            risk.predict_proba(sites)[:, 1],
            lambda r: r["prediction"]["probability"],
        ),
    }
    holed = rows[:1].assign(thickness_m=np.nan, fault_complexity=np.nan)
    body, truth = holed.iloc[0].dropna().to_dict(), content.predict(holed)[0]
    asks[GAPS, "Firedamp, two gaps"] = gas, body, itemgetter("gas_content_m3_t"), truth
    cases = {
        label: (server, path, body, checked(server, path, body, numbers, truth, 1e-3))
        for label, (path, body, numbers, truth) in asks.items()
    }
    return cases, start, holed


def miceforest_timer(table, holed):
    kernel = miceforest.ImputationKernel(
        table[FACTORS], variable_schema=FACTORS, mean_match_candidates=0, random_state=0
    )
    # Its own `mice` fails on LightGBM 4.7 at a step whose result is not needed here.
    kernel._get_candidate_preds_mice = lambda **_: None
    kernel.mice(3, num_threads=1)

    def seconds():
        start = time.process_time()
        assert kernel.impute_new_data(holed).complete_data(iteration=3).notna().all(axis=None)
        return time.process_time() - start

    return seconds


def measure(folder):
    table, new = gas_table(290), gas_table(1000, seed=1)
    taken = defaultdict(list)
    with ExitStack() as stack:
        cases, start_mlserver = start_peers(stack, folder, table, new)
        ours, start_ours, holed = start_firedamp(stack, folder, table, new)
        cases |= ours
        impute = miceforest_timer(table, holed)
        for _ in range(ROUNDS):
            for (section, name), case in cases.items():
                scale = 1e3 if section == MANY else 1e6
                taken[section, name].append(scale * cpu_per_request(folder, *case))
                if section != MANY and "batching" not in name:
                    alone = cpu_per_request(folder, *case, connections=1)
                    taken[section + ALONE, name].append(scale * alone)
            for section in (GAPS, GAPS + ALONE):
                taken[section, "miceforest"].append(1e6 * impute())
    for _ in range(ROUNDS):
        for name, start in {"MLServer": start_mlserver, "Firedamp": start_ours}.items():
            with start() as server:
                taken[START, name].append(server.first_answer)
                taken[MEMORY, name].append(server.memory_mib())
    report({label: median(values) for label, values in taken.items()})


def report(figures):
    for section in dict.fromkeys(section for section, _ in figures):
        rows = {name: value for (of, name), value in figures.items() if of == section}
        best = min(
            value for name, value in rows.items() if not name.startswith(("Firedamp", FLOOR))
        )
        print(f"\n{section}")
        for name, value in rows.items():
            ratios = f"  {best / value:.2f}× better than the best peer"
            ratios += f", {value / rows[FLOOR]:.2f}× the floor" if FLOOR in rows else ""
            print(f"  {name:36}{value:10.2f}{ratios * name.startswith('Firedamp')}", flush=True)
