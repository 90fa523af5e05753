"""Data as users have it: the defaults give a right answer, or an InputError that says why not."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import Beta, Gamma, InputError, LogNormal, Normal, NormalInverseChiSquared, fit
from core.families import FAMILIES
from tests.core.support import SIGMAS, assert_moments, fitted, simulated, summary_of

RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(2, 40))
LINE = pd.DataFrame({"x": X, "y": 1 + 2 * X + NOISE})


def assert_same_chances(first, first_rows, second, second_rows, unit=1.0):
    """Two sampled posteriors predict alike, to within their Monte Carlo errors."""
    if not first.ordered:
        first, second = first.of_label(1), second.of_label(1)
    y = first.predict(first_rows).median() * (first.label is None)
    chances = first.chance_above(y, first_rows)
    error = chances.sd() * np.sqrt(2 / summary_of(first).ess.min())
    assert (abs(second.predict(second_rows).sf(y * unit) - chances.mean()) <= SIGMAS * error).all()


@pytest.mark.parametrize("family", FAMILIES)
def test_units_and_row_order_change_no_prediction(family):
    frame, keywords = simulated(family, 20)
    unit = 1.0 if FAMILIES[family].support.discrete else 100.0 if family == "beta" else 3600.0
    moved = frame.assign(x=1.7e9 + 86400 * frame.x, y=frame.y * unit)
    moved["n"] *= 365 if "exposure" in keywords else 1
    first = fit(frame, "y ~ x * g", family, prior={}, **keywords)
    second = fit(moved[::-1], "y ~ x * g", family, prior={}, seed=1, **keywords)
    assert_same_chances(first, frame.head(4), second, moved.head(4), unit)


@pytest.mark.parametrize("family", ["normal", "lognormal", "poisson", "exponential"])
@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_exact_defaults_follow_the_units(family, unit):
    frame, keywords = simulated(family, 2)
    scaled = frame.assign(n=frame.n * unit) if keywords else frame.assign(y=frame.y * unit)
    formula = "y ~ x" if "normal" in family else "y ~ 1"
    first, second = (fit(f, formula, family, **keywords).predict(f) for f in (frame, scaled))
    assert second.ppf(0.9) / (1 if keywords else unit) == approx(first.ppf(0.9))


def test_a_slope_is_not_shrunk_when_categories_stand_for_the_intercept():
    frame, posterior = fitted("poisson")
    years = fit(frame.assign(x=frame.x + 2000), "y ~ x + g - 1", "poisson", exposure="n")
    assert_moments(years, "x", *summary_of(posterior).loc["x", ["mean", "sd", "mcse"]])


@pytest.mark.parametrize("family", FAMILIES)
def test_a_tight_prior_fixes_a_slope_in_the_users_units(family):
    frame, keywords = simulated(family, 20)
    slope = "1:x" if family == "categorical" else "x"
    prior = {slope: Normal(2, 1e-7)}
    posterior = fit(frame.assign(x=frame.x / 10), "y ~ x", family, prior=prior, **keywords)
    assert_moments(posterior, slope, 2, 1e-7)


def test_a_constant_outcome():
    posterior = fit({"y": [5, 5, 5]}, "y ~ 1")
    lower, upper = posterior.predict().interval()
    assert lower < 5 < upper and "fits 'y' exactly" in posterior.notes[0]
    with pytest.raises(InputError, match=r"fits 'y' exactly.*proper prior"):
        fit({"y": [5, 5, 5]}, "y ~ 1", prior="reference")


def test_more_predictors_than_rows():
    frame = pd.DataFrame(RNG.normal(size=(3, 6)), columns=list("yabcde"))
    assert np.isfinite(fit(frame, "y ~ a + b + c + d + e").predict(frame).interval()).all()
    with pytest.raises(InputError, match="'d' and 'e' need at least 7 rows"):
        fit(frame, "y ~ a + b + c + d + e", prior="reference")


def test_identical_columns_predict_as_one_does():
    frame = LINE.assign(twin=X, y=100 * X + NOISE)
    both, one = (fit(frame, f).predict(frame).interval() for f in ("y ~ x + twin", "y ~ x"))
    assert both[1] - both[0] == approx(one[1] - one[0], rel=0.05)
    with pytest.raises(InputError, match="'x' and 'twin' separately"):
        fit(frame, "y ~ x + twin", prior="reference")


def test_a_t_model_shrugs_off_a_wild_value():
    wild = fit(LINE.assign(y=LINE.y.mask(LINE.index == 3, 1e9)), "y ~ x", "student_t").summary()
    assert wild.loc["x", "lower"] < 2 < wild.loc["x", "upper"] < 3
    assert wild.loc["sigma", "upper"] < 1.5


@pytest.mark.parametrize("y", [[3], [0] * 6, [4] * 6], ids=["one row", "all zero", "constant"])
@pytest.mark.parametrize("family", FAMILIES)
def test_hardly_any_information(family, y):
    frame = pd.DataFrame({"x": X[: len(y)], "y": y, "n": 9})
    keywords = {"trials": "n"} if "binomial" in family and "negative" not in family else {}
    if 0 in y and FAMILIES[family].support.open:
        with pytest.raises(InputError, match="Column 'y', row 0"):
            fit(frame, "y ~ x", family)
        return
    support = FAMILIES[family].support
    # One label, no amount at all, and a lone 3 that is no share.
    if support.labelled or (0 in y and support.atoms) or (family == "beta" and 4 not in y):
        with pytest.raises(InputError, match="'y'"):
            fit(frame, "y ~ x", family)
        return
    posterior = fit(frame, "y ~ x", family, draws=500, **keywords)
    lower, upper = posterior.predict(frame.head(1)).interval(0.99)
    assert np.isfinite([lower, upper]).all() and (lower <= y[0] <= upper or family == "exponential")


def test_a_level_never_seen_keeps_its_place():
    future = fitted("normal")[1].predict({"x": [0, 0, 1], "g": ["a", "zebra", "b"]})
    assert np.isnan(future.mean()).tolist() == [False, True, False]
    assert "'g' is 'zebra'" in future.notes[1]


@pytest.mark.parametrize("family", ["normal", "weibull"])
def test_unused_columns_and_blank_outcomes_change_nothing(family):
    frame, posterior = fitted(family)
    assert fit(frame.assign(notes=None), "y ~ x + g", family).draws.equals(posterior.draws)
    longer = fit(
        pd.concat([frame, pd.DataFrame({"x": [40.0], "g": "a"}, [80])]), "y ~ x + g", family
    )
    assert longer.summary().to_numpy() == approx(posterior.summary().to_numpy(), rel=1e-3)
    assert longer.cell(80, "y").median() == approx(longer.predict({"x": 40, "g": "a"}).median())


@pytest.mark.parametrize(
    "change",
    [
        lambda f: f.convert_dtypes(),
        lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
        lambda f: f.astype({"g": "category", "y": "uint8"}),
        lambda f: f.astype(object),
        lambda f: f.assign(g=f.g == "b"),
        lambda f: f.assign(g=(f.g == "b").astype("boolean")),
        lambda f: f.assign(g=pd.cut(1.0 * (f.g == "b"), [-1, 0.5, 2, 3])),
        lambda f: f.assign(x=pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(f.x, "D")),
        lambda f: f.assign(x=pd.to_timedelta(f.x, "D")),
        lambda f: f.set_axis(["same"] * len(f)),
        lambda f: f.set_index(["g", "n"], drop=False),
    ],
)
def test_kinds_of_column_and_index(change):
    frame = simulated("poisson", 30)[0]
    found, expected = (fit(f, "y ~ x + g").predict(f).ppf(0.9) for f in (change(frame), frame))
    assert found == approx(expected)


@pytest.mark.parametrize(
    "labels", [(0, 1), (False, True), ("no", "yes"), ("alive", "dead"), (1, 2)]
)
def test_any_two_labels(labels):
    posterior = fit({"y": [labels[1]] * 3 + [labels[0]]}, "y ~ 1", "binomial")
    assert posterior.predict().pdf(1) == approx([4 / 6])
    assert posterior.predict().labels == labels


@pytest.mark.parametrize(
    ("columns", "family", "keywords", "message"),
    [
        ({"y": [1, -2, 3]}, "poisson", {}, "Column 'y', row 1: -2 is below zero"),
        ({"y": [1, 2.5, 3]}, "poisson", {}, "row 1: 2.5 is not a whole number"),
        (
            {"y": [1, 2, "many"]},
            "poisson",
            {},
            "'y', there is no number in row 2, which holds 'many'",
        ),
        ({"y": [1, 2, "<3"]}, "poisson", {}, "row 2: this is a limit"),
        ({"y": [1, np.inf, 3]}, "normal", {}, "row 1: the value is infinite"),
        ({"y": [1, 1e200, 3]}, "normal", {}, "row 1: 1e.200 is too large"),
        ({"x": [1e-200, 0, 0]}, "normal", {}, "Column 'x', row 0.*too small"),
        ({"y": [np.nan] * 3}, "normal", {}, "no value to learn from"),
        ({"n": [5, 1, 5]}, "binomial", {"trials": "n"}, "row 1: 2 is more than 1 trials in 'n'"),
        ({"n": [5, 5, 4.5]}, "binomial", {"trials": "n"}, "Column 'n', row 2"),
        ({"n": [1, 0, 1]}, "poisson", {"exposure": "n"}, "row 1: 2 is more than 0 exposure"),
        ({"n": [1, None, 1]}, "poisson", {"exposure": "n"}, "Column 'n', row 1"),
        ({"e": [1, 1, 0]}, "weibull", {"event": "e", "auxiliary": ["e"]}, "part of the outcome"),
        ({"e": [1, None, 0]}, "weibull", {"event": "e"}, "Column 'e', row 1"),
        ({}, "binomial", {}, "name the column of trials"),
        ({}, "gaussian", {}, "no family 'gaussian'"),
        ({}, "normal", {"exposure": "x"}, "takes no exposure"),
        ({"e": [1, 0, 1]}, "poisson", {"event": "e"}, "needs a continuous family"),
        ({}, "poisson", {"prior": "reference"}, "normal and log-normal"),
        ({}, "poisson", {"prior": Gamma(1, 1)}, "does not suit"),
        ({}, "poisson", {"prior": {"z": Normal(0, 1)}}, "no parameter 'z'"),
        ({}, "poisson", {"prior": {"x": (0, 1)}}, "must be a Normal"),
        ({}, "weibull", {"prior": {"shape": Beta(1, 1)}}, "must be a Gamma"),
        ({}, "normal", {"draws": 1.5}, "draws"),
        ({}, "normal", {"seed": None}, "seed"),
    ],
)
def test_wrong_input_is_named(columns, family, keywords, message):
    with pytest.raises(InputError, match=message):
        fit({"x": [1, 2, 4], "y": [1, 2, 3]} | columns, "y ~ x", family, **keywords)


@pytest.mark.parametrize(
    "state",
    [
        lambda: Normal(0, 0),
        lambda: Normal("0", 1),
        lambda: Normal(0, 1e-300),
        lambda: Gamma(1, -1),
        lambda: Beta(np.nan, 1),
        lambda: LogNormal(1, np.inf),
        lambda: NormalInverseChiSquared(1, 2, [Normal(0, 1)]),
    ],
)
def test_wrong_priors(state):
    with pytest.raises(InputError):
        state()


@pytest.mark.parametrize("labels", [("<6m", ">6m"), ("007", "none")])
def test_a_label_that_looks_like_a_number_by_itself(labels):
    frame = pd.DataFrame({"g": labels * 3, "y": [1, 5, 2, 6, 3, 7]})
    assert fit(frame, "y ~ g").predict(frame.head(1)).mean() == approx([2])
