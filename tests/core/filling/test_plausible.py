"""Tables like the real ones that a model of main effects filled with nonsense."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

from core import fit, impute
from core.missingness import column_models
from tests.core.missing.support import holed, normals


def hours(rng, x):
    return (rng.random(len(x)) < expit(0.3 + x)) * rng.gamma(3, 430 * np.exp(0.15 * x)).round()


def wage(rng, x):
    return (rng.random(len(x)) < expit(0.3 + x)) * rng.lognormal(1.2 + 0.3 * x, 0.6)


def assets(rng, x):
    return np.exp(7.5 + 1.3 * x.clip(-2, 2) + 0.5 * rng.normal(size=len(x)).clip(-2, 2)).round()


def zoned(rng, x):
    return (x + 0.4 * rng.normal(size=len(x)) > 0.7) * rng.choice(np.arange(12.5, 100, 2.5), len(x))


def share(rng, x):
    return rng.beta(0.6 * np.exp(x), 8)


def depth(rng, x):
    return 40 + 640 * expit(4 * x + rng.logistic(size=len(x)))


@pytest.mark.parametrize("make", [hours, wage, assets, zoned, share, depth])
def test_a_filled_column_keeps_its_spread_its_zeros_and_its_range(make):
    rng, x, z = normals(2, 750)
    truth = pd.Series(make(rng, x))
    # The predictor is skewed, so that a straight line under a log link would run wild.
    frame = pd.DataFrame({"x": np.exp(x), "z": z, "y": holed(truth, rng, 0.3)})
    for table in impute(frame, 5):
        assert table.y.std() == approx(truth.std(), rel=0.25)
        assert (table.y == 0).mean() == approx((truth == 0).mean(), abs=0.05)
        assert table.y.min() >= 0 and table.y.max() < (1 if make is share else 2 * truth.max())


def test_intervals_hold_their_share_where_the_spread_grows_along_a_curve():
    rng, x, e = normals(2, 1200)
    truth = np.sin(2 * x) + 0.1 * np.exp(0.7 * x) * e
    frame = pd.DataFrame({"x": x, "y": holed(truth, rng, 0.3)})
    draws = np.array([table.y for table in impute(frame, 199)])
    lower, upper = np.sort(draws, axis=0)[[4, 194]]
    for half in (x < 0, x > 0):
        rows = half & frame.y.isna()
        caught = ((lower < truth) & (truth < upper))[rows]
        assert caught.mean() == approx(0.95, abs=3 * (0.95 * 0.05 / rows.sum()) ** 0.5)
        assert np.median((upper - lower)[rows] / (0.392 * np.exp(0.7 * x[rows]))) < 1.4


@pytest.mark.parametrize("blank", ["x", "y"])
@pytest.mark.parametrize("term", [lambda d: d.x**2, lambda d: d.x * d.z])
def test_a_square_or_an_interaction_survives_the_filling(term, blank):
    """Main effects alone lose about the 30% that is blank."""
    rng, x, z, e = normals(3, 1000)
    full = pd.DataFrame({"x": x, "z": z}).pipe(lambda d: d.assign(y=term(d) + 0.7 * e))
    tables = impute(full.assign(**{blank: holed(full[blank], rng, 0.3)}), 8)
    slopes = [np.polyfit(term(table), table.y, 1)[0] for table in (full, *tables)]
    assert np.mean(slopes[1:]) == approx(slopes[0], abs=0.06)


def test_a_rating_stays_on_its_scale_and_follows_its_order():
    rng, x, e = normals(2, 400)
    words = ["poor", "fair", "good", "great"]
    rating = pd.cut(x + 0.4 * e, [-9, -1, 0, 1, 9], labels=words)
    tables = impute(pd.DataFrame({"x": x, "rating": holed(rating, rng)}), 5)
    assert "4 ordered labels" in " ".join(tables.notes)
    assert all((table.rating.cat.codes - rating.codes).abs().max() <= 2 for table in tables)


@pytest.mark.parametrize("growth, family", [(0, "cube_root"), (0.3, "gamma")])
def test_a_gamma_like_predictor_keeps_its_slope(growth, family):
    """As a log-normal it is over 5% too steep, and as a cube root that grows, 3.4%. Error: 1%."""
    rng, z, e = normals(2, 4000)
    x = rng.gamma(3, np.exp(growth * z) / 2)
    full = pd.DataFrame({"x": x, "z": z, "y": x + 0.5 * z + e})
    frame = full.assign(x=full.x.mask(rng.random(4000) < expit(0.7 * full.y - 1.6)))
    posterior = fit(frame, "y ~ x + z", draws=200)
    assert column_models(posterior.problem)[-1].family.name == family
    expected = fit(full, "y ~ x + z").summary()["mean"]["x"]
    assert posterior.summary()["mean"]["x"] == approx(expected, abs=0.03)


def test_a_fits_predictor_follows_its_curve():
    rng, z, u, e = normals(3, 300)
    x = z**2 + 0.3 * u
    frame = pd.DataFrame({"z": z, "x": holed(x, rng), "y": x + 3 * e})
    cells = fit(frame, "y ~ x + z", draws=400).cells()
    assert (cells.value - x[cells.row]).std() < 0.5  # 1.3 along a straight line


@pytest.mark.parametrize("whole", [False, True])
def test_cell_cells_and_impute_agree_on_an_outcome_near_its_floor(whole):
    rng, x = normals(1, 80)
    y = rng.gamma(1.5, 10, 80)
    frame = pd.DataFrame({"x": x, "y": pd.Series(y.round() if whole else y).mask(x == x[0])})
    posterior = fit(frame, "y ~ x")
    assert posterior.predict({"x": x[0]}).cdf(0)[0] > 0.05
    cell, (listed,) = posterior.cell(0, "y"), posterior.cells().itertuples()
    drawn = np.array([table.y[0] for table in posterior.impute(1000)])
    for value, wanted in ((listed.lower, 0.025), (listed.value, 0.5), (np.median(drawn), 0.5)):
        assert cell.cdf(value - 1e-9)[0] - 0.05 < wanted < cell.cdf(value)[0] + 0.05
    assert cell.cdf(-1e-9)[0] == 0 and cell.discrete == whole


COLUMNS = [
    lambda rng, n: rng.normal(size=n),
    lambda rng, n: rng.lognormal(0, 3, n) * 1e9,
    lambda rng, n: rng.poisson(0.3, n),
    lambda rng, n: np.full(n, 7.0),
    lambda rng, n: np.arange(n) // 3 * 1e-7,
    lambda rng, n: rng.normal(size=n).clip(0, 1),
    lambda rng, n: rng.choice(["a", "b", "c"], n, p=[0.9, 0.07, 0.03]),
]


@settings(max_examples=40, derandomize=True, deadline=None)
@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.sampled_from(COLUMNS), min_size=1, max_size=5), st.integers(3, 90))
def test_any_table_is_filled_with_values_of_its_own_kind(makers, rows):
    rng = np.random.default_rng(rows)
    full = pd.DataFrame({f"c{j}": make(rng, rows) for j, make in enumerate(makers)})
    frame = full.mask((rng.random(full.shape) < 0.3) & (np.arange(rows) > 0)[:, None])
    tables = impute(frame, 2)
    for name in frame.columns.difference([skip.column for skip in tables.skips]):
        seen, filled = frame[name].dropna(), tables[0][name]
        assert filled[seen.index].equals(seen) and filled.notna().all()
        if seen.dtype.kind not in "if":
            assert set(filled) <= set(seen)
        else:
            assert np.isfinite(filled).all() and (filled.min() >= 0 or seen.min() < 0)
            assert (filled % 1 == 0).all() or (seen % 1 != 0).any()
