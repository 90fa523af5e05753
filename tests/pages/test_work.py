"""What a visitor has chosen belongs to its data set, and is never lost."""

import numpy as np
import pandas as pd
import pytest

from pages.ui.state.link import follow

PEOPLE = pd.DataFrame(
    {
        "age": [25, 31, None, 47, 52, 38, 61, 44, None, 29, 56, 35],
        "pay": [21.5, 27.1, 30.2, 39.8, 45.5, 33.0, 50.3, 37.7, 58.1, 26.4, 46.9, 29.9],
        "side": ["North", "South", "South"] * 4,
    }
)
MODEL = {"outcome": "pay", "predictors": ["age"], "model.family": "normal"}
DEPTHS = "depth\n3.5\n4.1\n-99\n5.2\n4.8\n3.9\n4.4\n4.6"
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(50)


def csv(frame=None, **columns):
    return pd.DataFrame(columns or frame).to_csv(index=False)


def prices(scale):
    return csv(price=scale * np.array([2.9, 3.1, 3.4, 2.6, 3.0, 3.3, 2.8]))


def test_a_new_data_set_starts_afresh_and_one_click_brings_back_the_last(visit):
    fresh = visit("food_expenditure").upload(prices(1)).headline
    page = visit("food_expenditure").upload(prices(1e5), "houses.csv")
    houses = page.set({"prior.Intercept": 300_000, "prior.Intercept.firmness": 5}).headline
    assert page.upload(prices(1), "bread.csv").headline == fresh
    page.app.button_group[0].set_value(page.desk.replaced)
    assert page.run().headline == houses


def test_a_limit_never_passes_to_another_person(visit):
    page = visit("your_data").upload(csv(PEOPLE), "a.csv")
    page.set(MODEL | {"impute.cell.upper.2.age": 30})
    assert "'age' in row 3 is at most 30" in page.text
    assert not page.upload(csv(PEOPLE[::-1])).set(MODEL).posterior.problem.model.bounds
    assert "'age' in row 3 is at most 30" in page.click("Back to a.csv").text


def test_a_limit_follows_its_row_when_pasted_cells_are_sorted_or_lines_left_out(visit):
    page = visit("your_data").paste(csv(PEOPLE)).set(MODEL | {"impute.cell.upper.2.age": 30})
    assert "'age' in row 10 is at most 30" in page.paste(csv(PEOPLE[::-1])).text
    page.set({"tab": "Data"})
    next(box for box in page.app.number_input if box.label == "First line of data").set_value(4)
    assert "'age' in row 8 is at most 30" in page.run().text


def test_correcting_a_pasted_cell_is_no_new_data_set(visit):
    page = visit("food_expenditure").paste(DEPTHS).click("Missing")
    page.set({"prior.kind": "reference"}).paste(DEPTHS.replace("3.5", "3.6"))
    assert "**4.37**" in page.headline
    assert len(page.desk.own) == 1
    assert "**13.0**" in page.paste("depth\n11\n15\n12\n14").headline
    assert len(page.desk.own) == 2


def test_trying_to_read_a_picture_costs_nothing(visit):
    page = visit("your_data").paste(csv(PEOPLE))
    headline = page.set(MODEL).headline
    page.upload(PICTURE, "photo.png").app.toggle[0].set_value(True)
    page.run().pick("Between columns", ";")
    assert "'photo.png' was not used" in page.errors[0]
    assert page.headline == page.click("Dismiss").headline == headline


def test_a_refused_file_is_used_once_it_can_be_read(visit):
    page = visit("food_expenditure").upload("a,b\n1,2\n2,1\n3,4,5,6\n5,6.5\n7,9.5\n")
    assert "was not used" in page.errors[0]
    page.app.toggle[0].set_value(True)
    page.run()
    next(box for box in page.app.number_input if box.label == "First line of data").set_value(5)
    assert page.run().headline.startswith("After 2 rows") and not page.errors


def test_an_unused_edit_stays_in_the_paste_box(visit):
    page = visit("your_data").upload("1, 2, 3", slot="draft")
    page.app.session_state["your_data/paste"] = True
    assert page.run().elements("paste")[0]["text"] == "1, 2, 3"


def test_a_wrong_file_of_new_rows_replaces_nothing(visit):
    page = visit("your_data", predict="Many rows").upload(csv(PEOPLE))
    page.set(MODEL | {"rows": "file"}).upload("age\n30\n40\n", "good.csv", "rows")
    good = page.table("Predictions")
    for wrong in (PICTURE, "height\n170\n180\n"):
        assert "was not used" in page.upload(wrong, "wrong", "rows").errors[0]
        assert page.table("Predictions").equals(good)


def test_each_outcome_keeps_its_own_prior(visit):
    page = visit("your_data").upload(csv(PEOPLE)).set({"outcome": "pay"})
    paid = page.set({"prior.kind": "informative", "prior.Intercept": 90}).headline
    assert 90 not in page.set({"outcome": "age"}).sliders.values()
    assert page.set({"outcome": "pay"}).headline == paid


@pytest.mark.parametrize("link", [{}, {"data": "highway", "level": "80"}])
def test_back_never_takes_the_visitors_data_off_the_screen(visit, link):
    page = visit("your_data", tab="Data").upload(csv(PEOPLE))
    headline = page.set(MODEL).headline
    follow(page.desk, link, going_back=True)
    assert (page.run().headline, page.link) == (headline, "data=own&job=predict")


def test_labels_can_be_put_in_order(visit):
    page = visit("your_data", tab="Data").upload(csv(PEOPLE))
    page.set(MODEL | {"predictors": ["side"]})
    next(box for box in page.app.multiselect if "lowest" in box.label).set_value(["South", "North"])
    assert "side[North]" in page.run().click("Use this order").posterior.parameters
