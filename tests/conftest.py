import compileall
import os
import shutil
from typing import NamedTuple

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings

from firedamp.api import create_app
from firedamp.cli import main
from firedamp.documents.training import render_reports
from firedamp.settings import Settings
from firedamp.store import registry
from firedamp.store.versions import Store
from firedamp_models.domain.fields import Task
from tests.support import GAS, OUTBURST, ROOT, gas_frame, outburst_frame, trained

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the source."""
    if not hasattr(config, "workerinput"):
        for package in ("app", "models", "training"):
            compileall.compile_dir(ROOT / package, quiet=2)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's own store or settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "REFRESH_SECONDS", 0)
    for name in [name for name in os.environ if name.startswith("FIREDAMP_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def trainings():
    return {GAS: trained(GAS, gas_frame(), 3), OUTBURST: trained(OUTBURST, outburst_frame(), 3)}


@pytest.fixture(scope="session")
def gas_model(trainings):
    return trainings[GAS][0]


@pytest.fixture(scope="session")
def outburst_model(trainings):
    return trainings[OUTBURST][0]


@pytest.fixture(scope="session")
def shared_store(trainings, tmp_path_factory):
    """For tests that only read."""
    root = tmp_path_factory.mktemp("store")
    for task, (model, evaluation) in trainings.items():
        reports = render_reports(evaluation, model, [])
        Store(root).history(task, "default").add(model, reports, force=False)
    return root


@pytest.fixture(scope="session")
def full_store(shared_store, tmp_path_factory):
    """With a model for every task, and coordinates for a map. For tests that only read."""
    root = shutil.copytree(shared_store, tmp_path_factory.mktemp("full") / "store")
    frame = gas_frame(40).rename(columns={"gas_content_m3_t": "gas_pressure_mpa"})
    frame["gas_pressure_mpa"] /= 12
    frame["east_m"], frame["north_m"] = frame.depth_m * 3, frame.thickness_m * 300
    model, evaluation = trained(Task.GAS_PRESSURE, frame)
    reports = render_reports(evaluation, model, [])
    Store(root).history(Task.GAS_PRESSURE, "default").add(model, reports, force=False)
    return root


@pytest.fixture
def store(shared_store, tmp_path):
    return shutil.copytree(shared_store, tmp_path / "store")


@pytest.fixture(scope="session")
def connect_to():
    """Makes a local client of a new app."""

    def connect_to(models, peer="127.0.0.1", **given):
        app = create_app(Settings(models=models, **given))
        return TestClient(app, "http://localhost", client=(peer, 50000))

    return connect_to


@pytest.fixture
def connect(connect_to, store):
    clients = []

    def connect(peer="127.0.0.1", models=store, **given):
        clients.append(connect_to(models, peer, **given))
        return clients[-1]

    yield connect
    for client in clients:  # FastAPI's caches keep an app alive, and with it this thread
        del client.app.state.service.watch


@pytest.fixture
def client(connect):
    return connect()


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def firedamp(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def example_store(tmp_path_factory):
    """The two models of the walk-through in the docs. For tests that only read."""
    root, examples = tmp_path_factory.mktemp("examples"), ROOT / "docs/examples"
    renames = "X1=gas_pressure_mpa X2=gas_content_m3_t X3=firmness X4=initial_velocity_mmhg"
    for task, table, options in (
        ("gas-content", "boreholes.csv", ["--factors", "埋深,煤厚,煤层"]),
        ("outburst", "outbursts.csv", ["--target=Y", *(f"--rename={r}" for r in renames.split())]),
    ):
        with pytest.raises(SystemExit, match="0"):
            main(["train", task, str(examples / table), f"--models={root}", "--folds=0", *options])
    return root
