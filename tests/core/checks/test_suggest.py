"""The model that is chosen unasked."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, example, fit, suggest
from core.lessons.importance import importance


def made(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    return rng, pd.DataFrame({"x": rng.uniform(1, 9, rows), "w": rng.normal(size=rows)})


OUTCOMES = {
    "normal": lambda rng, x: 50 + x + rng.normal(size=len(x)),
    "lognormal": lambda rng, x: rng.lognormal(x / 5, 1.2),
    "hurdle_gamma": lambda rng, x: rng.gamma(2, 300, len(x)).round() * (rng.random(len(x)) < 0.6),
    "beta": lambda rng, x: rng.beta(x, 2),
    "poisson": lambda rng, x: rng.poisson(x),
    "negative_binomial": lambda rng, x: rng.negative_binomial(1, 1 / (1 + np.exp(x / 4))),
    "ordinal": lambda rng, x: np.clip((x / 2 + rng.normal(size=len(x))).round(), 1, 5),
    "categorical": lambda rng, x: rng.choice(["red", "green", "blue"], len(x)),
    "binomial": lambda rng, x: rng.choice(["yes", "no"], len(x)),
}


@pytest.mark.parametrize("family", OUTCOMES)
def test_each_kind_of_outcome_gets_its_family(family):
    rng, frame = made()
    assert suggest(frame.assign(y=OUTCOMES[family](rng, frame["x"])), "y", ["x"]).family == family


def test_successes_find_their_total_and_times_their_status():
    poll = example("poll")
    assert suggest(poll, "in_favour", []).model.trials == "decided"
    trial = example("leukaemia").frame.drop(columns="pair")
    model = suggest(trial, "remission_weeks")
    assert (model.formula, model.model.event) == ("remission_weeks ~ treatment", "relapsed")
    assert fit(trial, model).problem.outcome.censored.sum() == 12
    doubtful = trial.rename(columns={"relapsed": "censored"})
    with pytest.raises(InputError, match="event='censored' with event_value"):
        suggest(doubtful, "remission_weeks")
    assert suggest(doubtful, "remission_weeks", event=None).model.event is None


def test_a_curve_a_changing_spread_and_a_pair_are_found():
    rng, frame = made()
    x, w, noise = frame["x"], frame["w"], rng.normal(size=300)
    assert suggest(frame.assign(y=3 * np.sin(x) + w + noise), "y").formula == "y ~ s(x) + w"
    assert suggest(frame.assign(y=x * w + noise), "y").formula == "y ~ x + w + x:w"
    assert suggest(frame.assign(y=w + noise * np.exp(x / 4)), "y").spread == "x"


def test_a_lognormal_hurdle_whose_spread_changes_leads_with_its_median():
    rng, frame = made()
    frame["y"] = rng.lognormal(3, frame["x"] / 4) * (rng.random(300) > frame["x"] / 10)
    chosen = suggest(frame, "y", ["x"], family="hurdle_lognormal")
    typical = fit(frame, chosen, draws=500).predict_typical({"x": [1, 20]}).median()
    assert chosen.spread == "x" and typical == pytest.approx([np.exp(3), 0], rel=0.15)


def test_codes_are_categories_by_their_name_or_by_their_effects():
    rng, frame = made()
    code, noise = rng.integers(1, 5, 300), rng.normal(size=300)

    def formula(name, effects):
        table = frame.assign(y=50 + np.array(effects)[code - 1] + noise, **{name: code})
        return suggest(table, "y", [name]).formula

    assert formula("Diet", [1, 2, 3, 4]) == "y ~ C(Diet)"
    assert formula("q", [0, 2, 0, 1]) == "y ~ C(q)"
    assert formula("dose", [1, 2, 3, 4]) == "y ~ dose"


def test_a_power_law_is_found_from_few_rows():
    rng = np.random.default_rng(0)
    found = 0
    for _ in range(10):
        width, height = rng.uniform(8, 21, 30), rng.uniform(60, 90, 30)
        volume = width**2 * height * rng.lognormal(0, 0.08, 30)
        chosen = suggest(pd.DataFrame({"width": width, "height": height, "v": volume}), "v")
        found += (chosen.formula, chosen.family) == ("v ~ log(width) + log(height)", "lognormal")
    assert found >= 6  # chosen one at a time, the family and the logs never arrive together


def test_straight_normal_data_get_the_plain_model_nine_times_in_ten():
    plain = 0
    for seed in range(100):
        rng, frame = made(20, seed)
        model = suggest(frame.assign(y=50 + frame["x"] + rng.normal(size=20)), "y")
        plain += (model.formula, model.family, model.spread) == ("y ~ x + w", "normal", None)
    assert plain >= 90


@pytest.mark.parametrize("name", ["subject", "q17"])
@pytest.mark.parametrize("listed", [False, True])
def test_repeated_identifiers_are_groups_and_never_a_slope(name, listed):
    sleep = example("sleep_study").frame.rename(columns={"subject": name})
    model = suggest(sleep, "reaction_ms", ["day", name][: 1 + listed])
    assert model.formula == f"reaction_ms ~ day + (1 + day | {name})"


def test_a_measure_that_each_group_shares_stays_a_slope():
    sleep = example("sleep_study").frame
    sleep["height"] = 150 + pd.factorize(sleep["subject"])[0] * 2
    assert "height + (1" in suggest(sleep, "reaction_ms", ["day", "height"]).formula


def test_a_placebo_given_to_whole_groups_seldom_looks_real():
    """Without the groups it does in 42%. At 5%, more than 7 of 50 has a chance of 0.3%."""
    sleep, rng, real = example("sleep_study").frame, np.random.default_rng(0), 0
    for _ in range(50):
        sleep["placebo"] = rng.permutation(np.arange(18) % 2)[pd.factorize(sleep["subject"])[0]]
        posterior = fit(sleep, suggest(sleep, "reaction_ms", ["placebo"]), draws=500)
        real += not 0.025 < posterior.parameter("placebo").cdf(0)[0] < 0.975
    assert real <= 7


def test_rows_that_follow_one_another_are_a_series_and_others_are_not():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"month": pd.date_range("2015-01-01", periods=72, freq="MS")})
    seasonal = frame.assign(y=20 + 5 * np.sin(np.arange(72) * np.pi / 6) + rng.normal(size=72))
    for listed in (["month"], [], None):
        assert suggest(seasonal[::-1], "y", listed).formula == "y ~ series(month)"
    straight = frame.assign(y=20 + np.arange(72) / 9 + rng.normal(size=72))
    assert suggest(straight, "y", ["month"]).formula == "y ~ month"
    assert suggest(straight[:5], "y", ["month"]).formula == "y ~ series(month)"


def test_unlisted_predictors_leave_out_identifiers_and_copies_of_the_outcome():
    rng, frame = made(100)
    y = 50 + frame["x"] + rng.normal(size=100)
    copies = {"f": y * 1.8 + 32, "log": np.log(y), "band": pd.cut(y, 3, labels=list("abc"))}
    table = frame.assign(y=y, patient_id=rng.permutation(100), **copies)
    assert suggest(table, "y").formula == "y ~ x + w"


def test_many_slopes_for_few_rows_are_shrunk_and_beat_both_all_and_none():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1030, 20))).add_prefix("x")
    frame["y"] = frame @ rng.normal(0, 0.2, 20) + rng.normal(size=1030)
    model = suggest(frame[:30], "y")
    errors = [
        np.mean((posterior.predict(frame[30:]).mean() - frame["y"][30:]) ** 2)
        for posterior in (fit(frame[:30], m) for m in (model, model.formula, "y ~ 1"))
    ]
    assert errors[0] < min(errors[1:])


def test_no_curve_is_chosen_that_would_pass_the_limit_on_coefficients():
    rng, frame = made(400)
    frame["y"] = 3 * np.sin(frame["x"]) + rng.normal(size=400)
    assert "s(x)" in suggest(frame, "y").formula
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("core.choice.shape.MOST_COEFFICIENTS", 15)
        assert "s(x)" not in suggest(frame, "y").formula


def test_what_is_stated_is_not_overridden():
    rng, frame = made()
    frame["y"] = OUTCOMES["ordinal"](rng, frame["x"])
    assert suggest(frame, "y", ["w"], family="normal").family == "normal"
    assert fit(frame, suggest(frame, "y", ["w"]), "normal").family.name == "normal"


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([1e-3, 7.3, 1e4]))
def test_the_choice_depends_on_neither_units_nor_order(seed, unit):
    rng, frame = made(80, seed)
    frame["y"] = 30 + rng.random() * np.sin(frame["x"]) + rng.normal(size=80) * frame["x"] ** 0.5
    other = (frame.sample(frac=1, random_state=seed) * unit)[["y", "w", "x"]]
    first, second = (suggest(table, "y", ["x", "w"]) for table in (frame, other))
    assert first.model == second.model


def test_importance_is_the_change_over_a_predictors_usual_range():
    roads = example("highway").frame
    posterior = fit(roads, "accident_rate ~ speed_limit + access_points_per_mile")
    for row in importance(posterior, roads[:1]).itertuples():
        slope = posterior.parameter(row.predictor)
        assert (row.start, row.end) == tuple(roads[row.predictor].quantile([0.1, 0.9], "nearest"))
        expected = slope.ppf([0.5, 0.025, 0.975]) * (row.end - row.start)
        error = 0.15 * slope.sd()[0] * (row.end - row.start)  # 3.5 errors of a tail's quantile
        assert [row.change, row.lower, row.upper] == pytest.approx(expected, abs=error)
