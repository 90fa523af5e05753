"""Predictions for new rows that have blanks."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from core import fit
from tests.core.missing.support import DAY, OZONE, SOLAR, air, holed, nhanes, normals

# Of a chance, from 2,000 fillings and from parameters known to 1/√4,000.
TOLERANCE = 3 * np.hypot(0.5 / 2000**0.5, 0.5 / 4000**0.5)


def assert_normal(predictive, mean, sd):
    shares = np.array([[0.025], [0.3], [0.7], [0.975]])
    assert predictive.cdf(stats.norm.ppf(shares, mean, sd)) == approx(shares, abs=TOLERANCE)


@pytest.fixture(scope="module")
def exact():
    _, a, b, e, f = normals(4, 4000)
    frame = pd.DataFrame({"a": a, "b": b, "total": a + b + 0.05 * e, "y": 2 * a + 0.5 * f})
    return fit(frame, "y ~ a + b + total")


def test_blanks_in_complete_columns_follow_the_rest_of_the_row(exact):
    assert exact.exact
    assert_normal(exact.predict({"a": None, "b": 1, "total": 3}), 4, np.hypot(0.1, 0.5))
    assert_normal(exact.predict({"a": None, "b": None, "total": 1}), 1, (2 + 0.25) ** 0.5)
    assert_normal(exact.predict({"a": None, "b": None, "total": None}), 0, (4 + 0.25) ** 0.5)
    assert_normal(exact.predict_mean({"a": None, "b": None, "total": 1}), 1, 2**0.5)


def test_a_limit_in_a_new_row_is_used(exact):
    mean = exact.predict(pd.DataFrame({"a": [">1"], "b": [0.0], "total": [np.nan]})).mean()
    assert mean[0] == approx(2 * stats.truncnorm.mean(1, np.inf), abs=0.06)
    below = air().predict(pd.DataFrame([DAY | {OZONE: limit} for limit in ("<0.5", "<-3")]))
    assert below.median()[0] == approx(air().predict(DAY | {OZONE: 0.3}).median()[0], abs=0.2)
    assert np.isnan(below.median()[1]) and "leaves no value" in below.notes[1]


def test_a_skewed_column_and_its_near_copy():
    _, u, e, f, g = normals(4, 4000)
    a = np.exp(0.7 * u)
    frame = pd.DataFrame({"a": a, "b": a - 2 + 0.01 * e, "c": u + f, "y": u + 0.1 * g})
    posterior = fit(frame, "y ~ log(a) + b + c")
    assert_normal(posterior.predict({"a": None, "b": None, "c": 2}), 1, 0.51**0.5)
    # The copy alone pins the other down, even far out in its tail.
    lower, upper = posterior.predict(pd.DataFrame({"a": [None, 8], "b": 6, "c": 0})).interval()
    assert (lower[0], upper[0]) == approx((lower[1], upper[1]), abs=0.005)


@pytest.mark.parametrize("law", [stats.expon(), stats.nbinom(1, 0.2)])
def test_a_column_that_is_not_normal_and_its_near_copy(law):
    rng, e, f = normals(2, 1000)
    a = law.rvs(1000, random_state=rng)
    frame = pd.DataFrame({"a": a, "b": a - 2 + 0.001 * e, "y": a + 0.01 * f})
    points = np.array([[0.5], [1.5], [3.5]])
    found = fit(frame, "y ~ a + b").predict({"a": None, "b": None}).cdf(points)
    assert found[:, 0] == approx((a <= points).mean(axis=1), abs=TOLERANCE)


def test_blank_rows_in_a_total_are_independent_given_the_parameters(exact):
    rows = pd.DataFrame({"a": [None] * 4, "b": None, "total": None})
    assert_normal(exact.predict(rows).total(), 0, (4 * 4.25) ** 0.5)
    assert abs(np.corrcoef(exact.predict(rows).sample(2000).T)[0, 1]) < 0.1
    # Several values of one row share its unseen predictors.
    assert_normal(exact.predict(rows[:1]).total(3), 0, (9 * 4 + 3 * 0.25) ** 0.5)


def test_a_blank_is_marked_and_widens_the_interval():
    posterior = fit(pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}), "y ~ x")
    both = posterior.predict(pd.DataFrame({"x": [3, None]}))
    lower, upper = both.interval()
    assert np.isfinite(upper[1]) and upper[1] - lower[1] > upper[0] - lower[0]
    assert list(both.notes) == [1] and "'x'" in both.notes[1]


@pytest.mark.parametrize("fitted", [air, nhanes])
def test_a_row_does_not_depend_on_its_batch(fitted):
    rng, problem = np.random.default_rng(0), fitted().problem
    rows = problem.table.frame[list(problem.values)][:6].mask(rng.random((6, 3)) < 0.4)
    together = np.array(fitted().predict(rows).interval())
    for row in range(6):
        alone = fitted().predict(rows.iloc[[row], ::-1]).interval()
        assert np.concatenate(alone) == approx(together[:, row], rel=1e-7)


def test_a_blank_category_mixes_its_levels():
    rng, e = normals(1, 4000)
    group = rng.choice(["a", "b"], 4000, p=[0.8, 0.2])
    frame = pd.DataFrame({"g": group, "y": 10 * (group == "b") + e})
    assert fit(frame, "y ~ g").predict({"g": None}).sf(5)[0] == approx(0.2, abs=0.02)


def test_every_kind_of_answer_takes_blanks():
    posterior = fit(air().problem.table, air().problem.model.formula, prior={}, draws=1000)
    rows = pd.DataFrame([DAY, DAY | {OZONE: None, SOLAR: None}])
    for name in ("predict", "predict_prior", "plug_in", "predict_mean", "predict_typical"):
        lower, upper = getattr(posterior, name)(rows).interval()
        assert np.isfinite([lower, upper]).all() and upper[1] > lower[1]
    assert 0 < posterior.chance_above(80, rows).mean()[1] < 1
    assert 0.3 < posterior.compare(rows).chance_larger < 0.7
    assert posterior.predict(rows).maximum().median() > posterior.predict(rows).median().max()


def test_a_value_that_its_columns_family_rules_out_still_predicts():
    assert np.isfinite(air().predict(DAY | {OZONE: 0, SOLAR: None}).interval()).all()


def test_a_mean_that_does_not_exist_is_not_reported():
    rng, x = normals(1, 60)
    frame = pd.DataFrame({"x": x, "g": x > 0, "y": rng.poisson(np.exp(0.5 * x))})
    posterior = fit(frame, "y ~ x + g", "poisson", draws=1000)
    rows = pd.DataFrame({"x": [0, None, 0], "g": [True, True, None]})
    for answer in (posterior.predict(rows), posterior.predict_mean(rows)):
        assert np.isfinite(answer.mean()).tolist() == [True, False, True]
        assert np.isfinite(answer.median()).all()
    assert np.isinf(posterior.predict(rows).total().mean())


def test_a_fitted_rows_blank_is_integrated_out_without_its_outcome():
    rng, x, e = normals(2, 4000)
    frame = pd.DataFrame({"x": holed(x, rng, 0.01), "y": 2 * x + e})
    rows = np.flatnonzero(frame.x.isna())[:8]
    each = fit(frame, "y ~ x", draws=1000).fitted_rows.averaged(rows, 500, 16, seed=0)
    density = np.exp(each.logpdf(frame.y.to_numpy()[rows]))
    assert density.shape == (500, 8)
    assert density.mean(axis=0) == approx(stats.norm.pdf(frame.y[rows], 0, 5**0.5), abs=0.01)
