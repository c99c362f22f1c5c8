"""GASA: every generation of the genetic algorithm is annealed (section 2.1.1)."""

from numpy.random import Generator

from firedamp_training.search.ga import next_generation
from firedamp_training.search.run import Run, strategy
from firedamp_training.search.sa import anneal, start_temperature

CHAIN = 4  # L; the paper's 60 would spend a small budget on one generation


@strategy
def gasa(run: Run, rng: Generator, population: int) -> None:
    """A genetic algorithm whose children each run a short Metropolis chain."""
    members = rng.random((population, run.dimensions))  # step 1
    values = run.evaluate(members)
    hottest = start_temperature(values)
    while run.progress < 1:  # step 3
        members, values = next_generation(run, rng, members, values)  # step 4
        for _ in range(CHAIN):  # steps 5 to 9; cooling runs on across generations
            members, values = anneal(run, rng, members, values, hottest)
