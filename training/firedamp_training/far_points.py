"""Boreholes whose coordinates cannot be right, such as an easting without its zone number.

One such point would set the scale of the whole spatial term, and flatten the map.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from firedamp_models.arrays import Array
from firedamp_models.messages import Message
from firedamp_training.dataset import Dataset
from firedamp_training.table import Table

FEWEST_HOLES = 5  # to say where the others are
FAR = 10.0  # times the holes' typical distance from their median
LEAST_FAR_M = 2000.0  # a nearer hole is never taken for an error
ANOTHER_COALFIELD_M = 1e6  # a missing zone number or swapped axes move a point further than this


def far_points(dataset: Dataset) -> dict[int, float]:
    """By row: how far it lies from the middle of the boreholes.

    A few holes that lie together are another district, unless they are impossibly far off.
    """
    points = dataset.x[:, dataset.factors.coordinates]
    rows = np.flatnonzero(~np.isnan(points).any(axis=1))
    holes, hole_of = np.unique(points[rows], axis=0, return_inverse=True)
    if len(holes) < FEWEST_HOLES:
        return {}
    distance = np.hypot(*(holes - _lower_quantile(holes, 0.5)).T)
    third_neighbour = KDTree(holes).query(holes, [4])[0].ravel()
    alone = third_neighbour > max(FAR * _lower_quantile(distance, 0.8), LEAST_FAR_M)
    impossible = distance > max(FAR * _lower_quantile(distance, 0.5), ANOTHER_COALFIELD_M)
    far = (alone | impossible)[hole_of]
    return dict(zip(rows[far].tolist(), distance[hole_of][far].tolist(), strict=True))


def far_point_warnings(dataset: Dataset) -> list[Message]:
    names = [dataset.factors.names[j] for j in dataset.factors.coordinates]
    return [
        Message(
            "far_point",
            row=dataset.names[row],
            distance=distance / 1000,
            **dict(zip(names, dataset.x[row, dataset.factors.coordinates].tolist(), strict=True)),
        )
        for row, distance in far_points(dataset).items()
    ]


def without_far_points(table: Table) -> Table:
    """Their coordinates become gaps. The measurements stay, as evidence against clearing."""
    if not (rows := list(far_points(table.dataset))):
        return table
    frame, factors = table.frame.copy(), table.dataset.factors
    for name in (factors.names[j] for j in factors.coordinates):
        frame[name] = frame[name].mask(np.isin(np.arange(len(frame)), rows))
    exclusions = (*table.exclusions, *far_point_warnings(table.dataset))
    return without_far_points(replace(table, frame=frame, exclusions=exclusions))


def _lower_quantile(values: Array, share: float) -> Array:
    """One of the values, so that it never falls between two groups of them."""
    return np.quantile(values, share, axis=0, method="lower")
