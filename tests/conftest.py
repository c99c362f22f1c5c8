import compileall
import gc
import os
import shutil
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import pytest
import typer
from fastapi.testclient import TestClient
from hypothesis import settings

from firedamp import cli
from firedamp.api import create_app
from firedamp.cli import main
from firedamp.documents.training import render_reports
from firedamp.questions.registry import QUESTIONS
from firedamp.settings import Settings
from firedamp.store import registry
from firedamp.store.versions import Store
from firedamp_models import artifact
from firedamp_models.domain.fields import Task
from tests.support import GAS, OUTBURST, ROOT, gas_frame, outburst_frame, renew_service, trained

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    gc.set_threshold(100_000)  # as the command does
    # In each process that is started from here, more BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Under PYTHONDONTWRITEBYTECODE, each of those processes would compile the source.
    if not hasattr(config, "workerinput"):
        for package in ("app", "models", "training"):
            compileall.compile_dir(ROOT / package, quiet=2)


def pytest_collection_finish():
    gc.freeze()  # modules and tests are never garbage


def registered():
    """Which questions there are, as a test may add one."""
    return tuple(question.judge for question in QUESTIONS)


@pytest.fixture(scope="session", autouse=True)
def made_once():
    """Each command would build the whole command line again, and each app load the demos."""
    build, load = cli.build, artifact.load
    load_demo, command_lines = cache(load), {}

    def command_line():
        if (key := registered()) not in command_lines:
            command_lines[key] = typer.main.get_command(build())
        return command_lines[key]

    def load_model(path):
        return load_demo(path) if path.is_relative_to(artifact.DEMOS) else load(path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cli, "build", command_line)
        patch.setattr(artifact, "load", load_model)
        yield


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's own store or settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "REFRESH_SECONDS", 0)
    monkeypatch.setattr(cli.console, "language", "en")  # the last command may have changed it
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


def client_of(app, peer="127.0.0.1"):
    return TestClient(app, "http://localhost", client=(peer, 50000))


@pytest.fixture(scope="session")
def connect_to():
    """Makes a local client of a new app."""
    return lambda models: client_of(create_app(Settings(models=models)))


@pytest.fixture(scope="session")
def idle_apps():
    return defaultdict(list)


@pytest.fixture
def connect(idle_apps, store):
    """Makes a client of a new service. Routes are slow to build, so an idle app lends its own."""
    lent = []

    def connect(peer="127.0.0.1", models=store, **given):
        settings = Settings(models=models, **given)
        if idle := idle_apps[settings.root_path, registered()]:
            renew_service(app := idle.pop(), settings)
            app.middleware_stack = None  # it is built again, with whole budgets
        else:
            app = create_app(settings)
        lent.append((app, idle))
        return client_of(app, peer)

    yield connect
    for app, idle in lent:
        del app.state.service.watch  # which ends its thread
        idle.append(app)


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
