"""The sparse and the rotated forms of a grouped model, against dense linear algebra."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from core import fit
from core.inference.groups import covering, quadratic
from core.inference.groups.cholesky import Factor, Pattern
from core.inference.groups.crossed import NearlyDiagonal
from core.inference.groups.marginal import Marginal
from core.inference.samplers import resampling
from core.inference.target import Target
from core.models.joint_prior import JointPrior
from tests.core.groups.support import clustered
from tests.core.support import assert_agree


@pytest.mark.parametrize("draws", [3, 200])
@pytest.mark.parametrize("seed", range(4))
def test_a_factor_of_any_pattern_is_the_dense_one_in_another_order(seed, draws):
    rng, size = np.random.default_rng(seed), 90
    links = np.eye(size) + (rng.random((size, size)) < 0.01) + (np.arange(size) < seed)
    roots = links * rng.normal(size=(draws, size, size))
    matrices = roots.swapaxes(1, 2) @ roots + np.eye(size)
    pattern, values = Pattern(size, *matrices[0].nonzero()), rng.normal(size=(draws, size))
    factor = Factor.of(pattern, matrices[:, pattern.first, pattern.second].T.copy())
    assert len(pattern.stages) > 1
    assert 2 * factor.log_determinant == approx(np.linalg.slogdet(matrices)[1])
    solved = factor.solve_transposed(factor.solve(values))
    assert np.allclose(np.einsum("nij,nj->ni", matrices, solved), values)
    assert np.allclose(factor.solve_transposed(factor.times_transposed(values)), values)


@pytest.mark.parametrize("seed", range(3))
def test_wide_draws_are_resampled_in_place(seed):
    rng = np.random.default_rng(seed)
    theta, kept = rng.normal(size=(40 + seed, resampling.WIDE)), np.sort(rng.integers(0, 40, 40))
    assert np.array_equal(theta[kept], resampling._taken_in_place(theta.copy(), kept))


def schools():
    frame = clustered(96, 2)
    frame = frame.assign(h=frame.g // 2, k=frame.g // 6, c=frame.index % 5)
    return frame.assign(y=frame.y + np.sin(frame.h) + np.cos(frame.k))


@pytest.mark.parametrize(
    ("terms", "paired"),
    [
        ("x + (1 | k/h/g)", True),
        ("x + (1 + x | g) + (1 + x | h)", True),
        ("x + (1 | g) + (1 | h) + (1 | c)", True),
        ("x + (1 + x | g) + (1 | c)", False),
        ("s(x)", True),
    ],
)
def test_the_marginal_of_the_scales_is_that_of_one_large_normal(terms, paired, monkeypatch):
    if not paired:
        monkeypatch.setattr(quadratic, "MOST_PAIRED", 0)
    posterior = fit(schools(), f"y ~ {terms}", draws=20)
    problem, regression = posterior.problem, posterior.problem.regression
    prior, rows = JointPrior.of(regression, posterior.prior), problem.rows
    target = Target.of(problem, prior)
    marginal = Marginal.of_normal(problem, target, *covering.all_at_once(target))
    span, design, gaps = regression.spans[0], rows.matrices[0], []
    for theta in posterior.distribution.theta[::5, None]:
        root = prior.root[:, span]
        slopes = np.linalg.inv(root.T @ root + np.diag(prior.penalties(theta)[0, span]))
        covariance = design @ slopes @ design.T + np.exp(2 * theta[0, regression.sigma]) * np.eye(
            192
        )
        for term, own, scales in zip(
            regression.terms, rows.terms, regression.scale_spans, strict=True
        ):
            loads = own.matrix @ term.root(theta[:, scales])[0]
            covariance += loads @ loads.T * (own.index == own.index[:, None])
        mean = design @ slopes @ (prior.target @ root)
        dense = stats.multivariate_normal.logpdf(schools().y, mean, covariance)
        dense += sum(part.log_density(theta[0, place]) for place, _, part in prior.scalars)
        point = marginal.read(theta)
        gaps.append(marginal.value(point)[0] - marginal.written(point, theta)[1][0] - dense)
    assert np.ptp(gaps) < 1e-6


@pytest.mark.parametrize("few", [0, 3])
def test_a_diagonal_with_a_few_gains_is_factored_exactly(few):
    rng, size = np.random.default_rng(0), 8
    basis, diagonal = rng.normal(size=(size, size)), 1 + rng.random((5, size))
    inverse, gains, values = (
        np.linalg.inv(basis),
        9 * rng.random((5, few)),
        rng.normal(size=(5, size)),
    )
    matrices = inverse.T * diagonal[:, None] ** 2 @ inverse
    matrices[:, range(few), range(few)] += gains
    factor = NearlyDiagonal(basis, inverse, diagonal, np.arange(few), gains)
    assert np.ptp(2 * factor.log_determinant - np.linalg.slogdet(matrices)[1]) < 1e-9
    solved = factor.solve_transposed(factor.solve(values))
    assert np.allclose(np.einsum("nij,nj->ni", matrices, solved), values)
    assert np.allclose(factor.solve_transposed(factor.times_transposed(values)), values)


@pytest.mark.parametrize("third", ["", "+ (1 | c)"])
def test_one_basis_for_crossed_groups_agrees_with_their_exact_integral(third, monkeypatch):
    frame, rng = clustered(120, 4), np.random.default_rng(1)
    frame["h"] = (70 * rng.random(480) ** 1.3).astype(int)
    frame = frame.assign(y=frame.y + rng.normal(size=70)[frame.h], c=frame.h % 6)
    formula = f"y ~ x + (1 | g) + (1 | h) {third}"
    monkeypatch.setattr(covering, "FEWEST_CROSSED", 20)
    with mock.patch.object(Marginal, "of_normal", None):
        quick = fit(frame, formula, draws=2000)
    assert "resampling" in quick.method
    monkeypatch.setattr(covering, "FEWEST_CROSSED", 100)
    assert_agree(quick, fit(frame, formula, draws=2000))


def test_hundreds_of_nested_groups_are_resampled():
    frame, rng = clustered(1350, 2, sd=0.5), np.random.default_rng(1)
    frame["h"] = frame.g // 3
    frame["y"] = rng.poisson(np.exp(2 + frame.eta + 0.4 * rng.normal(size=450)[frame.h]))
    posterior = fit(frame, "y ~ x + (1 | h/g)", "poisson", draws=1000)
    assert "resampling" in posterior.method
    found = posterior.summary()
    assert (abs(found["mean"] - [2, 0.5, 0.4, 0.5]) < 3 * found.sd).all()


def test_counts_too_large_for_single_precision_keep_their_digits():
    """Such counts fix each group's level, and leave the slope to the spread of x within groups."""
    frame = clustered(20, 5)
    frame["y"] = np.random.default_rng(1).poisson(np.exp(17 + frame.eta))
    posterior = fit(frame, "y ~ x + (1 | g)", "poisson", draws=2000)
    centres = (frame.x * frame.y).groupby(frame.g).sum() / frame.y.groupby(frame.g).sum()
    sd = (frame.y @ (frame.x - centres[frame.g].to_numpy()) ** 2) ** -0.5
    assert "resampling" in posterior.method
    assert posterior.parameter("x").sd() == approx(sd, rel=0.08)


def test_a_curve_that_separates_the_outcomes_is_fitted():
    x = np.linspace(0, 6, 40)
    posterior = fit(pd.DataFrame({"x": x, "y": np.sin(x) > 0}), "y ~ s(x)", "binomial", draws=1000)
    chances = posterior.predict({"x": [1.5, 4.7]}).mean()
    assert chances[0] > 0.9 and chances[1] < 0.1
