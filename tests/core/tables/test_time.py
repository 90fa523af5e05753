import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

THIS_YEAR = datetime.date.today().year


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((form, "2020-04-01") for form in ("2020 Q2", "2020-Q2", "2020q2", "Q2 2020", "2Q20")),
        *((form, "2020-04-01") for form in ("2. Quartal 2020", "T2 2020", "Q2/20")),
        *((form, "2020-10-01") for form in ("2020M10", "2020-M10", "Oct-20", "2020 OCT")),
        *((form, "2020-10-01") for form in ("10/2020", "Okt. 2020", "ottobre 2020", "2020年10月")),
        *((form, "2019-12-30") for form in ("2020-W01", "2020W1", "KW 1/2020", "Week 1 2020")),
        ("2020 H2", "2020-07-01"),
        ("01.2020", "2020-01-01"),
        ("Mär 2020", "2020-03-01"),
        ("1er août 2020", "2020-08-01"),
        ("25 de enero de 2021", "2021-01-25"),
        ("5 października 2021 r.", "2021-10-05"),
        ("25 марта 2021 г.", "2021-03-25"),
        ("Thu, 25 Mar 2021 14:30:00 +0100", "2021-03-25 13:30"),
        ("25MAR2021:14:30:00", "2021-03-25 14:30"),
        ("2021/03/25 2:30:11 PM GMT+2", "2021-03-25 12:30:11"),
        ("2021/03/25 2:30:11 p.m. UTC-3:30", "2021-03-25 18:00:11"),
        ("2021/03/25 2:30:11 PM EST", "2021-03-25 19:30:11"),
        ("03.04.2020", "2020-04-03"),
        ("99-03-25", "1999-03-25"),
    ],
)
def test_dates_as_offices_write_them(column, written, meant):
    table = column(written, "")
    assert table.frame["v"].tolist() == [pd.Timestamp(meant), pd.NaT]
    assert not table.questions


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    days=st.lists(st.dates(datetime.date(1600, 1, 1), datetime.date(2150, 1, 1)), min_size=1),
    form=st.sampled_from(["%d %B %Y", "%b %d, %Y", "%Y/%m/%d", "%d.%m.%Y", "%G-W%V-%u", "%d%b%Y"]),
)
def test_what_strftime_writes_is_read(column, days, form):
    assert column(*(day.strftime(form) for day in days)).frame["v"].dt.date.tolist() == days


@pytest.mark.parametrize(
    "labels",
    [
        ["2010-11", "2011-12"],
        ["Mar 10", "Mar 11"],
        ["Set 10", "Set 41"],
        ["2020 Q1", "2020 JAN"],
        ["1:20", "1:40", "1:80"],
        ["before 3 May 2020", "after 3 May 2020"],
    ],
)
def test_what_only_looks_like_time_stays_as_written(column, labels):
    assert column(*labels).frame["v"].tolist() == labels


def test_births_are_not_in_the_future(read):
    years = [1955, 1962, 1948, 1971, 1985, 1967]
    table = read(" / ".join(["born", *(f"14/03/{year % 100}" for year in years)]))
    assert table.frame["born"].dt.year.tolist() == years
    assert not table.questions
    years = list(range(THIS_YEAR - 106, THIS_YEAR - 40, 2))  # on both sides of this year's digits
    table = read(" / ".join(["dob", *(f"14/03/{year % 100:02}" for year in years)]))
    assert table.frame["dob"].dt.year.tolist() == years


def test_years_just_ahead_are_asked_about(column):
    written = [f"25/03/{(THIS_YEAR + ahead) % 100}" for ahead in (-1, 2)]
    (question,) = column(*written).questions
    tables = [column(*written, **choice.overrides) for choice in question.choices]
    assert [table.frame["v"][1].year for table in tables] == [THIS_YEAR + 2, THIS_YEAR - 98]
    assert not any(table.questions for table in tables)


@pytest.mark.parametrize(
    ("written", "likeliest"),
    [
        (["21-03-13", "21-03-14", "21-03-15"], "2021-03-15"),
        (["01/01/2020", "01/02/2020", "01/03/2020"], "2020-03-01"),
        (["Mar-10", "Mar-11", "Mar-12"], "2012-03-01"),
    ],
)
def test_a_doubtful_date_is_asked_about(column, written, likeliest):
    (question,) = column(*written).questions
    first, second = (column(*written, **choice.overrides) for choice in question.choices)
    assert first.frame["v"][2] == pd.Timestamp(likeliest) != second.frame["v"][2]
    assert not first.questions and not second.questions


def test_one_column_proves_the_order_for_the_file(read):
    table = read("start,end / 03/04/2020,25/04/2020")
    assert table.frame["start"][0] == pd.Timestamp("2020-04-03")
    assert not table.questions


def test_serial_numbers_among_dates(column):
    dates = column("2021-01-03", "39690", "38572.5").frame["v"]
    assert dates.tolist() == list(
        map(pd.Timestamp, ["2021-01-03", "2008-08-30", "2005-08-08 12:00"])
    )
    incomes = column("2021-01-03", *range(30_000, 50_000, 1000))
    assert incomes.frame["v"].dtype.kind == "f"
    assert incomes.questions[0].choices[-1].overrides == {"date_columns": ("v",)}
    assert column("20200131", "2021", date_columns="v").frame["v"].dt.day.tolist() == [31, 1]


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        (["0:25:10", "0:31:02", "1:02:03", "49:00:00"], [1510, 1862, 3723, 176400]),
        (["4:05", "5:12"], [245, 312]),
        (["58:30", "1:02:03", "1:23.5", "-0:05"], [3510, 3723, 83.5, -5]),
        (["1h 30m", "45 min", "PT2H", "1 day, 2:00:00"], [5400, 2700, 7200, 93600]),
        (["2:30 PM", "12:05 AM"], [52200, 300]),
    ],
)
def test_durations_are_seconds(column, written, seconds):
    table = column(*written)
    assert table.frame["v"].tolist() == seconds
    assert "seconds" in table.notes[0]
    assert not table.questions
