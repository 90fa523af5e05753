import csv
import io
import json
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.tables import Reading, ReadingError, read_table, read_text

EXAMPLES = sorted((Path(__file__).parents[3] / "assets" / "examples").glob("*.csv"))
quick = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_read_as_in_pandas(path):
    table = read_table(path)
    pd.testing.assert_frame_equal(
        table.frame,
        pd.read_csv(path, parse_dates=["month"] * ("passengers" in path.name)),
        check_dtype=False,
        check_categorical=False,
    )
    assert not table.questions


@pytest.mark.parametrize(
    "text", ["3, 5, 8", "3 5 8", "3,5,8", "3;5;8", "3\t5\t8", "[3, 5, 8]", "3\n5\n8\n", "3, 5, 8,"]
)
def test_typed_values(cells, text):
    assert cells(read_text(text)) == {"value": [3, 5, 8]}


def test_pasted_blocks(cells):
    assert cells(read_text("1,5; 2,5")) == {"value": [1.5, 2.5]}
    assert cells(read_text("a\tb\n1\t\n\t4")) == {"a": [1, None], "b": [None, 4]}
    assert cells(read_text("\t2\n3\t4")) == {"column_1": [None, 3], "column_2": [2, 4]}


@pytest.mark.parametrize(("text", "values"), [("3,5", [3.5]), ("1,5\n2,5", [1.5, 2.5])])
def test_commas_between_digits_are_questioned(cells, text, values):
    (question,) = read_text(text).questions
    assert cells(read_text(text, **question.choices[1].overrides)) == {"value": values}


def test_the_reading_survives_json_and_gives_the_same_table(read):
    text = "Title / a;b / kg;- / 1,5;25.03.2020 / -9;26.03.2020 / Total;1"
    table = read(text, missing_in=[("a", -9)])
    saved = json.loads(json.dumps(asdict(table.reading)))
    assert Reading(**saved) == table.reading
    assert (saved["separator"], saved["header_line"], saved["last_line"]) == (";", 2, 5)
    assert read(text, **saved).digest == table.digest


def test_an_error_carries_the_guesses_so_far(read):
    with pytest.raises(ReadingError) as error:
        read("x;y / 1;2 / 3;4;5 / 6;7")
    assert (error.value.reading.separator, error.value.reading.header_line) == (";", 1)


@pytest.mark.parametrize(
    "overrides",
    [
        {"sep": ","},
        {"separator": "ab"},
        {"decimal": ";"},
        {"encoding": "nonsense"},
        {"header_line": -1},
        {"header_line": 9},
        {"header_line": 2, "first_line": 1},
        {"first_line": 9},
        {"last_line": "2"},
        {"missing": [None]},
        {"missing_in": ["x"]},
        {"text_columns": ["z"]},
    ],
)
def test_bad_overrides(read, overrides):
    with pytest.raises(InputError):
        read("x,y / 1,2 / 3,4", **overrides)


def test_bad_sources(tmp_path):
    for source in (tmp_path / "absent.csv", tmp_path, io.StringIO("x\n1"), None):
        with pytest.raises(InputError):
            read_table(source)


@quick
@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["Ann Lee", "a,b", 'say "hi"', "Zoë", "x;y"]),
            st.none() | st.floats(allow_nan=False, allow_infinity=False),
            st.integers(-(10**9), 10**9),
        ),
        min_size=1,
    ),
    style=st.sampled_from([",.", ";,", ";.", "\t.", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    title=st.sampled_from(["", "A survey\n\n"]),
)
def test_what_is_written_is_read(cells, rows, style, encoding, title):
    (separator, decimal), text = style, io.StringIO()
    written = [(k, "" if x is None else repr(x).replace(".", decimal), n) for k, x, n in rows]
    csv.writer(text, delimiter=separator).writerows([("k", "x", "n"), *written])
    table = read_table(io.BytesIO((title + text.getvalue()).encode(encoding)))
    assert list(zip(*cells(table).values(), strict=True)) == rows


PIECES = [*'\n\n\n\r,,,;\t |"\0-#%1xé', "2.5", "3,5", "<1", "NA", "Total", "007", "1/2/20", "1e999"]
LINES = st.none() | st.integers(1, 5)


@quick
@given(
    text=st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    overrides=st.fixed_dictionaries(
        {},
        optional={
            "header_line": st.integers(0, 4),
            "first_line": LINES,
            "last_line": LINES,
            "separator": st.sampled_from([",", " ", ""]),
        },
    ),
)
def test_any_text_gives_a_sound_table_or_an_input_error(text, overrides):
    try:
        table = read_text(text, **overrides)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(table.lines) == len(table) > 0
        assert table.frame.columns.is_unique
        assert {question.text for question in table.questions} <= set(table.notes)
