"""Maps of a synthetic field, whose truth is known everywhere."""

from dataclasses import replace

import pytest

from benchmarks.fields import GasField, model_of, plan_of
from firedamp.store.versions import Store, new_version


@pytest.fixture(scope="session")
def field():
    return GasField(3)


@pytest.fixture(scope="session")
def ledger():
    field = GasField(3)
    return field.measure(field.anywhere(90), depth=True)


@pytest.fixture(scope="session")
def model(ledger):
    return model_of(ledger)


@pytest.fixture(scope="session")
def plan(model):
    return plan_of(model, nodes=150)


@pytest.fixture
def stored(tmp_path):
    """Makes a model the active one, where the command line and `client` look for it."""

    def store(model):
        root = tmp_path / "models/trained"
        model = replace(model, card=replace(model.card, version=new_version()))
        Store(root).history(model.card.task, "default").add(model, {}, force=True)
        return root

    return store


@pytest.fixture
def store(stored, model):
    return stored(model)
