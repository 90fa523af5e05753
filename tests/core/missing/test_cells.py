"""One unseen cell, against its density worked out on a grid.

With thousands of complete rows the parameters are as good as known, to about 1/√rows.
"""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from core import Bounds, Candidates, InputError, fit
from core.inference.samplers import gibbs
from core.missingness import by_sampling, traces
from tests.core.missing.support import OZONE, air, first_blank, holed, nhanes, normals
from tests.core.support import SIGMAS, example

pytestmark = pytest.mark.usefixtures("either_route")

ROWS = 4000
# The error of a cdf from 1,000 effective draws, with that of parameters known from ROWS rows.
TOLERANCE = 3 * np.hypot(0.5 / 1000**0.5, 0.5 / ROWS**0.5)


def assert_follows(cell, grid, density):
    expected = np.cumsum(density) / density.sum()
    some = slice(None, None, max(len(grid) // 200, 1))
    assert np.abs(cell.cdf(grid[some, None])[:, 0] - expected[some]).max() < TOLERANCE


@pytest.mark.parametrize("noise", [1, 0.02])
def test_a_square_gives_two_peaks_with_the_right_weights(noise):
    _, x, e = normals(2, ROWS)
    y = np.r_[4, (x[1:] - 0.3) ** 2 + noise * e[1:]]
    cell = fit(pd.DataFrame({"x": first_blank(x), "y": y}), "y ~ poly(x, 2)").cell(0, "x")
    grid = np.linspace(-5, 5, 20001)
    density = stats.norm.pdf(grid) * stats.norm.pdf(4, (grid - 0.3) ** 2, noise)
    assert cell.cdf(0.3)[0] == approx(density[grid < 0.3].sum() / density.sum(), abs=TOLERANCE)
    assert cell.between(-1, 1.5)[0] < 0.1


@pytest.mark.parametrize("formula, shape", [("y ~ x", np.positive), ("y ~ sqrt(x)", np.sqrt)])
def test_a_skewed_column(formula, shape):
    _, u, e = normals(2, ROWS)
    y = np.r_[2, shape(np.exp(u[1:])) + 0.5 * e[1:]]
    cell = fit(pd.DataFrame({"x": first_blank(np.exp(u)), "y": y}), formula).cell(0, "x")
    grid = np.linspace(0.001, 20, 20000)
    assert_follows(cell, grid, stats.lognorm.pdf(grid, 1) * stats.norm.pdf(2, shape(grid), 0.5))


def test_an_interaction():
    _, x, z, e = normals(3, ROWS)
    z[0], y = 2, np.r_[3, (x + x * z + e)[1:]]
    cell = fit(pd.DataFrame({"x": first_blank(x), "z": z, "y": y}), "y ~ x * z").cell(0, "x")
    grid = np.linspace(-5, 5, 4000)
    assert_follows(cell, grid, stats.norm.pdf(grid) * stats.norm.pdf(3, 3 * grid))


@pytest.mark.parametrize("law", [stats.poisson(0.8), stats.nbinom(1, 0.2)])
def test_a_count(law):
    rng, e = normals(1, ROWS)
    x = law.rvs(ROWS, random_state=rng)
    frame = pd.DataFrame({"x": first_blank(x), "y": np.r_[1, (0.5 * x + e)[1:]]})
    cell, grid = fit(frame, "y ~ x", draws=2000).cell(0, "x"), np.arange(60.0)
    assert cell.discrete
    assert_follows(cell, grid, law.pmf(grid) * stats.norm.pdf(1, 0.5 * grid))


def test_bounds_truncate_and_do_not_clip():
    x, y = stats.norm.ppf((np.arange(ROWS) + 0.5) / ROWS), np.resize([1, -1, -1, 1], ROWS)
    frame = pd.DataFrame({"x": np.r_[np.nan, x], "y": np.r_[0, y]})
    for bounds in ({"x": (0, 2)}, {(0, "x"): (0, 2)}):
        cell = fit(frame, "y ~ x", bounds=bounds).cell(0, "x")
        assert cell.mean()[0] == approx(0.723, abs=SIGMAS * 0.5 / 4000**0.5)
        assert cell.between(0, 2)[0] == 1


def test_two_blanks_that_must_add_up():
    """Neither can move while the other is held, so they move together."""
    _, a, b, e = normals(3, ROWS)
    y = np.r_[2, (a + b + 0.01 * e)[1:]]
    posterior = fit(pd.DataFrame({"a": first_blank(a), "b": first_blank(b), "y": y}), "y ~ a + b")
    grid = np.linspace(-4, 6, 2000)
    assert_follows(posterior.cell(0, "a"), grid, stats.norm.pdf(grid, 1, 0.5**0.5))


def test_a_category_and_the_number_that_gives_it_away():
    rng, e, f = normals(2, 600)
    group = rng.random(600) < 0.5
    x, labels = 12 * group + e - 6, np.where(group, "b", "a")
    frame = pd.DataFrame({"g": first_blank(labels), "x": first_blank(x), "y": group + f})
    frame.loc[0, "y"] = 2.5
    posterior = fit(frame, "y ~ g + x")
    theta = posterior.draws.mean()
    means = theta.Intercept + theta["g[b]"] * np.arange(2) + theta.x * np.array([-6, 6])
    chances = stats.norm.pdf(2.5, means, theta.sigma) * [1 - group.mean(), group.mean()]
    assert posterior.cell(0, "g").pdf(1)[0] == approx(chances[1] / chances.sum(), abs=TOLERANCE)


def test_a_tight_line():
    frame = pd.DataFrame({"x": [1.2, 2, 3, None, 5], "y": [100, None, 300, 400, 500]})
    posterior = fit(frame, "y ~ x")
    assert posterior.cell(3, "x").median()[0] == approx(4, abs=0.1)
    assert posterior.cell(1, "y").median()[0] == approx(200, abs=15)


def test_each_cell_keeps_under_its_own_detection_limit():
    _, u, e = normals(2, 400)
    x, limits = np.exp(u), np.resize([0.5, 2], 400)
    text = [f"<{limit}" if v < limit else str(v) for v, limit in zip(x, limits, strict=True)]
    posterior = fit(pd.DataFrame({"x": text, "y": u + 0.5 * e}), "y ~ log(x)")
    drawn = np.array([table.x for table in posterior.impute(20)])[:, x < limits]
    assert (drawn > 0).all() and (drawn < limits[x < limits]).all() and drawn.max() > 1.5
    slope = posterior.summary().loc["log(x)"]
    assert slope["mean"] == approx(1, abs=3 * slope["sd"]) and slope["sd"] < 0.08


def test_a_category_has_labels_and_probabilities():
    cell = nhanes().cell(0, "hypertensive")
    assert cell.labels == ("no", "yes")
    assert cell.pdf([[0], [1]]).sum() == approx(1) and 0.02 < cell.pdf(1)[0] < 0.3


def test_the_summary_lists_every_unseen_cell():
    summary, frame = nhanes().cells().set_index(["row", "column"]), example("nhanes")
    assert set(summary.index) == {place for place, blank in frame.isna().stack().items() if blank}
    ends = summary.loc[(2, "bmi"), ["lower", "upper"]].tolist()
    assert ends == approx(np.concatenate(nhanes().cell(2, "bmi").interval()), abs=0.05)
    likeliest = summary.loc[(0, "hypertensive")]
    assert likeliest.value == "no"
    assert likeliest.probability == approx(nhanes().cell(0, "hypertensive").pdf(0)[0])


def test_a_table_too_large_to_keep_every_draw_gives_the_same_cell(monkeypatch):
    expected = air().cell(4, OZONE)
    monkeypatch.setattr(gibbs, "MOST_KEPT", 100)
    posterior = fit(example("air_quality"), air().problem.model.formula)
    assert len(posterior.distribution.run.kept) <= 100
    grid = np.arange(1.0, 80)
    assert_follows(posterior.cell(4, OZONE), grid, expected.pdf(grid[:, None])[:, 0])
    assert len({table[OZONE].sum() for table in posterior.impute(150)}) > 100


def test_sampled_candidates_agree_with_the_exact_mixture():
    year = Candidates.rounded(3, "year", 1999, 2003)
    exact = fit(example("harry_potter")[:6], "uk_pages ~ year", candidates=[year], draws=20_000)
    sampled, years = by_sampling(exact), np.arange(1999, 2004)[:, None]
    assert exact.exact and not sampled.exact
    chances = [0.0394, 0.1327, 0.2281, 0.3635, 0.2364]
    assert sampled.cell(3, "year").pdf(years)[:, 0] == approx(chances, abs=SIGMAS * 0.5 / 5000**0.5)
    assert sampled.predict({"year": 2007}).cdf([[391.10], [1365.47]])[:, 0] == approx(
        [0.025, 0.975], abs=0.004
    )
    trace = traces(sampled, 3, "year")
    assert trace["year[3]"].isin(years[:, 0]).all() and trace.index.names == ["chain", "draw"]
    assert trace.year.mean() == approx(sampled.draws.year.mean())


def test_candidates_serve_other_families_too():
    rng, x = normals(1, 200)
    frame = pd.DataFrame({"x": x, "y": np.r_[20, rng.poisson(np.exp(1 + x[1:]))]})
    posterior = fit(frame, "y ~ x", "poisson", candidates=[Candidates(0, "x", (-1, 2))])
    assert posterior.cell(0, "x").pdf(2)[0] > 0.99


@pytest.mark.parametrize(
    "row, column, words",
    [(0, OZONE, "row 0: this cell was seen"), (0, "day", "not the outcome"), (999, OZONE, "label")],
)
def test_a_wrong_cell_is_refused(row, column, words):
    with pytest.raises(InputError, match=words):
        air().cell(row, column)


def test_bounds_on_the_outcome_censor_its_blanks():
    rng, y = normals(1, 50)
    frame = pd.DataFrame({"y": holed(y, rng)})
    posterior = fit(frame, "y ~ 1", bounds=[Bounds("y", lower=3)])
    assert posterior.summary()["mean"].Intercept > frame.y.mean() + 0.4
    assert (posterior.impute(1)[0].y[frame.y.isna()] > 3).all()
