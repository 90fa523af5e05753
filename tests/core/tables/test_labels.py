import numpy as np
import pytest

from core import fit, impute
from core.errors import InputError
from core.tables import affirmative

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


@pytest.mark.parametrize(
    "scale",
    [
        AGREEMENT,
        ["Very dissatisfied", "Somewhat dissatisfied", "Neither", "Satisfied", "Very satisfied"],
        ["Not at all important", "Slightly important", "Important", "Extremely important"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["None", "Mild", "Moderate", "Severe"],
        ["Low risk", "Medium risk", "High risk"],
        ["nie", "selten", "oft"],
        ["1 - Poor", "2 - Fair", "3 - Good"],
        ["<5", "5-9", "10-19", "20+"],
        ["Under $10,000", "$10,000 to $99,999", "$100,000 or more"],
        ["2 weeks", "6 months", "1 year"],
    ],
)
def test_a_scale_keeps_its_order(column, scale):
    written = [*scale[1:], scale[0]][::-1]
    labels = column(*written).frame["v"]
    assert labels.tolist() == written
    assert labels.cat.ordered and labels.cat.categories.tolist() == scale


@pytest.mark.parametrize(
    "labels",
    [
        ["M", "F"],
        ["North", "South"],
        ["low", "blue", "high"],
        ["12 High St", "3 Main Rd", "40 Elm Way"],
        ["4.1.0", "1.14.0"],
        ["2 times a week", "3 times a month"],
    ],
)
def test_other_labels_get_no_order(column, labels):
    assert column(*labels).frame["v"].dtype == "str"


def test_dont_know_has_no_place_on_a_scale(column):
    written = ["Agree", "Don't know", "Disagree", "Strongly agree"]
    labels = column(*written).frame["v"].cat
    assert labels.categories.tolist() == ["Disagree", "Agree", "Strongly agree", "Don't know"]
    assert not labels.ordered
    assert column(*written, missing="Don't know").frame["v"].cat.ordered


def test_the_user_can_reorder(column):
    labels = column("low", "high", "", order={"v": ["high", "low"]}).frame["v"]
    assert labels.cat.codes.tolist() == [1, 0, -1]
    assert column(1, 2, order=[["v", [2, 1]]]).frame["v"].cat.categories.tolist() == ["2", "1"]
    with pytest.raises(InputError, match="lacks 'high'"):
        column("low", "high", order={"v": ["low"]})


def test_a_scale_can_be_fitted_and_imputed(read):
    noise = np.random.default_rng(0).normal(0, 0.1, 40)
    rows = [f"{AGREEMENT[i % 5] * (i != 7)},{i % 5 + noise[i]}" for i in range(40)]
    table = read(" / ".join(["answer,y", *rows]))
    posterior = fit(table.take(np.arange(40) != 7), "y ~ answer")
    assert posterior.predict({"answer": AGREEMENT}).mean() == pytest.approx(range(5), abs=0.15)
    assert not any("Strongly disagree" in name for name in posterior.summary().index)
    for filled in impute(table, 2):
        assert filled["answer"].dtype == table.frame["answer"].dtype
        assert filled["answer"].notna().all()


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("Ja", "Nein"),
        ("Oui", "Non"),
        ("Checked", "Unchecked"),
        ("case", "control"),
        ("smoker", "non-smoker"),
        ("Selected", "Not selected"),
        ("Yes, I do", "No, never"),
        ("1 - Yes", "2 - No"),
        ("+ve", "-ve"),
        ("T", "F"),
        (True, False),
        (1.0, 0.0),
    ],
)
def test_the_affirmative_label(yes, no):
    assert affirmative([yes, no]) == affirmative([no, yes]) == yes


@pytest.mark.parametrize("labels", [["F", "M"], ["a", "b"], [1, 2], ["Nein"], ["yes", "no", "?"]])
def test_labels_that_say_neither(labels):
    assert affirmative(labels) is None
