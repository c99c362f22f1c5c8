"""Synthetic tables and small helpers that the tests share."""

import csv
import io
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil
import pytest

from firedamp.api.service import Service
from firedamp.results.columns import result_columns
from firedamp_models.artifact.card import Provenance
from firedamp_models.domain.fields import Task
from firedamp_models.domain.readings import Readings
from firedamp_training.config import CrossValidationConfig, TrainingConfig
from firedamp_training.table import Table
from firedamp_training.train import train

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
CASES = ROOT / "tests" / "cases"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is not there")

LEAN = {"depth_m": 320.0, "thickness_m": 2.0, "roof": "sandstone"}
QUIET = {"gas_pressure_mpa": 0.3, "gas_content_m3_t": 4.0, "firmness": 0.9, "porosity_pct": 5.0}


def gas_frame(rows=80, seed=0):
    """Content rises with depth and thickness, and under mudstone."""
    rng = np.random.default_rng(seed)
    depth, thickness = rng.uniform(300, 900, rows).round(1), rng.uniform(1, 6, rows).round(2)
    roof = rng.choice(["sandstone", "mudstone"], rows)
    content = (depth - 250) / 50 + thickness / 2 + 2 * (roof == "mudstone")
    content = (content + rng.normal(0, 0.4, rows)).round(2)
    columns = {"depth_m": depth, "thickness_m": thickness, "roof": roof}
    return pd.DataFrame(columns | {"gas_content_m3_t": content})


def outburst_frame(rows=140, seed=0):
    """Outbursts come with high pressure, and in soft coal even under the statutory limits."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "gas_pressure_mpa": rng.uniform(0.1, 2.0, rows),
            "gas_content_m3_t": rng.uniform(2, 14, rows),
            "firmness": rng.uniform(0.1, 1.0, rows),
            "porosity_pct": rng.uniform(3, 9, rows),
        }
    ).round(2)
    return frame.assign(outburst=((frame.gas_pressure_mpa > 1.5) | (frame.firmness < 0.35)) * 1)


def table_of(task, frame, groups=None):
    target = task.target.name
    return Table(task, frame.drop(columns=target), frame[target].to_numpy(float), groups)


def trained(task, frame, folds=0, **config):
    """A model and its evaluation."""
    names = Provenance(version="v1", source="synthetic", target=task.target.name)
    return train(
        table_of(task, frame), TrainingConfig(**config), CrossValidationConfig(folds), names
    )


def silent(done, total):
    pass


def readings(*rows):
    frame = pd.DataFrame(list(rows))
    values = {
        name: [row.get(name) for row in rows] if name == "roof" else frame[name].to_numpy(float)
        for name in frame
    }
    return Readings(len(rows), values)


def column(assessment, name):
    return list(result_columns(assessment, "en")[name])


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def english_words(text):
    """In what a page or a workbook shows, apart from units, the names of methods and digests."""
    shown = re.sub(
        r"<style>.*?</style>|<[^>]*>|&\w+;|\b[0-9a-f]{16,}\b|(?<=\d-)[0-9a-f]{4}\b",
        " ",
        text,
        flags=re.DOTALL,
    )
    return set(re.findall(r"[A-Za-z][A-Za-z_]{2,}", shown)) - {
        "MPa",
        "mmHg",
        "min",
        "GASA",
        "PHHO",
        "synthetic",
    }


def renew_service(app, settings):
    """In place, as the app's routes hold its service."""
    vars(app.state.service).update(vars(Service(settings)))
    return app.state.service


def command(*arguments):
    return [sys.executable, "-m", "firedamp", *map(str, arguments)]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


@contextmanager
def server(*arguments, cwd=None, **environment):
    """`firedamp serve` on a free loopback port. Yields a client whose `process` is the server."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        command("serve", "--port", port, *arguments),
        cwd=cwd,
        env=os.environ | environment,
        stderr=subprocess.DEVNULL,
    )
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60)
    client.process = process

    def is_up():
        assert process.poll() is None, "the server stopped"
        try:
            return client.get("/health/live").is_success
        except httpx.TransportError:
            return False

    try:
        wait_until(is_up)
        yield client
    finally:
        client.close()
        if process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):
                child.terminate()
            process.terminate()
        process.wait(40)


GAS, OUTBURST = Task.GAS_CONTENT, Task.OUTBURST
