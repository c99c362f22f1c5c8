"""Fewer centres for the same function, as serving costs one kernel value for each."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from firedamp_models.arrays import Array
from firedamp_models.inference.kelm import KernelTerm
from firedamp_models.inference.kernel import Kernel

FEW_CENTRES = 64
MOST_KEPT = 0.6  # past this share of the centres, pruning would not pay


def pruned(kernel: Kernel, weights: Array, within: float) -> tuple[Kernel, Array]:
    """Project onto centres chosen one at a time, each where most of the function is left.

    This is a pivoted Cholesky factorisation. It stops when the root mean square of what is left
    at the old centres is `within`, and no value is off by more than four times that.
    """
    if len(weights) <= FEW_CENTRES:
        return kernel, weights
    centres, most = kernel.centres, int(MOST_KEPT * len(weights))
    left = np.zeros(len(weights))
    KernelTerm(np.arange(0), kernel, weights).add_to(left, centres)
    basis, variance = np.zeros((most, len(left))), np.ones(len(left))
    chosen, coefficients = list[int](), list[float]()
    for step in range(most + 1):
        if np.sqrt(np.mean(left**2)) <= within and np.abs(left).max() <= 4 * within:
            factor = basis[:step][:, chosen]
            new = solve_triangular(factor, coefficients) if step else np.zeros(0)
            return replace(kernel, centres=centres[chosen]), new
        at = int(np.argmax(np.abs(left) * (variance > 1e-7)))
        if step == most or variance[at] <= 1e-7:
            break
        column = kernel(centres[at : at + 1])[0] - basis[:step, at] @ basis[:step]
        basis[step] = column / np.sqrt(variance[at])
        chosen.append(at)
        coefficients.append(left[at] / np.sqrt(variance[at]))
        left -= coefficients[-1] * basis[step]
        variance -= basis[step] ** 2
    return kernel, weights
