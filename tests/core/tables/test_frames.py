import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.tables import as_table


def test_a_table_passes_through():
    table = as_table({"x": [1]})
    assert as_table(table) is table


@pytest.mark.parametrize(
    "data", [{"x": [1], 2: ["a"]}, {"x": 1, 2: "a"}, [{"x": 1, 2: "a"}]], ids=str
)
def test_columns_scalars_and_rows(cells, data):
    assert cells(as_table(data)) == {"x": [1], "2": ["a"]}


def test_types_labels_and_real_text_are_left_alone():
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None], "Int64"),
            "level": pd.Categorical(["<5", "7"]),
            "text": [" NA", "yes"],
            "id": ["007", "8"],
            "day": ["2020-01-01", "2020-01-02"],
            "flag": [True, None],
            "empty": [None, None],
            "lists": [[1], [2]],
        },
        index=["a", "b"],
    )
    table = as_table(frame)
    pd.testing.assert_frame_equal(table.frame, frame)
    assert table.notes == ()


def test_limits_and_strays_are_read_without_touching_the_frame():
    frame = pd.DataFrame({"x": [1.234, "<0.5", ">60"], 0: ["1", "oops", "3"]}, index=[7, 8, 9])
    before = frame.copy()
    table = as_table(frame)
    pd.testing.assert_frame_equal(frame, before)
    assert np.array_equal(table.limits("x"), [[1.234, -np.inf, 60], [1.234, 0.5, np.inf]])
    with pytest.raises(InputError, match="row 8: 'oops'"):
        table.numbers("0")


def test_only_the_chosen_columns_are_examined():
    table = as_table({"x": ["<1", "2"], "y": ["<1", "2"]}, columns=["x", "absent"])
    assert list(table.bounds) == ["x"]
    assert table.frame["y"].tolist() == ["<1", "2"]


def test_codes_can_be_declared_missing(cells):
    table = as_table({"n": [1, -99], "text": ["2", "-99"], "label": ["a", "-99"]}, missing=-99)
    assert cells(table) == {"n": [1, None], "text": [2, None], "label": ["a", None]}


def test_a_frame_with_no_rows():
    assert len(as_table(pd.DataFrame({"x": pd.Series([], dtype="str")}))) == 0


@pytest.mark.parametrize(
    "data",
    [pd.DataFrame([[1, 2]], columns=[1, "1"]), {"x": [1], "y": [1, 2]}, "data.csv", [1, 2], None],
)
def test_what_is_no_table_is_refused(data):
    with pytest.raises(InputError):
        as_table(data)
