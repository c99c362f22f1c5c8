"""Units as people write them, and their conversion to each field's own."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from firedamp_models.domain.fields import PRESSURE, Field

ATMOSPHERE_MPA = 0.1  # rounded down, so that a converted pressure errs toward danger

_BY_WEIGHT: dict[str, float] = {"kgm": 1, "kgm1": 1, "千克米": 1, "公斤米": 1}
_BY_VOLUME: dict[str, float] = {"lm": 1, "lm1": 1, "升米": 1}
SCALES: dict[str, dict[str, float]] = {
    "MPa": {"mpa": 1, "兆帕": 1, "kpa": 1e-3, "千帕": 1e-3, "pa": 1e-6, "bar": 0.1,
            "psi": 0.00689475729, "atm": 0.101325, "kgfcm2": 0.0980665},
    "m³/t": {"m3t": 1, "m3ton": 1, "m3tonne": 1, "mlg": 1, "cm3g": 1, "ccg": 1, "立方米吨": 1,
             "scfton": 1 / 32.04, "scft": 1 / 32.04, "ft3ton": 1 / 32.04},
    "m": {"m": 1, "米": 1, "metres": 1, "meters": 1, "cm": 0.01, "mm": 0.001, "km": 1000,
          "ft": 0.3048, "feet": 0.3048},
    "%": {"%": 1, "pct": 1, "percent": 1, "fraction": 100, "小数": 100},
    "°": {"°": 1, "度": 1, "deg": 1, "degrees": 1},
    "m³": {"m3": 1, "立方米": 1, "万m3": 1e4, "万立方米": 1e4, "104m3": 1e4},
    "t": {"t": 1, "吨": 1, "万t": 1e4, "万吨": 1e4, "kt": 1000, "td": 1, "吨天": 1},
    "d": {"d": 1, "天": 1, "days": 1},
    "mmHg": {"mmhg": 1, "毫米汞柱": 1},
    "Pa": {"pa": 1, "帕": 1, "kpa": 1000, "mmh2o": 10, "毫米水柱": 10},  # rounded toward danger
    "mL/(g·min^½)": {f"{ml}gmin{half}": 1 for ml in ("ml", "cm3")
                     for half in ("", "12", "1⁄2", "05")},
    "kg/m": _BY_WEIGHT,
    "L/m": _BY_VOLUME,
    "kg/m, L/m": _BY_WEIGHT | _BY_VOLUME | {"kgmlm": 1},
    "L/min": {"lmin": 1, "lmin1": 1, "升分": 1, "lminm": 1, "mlmin": 1e-3, "m3min": 1000},
    "1/MPa": {"1mpa": 1, "mpa1": 1, "mpa": 1, "1kpa": 1000, "kpa1": 1000},
    "t/m³": {"tm3": 1, "gcm3": 1, "gml": 1, "kgm3": 1e-3},
    "": dict.fromkeys(["无量纲", "dimensionless", "1", "是否", "有无", "yesno", "yn", "01", "10",
                       "15", "iv", "类", "次", "个"], 1),
}  # fmt: skip
_ABSOLUTE = re.compile(r"绝对压力|绝对|绝压|absolute|abs|(?<=pa)a$|(?<=psi)a$|(?<=bar)a$")
_GAUGE = re.compile(r"表压|相对压力|相对|gauge|(?<=pa)g$|(?<=psi)g$|(?<=bar)g$")


class Conversion(NamedTuple):
    """field value = written value × scale + offset"""

    scale: float = 1.0
    offset: float = 0.0


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """Text with no regard to width, case, spacing or the many triangles that stand for Δ."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("△", "δ").replace("∆", "δ")
    return re.sub(r"[\s_\u200b\ufeff]+", "", plain)


@lru_cache(maxsize=4096)
def _unit_key(unit: str) -> str:
    return re.sub(r"(?<=[tg])\^?[-−]1|[-−—~·•⋅.*^/,:()\[\]【】]|单位|^in(?=.)", "", folded(unit))


def conversion(field: Field, unit: str) -> Conversion | None:
    """None for a unit that is unknown, or not one of this field's."""
    is_pressure = field.unit == PRESSURE.unit
    key = _scale_key(unit) if is_pressure else _unit_key(unit)
    scale = SCALES[field.unit].get(key) if key else 1.0
    absolute = is_pressure and _ABSOLUTE.search(_unit_key(unit))
    return None if scale is None else Conversion(scale, -ATMOSPHERE_MPA if absolute else 0.0)


def states_scale(field: Field, unit: str) -> bool:
    """kPa does; 表压 alone, or nothing, leaves it open."""
    return bool(field.unit) and _scale_key(unit) in SCALES[field.unit]


@lru_cache(maxsize=4096)
def _scale_key(unit: str) -> str:
    return _GAUGE.sub("", _ABSOLUTE.sub("", _unit_key(unit)))


def is_unit(text: str) -> bool:
    key = _scale_key(text)
    known = any(key in scales for scales in SCALES.values()) and not key.isdigit() and key != "iv"
    in_brackets = r"[(\[](?!\d[\d.]+.$).*[)\]]"  # (1) may be a unit, but (600) is an estimate
    return known or re.fullmatch(f"{in_brackets}|°|单位|units?", folded(text)) is not None
