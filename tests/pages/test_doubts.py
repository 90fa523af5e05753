"""A doubt that changes the answer takes the answer's place."""

import numpy as np
import pandas as pd
import pytest

from core import example, fit

TRIAL = example("leukaemia").frame
WEEKS, RELAPSED = TRIAL["remission_weeks"], TRIAL["relapsed"]
PAGES = ["your_data", "clinical_trial", "food_expenditure", "highway_accidents", "harry_potter"]


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def censored_rows(page):
    return page.posterior.problem.outcome.censored.tolist()


def test_the_question_stands_where_the_answer_would(visit):
    values = [3.5, 4.1, -999, 5.2, 4.8, 3.9, -999, 4.4]
    page = visit("food_expenditure").upload(csv(depth=values))
    assert page.choices == ["Missing", "A number"]
    assert not page.charts and not page.state.downloads and "probability" not in page.text
    assert "**4.3" in page.click("Missing").headline


def test_a_question_waits_until_its_column_is_used(visit):
    age = [30, 41, -99, 52, 48, 39, 60, 44]
    page = visit("your_data").upload(csv(age=age, y=np.sqrt(range(8))))
    assert page.charts and not page.choices
    assert page.set({"predictors": ["age"]}).choices and not page.charts
    assert page.click("Missing").posterior.cell(2, "age").median() > 0


def test_taking_back_an_answer_brings_back_the_question(visit):
    page = visit("food_expenditure", tab="Data").upload(csv(y=[3.5, 4.1, -999, 5.2, 4.8]))
    assert page.click("A number").charts
    assert not page.click("Go back to the guesses").charts


def test_a_stray_word_is_corrected_where_it_is_asked_about(visit):
    page = visit("food_expenditure").upload(csv(y=[3, 4, "five", 6, 7, 5]))
    page.app.text_input[0].set_value("5")
    assert "**5.00**" in page.click("Correct the cell").headline


@pytest.mark.parametrize("address", PAGES)
def test_a_status_of_three_codes_is_asked_about_on_every_page(visit, address):
    status = np.where(RELAPSED, 2, np.arange(42) % 3 == 0)
    page = visit(address).upload(csv(time=WEEKS, x=np.sqrt(range(42)), status=status))
    page.set({"outcome": "time"})
    assert page.choices[0] == "Where 'status' is 2 (30 rows)" and not page.charts
    assert page.choices[-1] == "In every row: none was cut short"
    found = censored_rows(page.click(page.choices[0]))
    assert found == (RELAPSED == 0).tolist()[: len(found)]
    assert "cut short" in page.text


@pytest.mark.parametrize("address", ["hurricanes", "beetles"])
def test_a_page_for_counts_does_not_count_times_that_were_cut_short(visit, address):
    page = visit(address).upload(csv(weeks=WEEKS, relapsed=RELAPSED))
    assert "were cut short" in page.errors[0] and not page.charts
    assert page.pick("Censoring: event seen or not", "").charts


@pytest.mark.parametrize("address", PAGES[:2])
@pytest.mark.parametrize(
    ("name", "seen", "cut", "asks"),
    [
        ("outcome", "dead", "alive", False),
        ("broke", 1, 0, False),
        ("active", 0, 1, True),
        ("censored", 0, 1, True),
    ],
)
def test_each_status_column_is_taken_the_right_way_round(visit, address, name, seen, cut, asks):
    page = visit(address).upload(csv(**{name: RELAPSED.map({1: seen, 0: cut})}, weeks=WEEKS))
    assert bool(page.choices) == asks
    page = page.click(page.choices[0]) if asks else page
    assert censored_rows(page) == (RELAPSED == 0).tolist()


def test_a_doubtful_cell_of_the_new_rows_is_asked_about(visit):
    page = visit("your_data", predict="Many rows").upload(
        csv(x=[1, 2, 3, 4, 5], y=[2, 4, 5, 4, 5.0])
    )
    page.set({"outcome": "y", "predictors": ["x"], "rows": "file", "model.family": "normal"})
    page.upload('x\n"1,200"\n"2,400"\n', slot="rows")
    assert len(page.choices) == 2 and not page.app.dataframe
    table = page.click(page.choices[0]).table("Predictions")
    line = fit(pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}), "y ~ x")
    assert table["mean"].tolist() == pytest.approx(line.predict(table[["x"]]).mean())
