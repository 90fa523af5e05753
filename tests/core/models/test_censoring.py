"""Censoring by an event column, by bound columns and by cells."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, stats

from core import InputError, LogNormal, Normal, fit
from core.families import FAMILIES, Gaussian
from core.families.distribution import Truncated
from tests.core.support import example, simulated

LAWS = {
    "normal": lambda eta, sigma: stats.norm(eta, sigma),
    "lognormal": lambda eta, sigma: stats.lognorm(sigma, scale=np.exp(eta)),
    "student_t": lambda eta, sigma, df: stats.t(df, eta, sigma),
    "exponential": lambda eta: stats.expon(scale=np.exp(eta)),
    "weibull": lambda eta, shape: stats.weibull_min(shape, scale=np.exp(eta)),
    "gamma": lambda eta, shape: stats.gamma(shape, scale=np.exp(eta) / shape),
}
CONTINUOUS = list(LAWS)
TRIAL = example("leukaemia")


def blurred(family):
    """Values under 0.5, over 2 or from 1 to 1.25 are known only as such."""
    frame = simulated(family, 60)[0]
    ranges = [frame.y < 0.5, frame.y > 2, frame.y.between(1, 1.25)]
    return frame.assign(
        y=frame.y.mask(np.any(ranges, axis=0)),
        low=np.select(ranges, [-np.inf, 2, 1], frame.y),
        high=np.select(ranges, [0.5, np.inf, 1.25], frame.y),
    )


@pytest.mark.parametrize("family", CONTINUOUS)
def test_likelihood_of_left_right_and_interval_censoring(family):
    frame = blurred(family)
    posterior = fit(frame, "y ~ x", family, lower="low", upper="high", draws=20)
    seen, found = frame.y.notna(), posterior.problem.likelihood.value(posterior.distribution.theta)
    for value, (intercept, slope, *extras) in zip(found, posterior.draws.to_numpy(), strict=True):
        law = LAWS[family](intercept + slope * frame.x, *extras)
        chances = np.where(seen, law.pdf(frame.y), law.cdf(frame.high) - law.cdf(frame.low))
        assert value == approx(np.log(chances).sum())


@pytest.mark.parametrize("family", CONTINUOUS)
def test_every_way_to_state_censoring_agrees(family):
    frame = blurred(family).query("high != 1.25")
    side = np.select([frame.y.notna(), frame.low == 2], ["seen", "right"], "left")
    limit = frame.high.where(side == "left", frame.low)
    cells = [
        {"seen": y, "left": "<0.5", "right": ">2"}[s] for y, s in zip(frame.y, side, strict=True)
    ]
    ways = [
        (frame, {"lower": "low", "upper": "high"}),
        (frame.drop(columns="y").replace(np.inf, np.nan), {"lower": "low", "upper": "high"}),
        (frame.assign(y=frame.low.replace(-np.inf, np.nan)), {"lower": "y", "upper": "high"}),
        (frame.assign(y=limit, side=side), {"event": "side", "event_value": "seen"}),
        (frame.assign(y=pd.Series(cells, frame.index, dtype=object)), {}),
    ]
    first, *others = (fit(data, "y ~ x", family, **keywords).draws for data, keywords in ways)
    for draws in others:
        assert draws.to_numpy() == approx(first.to_numpy())


@pytest.mark.parametrize("family", CONTINUOUS)
def test_a_censored_cell_is_the_truncated_family_over_the_draws(family):
    frame = blurred(family)
    frame.loc[0, "y"] = (
        0.2 if FAMILIES[family].support.positive else -0.2
    )  # else 0 is taken as a floor
    posterior = fit(frame, "y ~ x", family, lower="low", upper="high", draws=200)
    intercept, slope, *extras = posterior.draws.to_numpy().T[: 2 + len(posterior.family.extras)]
    for row in frame[frame.y.isna()].drop_duplicates("high").itertuples():
        law, cell = LAWS[family](intercept + slope * row.x, *extras), posterior.cell(row.Index, "y")
        below = law.cdf(cell.ppf(0.3)) - law.cdf(row.low)
        assert np.mean(below / (law.cdf(row.high) - law.cdf(row.low))) == approx(0.3)
        assert row.low <= cell.sample(500).min() and cell.sample(500).max() <= row.high


def test_truncation_is_not_clipping():
    prior = {"Intercept": Normal(0, 1e-6), "sigma": LogNormal(1, 1e-6)}
    frame = pd.DataFrame({"y": [0.3, np.nan], "low": 0, "high": 2})
    cell = fit(frame, "y ~ 1", prior=prior, lower="low", upper="high").cell(1, "y")
    assert cell.mean() == approx([0.723], abs=5e-4)
    assert cell.sd() == approx(stats.truncnorm(0, 2).std(), abs=1e-5)


def test_a_range_far_out_in_the_tail():
    with np.errstate(all="ignore"):
        far = Truncated(Gaussian(0.0, 1.0), 30.0, 31.0)
        median = optimize.brentq(lambda y: far.cdf(y) - 0.5, 30, 31)
        assert [median, far.ppf(0.5)] == approx([stats.truncnorm(30, 31).median()] * 2)


def test_each_cell_keeps_its_own_limit():
    posterior = fit({"y": ["<0.5", "<2", "1.1", "3", "2.4", "0.9"]}, "y ~ 1", "lognormal")
    assert posterior.cell(0, "y").sample(999).max() < 0.5 < posterior.cell(1, "y").ppf(0.9) < 2


@pytest.mark.parametrize(("seen", "lost"), [(2, 1), ("dead", "alive"), (0, 1), (True, False)])
def test_event_codings_agree(seen, lost):
    recoded = TRIAL.assign(relapsed=TRIAL.relapsed.map({1: seen, 0: lost}))
    model = ("remission_weeks ~ treatment", "weibull")
    found = fit(recoded, *model, event="relapsed", event_value=seen)
    assert found.draws.equals(fit(TRIAL, *model, event="relapsed").draws)


def test_an_unclear_event_coding_is_asked_about_with_both_counts():
    with pytest.raises(InputError, match="'1' in 12 rows, '2' in 30 rows"):
        fit(
            TRIAL.eval("relapsed = relapsed + 1"),
            "remission_weeks ~ 1",
            "weibull",
            event="relapsed",
        )


@pytest.mark.parametrize("family", CONTINUOUS)
def test_an_arm_that_is_wholly_censored(family):
    trial = TRIAL.assign(relapsed=(TRIAL.treatment == "control").astype(int))
    posterior = fit(trial, "remission_weeks ~ treatment", family, event="relapsed")
    treated, control = posterior.predict({"treatment": ["6-MP", "control"]}).median()
    assert 4 < control < 12 and 30 < treated < 20_000
    assert any("prior" in note for note in posterior.notes)
