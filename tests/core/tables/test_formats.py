import datetime
import io
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet
import pyreadstat
import pytest

from core.errors import InputError
from core.tables import ReadingError, read_table


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file


def archive(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return file


def open_document(rows):
    content = f"""<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x">
        <office:body><office:spreadsheet><table:table table:name="Data">{rows}</table:table>
        </office:spreadsheet></office:body></office:document-content>"""
    members = {"content.xml": content, "META-INF/manifest.xml": "<manifest/>"}
    return archive(mimetype="application/vnd.oasis.opendocument.spreadsheet", **members)


def ods_row(number, repeats=1, width=1):
    return (
        f'<table:table-row table:number-rows-repeated="{repeats}"><table:table-cell '
        f'table:number-columns-repeated="{width}" office:value-type="float" '
        f'office:value="{number}"/></table:table-row>'
    )


def as_parquet(table):
    file = io.BytesIO()
    parquet.write_table(table, file)
    return file


def test_a_sheet_keeps_its_numbers_dates_and_row_numbers(cells):
    day = datetime.datetime(2020, 4, 3)
    rows = [[], ["Title"], ["id", "x", "day"], ["007", 1.234, day], ["8", "2,5", day]]
    table = read_table(workbook(Data=[*rows, ["9", "<0,5", None], ["10", "#DIV/0!", day]]))
    assert cells(table) == {
        "id": ["007", "8", "9", "10"],
        "x": [1.234, 2.5, None, None],
        "day": [day, day, None, day],
    }
    assert table.bounds["x"][2, 1] == 0.5
    assert table.lines.tolist() == [4, 5, 6, 7]
    assert not table.questions


def test_the_sheet_with_the_table_is_chosen_and_can_be_changed(cells):
    file = workbook(About=[["Read me"], ["Some words"]], A=[["x"], [1], [2]], B=[["y"], [3]])
    table = read_table(file)
    assert (table.sheets, table.reading.sheet) == (("About", "A", "B"), "A")
    assert cells(read_table(file, sheet="B")) == {"y": [3]}
    with pytest.raises(ReadingError, match="no sheet 'C'") as error:
        read_table(file, sheet="C")
    assert error.value.sheets == table.sheets


def edited(rows, merges=(), percent=()):
    book, file = openpyxl.load_workbook(workbook(Data=rows)), io.BytesIO()
    for cells in merges:
        book.active.merge_cells(cells)
    for cell in percent:
        book.active[cell].number_format = "0%"
    book.save(file)
    return file


def test_a_merged_cell_fills_its_range(cells):
    rows = [[], [None, "Trial"], [None, "arm", "height", None, "age"], [None, None, "May", "June"]]
    rows += [[None, "a", 1, 2, 30], [None, None, 3, 4], [None, "b", 5, None, 40]]
    rows += [[None, None, 7, 8, 50], [None, "Source: a trial"]]
    merges = ["B2:E2", "B3:B4", "C3:D3", "E3:E4", "B5:B6", "E5:E6", "B7:B8", "C7:D7", "B9:E9"]
    assert cells(read_table(edited(rows, merges))) == {
        "arm": ["a", "a", "b", "b"],
        "height May": [1, 3, 5, 7],
        "height June": [2, 4, 5, 8],
        "age": [30, 30, 40, 50],
    }


def test_percent_text_is_on_the_scale_of_the_cells_beside_it(cells):
    rows = [["shown", "plain"], [0.42, 0.5], [2.5, 0.8], ["27%", "27%"], ["<1%", "<1%"]]
    table = read_table(file := edited(rows, percent=["A2", "A3"]))
    assert cells(table) == {"shown": [0.42, 2.5, 0.27, None], "plain": [0.5, 0.8, 27, None]}
    assert (table.bounds["shown"][3, 1], table.bounds["plain"][3, 1]) == (0.01, 1)
    assert read_table(file, corrections=[(2, "shown", "9%")]).frame["shown"][0] == 0.09


def test_serial_numbers_and_durations_in_a_sheet(cells):
    hours = [datetime.timedelta(hours=25), datetime.time(0, 25, 10)]
    rows = [["day", "took"], *zip([datetime.date(2021, 1, 3), 39690], hours, strict=True)]
    assert cells(read_table(workbook(Data=rows))) == {
        "day": [pd.Timestamp("2021-01-03"), pd.Timestamp("2008-08-30")],
        "took": [90_000, 1510],
    }


def test_merges_and_percentages_in_an_open_document(cells):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def text(words, more=""):
        opening = f'<table:table-cell {more} office:value-type="string">'
        return f"{opening}<text:p>{words}</text:p></table:table-cell>"

    share = '<table:table-cell office:value-type="percentage" office:value="0.42"/>'
    rows = row(text("arm"), text("share")) + row(text("a", 'table:number-rows-spanned="2"'), share)
    rows += row("<table:covered-table-cell/>", text("27%"))
    assert cells(read_table(open_document(rows))) == {"arm": ["a", "a"], "share": [0.42, 0.27]}


def test_open_document(cells):
    file = open_document(ods_row(1.5, repeats=2) + ods_row(3))
    assert cells(read_table(file)) == {"column_1": [1.5, 1.5, 3]}


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels(tmp_path, cells, write):
    frame = pd.DataFrame({"pain": [2, 1, 2], "age": [30, 98, 41], "id": ["007", "8", ""]})
    labels = {"pain": {1: "none", 2: "mild"}, "age": {98: "refused"}}
    write(frame, path := tmp_path / "data", variable_value_labels=labels)
    table = read_table(path)
    assert cells(table) == {
        "pain": ["mild", "none", "mild"],
        "age": [30, 98, 41],
        "id": ["007", "8", None],
    }
    assert list(table.frame["pain"].cat.categories) == ["none", "mild"]
    (question,) = table.questions
    assert cells(read_table(path, **question.choices[0].overrides))["age"] == [30, None, 41]
    assert cells(read_table(path, number_columns=["pain"]))["pain"] == [2, 1, 2]


def test_codes_that_spss_declares_missing(tmp_path, cells):
    frame = pd.DataFrame({"x": [1.0, 8.0], "day": [datetime.date(2020, 4, 3)] * 2})
    pyreadstat.write_sav(frame, path := tmp_path / "data.sav", missing_ranges={"x": [8]})
    table = read_table(path)
    assert cells(table) == {"x": [1, None], "day": [pd.Timestamp("2020-04-03")] * 2}
    assert "declares as missing" in table.notes[0]


def test_parquet(cells):
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None], "Int64"),
            "price": [Decimal("1.234"), Decimal("2.500")],
            "size": pd.Categorical(["small", "big"], ["small", "big"]),
            "lead": ["<0.5", "2"],
        },
        index=["a", "b"],
    )
    table = read_table(as_parquet(pa.Table.from_pandas(frame)))
    assert cells(table) == {
        "index": ["a", "b"],
        "n": [1, None],
        "price": [1.234, 2.5],
        "size": ["small", "big"],
        "lead": [None, 2],
    }
    assert list(table.frame["size"].cat.categories) == ["small", "big"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "picture"),
        (b"\x1f\x8b\x08", "compressed"),
        (b'[{"x": 1}]', "JSON"),
        (bytes(range(256)), "binary"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"$FL2 cut short", "damaged"),
        (b"<stata_dta> cut short", "damaged"),
        (b"PAR1\x15 cut short", "damaged"),
    ],
)
def test_what_is_no_table_is_named(data, message):
    with pytest.raises(InputError, match=message):
        read_table(io.BytesIO(data))


def test_an_archive_is_not_taken_for_a_workbook():
    with pytest.raises(InputError, match="Unpack it"):
        read_table(archive(table="x\n1"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: io.BytesIO(b"x,y\n" + b"1,2\n" * 1_000_001), "1,000,000 rows"),
        (lambda: io.BytesIO((b"1," * 2000 + b"1\n") * 2), "2,000 columns"),
        (lambda: io.BytesIO((b"1," * 49 + b"1\n") * 500_000), "20,000,000 cells"),
        (lambda: workbook(A=[{"A": 1}, *[[]] * 9999, {"XFD": 1}]), "2,000 columns"),
        (lambda: open_document(ods_row(1, repeats=900_000, width=100)), "20,000,000 cells"),
        (lambda: as_parquet(pa.table({"x": pa.nulls(1_000_001, pa.int8())})), "1,000,000 rows"),
    ],
)
def test_limits(make, message):
    with pytest.raises(InputError, match=message):
        read_table(make())


def test_the_size_limit_holds_after_unpacking(monkeypatch):
    monkeypatch.setattr("core.tables.limits.MOST_BYTES", 50_000)
    for file in (
        workbook(A=[["x" * 30_000], ["y" * 30_000]]),
        as_parquet(pa.table({"x": ["x" * 1000] * 100})),
    ):
        with pytest.raises(InputError, match="Unpacked"):
            read_table(file)
    with pytest.raises(InputError, match="larger than"):
        read_table(io.BytesIO(b"1\n" * 30_000))
