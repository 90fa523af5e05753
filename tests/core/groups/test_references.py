"""Grouped models against lme4, against JAGS (references.R) and against sums over a grid."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

from core import Gamma, LogNormal, Normal, as_table, fit
from core.inference import sampling
from core.inference.groups import covering
from core.models.formula import parse_formula
from core.models.model import Model
from core.models.problem import prepare
from tests.core.groups.support import SLEEP, clustered, grouped, sleep
from tests.core.support import assert_like_grid, assert_moments, example

JAGS = pd.read_csv(Path(__file__).with_name("references.csv"))
WIDE, FLAT, SD = Normal(0, 100), Normal(0, 1e4), Gamma(1, 0.5)
SLOPES = [FLAT, FLAT, LogNormal(1, 2), Gamma(1, 0.02), Gamma(1, 0.05)]
NIGHTS = example("sleep_study")
HOLED = NIGHTS.assign(day=NIGHTS.day.mask(NIGHTS.index % 7 == 2))
AS_NORMAL = {"families": {"day": "normal"}, "whole": {"day": False}}
# The priors are in the order of the parameters.
MODELS = {
    "crossed": (
        grouped("penicillin"),
        "diameter ~ (1 | plate) + (1 | sample)",
        {},
        [WIDE, LogNormal(1, 2), SD, SD],
    ),
    "nested": (
        grouped("pastes"),
        "strength ~ (1 | batch/cask)",
        {},
        [WIDE, LogNormal(1, 2), SD, SD],
    ),
    "crossed counts": (
        grouped("epilepsy"),
        "y ~ trt + (1 | subject) + (1 | period)",
        {"family": "poisson"},
        [WIDE, WIDE, SD, SD],
    ),
    "censored": (
        grouped("kidney"),
        "time ~ sex + (1 | id)",
        {"family": "weibull", "event": "status"},
        [WIDE, WIDE, LogNormal(1, 1), SD],
    ),
    "labels": (
        grouped("epilepsy").assign(y=lambda d: np.array(list("abc"))[np.digitize(d.y, [3, 7])]),
        "y ~ period + (1 | subject)",
        {"family": "categorical"},
        [*[Normal(0, 3, centred=True), Normal(0, 3)] * 2, SD, SD],
    ),
    "slopes": (NIGHTS, SLEEP, {}, SLOPES),
    "incomplete": (HOLED, SLEEP, AS_NORMAL, SLOPES),
}


@pytest.mark.parametrize(
    ("model", "integrating"),
    [
        *((model, True) for model in MODELS),
        ("nested", False),
        ("crossed counts", False),
        ("labels", False),
    ],
)
def test_agrees_with_jags(model, integrating, monkeypatch):
    if not integrating:
        monkeypatch.setattr(covering, "MOST_BESIDE", 0)  # so crossed terms take turns
        monkeypatch.setattr(sampling, "all_at_once", lambda _: [])
    frame, formula, keywords, priors = MODELS[model]
    names = prepared_names(frame, formula, keywords)
    posterior = fit(
        frame, formula, prior=dict(zip(names, priors, strict=False)), draws=2000, **keywords
    )
    for name, row in zip(names, JAGS[JAGS.model == model].itertuples(), strict=True):
        assert_moments(posterior, name, row.mean, row.sd, row.mcse)


def prepared_names(frame, formula, keywords):
    return prepare(as_table(frame), Model(parse_formula(formula), **keywords)).regression.names


def assert_near(posterior, estimates):
    """A weak prior's posterior has the peak of the likelihood well inside it."""
    for name, estimate in estimates.items():
        assert 0.25 < posterior.parameter(name).cdf(estimate)[0] < 0.75, name


def test_the_sleep_study_lands_near_lmer_and_a_little_wider():
    estimates = {"Intercept": 251.41, "day": 10.467, "sigma": 25.59}
    assert_near(sleep(), estimates | {"sd(Intercept | subject)": 24.74, "sd(day | subject)": 5.92})
    widening = sleep().summary().sd[["Intercept", "day"]] / [6.82, 1.546]
    assert widening.between(1, 1.2).all()


def test_cbpp_lands_near_glmer():
    posterior = fit(
        grouped("cbpp"), "incidence ~ C(period) + (1 | herd)", "binomial", trials="size"
    )
    estimates = [-1.399, -0.991, -1.128, -1.579, 0.648]
    assert_near(posterior, dict(zip(posterior.parameters, estimates, strict=True)))


def test_toenail_lands_on_fifty_nodes_and_not_on_seven():
    posterior = fit(grouped("toenail"), "outcome ~ treatment * month + (1 | ID)", "binomial")
    # Half the way to the answers of seven nodes, -1.50 and 3.77. Laplace's are -2.51 and 4.56.
    assert posterior.parameter("Intercept").mean() == approx(-1.618, abs=0.059)
    assert posterior.parameter("sd(Intercept | ID)").mean() == approx(4.007, abs=0.118)


HARD = {"two groups": (2, 12, 1), "one row a group": (40, 1, 1), "no spread": (12, 6, 0)}
PRIOR = {"Intercept": Normal(0, 2), "sd(Intercept | g)": Gamma(1, 1)}
LOG_SD = (-11, 2.6, "log")


def log_prior(intercept, sd):
    return stats.norm.logpdf(intercept, 0, 2) - sd


@pytest.mark.parametrize("case", HARD)
def test_hard_cases_of_a_normal_outcome(case):
    frame, size = clustered(*HARD[case]), HARD[case][1]
    means, within = frame.groupby("g").y.mean(), frame.groupby("g").y.var(ddof=0).sum() * size

    def log_density(intercept, sigma, sd):
        width = np.sqrt(sd**2 + sigma**2 / size)
        between = sum(stats.norm.logpdf(mean, intercept, width) for mean in means)
        inside = -(len(frame) - len(means)) * np.log(sigma) - within / (2 * sigma**2)
        return between + inside + log_prior(intercept, sd) + stats.lognorm.logpdf(sigma, 1)

    posterior = fit(frame, "y ~ (1 | g)", prior=PRIOR | {"sigma": LogNormal(1, 1)})
    reach = 7 if len(means) == 2 else 1.5
    ranges = {
        "Intercept": (-reach, reach),
        "sigma": (-4.5, 1.2, "log"),
        "sd(Intercept | g)": LOG_SD,
    }
    assert_like_grid(posterior, log_density, 141, **ranges)


@pytest.mark.parametrize("family", ["poisson", "binomial"])
@pytest.mark.parametrize("case", HARD)
def test_hard_cases_of_counts_and_yeses(case, family):
    frame, rng = clustered(*HARD[case]), np.random.default_rng(1)

    def law(eta):
        return (
            stats.poisson(np.exp(eta))
            if family == "poisson"
            else stats.bernoulli(special.expit(eta))
        )

    frame["y"] = law(frame.eta).rvs(random_state=rng)
    edges = np.linspace(-12, 12, 801)
    middles = (edges[1:] + edges[:-1]) / 2
    by_group = np.exp(
        [law(middles).logpmf(y.to_numpy()[:, None]).sum(0) for _, y in frame.groupby("g").y]
    )

    def log_density(intercept, sd):
        below = special.ndtr((edges[1:-1] - intercept[..., None]) / sd[..., None])
        masses = np.diff(below, prepend=0, append=1)
        return np.log(masses @ by_group.T + 1e-300).sum(axis=-1) + log_prior(intercept, sd)

    posterior = fit(frame, "y ~ (1 | g)", family, prior=PRIOR, draws=2000)
    reach = 7.2 if case != "no spread" else 1.8
    # Intercepts fall on the middles, so that a tiny sd is no worse served than a large one.
    ranges = {"Intercept": (0.015 - reach, 0.015 + reach), "sd(Intercept | g)": LOG_SD}
    assert_like_grid(posterior, log_density, 121, **ranges)


def test_dyestuff_has_no_spread_to_speak_of():
    """lme4's estimate is exactly zero."""
    posterior = fit(grouped("dyestuff"), "Yield ~ (1 | Batch)")
    assert posterior.parameter("sd(Intercept | Batch)").ppf(0.025) < 0.1
    assert posterior.share_between_groups().median() < 0.06


@pytest.mark.parametrize("family", ["student_t", "gamma"])
def test_one_row_a_group_works_beside_a_spread_of_the_familys_own(family):
    frame = clustered(80, 1, sd=0.6)
    if family != "student_t":
        frame["y"] = np.random.default_rng(0).gamma(6, np.exp(frame.eta + 1) / 6)
    alone = fit(frame, "y ~ x", family).parameter("x")
    slope = fit(frame, "y ~ x + (1 | g)", family, draws=1000).parameter("x")
    assert slope.mean() == approx(alone.mean(), abs=alone.sd()[0])
    assert slope.sd() == approx(alone.sd(), rel=0.25)
