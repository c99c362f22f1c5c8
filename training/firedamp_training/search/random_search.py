"""Random search: what a search must beat at equal cost to have done anything."""

from numpy.random import Generator

from firedamp_training.search.run import Run, strategy


@strategy
def random_search(run: Run, rng: Generator, population: int) -> None:
    """Points drawn evenly from the box."""
    while run.progress < 1:
        run.evaluate(rng.random((population, run.dimensions)))
