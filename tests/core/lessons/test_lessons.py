import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from core import Beta, Gamma, example, fit
from core.lessons import cases, censoring, presence
from core.lessons.line import Line, densities_by_draw, hidden_cell


@pytest.fixture(scope="module")
def books():
    return fit(example("harry_potter").frame[:6], "uk_pages ~ year")


@pytest.fixture(scope="module")
def salamanders():
    prior = {"rate": Gamma(1, 0.1), "presence_probability": Beta(1, 1)}
    return fit(example("salamanders"), "ec_a ~ 1", "zero_inflated_poisson", prior=prior)


def test_a_lines_joint_density_is_the_bivariate_t_of_least_squares(books):
    frame = books.problem.table.frame
    (slope, height), covariance = np.polyfit(frame.year - 1997, frame.uk_pages, 1, cov=True)
    exact = stats.multivariate_t([height, slope], covariance[::-1, ::-1], df=4)
    heights, slopes = np.array([100.0, 250, 500]), np.array([20.0, 90])
    expected = [[exact.pdf([h, s]) for h in heights] for s in slopes]
    assert Line.of(books, 1997).density(heights, slopes) == pytest.approx(np.array(expected))


def test_the_conditionals_add_up_to_the_marginal(books):
    line, slopes = Line.of(books, 1997), np.linspace(20, 110, 7)
    assert line.summed_up_to(1e9, slopes) == pytest.approx(
        books.parameter("year").pdf(slopes), 1e-3
    )
    half = integrate.quad(lambda h: line.density(np.array([h]), slopes[3:4])[0, 0], -np.inf, 250)
    assert line.summed_up_to(250, slopes[3:4]) == pytest.approx(half[0], 1e-3)


def test_the_draws_curves_average_to_the_predictive(books):
    grid = np.array([400.0, 900, 1300])
    curves = densities_by_draw(books, {"year": 2007}, 4000, grid)
    error = curves.std(axis=0) / np.sqrt(len(curves))
    assert (np.abs(curves.mean(axis=0) - books.predict({"year": 2007}).pdf(grid)) < 4 * error).all()


def test_a_hidden_year_lies_between_its_neighbours():
    cell = hidden_cell(example("harry_potter"), "year", 3)
    assert cell.values == (1999, 2000, 2001, 2002, 2003)
    assert cell.probabilities == (1 / 8, 1 / 4, 1 / 4, 1 / 4, 1 / 8)


def test_occupied_zeros_against_the_sum_in_r(salamanders):
    assert presence.chance_occupied_given_zero(salamanders) == pytest.approx(0.0604115, abs=5e-8)
    assert presence.occupied_sites(salamanders).mean() == pytest.approx(14 + 9 * 0.0604115)


def test_each_zeros_chance_agrees_with_the_exact_sum(salamanders):
    zeros, chances = presence.zeros_occupied(salamanders)
    assert (salamanders.problem.table.frame["ec_a"].iloc[zeros] == 0).sum() == len(zeros) == 9
    # Its posterior sd is under 0.05, and there are 4,000 draws.
    assert chances == pytest.approx(0.0604115, abs=4 * 0.05 / 4000**0.5)


def test_the_joint_density_is_prior_times_likelihood(salamanders):
    counts = salamanders.problem.table.frame["ec_a"].to_numpy()[:, None, None]
    shares, rates = np.linspace(0.001, 0.999, 300), np.linspace(0.5, 8, 300)
    each = shares * stats.poisson.pmf(counts, rates[:, None]) + (1 - shares) * (counts == 0)
    grid = each.prod(axis=0) * stats.gamma.pdf(rates, 1, scale=10)[:, None]
    grid /= np.trapezoid(np.trapezoid(grid, shares), rates)
    assert presence.joint_density(salamanders, shares, rates) == pytest.approx(grid, 1e-4)


def test_simulated_islands_follow_their_truth():
    islands = presence.simulate_islands(0.3, 2, islands=100_000).frame
    zeros = islands[islands.beetles == 0]
    assert len(zeros) / len(islands) == pytest.approx(0.7406, abs=4 * 0.0014)
    assert zeros.truly_occupied.mean() == pytest.approx(0.0548, abs=4 * 0.0009)


def test_the_shortcuts_for_censoring_against_their_closed_forms():
    times = pd.DataFrame({"t": [2, 3, 5], "seen": [1, 1, 0]})
    posterior = fit(times, "t ~ 1", "exponential", event="seen", prior=Gamma(1, 1))
    assert censoring.dropping_censored(posterior).parameter("rate").mean() == pytest.approx(3 / 6)
    assert censoring.counting_censored_as_seen(posterior).parameter("rate").mean() == pytest.approx(
        4 / 11
    )
    curve = censoring.survival(posterior, None, np.array([4.0]), 0.9)
    assert curve.predictive[0] == pytest.approx(
        (1 + 4 / 11) ** -3, abs=1e-3
    )  # one stratum in 1,000
    rates = stats.gamma.ppf([0.95, 0.05], 3, scale=1 / 11)
    assert [curve.lower[0, 0], curve.upper[0, 0]] == pytest.approx(np.exp(-4 * rates), abs=3e-3)


def test_the_plug_ins_true_coverage():
    line = fit(pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}), "y ~ x")
    assert cases.true_coverage_of_plug_in(line, {"x": 6}, 0.95) == pytest.approx(0.731, abs=5e-4)
