"""Every feature through every interface, on small and large input: wall milliseconds."""

import json
import subprocess
import time
from functools import partial
from itertools import count, product
from statistics import median

import pandas as pd

from benchmarks.record import reading, run, seconds, write_ledger
from benchmarks.servers import running
from benchmarks.synthetic import (
    drainage_tables,
    face_table,
    firedamp,
    gas_table,
    holes_table,
    points_table,
    train,
)
from firedamp import read_table
from firedamp_training import GasaKelmRegressor, MiceForestImputer

TARGET = "gas_content_m3_t"
SIZES = (1, 1000, 10_000, 100_000)


def milliseconds(work):
    """The median of up to five runs; a run of over a second is not repeated."""
    taken = []
    while len(taken) < 5 and sum(taken) < 1:
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return 1000 * median(taken)


def measure(folder):
    figures, rules = predictions(folder), assessments(folder / "rules")
    show("by the model's rows (messy: gaps and a category) and the rows asked", figures)
    show("by the rows asked", rules)
    show("by the record's rows", stored := {n: record(folder / f"record-{n}", n) for n in SIZES})
    show("by the model's holes and seams", seams(folder / "seams"))
    by_rows = {n: figures["290", n] | rules[n] | stored[n] for n in SIZES[-2:]}
    few, many = map(pd.Series, by_rows.values())
    print(f"\nGrowth with ten times the rows\n{(many / few).round(1).dropna().to_string()}")
    start = partial(subprocess.run, firedamp("--help"), capture_output=True, check=True)
    print(f"Command start-up: {milliseconds(start):.0f} ms")
    for model in ("290", "1744 messy"):
        taken = figures[model, 100_000]
        for name, base in (
            ("command predict to xlsx", "command predict"),
            ("Python read csv", "pandas.read_csv"),
        ):
            print(f"{model}, 100,000 rows: {name} ÷ {base} = {taken[name] / taken[base]:.2f}")


def show(title, figures):
    print(f"\nWall ms, {title}")
    print(pd.DataFrame(figures).to_string(float_format="{:.1f}".format), flush=True)


def timed(works):
    return {name: milliseconds(work) for name, work in works.items()}


def serving(store, path, body, *options):
    return running(partial(firedamp, "serve", "--models", store, *options, "--port"), path, body)


def request(server, method, path, **content):
    return lambda: server.client.request(method, path, **content).raise_for_status()


def command(store, *arguments):
    def work():
        done = subprocess.run(firedamp(*arguments, "--models", store), capture_output=True)
        assert done.returncode <= (arguments[0] == "check"), done.stderr

    return work


def as_columns(table):
    return json.dumps({"columns": table.astype(object).where(table.notna(), None).to_dict("list")})


def predictions(folder):
    figures = {}
    for trained_on, messy in [(25, False), (290, False), (1744, True)]:
        table = gas_table(trained_on, messy=messy)
        train(folder, "gas-content", table, "--folds", 0)
        X = table.drop(columns=TARGET)
        estimators = GasaKelmRegressor().fit(X, table[TARGET]), MiceForestImputer().fit(X)
        with serving(folder, "/predict/gas-content", {"depth_m": 400}) as server:
            for rows in SIZES:
                new = gas_table(rows, seed=2, messy=messy)
                works = features(folder, server, *estimators, new)
                figures[f"{trained_on}{' messy' * messy}", rows] = timed(works)
    return figures


def assessments(store):
    store.mkdir()
    figures = {rows: {} for rows in SIZES}
    with serving(store, "/assess/face", {"rows": []}) as server:
        for rows, (name, make) in product(
            SIZES, {"face": face_table, "section": points_table}.items()
        ):
            (table := make(rows)).to_csv(csv := store / "table.csv", index=False)
            post, path = partial(request, server, "POST"), f"/assess/{name}"
            figures[rows] |= timed({
                f"HTTP {name}": post(path, content=as_columns(table)),
                f"HTTP {name} upload": post(f"{path}/file", files={"file": csv.read_bytes()}),
                f"command {name}": command(store, "assess", name, csv),
                f"command {name} to xlsx": command(
                    store, "assess", name, csv, "-o", store / "out.xlsx"
                ),
                f"command {name}, one form": command(
                    store, "assess", name, csv, "--where", f"{name}=0", "-o", store / "out.html"
                ),
                f"command inspect, {name}": partial(
                    subprocess.run, firedamp("inspect", csv), capture_output=True, check=True
                ),
            })  # fmt: skip
        for rows in SIZES:
            figures[rows] |= timed(drainage(store, server, rows))
    return figures


def drainage(store, server, rows):
    tables = dict(zip(("file", "units"), drainage_tables(rows * 8 // 9 or 1), strict=True))
    for part, table in tables.items():
        table.to_csv(store / f"{part}.csv", index=False)
    body = {"rows": tables["file"].to_dict("records"), "units": tables["units"].to_dict("records")}
    files = {part: (store / f"{part}.csv").read_bytes() for part in tables}
    assess = partial(command, store, "assess", "drainage", store / "file.csv")
    units, post = ("--units", store / "units.csv"), partial(request, server, "POST")
    return {
        "HTTP drainage": post("/assess/drainage", content=json.dumps(body)),
        "HTTP drainage upload": post("/assess/drainage/file", files=files),
        "command drainage": assess(*units),
        "command drainage, one form": assess(
            *units, "--where", "unit=U0", "-o", store / "out.html"
        ),
    }


def record(folder, rows):
    """Over 50 faces. Whatever adds rows is timed once."""
    folder.mkdir()
    place, faces = ("--record", folder / "record.sqlite"), 50
    ledger = write_ledger(folder / "face.csv", range(rows), faces)

    def keeping(*arguments):
        return partial(run, "record", *arguments, *place)

    figures = {"command import": 1000 * seconds(keeping("import", "face", ledger))}
    key = run("keys", "add", "timer", "--role", "engineer", *place).decode().strip()
    with serving(folder, "/assess/face", {"rows": []}, *place) as server:
        server.client.headers["X-API-Key"], later = key, count(rows)
        get, post = partial(request, server, "GET"), partial(request, server, "POST")
        new_rows = (reading(number, faces) for number in later)
        figures["HTTP first board"] = 1000 * seconds(get("/board"))
        return figures | timed({
            "HTTP board": get("/board"),
            "HTTP board, as it was": get("/board?at=2999-01-01"),
            "HTTP daily sheet": get("/board?format=html"),
            "HTTP face history": get("/board/face?face=1001"),
            "HTTP list": get("/record/face"),
            "HTTP export": get("/record/face?format=csv"),
            "HTTP import again": post("/record/face/file", files={"file": ledger.read_bytes()}),
            "HTTP entry": lambda: post("/record/face", json={"rows": [next(new_rows)]})(),
            "command board": keeping("board"),
            "command export": keeping("export", "face"),
            "command backup": lambda: keeping("backup", folder / f"{next(later)}.sqlite")(),
            "command keys": partial(run, "keys", "list", *place),
        })  # fmt: skip


def seams(store):
    figures, task = {}, "gas-pressure"
    for holes, number in [(30, 1), (350, 1), (4000, 200)]:
        train(store, task, holes_table(holes, number), "--folds", 0)
        with serving(store, f"/predict/{task}", {"depth_m": 400}) as server:
            get, where = partial(request, server, "GET"), ("--where", "seam=S0")
            figures[holes, number] = timed({
                "HTTP profile": get(f"/profile/{task}"),
                "HTTP profile page": get(f"/profile/{task}?format=html"),
                "HTTP map": get(f"/map/{task}?where=seam=S0"),
                "command profile to xlsx": command(store, "profile", task, "-o", store / "p.xlsx"),
                **{
                    f"command map to {kind}": command(
                        store, "map", task, *where, "-o", store / f"map.{kind}"
                    )
                    for kind in ("html", "dxf")
                },
            })  # fmt: skip
    return figures


def features(folder, server, regressor, imputer, measured):
    csv, xlsx, known = (folder / name for name in ("new.csv", "out.xlsx", "measured.csv"))
    (new := measured.drop(columns=TARGET)).to_csv(csv, index=False)
    measured.to_csv(known, index=False)
    post, body, task = partial(request, server, "POST"), as_columns(new), "gas-content"
    return {
        "HTTP predict": post(f"/predict/{task}/batch", content=body),
        "HTTP impute": post(f"/impute/{task}/batch", content=body),
        "HTTP explain": post(f"/predict/{task}/batch?explain=true", content=body),
        "HTTP upload csv": post(f"/predict/{task}/file", files={"file": csv.read_bytes()}),
        "HTTP check": post(f"/check/{task}", content=as_columns(measured)),
        "HTTP check upload": post(f"/check/{task}/file", files={"file": known.read_bytes()}),
        "command predict": command(folder, "predict", task, csv),
        "command impute": command(folder, "impute", task, csv),
        "command explain": command(folder, "predict", task, csv, "--explain"),
        "command predict to xlsx": command(folder, "predict", task, csv, "-o", xlsx),
        "command check": command(folder, "check", task, known),
        "Python predict": partial(regressor.predict, new),
        "Python impute": partial(imputer.transform, new),
        "Python read csv": partial(read_table, csv),
        "pandas.read_csv": partial(pd.read_csv, csv),
        "Python read xlsx": partial(read_table, xlsx),
    }
