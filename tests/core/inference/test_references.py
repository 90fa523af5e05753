"""Each family against JAGS on real data. jags_references.R holds the models and the command."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special

from core import Gamma, LogNormal, Normal, fit
from core.families import FAMILIES
from tests.core.support import assert_moments, example

JAGS = pd.read_csv(Path(__file__).with_name("jags_references.csv"))
SITES, TRIAL = example("salamanders"), example("leukaemia")
POLL = example("poll").eval("unsure = undecided / interviewed - 0.2")
FOOD = example("food_expenditure").eval("others = persons - 3")
WEEKS = "remission_weeks ~ treatment"
DISPERSED, NOISY = {"dispersion": Gamma(2, 2)}, {"sigma": LogNormal(1, 1)}

MODELS = {
    "poisson": (SITES, "ec_l ~ cover", {}),
    "negative_binomial": (SITES, "ec_l ~ cover", DISPERSED),
    "zero_inflated_poisson": (SITES, "ec_l ~ cover | mined", {}),
    "zero_inflated_negative_binomial": (SITES, "ec_l ~ cover | mined", DISPERSED),
    "binomial": (POLL, "in_favour ~ unsure", {}),
    "beta_binomial": (POLL, "in_favour ~ unsure", {"dispersion": Gamma(2, 20)}),
    "exponential": (TRIAL, WEEKS, {}),
    "weibull": (TRIAL, WEEKS, {"shape": LogNormal(1, 1)}),
    "lognormal": (TRIAL, WEEKS, NOISY),
    "gamma": (FOOD, "food ~ others", {"shape": LogNormal(1, 2)}),
    "normal": (FOOD, "food ~ others", NOISY),
    "student_t": (FOOD, "food ~ others", NOISY | {"df": Gamma(2, 0.1)}),
}


def assert_like_jags(posterior, model):
    expected = JAGS[JAGS.model == model]
    for name, row in zip(posterior.parameters, expected.itertuples(), strict=True):
        assert_moments(posterior, name, row.mean, row.sd, row.mcse)


def test_every_family_has_a_reference():
    """Those that are not set against JAGS here are set against R in tests/core/kinds."""
    in_r = {"ordinal", "categorical", "beta", "hurdle_gamma", "hurdle_lognormal"}
    assert set(FAMILIES) == set(MODELS) | in_r


@pytest.mark.parametrize("family", MODELS)
def test_family_agrees_with_jags(family):
    frame, formula, extras = MODELS[family]
    roles = {"trials": "decided", "event": "relapsed"}
    keywords = {role: column for role, column in roles.items() if column in frame}
    slopes = ["Intercept", "cover", "unsure", "others", "treatment[control]"]
    named = [name for name in slopes if name == "Intercept" or name.split("[")[0] in formula]
    named += ["presence:Intercept", "presence:mined[yes]"] if "|" in formula else []
    prior = dict.fromkeys(named, Normal(0, 5)) | extras
    assert_like_jags(fit(frame, formula, family, prior=prior, **keywords), family)


def test_fifty_coefficients_agree_with_jags():
    i, j = np.arange(1, 251)[:, None], np.arange(1, 50)
    frame = pd.DataFrame(np.sin(i**2 * j / 7 + i * j**2)).add_prefix("x")
    formula = "y ~ " + " + ".join(frame.columns)
    frame["y"] = (i[:, 0] ** 2 * 0.7548776662) % 1 < special.expit(frame.x0 - frame.x1 + 0.5)
    assert_like_jags(fit(frame, formula, "binomial", prior=Normal(0, 5)), "fifty")
