import csv
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, as_table, example, fit, read_table
from core.exports.predictions import Query, prediction_table
from core.exports.spreadsheets import MARKED, to_csv, to_excel

FORMULAS = ["=1+1", "+A1", "-A1*2", "@SUM(A1)", " =1", "\t=1", "{=1+1}"]


def test_text_like_a_formula_stays_text_in_excel():
    frame = pd.DataFrame({"=name": [*FORMULAS, "http://x.test"], "n": -1.5})
    sheet = openpyxl.load_workbook(io.BytesIO(to_excel(frame))).active
    assert [cell.value for cell in sheet["A"]] == ["=name", *FORMULAS, "http://x.test"]
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}
    assert sheet["B2"].value == -1.5


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_text_like_a_formula_is_marked_as_text_in_csv(dtype):
    cells = pd.Series([*FORMULAS[:-1], "-", "-2.5", "a=b"], dtype=dtype)
    back = pd.read_csv(io.BytesIO(to_csv(pd.DataFrame({"=name": cells, "n": -1}))))
    assert list(back) == ["'=name", "n"]
    assert back["'=name"].tolist() == [*(f"'{cell}" for cell in FORMULAS[:-1]), "-", "-2.5", "a=b"]
    assert (back["n"] == -1).all()


@pytest.mark.parametrize("write", [to_csv, to_excel])
def test_a_table_reads_back_as_it_was(write):
    frame = pd.DataFrame(
        {
            "id": ["007", "008", "009"],
            "Größe": [1.5, np.nan, -2],
            "day": pd.to_datetime(["2020-01-31", None, "2021-12-01"]),
        }
    )
    pd.testing.assert_frame_equal(
        read_table(io.BytesIO(write(frame))).frame, frame, check_dtype=False
    )


def test_too_many_cells_for_excel_are_refused_with_csv_on_offer():
    with pytest.raises(InputError, match="Download it as CSV"):
        to_excel(pd.DataFrame(np.zeros((100_001, 10))))


def test_predictions_keep_the_users_columns_and_leave_out_a_mean_that_does_not_exist():
    posterior = fit(example("food_engel"), "food_expenditure ~ log(income)", "lognormal")
    rows = as_table(pd.DataFrame({"median": ["mine"], "income": [900]}))
    future = posterior.predict(rows)
    table = prediction_table(posterior, Query(rows, 0.9, threshold=600)).iloc[0]
    assert table["median"] == "mine"
    assert table["predicted median"] == future.median()[0]
    assert np.isnan(table["mean"])
    assert future.cdf([table["lower 90%"], table["upper 90%"]]) == pytest.approx([0.05, 0.95])
    assert table["chance above 600"] == future.sf(600)[0]


@settings(max_examples=300, derandomize=True)
@given(st.text("'+-=@ 1a\t", min_size=1, max_size=5))
def test_taking_off_the_mark_gives_back_any_text(text):
    content = to_csv(pd.DataFrame({"cell": [text], "n": 1})).decode("utf-8-sig")
    cell = list(csv.reader(io.StringIO(content)))[1][0]
    assert MARKED.sub("", cell) == text
    assert not re.match(r"\s*[=@]|\s*[+-].*a", cell)
