"""How gas was measured: underground, or on a core drilled from the surface.

A core loses gas on its way up and reads low. So a cell says underground only if all of its words
are understood, while one word for a core is enough.
"""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache

from firedamp_models.domain.units import folded
from firedamp_models.messages import FiredampError


class Sampling(StrEnum):
    UNDERGROUND = "underground"
    CORE = "core"


# GB/T 23250 and AQ 1066 are the underground method, and DGC its usual instrument.
_UNDERGROUND = (
    r"井下|坑下|巷道|工作面|[顺穿]层|本煤层|dgc|gb/?t23250(-?\d{4})?|aq1066(-?\d{4})?"
    r"|under-?ground|in-?seam|in-?mine|cross-?(measure|strata)|u/?g(?![a-z])"
)
# GB/T 23249, AQ 1046 and GB/T 19559 are the methods for cores from the surface.
_SURFACE = (
    r"地勘|[地勘]探|勘[查察]|[普详精]查|补勘|地[面表]|井上|参数井|煤层气井|23249|aq1046|19559"
    r"|surface|explorat"
)
_CORING = r"[岩煤取钻][芯心]|cor(ed|es|e|ing)"  # from the surface, unless it says underground
_NEUTRAL = (
    r"煤矿|矿井|现场|生产|期间?|钻孔|打钻|钻屑|煤屑|煤样|样品|[取采]样|定点|密闭|保压|直接|间接|解吸"
    r"|实测|测[定试量压]|瓦斯|含量|压力|方[法式]|数据|装置|[法样孔的型]"
    r"|sampl(ed|es|e|ing)|measure(ments?|d)|(in)?direct|desorption|method|test|(bore|drill)?holes?"
    r"|cuttings|[-()\[\]【】,、.。:;/]"
)
_DENIAL = r"[非不未无否]|non|not"


@lru_cache(maxsize=1024)
def sampling_of(text: str) -> Sampling | None:
    """None where the text does not tell. 直接法 does not: both kinds are measured directly."""
    key = folded(text)
    if re.search(_SURFACE, key):
        return None if re.search(_DENIAL, key) else Sampling.CORE
    if re.search(_UNDERGROUND, key):
        rest = re.sub(f"{_UNDERGROUND}|{_CORING}|{_NEUTRAL}", "", key)
        return None if rest else Sampling.UNDERGROUND
    return Sampling.CORE if re.search(_CORING, key) and not re.search(_DENIAL, key) else None


def says_only_core(text: str) -> bool:
    """Every word in it is understood, so it says nothing else."""
    rest = re.sub(f"{_SURFACE}|{_CORING}|{_NEUTRAL}", "", folded(text))
    return not rest and sampling_of(text) is Sampling.CORE


def parse_sampling(text: str) -> Sampling:
    """For an option, which unlike a cell must be understood."""
    if sampling := sampling_of(text):
        return sampling
    raise FiredampError("unknown_sampling", text=text)


def states_sampling(cells: Iterable[str | None]) -> bool:
    """A column of 直接法 and 间接法 has the same header, and is about something else."""
    return any(map(sampling_of, filter(None, set(cells))))


def sampling_of_row(cells: Sequence[str | None], default: Sampling | None) -> Sampling | None:
    """From a row's cells in the columns that state sampling. `default` speaks for blank cells,
    but never makes an unknown word mean underground."""
    said = {sampling_of(cell) for cell in cells if cell}
    if Sampling.CORE in said:
        return Sampling.CORE
    if Sampling.UNDERGROUND in said:
        return Sampling.UNDERGROUND
    return None if said and default is Sampling.UNDERGROUND else default
