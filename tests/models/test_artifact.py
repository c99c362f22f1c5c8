import json
import pickle
import pickletools
from dataclasses import fields, replace
from pathlib import Path

import joblib
import numpy as np
import pytest

from firedamp.api.inputs import read_rows, row_schema
from firedamp.results.replies import replies
from firedamp.store.versions import version_files
from firedamp_models import artifact
from firedamp_models.artifact.layout import LAYOUT
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.limits import STATUTE
from firedamp_models.messages import FiredampError
from firedamp_training.demos import DEMO_TABLES, build_demo

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def path(gas_model, tmp_path):
    path = tmp_path / artifact.MODEL_FILE
    path.write_bytes(version_files(gas_model, {})[artifact.MODEL_FILE])
    return path


def answers(model):
    factors = model.predictor.factors
    x = np.random.default_rng(0).uniform(factors.low, factors.high, (50, len(factors)))
    x[:, factors.categories], x[::3, 0] = 0, np.nan
    return model.predictor.predict(model.predictor.transform(x))


def test_a_saved_model_answers_exactly_as_before(gas_model, path):
    assert (answers(artifact.load(path)) == answers(gas_model)).all()


def test_the_file_is_plain_data_that_joblib_opens(path):
    assert joblib.load(path)["format_version"] == artifact.FORMAT_VERSION
    operations = {operation.name for operation, *_ in pickletools.genops(path.read_bytes())}
    assert not operations & {"GLOBAL", "STACK_GLOBAL", "REDUCE", "BUILD", "INST", "OBJ"}


def test_a_planted_pickle_does_not_run(path, tmp_path):
    class Planted:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    path.write_bytes(pickle.dumps({"format": artifact.FORMAT, "card": Planted()}))
    with pytest.raises(FiredampError, match="holds code"):
        artifact.load(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.999])
def test_a_truncated_file_is_refused(path, kept):
    content = path.read_bytes()
    path.write_bytes(content[: int(kept * len(content))])
    with pytest.raises(FiredampError, match="damaged"):
        artifact.load(path)


def test_one_flipped_bit_in_the_weights_is_refused(gas_model, path):
    content = bytearray(path.read_bytes())
    content[content.index(gas_model.predictor.kelm.effects.tobytes()) + 6] ^= 1
    path.write_bytes(content)
    with pytest.raises(FiredampError, match="checksum"):
        artifact.load(path)


def test_arrays_that_do_not_fit_are_refused_despite_a_true_checksum(gas_model, path):
    predictor = gas_model.predictor
    kelm = replace(predictor.kelm, effects=predictor.kelm.effects[1:])
    joblib.dump(artifact.pack(replace(gas_model, predictor=replace(predictor, kelm=kelm))), path)
    with pytest.raises(FiredampError, match="damaged"):
        artifact.load(path)


def test_a_later_format_asks_for_a_later_release(path):
    joblib.dump(joblib.load(path) | {"format_version": 99}, path)
    with pytest.raises(FiredampError, match="newer Firedamp"):
        artifact.load(path)


@pytest.mark.parametrize("task", DEMO_TABLES)
def test_the_demos_are_not_stale(task):
    """If this fails, run `firedamp rebuild-demos`."""
    shipped, fresh = artifact.load(artifact.DEMOS / task / artifact.MODEL_FILE), build_demo(task)[0]
    assert shipped.card.firedamp == fresh.card.firedamp
    assert shipped.card.data_digest == fresh.card.data_digest
    assert answers(shipped) == pytest.approx(answers(fresh), rel=2e-3, abs=1e-4)


@pytest.mark.parametrize("file", sorted(RELEASED.glob("*/*.joblib")), ids=lambda file: file.name)
def test_released_artifacts_give_their_recorded_answers(file):
    """These models of synthetic rows stand for those in users' stores. Never regenerate them."""
    model, cases = artifact.load(file), json.loads(file.with_suffix(".json").read_text("utf-8"))
    rows, ids = read_rows([case["row"] for case in cases], row_schema(model), STATUTE)
    assessment = predict(rows, STATUTE, model)
    for case, reply in zip(
        cases, map(json.loads, replies(assessment, ids, "en", False)), strict=True
    ):
        assert {key: reply[key] for key in case["reply"]} == case["reply"]


def test_the_layout_stores_every_attribute():
    """If this fails, add the key to the layout, with a new format and its migration."""
    for kind, keys in LAYOUT.items():
        assert set(keys.values()) == {field.name for field in fields(kind) if field.init}


@pytest.mark.parametrize("file", sorted(RELEASED.glob("*/*.joblib")), ids=lambda file: file.name)
def test_a_released_card_opens_whole(file):
    stored, opened = joblib.load(file)["card"], to_plain(artifact.load(file).card)

    def within(old, new):
        if isinstance(old, dict):
            return all(key in new and within(value, new[key]) for key, value in old.items())
        return all(map(within, old, new)) if isinstance(old, list) else old == new

    assert within(stored, opened)


@pytest.mark.parametrize("file", sorted(RELEASED.glob("*/*.joblib")), ids=lambda file: file.name)
def test_a_released_model_has_no_auxiliary_rows(file):
    model = artifact.load(file)
    assert model.card.sampling is None
    assert model.predictor.cases.is_reference.all()
