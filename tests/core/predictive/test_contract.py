"""What every family, and every kind of Predictive, must do."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, special, stats

from core import Candidates, InputError, NormalInverseChiSquared, Predictive, fit
from core.families import FAMILIES
from core.predictive import Mixture
from core.predictive.condensed import Condensed
from tests.core.support import SIGMAS, assert_share, example, fitted, simulated

LEVELS = np.array([1e-4, 0.025, 0.3, 0.5, 0.8, 0.975, 1 - 1e-4])


class Inflated:
    def __init__(self, count, present):
        self.pmf = lambda y: present * count.pmf(y) + (1 - present) * (y == 0)
        self.cdf = lambda y: present * count.cdf(y) + (1 - present) * (y >= 0)
        self.sf = lambda y: 1 - self.cdf(y) if np.min(y) < 0 else present * count.sf(y)
        self.ppf = lambda q: np.nan_to_num(count.ppf((q - 1 + present) / present)).clip(0)
        self.mean = lambda: present * count.mean()


class Atoms:
    """An amount with the chance `inner`, and else `low` at zero or the rest at `top`."""

    def __init__(self, amount, low, inner, top=np.inf):
        high = 1 - low - inner
        self.pdf = lambda y: np.select([y == 0, y == top], [low, high], inner * amount.pdf(y))
        self.cdf = lambda y: np.where(y >= top, 1, low + inner * amount.cdf(y))
        self.sf = lambda y: np.where(y >= top, 0, high + inner * amount.sf(y))
        self.ppf = lambda q: amount.ppf(((q - low) / inner).clip(0, 1))
        self.mean = lambda: inner * amount.mean() + (high * top if top < np.inf else 0)


def other_kinds(name, eta, extra):
    family, p = FAMILIES[name], special.expit(eta)
    if name == "beta":
        low, high = special.expit(-2 - eta), special.expit(eta - 2.5)
        twin = Atoms(
            stats.beta(9 * p / extra, 9 * (1 - p) / extra, scale=100), low, 1 - low - high, 100
        )
        return family.reaching(100, True, True).at([eta, np.log(9 / extra), -2, np.log(4.5)]), twin
    if name == "ordinal":
        chances = np.diff(stats.logistic.cdf([-np.inf, -extra, 0, 2, np.inf], eta))
        ours = family.having("abcd").at([eta, np.log(extra), np.log(2)])
    else:
        chances, ours = special.softmax([0, eta, extra]), family.having("abc").at([eta, extra])
    return ours, stats.rv_discrete(values=(range(len(chances)), chances))


def twins(name, eta, size, extra):
    """A family, and the same distribution from scipy.stats."""
    if name in ("beta", "ordinal", "categorical"):
        ours, twin = other_kinds(name, eta, extra)
        return Predictive.of(Mixture(ours)), twin
    gamma = stats.gamma(1 / extra, scale=np.exp(eta) * extra)
    mean, p = size * np.exp(eta), special.expit(eta)
    negative = stats.nbinom(1 / extra, 1 / (1 + extra * mean))
    arguments, twin = {
        "normal": ([extra], stats.norm(eta, extra)),
        "lognormal": ([extra], stats.lognorm(extra, scale=np.exp(eta))),
        "student_t": ([extra, 3.5], stats.t(3.5, eta, extra)),
        "poisson": ([], stats.poisson(mean)),
        "negative_binomial": ([extra], negative),
        "zero_inflated_poisson": ([0.0], Inflated(stats.poisson(mean), 0.5)),
        "zero_inflated_negative_binomial": ([0.0, extra], Inflated(negative, 0.5)),
        "binomial": ([], stats.binom(size, p)),
        "beta_binomial": ([extra], stats.betabinom(size, p / extra, (1 - p) / extra)),
        "exponential": ([], stats.expon(scale=np.exp(eta))),
        "weibull": ([1 / extra], stats.weibull_min(1 / extra, scale=np.exp(eta))),
        "gamma": ([1 / extra], gamma),
        "hurdle_gamma": ([np.log(3), 1 / extra], Atoms(gamma, 0.25, 0.75)),
        "hurdle_lognormal": (
            [np.log(3), extra],
            Atoms(stats.lognorm(extra, scale=np.exp(eta)), 0.25, 0.75),
        ),
    }[name]
    return Predictive.of(Mixture(FAMILIES[name](eta, *arguments, size=float(size)))), twin


@pytest.mark.parametrize("setting", [(0.4, 12, 0.7), (-3, 1, 1.9), (1.1, 9000, 0.03)])
@pytest.mark.parametrize("family", FAMILIES)
def test_family_matches_scipy(family, setting):
    ours, twin = twins(family, *setting)
    y = ours.ppf(LEVELS)
    if family == "beta_binomial":  # SciPy's own inverse takes seconds
        table = np.cumsum(twin.pmf(np.arange(setting[1] + 1)))
        assert y.tolist() == np.searchsorted(table, LEVELS).tolist()
    else:
        assert y == approx(twin.ppf(LEVELS), rel=1e-9, abs=1e-12)
    assert ours.pdf(y) == approx(twin.pmf(y) if ours.discrete else twin.pdf(y), rel=1e-8)
    assert ours.cdf(y) == approx(twin.cdf(y), rel=1e-7)
    assert ours.sf(y) == approx(twin.sf(y), rel=1e-6, abs=1e-11)
    assert ours.mean() == approx(twin.mean())
    assert_share((ours.sample(20_000) <= y).mean(axis=0), twin.cdf(y), 20_000)


def test_count_densities_keep_their_digits_at_the_extremes():
    nearly_poisson = FAMILIES["negative_binomial"](1.0, 1e-13).logpdf(np.arange(9.0))
    assert nearly_poisson == approx(stats.poisson.logpmf(np.arange(9), np.e), abs=1e-9)
    nearly_gamma = FAMILIES["negative_binomial"](np.log(1e13), 0.5).logpdf(2e13)
    assert nearly_gamma == approx(stats.gamma.logpdf(2e13, 2, scale=5e12), abs=1e-9)
    nearly_beta = FAMILIES["beta_binomial"](0.0, 0.1, size=1e13)
    assert nearly_beta.logpdf(3e12) + np.log(1e13) == approx(stats.beta.logpdf(0.3, 5, 5), abs=1e-9)
    assert nearly_beta.cdf(3e12) == approx(stats.beta.cdf(0.3, 5, 5), abs=1e-9)


@cache
def plain(family):
    frame, keywords = simulated(family, 25)
    keywords = {} if "zero" in family else keywords
    return frame, fit(frame, "y ~ 1", family, **keywords)


def first_row(source, family, question="predict"):
    frame, posterior = source(family)
    return getattr(posterior, question)(frame.head(1))


def censored_cell(family, cell, formula="y ~ x"):
    frame = simulated(family, 30)[0].astype({"y": object})
    frame.loc[0, "y"] = cell
    return fit(frame, formula, family).cell(0, "y")


def books():
    year = Candidates.rounded(3, "year", 1999, 2003)
    return fit(example("harry_potter").head(6), "uk_pages ~ year", candidates=[year])


def conjugate_prior():
    frame = simulated("normal", 10)[0]
    return fit(frame, "y ~ x", prior=NormalInverseChiSquared(1, 6)).predict_prior({"x": 1})


CLOSED = ["normal", "lognormal", "poisson", "binomial", "exponential", "zero_inflated_poisson"]
CONTINUOUS = ["normal", "lognormal", "student_t", "exponential", "weibull", "gamma"]
KINDS = {
    **{f"regression {f}": lambda f=f: first_row(fitted, f) for f in FAMILIES},
    **{f"plug-in {f}": lambda f=f: first_row(fitted, f, "plug_in") for f in FAMILIES},
    **{f"exact {f}": lambda f=f: first_row(plain, f) for f in CLOSED},
    **{f"typical {f}": lambda f=f: first_row(plain, f, "predict_typical") for f in CLOSED[:5]},
    **{f"above {f}": lambda f=f: censored_cell(f, ">2.5") for f in CONTINUOUS},
    "below": lambda: censored_cell("weibull", "<0.5"),
    "above, exact": lambda: censored_cell("exponential", ">2.5", "y ~ 1"),
    "share below": lambda: censored_cell("beta", "<0.5"),
    "maximum with zeros": lambda: first_row(fitted, "hurdle_gamma").maximum(2),
    "total of ratings": lambda: first_row(fitted, "ordinal").total(3),
    "prior": lambda: first_row(fitted, "binomial", "predict_prior"),
    "prior, conjugate": conjugate_prior,
    "finite mixture": lambda: books().predict({"year": 2007}),
    "candidates": lambda: books().cell(3, "year"),
    "sigma": lambda: books().parameter("sigma"),
    "presence": lambda: plain("zero_inflated_poisson")[1].parameter("presence_probability"),
    "total of counts": lambda: first_row(fitted, "poisson").total(3),
    "total of times": lambda: first_row(fitted, "weibull").total(3),
    "difference of counts": lambda: first_row(plain, "poisson").difference(),
    "average": lambda: first_row(fitted, "normal").average(4),
    "maximum of counts": lambda: first_row(plain, "poisson").maximum(5),
    "maximum": lambda: first_row(fitted, "normal").maximum(5),
}


@pytest.mark.parametrize("kind", KINDS)
def test_predictive_agrees_with_itself(kind):
    value = KINDS[kind]()
    y = value.ppf(LEVELS)
    assert value.cdf(y) + value.sf(y) == approx(1, abs=1e-9)
    assert value.cdf([-np.inf, np.inf]) == approx([0, 1])
    assert value.pdf([-np.inf, np.inf]).tolist() == [0, 0]
    if value.discrete:
        # A regression's quantile is that of all the draws, and its own cdf is a condensed rule's.
        whole = value
        while isinstance(whole, Predictive):
            whole = whole.blocks[0][1]()
        whole = (
            Predictive.of(whole.every_draw(np.zeros(1, int)))
            if isinstance(whole, Condensed)
            else value
        )
        assert (whole.cdf(y) >= LEVELS - 1e-9).all() and (whole.cdf(y - 1) < LEVELS).all()
        counts = np.arange(y[0], y[-1] + 1)
        assert np.cumsum(value.pdf(counts)) == approx(value.cdf(counts) - value.cdf(y[0] - 1))
        assert not value.pdf(y + 0.5).any()
    else:
        on_atom = np.isin(y, value.atoms)
        assert value.cdf(y[~on_atom]) == approx(LEVELS[~on_atom], abs=1e-8)
        assert value.cdf(y[on_atom]) == approx(value.pdf(y[on_atom]))
        assert (value.cdf(y[on_atom]) >= LEVELS[on_atom]).all()
        grid = np.linspace(y[1 + on_atom[1:].sum()], y[-2], 301)
        area = integrate.cumulative_simpson(value.pdf(grid), x=grid, initial=0)
        assert area[::50] == approx(value.cdf(grid[::50]) - value.cdf(grid[0]), abs=2e-5)
    draws = value.sample(20_000, seed=1)
    assert draws.shape == (20_000, 1)
    assert_share((draws <= y[1:-1]).mean(axis=0), value.cdf(y[1:-1]), 20_000)
    if "lognormal" not in kind or "plug-in" in kind:
        moments = [(value.mean(), draws), (value.variance(), (draws - draws.mean()) ** 2)]
        for moment, values in moments[: 1 if "student_t" in kind else 2]:  # df may be under 2
            assert moment == approx(values.mean(), abs=SIGMAS * values.std() / np.sqrt(3500))


@pytest.mark.parametrize("family", FAMILIES)
def test_shapes_and_broadcasting(family):
    frame, posterior = fitted(family)
    for rows in (0, 1, 3):
        future = posterior.predict(frame.head(rows))
        answers = [future.mean(), future.ppf(0.9), future.cdf(4), future.sf(4), future.pdf(4)]
        for answer in [*answers, *future.interval(0.5), future.cdf(np.arange(rows))]:
            assert isinstance(answer, np.ndarray) and answer.shape == (rows,)
        assert future.sample(7).shape == (7, rows)
        assert future.pdf(np.arange(5)[:, None]).shape == (5, rows)
    assert future.cdf([1, 2, 3]) == approx([future.cdf(k + 1)[k] for k in range(3)])
    assert np.isnan(future.cdf(np.nan)).all()
    if posterior.family.support.positive:
        assert not future.cdf(-1).any() and not future.pdf(-1).any()


@pytest.mark.parametrize("family", FAMILIES)
def test_a_row_has_one_answer_in_any_batch(family):
    frame, posterior = fitted(family)
    far = pd.DataFrame({"x": [6.0], "g": "a", "n": 20.0})
    batch = pd.concat([frame, far]).iloc[::-1, ::-1]
    together = posterior.predict(batch)
    answers = np.array([*together.interval(), together.cdf(3), together.mean()])
    for row in (0, 7):
        alone = posterior.predict(batch.iloc[[row]])
        assert answers[:, row] == approx(np.ravel([*alone.interval(), alone.cdf(3), alone.mean()]))


@pytest.mark.parametrize(
    "ask",
    [
        lambda future: future.ppf(95),
        lambda future: future.ppf("0.5"),
        lambda future: future.interval(1),
        lambda future: future.interval([0.5, 0.9]),
        lambda future: future.cdf("many"),
        lambda future: future.cdf([1, 2]),
        lambda future: future.average(2).cdf("many"),
        lambda future: future.sample(0),
        lambda future: future.sample(2.5),
        lambda future: future.sample(5, seed=-1),
        lambda future: future.total(0),
        lambda future: future.maximum(1e9),
        lambda future: future.difference(),
        lambda future: future.total().total(),
    ],
)
def test_wrong_arguments(ask):
    frame, posterior = fitted("poisson")
    with pytest.raises(InputError):
        ask(posterior.predict(frame.head(3)))


def test_a_quantity_known_by_its_draws():
    frame, posterior = fitted("poisson")
    draws, row = posterior.draws, frame.iloc[0]
    means = row.n * np.exp(draws.Intercept + draws.x * row.x + draws["g[b]"] * (row.g == "b"))
    value = posterior.predict_mean(frame.head(1))
    assert [*value.mean(), *value.sd()] == approx([means.mean(), means.std(ddof=0)])
    assert value.ppf(LEVELS) == approx(np.quantile(means, LEVELS, method="inverted_cdf"))
    assert value.cdf(value.ppf(LEVELS)) == approx(LEVELS, abs=0.002)
    grid = np.linspace(means.min() - 1, means.max() + 1, 400)
    area = integrate.cumulative_trapezoid(value.pdf(grid), grid, initial=0)
    assert area == approx(value.cdf(grid), abs=0.015)
    assert np.isnan(value.cdf(np.nan)).all()
    assert posterior.chance_above(-1, frame.head(1)).pdf(0.5) == [0]
