import io
import json
from dataclasses import asdict

import pytest

from core.tables import read_table

YEARS = " / ".join(f"{1990 + i},{100.5 + i}" for i in range(12))
ANSWERS = " / ".join(["Yes,No,Weekly", "No,No,Never", "No,Yes,Daily", "Yes,Yes,Never"] * 3)
FIVE = " / ".join(f"L{i},{i},2,3.5,4" for i in range(12))


@pytest.mark.parametrize(
    ("top", "data", "names"),
    [
        ("Series, / OUT,Output in billions / , / Frequency: Annual, / year,OUT", YEARS, "year|OUT"),
        ("Station,Oxford / Elevation,63 / Operator,Ann / t,y", YEARS, "t|y"),
        ("Station,Oxford / year,rain", YEARS, "year|rain"),
        ("Site:,Oxford / Height:,63 / name,score", "Ann,4 / Bo,5 / Cy,7", "name|score"),
        ("lat,lon,height / 52.5,13.4,38 /  / t,y", YEARS, "t|y"),
        (
            "Title,Index / CDID,AB1C / PreUnit, / Release date,17-11-2021 / Important notes,",
            YEARS,
            "Title|Index",
        ),
        ("Title,Index / CDID,AB1C / Unit,Index", "1990,100.5", "Title|Index"),
        ("# gauge / site,flow / 15s,14n", "ABC,190 / ABC,197 / ABC,204", "site|flow"),
        ("A title / a,b,c / kg,cm,s", "1,2,3", "a|b|c"),
        ('Q1,Q2 / In which year?,How much? / "{""Id"":1}","{""Id"":2}"', YEARS, "Q1|Q2"),
        ("Cycle?,Car?,Walk? / Response,Response,Response", ANSWERS, "Cycle?|Car?|Walk?"),
        ("Cycle?,Car? / Response,Response", "Yes,No", "Cycle?|Car?"),
        ("a,b,c / Cycles to work,Owns a car,Walks how often", ANSWERS, "a|b|c"),
        ("Survey,Cycling / Date,2020-01-01 /  / a,b,c", ANSWERS, "a|b|c"),
        (
            "ID,Rate it,,,Your age / ,Speed,Price,Staff,Open-Ended Response",
            FIVE,
            "ID|Rate it Speed|Rate it Price|Rate it Staff|Your age",
        ),
        (
            ",Men,,Women, / land,2019,2020,2019,2020",
            FIVE,
            "land|Men 2019|Men 2020|Women 2019|Women 2020",
        ),
        ("Table 1,,,, / ,A,,B, / id,x,y,x,y / ,kg,cm,kg,cm", FIVE, "id|A x|A y|B x|B y"),
        (",A,A,B,B / ,x,y,x,y / id,,,,", FIVE, "id|A x|A y|B x|B y"),
        ("Acme Ltd,,,,Confidential / id,w,x,y,z", FIVE, "id|w|x|y|z"),
    ],
)
def test_rows_unlike_the_data_are_headings(read, top, data, names):
    table = read(text := f"{top} / {data}")
    assert list(table.frame) == names.split("|")
    assert len(table) == data.count(" / ") + 1
    assert not table.questions
    assert read(text, **json.loads(json.dumps(asdict(table.reading)))).digest == table.digest


@pytest.mark.parametrize(
    "first", ["Ann,,", "Ann,tbc,tbc", "Ann,absent,4", "Ann,1 - Poor,5 - Excellent", "Ann,5 mg,2"]
)
def test_an_odd_first_row_is_still_data(read, first):
    assert len(read(f"name,a,b / {first} / Bo,2,3 / Cy,3,4 / Di,4,2 / Ed,2,1")) == 5


def test_a_row_that_could_be_either_is_asked_about(read):
    text = "name,a,b / Ann,absent,sick / Bo,2,3 / Cy,3,4 / Di,4,2"
    (question,) = read(text).questions
    assert [len(read(text, **choice.overrides)) for choice in question.choices] == [3, 4, 3]
    assert len(read(text, blank_rows=True)) == 4


def test_rows_that_were_saved_into_one_cell(read, cells):
    assert cells(read('"id,age" / "1,23" / "2,31"')) == {"id": [1, 2], "age": [23, 31]}
    assert cells(read('"Last, First" / "Lee, Ann"')) == {"Last, First": ["Lee, Ann"]}


@pytest.mark.parametrize(
    ("encoding", "names", "labels"),
    [
        ("cp1251", "город;рост", ["Москва", "Казань"]),
        ("cp1253", "πόλη;ύψος", ["Αθήνα", "Θεσσαλονίκη"]),
        ("cp1250", "województwo;długość", ["Łódzkie", "Śląskie"]),
        ("cp1250", "město;výška", ["Plzeň", "České Budějovice"]),
        ("cp932", "名前;身長", ["田中", "鈴木"]),
        ("cp1252", "région;prix £", ["Genève", "España"]),
        ("utf-16-le", "région;prix", ["Genève", "España"]),
    ],
)
def test_code_pages(cells, encoding, names, labels):
    text = "\r\n".join([names, *(f"{label};{170 + i}" for i, label in enumerate(labels))])
    table = read_table(io.BytesIO(text.encode(encoding)))
    assert cells(table) == dict(zip(names.split(";"), [labels, [170, 171]], strict=True))


def test_one_bad_byte_does_not_garble_the_rest(cells):
    table = read_table(io.BytesIO("Größe,Ort\n1,Köln\n".encode() + b"2,caf\xe9\n"))
    assert cells(table) == {"Größe": [1, 2], "Ort": ["Köln", "caf\ufffd"]}
    assert "caf\ufffd" in table.notes[0]
