"""Synthetic tables for timing. They are no evidence of accuracy."""

import subprocess
import sys

import numpy as np
import pandas as pd

FACTORS = [
    "depth_m",
    "thickness_m",
    "surrounding_rock_coefficient",
    "fault_complexity",
    "fold_complexity",
    "floor_elevation_m",
]
OUTBURST_FACTORS = [
    "gas_pressure_mpa",
    "gas_content_m3_t",
    "porosity_pct",
    "firmness",
    "initial_velocity_mmhg",
    "depth_m",
]


def gas_table(rows, seed=0, messy=False):
    """Six factors; if `messy`, also a category, and a tenth of the cells blank."""
    rng = np.random.default_rng(seed)
    u = rng.random((6, rows))
    depth = 280 + 400 * u[0]
    values = [depth, 2 + 6 * u[1], 0.2 + 0.7 * u[2], 0.3 * u[3] ** 2, 0.1 * u[4] ** 3]
    frame = pd.DataFrame(dict(zip(FACTORS, [*values, 100 - depth - 30 * u[5]], strict=True)))
    content = (
        6 + 12 * np.sqrt(u[0]) + 4 * u[1] * u[2] + 3 * np.sin(4 * u[3]) + rng.normal(size=rows)
    )
    frame = frame.round(4)
    if messy:
        frame["seam"] = rng.choice(["13-1", "11-2", "B8", "A1"], rows)
        content += 2 * (frame.seam == "B8")
        frame = frame.mask(rng.random(frame.shape) < [0, *[0.1] * 6])
    return frame.assign(gas_content_m3_t=content.round(2))


def outburst_table(rows, seed=0):
    rng = np.random.default_rng(seed)
    u = rng.random((6, rows))
    values = [
        0.1 + 2 * u[0],
        2 + 12 * u[1],
        3 + 6 * u[2],
        0.2 + u[3],
        4 + 16 * u[4],
        300 + 500 * u[5],
    ]
    frame = pd.DataFrame(dict(zip(OUTBURST_FACTORS, values, strict=True))).round(2)
    return frame.assign(outburst=(2 * u[0] + u[1] - u[3] + rng.normal(0, 0.2, rows) > 1.1) * 1)


def firedamp(*arguments):
    return [sys.executable, "-m", "firedamp", *map(str, arguments)]


def train(store, task, frame, *options):
    store.mkdir(exist_ok=True)
    frame.to_csv(table := store / "table.csv", index=False)
    command = firedamp("train", task, table, "--models", store, "--factors", "all", *options)
    subprocess.run([*command, "--activate"], check=True, capture_output=True)


def face_table(rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({
        "face": rng.integers(0, 1 + rows // 2000, rows),
        "date": (np.datetime64("2024-01-01") + rng.integers(0, 700, rows)).astype(str),
        "k1": rng.gamma(4, 0.05, rows).round(2),
        "cuttings_kg_m": rng.gamma(12, 0.28, rows).round(1),
    })  # fmt: skip


def points_table(rows, seed=0):
    """About ten points to a section."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame({
        "section": rng.integers(0, 1 + rows // 10, rows),
        "strike_m": rng.uniform(0, 800, rows).round(),
        "depth_m": rng.uniform(300, 800, rows).round(),
        "gas_pressure_mpa": rng.uniform(0.1, 0.76, rows).round(2),
        "gas_content_m3_t": rng.uniform(2, 6.1, rows).round(2),
    })  # fmt: skip


def chinese_table(rows, holes, seed=0):
    """As a mine keeps it: names, dates, 未测, and remarks of which some need quotation marks."""
    rng = np.random.default_rng(seed)
    thickness = rng.uniform(1, 7, rows).round(2).astype(str)
    return pd.DataFrame({
        "序号": np.arange(rows) + 1,
        "煤矿": rng.choice(["一矿", "二矿", "东山矿"], rows),
        "孔号": [f"补{each}" for each in rng.permutation(rows) % holes],
        "日期": (np.datetime64("2020-01-01") + rng.integers(0, 1500, rows)).astype(str),
        "埋深(m)": rng.uniform(300, 900, rows).round(2),
        "煤厚(m)": np.where(rng.random(rows) < 0.05, "未测", thickness),
        "瓦斯压力(MPa)": rng.uniform(0, 2, rows).round(2),
        "备注": rng.choice(["", "", "正常", "无喷孔、顶钻", "封孔良好,仪器正常"], rows),
    })  # fmt: skip


def holes_table(rows, seams=1, seed=0):
    """Pressure by seam, depth and place."""
    rng = np.random.default_rng(seed)
    (east, north), seam = rng.uniform(0, 4000, (2, rows)), rng.integers(0, seams, rows)
    depth = 350 + north / 10 + rng.normal(0, 10, rows)
    pressure = depth / 900 + 0.15 * np.sin(east / 600) + seam % 5 / 50 + rng.normal(0, 0.04, rows)
    columns = {"east_m": east, "north_m": north, "depth_m": depth, "gas_pressure_mpa": pressure}
    return pd.DataFrame(columns).round(2).assign(seam=[f"S{each}" for each in seam])


def drainage_tables(rows, seed=0):
    """Check points, and their units. Each unit has about eight."""
    rng, count = np.random.default_rng(seed), 1 + rows // 8
    points = pd.DataFrame({
        "unit": [f"U{each}" for each in np.arange(rows) % count],
        "chainage_m": 20.0 + 25 * (np.arange(rows) // count),
        "residual_content_m3_t": rng.gamma(30, 0.16, rows).round(1),
    })  # fmt: skip
    units = pd.DataFrame({
        "unit": [f"U{each}" for each in range(count)], "face": 1001 + np.arange(count),
        "measure": "strip_cross_strata", "from_m": 0, "to_m": 220, "gas_content_m3_t": 11,
        "drained_m3": rng.uniform(15e4, 2e5, count).round(), "reserves_t": 30_000,
        "longest_days": 200, "shortest_days": 180,
    })  # fmt: skip
    return points, units
