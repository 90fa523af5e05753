import numpy as np
import pandas as pd
import pytest

from core.errors import InputError


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "1.200"], [1234.5, 1200]),
        (["1 234,5", "1'000"], [1234.5, 1000]),
        (["12,34,567", "5"], [1234567, 5]),
        (["$1,200.50", "($3.00)", "-$4"], [1200.5, -3, -4]),
        (["3,50 €", "4 €"], [3.5, 4]),
        (["42%", "7.5 %"], [42, 7.5]),
        (["−3", "+2", "4-", "1e3", ".5", "１２"], [-3, 2, -4, 1000, 0.5, 12]),
        ([":", ".."], [None, None]),
        (["12 kg", "13kg"], [12, 13]),
        (["8.1*", "2"], [8.1, 2]),
        (["110.2", "111.2 p", "115.2 bp", "14 (e)", ": c"], [110.2, 111.2, 115.2, 14, None]),
        (["1 - Poor", "2", "3", "5 - Excellent"], [1, 2, 3, 5]),
        (["0 Not at all likely", "7", "Extremely likely (10)"], [0, 7, 10]),
        (["1", "NA", "-", "***", "n/a", "#DIV/0!", ".", ""], [1] + [None] * 7),
    ],
)
def test_numbers_as_people_write_them(column, cells, written, meant):
    table = column(*written)
    assert cells(table)["v"] == meant
    assert not table.strays


@pytest.mark.parametrize(
    "labels",
    [
        ["None", "Mild", "Severe"],
        ["20-39", "40-59", "60"],
        ["<20", "20-39", ">60"],
        ["<=50", ">50"],
        ["007", "12"],
        ["12345678901234567", "12345678901234568"],
        ["+", "-", "-"],
        ["AA", "Aa", "aa"],
        ["1", "2", "3+", "3+", "1"],
        ["1st", "2nd"],
        ["1 a", "1 b", "2 a"],
    ],
)
def test_labels_stay_as_written(column, cells, labels):
    assert cells(column(*labels))["v"] == labels


def test_the_decimal_mark_is_decided_for_the_column(read, cells):
    table = read("a;b / 0,435;2,87 / 1,286;4")
    assert cells(table) == {"a": [0.435, 1.286], "b": [2.87, 4]}
    assert table.reading.decimal == ","
    assert not table.questions


@pytest.mark.parametrize(
    ("written", "guessed", "otherwise"),
    [
        (["1,234", "5"], [1234, 5], [1.234, 5]),
        (["950", "1.200"], [950, 1200], [950, 1.2]),
        (["1", "2", "9999", "."], [1, 2, None, None], [1, 2, 9999, None]),
        (["-999.0", "-3", "4"], [None, -3, 4], [-999, -3, 4]),
        (["350.000 €", "420.000 €"], [350_000, 420_000], [350, 420]),
        (["NA", "FR"], [None, "FR"], ["NA", "FR"]),
        (["A", "a", "a"], ["a"] * 3, ["A", "a", "a"]),
        (["03/04/2020"], [pd.Timestamp("2020-03-04")], [pd.Timestamp("2020-04-03")]),
    ],
)
def test_a_doubt_is_a_question_with_working_choices(column, cells, written, guessed, otherwise):
    table = column(*written)
    (question,) = table.questions
    assert question.text in table.notes
    assert question.columns == ("v",)
    first, second = (column(*written, **choice.overrides) for choice in question.choices)
    assert (cells(first)["v"], cells(second)["v"]) == (guessed, otherwise)
    assert not first.questions and not second.questions


def test_a_missing_code_can_be_kept_to_one_column(read, cells):
    text = "a,b / 99,99 / 1,98"
    assert cells(read(text, missing_in={"a": 99})) == {"a": [None, 1], "b": [99, 98]}
    assert cells(read(text, missing=99)) == {"a": [None, 1], "b": [None, 98]}
    assert "'b'" not in " ".join(read(text).notes)


def test_each_detection_limit_bounds_its_own_cell(column):
    lower, upper = column("<0.5", "ND<2", "3", "≥ 60", "").limits("v")
    assert lower.tolist() == [-np.inf, -np.inf, 3, 60, -np.inf]
    assert upper.tolist() == [0.5, 2, 3, np.inf, np.inf]
    assert column("<0.5", "<2").limits("v")[1].tolist() == [0.5, 2]


@pytest.mark.parametrize(
    "word", ["oops", "5 lb", "2,5", "10²", "5k", "1.5B", "3.1 L", "4 or more", "0x1A"]
)
def test_a_stray_word_is_pointed_at(column, cells, word):
    values = ["1.5", "2.5", word, "4.5"]
    table = column(*values)
    assert table.strays["v"].tolist() == [None, None, word, None]
    assert "row 3 (line 4" in table.notes[-1]
    with pytest.raises(InputError, match="row 3"):
        table.numbers("v")
    blanked = column(*values, **table.questions[-1].choices[0].overrides)
    assert cells(blanked)["v"] == [1.5, 2.5, None, 4.5]
    assert not blanked.strays


def test_a_column_can_be_forced(column, cells):
    assert cells(column("01", "02", number_columns="v"))["v"] == [1, 2]
    assert cells(column("1.50", "2", text_columns="v"))["v"] == ["1.50", "2"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2021-03-25", "2021-03-25"),
        ("2021/3/25", "2021-03-25"),
        ("25/03/2021", "2021-03-25"),
        ("3/25/21", "2021-03-25"),
        ("25.03.2021 14:30", "2021-03-25 14:30"),
        ("25th March 2021", "2021-03-25"),
        ("Mar 25, 2021 2:30 PM", "2021-03-25 14:30"),
        ("25-Mar-21", "2021-03-25"),
        ("2021-03", "2021-03-01"),
        ("2021-03-25T14:30:00-05:30", "2021-03-25 20:00"),
    ],
)
def test_dates(column, cells, written, meant):
    table = column(written, "")
    assert table.frame["v"].dtype.kind == "M"
    assert cells(table)["v"] == [pd.Timestamp(meant), None]
    assert not table.questions


def test_one_date_settles_the_order_for_its_column(column):
    table = column("03/04/2020", "25/04/2020", "31/02/2020", "26/04/2020")
    assert table.frame["v"][0] == pd.Timestamp("2020-04-03")
    assert table.strays["v"][2] == "31/02/2020"


def test_true_and_false(column):
    assert column("TRUE", "False").frame["v"].tolist() == [True, False]
