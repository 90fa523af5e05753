import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from core.tables import read_table


@pytest.fixture
def saved(tmp_path):
    def saved(columns, write=pyreadstat.write_sav, **about):
        write(pd.DataFrame(columns), path := tmp_path / "data", **about)
        return path

    return saved


@pytest.mark.parametrize(
    "form",
    ["DATE11", "ADATE10", "EDATE10", "SDATE10", "JDATE7", "QYR8", "MOYR8", "WKYR10", "YMDHMS19"],
)
def test_spss_dates(saved, form):
    seconds = (np.datetime64("2010-01-01") - np.datetime64("1582-10-14")).astype(float) * 86400
    table = read_table(saved({"v": [seconds, np.nan]}, variable_format={"v": form}))
    assert table.frame["v"].tolist() == [pd.Timestamp("2010-01-01"), pd.NaT]


@pytest.mark.parametrize("form", ["TIME8", "DTIME11", "MTIME8"])
def test_spss_durations(saved, form):
    table = read_table(saved({"v": [25 * 3600.0, 49 * 3600.0]}, variable_format={"v": form}))
    assert table.frame["v"].tolist() == [90_000, 176_400]
    assert "seconds" in table.notes[0]


@pytest.mark.parametrize("unit", ["tc", "td", "tw", "tm", "tq", "th", "ty"])
def test_stata_dates_as_pandas_writes_them(unit):
    frame, file = (
        pd.DataFrame({"v": pd.to_datetime(["2010-07-02", "1955-01-15", None])}),
        io.BytesIO(),
    )
    frame.to_stata(file, convert_dates={"v": unit}, write_index=False)
    expected = pd.read_stata(io.BytesIO(file.getvalue()))["v"]
    assert read_table(file).frame["v"].tolist() == expected.tolist()


def test_stata_leap_seconds(saved):
    elapsed = pd.Timestamp("2010-01-01") - pd.Timestamp("1960-01-01")
    counted = {"v": [1000 * (elapsed.total_seconds() + 24)]}
    path = saved(counted, pyreadstat.write_dta, variable_format={"v": "%tC"})
    assert read_table(path).frame["v"][0] == pd.Timestamp("2010-01-01")


def test_a_code_in_single_precision(cells):
    file = io.BytesIO()
    pd.DataFrame({"v": np.float32([1.5, -99.9, 2.5])}).to_stata(file, write_index=False)
    (question,) = read_table(file).questions
    for overrides in (question.choices[0].overrides, {"missing": -99.9}):
        assert cells(read_table(file, **overrides)) == {"v": [1.5, None, 2.5]}


def test_codes_that_share_a_label_stay_apart(saved, cells):
    labels = {
        "agree": {1: "Not at all", 2: "..", 3: "..", 4: "Fully"},
        "job": {1: "Clerk", 2: "Cook", 3: "Other", 4: "Other"},
    }
    table = read_table(saved(dict.fromkeys(labels, (1, 2, 3, 4)), variable_value_labels=labels))
    assert cells(table) == {
        "agree": [1, 2, 3, 4],
        "job": ["Clerk", "Cook", "Other (3)", "Other (4)"],
    }
    assert not table.questions


def test_the_order_of_the_codes_stands(saved):
    labels = {"v": {1: "high", 2: "medium", 3: "low"}, "w": {1: "pupa", 2: "imago", 3: "dead"}}
    about = {"variable_value_labels": labels, "variable_measure": {"w": "ordinal"}}
    frame = read_table(saved(dict.fromkeys(labels, (3, 1, 2)), **about)).frame
    for name, levels in labels.items():
        assert frame[name].dtype == pd.CategoricalDtype(list(levels.values()), ordered=True)


def test_a_code_among_labelled_ones(saved, cells):
    for labels in ({1: "yes", 2: "no"}, {1: "yes", 2: "no", -99: "Refused"}):
        path = saved({"v": [1, 2, -99]}, variable_value_labels={"v": labels})
        (question,) = read_table(path).questions
        assert cells(read_table(path, **question.choices[0].overrides))["v"] == ["yes", "no", None]


def test_text_keeps_its_labels_beside_a_blank(saved, cells):
    path = saved(
        {"sex": ["m", "", "f"]}, variable_value_labels={"sex": {"m": "male", "f": "female"}}
    )
    assert cells(read_table(path)) == {"sex": ["male", None, "female"]}


@pytest.mark.parametrize(("other", "mended"), [("lager", "cafés"), ("Märzen", "caf\ufffds")])
def test_a_stray_byte(saved, cells, other, mended):
    data = saved({"name": ["cafXs", other], "abv": [5.1, 6.5]}).read_bytes()
    table = read_table(io.BytesIO(data.replace(b"cafX", b"caf\xe9")))
    assert cells(table) == {"name": [mended, other], "abv": [5.1, 6.5]}
