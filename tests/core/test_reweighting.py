"""A preview's posterior, against the closed form and against fitting again."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import Beta, Gamma, LogNormal, Normal, NormalInverseChiSquared, Reweighting, fit
from tests.core.support import example


@pytest.mark.parametrize(("mean", "sd"), [(0.1, 1), (0.3, 0.1), (1.5, 0.1), (0.4, 0.01)])
def test_a_normal_mean_moves_as_the_closed_form_does_however_far(mean, sd):
    y = np.random.default_rng(0).normal(size=100)
    known = {"sigma": LogNormal(1, 1e-3)}
    first = fit(pd.DataFrame({"y": y}), "y ~ 1", prior=known | {"Intercept": Normal(0, 10)})
    found = Reweighting(first).under(known | {"Intercept": Normal(mean, sd)}).parameter("Intercept")
    precision = len(y) + sd**-2
    exact = (y.sum() + mean / sd**2) / precision
    # The draws' variance is known to about 4%, and so then is the length of the move.
    assert found.mean()[0] == approx(exact, abs=0.01 + 0.1 * abs(exact - y.mean()))
    assert found.sd()[0] == approx(precision**-0.5, rel=0.15)


def test_a_new_group_follows_the_prior_of_the_groups_spread():
    formula, new = "reaction_ms ~ day + (1 | subject)", {"day": 5}
    prior = {"sd(Intercept | subject)": Gamma(20, 20 / 70)}
    first, again = (fit(example("sleep_study"), formula, prior=p) for p in (None, prior))
    before, rough, after = (
        p.predict(new).sd()[0] for p in (first, Reweighting(first).under(prior), again)
    )
    assert abs(rough - after) < (after - before) / 4


def test_a_series_follows_the_prior_of_its_level():
    seasons, formula = example("hurricanes")[-60:], "named_storms ~ series(year)"
    prior = {"level_share": Beta(8, 8)}
    first, again = (fit(seasons, formula, prior=p) for p in (None, prior))
    before, rough, after = (
        np.ptp(p.forecast(20).interval(), axis=0)[-1]
        for p in (first, Reweighting(first).under(prior), again)
    )
    assert 1.05 * before < rough < after  # its few settings can take it only part of the way


def test_the_rate_of_a_series_of_counts_follows_the_least_move():
    first = fit(example("hurricanes")[-60:], "named_storms ~ series(year)")
    rate = first.trend()
    drawn = first.parts().query("part == 'trend'")[list(rate)]
    assert rate.to_numpy() == approx(drawn.to_numpy(), rel=0.03)  # of the same draws
    moved = Reweighting(first).under({"level_share": Beta(0.61, 0.39)}).trend()
    assert 0 < (moved - rate)["median"].abs().max() < 0.1


@pytest.mark.parametrize("first", ["reference", (78, 0.5)])
def test_a_conjugate_prior_at_odds_with_the_data_moves_the_mean_and_widens_the_spread(first):
    def prior(guess, sd):
        slope = {"Intercept": Normal(guess, sd, centred=True), "ozone_ppb": Normal(0, 1)}
        return NormalInverseChiSquared(coefficients=slope, sigma=7, df=2)

    air, new = example("air_quality"), {"ozone_ppb": 40}
    first, again = (
        fit(air, "temperature_f ~ ozone_ppb", prior=p)
        for p in (first if first == "reference" else prior(*first), prior(60, 0.5))
    )
    rough = Reweighting(first).under(prior(60, 0.5))
    before, rough, after = (np.ravel(p.predict(new).interval()) for p in (first, rough, again))
    assert not first.exact and np.abs(rough - after).max() < np.abs(after - before).max() / 10


def test_a_series_follows_a_firm_prior_to_where_none_of_its_settings_lay():
    months, formula = example("air_passengers")[:72], "passengers ~ series(month)"
    priors = {"level_share": Beta(160, 40)}, {"level_share": Beta(80, 120)}
    first, again = (fit(months, formula, prior=prior) for prior in priors)
    rough = Reweighting(first).under(priors[1])
    assert rough.parameter("level_share").mean() == approx(
        again.parameter("level_share").mean(), abs=0.035
    )  # the prior's standard deviation
    widths = [np.ptp(p.forecast(6).interval(), axis=0)[-1] for p in (first, rough, again)]
    assert abs(widths[1] - widths[2]) < abs(widths[0] - widths[2]) / 2
