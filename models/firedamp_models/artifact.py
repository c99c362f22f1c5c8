"""A model as plain data, and back. Opening a file runs none of its content.

The file is an uncompressed `joblib.dump` of built-in values only, so it depends on no library's
version, and a standard unpickler that refuses every class can read it.
"""

import hashlib
import io
import json
import pickle
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, NoReturn, get_args, get_origin, get_type_hints

import numpy as np

from firedamp_models.explanation import explain
from firedamp_models.fields import Task
from firedamp_models.messages import FiredampError
from firedamp_models.model import Model
from firedamp_models.predictor import Classifier, Regressor

FORMAT = "firedamp-model"
FORMAT_VERSION = 1
DEMOS = Path(__file__).parent / "demo"
MODEL_FILE = "model.joblib"


def pack(model: Model) -> dict[str, Any]:
    """What `joblib.dump` is to write."""
    card = json.loads(json.dumps(model.card, allow_nan=False))
    content = {"card": card, "predictor": _plain(model.predictor)}
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "sha256": _digest(content)}
    return header | content


def load(path: Path) -> Model:
    try:
        packed = _PlainUnpickler(io.BytesIO(path.read_bytes())).load()
        if not isinstance(packed, dict) or packed.get("format") != FORMAT:
            raise ValueError("not a Firedamp model")
        if packed["format_version"] != FORMAT_VERSION:
            raise ValueError(f"format version {packed['format_version']} needs a newer Firedamp")
        return _unpack(packed)
    except Exception as error:  # damage can surface as almost any exception
        cause = str(error) or type(error).__name__
        raise FiredampError("damaged_model", path=str(path), cause=cause) from error


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str, /) -> NoReturn:
        raise pickle.UnpicklingError(f"it holds code ({module}.{name}), not plain data")


def _unpack(packed: dict[str, Any]) -> Model:
    content = {key: packed[key] for key in ("card", "predictor")}
    if _digest(content) != packed["sha256"]:
        raise ValueError("its checksum does not match")
    kind = Classifier if Task(packed["card"]["task"]) is Task.OUTBURST else Regressor
    model = Model(packed["card"], _typed(packed["predictor"], kind))
    _try_out(model)
    return model


def _try_out(model: Model) -> None:
    """Arrays that do not fit together must fail now, not during a request."""
    predictor, factors = model.predictor, model.predictor.factors
    for forest in predictor.imputer.forests:
        inner = np.isfinite(forest.threshold)
        if (forest.left + inner).max() >= len(forest.left) or forest.feature.max() >= len(factors):
            raise ValueError("a tree points outside itself")
    rows = predictor.see(np.array([factors.low, factors.high, factors.low * np.nan]))
    answers = [explain(predictor, rows).contributions]
    if isinstance(predictor, Regressor):
        answers.append(predictor.estimate(rows))
    if not (all(np.isfinite(answer).all() for answer in answers) and model.identity):
        raise ValueError("it does not give finite answers")


def _digest(content: dict[str, Any]) -> str:
    text = json.dumps(content, sort_keys=True, default=lambda raw: hashlib.sha256(raw).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        dtype = "<f8" if value.dtype.kind == "f" else "<i8"
        return {"dtype": dtype, "shape": list(value.shape), "data": value.astype(dtype).tobytes()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _typed(plain: Any, kind: Any) -> Any:
    """Rebuild `kind` from its annotations, so that a file cannot choose what is constructed."""
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: _typed(plain[name], of) for name, of in get_type_hints(kind).items()})
    if get_origin(kind) is tuple:
        return tuple(_typed(item, get_args(kind)[0]) for item in plain)
    if get_origin(kind) is Literal:
        return get_args(kind)[get_args(kind).index(plain)]
    if kind in (int, float, str):
        return kind(plain)
    dtype = {"<f8": np.float64, "<i8": np.intp}[plain["dtype"]]
    return np.frombuffer(plain["data"], plain["dtype"]).reshape(plain["shape"]).astype(dtype)
