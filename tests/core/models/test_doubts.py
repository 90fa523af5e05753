"""A doubt that changes the answer is settled before the answer."""

import numpy as np
import pandas as pd
import pytest

from core import Gamma, InputError, as_table, example, fit, impute
from core.imputation import long_form
from core.models.censoring import status_columns
from core.tables import OpenQuestion, read_text

CODED = "age,y,other\n" + "".join(
    f"{-99 if i == 3 else 30 + i},{'' if i == 5 else i % 4 + i / 7},{i % 3}\n" for i in range(12)
)
TIMES = [5, 8, 12, 3, 20, 9, 14, 30, 7, 11, 2, 17]
LINE = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})


def test_no_number_comes_from_a_column_with_an_open_question():
    table = read_text(CODED)
    for call in (lambda: fit(table, "y ~ age"), lambda: impute(table, 2)):
        with pytest.raises(OpenQuestion, match=r"missing_in=\(\('age', '-99'\),\)"):
            call()
    assert fit(table, "y ~ other").exact
    assert not impute(table, 2, columns=["y", "other"])[0]["y"].isna().any()
    settled = read_text(CODED, missing_in=(("age", "-99"),))
    assert impute(settled, 2)[0]["age"].min() > 0


@pytest.mark.parametrize("name", ["censored", "active", "is_alive"])
def test_a_flag_that_may_mean_the_opposite_is_asked_about(name):
    frame = pd.DataFrame({"t": [2, 3, 5], name: [0, 0, 1]})
    with pytest.raises(InputError, match="event_value=0 or another"):
        fit(frame, "t ~ 1", "exponential", event=name)
    posterior = fit(frame, "t ~ 1", "exponential", event=name, event_value=0, prior=Gamma(1, 1))
    assert posterior.predict().median() == pytest.approx(2.859, abs=5e-4)


def test_several_values_may_mean_seen():
    frame = pd.DataFrame({"t": [2, 3, 5], "status": [1, 2, 0]})
    roles = {"event": "status", "event_value": [1, 2], "prior": Gamma(1, 1)}
    posterior = fit(frame, "t ~ 1", "exponential", **roles)
    assert posterior.predict().median() == pytest.approx(2.859, abs=5e-4)


@pytest.mark.parametrize(
    ("time", "name", "values", "seen", "sure"),
    [
        ("time", "status", [0, 2, 2, 1, 0, 0], ("2",), False),
        ("time", "status", [1, 2], ("2",), False),
        ("time", "status", [0, 1], ("1",), True),
        ("days", "outcome", ["dead", "alive"], ("dead",), True),
        ("days", "how", ["censored", "transplant", "dead"], ("dead",), False),
        ("hours", "broke", [0, 1], ("1",), True),
        ("months", "active", [0, 1], ("0",), False),
        ("tenure", "status", ["active", "left"], ("left",), False),
        ("weeks", "censored", ["yes", "no"], ("no",), False),
        ("y", "censored", [1, 0], ("0",), False),
        ("age", "died", [True, False], ("True",), False),
        ("time", "cens", [0, 1], ("1",), False),
        ("futime", "fustat", [0, 1], ("1",), False),
        ("weeks", "arrested", [0, 1], ("1",), False),
    ],
)
def test_a_status_column_is_found_with_its_likeliest_reading(time, name, values, seen, sure):
    columns = {"sex": [0, 0, 1] * 4, time: TIMES, name: np.resize(values, 12)}
    (found,), plain = status_columns(as_table(columns), time)
    assert (found.column, found.readings[0], plain) == (name, seen, sure)


@pytest.mark.parametrize(
    ("outcome", "other", "values"),
    [
        ("days", "female", [0, 1]),
        ("years", "marital_status", ["married", "single"]),
        ("fare", "survived", [0, 1]),
        ("bili", "status", [0, 1, 2]),
    ],
)
def test_nothing_is_asked_where_there_is_no_real_doubt(outcome, other, values):
    table = as_table({outcome: TIMES, other: np.resize(values, 12)})
    assert status_columns(table, outcome) == ([], False)


def test_a_study_that_ended_on_one_day_gives_its_flag_away():
    weeks = np.minimum(np.arange(5, 85, 2), 52)
    table = as_table({"week": weeks, "q7": (weeks < 52) * 1, "q8": np.resize([0, 1], 40)})
    assert [found.column for found in status_columns(table, "week")[0]] == ["q7"]


def test_two_times_with_two_statuses_are_asked_about_however_the_rows_are_sorted():
    times = np.arange(1, 2401)
    flags = {"recur": (times > 1200) * 1, "death": times % 2}
    found, plain = status_columns(as_table({"rtime": times, "dtime": times + 1, **flags}), "rtime")
    assert ([status.column for status in found], plain) == (["recur", "death"], False)


def test_filled_tables_keep_a_censored_time_and_its_status():
    trial = example("leukaemia").frame
    tables = fit(trial, "remission_weeks ~ treatment", "weibull", event="relapsed").impute(3)
    cut = trial["relapsed"] == 0
    for table in tables:
        drawn = table["remission_weeks_drawn"]
        pd.testing.assert_frame_equal(table.drop(columns=drawn.name), trial)
        assert (drawn > trial["remission_weeks"]).equals(cut)
    assert long_form(trial, tables).query("`.imp` == 0")[drawn.name].isna().equals(cut)


def test_one_wrong_cell_of_the_new_rows_blocks_no_other():
    future = fit(LINE, "y ~ x").predict(read_text("x\n1\n2\n3\nfour\n5\n6\n"))
    assert future.mean() == pytest.approx([2.8, 3.4, 4.0, np.nan, 5.2, 5.8], nan_ok=True)
    assert future.notes == {3: "'x' is 'four', which is not a number."}
    counts = fit(LINE, "y ~ 1", "poisson", exposure="x").predict({"x": [1, -1, np.inf]})
    assert np.isnan(counts.mean()).tolist() == [False, True, True]


def test_a_label_in_another_case_and_a_date_as_text_are_understood():
    days = pd.date_range("1850-03-01", periods=8, freq="7D", unit="s")
    frame = pd.DataFrame({"day": days, "side": ["North", "South"] * 4, "y": TIMES[:8]})
    posterior = fit(frame, "y ~ day + side")
    expected = posterior.predict(frame[2:3]).mean()
    assert posterior.predict({"day": "1850-03-15", "side": "north"}).mean() == expected


def test_imputed_dates_stay_dates():
    days = pd.Series(pd.date_range("1850-03-01", periods=12, freq="7D", unit="s"))
    frame = pd.DataFrame({"day": days.mask(days.index == 5), "y": np.arange(12) + np.sin(TIMES)})
    posterior = fit(frame, "y ~ day")
    filled = pd.Series([table["day"][5] for table in [*posterior.impute(5), *impute(frame, 5)]])
    assert (filled == filled.dt.normalize()).all()
    cell = posterior.cells().iloc[0]
    assert days[1] < cell["lower"] < days[5] < cell["upper"] < days[10]


@pytest.mark.parametrize(("no", "yes"), [("Nein", "Ja"), ("Unchecked", "Checked"), ("a", "b")])
def test_the_label_that_says_yes_is_the_success(no, yes):
    future = fit({"answer": [yes] * 8 + [no] * 2}, "answer ~ 1", "binomial").predict()
    assert future.labels == (no, yes) and future.pdf(1) == pytest.approx(9 / 12)
