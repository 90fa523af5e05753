"""Counts of identical rows, late entry and the filter."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from core import Gamma, InputError, Where, fit, read_table
from core.checks import resemblance, shape_tests

DATA = Path(__file__).parents[2] / "data" / "kinds"
TALLY = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [2.0, 1, 4, 3, 7, 9], "n": [3, 1, 0, 4, 2, 2]})


def test_counts_are_the_rows_repeated():
    counted, long = (
        fit(TALLY, "y ~ x", weights="n"),
        fit(TALLY.loc[TALLY.index.repeat(TALLY.n)], "y ~ x"),
    )
    assert counted.summary().equals(long.summary()) and counted.loo().elpd == long.loo().elpd
    assert "survey weights" in counted.notes[0]


def test_each_copy_of_a_blank_is_filled_by_itself():
    posterior = fit(TALLY.assign(y=TALLY.y.mask(TALLY.x == 4) + 0.5), "y ~ x", weights="n")
    (table,) = posterior.impute(1)
    assert table.y[3].nunique() == 4 and (table.n == 1).all()
    assert len(posterior.cells()) == 1 and np.isfinite(posterior.cell(3, "y").median())


@pytest.mark.parametrize(
    ("count", "message"),
    [
        (1.5, "row 1: .* Survey weights"),
        (-1, "row 1: .* below zero"),
        (None, "row 1"),
        (1e9, "add up"),
    ],
)
def test_a_count_that_is_none_is_refused(count, message):
    with pytest.raises(InputError, match=message):
        fit(TALLY.assign(n=[3, count, 1, 1, 1, 1]), "y ~ x", weights="n")


def test_late_entry_takes_the_unwatched_time_from_an_exponential():
    frame = pd.DataFrame({"y": [3, 5, 6, 9.0], "from": [1, 4, 0, 2], "seen": [1, 1, 0, 1]})
    posterior = fit(frame, "y ~ 1", "exponential", event="seen", entry="from", prior=Gamma(2, 1))
    found = posterior.summary().loc["rate"]
    assert found["mean"] == approx(
        stats.gamma(2 + 3, scale=1 / (1 + 16)).mean(), abs=4.5 * found.mcse
    )


def test_late_entry_with_blanks_and_its_checks():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": rng.normal(size=600), "entry": rng.uniform(0, 2, 600)})
    frame["y"] = np.exp(0.5 * frame.x + 0.6 * rng.normal(size=600))
    frame = frame.query("y > entry").reset_index(drop=True)
    right, wrong = (fit(frame, "y ~ x", "lognormal", entry=entry) for entry in ("entry", None))
    holed = frame.assign(x=frame.x.mask(frame.index < 8), y=frame.y.mask(frame.index == 9))
    blanks = fit(holed, "y ~ x", "lognormal", entry="entry", draws=1000)
    misses = [
        abs(p.parameter("Intercept").mean() / p.parameter("Intercept").sd())
        for p in (right, blanks, wrong)
    ]
    assert max(misses[:2]) < 3 < misses[2] and blanks.cell(9, "y").cdf(frame.entry[9]) == 0
    assert right.loo().passed and resemblance(right).passed and shape_tests(right).passed


def test_times_that_cannot_be_are_pointed_at():
    with pytest.raises(InputError, match="-4 is below zero"):
        fit(read_table(DATA / "negative_censored.csv"), "days ~ 1", "weibull", event="event")
    for entry, message in [
        (7, "'y', row 1: 5 is before .* 7"),
        (-1, "'from', row 1"),
        (None, "blank"),
    ]:
        with pytest.raises(InputError, match=message):
            fit({"y": [3, 5, 6], "from": [1, entry, 0]}, "y ~ 1", "weibull", entry="from")


def test_a_filter_is_the_fit_of_its_rows():
    days = pd.date_range("2021-03-01 15:00", periods=6, tz="Asia/Tokyo")
    frame = TALLY.assign(day=days, kind=["a", "a", "b", None, "a", "c"])
    last = (pd.Timestamp("2021-03-05") - pd.Timestamp(0)).days
    posterior = fit(frame, "y ~ 1", where=[Where("kind", ["a", "b"]), Where("day", upper=last)])
    assert posterior.summary().equals(fit(frame.iloc[[0, 1, 2, 4]], "y ~ 1").summary())
    assert "at most 2021-03-05 are used: 4 of 6. Of those left out, 1 have" in posterior.notes[0]
    with pytest.raises(InputError, match="no row where 'x' is at least 9"):
        fit(frame, "y ~ 1", where=Where("x", lower=9))
