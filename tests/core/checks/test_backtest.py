import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import Gamma, InputError, fit
from core.checks import backtest
from tests.core.support import assert_share, example, fitted

STORMS = {"formula": "named_storms ~ 1", "family": "poisson", "prior": Gamma(1, 0.1)}


@pytest.mark.parametrize("model", [STORMS, {"formula": "named_storms ~ year"}])
@pytest.mark.parametrize("window", [None, 10])
def test_each_row_is_predicted_from_those_before_it(model, window):
    seasons = example("hurricanes")[-30:]
    shuffled = seasons.sample(frac=1, random_state=0)
    last = backtest(fit(shuffled, **model), "year", window, level=0.8).rows.iloc[-1]
    past = fit(seasons[:-1][-(window or 30) :], **model)
    assert (last.when, last.value) == tuple(seasons.iloc[-1, :2])
    assert [last.lower, last.upper] == approx(np.ravel(past.predict(seasons[-1:]).interval(0.8)))
    plug_in = np.ravel(past.plug_in(seasons[-1:]).interval(0.8))
    assert [last.plug_in_lower, last.plug_in_upper] == approx(plug_in)


def test_rows_of_one_time_do_not_see_each_other():
    frame = pd.DataFrame({"day": [1] * 4 + [2] * 4, "y": [1, 2, 1, 2, 90, 91, 92, 93]})
    rows = backtest(fit(frame, "y ~ 1", "poisson", prior=Gamma(1, 1)), "day").rows
    assert len(rows) == 4 and rows.upper.nunique() == 1 and rows.missed.all()


def test_fires_on_all_seasons_at_one_rate_and_a_window_does_better():
    posterior = fit(example("hurricanes"), **STORMS)
    whole, recent = backtest(posterior, "year"), backtest(posterior, "year", window=20)
    assert not whole.passed and "too low" in whole.verdict
    assert recent.methods.log_score[0] > whole.methods.log_score[0] + 20


@pytest.mark.parametrize("family", ["normal", "poisson", "weibull"])
def test_quiet_on_a_right_model(family):
    assert backtest(fitted(family)[1]).passed


def test_long_tables_are_thinned_without_bias():
    tables = np.random.default_rng(0).poisson(4, (20, 20_000))
    found = [backtest(fit(pd.DataFrame({"y": y}), "y ~ 1", "poisson")) for y in tables]
    assert len(found[0].rows) == 500 and "across the table" in found[0].notes[0]
    assert_share(np.mean([one.methods.inside[0] for one in found]), 0.95, 20 * 500)


def test_a_window_stays_fresh_in_a_long_table():
    rng = np.random.default_rng(0)
    drifting = pd.DataFrame({"y": np.arange(20_000) / 300 + rng.normal(size=20_000)})
    posterior = fit(drifting, "y ~ 1")
    assert backtest(posterior, window=20).passed and not backtest(posterior).passed


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"window": 0}, "whole number"), ({"window": 2}, "longer window"), ({"time": "g"}, "number")],
)
def test_wrong_settings_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        backtest(fitted("normal")[1], **keywords)
