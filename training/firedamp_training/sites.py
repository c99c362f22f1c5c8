"""Boreholes that lie together, as several do at one measuring site underground.

Such holes predict one another far better than any ground between the sites. So they are held out
together, and the spacing of the boreholes is that of the sites.
"""

import numpy as np
from scipy.spatial import KDTree

from firedamp_models.arrays import Array, Indices
from firedamp_models.inference.drilled import Drilled

SITE_SHARE = 0.25  # of the spacing that the holes would have if they were spread evenly
WIDEST_SITE_M = 150.0
SCATTERED = 0.8  # sites per hole, above which none are grouped; random holes give 0.9


def sites_of(points: Array) -> Indices:
    """For each row, the first row of its site. A row with no location is a site of its own."""
    site, located = np.arange(len(points)), np.flatnonzero(~np.isnan(points).any(axis=1))
    if len(located) < 2 or not points.size:
        return site
    holes = np.unique(points[located], axis=0)
    area = 12 * np.sqrt(abs(np.linalg.det(np.cov(holes.T, bias=True))))  # exact for a rectangle
    tree = KDTree(points[located])
    firsts = _cluster(tree, min(SITE_SHARE * np.sqrt(area / len(holes)), WIDEST_SITE_M))
    if len(np.unique(firsts)) > SCATTERED * len(holes):
        firsts = _cluster(tree, 0.0)
    site[located] = located[firsts]
    return site


def _cluster(tree: KDTree, reach: float) -> Indices:
    """Each point that no site has taken yet starts one, and takes the free points within reach."""
    firsts = np.full(tree.n, -1)
    for first in range(tree.n):
        if firsts[first] < 0:
            near = np.array(tree.query_ball_point(tree.data[first], reach))
            firsts[near[firsts[near] < 0]] = first
    return firsts


def drilled_ground(points: Array) -> Drilled | None:
    """Ground is in domain within the distance at which nine sites in ten have a third neighbour:
    any gap among the holes is, and ground far outside them is not."""
    points = points[~np.isnan(points).any(axis=1)]
    sites = points[np.unique(sites_of(points))]
    if len(sites) < 2 or not sites.size:
        return None
    nearest, third = KDTree(sites).query(sites, [2, min(4, len(sites))])[0].T
    return Drilled(
        np.unique(points, axis=0), float(np.quantile(third, 0.9)), float(np.median(nearest))
    )
