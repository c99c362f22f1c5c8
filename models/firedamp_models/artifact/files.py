"""A model as plain data, and back. Opening a file runs none of its content.

The file is an uncompressed `joblib.dump` of built-in values only, so it depends on no library's
version, and a standard unpickler that refuses every class can read it.
"""

import hashlib
import io
import json
import pickle
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from firedamp_models.artifact.card import Card
from firedamp_models.artifact.layout import FORMAT_VERSION, LAYOUT
from firedamp_models.artifact.migrations import migrate
from firedamp_models.artifact.model import Model
from firedamp_models.artifact.plain_data import from_plain, to_plain
from firedamp_models.domain.measurements import Measurements
from firedamp_models.inference.explanation import explain
from firedamp_models.inference.predictor import Classifier, Regressor
from firedamp_models.messages import FiredampError

FORMAT = "firedamp-model"
DEMOS = Path(__file__).parent.parent / "demo"
MODEL_FILE = "model.joblib"
_PARTS: tuple[str, ...] = ("card", "predictor", "measurements")


def pack(model: Model) -> dict[str, Any]:
    """What `joblib.dump` is to write."""
    card = json.loads(json.dumps(to_plain(model.card), allow_nan=False))
    arrays = {"predictor": model.predictor, "measurements": model.ledger_measurements}
    content = {"card": card, **to_plain(arrays, LAYOUT)}
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "sha256": _digest(content)}
    return header | content


def load(path: Path) -> Model:
    try:
        packed = _PlainUnpickler(io.BytesIO(path.read_bytes())).load()
        if not isinstance(packed, dict) or packed.get("format") != FORMAT:
            raise ValueError("not a Firedamp model")
        if packed["format_version"] > FORMAT_VERSION:
            raise ValueError(f"format version {packed['format_version']} needs a newer Firedamp")
        return _unpack(packed)
    except Exception as error:  # damage can surface as almost any exception
        cause = str(error) or type(error).__name__
        raise FiredampError("damaged_model", path=str(path), cause=cause) from error


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str, /) -> NoReturn:
        raise pickle.UnpicklingError(f"it holds code ({module}.{name}), not plain data")


def _unpack(packed: dict[str, Any]) -> Model:
    content = {key: packed[key] for key in _PARTS if key in packed}
    if _digest(content) != packed["sha256"]:
        raise ValueError("its checksum does not match")
    content = migrate(content, packed["format_version"])
    card: Card = from_plain(content["card"], Card)
    kind = Classifier if card.task.is_classification else Regressor
    measurements = from_plain(content.get("measurements"), Measurements | None, LAYOUT)
    model = Model(card, from_plain(content["predictor"], kind, LAYOUT), measurements)
    _validate(model)
    return model


def _validate(model: Model) -> None:
    """Arrays that do not fit together must fail now, not during a request."""
    predictor, factors = model.predictor, model.predictor.factors
    for forest in predictor.imputer.forests:
        inner = np.isfinite(forest.threshold)
        if (forest.left + inner).max() >= len(forest.left) or forest.feature.max() >= len(factors):
            raise ValueError("a tree points outside itself")
    if (listed := model.ledger_measurements) and len(set(map(len, vars(listed).values()))) > 1:
        raise ValueError("its measurements differ in length")
    rows = predictor.transform(np.array([factors.low, factors.high, factors.low * np.nan]))
    answers = [explain(predictor, rows).contributions]
    if isinstance(predictor, Regressor):
        answers += predictor.estimate(rows)
    if not all(np.isfinite(answer).all() for answer in answers):
        raise ValueError("it does not give finite answers")


def _digest(content: dict[str, Any]) -> str:
    text = json.dumps(content, sort_keys=True, default=lambda raw: hashlib.sha256(raw).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()
