"""Groups on Your data, and the Sleep study page."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import open_analysis
from pages.ui.charts.panels import FRAME, Panels

SPREAD = "prior.normal.sd(Intercept | subject)"
PASTES = (Path(__file__).parents[1] / "data" / "groups" / "pastes.csv").read_text()


def pooled_share(page):
    return float(re.search(r"moved \*\*(?:under |over )?([\d.]+)%", page.text)[1])


def test_one_slider_moves_from_each_persons_own_line_to_the_common_one(visit):
    page = visit("sleep_study")
    assert "for person 308" in page.headline and "For a new person" in page.headline
    assert "⚠" not in page.text and "plug-in" not in page.text
    assert next(iter(page.elements("slider")))["key"] == SPREAD
    shares = [pooled_share(page.set({SPREAD: spread})) for spread in (300, 30, 6, 1)]
    assert shares == sorted(shares) and shares[0] < 5 and shares[-1] > 97
    # Person 308's least-squares line, 244.19 + 21.765 a day, is 106 ms above the common one.
    assert (
        float(re.search(r"\*\*(\d+) ms", page.set({SPREAD: 300}).headline)[1]) > 461.8 - 0.05 * 106
    )


def test_the_sleep_study_takes_a_file_and_reopens_as_it_was_saved(visit):
    rng, week = np.random.default_rng(0), np.tile(np.arange(6), 8)
    grams = 40 + np.repeat(rng.uniform(5, 15, 8), 6) * week + rng.normal(size=48)
    frame = pd.DataFrame({"grams": grams, "week": week, "chick": np.repeat(list("abcdefgh"), 6)})
    page = visit("sleep_study").upload(frame.to_csv(index=False)).set({"case.group": "c"})
    assert str(page.posterior.problem.model.formula) == "grams ~ week + (1 + week | chick)"
    assert "'chick' c" in page.headline and not page.errors
    page.set({"prior.normal.sd(Intercept | chick)": 3})
    saved = page.download("Save the analysis")
    assert visit("your_data").upload(saved, "chicks.unseen").headline == page.headline


def test_your_data_nests_groups_and_shows_each(visit):
    page = visit("your_data").upload(PASTES)
    page.set({"outcome": "strength", "groups": ["batch", "cask"], "groups.nested": "yes"})
    assert str(page.posterior.problem.model.formula).endswith("(1 | batch) + (1 | batch:cask)")
    assert "in a new 'batch' and a new 'cask'" in page.headline
    page.set({"tab": "Prior and posterior", "grouping": "batch:cask"})
    assert page.app.dataframe[-1].value.iloc[0].tolist()[:3] == ["A:a", 2, "62.7"]
    page.set({"posterior": "Between groups"})
    # lme4's variances are 8.43 for casks, 1.66 for batches and 0.68 within: a share of 78%.
    assert re.search(r"\*\*(7[3-9]|8[0-3])%\*\* lies between one", page.text)


def test_a_known_group_slopes_downloads_and_checks(visit, tmp_path):
    page = visit("your_data", data="sleep_study")
    page.set(
        {
            "model.family": "normal",
            "slopes by subject": ["day"],
            "case.of.subject": "309",
            "case.of.day": 9,
        }
    )
    # lme4 puts this person's line at 211.0 + 1.85 a day.
    assert re.search(r"in 'Person' 309, .* \*\*22[6-9]\*\*", page.headline)
    (path := tmp_path / "a.unseen").write_bytes(page.download("Save the analysis"))
    assert open_analysis(path).analysis.model == page.posterior.problem.model
    assert visit("hurricanes").upload(path.read_bytes(), "a.unseen").headline == page.headline
    assert "lies between one" in page.download("Report")
    page.set({"tab": "Check", "check": "Held-out accuracy", "hold out": "subject"})
    assert "held out whole" in page.text
    page.set({"tab": "Predict", "predict": "Many rows"})
    assert page.table("Predictions")["median"][0] == pytest.approx(228, abs=2)


def test_a_steep_line_stops_at_its_own_panel():
    lines = np.array([[0, 1], [-40, 10], [99, 0]])  # corner to corner, steep, and out of sight
    x, y = (values.reshape(3, 3)[:, :2] for values in Panels(3, (0, 10), (0, 10)).lines(lines))
    assert x[0] == pytest.approx(y[0]) and y[1] == pytest.approx(FRAME) and np.isnan(y[2]).all()
    crossing = Panels(3, (0, 10), (0, 10)).points(np.array(1), np.array(4.5), np.array(5))
    assert np.interp(crossing[0], x[1], y[1]) == pytest.approx(crossing[1])
