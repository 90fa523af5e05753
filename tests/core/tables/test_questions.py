import json
import pickle
from dataclasses import asdict

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.tables import OpenQuestion, as_table, read_like, read_table, read_text


def test_a_question_blocks_only_its_own_columns(read):
    table = read("age,height / 31,170 / -99,165 / 45,181")
    table.require_settled(["height"])
    with pytest.raises(OpenQuestion, match=r"read_table missing_in=.*'-99'.*keep_in=") as error:
        table.require_settled(["age", "height"])
    assert error.value.question.choices[0].label == "Missing"
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)


def test_a_doubt_about_the_file_names_every_column_in_doubt(read):
    (decimal,) = read("a\tb\tc / 1,200\t3\t2,500 / 1,300\t4\t900").questions
    assert decimal.columns == ("a", "c")
    (total,) = read("k,x / a,1 / b,3 / c,5 / d,9").questions
    assert total.columns == ("k", "x")


@pytest.mark.parametrize(
    "text",
    [
        "x,y / kg,cm / 1,2 / 3,4",
        "k,y / a,2 / b,5 / Total,7",
        "k,y / a,2 / b,5 /  / Source: a census",
        "land,2019,2020 / a,1,2 / b,3,4",
        "k,y / Yes,1 / yes,2 / No,4",
        "k,y / TRUE,1 / NA,2 / FALSE,4",
        'a,b / "1,200",3.5 / 900,2.25',
    ],
)
def test_what_is_plain_is_not_asked(read, text):
    assert not read(text).questions


def test_a_total_that_is_no_sum_is_asked_about(read):
    (question,) = read(text := "firm,y / BP,20 / Shell,50 / Total,31").questions
    assert [len(read(text, **choice.overrides)) for choice in question.choices] == [2, 3]


def test_a_stray_word_concerns_only_its_row(read):
    table = read("x / 1 / 2 / 3 / tbc / 5 / 6")
    assert table.strays["x"].tolist() == [None, None, None, "tbc", None, None]
    assert table.open_questions(["x"])
    assert not table.open_questions(["x"], strays=False)
    assert not table.take(slice(3)).open_questions(["x"])


def test_a_doubt_in_a_frame_is_settled_by_as_table(cells):
    frame = pd.DataFrame({"x": ["1,200", "3,400"]})
    with pytest.raises(OpenQuestion, match=r"as_table decimal='\.'") as error:
        as_table(frame).require_settled(["x"])
    tables = [as_table(frame, **choice.overrides) for choice in error.value.question.choices]
    assert [cells(table)["x"] for table in tables] == [[1200, 3400], [1.2, 3.4]]
    assert not any(table.questions for table in tables)


CELLS = ["1", "2.5", "-99", "98", "99", "1,200", "350.000 €", "03/04/20", "25/03/30", "Mar-10"]
CELLS += ["Mar-11", "NA", "FR", "a", "A", "tbc", "Total", "kg", "2019", ""]


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=2, max_size=2), min_size=1, max_size=6))
def test_every_choice_settles_its_question(rows):
    text = "\n".join(map("\t".join, [["x", "y"], *rows, ["1", "2"]]))
    for question in read_text(text).questions:
        assert question.columns
        for choice in question.choices:
            assert question.text not in [
                q.text for q in read_text(text, **choice.overrides).questions
            ]


def test_blank_rows_can_be_kept(read, cells):
    table = read("k,x / a,1 /  / , / b,2 /  / c, / , / ", blank_rows=True)
    assert cells(table) == {
        "k": ["a", None, None, "b", None, "c"],
        "x": [1, None, None, 2, None, None],
    }


def test_new_rows_are_read_as_the_old_ones(read, cells):
    old = read("x,day,flag,t,side / 1,2020-01-01,TRUE,T,North / 2,2020-01-02,FALSE,F,South")
    new = {
        "x": [1, "three", "2.5"],
        "day": ["2021-03-25", "25 March 2021", "soon"],
        "flag": [True, "false", "T"],
        "t": [True, False, "t"],
        "side": ["north", "South", "east"],
    }
    table = read_like(new, old, new)
    assert cells(table) == {
        "x": [1, None, 2.5],
        "day": [pd.Timestamp("2021-03-25")] * 2 + [None],
        "flag": [True, False, True],
        "t": ["T", "F", "T"],
        "side": ["North", "South", "east"],
    }
    assert table.strays["day"].tolist() == [None, None, "soon"]
    assert read_like({"x": "big"}, old, ["x"]).strays["x"].tolist() == ["big"]
    assert read_like(read("x / one / two / 3"), old, ["x"]).frame["x"].count() == 1


def test_a_table_is_written_as_it_was_read(read):
    text = "n,flag,day,when / 43,FALSE,1850-03-01,1850-03-01 / ,,,soon / 7,TRUE,1601-01-01,"
    text += "2020-01-01 / 8,TRUE,2020-01-01,2020-01-02"
    table = read(text)
    assert table.frame["flag"].dropna().tolist() == [False, True, True]
    assert table.as_written().to_csv(index=False).splitlines() == text.split(" / ")
    hidden = table.hide("day", [0], 18153, 19594).as_written()
    assert hidden["day"][0] == "2019-09-14 to 2023-08-25"


def test_a_cell_can_be_corrected(read, cells, tmp_path):
    table = read(text := "Title / x,y / 1,2 / 3,4O / 5,6 / 7,9", corrections=[(4, "y", "40")])
    assert cells(table)["y"] == [2, 40, 6, 9]
    assert not table.questions
    assert read(text, **json.loads(json.dumps(asdict(table.reading)))).digest == table.digest
    assert cells(read_text("3, x, 8", corrections=[(2, "value", 5)])) == {"value": [3, 5, 8]}
    frame = pd.DataFrame({"x": [1.5, 250.0], "g": [1, 2]})
    labels = {"g": {1: "a", 2: "b"}}
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_value_labels=labels)
    table = read_table(path, corrections=[(2, "x", "2.5"), (1, "g", "c")])
    assert cells(table) == {"x": [1.5, 2.5], "g": ["c", "b"]}
