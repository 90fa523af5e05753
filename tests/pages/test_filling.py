"""Filling the blanks, with no model chosen."""

import numpy as np
import pandas as pd

from tests.core.filling.test_structure import smokers
from tests.core.missing.support import holed, normals


def test_the_page_asks_whether_a_column_applies_and_holds_back_a_doubtful_one(visit):
    frame = smokers().assign(rare=pd.Series([1.5, 2.5, 4, 8, 9.5]))
    page = visit("your_data").upload(frame.to_csv(index=False), job="fill")
    assert "all 60 rows where 'smoker' is no" in page.text and "only 5" in page.app.warning[0].value
    assert len(page.charts) == 3  # where the blanks are, and both columns as seen and as filled
    assert page.table("One filled table").isna().sum().tolist() == [0, 0, 60, 115]
    page.set({"fill.applies.cigarettes": "yes", "fill.despite doubt": ["rare"], "tables": 3})
    copies = page.table("Filled tables").query("`.imp` > 0")
    assert len(copies) == 360 and copies.notna().all(axis=None)


def test_the_visitor_picks_the_columns_and_can_look_at_any_blank(visit):
    rng, x, e, z = normals(3, 900)
    frame = pd.DataFrame({"x": x, "y": holed(x + 0.1 * e, rng, 0.4), "z": holed(z, rng)}).round(3)
    page = visit("your_data").upload(frame.to_csv(index=False), job="fill")
    table = page.set({"fill.columns": ["y"]}).table("One filled table")
    assert table.z.equals(frame.z) and (table.y - x).std() < 0.15
    assert (page.set({"fill.from": ["z"]}).table("One filled table").y - x).std() > 0.5
    last = frame.index[frame.y.isna()][-1] + 1
    page.set({"fill.view": "Each blank", "cell rows": 200, "cell": f"{last}, y"})
    assert f"'y' in row {last} is" in page.text


def test_not_at_random_offers_what_it_accepts_and_names_the_label(visit):
    rng, x, e = normals(2, 90)
    frame = pd.DataFrame(
        {
            "region": holed(rng.choice(["north", "south", "west"], 90), rng, 0.1),
            "smoker": holed(np.where(x > 0, "yes", "no"), rng, 0.1),
            "y": x + e,
        }
    )
    page = visit("your_data").upload(frame.to_csv(index=False))
    page.set({"outcome": "y", "predictors": ["region", "smoker"]})
    page.set({"tab": "Missing values", "missing": "Not at random"})
    assert next(box for box in page.app.selectbox if box.label == "Column").options == ["smoker"]
    assert "Above 1, blanks are likelier to be 'yes'" in page.sliders
