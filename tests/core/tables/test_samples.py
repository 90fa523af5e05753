"""Made-up files, each in the layout of some office, survey tool or spreadsheet."""

from pathlib import Path

import pandas as pd
import pytest

from core import fit
from core.tables import affirmative, read_table

FILES = Path(__file__).parents[2] / "data" / "files"


def dates(start, periods, step):
    return pd.date_range(start, periods=periods, freq=step).tolist()


QUARTERS, MONTHS = dates("2020", 6, "QS"), dates("2020", 6, "MS")


@pytest.mark.parametrize(
    ("file", "shape", "starts"),
    [
        (
            "merged_groups.xlsx",
            (12, 3),
            {"treatment": ["control"] * 4 + ["low"] * 4 + ["high"] * 4},
        ),
        ("percent_mixed.xlsx", (6, 2), {"share": [0.42, 0.35, 0.27]}),
        ("repeated_labels.sav", (10, 2), {"agree": [1, 2, 3, 4, 5, 6, 7]}),
        ("two_digit_years.csv", (6, 2), {"born": [pd.Timestamp("1955-03-14")]}),
        ("survey_response_row.csv", (20, 3), {"Do you own a car?": ["No", "No", "Yes"]}),
        ("stray_byte.sav", (4, 2), {"abv": [5.1, 6.5, 4.4, 5.8]}),
        ("survey_two_rows.csv", (20, 6), {"Rate the service Speed": [5], "Your age": [55]}),
        (
            "fred_layout.xlsx",
            (24, 2),
            {"observation_date": dates("2000", 24, "QS"), "OUT": [100.5]},
        ),
        ("ons_layout.csv", (30, 2), {"Title": list(range(1990, 2020))}),
        ("gauge_layout.txt", (20, 5), {"flow": [190, 197]}),
        ("flags.tsv", (8, 3), {"2019": [110.2, 111.2, 112.2, 113.2, 114.2, 115.2, 116.2, 117.2]}),
        ("durations.csv", (5, 3), {"time": [1510, 1862, 3723, 1725, 2460]}),
        (
            "periods.csv",
            (6, 6),
            {"q1": QUARTERS, "q2": QUARTERS, "m1": MONTHS, "m2": MONTHS, "de": MONTHS},
        ),
        ("gforms.csv", (3, 2), {"Timestamp": [pd.Timestamp("2021-03-25 12:30:11")]}),
        ("stata.dta", (5, 4), {"m": dates("2010", 5, "MS"), "q": dates("2010", 5, "QS")}),
        (
            "serial_dates.xlsx",
            (6, 2),
            {"hired": list(pd.to_datetime(["2021-01-03", "2008-08-30"]))},
        ),
        ("scale_ends.csv", (12, 2), {"rating": [1, 2, 3, 4, 5, 3, 4, 2, 4, 3, 5, 4]}),
        ("one_column.csv", (4, 3), {"age": [23, 31, 45, 52]}),
    ],
)
def test_a_sample_is_read_without_a_question(file, shape, starts):
    table = read_table(FILES / file)
    assert table.frame.shape == shape
    assert {name: table.frame[name].tolist()[: len(starts[name])] for name in starts} == starts
    assert not table.questions


def test_a_merged_group_keeps_its_effect():
    posterior = fit(read_table(FILES / "merged_groups.xlsx"), "height ~ treatment")
    control, low = posterior.predict({"treatment": ["control", "low"]}).mean()
    assert low - control == pytest.approx(14.25 - 10.25, abs=0.05)


def test_labels_with_a_meaning():
    answers = read_table(FILES / "likert.csv").frame["answer"]
    assert answers.cat.codes.tolist() == [0, 1, 2, 3, 4] * 2
    assert affirmative(read_table(FILES / "ja_nein.csv").frame["antwort"].unique()) == "Ja"
