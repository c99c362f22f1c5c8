"""Particle swarm optimisation, which both papers compare with and neither specifies."""

import numpy as np
from numpy.random import Generator

from firedamp_training.search.run import Run, strategy

INERTIA, ACCELERATION = 0.7298, 1.49618  # the usual constriction constants


@strategy
def pso(run: Run, rng: Generator, population: int) -> None:
    """Each particle is drawn to its own best point and to the swarm's."""
    particles = rng.random((population, run.dimensions))
    velocities = (rng.random(particles.shape) - particles) / 2
    own_best, own_values = particles.copy(), run.evaluate(particles)
    while run.progress < 1:
        own, social = ACCELERATION * rng.random((2, *particles.shape))
        velocities = (
            INERTIA * velocities + own * (own_best - particles) + social * (run.best - particles)
        )
        particles = np.clip(particles + velocities, 0, 1)
        values = run.evaluate(particles)
        better = values < own_values
        own_best[better], own_values[better] = particles[better], values[better]
