"""Values worked out by hand, or by the R or SciPy call beside them."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from core import Beta, Candidates, Gamma, InputError, Normal, NormalInverseChiSquared, fit
from core.families import ZeroInflatedPoisson
from tests.core.support import example

LINE = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})
ROADS = "accident_rate ~ daily_traffic + truck_percent + access_points_per_mile + speed_limit"
ROAD = {"daily_traffic": 20, "truck_percent": 9, "access_points_per_mile": 12, "speed_limit": 55}


def ends(predictive):
    return np.ravel(predictive.interval(0.95)).tolist()


def test_storms():
    # pnbinom(15, 1 + sum(x), 30.1 / 31.1, lower.tail = FALSE); ppois(15, mean(x), FALSE)
    seasons = example("hurricanes").query("year >= 1995")
    posterior = fit(seasons, "named_storms ~ 1", "poisson", prior=Gamma(shape=1, rate=0.1))
    future = posterior.predict()
    assert posterior.exact
    assert future.mean() == approx([15.81395], abs=5e-6)
    assert ends(future) == [8, 24]
    assert future.between(8, 24) > 0.95
    assert future.sf(15) == approx([0.5133626], abs=5e-8)
    assert posterior.plug_in().sf(15) == approx([0.516637], abs=5e-7)
    assert posterior.chance_above(15).mean() == approx([0.5133626], abs=1e-4)


def test_food():
    # predict(lm(food ~ 1), data.frame(1), interval = "prediction")
    future = fit(example("food_expenditure"), "food ~ 1").predict()
    assert future.mean() == approx([15.95282], abs=5e-6)
    assert ends(future) == approx([4.407845, 27.49779], abs=5e-6)
    assert ends(future.difference()) == approx([-16.11637, 16.11637], abs=5e-6)


def test_highway():
    # lm(rate ~ adt + trks + acpt + slim, carData::Highway1), and predict() on it
    posterior = fit(example("highway"), ROADS)
    slopes = [10.118501, 0.01433759, -0.19557969, 0.10304933, -0.10716307]
    assert posterior.summary()["mean"].iloc[:5].tolist() == approx(slopes, rel=5e-7)
    assert posterior.predict(ROAD).mean() == approx([3.987659], abs=5e-7)
    assert ends(posterior.predict(ROAD)) == approx([1.594572, 6.380745], abs=5e-7)
    assert ends(posterior.predict_mean(ROAD)) == approx([3.604473, 4.370845], abs=5e-7)
    lower, upper = ends(posterior.plug_in(ROAD))
    assert [lower, upper] == approx([1.709466, 6.265852], abs=5e-7)
    assert (upper - lower) / 2 / stats.norm.ppf(0.975) == approx(1.162365, abs=5e-7)
    assert posterior.predict(ROAD).between(lower, upper) == approx([0.9386141], abs=5e-8)


def test_poll():
    # choose(100, k) * beta(869 + k, 890 + 100 - k) / beta(869, 890); pbeta(0.5, 869, 890)
    posterior = fit(
        example("poll"), "in_favour ~ 1", "binomial", trials="decided", prior=Beta(1, 1)
    )
    future = posterior.predict({"decided": 100})
    assert future.mean() == approx([49.40307], abs=5e-6)
    assert ends(future) == [39, 59]
    assert future.sf(50) == approx([0.4154138], abs=5e-8)
    assert posterior.parameter("probability").sf(0.5) == approx([0.3082437], abs=5e-8)


@pytest.mark.parametrize(
    ("dropped", "expected"), [([], [876.76, 282.10, 1471.42]), ([3], [849.41, 289.29, 1409.53])]
)
def test_book_seven(dropped, expected):
    books = example("harry_potter").head(6).drop(dropped)
    future = fit(books, "uk_pages ~ year").predict({"year": 2007})
    assert [*future.mean(), *ends(future)] == approx(expected, abs=0.005)


def test_book_seven_with_a_year_hidden():
    year = Candidates.rounded(3, "year", 1999, 2003)
    posterior = fit(example("harry_potter").head(6), "uk_pages ~ year", candidates=[year])
    chances = posterior.cell(3, "year").pdf(np.arange(1999, 2004))
    assert chances == approx([0.0394, 0.1327, 0.2281, 0.3635, 0.2364], abs=5e-5)
    future = posterior.predict({"year": 2007})
    assert [*future.median(), *ends(future)] == approx([878.19, 391.10, 1365.47], abs=0.005)


def test_salamanders():
    prior = {"presence_probability": Beta(1, 1), "rate": Gamma(1, 0.1)}
    posterior = fit(example("salamanders"), "ec_a ~ 1", "zero_inflated_poisson", prior=prior)
    means = posterior.summary()["mean"]
    assert posterior.exact
    assert means[["presence_probability", "rate"]].tolist() == approx([0.6217481, 3.492533])
    assert posterior.predict().pdf(0) == approx([0.4000006], abs=5e-8)
    numbers, weights = posterior.distribution.occupied_zeros
    assert numbers @ weights / 9 == approx(0.0604115, abs=5e-8)


def test_leukaemia():
    # survreg(Surv(time, cens) ~ treat, MASS::gehan)
    formula = "remission_weeks ~ treatment"
    posterior = fit(example("leukaemia"), formula, "weibull", event="relapsed")
    best = posterior.best_fit.reported
    assert [best["treatment[control]"], best["shape"]] == approx([-1.267, 1.366], abs=5e-4)
    effect = posterior.summary().loc["treatment[control]"]
    assert effect["mean"] == approx(-1.267, abs=0.311 / 3)
    assert effect["sd"] == approx(0.311, rel=0.2)


def test_five_points_on_a_line():
    posterior, new = fit(LINE, "y ~ x"), {"x": 6}
    assert posterior.predict(new).mean() == approx([5.8])
    assert ends(posterior.predict(new)) == approx([1.675, 9.925], abs=5e-4)
    assert ends(posterior.predict_mean(new)) == approx([2.815, 8.785], abs=5e-4)
    assert ends(posterior.plug_in(new)) == approx([4.047, 7.553], abs=5e-4)
    covered = posterior.predict(new).between(*posterior.plug_in(new).interval())
    assert covered == approx([0.731], abs=5e-4)


def test_conjugate_normal_follows_the_textbook_update():
    stated = {"Intercept": Normal(1, 3), "x": Normal(0.5, 0.4)}
    posterior = fit(LINE, "y ~ x", prior=NormalInverseChiSquared(2, 3, stated))
    z, new = np.column_stack([np.ones(5), LINE.x]), np.array([1, 6])
    m0, k0 = np.array([1, 0.5]), np.diag([4 / 9, 4 / 0.16])
    m = np.linalg.solve(k0 + z.T @ z, k0 @ m0 + z.T @ LINE.y)
    squares = 3 * 4 + ((LINE.y - z @ m) ** 2).sum() + (m - m0) @ k0 @ (m - m0)
    after = stats.t(
        8, new @ m, np.sqrt(squares / 8 * (1 + new @ np.linalg.inv(k0 + z.T @ z) @ new))
    )
    before = stats.t(3, new @ m0, 2 * np.sqrt(1 + new @ np.linalg.inv(k0) @ new))
    assert ends(posterior.predict({"x": 6})) == approx(after.interval(0.95))
    assert ends(posterior.predict_prior({"x": 6})) == approx(before.interval(0.95))


def test_log_normal_is_the_normal_on_logs_and_has_no_mean():
    future = fit(LINE.assign(y=np.exp(LINE.y)), "y ~ x", "lognormal").predict({"x": 6})
    assert np.log(ends(future)) == approx([1.675, 9.925], abs=5e-4)
    assert np.isposinf([future.mean(), future.total(2).mean(), future.maximum(2).mean()]).all()


def test_exposure():
    counts = pd.DataFrame({"y": [3, 5], "years": [1, 2]})
    posterior = fit(counts, "y ~ 1", "poisson", exposure="years", prior=Gamma(1, 1))
    future = posterior.predict({"years": [1, 10]})
    assert future.mean() == approx([2.25, 22.5])
    assert ends(future) == [0, 8, 6, 43]
    with pytest.raises(InputError, match="'years' is the exposure"):
        posterior.predict()


def test_nothing_seen_still_leaves_a_chance():
    zeros = fit({"y": [0] * 5}, "y ~ 1", "poisson", prior=Gamma(1, 1))
    assert zeros.predict().pdf(0) == approx([6 / 7])
    misses = fit({"y": [0], "n": [10]}, "y ~ 1", "binomial", trials="n", prior=Beta(1, 1))
    assert misses.predict({"n": 1}).pdf(1) == approx([1 / 12])


def test_censored_exponential():
    posterior = fit({"t": ["2", "3", ">5"]}, "t ~ 1", "exponential", prior=Gamma(1, 1))
    assert posterior.distribution.rate == Gamma(3, 11)
    assert posterior.predict().median() == approx([2.859], abs=5e-4)
    assert posterior.cell(2, "t").median() == approx([7.859], abs=5e-4)


def test_zero_inflation_by_hand():
    site = ZeroInflatedPoisson(np.log(2), np.log(0.3 / 0.7))
    assert np.exp(site.logpdf(0.0)) == approx(0.7406, abs=5e-5)
    assert site.present_given_zero() == approx(0.0548, abs=5e-5)


def test_means_that_do_not_exist_are_not_numbers():
    assert np.isnan(fit({"y": [1, 2]}, "y ~ 1").predict().mean())
    unfinished = fit({"t": [">2", ">3"]}, "t ~ 1", "exponential", prior=Gamma(1, 1))
    assert np.isposinf(unfinished.predict().mean())
    one_event = fit({"t": ["1", ">2", ">3", ">9"]}, "t ~ 1", "weibull")
    assert np.isposinf([one_event.predict().mean(), one_event.cell(1, "t").mean()]).all()
