"""A download is what the screen shows."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core import InputError, example

RNG = np.random.default_rng(0)
AGE = RNG.integers(18, 71, 60)
PEOPLE = pd.DataFrame(
    {
        "age": pd.array(np.where(RNG.random(60) < 0.4, None, AGE), "Int64"),
        "member": pd.array([None, *RNG.choice(["TRUE", "FALSE"], 59)]),
        "test": pd.array([*RNG.choice(["+ve", "-ve"], 59), None]),
        "born": pd.date_range("1850-01-01", periods=60, freq="40D", unit="s").strftime("%Y-%m-%d"),
        "score": RNG.normal(size=60).round(2),
    }
)
PEOPLE.loc[5, "born"] = None
FLATS = pd.DataFrame({"area": RNG.integers(46, 220, 40), "side": ["North", "South"] * 20})
FLATS["price"] = (2 * FLATS["area"] + RNG.normal(0, 10, 40)).round(1)


def csv(frame):
    return frame.to_csv(index=False)


def printed(script):
    lines = []
    code = re.sub("(?m)^from unseen.core", "from core", script)
    exec(code, {"print": lambda *parts: lines.append(parts)})
    return lines


def test_every_column_is_filled_within_the_stated_limits_and_odds(visit):
    page = visit("your_data").upload(csv(PEOPLE)).set({"outcome": "score", "predictors": ["age"]})

    def ages():
        return page.table("Filled tables").query("`.imp` > 0")["age"]

    assert not ages().between(18, 70).all()
    page.set({"impute.lower.age": 18, "impute.upper.age": 70})
    assert (at_random := ages()).between(18, 70).all()
    page.set({"impute.odds for": "age", "impute.odds": 20})
    assert ages().mean() > at_random.mean() + 3


def test_cells_come_back_as_they_were_written(visit):
    page = visit("your_data").upload(csv(PEOPLE)).set({"outcome": "score", "predictors": ["born"]})
    cells = page.table("Filled tables", dtype=str).query("`.imp` != '0'")
    assert cells["age"].str.fullmatch(r"\d+").all()
    assert set(cells["member"]) == {"TRUE", "FALSE"} and set(cells["test"]) == {"'+ve", "'-ve"}
    assert cells["born"].str.fullmatch(r"18\d\d-\d\d-\d\d").all()
    sheet = openpyxl.load_workbook(io.BytesIO(page.download("Filled tables as Excel"))).active
    assert sheet["F2"].value == "1850-01-01"
    page.set({"tab": "Missing values", "missing": "Filled table"})
    assert re.search(r"'born' in row 6 is \*\*18\d\d-\d\d-\d\d to 18\d\d-", page.text)
    for _ in page.every_view(["Missing values"]):
        assert not re.search(r"4\d,\d{3}", page.text + str(page.errors))


@pytest.mark.parametrize("blank", [None, "pair", "treatment"])
def test_filled_tables_invent_no_follow_up(visit, blank):
    trial = example("leukaemia").frame
    holed = trial.assign(**{blank: trial[blank].mask(trial.index == 3)}) if blank else trial
    page = visit("your_data").upload(csv(holed))
    page.set({"outcome": "remission_weeks", "predictors": ["treatment"], "tables": 3})
    copies = page.table("Filled tables").query("`.imp` > 0")
    recorded = ["remission_weeks", "relapsed"]
    assert (copies[recorded].to_numpy() == np.tile(trial[recorded], (3, 1))).all()
    longer = copies["remission_weeks_drawn"] > copies["remission_weeks"]
    assert longer.equals(copies["relapsed"] == 0) and copies.notna().all(axis=None)
    page.set({"tab": "Missing values", "missing": "Fill the blanks"})
    assert "lm(`remission_weeks_drawn` ~ factor(`treatment`), copy)" in page.app.code[0].value


def test_new_rows_come_back_one_for_one(visit):
    page = visit("your_data", predict="Many rows").upload(csv(FLATS))
    page.set({"predictors": ["area", "side"], "rows": "file"})
    page.upload("area,side\n80,North\n,\n80,north\nbig,South\n9000,South\n120,South\n", slot="rows")
    table = page.table("Predictions", dtype={"area": str})
    assert table["area"].fillna("").tolist() == ["80", "", "80", "big", "9000", "120"]
    assert table["median"].notna().tolist() == [True, True, True, False, True, True]
    assert table["median"][0] == table["median"][2]
    assert table["note"].notna().tolist() == [False, True, False, True, True, False]
    assert "'area' is higher than any in the data" in table["note"][4]
    assert "Over the 5 rows with a prediction the total" in page.text


def test_the_trials_table_holds_each_arms_chance(visit):
    page = visit("clinical_trial")
    for row in page.table("This prediction").to_dict("records"):
        assert f"**{row['chance above 20']:.0%}** on '{row['treatment']}'" in page.headline
    assert len(page.table("This prediction")) == 2


def test_a_poll_of_labels_exports_its_headline(visit):
    page = (
        visit("opinion_poll").paste("answer\n" + "yes\nno\nyes\n" * 5).set({"m": 20, "level": 80})
    )
    row = page.table("This prediction").iloc[0]
    assert f"**{row['lower 80%']:g} to {row['upper 80%']:g}**" in page.headline
    assert f"**{row['mean']:.2f}**" in page.headline
    assert f"**{row['chance above 10']:.0%}** among them" in page.headline
    assert printed(page.download("Python script"))[-1][-2:] == (row["lower 80%"], row["upper 80%"])


def test_the_script_says_how_to_run_it_and_gives_a_yes_or_no_its_chance(visit):
    page = visit("your_data", data="nhanes", outcome="hypertensive", predictors="", level="80")
    script = page.download("Python script")
    assert "python analysis.py" in script and "median" not in script
    (summary,), (_, label, chance) = printed(script)
    assert f"is '{label}' is **{chance[0]:.0%}**" in page.headline
    assert summary["lower"].tolist() == pytest.approx(page.table("Parameters")["lower"].tolist())


def test_the_script_of_simulated_data_holds_them(visit):
    page = visit("beetles", presence="30")
    assert f"**{printed(page.download('Python script'))[-1][3][0]:.2f}**" in page.headline


def test_a_download_that_cannot_be_built_says_why(visit):
    page = visit("your_data").upload(csv(PEOPLE.rename(columns={"test": ".imp"})))
    with pytest.raises(InputError, match="Rename that column"):
        page.download("Filled tables as CSV")
