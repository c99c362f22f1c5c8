"""Typed objects as built-in values, and back. Only annotations say what is constructed."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

import numpy as np

Layout: TypeAlias = Mapping[type, Mapping[str, str]]  # for each class: stored key -> attribute
_hints = cache(get_type_hints)


def to_plain(value: Any, layout: Layout | None = None) -> Any:
    """Without a layout, keys are the attributes' own names."""
    if is_dataclass(value) and not isinstance(value, type):
        omitted = {f.name for f in fields(value) if f.metadata.get("omit_none")}
        return {
            key: to_plain(item, layout)
            for key, name in _keys(type(value), layout).items()
            if (item := getattr(value, name)) is not None or name not in omitted
        }
    if isinstance(value, np.ndarray):
        dtype = "<f8" if value.dtype.kind == "f" else "<i8"
        return {"dtype": dtype, "shape": list(value.shape), "data": value.astype(dtype).tobytes()}
    if isinstance(value, tuple | list):
        return [item if type(item) is str else to_plain(item, layout) for item in value]
    if isinstance(value, dict):
        return {key: to_plain(item, layout) for key, item in value.items()}
    if isinstance(value, Enum):
        return value.value
    return value.item() if isinstance(value, np.generic) else value


def from_plain(plain: Any, kind: Any, layout: Layout | None = None) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        if plain is None and NoneType in parts:
            return None
        fitting = (
            p for p in parts if not is_dataclass(p) or plain.keys() <= _keys(p, layout).keys()
        )
        return from_plain(plain, next(fitting), layout)
    if isinstance(kind, type) and is_dataclass(kind):
        names = {key: name for key, name in _keys(kind, layout).items() if key in plain}
        hints = _hints(kind)
        return kind(**{n: from_plain(plain[key], hints[n], layout) for key, n in names.items()})
    if origin is tuple and parts[0] is str:  # there may be a name for each of many rows
        return tuple(map(str, plain))
    if origin is tuple:
        return tuple(from_plain(item, parts[0], layout) for item in plain)
    if origin is dict:
        return {str(key): from_plain(item, parts[1], layout) for key, item in plain.items()}
    if origin is Literal:
        return parts[parts.index(plain)]
    if kind in (bool, int, float, str) or (isinstance(kind, type) and issubclass(kind, Enum)):
        return kind(plain)
    return as_array(plain)


def as_array(plain: Mapping[str, Any]) -> Any:
    dtype = {"<f8": np.float64, "<i8": np.intp}[plain["dtype"]]
    return np.frombuffer(plain["data"], plain["dtype"]).reshape(plain["shape"]).astype(dtype)


def _keys(kind: Any, layout: Layout | None) -> Mapping[str, str]:
    return layout[kind] if layout else {field.name: field.name for field in fields(kind)}
