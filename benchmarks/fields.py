"""Synthetic gas fields whose truth is known everywhere. They test the map's logic, and are no
evidence of its accuracy in a mine."""

import numpy as np
import pandas as pd
import shapely

from firedamp.maps.options import NODES, MapOptions
from firedamp.maps.plan import Plan
from firedamp_models.artifact.card import Provenance
from firedamp_models.assessments.gas_map import GasMap
from firedamp_models.domain.fields import Task
from firedamp_models.domain.limits import STATUTE
from firedamp_training.config import CrossValidationConfig, TrainingConfig
from firedamp_training.table import Table
from firedamp_training.train import train

SIZE = np.array([4000.0, 3000.0])
ORIGIN = np.array([39_452_000.0, 3_621_000.0])  # Gauss-Krüger metres, in zone 39
OUTLINE = shapely.box(*ORIGIN, *(ORIGIN + SIZE))
WAVES = 200


class GasField:
    """Content rises down the dip, with swells that are drawn out along a random strike."""

    def __init__(self, seed, swell=1.5, noise=0.4):
        self.rng = rng = np.random.default_rng(seed)
        self.swell, self.noise = swell, noise
        turn = rng.uniform(0, 2 * np.pi)
        self._axes = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        self._waves = rng.standard_t(5, (2, 2, WAVES)) / [[450], [800]]
        self._phases = rng.uniform(0, 2 * np.pi, (2, WAVES))

    def _random(self, which, locations):
        """A Gaussian random field of unit variance, as a sum of waves."""
        angles = self._local(locations) @ self._waves[which] + self._phases[which]
        return np.cos(angles).sum(axis=1) * np.sqrt(2 / WAVES)

    def _local(self, locations):
        return (locations - ORIGIN - SIZE / 2) @ self._axes

    def depth(self, locations):
        return 550 + self._local(locations)[:, 0] / 10 + 30 * self._random(0, locations)

    def content(self, locations):
        trend = 6.5 + (self.depth(locations) - 550) / 55
        return np.maximum(trend + self.swell * self._random(1, locations), 0.5)

    def anywhere(self, count):
        return ORIGIN + self.rng.random((count, 2)) * SIZE

    def at_sites(self, sites, each):
        """Holes some 15 m apart, as they are drilled underground."""
        return np.repeat(self.anywhere(sites), each, 0) + self.rng.normal(0, 10, (sites * each, 2))

    def measure(self, locations, *, depth=False):
        content = self.content(locations) + self.rng.normal(0, self.noise, len(locations))
        columns = {"east_m": locations[:, 0], "north_m": locations[:, 1]}
        columns |= {"depth_m": self.depth(locations)} if depth else {}
        return pd.DataFrame(columns | {"gas_content_m3_t": content.clip(0.1)}).round(2)


def model_of(ledger, task=Task.GAS_CONTENT):
    target = task.target.name
    table = Table(task, ledger.drop(columns=target), ledger[target].to_numpy())
    names = Provenance(version="v1", source="synthetic", target=target)
    return train(table, TrainingConfig(), CrossValidationConfig(folds=0), names)[0]


def plan_of(model, boundary=OUTLINE, nodes=NODES):
    """Outside any structural zone, so that the one limit is 8 m³/t."""
    return Plan(GasMap(model, STATUTE, {}, zone=0), MapOptions(nodes=nodes), boundary)
