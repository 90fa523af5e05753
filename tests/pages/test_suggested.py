"""Your data starts from what `suggest` picks, says why, and lets each choice be undone."""

import re

import numpy as np
import pandas as pd
import pytest

from core import example, suggest
from pages.ui.panels import model_card

RNG = np.random.default_rng(0)
X, W, NOISE = RNG.uniform(1, 9, 120).round(2), RNG.normal(size=120).round(2), RNG.normal(size=120)
MONTHS = pd.date_range("2015-01-01", periods=48, freq="MS")
CASES = {
    "Keep it straight": pd.DataFrame({"x": X, "y": 3 * np.sin(X) + NOISE}),
    "One spread for all": pd.DataFrame({"x": X, "y": X + NOISE * np.exp(X / 3)}),
    "Keep them apart": pd.DataFrame({"x": X, "w": W, "y": X * W + NOISE}),
    "No logarithm": pd.DataFrame({"x": np.exp(X), "y": X + NOISE}),
    "No groups": example("sleep_study").frame.rename(columns={"reaction_ms": "y"}),
    "Not a series": pd.DataFrame({"month": MONTHS, "y": 50 + NOISE[:48].cumsum()}),
}


@pytest.mark.parametrize("undo", CASES)
def test_the_page_fits_what_suggest_picks_until_told_otherwise(visit, undo):
    frame = CASES[undo].round({"x": 3, "y": 3})
    listed = [name for name in frame if name != "y"]
    page = visit("your_data").upload(frame.to_csv(index=False))
    page.set({"outcome": "y", "predictors": listed})
    expected = suggest(frame, "y", listed)
    assert page.posterior.problem.model == expected.model
    assert all(reason in page.text for reason in expected.reasons)
    assert page.click(undo).posterior.problem.model.formula != expected.model.formula
    assert undo not in [button.label for button in page.app.button] and not page.errors


def test_many_slopes_start_from_the_prior_that_holds_them_together(visit):
    frame = pd.DataFrame(RNG.normal(size=(30, 13)).round(2)).add_prefix("x")
    page = visit("your_data").upload(frame.to_csv(index=False))
    expected = suggest(frame, "x12").prior.coefficients["x0"]
    assert page.posterior.prior.coefficients["x0"].sd == pytest.approx(expected.sd)
    assert type(page.click("Leave them free").posterior.prior).__name__ == "Reference"


def test_the_track_record_is_of_held_out_rows_and_says_when_it_fails(visit, monkeypatch):
    monkeypatch.setattr(model_card, "PATIENCE", 600)
    page = visit("your_data", data="highway", level="80")
    caught = int(re.search(r"Its 80% intervals caught (\d+)% of 39 rows", page.text)[1])
    assert caught == round(100 * page.posterior.loo().inside.set_index("level")["share"][0.8])
    page = visit("your_data", data="salamanders", **{"model.family": "poisson"})
    assert "⚠ With each row predicted from the others" in page.text
    page = visit("your_data", data="sleep_study", level="80")
    inside = page.posterior.loo("subject").inside.set_index("level")["share"][0.8]
    assert f"caught {inside:.0%} of 180 rows in groups that it had not seen" in page.text


@pytest.mark.parametrize("rows", [12, 40])
def test_a_curve_of_the_users_own_is_not_taken_for_many_slopes(visit, rows):
    page = visit("your_data").upload(CASES["Keep it straight"][:rows].to_csv(index=False))
    page.set({"outcome": "y", "predictors": ["x"], "form of x": "smooth"})
    assert not page.errors and str(page.posterior.problem.model.formula) == "y ~ s(x)"
