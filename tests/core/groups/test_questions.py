"""Formulas with groups, new rows, what is said of the groups, and the checks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from benchmarks.groups import placebo_rate
from core import Gamma, InputError, LogNormal, checks, fit
from core.elicitation import elicitations
from core.families import FAMILIES
from core.models.formula import parse_formula
from tests.core.groups.support import SLEEP, clustered, grouped, sleep
from tests.core.support import SIGMAS, assert_share, example, simulated


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("y ~ x + (x | g)", "y ~ x + (1 + x | g)"),
        ("y ~ (1 | a/b)", "y ~ 1 + (1 | a) + (1 | a:b)"),
        ("y ~ (0 + log(x) | `a b`) + x - 1", "y ~ x - 1 + (0 + log(x) | `a b`)"),
        ("y ~ (a + b):c + (1|g) | c + (1|h)", "y ~ a:c + b:c + (1 | g) | c + (1 | h)"),
    ],
)
def test_groupings_are_parsed_and_written_back(text, written):
    assert str(parse_formula(text)) == written
    assert parse_formula(written) == parse_formula(text)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ (1 | y)", "is the outcome"),
        ("y ~ (1 | g) + (1 + x | g)", "the same effect twice"),
        ("y ~ (1 + x || g)", r"\(1 \| g\) \+ \(0 \+ x \| g\)"),
        ("y ~ (1 | nowhere)", "no column 'nowhere'"),
        ("y ~ (1 | same)", "'same' has one group"),
        ("level ~ (1 | g)", "'level' never varies within one 'g'"),
        ("y ~ (1 + poly(x, 6) | g)", "limits are 6 a group"),
    ],
)
def test_groupings_that_cannot_work_are_refused(formula, message):
    with pytest.raises(InputError, match=message):
        fit(clustered(6, 5).eval("level = g * 1.5").assign(same="a"), formula)


# Labels without an order, and a hurdle, have several groupings each: see tests/core/kinds.
@pytest.mark.parametrize("family", [f for f in FAMILIES if not f.startswith(("categ", "hurdle"))])
def test_every_family_takes_groups_with_blanks_and_censoring(family):
    frame, keywords = simulated(family, rows=120)
    frame["site"] = np.arange(120.0) % 10
    frame.loc[:5, "x"], frame.loc[4:8, "site"], frame.loc[9, "y"] = np.nan, np.nan, np.nan
    if not FAMILIES[family].support.discrete:
        frame, keywords = (
            frame.assign(seen=~(frame.y > 5), y=frame.y.clip(upper=5)),
            {"event": "seen"},
        )
    posterior = fit(frame, "y ~ x + g + (1 | site)", family, draws=1000, **keywords)
    without = fit(frame, "y ~ x + g", family, draws=1000, **keywords).parameter("x")
    # The sites are arbitrary, so they change next to nothing.
    assert posterior.parameter("x").mean() == approx(without.mean(), abs=0.4 * without.sd()[0])
    assert any("'site' is blank in 5 rows" in note for note in posterior.notes)
    assert posterior.impute(1)[0][["x", "y"]].notna().all(axis=None)
    new = {"x": [0, None], "g": "a", "n": 10, "site": [3, 99]}
    assert np.isfinite(posterior.predict(new).interval()).all()
    # The largest, the beta's, is 0.096 in a long run, and has a Monte Carlo error of 0.005 here.
    assert 0 < posterior.share_between_groups().median() < 0.096 + SIGMAS * 0.005


def test_a_known_and_a_new_group_have_the_textbook_spread():
    posterior, frame = sleep(), example("sleep_study")
    draws = posterior.draws.set_axis(["a", "b", "sigma", "s0", "s1", "r"], axis=1)
    between = draws.eval("s0**2 + 100 * s1**2 + 20 * r * s0 * s1")
    expected = draws.eval("a + 10 * b").var() + between.mean() + (draws.sigma**2).mean()
    future = posterior.predict({"day": 10, "subject": ["nobody", None, 999, 308, "308"]})
    assert future.variance()[:3] == approx(expected, rel=SIGMAS * (2 / 4000) ** 0.5)
    assert posterior.predict({"day": 10}).interval() == approx(np.array(future.interval())[:, [0]])
    # lme4 puts this person's line at 253.66 + 19.666 a day.
    assert future.mean()[3:] == approx(450.3, abs=2) and future.sd()[3] < future.sd()[0] / 2
    assert np.isfinite(posterior.predict(frame).mean()).all()


def test_a_new_groups_density_has_one_peak_however_little_the_rows_scatter():
    rng = np.random.default_rng(0)
    y = np.repeat(rng.normal(size=20), 3) + 1e-3 * rng.normal(size=60)
    posterior = fit(pd.DataFrame({"y": y, "g": np.arange(60) // 3}), "y ~ 1 + (1 | g)", draws=500)
    rising = np.diff(posterior.predict().pdf(np.linspace(-3, 3, 200))) > 0
    assert np.count_nonzero(np.diff(rising)) == 1


def test_rows_share_an_effect_only_within_a_group():
    posterior = fit(clustered(200, 5, sd=2), "y ~ x + (1 | g)")
    noise, between = (posterior.draws[["sigma", "sd(Intercept | g)"]] ** 2).mean()
    close = {"rel": SIGMAS * (2 / 4000) ** 0.5}
    for groups, shared in [(["a", "a"], True), (["a", "b"], False), ([None, None], False)]:
        rows = {"x": 0, "g": groups}
        future, apart = posterior.predict(rows), 0 if shared else between
        assert future.difference().variance() == approx(2 * noise + 2 * apart, **close)
        assert future.total().variance() == approx(2 * noise + 4 * between - 2 * apart, **close)
        assert posterior.compare(rows).typical_difference.variance() == approx(2 * apart, **close)
    one = posterior.predict({"x": 0})
    assert one.average(100).variance() == approx(between, **close)
    assert not np.array_equal(one.sample(5, seed=1), one.sample(5, seed=2))


def test_a_new_class_in_a_known_school_keeps_the_schools_effect():
    frame = clustered(8, 40, sd=5).assign(room=np.arange(320) % 4)
    posterior = fit(frame, "y ~ x + (1 | g/room)", draws=1000)
    future = posterior.predict({"x": 0, "g": [0, 77], "room": 9})
    assert future.mean()[0] == approx(frame.eval("y - x / 2")[:40].mean(), abs=0.2)
    assert future.sd()[0] < 1.2 and future.sd()[1] > 2.5


def test_effects_shrink_the_raw_averages_by_the_textbook_factor():
    frame = clustered(60, 4)
    pinned = {"sigma": LogNormal(1, 1e-3), "sd(Intercept | g)": Gamma(1e6, 2e6)}
    posterior = fit(frame, "y ~ (1 | g)", prior=pinned)
    raw, error = frame.groupby("g").y.mean().to_numpy(), SIGMAS * 1.25 * 0.37 / 2000**0.5
    # 0.5² / (0.5² + 1 / 4) is a half.
    effects, averages = posterior.group_effects(), posterior.group_averages()
    assert effects["median"].to_numpy() == approx((raw - raw.mean()) / 2, abs=error)
    assert averages["median"].to_numpy() == approx((raw + raw.mean()) / 2, abs=error)
    assert averages.raw.to_numpy() == approx(raw) and (averages.rows == 4).all()
    assert posterior.share_between_groups().mean() == approx(0.25 / 1.25, abs=1e-3)


def test_the_share_between_groups_of_counts_has_its_closed_form():
    frame = clustered(30, 6, sd=0.5)
    frame["y"] = np.random.default_rng(0).poisson(np.exp(frame.eta + 1))
    posterior = fit(frame, "y ~ (1 | g)", "poisson", draws=1000)
    intercept, sd = posterior.draws.to_numpy().T
    between = np.exp(intercept + sd**2 / 2) * np.expm1(sd**2)
    assert posterior.share_between_groups().mean() == approx(np.mean(between / (1 + between)))


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.floats(-3, 6), st.floats(-1e4, 1e4), st.integers(0, 99))
def test_units_origin_and_row_order_change_no_prediction(power, origin, seed):
    frame, unit = example("sleep_study").sample(frac=1, random_state=seed), 10**power
    moved = frame.assign(day=frame.day * 7 + origin, reaction_ms=frame.reaction_ms * unit)
    found = fit(moved, SLEEP).predict({"day": 70 + origin, "subject": [308, 0]})
    expected = sleep().predict({"day": 10, "subject": [308, 0]})
    assert found.mean() / unit == approx(expected.mean(), abs=SIGMAS * 17 * (2 / 2000) ** 0.5)
    assert found.sd() / unit == approx(expected.sd(), rel=0.03)


def test_ten_thousand_groups():
    posterior = fit(clustered(10_000, 10), "y ~ x + (1 | g)")
    for name, truth in {"x": 0.5, "sigma": 1, "sd(Intercept | g)": 1}.items():
        found = posterior.parameter(name)
        assert found.mean() == approx(truth, abs=SIGMAS * found.sd()[0]) and found.sd() < 0.01
    assert any("draws are kept" in note for note in posterior.notes)


def test_a_placebo_given_to_whole_groups_seldom_looks_real():
    frame = example("sleep_study")
    assert_share(
        placebo_rate(frame, "reaction_ms ~ day + (1 + day | subject)", "subject", 200), 0.05, 200
    )
    assert placebo_rate(frame, "reaction_ms ~ day", "subject", 100) > 0.3


def test_checks_hold_out_rows_or_whole_groups_and_say_which():
    frame, posterior = example("sleep_study"), sleep()
    rows, people = posterior.loo(), posterior.loo(by="subject")
    assert "the rest of its 'subject' among them" in rows.verdict and rows.by is None
    assert "each 'subject' held out whole" in people.verdict and people.passed
    assert rows.elpd > people.elpd + 50
    own, prior = frame.subject == 308, posterior.prior
    new = fit(frame[~own], SLEEP, prior=prior).predict(frame[own]).pdf(frame.reaction_ms[own])
    assert people.pointwise[own].mean() == approx(np.log(new).mean(), abs=0.15)
    known = fit(frame.drop(index=3), SLEEP, prior=prior).predict(frame[3:4])
    assert rows.pointwise[3] == approx(np.log(known.pdf(frame.reaction_ms[3])[0]), abs=0.03)
    ranking = checks.compare_models({"pooled": fit(frame, "reaction_ms ~ day"), "own": posterior})
    assert not ranking.passed


def test_every_check_runs_on_groups():
    spread = {"sd(Intercept | batch)": Gamma(16, 8)}
    posterior = fit(grouped("pastes"), "strength ~ cask + (1 | batch)", prior=spread)
    case = {"cask": "a", "batch": "B"}
    found = [
        checks.resemblance(posterior),
        checks.shape_tests(posterior),
        checks.residual_patterns(posterior),
        checks.group_dependence(posterior, "batch"),
        checks.coverage(posterior, repeats=10, new_row=case),
        checks.prior_conflict(posterior),
        checks.prior_sensitivity(posterior, case),
        checks.quick_misfit(posterior.problem),
    ]
    assert all(check.passed for check in found), [check.verdict for check in found]


@pytest.mark.parametrize("family", ["normal", "poisson", "binomial"])
def test_the_dials_of_the_spread_start_at_the_default_and_invert(family):
    frame = clustered(8, 8).assign(y=np.arange(64) % 3 % 2)
    posterior = fit(frame, "y ~ (1 + x | g)", family, draws=100)
    for elicitation in elicitations(posterior.problem)[-2:]:
        built, default = (
            elicitation.build(*elicitation.start),
            posterior.prior[elicitation.parameter],
        )
        assert (built.shape, built.rate) == approx((default.shape, default.rate))
        assert elicitation.read(elicitation.build(3, 7)) == approx((3, 7))


@pytest.mark.parametrize("labels", [["<1", "2", ">3"], ["001", "01", "b"], [0.5, 1.5, 2.5]])
def test_any_labels_name_groups(labels):
    frame = clustered(3, 8, sd=5)
    posterior = fit(frame.assign(g=np.repeat(labels, 8)), "y ~ (1 | g)")
    found = posterior.predict({"g": labels}).mean()
    assert found == approx(frame.groupby("g").y.mean(), abs=0.2) and not posterior.notes
