"""The stored format of a model's arrays: the keys, and the attribute that each one fills.

An attribute can be renamed here alone. A change of the keys is a new format, and needs a migration.
"""

from firedamp_models.artifact.plain_data import Layout
from firedamp_models.domain.measurements import Measurements
from firedamp_models.inference.auxiliary import AuxiliaryTrend, UnsampledSeams
from firedamp_models.inference.drilled import Drilled
from firedamp_models.inference.factors import Factor, Factors
from firedamp_models.inference.forest import Forest
from firedamp_models.inference.imputer import Donors, Gaussian, Imputer
from firedamp_models.inference.intervals import Clearance, Intervals
from firedamp_models.inference.kelm import Kelm, KernelTerm, LevelSlopes, SpatialTerm
from firedamp_models.inference.kernel import Kernel
from firedamp_models.inference.predictor import Cases, Classifier, Regressor

FORMAT_VERSION = 3


def _keys(same: str, **attributes: str) -> dict[str, str]:
    return {key: key for key in same.split()} | attributes


_PREDICTOR = _keys("imputer kelm extrapolation_slope cases")
LAYOUT: Layout = {
    Regressor: _PREDICTOR | _keys("intervals floor clearance trend unsampled"),
    Classifier: _PREDICTOR | _keys("threshold"),
    Factors: _keys("each"),
    Factor: _keys("name low high typical side decimals levels is_coordinate"),
    Imputer: _keys(
        "factors mean scale gaussian donors blend forests forest_share sweeps range_ends drilled"
        " narrowing"
    ),
    Gaussian: _keys("mean precision shifts"),
    Donors: _keys("numbers codes gaps"),
    Forest: _keys("factor depth roots feature threshold left value"),
    Drilled: _keys("holes radius spacing"),
    Kelm: _keys("knots places effects intercept interactions level_slopes spatial output"),
    KernelTerm: _keys("factors kernel weights"),
    SpatialTerm: _keys("factors kernel weights origin projection trend nugget"),
    LevelSlopes: _keys("category factor centre slopes"),
    Kernel: _keys("shape centres mismatch"),
    Cases: _keys("names x measured target relevance reference_rows"),
    Intervals: _keys("estimates variances novelty sensitivity skew scores"),
    Clearance: _keys("measured estimates scales"),
    AuxiliaryTrend: _keys("factors kelm columns codes"),
    UnsampledSeams: _keys("columns doubts"),
    Measurements: _keys(
        "sources labels mines seams boreholes depth elevation east north content pressure zone"
        " event censored"
    ),
}
