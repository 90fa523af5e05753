"""Held-out rows that have a blank predictor."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple

import numpy as np

from ...arrays import CACHE_SIZED, Array, slices
from ...posterior import Posterior
from ...prediction.averaged import Averaged
from ...progress import report
from ..common import randomness
from ..scores import Scores, log_likelihood

FILLINGS, MORE_FILLINGS, MOST_FILLINGS = 600, 16_000, 2_000_000  # a row's, and all the rows'
FEWEST_REPEATS, MOST_DRAWS = 4, 1000
WORST_ERROR = 0.05  # of a row's log score, from averaging over its blanks


def averaged_over_blanks(
    posterior: Posterior, positions: Array
) -> Iterator[tuple[Array, Averaged, Array]]:
    """Some of the rows, their distributions given each draw of θ, and their log likelihoods.

    Each blank is drawn from its row's other predictors. A row whose outcome only rare fillings
    explain comes a second time, with more of them.
    """
    problem, rows, fillings = posterior.problem, np.arange(len(positions)), FILLINGS
    while len(rows):
        count, errors = min(fillings // FEWEST_REPEATS, MOST_DRAWS), np.empty(len(rows))
        width = fillings * (1 + problem.regression.coefficients // 8)
        for part in slices(len(rows), 4 * CACHE_SIZED // width):
            report("Checking the rows", part.start / len(rows))
            at = positions[rows[part]]
            parts = posterior.fitted_rows.averaged(at, count, fillings // count, posterior.seed)
            each, errors[part] = _steadied(log_likelihood(parts.each, problem.outcome.take(at)))
            yield rows[part], parts, each
        rows, before = rows[errors > WORST_ERROR], fillings
        wanted = 2 * fillings * np.fmax.reduce(errors / WORST_ERROR) ** 2
        fillings = int(min(wanted, MORE_FILLINGS, MOST_FILLINGS // max(len(rows), 1)))
        if not fillings >= 2 * before:
            return


def _steadied(logs: Array) -> tuple[Array, Array]:
    """Each draw's log likelihood, without the scatter that comes from averaging few fillings.

    Left in, that scatter would pass for the row's sway on the fit, and lower its score. Also
    gives the Monte Carlo error that it leaves in the log score.
    """
    peak = logs.max(axis=(0, 1))
    each = np.exp(logs - peak)
    means, noise = each.mean(axis=0), each.var(axis=0, ddof=1).mean(axis=0) / len(logs)
    real = np.sqrt(np.nan_to_num(1 - noise / means.var(axis=0, ddof=1)).clip(0, 1))
    error = np.nan_to_num(np.sqrt(noise / len(means)) / means.mean(axis=0))
    return peak + np.log(real * means + (1 - real) * means.mean(axis=0)), error


def blanks_explain(
    posterior: Posterior, complete: Scores, blank_rows: Array, levels: Iterable[float]
) -> bool:
    """Whether predictions that look off are fine once the rows with blanks join in, as imputed.

    If high outcomes tend to lose a predictor, the complete rows run low under a right model.
    """
    if not len(blank_rows):
        return False
    draws = posterior.completion.for_rows(blank_rows, 1, randomness(posterior, 1))
    imputed = Scores.of_completed(draws, blank_rows)
    both = Scores(*map(np.concatenate, zip(astuple(complete), astuple(imputed), strict=True)))
    return not both.breaks_balance() and not any(map(both.breaks_promise, levels))
