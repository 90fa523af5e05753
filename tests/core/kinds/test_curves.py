"""Smooth curves, and a spread with terms of its own."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.interpolate import CubicSpline

from benchmarks.calibration import p_value, ranks
from benchmarks.kinds import loss_on_a_line
from core import InputError, LogNormal, fit
from core.inference import sampling
from core.models.formula import parse_formula
from core.models.terms.spline import Spline
from tests.core.support import SIGMAS, assert_moments

RNG = np.random.default_rng(0)
X = RNG.uniform(0, 6, 120)
WAVE = pd.DataFrame({"x": X, "y": np.sin(X) + 0.2 * RNG.normal(size=120), "g": ["a", "b"] * 60})
GRID = np.linspace(0.5, 5.5, 6)


def assert_follows(curve, truth):
    assert (np.abs(curve.mean() - truth) < 3.5 * curve.sd()).all() and (curve.sd() < 0.2).all()


def test_the_basis_is_a_natural_spline_whose_roughness_is_its_sum_of_squares():
    spline, (first, second) = Spline.learn(X**2), RNG.normal(size=(2, 18))
    at, bending = np.linspace(spline.knots[0], spline.knots[-1], 20_001), []
    for weights in (first, second):
        twin = CubicSpline(spline.knots, spline.at(spline.knots) @ weights, bc_type="natural")
        assert spline.at(at) @ weights == approx(twin(at), abs=1e-9)
        bending.append(np.trapezoid(twin(at, 2) ** 2, at) / (weights @ weights))
    assert bending[0] == approx(bending[1], rel=1e-3)


def test_beyond_the_data_it_goes_on_straight_and_its_band_widens():
    posterior = fit(WAVE, "y ~ s(x)")
    beyond = posterior.predict_mean({"x": [7, 8, 9]})
    assert np.diff(beyond.mean(), 2) == approx(0, abs=1e-9) and (np.diff(beyond.sd()) > 0).all()
    assert posterior.parameters == ["Intercept", "x", "sigma", "sd(s(x))"]


def test_a_smooth_of_straight_data_loses_under_two_percent():
    assert loss_on_a_line(rows=40, repeats=15) < 0.02


def test_one_far_out_row_does_not_stiffen_the_curve():
    far = fit(WAVE.assign(x=WAVE.x.mask(WAVE.index == 0, 1e5)), "y ~ s(x)")
    assert_follows(far.predict_mean({"x": GRID}), np.sin(GRID))


def test_a_tight_prior_on_the_bend_gives_the_line():
    line = fit(WAVE, "y ~ x", prior={}).summary().loc["x"]
    stiff = fit(WAVE, "y ~ s(x)", prior={"sd(s(x))": LogNormal(1e-6, 0.1)})
    assert_moments(stiff, "x", *line[["mean", "sd", "mcse"]])


@pytest.mark.parametrize("formula", ["y ~ s(x)", "y ~ s(x) + (1 | site)"])
def test_the_general_sampler_agrees_with_the_integral(formula, monkeypatch):
    frame = WAVE[:30].assign(site=np.arange(30) % 5).eval("y = y + site / 4")
    exact = fit(frame, formula).summary()
    monkeypatch.setattr(sampling, "all_at_once", lambda _: [])
    general = fit(frame, formula, draws=2000).summary()
    assert (
        abs(general["mean"] - exact["mean"]) < SIGMAS * np.hypot(general.mcse, exact.mcse)
    ).all()


def test_dates_and_a_curve_for_each_level():
    def dated(x):
        return pd.Timestamp("2020-01-01") + pd.to_timedelta(100 * x, "D")

    frame = WAVE.assign(x=dated(X), y=WAVE.y * np.where(WAVE.g == "a", 1, -1) + 3 * (WAVE.g == "b"))
    posterior = fit(frame, "y ~ s(x, by = g)")
    assert_follows(posterior.predict_mean({"x": dated(GRID), "g": "a"}), np.sin(GRID))
    assert_follows(posterior.predict_mean({"x": dated(GRID), "g": "b"}), 3 - np.sin(GRID))


def test_blanks_in_a_smooth_and_in_the_spread():
    frame = WAVE.assign(x=WAVE.x.mask(WAVE.index < 15), g=WAVE.g.mask(WAVE.index > 112))
    posterior = fit(frame, "y ~ s(x) + g", spread="x", draws=1000)
    assert_follows(posterior.predict_mean({"x": GRID, "g": "a"}), np.sin(GRID))
    # A value near the crest can only have come from near it.
    crest = posterior.cell(frame.y[:15].idxmax(), "x")
    assert crest.between(0.5, 2.7) > 0.8


@pytest.mark.parametrize(
    ("family", "setting"), [("normal", "curve"), ("normal", "spread"), ("weibull", "entry")]
)
def test_ranks_are_uniform(family, setting):
    assert p_value(ranks(family, 40, setting=setting)) > 0.001


def test_a_formula_is_written_as_it_is_read():
    formula = parse_formula("y ~ s(log(x), by = g) + s + (1 | h)").with_spread("s(x) + (1 | h)")
    assert (str(formula), formula.spread_text) == (
        "y ~ s + s(log(x)):g + (1 | h)",
        "s(x) + (1 | h)",
    )
    assert parse_formula(str(formula)).with_spread(formula.spread_text) == formula


@pytest.mark.parametrize(
    ("formula", "keywords", "message"),
    [
        ("y ~ s(g)", {}, "not a number"),
        ("y ~ s(x):z", {}, "only with one category"),
        ("y ~ s(z)", {}, "at least 3 different values"),
        ("y ~ (1 + s(x) | g)", {}, "cannot stand in a grouping"),
        ("y ~ log(s(x))", {}, "cannot stand inside"),
        ("y ~ s(x)", {"prior": "reference"}, "smooth curves"),
        ("y ~ x", {"spread": "y"}, "is the outcome"),
        ("z ~ x", {"spread": "x", "family": "poisson"}, "no spread of its own"),
    ],
)
def test_what_cannot_be_fitted_says_why(formula, keywords, message):
    with pytest.raises(InputError, match=message):
        fit(WAVE.assign(z=np.arange(120) % 2), formula, **keywords)
