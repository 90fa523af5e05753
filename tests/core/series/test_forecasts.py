import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core import (
    Analysis,
    InputError,
    InverseChiSquared,
    Normal,
    Subset,
    Window,
    as_table,
    checks,
    example,
    fit,
    forecast_each,
)
from core.exports.schema import read_analysis, write_analysis
from core.models.formula import parse_formula
from core.models.model import Model
from core.models.terms.clock import Clock

RNG = np.random.default_rng


def wandering(count=40, seed=0):
    rng = RNG(seed)
    y = rng.normal(size=count).cumsum() + rng.normal(0, 0.3, count) - 50
    return pd.DataFrame({"t": np.arange(count), "y": y})


@pytest.fixture(scope="module")
def bears():
    return fit(example("grizzly_bears"), "adult_females ~ walk(year)", "lognormal")


def test_the_grizzly_bears_have_their_closed_form(bears):
    future, plug_in = bears.forecast(10), bears.plug_in(10)
    assert future.times[-1] == 2007
    assert np.ravel(future.ppf([[0.5], [0.025], [0.975]])[:, -1]) == pytest.approx(
        [122.55, 53.83, 279.00], rel=2e-4
    )
    assert np.array(plug_in.interval())[:, -1] == pytest.approx([60.37, 248.79], rel=1e-4)
    assert np.log(future.median()[0] / 99) == pytest.approx(0.02134, abs=1e-5)
    assert (1 / bears.draws.sigma**2).mean() == pytest.approx(1 / 0.01305, rel=1e-3)
    assert np.isinf(future.mean()).all()


def test_the_grizzly_bears_risk_is_twenty_times_the_plug_ins(bears):
    """The reference values are from 400,000 paths, to two digits."""
    future = bears.forecast(50)
    assert future.chance_of_falling_to(20)[-1] == pytest.approx(0.026, abs=0.002)
    assert bears.plug_in(50).chance_of_falling_to(20)[-1] == pytest.approx(0.0014, abs=0.0002)
    assert future.minimum().cdf(20) == pytest.approx(0.026, abs=4 * (0.026 / 20_000) ** 0.5)
    assert future.chance_of_rising_to(150)[-1] == pytest.approx(future.maximum().sf(150), abs=0.015)


def test_a_gap_in_a_walk_is_a_brownian_bridge():
    table = Window(1959, 1997, "year", ("adult_females", 1980, 1988)).of(example("grizzly_bears"))
    posterior = fit(table, "adult_females ~ walk(year)", "lognormal")
    cells, frame = posterior.cells(), table.frame.dropna()
    assert np.log(cells.upper / cells.lower).argmax() in (3, 4, 5)
    steps, gaps = np.diff(np.log(frame.adult_females)), np.diff(frame.year)
    variance = ((steps - gaps * steps.sum() / 38) ** 2 / gaps).sum() / (len(steps) - 1)
    middle = stats.t(len(steps) - 1, np.log(38 * 65) / 2, np.sqrt(2.5 * variance))
    found = np.log(posterior.cell(25, "adult_females").ppf([[0.1], [0.5], [0.9]]))[:, 0]
    assert middle.cdf(found) == pytest.approx([0.1, 0.5, 0.9], abs=4 * (0.25 / 2000) ** 0.5)
    assert not posterior.impute(2)[1].isna().any().any()


@pytest.mark.parametrize(
    ("frequency", "count", "seasons"),
    [
        ("YS", 6, []),
        ("QE", 9, ["yearly"]),
        ("MS", 13, ["yearly"]),
        ("ME", 5, []),
        ("W", 80, ["yearly"]),
        ("28D", 6, []),
        ("B", 15, ["weekly"]),
        ("D", 600, ["weekly", "yearly"]),
        ("h", 260, ["daily", "weekly"]),
    ],
)
def test_the_spacing_and_the_seasons_come_from_the_dates(frequency, count, seasons):
    dates = pd.date_range("2020-03-06", periods=count + 4, freq=frequency, tz="America/New_York")
    if frequency == "h":
        dates = pd.date_range("2020-06-01", periods=count + 4, freq="h")
    table = as_table(pd.DataFrame({"t": dates[:count].delete(2)[::-1]}))
    clock = Clock.learn(table, "t", None, np.ones(count - 1, dtype=bool))
    assert [season.name for season in clock.seasons] == seasons
    assert list(clock.times(clock.periods(table).max() + np.arange(1, 5))) == list(dates[count:])


def test_airline_passengers_keep_their_growing_seasons():
    frame = example("air_passengers").frame
    posterior = fit(frame[:-24], "passengers ~ series(month)")
    future, later = posterior.forecast(24), frame.passengers[-24:].to_numpy()
    assert list(future.times) == list(frame.month[-24:])
    assert np.abs(future.median() / later - 1).mean() < 0.08  # the last year repeated gives 0.16
    assert (np.abs(future.cdf(later) - 0.5) < 0.475).mean() > 0.9
    assert future.total().sd()[0] > 2 * np.sqrt(future.variance().sum())
    parts = posterior.parts().pivot(index="time", columns="part", values="median")
    assert parts.seasons.iloc[-6] > 80 > -40 > parts.seasons.iloc[-2]


def test_a_cycle_is_found_and_carried_on():
    t = np.arange(90)
    y = np.sin(2 * np.pi * t / 9.5) + RNG(0).normal(0, 0.2, 90)
    future = fit(pd.DataFrame({"t": t, "y": y})[:80], "y ~ series(t)").forecast(10)
    assert np.abs(future.median() - y[80:]).mean() < 0.35  # a flat line gives 0.64


def test_row_order_and_units_change_nothing():
    frame = wandering()
    first = fit(frame, "y ~ series(t)").forecast(3).interval()
    other = frame.assign(y=frame.y * 1000, t=frame.t * 5 + 3).sample(frac=1, random_state=0)
    assert np.ravel(fit(other, "y ~ series(t)").forecast(3).interval()) == pytest.approx(
        1000 * np.ravel(first), rel=1e-5
    )


def test_an_outlier_is_passed_over_and_a_shift_is_followed():
    frame = pd.DataFrame({"t": np.arange(60), "y": RNG(1).normal(size=60)})
    typo = fit(frame.assign(y=frame.y + 200 * (frame.t == 40)), "y ~ series(t)").forecast()
    assert np.abs(typo.interval()).max() < 4
    shift = fit(frame.assign(y=frame.y + 20 * (frame.t > 55)), "y ~ series(t)").forecast()
    assert shift.median() == pytest.approx(20, abs=2)


@pytest.mark.parametrize("place", [0, 1])
def test_an_outlier_at_the_start_does_not_widen_the_forecast(place):
    y = RNG(1).normal(100, 1, 50) + 900 * (np.arange(50) == place)
    assert (
        np.ptp(fit(pd.DataFrame({"t": range(50), "y": y}), "y ~ series(t)").forecast().interval())
        < 6
    )


def test_wet_days_among_dry_ones_are_not_outliers():
    rain = RNG(0).gamma(0.5, 10, 80) * (RNG(1).random(80) < 0.5)
    future = fit(pd.DataFrame({"t": range(80), "y": rain}), "y ~ series(t)").forecast()
    assert (rain > future.interval()[1]).mean() < 0.1


def test_dates_may_be_text_or_bare_digits():
    months = pd.period_range("2020-09", periods=6, freq="M")
    frame = wandering(6).assign(text=months.astype(str), digits=months.strftime("%Y%m").astype(int))
    assert fit(frame, "y ~ series(text)").forecast().times[0] == pd.Timestamp("2021-03-01")
    assert fit(frame, "y ~ series(digits)").forecast().times[0] == pd.Timestamp("2021-03-01")


def test_a_predictor_may_be_given_or_left_unknown():
    frame = wandering().assign(x=RNG(1).normal(size=40))
    posterior = fit(frame.assign(y=frame.y + 5 * frame.x), "y ~ x + series(t)")
    assert posterior.summary().loc["x", "mean"] == pytest.approx(5, abs=0.5)
    given, unknown = posterior.forecast({"x": [0, 2]}), posterior.forecast(2)
    assert list(given.times) == [40, 41]
    assert np.diff(given.median()) == pytest.approx(10, abs=1.5)
    assert unknown.sd()[0] > 2.5 * given.sd()[0]
    assert "unseen 'x'" in unknown.notes[0]


@pytest.mark.parametrize("family", ["normal", "lognormal", "poisson", "negative_binomial", "gamma"])
def test_five_falling_points_give_a_wide_answer_that_is_never_below_zero(family):
    frame = pd.DataFrame({"t": range(5), "y": [9, 7, 4, 3, 1]})
    future = fit(frame, "y ~ series(t)", family).forecast(6)
    lower, upper = future.interval()
    assert (lower >= 0).all() and future.sample(200).min() >= 0
    assert np.isfinite(upper).all() and upper[-1] > 3


def test_a_backtest_learns_nothing_from_later_rows():
    frame = wandering(24)
    spoilt = frame.assign(y=frame.y + 1000 * (frame.t == 23))
    first, second = (checks.backtest_series(fit(f, "y ~ series(t)"), 3) for f in (frame, spoilt))
    assert first.rows["median"].equals(second.rows["median"])
    assert first.passed and list(first.horizons.horizon) == [1, 2, 3]
    assert (first.rows.naive == frame.y[first.rows.origin].to_numpy()).all()


@pytest.mark.parametrize(("months", "lag"), [(14, 1), (30, 12)])
def test_the_naive_forecast_repeats_a_season_only_once_it_has_come_round(months, lag):
    frame = example("air_passengers").frame[:months]
    rows = checks.backtest_series(fit(frame, "passengers ~ series(month)")).rows
    assert list(rows.naive) == list(frame.set_index("month").passengers.shift(lag)[rows.time])


def test_a_backtest_fails_a_prior_that_is_far_too_sure():
    sure = {"sigma": InverseChiSquared(0.05, 1e5), "drift": Normal(0, 0.01)}
    assert not checks.backtest_series(fit(wandering(), "y ~ walk(t)", prior=sure), 3).passed


def test_several_series_are_forecast_into_one_table():
    parts = {"a": wandering(12), "b": wandering(15, 1), "c": wandering(1)}
    table = as_table(pd.concat([f.assign(shop=n) for n, f in parts.items()], ignore_index=True))
    found = forecast_each(table, Analysis(Model(parse_formula("y ~ series(t)")), {}), "shop", 2)
    assert list(found.shop) == ["a", "a", "b", "b", "c"]
    assert list(found["median"][2:4]) == pytest.approx(
        fit(parts["b"], "y ~ series(t)").forecast(2).median()
    )
    assert "two different times" in found.note.iloc[-1]


@pytest.mark.parametrize("window", [Subset("g", "a"), Window(1, 9, "t", ("y", 3, 4))])
@pytest.mark.parametrize("text", ["y ~ x + series(`a b`, 52.18)", "y ~ walk(t)"])
def test_a_series_is_saved_whole(text, window):
    analysis = Analysis(Model(parse_formula(text)), {}, window)
    assert str(analysis.model.formula) == text
    assert read_analysis(write_analysis(analysis)) == analysis


@pytest.mark.parametrize(
    ("formula", "keywords", "message"),
    [
        ("y ~ series(t) + (1 | g)", {}, "with groups"),
        ("y ~ series(t)", {"family": "weibull"}, "weibull family"),
        ("y ~ series(t)", {"event": "g"}, "only by its limits"),
        ("y ~ series(t)", {"prior": {"Intercept": Normal(0, 1)}}, "no prior for 'Intercept'"),
        ("y ~ series(t) + series(g)", {}, "one series"),
        ("y ~ g:series(t)", {}, "by itself"),
        ("y ~ walk(g)", {}, "comes twice"),
    ],
)
def test_what_is_not_built_is_refused(formula, keywords, message):
    with pytest.raises(InputError, match=message):
        fit(wandering(8).assign(g=[0, 1] * 4), formula, **keywords)


@pytest.mark.parametrize(
    "check",
    [checks.leave_one_out, checks.backtest, checks.resemblance],
)
def test_checks_for_independent_rows_are_refused(bears, check):
    with pytest.raises(InputError, match="backtest_series"):
        check(bears)
