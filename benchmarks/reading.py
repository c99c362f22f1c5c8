"""`read_table` against `pandas.read_csv`, on 100,000 rows."""

import time
from functools import partial
from statistics import median

import pandas as pd

from benchmarks.synthetic import chinese_table, face_table, gas_table, points_table
from firedamp import read_table

ROWS, ROUNDS = 100_000, 15


def files():
    """Each one's name, its text, and what pandas must be told in order to read it."""
    chinese = chinese_table(ROWS, holes=5000)
    tables = {
        "six factors": gas_table(ROWS, seed=2).drop(columns="gas_content_m3_t"),
        "messy": gas_table(ROWS, seed=2, messy=True).drop(columns="gas_content_m3_t"),
        "faces": face_table(ROWS),
        "sections": points_table(ROWS),
        "Chinese": chinese,
        "Chinese, a new name in every row": chinese_table(ROWS, holes=ROWS),
    }
    for name, table in tables.items():
        yield name, table.to_csv(index=False), {"encoding": "utf-8"}
    text = f"瓦斯测定台账\n{chinese.to_csv(index=False)}".replace("\n", "\r\n")
    yield "Chinese, in GBK under a title", text, {"encoding": "gbk", "skiprows": 1}


def cpu_milliseconds(work):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def measure(folder):
    figures, path = {}, folder / "table.csv"
    for name, text, options in files():
        path.write_bytes(text.encode(options["encoding"]))
        readers = partial(read_table, path), partial(pd.read_csv, path, **options)
        rounds = [list(map(cpu_milliseconds, readers)) for _ in range(ROUNDS)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        figures[name] = {"read_table": ours, "pandas.read_csv": theirs, "ratio": ours / theirs}
    print(f"\nCPU ms to read {ROWS:,} rows\n{pd.DataFrame(figures).T.round(1)}", flush=True)
