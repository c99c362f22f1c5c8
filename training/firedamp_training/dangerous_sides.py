"""Whether a table contradicts what is known of danger, as it does when labels are swapped."""

import numpy as np
from scipy.stats import spearmanr

from firedamp_models.domain.fields import THICKNESS
from firedamp_models.domain.rules import RULE_FIELDS
from firedamp_training.dataset import Dataset

SIGNIFICANCE = 0.01
WEAKEST = 0.3  # mines pooled in one ledger can show a faint opposite trend, and rightly


def contradicted_sides(dataset: Dataset) -> list[str]:
    """The factors with which the target clearly falls as they grow more dangerous."""
    trends, opposed = [], []
    for factor, column in zip(dataset.factors.each, dataset.x.T, strict=True):
        x, y = column[~np.isnan(column)], dataset.y[~np.isnan(column)]
        if factor.side and factor.name != THICKNESS.name and np.ptp(x) and np.ptp(y):
            trend, chance = spearmanr(factor.side * x, y, alternative="less")
            trends.append(trend)
            if trend < -WEAKEST and chance < SIGNIFICANCE:
                opposed.append(factor.name)
    # Depth alone may run against the rest. A statutory index may not.
    statutory = any(field.name in opposed for field in RULE_FIELDS)
    return opposed if statutory or sum(trends) < 0 else []
