"""Blanks in a predictor that is alike within groups."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks.groups import with_blanks
from core import Gamma, LogNormal, Normal, fit
from core.inference import augmentation
from tests.core.support import assert_share

FORMULA = "y ~ x + (1 | g)"


@pytest.mark.parametrize("whole_groups", [False, True])
@pytest.mark.parametrize("within", [0, 0.3])
def test_the_slope_is_not_flattened(within, whole_groups):
    slope = fit(with_blanks(within, whole_groups, 0), FORMULA, draws=1000).parameter("x")
    assert 0.005 < slope.cdf(1) < 0.995 and slope.sd() < 0.15


def test_row_by_row_it_would_be(monkeypatch):
    monkeypatch.setattr(augmentation, "with_groups", lambda problem: (problem.joint_model, []))
    assert fit(with_blanks(0, False, 0), FORMULA, draws=1000).parameter("x").cdf(1) > 0.995


def test_a_groups_blank_label_has_the_chance_that_bayes_rule_gives():
    """With the parameters pinned, only the label is left: its group's mean is N(x, 1 + 1/8)."""
    g, rng = np.repeat(np.arange(200), 8), np.random.default_rng(0)
    frame = pd.DataFrame({"g": g, "x": g % 2 * 1.0, "y": g % 2 + rng.normal(size=1600)})
    frame.loc[g == 0, "y"] += 1.6 - frame.y[g == 0].mean()
    frame.loc[(g == 0) | (frame.index == 9), "x"] = np.nan
    pinned = {"Intercept": Normal(0, 1e-4), "x": Normal(1, 1e-4), "sigma": LogNormal(1, 1e-4)}
    posterior = fit(
        frame, FORMULA, prior=pinned | {"sd(Intercept | g)": Gamma(1e8, 1e8)}, draws=1000
    )
    odds = 100 / 99 * np.exp((1.6**2 - 0.6**2) / (2 * 1.125))
    assert_share(posterior.cell(0, "x").pdf(1), odds / (1 + odds), 1000 / 3)
    assert posterior.cell(9, "x").pdf(1) == approx(1)


def test_columns_of_every_kind_get_one_value_a_group():
    rng, g = np.random.default_rng(0), np.repeat(np.arange(40), 5)
    kinds = {
        "size": rng.lognormal(3, 1, 40),
        "staff": rng.geometric(0.1, 40),
        "kind": rng.choice(list("abc"), 40),
    }
    frame = pd.DataFrame(kinds).iloc[g].reset_index(drop=True)
    frame = frame.assign(g=g, room=np.arange(200) % 2, y=rng.poisson(frame["size"] ** 0.5))
    holed = frame.copy()
    for place, name in enumerate(kinds):
        holed[name] = frame[name].mask((g == place) | (frame.index % 17 == place))
    formula = "y ~ log(size) + staff + kind + (1 | g/room)"
    posterior = fit(holed, formula, "poisson", draws=1000)
    for table in posterior.impute(3):
        assert (table.groupby("g")[list(kinds)].nunique() == 1).all(axis=None)
        assert (table[g > 2][list(kinds)] == frame[g > 2][list(kinds)]).all(axis=None)
    complete = fit(frame, "y ~ log(size) + staff + kind", "poisson").parameter("log(size)")
    assert posterior.parameter("log(size)").mean() == approx(complete.mean(), abs=complete.sd()[0])
    assert sum("the same within each group" in note for note in posterior.notes) == 3


def test_the_groups_mean_stays_out_of_sight():
    posterior = fit(with_blanks(0.5, True, 0), FORMULA, draws=1000)
    assert set(posterior.cells()["column"]) == {"x"} and "\0" not in "".join(posterior.notes)
    assert list(posterior.impute(1)[0]) == ["g", "x", "y"]
    # A new group's x is as unknown as any, so the outcome has all of its spread.
    spread = posterior.predict({"x": None}).sd()
    assert spread == approx(posterior.problem.table.frame.y.std(), rel=0.2)


def test_a_new_row_takes_its_known_groups_one_value():
    frame = with_blanks(0, False, 0).dropna()
    (group, x), posterior = frame[["g", "x"]].iloc[0], fit(frame, FORMULA)
    future = posterior.predict({"g": [group, group, 999], "x": [x, None, None]})
    assert future.sd()[0] == approx(future.sd()[1]) and list(future.notes) == [2]
