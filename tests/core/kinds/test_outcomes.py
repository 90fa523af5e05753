"""Labels, shares and amounts with zeros: what is asked of them, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks.calibration import settled
from core import InputError, fit
from core.checks import compare_models, coverage, resemblance
from core.missingness import with_odds_ratio
from core.models.likelihood import Response
from tests.core.support import assert_share, fitted, simulated


def test_an_ordinals_own_slopes_are_its_differences():
    rng, family = np.random.default_rng(0), settled("ordinal").having("abcdef")
    channels, y = [rng.normal(size=(3, 12)), *rng.normal(size=(4, 3, 1))], np.arange(12.0) % 6
    score, slopes = Response(family, "logpdf", (y,), 1).slopes(channels, np.ones(5))
    for which, slope in enumerate(slopes):
        moved = [channel + 1e-7 * (j == which) for j, channel in enumerate(channels)]
        assert slope == approx((family.at(moved).logpdf(y) - score) / 1e-7, abs=1e-4)


def test_labels_keep_their_order_and_a_step_that_nobody_chose_gets_a_small_chance():
    ratings = fit({"y": [1, 2, 2, 4, 5, 5, 4, 2] * 5}, "y ~ 1", "ordinal")
    future = ratings.predict()
    assert future.labels == (1, 2, 3, 4, 5) and 0 < future.pdf(2)[0] < 0.05
    assert future.chances().sum() == approx(1) and "No row has '3'" in ratings.notes[1]
    words = ["lion", "ant", "cat"] * 5
    with pytest.raises(InputError, match="no known order"):
        fit({"y": words}, "y ~ 1", "ordinal")
    graded = fit({"y": ["high", "low", "medium"] * 5}, "y ~ 1", "ordinal")
    assert graded.predict().labels == ("low", "medium", "high")
    sizes = pd.Categorical(words, ["ant", "cat", "lion"], ordered=True)
    assert fit({"y": sizes}, "y ~ 1", "ordinal").predict().labels == ("ant", "cat", "lion")


def test_one_label_of_several_is_a_yes_or_a_no():
    frame, posterior = fitted("categorical")
    rows, one = frame.head(2), posterior.of_label(2)
    chances = posterior.predict(rows).chances()[:, 2]
    assert one.predict(rows).sf(0) == approx(chances)
    assert one.predict(rows).total(10).mean() == approx(10 * chances.sum())
    assert one.compare(rows).typical_difference.mean() == approx(chances[0] - chances[1])
    for ask in (posterior.compare, posterior.predict_mean, lambda r: posterior.predict(r).total()):
        with pytest.raises(InputError, match="of_label"):
            ask(rows)


def test_the_checks_of_labels_fire_on_a_label_that_turns_back():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    frame = pd.DataFrame({"x": x, "y": np.digitize(x + rng.logistic(size=400) / 3, [-0.7, 0.5])})
    frame["y"] = frame.y.replace({1: 2, 2: 1})
    fits = {family: fit(frame, "y ~ x", family) for family in ("ordinal", "categorical")}
    assert [resemblance(one).passed for one in fits.values()] == [False, True]
    assert not compare_models(fits).passed


@pytest.mark.parametrize("family", ["hurdle_gamma", "hurdle_lognormal"])
def test_zero_has_a_chance_of_its_own_in_rows_totals_and_blanks(family):
    frame, posterior = fitted(family)
    future = posterior.predict(frame.head(1))
    zero = future.pdf(0)[0]
    assert (
        future.atoms == (0,)
        and future.between(0, 0)[0] == approx(zero)
        and future.ppf(zero / 2) == 0
    )
    both = posterior.prediction(frame.head(1)).of(lambda given: given.cdf(0) ** 2).mean()
    assert_share(future.total(2).pdf(0), both, 4000)
    blank = fit(frame.assign(y=frame.y.mask(frame.index == 0)), "y ~ x + g", family)
    filled = np.array([table.y[0] for table in blank.impute(400)])
    assert_share((filled == 0).mean(), blank.cell(0, "y").pdf(0), 400)
    with pytest.raises(InputError, match="missing not at random"):
        with_odds_ratio(blank, "y", 2)


def test_an_interval_that_starts_at_zero_covers_the_zeros():
    assert coverage(fitted("hurdle_gamma")[1], repeats=5).rates.coverage.min() > 0.93


def test_a_hurdles_zeros_follow_its_terms_and_groups_unless_told_otherwise():
    frame = simulated("hurdle_gamma", 40)[0].assign(site=np.arange(40) % 4)
    both = fit(frame, "y ~ x + (1 | site)", "hurdle_gamma", draws=20).parameters
    assert {"presence:x", "presence:sd(Intercept | site)"} <= set(both)
    assert "presence:x" not in fit(frame, "y ~ x | 1", "hurdle_gamma").parameters


def test_percentages_stay_between_their_ends():
    frame = simulated("beta")[0]
    frame["y"] = (110 * frame.y).round().clip(upper=100).mask(frame.index == 0)
    posterior = fit(frame, "y ~ x", "beta")
    future = posterior.predict({"x": [-30, 0, 30, None]})
    values = np.vstack([*future.interval(0.999), future.sample(200)])
    assert future.atoms == (100,) and values.min() >= 0 and values.max() == 100
    assert all(0 <= table.y[0] <= 100 for table in posterior.impute(50))


@pytest.mark.parametrize(
    ("family", "y", "message"),
    [
        ("beta", [0.2, 0.5, 1.2, 0.7], "'y', row 2: 1.2 is above 1"),
        ("beta", [20, 50, 70, 120], "'y', row 3: 120 is above 100"),
        ("beta", [0.2, -0.1, 0.4, 0.7], "'y', row 1: -0.1 is below zero"),
        ("beta", [0, 1, 1, 0], "binomial"),
        ("hurdle_gamma", [0, 2, -3, 4], "'y', row 2: -3 is below zero"),
        ("hurdle_lognormal", [0, 2, "<1", 4], "'y', row 2: this is a limit"),
        ("categorical", list(range(31)), "from 2 to 30 labels"),
    ],
)
def test_a_value_outside_the_family_is_pointed_at(family, y, message):
    with pytest.raises(InputError, match=message):
        fit({"y": y}, "y ~ 1", family)


def test_labels_with_tied_chances_and_blanks_are_simulated_along_the_diagonal():
    rng = np.random.default_rng(0)
    warm = rng.random(80) < 0.5
    rating = np.clip((2 + 1.5 * warm + rng.normal(size=80)).round(), 1, 5)
    frame = pd.DataFrame({"temp": np.where(warm, "warm", "cold"), "rating": rating})
    frame.loc[:4, "temp"] = None
    curve = resemblance(fit(frame, "rating ~ temp", "ordinal", draws=1000)).curve
    assert curve["at"].is_monotonic_increasing and curve["at"].min() > 0
    # Each point is a mean over the replicates of shares among at least 5 labels.
    assert np.abs(curve["expected"] - curve["at"]).max() < 0.08
