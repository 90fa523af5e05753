"""The route that integrates unseen cells out: when it is taken, and when it must give way."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import fit
from core.inference.lattice import shifted_lattices
from core.inference.unseen.quadrature import route
from core.inference.unseen.quadrature.rows import RowQuadrature
from core.missingness import by_sampling
from tests.core.missing.support import OZONE, WARMTH, air, first_blank, holed, nhanes, normals
from tests.core.support import SIGMAS, assert_moments, example


@pytest.mark.parametrize("posterior", [air, nhanes])
def test_it_serves_bounded_skewed_and_labelled_columns(posterior):
    assert posterior().method == route.METHOD


def test_the_stated_monte_carlo_error_covers_the_quadratures_too():
    fits = (fit(example("air_quality"), WARMTH, seed=seed) for seed in range(30))
    rows = pd.DataFrame(posterior.summary().loc[OZONE] for posterior in fits)
    assert rows["mean"].std() < rows.mcse.mean() * (1 + 3 / np.sqrt(2 * 29))


def test_cells_are_the_same_whatever_was_asked_first():
    first, second = (fit(example("air_quality"), WARMTH) for _ in range(2))
    first.impute(3)
    assert first.cells().equals(pickle.loads(pickle.dumps(second)).cells())


@pytest.mark.parametrize("searching", [True, False])
def test_a_column_that_curves_with_a_blank_gives_it_two_peaks(searching, monkeypatch):
    if not searching:
        monkeypatch.setattr(RowQuadrature, "may_miss_a_peak", lambda *_: False)
    _, x, e, y = normals(3, 1000)
    x = x.clip(-2, 2)
    z = np.r_[2, (x**2 + 0.1 * e)[1:-2], np.nan, np.nan]
    frame = pd.DataFrame({"x": first_blank(x), "z": z, "y": y})
    posterior = fit(frame, "y ~ x + z", families={"x": "normal"})
    both = posterior.cell(0, "x").cdf(0)[0] == approx(0.5, abs=0.15)
    assert both == searching


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_a_shifted_lattice_beats_random_points(dimension):
    counts, used = np.array([7, 5**dimension]), np.arange(3) < [[1], [dimension]]
    points = shifted_lattices(counts, used, np.random.default_rng(0), 400)[:, :dimension, 7:]
    heights = (6 * points * (1 - points)).prod(axis=1)
    sums = heights.mean(axis=1)
    assert sums.mean() == approx(1, abs=SIGMAS * sums.std() / 20)
    assert sums.std() < heights.std() / np.sqrt(counts[1]) / 3


@pytest.mark.parametrize("family", ["normal", "poisson"])
@pytest.mark.parametrize("terms", ["s(x) + count", "x + count + (1 | g)"])
def test_with_a_count_and_a_curve_or_groups_it_agrees_with_data_augmentation(terms, family):
    rng, x, e = normals(2, 120)
    count, g = rng.poisson(6, 120), np.arange(120) % 12
    eta = 1 + np.tanh(1.5 * x) + 0.3 * rng.normal(size=12)[g] * ("|" in terms)
    y = eta + 0.1 * count + 0.4 * e if family == "normal" else rng.poisson(np.exp(eta))
    frame = pd.DataFrame(
        {"x": holed(x, rng, 0.15), "count": holed(count, rng, 0.1), "y": y, "g": g}
    )
    posterior = fit(frame, f"y ~ {terms}", family, families={"count": "poisson"}, draws=2000)
    assert posterior.method == route.METHOD
    for name, row in by_sampling(posterior).summary().iterrows():
        assert_moments(posterior, name, row["mean"], row["sd"], row["mcse"])


def test_a_count_far_past_the_seen_ones_is_not_cut_off():
    rng, e = normals(1, 200)
    count = np.r_[np.nan, rng.poisson(6, 199)]
    far = 2 * np.nanmax(count) + 13
    frame = pd.DataFrame({"count": count, "y": np.nan_to_num(count, nan=far) + 0.3 * e})
    posterior = fit(frame, "y ~ count", families={"count": "poisson"}, draws=1000)
    assert posterior.cell(0, "count").median()[0] == approx(far, abs=1)


def test_a_column_of_vast_counts_is_not_listed():
    rng, y = normals(1, 60)
    frame = pd.DataFrame({"count": first_blank(rng.poisson(1e11, 60)), "y": y})
    posterior = fit(frame, "y ~ count", families={"count": "poisson"}, draws=1000)
    assert posterior.cell(0, "count").median()[0] == approx(1e11, rel=1e-4)
