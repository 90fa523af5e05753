import io

import pandas as pd
import pytest

from core.errors import InputError
from core.tables import read_table

XY = {"x": [1, 3, 5], "y": [2, 4, 7]}


@pytest.mark.parametrize(
    "text",
    [
        "x,y / 1,2 / 3,4 / 5,7",
        "x;y / 1;2 / 3;4 / 5;7 / ",
        "x\ty\r\n1\t2\r\n3\t4\r\n5\t7\r\n\r\n",
        "x|y\r1|2\r3|4\r5|7",
        "  x   y /   1   2 /   3   4 /   5   7",
        '"x", "y" / "1", "2" / "3", "4" / "5", "7"',
        "x,y / 1,2, / 3,4, / 5,7,",
        "x,y, / 1,2, / 3,4, / 5,7, / ,, / ,,",
    ],
)
def test_clean_files_are_read_without_remark(read, cells, text):
    table = read(text)
    assert cells(table) == XY
    assert table.notes == ()
    assert table.lines.tolist() == [2, 3, 4]
    assert isinstance(table.frame.index, pd.RangeIndex)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Survey / x,y / 1,2 / 3,4 / 5,7", [3, 4, 5]),
        ("Survey, / , / x,y / 1,2 / 3,4 / 5,7", [4, 5, 6]),
        ("Made by,Ann / Date,2024-01-01 /  / x,y / 1,2 / 3,4 / 5,7", [5, 6, 7]),
        ("# one, two / # three / x,y / 1,2 / # four / 3,4 / 5,7", [4, 6, 7]),
        ("sep=; / x;y / 1;2 / 3;4 / 5;7", [3, 4, 5]),
        ("putts by distance / two words / x y / 1 2 / 3 4 / 5 7", [4, 5, 6]),
        ("x,y / kg,(cm) / 1,2 / 3,4 / 5,7", [3, 4, 5]),
        ("x,y / -,% / 1,2 / 3,4 / 5,7", [3, 4, 5]),
        ("x,y / 1,2 /  / 3,4 / x,y / 5,7", [2, 4, 6]),
        ("x,y / 1,2 / 3,4 / 5,7 / Total,13", [2, 3, 4]),
        ("x,y / 1,2 / 3,4 / 5,7 / , / Key, / Source: a census,", [2, 3, 4]),
        ("``` / | x | y | / |---|---| / | 1 | 2 | / | 3 | 4 | / | 5 | 7 | / ```", [4, 5, 6]),
    ],
)
def test_lines_that_are_not_data_are_skipped_and_told(read, cells, text, lines):
    table = read(text)
    assert cells(table) == XY
    assert table.lines.tolist() == lines
    assert "skipped" in " ".join(table.notes).lower()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("count / 1 / 2", {"count": [1, 2]}),
        ("y / 1 /  / 3", {"y": [1, None, 3]}),
        ("y / 1,5 / 2,25", {"y": [1.5, 2.25]}),
        ("name / Ann Lee / Bo Ek", {"name": ["Ann Lee", "Bo Ek"]}),
        ("a,1 / b,2", {"column_1": ["a", "b"], "column_2": [1, 2]}),
        ('"x" "y" / "a" 1 2 / "b" 3 4', {"column_1": ["a", "b"], "x": [1, 3], "y": [2, 4]}),
        ("land,2019,2020 / a,1,2 / b,3,4", {"land": ["a", "b"], "2019": [1, 3], "2020": [2, 4]}),
        ("x,x / 1,2", {"x": [1], "x_2": [2]}),
        ("A,,B, / x,y,x,y / 1,2,3,4", {"A x": [1], "A y": [2], "B x": [3], "B y": [4]}),
        ("k,v / a,1 / New Zealand,", {"k": ["a", "New Zealand"], "v": [1, None]}),
        ("k,v / a,1 / Total Recall,3", {"k": ["a", "Total Recall"], "v": [1, 3]}),
        ('k,v / "a\nb",1 / c,2', {"k": ["a\nb", "c"], "v": [1, 2]}),
        ("x y / 1 2 / 3 4 / 5 7 provisional", XY),
        ("k v / a oops / b 2 / c 3", {"k": ["a", "b", "c"], "v": [None, 2, 3]}),
        ("x y / oops 2 / 3 4 / 5 7", {"x": [None, 3, 5], "y": [2, 4, 7]}),
        (
            "city      a    b / New York  1    2 / Rome           4 / Oslo      5    6",
            {"city": ["New York", "Rome", "Oslo"], "a": [1, None, 5], "b": [2, 4, 6]},
        ),
    ],
)
def test_awkward_shapes(read, cells, text, expected):
    assert cells(read(text)) == expected


def test_names_stay_as_typed(read):
    names = ["HbA1c (%)", "cost $*", "![a](b)", "<b>x</b>", "=1+1", "a`b"]
    assert list(read(",".join(names) + " / 1,2,3,4,5,6").frame) == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Größe", "°C", "×", "€"])
def test_encodings(encoding, name):
    assert list(read_table(io.BytesIO(f"{name}\n1\n2\n".encode(encoding))).frame) == [name]


def test_another_encoding_can_be_chosen():
    table = read_table(io.BytesIO("рост\n1\n".encode("cp1251")), encoding="cp1251")
    assert list(table.frame) == ["рост"]


def test_lines_can_be_chosen(read, cells):
    text = "a,b / x,y / 0,0 / 1,2 / 3,4 / 5,7 / 8,8"
    assert cells(read(text, header_line=2, first_line=4, last_line=6)) == XY
    assert cells(read("a / b / c", header_line=0)) == {"column_1": ["a", "b", "c"]}


def test_an_unlabelled_total_is_questioned(read, cells):
    text = "x,y / 1,2 / 3,4 / 5,7 / 9,13"
    (question,) = read(text).questions
    assert cells(read(text, **question.choices[0].overrides)) == XY


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y / 1,2 / 3,4,5 / 6,7", "Line 3 has 3 cells"),
        ("k,v / Ann,1 / Lee, Bo,2 / Cy,3", "Line 3 has 3 cells"),
        ("a b c / 1 2 3 / 4 6 / 7 8 9", "Line 3 has 2 cells"),
        ('x,y / "a,1 / b,2', "Line 2 opens a quotation mark"),
        ('x,y / "a,1 / b,2 / "c",3', "Line 2 opens a quotation mark"),
        ("x,y", "no rows"),
    ],
)
def test_rows_that_cannot_be_trusted_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("title", ["", "Title\n"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_late_oddity_in_a_large_file_is_found(read, title, end):
    rows = [f"{i},{i}.5,{i},g{i % 3},2020-01-02" for i in range(8000)]
    table = read(title + end.join(["id,x,y,g,day", *rows, "007, <2 ,oops,G1,", ""]))
    assert table.frame["id"].iloc[-1] == "007"
    assert table.bounds["x"][-1, 1] == 2
    assert table.strays["y"][-1] == "oops"
    assert table.frame["g"].nunique() == 3
    assert table.frame["day"].count() == 8000
    assert table.lines[-1] == 8002 + bool(title)
