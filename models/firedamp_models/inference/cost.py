"""About how long rows take to answer on one core, from the steps that they need."""

from firedamp_models.inference.predictor import Classifier, Predictor
from firedamp_models.inference.sensitivity import STARTS, STEPS
from firedamp_models.inference.shapley import coalitions

# Seconds for each step.
KERNEL_CELL, CURVE, TREE_LEVEL, RESULT_CELL = 2e-9, 2e-8, 1e-8, 3e-7
COMPLETIONS = 5  # for each gap, on average over the rows that would clear and those that would not


def seconds_for(predictor: Predictor, rows: int, gappy: int, gaps: int, explained: bool) -> float:
    """`gappy` counts the rows that have gaps, and `gaps` their empty cells."""
    factors, imputer = len(predictor.factors), predictor.imputer
    score = KERNEL_CELL * predictor.cost + CURVE * factors
    walk = sum(len(forest.roots) * forest.depth for forest in imputer.forests) / factors
    fill = TREE_LEVEL * walk * imputer.sweeps + CURVE * factors * 3 + RESULT_CELL
    scores, donors = rows, gappy * len(imputer.donors.numbers) * 4
    if isinstance(predictor, Classifier):  # the worst case over gaps and over safer values
        searched = gappy if predictor.is_monotone else rows
        search = STARTS + 2 * STEPS * factors if predictor.kelm.terms else 1
        scores += 7 * gappy + STEPS * gaps + searched * search
    else:  # a row that would clear is asked again for the values that its gaps could have
        scores += COMPLETIONS * gaps
    if explained:
        scores += rows * len(coalitions(factors, predictor.cost).members) + STEPS * gaps
        asked = STEPS * gaps * (gaps > gappy)  # each value of a gap, with the others filled anew
        scores += 7 * asked * isinstance(predictor, Classifier)
        donors += asked * len(imputer.donors.numbers) * 4
        gaps += asked * (gaps - gappy) // max(gappy, 1)
    cells = rows * (3 + 4 * factors * explained)
    return scores * score + gaps * fill + donors * KERNEL_CELL + cells * RESULT_CELL
