"""A median and an interval for many new rows, against drawing 4,000 values a row.

Also one row's interval and 200-point density, which is what a slider waits for.
"""

import sys

import numpy as np
import pandas as pd

from core import Posterior, fit
from core.arrays import Array, slices
from core.families import FAMILIES

from .measuring import made_up, megabytes, seconds

LEVELS = np.array([[0.025], [0.5], [0.975]])
DRAWN_ROWS, CHECKED_ROWS = 1000, 50  # the slow ways take the same time for every row


def summarised(posterior: Posterior, new: pd.DataFrame) -> Array:
    future = posterior.predict(new)
    lower, upper = future.interval()
    return np.array([lower, future.median(), upper])


def by_drawing(posterior: Posterior, new: pd.DataFrame) -> None:
    fitted, rng = posterior.distribution, np.random.default_rng(0)
    rows = posterior.prediction(new).rows(np.arange(len(new)))
    for block in slices(len(rows), 16):
        given = fitted.regression.given(fitted.theta, rows.take(block))
        values = given.sample(rng, (len(fitted.theta), len(rows.take(block))))
        np.quantile(values.T.copy(), LEVELS, axis=1)


def errors(posterior: Posterior, new: pd.DataFrame) -> tuple[float, float]:
    """Against the mixture over all the draws: in widths of the interval, and in probability."""
    future, found = posterior.predict(new), summarised(posterior, new)
    full = posterior.distribution.mixed(posterior.prediction(new).rows(np.arange(len(new))))
    with np.errstate(all="ignore"):
        exact = full.ppf(np.tile(LEVELS, len(new)))
        gaps = np.abs(found - exact) / np.maximum(exact[2] - exact[0], full.discrete)
        return gaps.max(), np.abs(future.cdf(found) - full.cdf(found)).max()


def one_row(posterior: Posterior, new: pd.DataFrame) -> None:
    future = posterior.predict(new.head(1))
    future.pdf(np.linspace(*future.interval(), 200).round(0 if future.discrete else 9))


def measure(family: str, fitted_rows: int, rows: int) -> dict[str, float]:
    frame, keywords = made_up(family, fitted_rows, 3)
    posterior = fit(frame, prior={}, **keywords)  # independent priors, so that it is sampled
    new = made_up(family, rows, 3, seed=1)[0]
    spent = seconds(lambda: summarised(posterior, new))
    drawing = seconds(lambda: by_drawing(posterior, new.head(DRAWN_ROWS))) / min(rows, DRAWN_ROWS)
    in_widths, in_chance = errors(posterior, new.head(CHECKED_ROWS))
    return {
        "seconds": spent,
        "of drawing": spent / rows / drawing,
        "MB": megabytes(lambda: posterior.predict(new).median()),
        "error, % of width": 100 * in_widths,
        "error in cdf": in_chance,
        "one row, ms": 1e3 * seconds(lambda: one_row(posterior, new), 5),
    }


def main(rows: int = 5_000) -> None:
    # A fit to few rows is less sure, so its new rows need finer rules.
    for fitted_rows, new_rows in [(500, rows), (100, rows // 10), (40, rows // 10)]:
        table = pd.DataFrame({name: measure(name, fitted_rows, new_rows) for name in FAMILIES}).T
        print(f"\n{new_rows:,} new rows from a fit to {fitted_rows}")
        print(table.to_string(float_format="{:.3g}".format), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
