"""Columns that hold one of a few values, and the words that ledgers use for each."""

import re
from enum import StrEnum
from functools import lru_cache

from firedamp_models.domain.roles import Role
from firedamp_models.domain.units import folded


class Stage(StrEnum):
    PREDICTION = "prediction"
    MEASURE = "measure"
    CHECK = "check"
    ADVANCE = "advance"
    REGIONAL_MEASURE = "regional_measure"
    REGIONAL_CHECK = "regional_check"


class FaceType(StrEnum):
    HEADING = "heading"
    LONGWALL = "longwall"
    CROSSCUT = "crosscut"


class RegionalMeasure(StrEnum):
    PANEL = "panel"
    STRIP_CROSS_STRATA = "strip_cross_strata"
    STRIP_IN_SEAM = "strip_in_seam"
    STRIP_DIRECTIONAL = "strip_directional"
    CROSSCUT = "crosscut"
    PROTECTIVE_LAYER = "protective_layer"


_DRAINING, _GAS = "(钻孔)?(预抽)?", "(煤层)?(瓦斯|预抽)?(区域)?((防突)?措施)?"
_STRIP = f"{_DRAINING}(煤巷)?条带{_GAS}"
CHOICES: dict[Role, dict[StrEnum, str]] = {
    Role.STAGE: {
        Stage.PREDICTION: r"(工作面|日常|循环)?(突出)?(危险性)?(预测|预报){1,2}|区域验证|predict",
        Stage.MEASURE: r"(执行|实施|采取)?(局部|工作面)?(防突)?措施孔?|(超前)?(排放|卸压)(钻?孔)?"
        r"|超前钻孔|localmeasure",
        Stage.CHECK: r"(局部|工作面)?(防突)?(措施)?(效检|效果检验|检验|校检)|effectcheck",
        Stage.ADVANCE: r"进尺|掘进|推进|回采|验收",
        Stage.REGIONAL_MEASURE: r"(执行|实施|采取|补充)?区域((防突)?措施|预抽)",
        Stage.REGIONAL_CHECK: r"区域(防突)?(措施)?(效检|效果检验|检验)",
    },
    Role.FACE_TYPE: {
        FaceType.HEADING: r"(煤巷)?(掘进|综掘|炮掘)(工作)?面?|煤巷|roadway",
        FaceType.LONGWALL: r"(回采|采煤|综采|综放|炮采)(工作)?面?",
        FaceType.CROSSCUT: r"(井巷|石门)?揭煤(工作)?面?|石门|cross-cut",
    },
    Role.MEASURE: {
        RegionalMeasure.PANEL: f"(穿层|顺层)?{_DRAINING}(区段|回采区域|工作面){_GAS}",
        RegionalMeasure.STRIP_CROSS_STRATA: f"穿层{_STRIP}",
        RegionalMeasure.STRIP_IN_SEAM: f"顺层{_STRIP}",
        RegionalMeasure.STRIP_DIRECTIONAL: f"定向长?{_STRIP}",
        RegionalMeasure.CROSSCUT: f"(穿层)?{_DRAINING}(井巷|石门)?揭煤(区域)?{_GAS}|石门|cross-cut",
        RegionalMeasure.PROTECTIVE_LAYER: r"(开采)?[上下]?保护层(开采)?",
    },
}


@lru_cache(maxsize=1024)
def choice_of(role: Role, cell: object) -> StrEnum | None:
    text = folded(str(cell))
    return next(
        (
            choice
            for choice, words in CHOICES[role].items()
            if text == folded(choice) or re.fullmatch(words, text)
        ),
        None,
    )
