"""Every family with holes, awkward tables, the user's settings, and data not missing at random."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks.missing_data import ODDS_RATIO, SCENARIOS, estimates, simulate
from core import InputError, Normal, Reference, fit
from core.families import FAMILIES
from core.fitting import solve
from core.inference.samplers import gibbs
from core.inference.samplers.gibbs import Gibbs
from core.missingness import column_models, resolved
from core.models.joint.equation import IS_BLANK
from core.models.problem import prepare
from tests.core.missing.support import OZONE, SOLAR, WARMTH, air, holed, normals
from tests.core.support import SIGMAS, assert_moments, example, simulated

QUICK = {"draws": 1000}


def assert_same(first, second, scale=1):
    first, second = first.summary(), second.summary()
    gaps = (first["mean"].to_numpy() - scale * second["mean"].to_numpy()) / first.mcse
    assert gaps.abs().max() < SIGMAS * 2**0.5


@pytest.mark.parametrize("auxiliary", [(), ("a",)])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_takes_holes_everywhere(family, auxiliary):
    (full, keywords), (rng, e) = simulated(family, 400, slope=1.2), normals(1, 400, seed=1)
    frame = full.assign(
        a=holed(full.x + e, rng, 0.1), x=holed(full.x, rng), y=holed(full.y, rng, 0.1)
    )
    if auxiliary and family in ("beta", "hurdle_gamma", "hurdle_lognormal"):
        with pytest.raises(InputError, match="not with auxiliary columns"):
            fit(frame, "y ~ x", family, auxiliary=auxiliary)
        frame["y"] = full.y
        (table,) = fit(frame, "y ~ x", family, auxiliary=auxiliary, **QUICK).impute(1)
        assert table.x.notna().all()
        return
    posterior = fit(frame, "y ~ x", family, auxiliary=auxiliary, **keywords, **QUICK)
    slope = posterior.summary().loc["1:x" if family == "categorical" else "x"]
    assert slope["mean"] == approx(1.2, abs=min(3.5 * slope["sd"], 0.4))
    complete = fit(full, "y ~ x", family, **keywords).parameter(slope.name).mean()[0]
    assert slope["mean"] == approx(complete, rel=0.25)
    (table,) = posterior.impute(1)
    assert table[["x", "y", *auxiliary]].notna().all(axis=None)
    assert not FAMILIES[family].support.discrete or (table.y % 1 == 0).all()
    assert np.isfinite(posterior.cell(frame.y.isna().idxmax(), "y").interval()).all()


@pytest.mark.parametrize("name", ["linear", "curved", "category"])
def test_blanks_that_follow_the_outcome_bias_dropped_rows_only(name):
    full, frame = simulate(name, 0, rows=2000)
    truth = np.array(list(SCENARIOS[name].truth.values()))
    for data, unbiased in ((frame, True), (frame.dropna(), False)):
        mean, lower, upper = estimates(name, data, full[:50]).T
        assert (np.abs(mean - truth) < 0.85 * (upper - lower)).all() == unbiased


def test_a_skewed_predictor_with_a_short_tail_keeps_its_slope():
    """As a log-normal, its imputations reach so far that the slope falls by a seventh."""
    rng, e = normals(1, 1500)
    x = rng.exponential(size=1500)
    frame = pd.DataFrame(
        {"x": pd.Series(x).mask(rng.logistic(size=1500) < x + e - 1.5), "y": x + e}
    )
    slope = fit(frame, "y ~ x", draws=200).summary().loc["x"]
    assert slope["mean"] == approx(1, abs=2.5 * slope["sd"]) and slope["sd"] < 0.05


def test_the_true_odds_ratio_removes_the_bias():
    full, frame = simulate("not at random", 0, rows=2000)
    stated = ("x", ODDS_RATIO ** frame.x.std(ddof=0))
    for settings, unbiased in (({"not_at_random": stated}, True), ({}, False)):
        mean, lower, upper = estimates("not at random", frame, full[:50], **settings).T
        assert (np.abs(mean - [1, 1, 0.5]) < 0.85 * (upper - lower)).all() == unbiased


def test_the_odds_of_a_blank_start_near_their_posterior():
    """From the complete rows they would start at no chance of one, which outlasts the warm-up."""
    frame = simulate("not at random", 0)[1]
    run = fit(frame, "y ~ x + z", not_at_random=("x", 3), **QUICK).distribution.run
    start = Gibbs(run.joint, 8, 40, np.random.default_rng(0)).updates[IS_BLANK].theta
    assert start[:, 0].mean() == approx(run.theta[IS_BLANK][:, 0].mean(), abs=1)


def test_an_outcome_that_hides_its_large_values():
    rng, y = normals(1, 2000)
    frame = pd.DataFrame({"y": pd.Series(y).mask(rng.logistic(size=2000) < y - 0.5)})
    found = fit(frame, "y ~ 1", not_at_random=("y", np.e ** frame.y.std()), **QUICK).summary()
    assert frame.y.mean() < -0.25
    assert found["mean"].Intercept == approx(0, abs=3 * found["sd"].Intercept)


def test_an_odds_ratio_near_one_is_missing_at_random():
    """Even where several columns go blank together, and could explain each other's blanks."""
    frame, formula = example("nhanes"), "cholesterol_mg_dl ~ bmi + hypertensive"
    assert_same(fit(frame, formula), fit(frame, formula, not_at_random=("hypertensive", 1.0001)))


def test_an_auxiliary_column_sharpens_the_imputations():
    rng, x, e, f = normals(3, 200)
    frame = pd.DataFrame({"x": holed(x, rng), "y": x + e, "copy": x + 0.1 * f})
    errors = [
        (fit(frame, "y ~ x", auxiliary=extra, **QUICK).impute(1)[0].x - x)[frame.x.isna()].std()
        for extra in ([], ["copy"])
    ]
    assert errors[0] > 0.7 and errors[1] < 0.2


def test_units_and_row_order_change_nothing():
    frame = example("air_quality")[::-1].assign(ozone_ppb=lambda d: d[OZONE] * 1000)
    assert_same(air(), fit(frame, WARMTH), np.array([1, 1000, 1, 1, 1]))


def test_the_same_call_gives_the_same_answer_and_unused_columns_do_not_matter():
    assert fit(example("air_quality").assign(notes=np.nan), WARMTH).draws.equals(air().draws)


def test_rows_without_an_outcome_leave_an_exact_fit_exact():
    frame = pd.DataFrame({"x": [1.0, 2, 3, 4, 5, 3, None], "y": [2, 4, 5, 4, 5, None, None]})
    posterior = fit(frame, "y ~ x")
    assert posterior.exact
    pd.testing.assert_frame_equal(posterior.summary(), fit(frame[:5], "y ~ x").summary())
    assert posterior.cell(5, "y").ppf(0.9) == posterior.predict({"x": 3}).ppf(0.9).round()
    assert np.ptp(posterior.cell(6, "y").interval()) > np.ptp(posterior.cell(5, "y").interval())
    assert posterior.impute(2)[1].notna().all(axis=None)


def test_mostly_blank_does_not_collapse():
    frame = pd.DataFrame({"x": [1, None, None, None, None, 6], "y": [2, 4, 5, 4, 5, 7]})
    posterior = fit(frame, "y ~ x")
    assert any("proper prior" in note for note in posterior.notes)
    assert posterior.summary().lower.sigma > 0.3
    with pytest.raises(InputError, match="reference prior"):
        fit(frame, "y ~ x", prior=Reference())


def test_a_wholly_censored_arm_does_not_run_away():
    rng, x = normals(1, 60)
    arm = np.arange(60) % 2 == 0
    frame = pd.DataFrame({"x": holed(x, rng), "arm": arm, "seen": ~arm})
    frame["y"] = np.where(arm, 3, rng.exponential(np.exp(0.5 * x)))
    posterior = fit(frame, "y ~ x + arm", "weibull", event="seen", **QUICK)
    assert 1 < posterior.summary()["mean"]["arm[True]"] < 12
    assert any("prior decides" in note for note in posterior.notes)


def test_more_incomplete_columns_than_rows():
    rng, *columns = normals(14, 10)
    frame = pd.DataFrame({f"v{j}": holed(column, rng) for j, column in enumerate(columns)})
    posterior = fit(frame, "v0 ~ " + " + ".join(frame.columns[1:]), **QUICK)
    assert any("proper prior" in note for note in posterior.notes)
    assert posterior.cells().value.abs().max() < 4


def test_columns_never_seen_together_are_pointed_out():
    _, x, z, e = normals(3, 12)
    frame = pd.DataFrame({"x": x, "z": z, "y": x + z + e})
    frame.loc[:5, "x"], frame.loc[6:, "z"] = np.nan, np.nan
    assert any("never seen in the same row" in n for n in fit(frame, "y ~ x + z", **QUICK).notes)


def test_constant_columns_and_huge_offsets():
    rng, x, e = normals(2, 100)
    frame = pd.DataFrame({"x": holed(x, rng), "y": x + e})
    frame = frame.assign(five=holed(np.full(100, 5), rng), kind=holed(np.full(100, "a"), rng))
    moved = frame.assign(x=1.7e9 + 86400 * frame.x, y=frame.y + 1e9)
    posterior = fit(moved, "y ~ x + kind", auxiliary=["five"])
    slopes = fit(frame, "y ~ x").summary().loc["x"], posterior.summary().loc["x"] * 86400
    assert slopes[1]["mean"] == approx(slopes[0]["mean"], abs=SIGMAS * 1.5 * slopes[0].mcse)
    assert set(posterior.impute(1)[0][["five", "kind"]].stack()) == {5, "a"}


def test_a_stated_prior_is_obeyed():
    found = fit(example("air_quality"), WARMTH, prior={OZONE: Normal(2, 1e-4)}, **QUICK).summary()
    assert found["mean"][OZONE] == approx(2, abs=1e-3)


@pytest.mark.parametrize(
    "make, family, bounds",
    [
        (lambda rng: rng.normal(size=300), "normal", (-np.inf, np.inf)),
        (lambda rng: rng.normal(72, 9, 300).round(), "normal", (0, np.inf)),  # a pulse
        (lambda rng: -rng.normal(72, 9, 300), "normal", (-np.inf, 0)),
        (lambda rng: rng.random(300), "beta", (0, 1)),
        (lambda rng: rng.lognormal(size=300), "lognormal", None),
        (lambda rng: rng.exponential(size=300), "cube_root", None),
        (lambda rng: rng.gamma(4, size=300), "cube_root", None),
        (lambda rng: rng.poisson(0.7, 300), "poisson", None),
        (lambda rng: rng.negative_binomial(1, 0.1, 300), "negative_binomial", None),
        (lambda rng: (rng.exponential(size=300) - 0.2).clip(0), "hurdle_gamma", None),
        (lambda rng: rng.integers(2, size=300), "categorical", None),
        (lambda rng: rng.choice([4, 6, 8], 300), "categorical", None),
    ],
)
def test_each_column_gets_a_family_that_suits_it(make, family, bounds):
    rng, y = normals(1, 300)
    frame = pd.DataFrame({"x": holed(make(rng), rng), "y": y})
    posterior = fit(frame, "y ~ x", draws=200)
    (column,) = column_models(posterior.problem)
    assert column.family.name == family and column.reason and bounds in (None, column.bounds)
    drawn, seen = pd.concat(posterior.impute(20)).x[frame.x.isna()], frame.x.dropna()
    assert (drawn % 1 == 0).all() == (seen % 1 == 0).all()
    assert (drawn.min() >= 0) == (seen.min() >= 0)
    assert drawn.mean() == approx(seen.mean(), abs=0.25 * seen.std())


def test_the_resolved_model_is_a_plain_value_that_gives_the_same_fit():
    model = resolved(air().problem)
    assert dict(model.families) == {SOLAR: "normal", "wind_mph": "normal"}  # ozone follows a curve
    assert hash(model) == hash(resolved(air().problem))
    json.dumps(asdict(model), allow_nan=False)
    assert solve(prepare(air().problem.table, model)).draws.equals(air().draws)


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"families": {"ozone": "normal"}}, "'ozone' is given a family"),
        ({"families": {OZONE: "cauchy"}}, "cannot have the family 'cauchy'"),
        ({"families": {"wind_mph": "poisson"}}, "'wind_mph', row 0: the poisson family"),
        ({"families": {OZONE: "categorical"}}, "too many for categories"),
        ({"families": {"temperature_f": "normal"}}, "is the outcome"),
        ({"families": OZONE}, "Give families by column"),
        ({"bounds": {OZONE: (5, 1)}}, "lower bound must be below"),
        ({"bounds": {OZONE: ("a", 1)}}, "must be a number"),
        ({"bounds": {OZONE: 5}}, "Give bounds as"),
        ({"bounds": {(0, OZONE): (1, 5)}}, "row 0: this cell was seen"),
        ({"bounds": {OZONE: (1.2, 1.8)}}, "row 4: no value"),
        ({"auxiliary": [OZONE]}, "in the formula already"),
        ({"auxiliary": ["humidity"]}, "no column 'humidity'"),
        ({"auxiliary": ["empty"]}, "'empty' has no values"),
        ({"auxiliary": ["empty words"]}, "'empty words' has no values"),
        ({"not_at_random": (OZONE, 0)}, "odds ratio must lie"),
        ({"not_at_random": OZONE}, "one column and its odds ratio"),
        ({"auxiliary": ["sky"], "not_at_random": ("sky", 2)}, "holds categories"),
    ],
)
def test_a_wrong_setting_is_explained(settings, words):
    frame = example("air_quality").assign(empty=np.nan, sky=np.resize(["sun", "rain", "fog"], 153))
    with pytest.raises(InputError, match=words):
        fit(frame.assign(**{"empty words": None}), WARMTH, **settings)


def test_an_empty_predictor_is_explained():
    with pytest.raises(InputError, match="'x' has no values"):
        fit(pd.DataFrame({"x": [np.nan] * 3, "y": [1, 2, 4]}), "y ~ x")


def test_a_zero_in_an_incomplete_row_rules_out_the_log_normal():
    rng, u, z, y = normals(3, 200)
    frame = pd.DataFrame({"x": holed(np.exp(u), rng), "z": z, "y": y})
    frame.loc[0, ["x", "z"]] = 0, np.nan
    posterior = fit(frame, "y ~ x + z", draws=100)
    assert not any(column.family.support.open for column in column_models(posterior.problem))


def test_resting_the_large_regressions_of_a_wide_table_changes_no_answer(monkeypatch):
    rng, *columns = normals(19, 80)
    frame = pd.DataFrame({f"x{j}": holed(x, rng, 0.04 * (j > 13)) for j, x in enumerate(columns)})
    frame["y"] = columns[-1] + columns[0] + 0.3 * rng.normal(size=80)
    formula = "y ~ " + " + ".join(frame.columns[:-1])
    rested = fit(frame, formula, draws=1000)
    updates = Gibbs(rested.distribution.run.joint, 8, 40, rng).updates
    assert updates["y"].period == 1 < max(update.period for update in updates.values())
    monkeypatch.setattr(gibbs, "RARE", 0)
    for name, row in fit(frame, formula, draws=1000, seed=1).summary().iterrows():
        assert_moments(rested, name, row["mean"], row["sd"], row["mcse"])
