"""Real data against MASS, nnet, ordinal, glmmTMB, mgcv and survival. See references.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import example, fit
from core.checks.survival import survival_at

DATA = Path(__file__).parents[2] / "data" / "kinds"
HOUSING = example("housing")
ZEROS = {"presence:youngkids": (-1.01007, 0.16261), "presence:education": (0.21017, 0.03648)}


def read(name):
    return pd.read_csv(DATA / f"{name}.csv")


def assert_near(found, estimates, errors, within=0.25):
    """R maximises where we average, under a weak prior: the gap is a small part of its error."""
    assert (np.abs(found.mean() - estimates) < within * np.array(errors)).all(), found.mean()
    assert found.sd() == approx(errors, rel=within / 2)


def assert_estimates(posterior, expected, within=0.25):
    for name, (estimate, error) in expected.items():
        assert_near(posterior.parameter(name), estimate, error, within)


def test_ordinal_with_counts_of_rows_is_polr():
    kinds = ["Tower", "Apartment", "Atrium", "Terrace"]
    frame = HOUSING.frame.assign(housing=pd.Categorical(HOUSING.frame.housing, kinds))
    formula = "satisfaction ~ influence + housing + contact"
    expected = {
        "influence[Medium]": (0.56639, 0.10465),
        "influence[High]": (1.28882, 0.12716),
        "housing[Terrace]": (-1.09101, 0.15149),
        "contact[High]": (0.36028, 0.09554),
        "cut[Low|Medium]": (-0.49614, 0.12485),
        "cut[Medium|High]": (0.69071, 0.12547),
    }
    assert_estimates(fit(frame, formula, "ordinal", weights="residents"), expected)


def test_ordinal_with_groups_is_clmm():
    posterior = fit(read("wine"), "rating ~ temp + contact + (1 | judge)", "ordinal", draws=1000)
    expected = {
        "temp[warm]": (3.0619, 0.59508),
        "contact[yes]": (1.8334, 0.51217),
        "cut[1|2]": (-1.6235, 0.68339),
        "cut[4|5]": (6.0862, 0.97194),
    }
    assert_estimates(posterior, expected, within=0.4)  # nine judges leave their spread in doubt


def test_categorical_is_multinom():
    posterior = fit(
        HOUSING, "satisfaction ~ influence + contact", "categorical", weights="residents"
    )
    expected = {
        "Medium:Intercept": (-0.70000, 0.12700),
        "Medium:influence[High]": (0.6517, 0.18477),
        "High:influence[High]": (1.5980, 0.16399),
        "High:contact[High]": (0.36070, 0.12027),
    }
    assert_estimates(posterior, expected)


@pytest.mark.parametrize(
    ("family", "amounts"),
    [
        ("hurdle_gamma", {"Intercept": (7.38449, 0.20515), "youngkids": (-0.29443, 0.09167)}),
        ("hurdle_lognormal", {"Intercept": (7.35469, 0.25610), "youngkids": (-0.58647, 0.11684)}),
    ],
)
def test_hurdles_are_glmmtmb_and_lm(family, amounts):
    assert_estimates(fit(read("hours"), "hours ~ youngkids + education", family), amounts | ZEROS)


def test_percentages_with_both_ends_are_glmmtmbs_ordered_beta():
    posterior = fit(read("schools"), "lunch ~ log(income) + english", "beta")
    assert_estimates(
        posterior, {"log(income)": (-2.22157, 0.09978), "english": (0.031039, 0.00212)}
    )
    low, width = np.log(posterior.draws.odds_of_none), posterior.draws.width
    assert low.mean() == approx(-4.7034, abs=low.std() / 4)
    assert (low + width).mean() == approx(4.9879, abs=(low + width).std() / 4)


def test_beta_with_a_changing_precision_is_glmmtmb():
    inner = read("schools").query("0 < lunch < 100").eval("y = lunch / 100")
    expected = {"log(income)": (-2.4924, 0.11512), "precision:english": (-0.01817, 0.00415)}
    assert_estimates(fit(inner, "y ~ log(income)", "beta", spread="english"), expected)


def test_a_smooth_is_mgcvs():
    curve = fit(read("mcycle"), "accel ~ s(times)").predict_mean({"times": [10, 21, 31, 45]})
    assert_near(curve, [-0.284, -117.462, 36.908, 0.145], [7.2163, 6.9933, 7.3892, 8.5996])


def test_a_smooth_spread_of_few_rows_is_mgcvs():
    """The first rows hardly scatter, so a chain's spread can all but collapse there."""
    posterior = fit(read("mcycle"), "accel ~ s(times)", spread="s(times)", draws=1000)
    found = posterior.predict_mean({"times": [10, 21, 31, 45]}).mean()
    errors = np.array([0.5663, 7.0623, 9.3264, 5.3595])
    assert (np.abs(found - [-3.474, -118.048, 34.943, 0.222]) < 0.4 * errors).all()


def test_growth_with_a_smooth_spread_is_mgcvs():
    posterior = fit(example("growth"), "height_cm ~ s(age_years)", spread="s(age_years)")
    ages = {"age_years": [0.1, 2, 10, 14, 20]}
    heights = [56.656, 88.840, 142.735, 167.962, 184.675]
    assert_near(posterior.predict_mean(ages), heights, [0.3024, 0.4269, 0.902, 1.0044, 1.0962], 0.3)
    log_sigma = posterior.prediction(ages).of(lambda given: np.log(given.sigma)).mean()
    errors = np.array([0.0614, 0.0487, 0.0628, 0.0474, 0.0977])
    assert (np.abs(log_sigma - [0.8435, 1.1118, 1.8927, 2.0979, 1.8852]) < 0.6 * errors).all()
    lower, upper = posterior.predict(ages).interval()
    assert 8 < upper[0] - lower[0] < 11


def test_late_entry_is_the_truncated_likelihood_and_survfit():
    home = read("channing")
    posterior = fit(home, "exit ~ sex", "weibull", event="died", entry="entry")
    # The likelihood is skewed, so its peak and its mean lie apart.
    assert_estimates(
        posterior, {"Intercept": (6.96072, 0.01146), "sex[Male]": (-0.04, 0.01985)}, 0.5
    )
    best = posterior.problem.regression.report(posterior.best_fit.theta)
    assert [best["Intercept"][0], np.log(best["shape"][0])] == approx([6.96072, 2.18458], abs=1e-3)
    exit_age, died, entry = home.query("sex == 'Female'")[["exit", "died", "entry"]].to_numpy().T
    steps = survival_at(np.array([900, 1000, 1100]), exit_age, died == 1, entry)
    assert steps == approx([0.82327, 0.57733, 0.20329], abs=1e-5)
