"""The stored format of a predictor: its keys, and the attribute that each one fills.

An attribute can be renamed here alone. A change of the keys is a new format, and needs a migration.
"""

from firedamp_models.artifact.plain_data import Layout
from firedamp_models.inference.factors import Factor, Factors
from firedamp_models.inference.forest import Forest
from firedamp_models.inference.imputer import Donors, Gaussian, Imputer
from firedamp_models.inference.intervals import Intervals
from firedamp_models.inference.kelm import Kelm
from firedamp_models.inference.kernel import Kernel
from firedamp_models.inference.predictor import Cases, Classifier, Regressor

FORMAT_VERSION = 2


def _keys(same: str, **attributes: str) -> dict[str, str]:
    return {key: key for key in same.split()} | attributes


_PREDICTOR = _keys("imputer kelm extrapolation_slope cases")
LAYOUT: Layout = {
    Regressor: _PREDICTOR | _keys("intervals floor"),
    Classifier: _PREDICTOR | _keys("threshold"),
    Factors: _keys("each"),
    Factor: _keys("name low high typical side decimals levels"),
    Imputer: _keys(
        "factors mean scale gaussian donors blend forests forest_share sweeps range_ends"
    ),
    Gaussian: _keys("mean precision shifts"),
    Donors: _keys("numbers codes"),
    Forest: _keys("factor depth roots feature threshold left value"),
    Kelm: _keys("knots places effects kernel weights intercept"),
    Kernel: _keys("shape centres mismatch"),
    Cases: _keys("names x measured target relevance"),
    Intervals: _keys("estimates variances novelty sensitivity scores"),
}
