import numpy as np
import pytest


@pytest.mark.parametrize(
    ("written", "codes"),
    [
        (["yes", "no", -99, "yes"], [-99]),
        ([12, -99, -150, 14, 13], [-99]),
        ([31, 45, -98, -99, 52], [-98, -99]),
        ([1, 2, 3, 98, 99, 4], [98, 99]),
        ([1, 2, 3, -9, -8, 4], [-9, -8]),
        ([12, 45, 999, 9999, 33], [999, 9999]),
        ([3, 5, -88, 2], [-88]),
        ([*range(-300, 300, 7), -99, -99, -99, -99], [-99]),
    ],
)
def test_a_code_is_asked_about(column, written, codes):
    table = column(*written)
    assert table.frame["v"].notna().all()
    (question,) = table.questions
    missing = column(*written, **question.choices[0].overrides)
    assert missing.frame["v"].isna().tolist() == [value in codes for value in written]
    assert not any(column(*written, **choice.overrides).questions for choice in question.choices)


@pytest.mark.parametrize(
    "written",
    [
        [55, 70, 88, 99, 93, 96],
        [-1, 0, 1],
        [10, 100_000],
        [-120, -99, -95, -101, -88, -104],
        [-9, -5, 4],
    ],
)
def test_a_value_among_its_like_is_not(column, written):
    assert not column(*written).questions


def test_ordinary_columns_are_seldom_asked_about(read):
    rng = np.random.default_rng(0)
    values = rng.normal(rng.uniform(-100, 100, 300), rng.uniform(5, 100, 300), (60, 300)).round()
    rows = [",".join(map(str, row)) for row in [[f"x{j}" for j in range(300)], *values]]
    assert len(read(" / ".join(rows)).questions) <= 3


def test_a_code_in_one_column_is_offered_for_all(read, cells):
    text = "age,weight,height / 31,99,170 / 99,95,165 / 25,102,181 / 28,88,175"
    (question,) = read(text).questions
    here, everywhere, _ = (read(text, **choice.overrides) for choice in question.choices)
    assert cells(everywhere)["weight"][0] is None and not everywhere.questions
    (offer,) = here.questions
    assert (offer.columns, offer.choices[0].label) == (("weight",), "A number")
    settled = read(text, **question.choices[0].overrides | offer.choices[0].overrides)
    assert (cells(settled)["age"][1], cells(settled)["weight"][0]) == (None, 99)
    assert not settled.questions


def test_a_number_in_one_column_may_be_a_code_in_another(read):
    table = read("a,b / 1,1 / 2,3 / 999,999", keep_in={"a": 999})
    assert [question.columns for question in table.questions] == [("b",)]
