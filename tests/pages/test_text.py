import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pages.ui.text import bold, markdown, number, percent, percent_span, span


@settings(derandomize=True)
@given(st.text("ab1 `*_[]()<>!$~|#&@{}\\:/.\n", max_size=30))
def test_nothing_that_markdown_acts_on_is_left_bare(text):
    outside = re.sub(r"(?<![`\\])(`+) \S+ \1(?!`)", "", markdown(f"It is {text}"))
    outside = re.sub(r"\\[^\w\s]|\\_", "", outside)
    assert not re.search(r"[`*\[\]<>$~|#&@\\\n]|://|(?<![a-z\d])_", outside)


def test_ordinary_words_are_left_alone():
    sentence = f"'named_storms' (HbA1c, %) is {bold('8 to 24')}: 95%."
    assert markdown(sentence) == "'named_storms' (HbA1c, %) is **8 to 24**: 95%."
    assert markdown("'price ($)'") == r"'price (\$)'"


@pytest.mark.parametrize(
    ("lower", "upper", "text"),
    [
        (4.407845, 27.49779, "4.4 to 27.5"),
        (282.1, 1471.42, "282 to 1471"),
        (-0.007435, 0.036111, "−0.0074 to 0.0361"),
        (1000.00123, 1000.00456, "1000.00123 to 1000.00456"),
        (120_000.4, 480_000.9, "120,000 to 480,001"),
        (1.0000123e13, 1.0000456e13, "1.000012e+13 to 1.000046e+13"),
        (0.3, 123.7, "0.3 to 124"),
    ],
)
def test_an_interval_has_the_digits_that_its_width_earns(lower, upper, text):
    assert span(lower, upper) == text


def test_no_certainty_is_claimed_and_no_minus_zero_shown():
    assert [percent(p) for p in (1e-9, 0.004, 0.513, 1)] == [
        "under 0.1%",
        "0.4%",
        "51%",
        "over 99.9%",
    ]
    assert percent_span(0.9995, 1) == "over 99.9%" and percent_span(0.47, 0.52) == "47.0% to 52.0%"
    assert number(-1e-4, 50) == "0.00"


def test_an_examples_columns_have_their_proper_names_in_every_tab(visit):
    page = visit("highway_accidents", tab="Check", check="Residuals")
    assert "along 'Traffic (thousands a day)'" in page.text and "daily" not in page.text
    assert page.charts[-1]["layout"]["xaxis"]["title"]["text"] == "Traffic (thousands a day)"
