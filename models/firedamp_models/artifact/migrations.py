"""Each step turns one format's plain data into the next one's. Files are never rewritten."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from firedamp_models.artifact.layout import FORMAT_VERSION
from firedamp_models.artifact.plain_data import to_plain

Content: TypeAlias = dict[str, Any]  # "card", "predictor" and, from format 3, "measurements"


def migrate(content: Content, version: int) -> Content:
    for older in range(version, FORMAT_VERSION):
        _STEPS[older](content)
    return content


def _from_format_1(content: Content) -> None:
    card, predictor = content["card"], content["predictor"]
    card.setdefault("target", "outburst" if card["task"] == "outburst" else "gas_content_m3_t")
    predictor["extrapolation_slope"] = predictor.pop("climb")
    predictor["imputer"]["range_ends"] = predictor["imputer"].pop("reach")
    kelm, every_factor = predictor["kelm"], np.arange(len(card["factors"]))
    kelm["interactions"] = {key: kelm.pop(key) for key in ("kernel", "weights")}
    kelm["interactions"]["factors"] = to_plain(every_factor)
    if intervals := predictor.get("intervals"):
        intervals |= {"sensitivity": intervals.pop("sway"), "skew": [1, 1]}
        predictor["clearance"] = None


def _from_format_2(content: Content) -> None:
    """No row was auxiliary. With no list of measurements, a model takes its training rows'."""
    cases = content["predictor"]["cases"]
    cases["reference_rows"] = cases["target"]["shape"][0]


_STEPS: dict[int, Callable[[Content], None]] = {1: _from_format_1, 2: _from_format_2}
