"""Leave-one-out against refitting without each row, and against R's loo."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

from core import (
    Beta,
    Candidates,
    Gamma,
    InputError,
    LogNormal,
    Normal,
    NormalInverseChiSquared,
    fit,
)
from core.checks.validation import leave_out
from core.checks.validation.psis import smoothed
from core.families import FAMILIES
from tests.core.groups.support import grouped, labelled_groups
from tests.core.support import example, fitted, simulated

ROADS = "accident_rate ~ daily_traffic + speed_limit + access_points_per_mile"
LINE = NormalInverseChiSquared(2, 3, {"Intercept": Normal(1, 4), "income": Normal(0.1, 0.2)})
PRESENCE = {"presence_probability": Beta(1, 1), "rate": Gamma(1, 0.1)}


def by_refitting(frame, formula, family, rows=None, **keywords):
    """Each row's log score and cdf, from a fit that never saw it."""
    scores, cdfs, outcome = [], [], formula.split(" ~")[0]
    for row in frame.index if rows is None else rows:
        future = fit(frame.drop(row), formula, family, **keywords).predict(frame.loc[[row]])
        seen = frame[keywords["event"]][row] if "event" in keywords else True
        scores.append(np.log((future.pdf if seen else future.sf)(frame[outcome][row])[0]))
        cdfs.append(future.cdf(frame[outcome][row])[0])
    return np.array(scores), np.array(cdfs)


@pytest.mark.parametrize(
    ("data", "formula", "family", "keywords"),
    [
        ("highway", ROADS, "normal", {}),
        ("highway", ROADS, "lognormal", {}),
        ("food_expenditure", "food ~ income", "normal", {"prior": LINE}),
        ("salamanders", "ec_a ~ 1", "zero_inflated_poisson", {"prior": PRESENCE}),
        ("poll", "against ~ 1", "poisson", {"prior": Gamma(1, 2), "exposure": "interviewed"}),
        ("poll", "in_favour ~ 1", "binomial", {"prior": Beta(2, 3), "trials": "decided"}),
        (
            "leukaemia",
            "remission_weeks ~ 1",
            "exponential",
            {"prior": Gamma(1, 9), "event": "relapsed"},
        ),
    ],
)
def test_an_exact_model_matches_refitting(data, formula, family, keywords):
    frame = example(data)
    found = fit(frame, formula, family, **keywords).loo()
    scores, cdfs = by_refitting(frame, formula, family, **keywords)
    assert found.method == "exact"
    assert found.pointwise == approx(scores, rel=1e-8)
    assert found.elpd == approx(scores.sum())
    assert found.se == approx(np.sqrt(len(scores)) * scores.std(ddof=1))
    if "normal" in family:
        assert found.pit == approx(cdfs)
        assert found.inside.share[1] == approx(np.mean(np.abs(cdfs - 0.5) < 0.4))


def test_a_cell_with_candidates_is_integrated_out():
    books, years = example("harry_potter"), (1999, 2000, 2001, 2002, 2003)
    cell = [Candidates(3, "year", years)]
    found = fit(books, "uk_pages ~ year", candidates=cell).loo().pointwise
    others = [0, 1, 2, 4, 5, 6]
    scores, _ = by_refitting(books, "uk_pages ~ year", "normal", others, candidates=cell)
    future = fit(books.drop(3), "uk_pages ~ year").predict({"year": years})
    assert found[others] == approx(scores)
    assert found[3] == approx(np.log(future.pdf(books.uk_pages[3]).mean()))


def test_smoothing_matches_r():
    # y <- c(-1.2, -0.4, 0, 0.3, 0.9, 2.5, 6); mu <- qnorm(ppoints(1000), mean(y), 1 / sqrt(7))
    # loo::loo(outer(mu, y, dnorm, log = TRUE), r_eff = rep(1, 7))$pointwise[, "elpd_loo"]
    expected = [-4.232978, -2.410189, -1.777313, -1.424847, -1.034582, -2.048010, -14.581496]
    y = np.array([-1.2, -0.4, 0, 0.3, 0.9, 2.5, 6])
    mu = stats.norm.ppf((np.arange(1000) + 0.5) / 1000, y.mean(), 7**-0.5)
    each = stats.norm.logpdf(y, mu[:, None])
    log_weights, trusted = smoothed(-each)
    assert special.logsumexp(each + log_weights, axis=0) == approx(expected, abs=1e-5)
    assert trusted.tolist() == [True] * 6 + [False]  # the last has k = 0.73


def test_a_sampled_censored_model_matches_r():
    # p <- 40,000 of this model's draws; ll <- sapply(1:42, function(i) {
    #   s <- exp(p[, 1] + p[, 2] * (d$treatment[i] == "control")); t <- d$remission_weeks[i]
    #   if (d$relapsed[i]) dweibull(t, p$shape, s, TRUE) else pweibull(t, p$shape, s, FALSE, TRUE)
    # }); loo::loo(ll, r_eff = rep(1, 42))
    trial = example("leukaemia")
    found = fit(trial, "remission_weeks ~ treatment", "weibull", event="relapsed").loo()
    # The Monte Carlo error of the sum is about 0.04 with 4,000 draws.
    assert (found.elpd, found.se) == approx((-109.5917, 9.3863), abs=0.18)


@pytest.mark.parametrize("family", ["student_t", "negative_binomial", "binomial", "weibull"])
def test_a_sampled_model_matches_refitting(family):
    frame, keywords = simulated(family, rows=30)
    posterior = fit(frame, "y ~ x", family, **keywords)
    found = posterior.loo().pointwise
    worst = np.argsort(found)[:3]
    scores, _ = by_refitting(frame, "y ~ x", family, worst, prior=posterior.prior, **keywords)
    assert found[worst] == approx(scores, abs=0.15)


def test_a_row_that_sways_the_fit_is_refitted():
    frame = pd.DataFrame({"x": range(12), "y": [2, 3, 1, 4, 2, 3, 2, 5, 3, 2, 4, 60]})
    prior = {"Intercept": Normal(1, 2), "x": Normal(0, 0.02)}
    found = fit(frame, "y ~ x", "poisson", prior=prior).loo()
    rest = fit(frame[:-1], "y ~ x", "poisson", prior=prior)
    in_sample = fit(frame, "y ~ x", "poisson", prior=prior).predict(frame[-1:]).pdf(60)[0]
    assert "fitted again" in found.notes[0]
    # So far out, the score rests on a refit's few largest draws.
    assert found.pointwise[-1] == approx(np.log(rest.predict(frame[-1:]).pdf(60)[0]), rel=0.15)
    assert found.pointwise[-1] < np.log(in_sample) - 20


def test_thinning_many_rows_changes_little(monkeypatch):
    posterior = fit(simulated("poisson", rows=1500)[0], "y ~ x", "poisson", exposure="n")
    whole = posterior.loo()
    monkeypatch.setattr(leave_out, "MOST_EVALUATIONS", 1)
    thinned = posterior.loo()
    assert "100 draws" in thinned.notes[0]
    assert thinned.elpd == approx(whole.elpd, abs=1)


def test_a_row_of_leverage_one_is_left_out_and_named():
    frame = pd.DataFrame({"g": list("aaaabbbbc"), "y": [1.0, 2, 4, 3, 7, 5, 6, 9, 4]})
    found = fit(frame, "y ~ g").loo()
    assert np.isnan(found.pointwise).tolist() == [False] * 8 + [True]
    assert found.elpd == approx(np.nansum(found.pointwise))
    assert "row 8" in found.notes[0]


@pytest.mark.parametrize("y", [[1.0], [1.0, 2.0], [1.0, np.nan]])
def test_too_few_rows_are_refused(y):
    with pytest.raises(InputError, match="rows"):
        fit(pd.DataFrame({"y": y}), "y ~ 1").loo()


def test_a_blank_outcome_has_no_score_and_changes_no_other():
    food = example("food_expenditure")
    found = fit(food.assign(food=food.food.mask(food.index == 0)), "food ~ income").loo()
    assert np.isnan(found.pointwise[0])
    assert found.pointwise[1:] == approx(fit(food[1:], "food ~ income").loo().pointwise)


def test_the_pit_of_small_counts_is_uniform_and_repeatable():
    counts = pd.DataFrame({"y": np.random.default_rng(0).poisson(0.5, 3000)})
    first, second = (fit(counts, "y ~ 1", "poisson").loo() for _ in range(2))
    assert stats.kstest(first.pit, "uniform").pvalue > 0.01
    assert np.array_equal(first.pit, second.pit)
    assert first.inside.share.to_numpy() == approx(first.inside.level, abs=0.03)
    assert first.histogram.rows.sum() == 3000


def test_the_pit_of_censored_times_is_uniform():
    times, watched = np.random.default_rng(0).exponential(3, (2, 3000))
    frame = pd.DataFrame({"t": np.minimum(times, watched), "seen": times < watched})
    found = fit(frame, "t ~ 1", "exponential", event="seen").loo()
    assert stats.kstest(found.pit, "uniform").pvalue > 0.01


@pytest.mark.parametrize("family", FAMILIES)
def test_quiet_on_a_right_model(family):
    assert fitted(family)[1].loo().passed


def test_fires_on_all_seasons_at_one_rate_and_on_skewed_spending():
    seasons = fit(example("hurricanes"), "named_storms ~ 1", "poisson").loo()
    assert not seasons.passed and "too narrow" in seasons.verdict
    assert not fit(example("food_engel"), "food_expenditure ~ 1").loo().passed


def test_a_group_effect_is_integrated_out_in_place_of_refitting():
    """With the intercept and the groups' spread all but known, each score is one integral."""
    counts = np.array([[40, 44], [3, 19], [0, 0], [9, 7], [150, 170], [12, 2]])
    frame = pd.DataFrame({"y": counts.ravel(), "g": np.repeat(list("abcdef"), 2)})
    prior = {"Intercept": Normal(2, 1e-3), "sd(Intercept | g)": LogNormal(1.5, 1e-3)}
    posterior = fit(frame, "y ~ 1 + (1 | g)", "poisson", prior=prior, draws=1000)
    effect = np.linspace(-10, 10, 8001)
    each = stats.poisson.pmf(counts[..., None], np.exp(2 + effect))
    weights = stats.norm.pdf(effect, 0, 1.5) * (effect[1] - effect[0])
    alone, together = np.log(each @ weights), np.log(each.prod(axis=1) @ weights)
    rows, groups = posterior.loo(), posterior.loo(by="g")
    assert rows.pointwise == approx((together[:, None] - alone[:, ::-1]).ravel(), abs=0.1)
    assert groups.pointwise == approx(alone.ravel(), abs=0.1)
    assert "fitted again" not in " ".join(rows.notes + groups.notes)


def test_nested_groups_are_held_out_whole_without_refitting():
    """With the sds all but known, the other batches say only where the intercept lies."""
    frame, sds = grouped("pastes"), (0.8, 1.3, 2.9)
    names = ["sigma", "sd(Intercept | batch)", "sd(Intercept | batch:cask)"]
    prior = {name: LogNormal(sd, 1e-3) for name, sd in zip(names, sds, strict=True)}
    prior["Intercept"] = Normal(60, 1e3)
    found = fit(frame, "strength ~ (1 | batch/cask)", prior=prior).loo(by="batch")
    others = (10 * frame.strength.mean() - frame.groupby("batch").strength.transform("mean")) / 9
    variance = 0.8**2 + 1.3**2 + 2.9**2 + (0.8**2 / 6 + 1.3**2 + 2.9**2 / 3) / 9
    assert found.method == leave_out.PSIS and not found.notes
    exact = stats.norm.logpdf(frame.strength, others, variance**0.5)
    # 2,000 draws of new effects leave each score with a standard error of up to 0.05.
    assert found.pointwise == approx(exact, abs=0.1)
    assert found.elpd == approx(exact.sum(), abs=0.6)


def test_groups_of_labels_are_held_out_as_a_refit_would_have_them():
    frame = labelled_groups()
    posterior, own = fit(frame, "label ~ x + (1 | g)", "categorical"), frame.g == 0
    rest = fit(frame[~own], "label ~ x + (1 | g)", "categorical", prior=posterior.prior)
    chances = rest.predict(frame[own]).pdf(pd.Categorical(frame.label).codes[own])
    found = posterior.loo(by="g")
    assert found.method == leave_out.PSIS
    assert found.pointwise[own] == approx(np.log(chances), abs=0.08)
