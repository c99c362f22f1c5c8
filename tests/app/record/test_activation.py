"""Activating a version says which measured danger stops counting. All is synthetic."""

from pathlib import Path

import pytest

from firedamp.record.keys import digest_of
from firedamp.store.versions import Store
from firedamp_models.domain.fields import Task
from tests.app.record.conftest import KEY
from tests.app.record.support import Mine, as_csv
from tests.app.record.test_evidence import HEADERS, NEARBY, measured, obstacles
from tests.support import english_words

STORE, FORGETS = Path("own"), "danger_forgotten"
HIGH = {"seam": "13-1", "depth_m": 480, "gas_content_m3_t": 3.7, "瓦斯压力": 0.9}


@pytest.fixture
def train(firedamp, record):
    def train(*more, options=()):
        rows = [{HEADERS.get(k, k): v for k, v in row.items()} for row in (*measured(60, 0), *more)]
        Path("台账.csv").write_bytes(as_csv(rows))
        given = ["--models", STORE, "--folds=0", "--factors=煤层,埋深", *options]
        run = firedamp("train", "gas-content", "台账.csv", *given)
        assert run.code == 0, run.err
        return history().versions()[-1], run.err

    return train


@pytest.fixture
def engineer(connect, record):
    def engineer():
        keys = {"api_key": "released", "terminal_key_digest": digest_of(KEY.encode())}
        client = connect(models=STORE.absolute(), record=record, **keys)
        client.headers["X-API-Key"] = KEY
        return Mine(client)

    return engineer


def history():
    return Store(STORE).history(Task.GAS_CONTENT, "default")


def activate(mine, version, **query):
    reply = mine.client.post(
        "/models/gas-content/activate", json={"version": version}, params=query
    )
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_the_command_names_what_it_forgets_and_a_dry_run_changes_nothing(train, firedamp):
    (first, _), (second, said) = train(HIGH), train()
    assert "Not activated" in said and FORGETS not in said
    command = ["models", "activate", "gas-content", second, "--models", STORE]
    for options, active in ((["--dry-run"], first), ([], second)):
        run = firedamp(*command, *options)
        assert (run.code, history().active()) == (0, active)
        assert (
            FORGETS in run.err and "13-1: 3.7 m³/t, 0.9 MPa at 480 m (台账.csv, row 62)" in run.err
        )
    assert FORGETS not in firedamp(*command).err  # they were withdrawn already
    assert (
        FORGETS not in firedamp("models", "activate", "gas-content", first, "--models", STORE).err
    )


@pytest.mark.parametrize(("pressure", "is_named"), [(0.9, True), (0.3, False)])
def test_so_does_a_training_that_activates(train, pressure, is_named):
    train(HIGH | {"瓦斯压力": pressure})
    assert (FORGETS in train(options=["--activate"])[1]) is is_named


def test_so_does_the_route_also_of_a_version_that_was_never_active(train, engineer):
    (first, _), (between, _) = train(), train(HIGH)
    history().activate(first)
    last, mine = train()[0], engineer()
    assert activate(mine, between, dry_run=True)["forgotten"] == []
    tried = activate(mine, last, dry_run=True)
    (lost,) = tried["forgotten"]
    assert (lost["seam"], lost["position"], lost["gas_pressure_mpa"]) == ("13-1", 480, 0.9)
    assert history().active() == first and NEARBY in obstacles(mine)
    chinese = activate(mine, last, dry_run=True, lang="zh")["warnings"]
    assert english_words(chinese[0]["message"].replace(first, "")) == set()
    assert activate(mine, last) == tried and obstacles(mine) is None
    assert activate(mine, first)["warnings"] == [] and NEARBY in obstacles(mine)


def test_what_the_record_has_too_is_not_forgotten(train, engineer):
    train(HIGH)
    second, mine = train()[0], engineer()
    mine.upload("points", [HIGH])
    assert activate(mine, second)["forgotten"] == [] and NEARBY in obstacles(mine)


def test_danger_goes_by_the_limits_of_its_place(train, engineer):
    first, _ = train(HIGH | {"瓦斯压力": 0.65})
    second, _ = train()
    history().activate(first)
    (STORE / "limits.toml").write_text("[strict]\ngas_pressure_mpa = 0.6\nrules_only = true")
    mine = engineer()
    assert activate(mine, second, dry_run=True)["forgotten"] == []
    mine.send("places", [{"seam": "13-1", "limits": "strict"}])
    assert len(activate(mine, second, dry_run=True)["forgotten"]) == 1


def test_a_damaged_version_can_be_replaced_and_may_have_had_danger(train, firedamp):
    (first, _), (second, _) = train(HIGH), train()
    (history().folder / first / "model.joblib").write_bytes(b"damaged")
    run = firedamp("models", "activate", "gas-content", second, "--models", STORE)
    assert "forgotten_unknown" in run.err and history().active() == second


@pytest.mark.parametrize(
    ("again", "is_forgotten"),
    [({"depth_m": "478~482"}, False), ({"depth_m": 560}, True), ({"瓦斯压力": 0.5}, True)],
)
def test_a_measurement_that_is_only_restated_is_not_forgotten(train, firedamp, again, is_forgotten):
    (first, _), (second, _) = train(HIGH), train(HIGH | again)
    history().activate(first)
    run = firedamp("models", "activate", "gas-content", second, "--models", STORE)
    assert (FORGETS in run.err) == is_forgotten
