"""Do gaps stand in for the label? Synthetic noise in which only outburst rows have them."""

import numpy as np

from firedamp_training import PhhoKelmClassifier


def blanking_shift(seed):
    rng = np.random.default_rng(seed)
    draw = (rng.normal, rng.uniform, rng.lognormal)[seed % 3]
    X, new, y = draw(size=(133, 5)), draw(size=(500, 5)), np.arange(133) < 62
    X[:, 2:][y[:, None] & (rng.random((133, 3)) < 0.6)] = np.nan
    model = PhhoKelmClassifier().fit(X, y)
    whole = model.predict_proba(new)[:, 1].mean()
    new[:, 2:] = np.nan
    return abs(model.predict_proba(new)[:, 1].mean() - whole)
