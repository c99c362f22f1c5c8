"""Population searches behind one signature: `search(objective, bounds, *, budget, rng)`.

Equation and step numbers refer to the gas-content paper in `ga`, `sa` and `gasa`, and to the
outburst paper in `hho` and `phho`.
"""

from firedamp_training.search.ga import ga
from firedamp_training.search.gasa import gasa
from firedamp_training.search.hho import hho
from firedamp_training.search.phho import phho
from firedamp_training.search.pso import pso
from firedamp_training.search.run import Result, Search
from firedamp_training.search.sa import sa

SEARCHES: dict[str, Search] = {
    "gasa": gasa, "ga": ga, "sa": sa, "pso": pso, "hho": hho, "phho": phho,
}  # fmt: skip

__all__ = ["SEARCHES", "Result", "Search", "ga", "gasa", "hho", "phho", "pso", "sa"]
