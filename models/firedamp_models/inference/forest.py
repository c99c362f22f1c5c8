"""miceforest's trees, as arrays."""

from dataclasses import dataclass

import numpy as np

from firedamp_models.arrays import Array, Indices, chunks


@dataclass(frozen=True, eq=False)
class Forest:
    """The trees that predict one factor from the others.

    Node i sends a row to `left[i]` if its `feature[i]` is at most `threshold[i]`, else to the
    node after that. A leaf sends every row to itself, so all trees walk in step.
    """

    factor: int
    depth: int
    roots: Indices
    feature: Indices
    threshold: Array
    left: Indices
    value: Array

    def predict(self, z: Array) -> Array:
        predictions = np.empty(len(z))
        for rows in chunks(len(z), len(self.roots)):
            block = z[rows]
            cells, starts = block.ravel(), np.arange(0, block.size, z.shape[1])[:, None]
            nodes = self.roots[None]
            for _ in range(self.depth):
                nodes = self.left[nodes] + (
                    cells[starts + self.feature[nodes]] > self.threshold[nodes]
                )
            predictions[rows] = self.value[nodes].sum(axis=1)
        return predictions
