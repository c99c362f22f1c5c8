"""A clean DataFrame in, a fitted and validated model out."""

from firedamp_training.estimators import GasaKelmRegressor, MiceForestImputer, PhhoKelmClassifier

__all__ = ["GasaKelmRegressor", "MiceForestImputer", "PhhoKelmClassifier"]
