"""Saved analyses on the page. tests/data holds what each version of the format saved."""

import io
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import open_analysis

DATA = Path(__file__).parents[1] / "data"
SAVED = {
    f"{folder.name}/{name}": expected
    for folder in sorted(DATA.glob("version-*"))
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items()
}
DOUBTFUL = pd.DataFrame(
    {
        "cost": ["1,200", "1,350", "2,100", "1,875", "1,640", "2,020"],
        "age": [30, 41, -99, 52, 48, 39],
        "y": [31, 42, 25, 51, 33, 29],
    }
)


def numbers(prior):
    text = repr(sorted(prior.items()) if isinstance(prior, dict) else prior)
    return list(map(float, re.findall(r"(?<==)-?\d[\d.e+-]*", text)))


def comparable(model):
    return replace(model, bounds=()), set(model.bounds)


def reopened(visit, name):
    return visit("hurricanes").upload((DATA / f"{name}.unseen").read_bytes())


@pytest.mark.parametrize("name", SAVED)
def test_it_reopens_with_its_model_its_prior_and_its_case_and_saves_again(visit, name):
    saved, expected = open_analysis(DATA / f"{name}.unseen"), SAVED[name]
    page, original = reopened(visit, name), saved.fit()
    assert page.address == (expected["page"] or "your_data") and not page.errors
    for _ in range(2):
        assert comparable(page.posterior.problem.model) == comparable(saved.analysis.model)
        assert page.posterior.problem.table.frame.to_csv(index=False) == (
            original.problem.table.frame.to_csv(index=False)
        )
        assert numbers(page.posterior.prior) == pytest.approx(numbers(original.prior), rel=1e-9)
        if expected["page"] and expected["exact"]:
            figures = (re.findall(r"\*\*.*?\*\*", h) for h in (page.headline, expected["headline"]))
            assert next(figures) == next(figures)
        if expected["page"]:
            case = page.table("This prediction", dtype=str).iloc[0]
            for column, value in expected["case"].items():
                assert value is None or str(value).startswith(case[column]), column
        page = visit("your_data").upload(page.download("Save the analysis"))


def test_new_rows_of_both_kinds_come_back(visit):
    page = reopened(visit, "version-1/new-rows")
    assert page.table("Predictions", dtype=str)["id"].tolist() == ["007", "008"]
    assert page.set({"rows": "typed"}).table("Predictions")["area"].tolist() == [60, 150]


def test_a_model_made_in_python_gives_its_number_and_can_be_changed(visit):
    page = reopened(visit, "version-1/python-categorical").set({"case.of.dose": "200"})
    assert "**9.73**" in page.headline
    assert "**9.73**" in page.click("Change the model").headline
    assert page.set({"predictors": []}).posterior.parameters == ["Intercept", "sigma"]


def test_version_1_answers_its_open_questions_and_corrects_its_cells(visit):
    page = reopened(visit, "version-1/open-question").set({"outcome": "depth"})
    assert "**4.3" in page.click("Missing").headline
    page.set({"outcome": "note"}).set({"model.family": "normal"}).app.text_input[0].set_value("3")
    assert "**4.5" in page.click("Correct the cell").headline
    assert page.desk.work.source.table.bounds["level"][0, 1] == 0.5


def workbook():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        DOUBTFUL.to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame({"secret": [1, 2]}).to_excel(book, sheet_name="Private", index=False)
    return file.getvalue()


@pytest.mark.parametrize("content", [DOUBTFUL.to_csv(index=False), workbook()], ids=["csv", "xlsx"])
def test_questions_left_open_are_answered_after_reopening(visit, content):
    saved = visit("your_data").upload(content).download("Save the analysis")
    page = visit("your_data").upload(saved).set({"predictors": ["age", "cost"]})
    for _ in range(2):
        page.click(page.choices[0])
    frame = page.posterior.problem.table.frame
    assert np.isnan(frame["age"][2]) and frame["cost"][0] in (1200, 1.2)


def test_a_workbooks_other_sheets_stay_out_of_the_saved_file(visit):
    saved = visit("your_data").upload(workbook()).download("Save the analysis")
    source = zipfile.ZipFile(io.BytesIO(saved)).read("source")
    assert source.startswith(b"cost,age,y") and b"secret" not in source


def test_pinned_models_are_saved_too(visit):
    page = visit("highway_accidents", tab="Check", check="Compare models")
    four = page.headline
    saved = page.click("Pin this model").set({"road": ["lane_width"]}).download("Save the analysis")
    assert visit("your_data").upload(saved).click("Use Normal: accident_rate").headline == four
