"""The user's own file, on every page."""

import numpy as np
import pandas as pd
import pytest

from core import example, fit

AWKWARD_NAMES = ["![a](http://x.test/b)", "<b>x</b>", "cost $*", "a`b", "=1+1", ":smile:", "%{x}"]


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("food_expenditure", "food_expenditure"),
        ("harry_potter", "harry_potter"),
        ("opinion_poll", "poll"),
    ],
)
def test_an_example_uploaded_gives_the_examples_interval(visit, address, name):
    page = visit(address, **{"prior.kind": "reference"})
    interval = page.headline.split("; ")[1].split(" with")[0]
    page.upload(example(name).frame.to_csv(index=False, sep=";", decimal=","))
    assert page.desk.own and not page.errors
    assert interval in page.set({"prior.kind": "reference"}).headline


@pytest.mark.parametrize(
    ("address", "content"),
    [
        ("hurricanes", csv(claims=[3, 5, 0, 2, 7, 4, 1, 3, 2, None], years=[1, 2] * 5)),
        ("food_expenditure", csv(level=["<0.5", 1.2, 3.1, 0.9, 2.2, None, 1.7, 4.0, 2.8, 0.7])),
        ("opinion_poll", csv(answer=["yes", "no", "no", None, "yes"] * 4)),
        ("beetles", csv(found=[0, 0, 3, 1, 0, 4, 2, 0, 0, 5])),
        ("clinical_trial", csv(days=[5, 8, 12, 3, 20, 9, 14, 30], status=["dead", "alive"] * 4)),
    ],
)
def test_every_view_works_on_a_small_file(visit, address, content):
    page = visit(address).upload(content)
    assert page.charts and not page.errors
    assert len(list(page.every_view())) > 15


@pytest.mark.parametrize(
    ("address", "content", "message"),
    [
        ("hurricanes", "storms\n3\n-2\n5\n", "Column 'storms', row 2 (line 3 of the file): -2"),
        ("hurricanes", "storms\n3\n4\nmany\n5\n6\n", "no number in row 3 (line 4"),
        ("hurricanes", "storms\nfew\nmany\n", "Column 'storms', row 1 (line 2"),
        ("opinion_poll", "yes,asked\n3,10\n12,11\n4,9\n", "Column 'yes', row 2 (line 3"),
        ("beetles", "n\n0\n1.5\n2\n", "Column 'n', row 2 (line 3 of the file): 1.5 is not a whole"),
    ],
)
def test_wrong_values_are_pointed_at_and_the_settings_stay(visit, address, content, message):
    firmness = "prior.probability.firmness" if address == "opinion_poll" else "prior.rate.firmness"
    page = visit(address, level="80", **{firmness: "7"})
    headline = page.headline
    page.upload(content)
    assert message in " ".join([*page.errors, page.text]) and not page.charts
    page.app.button_group[0].set_value(page.desk.examples[0])
    assert page.run().headline == headline


def test_a_bad_second_upload_loses_nothing(visit):
    page = visit("your_data").upload(csv(x=range(20), y=np.sqrt(range(20))))
    headline = page.set({"outcome": "y", "predictors": ["x"]}).headline
    page.upload(b"%PDF-1.4 not a table", "scan.pdf")
    assert "'scan.pdf' was not used" in page.errors[0]
    assert page.headline == headline


def test_a_link_holds_none_of_the_users_data(visit):
    page = visit("your_data").upload(csv(secret=range(20), private=np.sqrt(range(20))))
    page.set({"outcome": "private", "predictors": ["secret"], "case.of.secret": 7, "level": 80})
    assert page.link == "data=own&job=predict&level=80"
    assert (
        page.pick("Data", "highway").set({"outcome": "chains"}).link
        == "data=highway&outcome=chains"
    )


def test_one_changed_cell_of_a_large_upload_changes_the_result(visit):
    y = np.random.default_rng(0).normal(size=100_000).round(2)
    page = visit("food_expenditure", **{"prior.kind": "reference"}).upload(csv(y=y))
    before = page.charts[0]
    y[61_234] += 1
    assert page.upload(csv(y=y)).charts[0] != before
    assert max(len(trace["x"]) for chart in page.charts for trace in chart["data"]) < 2000


def test_awkward_names_fit_and_stay_text(visit):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(40, len(AWKWARD_NAMES))), columns=AWKWARD_NAMES)
    frame.iloc[3, 1] = np.nan
    page = visit("your_data").upload(frame.to_csv(index=False))
    page.set({"outcome": AWKWARD_NAMES[0], "predictors": AWKWARD_NAMES[1:]})
    assert page.app.title[0].value == "What will ` '![a](http://x.test/b)' ` be in a new row?"
    assert set(AWKWARD_NAMES[1:]) <= set(page.sliders)
    assert page.charts[1]["layout"]["xaxis"]["title"]["text"] == "&lt;b&gt;x&lt;/b&gt;"


@pytest.mark.parametrize(("seen", "cut"), [(1, 0), (2, 1), ("dead", "alive")])
def test_all_codings_of_events_agree_and_show_both_counts(visit, seen, cut):
    trial = example("leukaemia").frame.drop(columns="pair")
    page = visit("clinical_trial").upload(trial.to_csv(index=False))
    expected = page.headline
    page.upload(trial.assign(relapsed=trial.relapsed.map({1: seen, 0: cut})).to_csv(index=False))
    if seen == 2:  # to R it is the event; to SPSS, 1 is
        assert page.choices[0] == "Where 'relapsed' is 2 (30 rows)"
        page.click(page.choices[0])
    picker = next(box for box in page.app.selectbox if box.label == "The value that means seen")
    assert set(picker.options) == {f"{seen} (30 rows)", f"{cut} (12 rows)"}
    assert page.headline == expected


def test_overdispersed_counts_do_not_start_as_poisson(visit):
    rng = np.random.default_rng(1)
    page = visit("your_data").upload(csv(id=range(1, 201), n=rng.negative_binomial(1, 0.2, 200)))
    assert "'n'" in page.app.title[0].value
    assert page.posterior.family.name == "negative_binomial"


def test_pickers_build_transforms_and_interactions(visit):
    link = {"data": "highway", "predictors": ["daily_traffic", "speed_limit"]}
    forms = {"form of daily_traffic": "log", "interactions": "daily_traffic × speed_limit"}
    case = {"case.of.daily_traffic": "20", "case.of.speed_limit": "55"}
    page = visit("your_data", **link, **forms, **case, **{"model.family": "normal"})
    posterior = fit(example("highway"), "accident_rate ~ log(daily_traffic) * speed_limit")
    mean = posterior.predict({"daily_traffic": 20, "speed_limit": 55}).mean()[0]
    assert f"**{mean:.2f}**" in page.headline


def test_new_rows_keep_their_columns_and_their_places(visit):
    page = visit("your_data", data="highway", predict="Many rows", rows="file")
    rows = "id,highway_type,access_points_per_mile\n007,MA,5\n008,motorway,5\n009,PA,\n"
    table = page.upload(rows, "new.csv", "rows").app.dataframe[0].value
    assert table["id"].tolist() == ["007", "008", "009"]
    assert table["median"].isna().tolist() == [False, True, False]
    assert "'highway_type' is 'motorway'" in table["note"][1]
    assert "access_points_per_mile" in table["note"][2]


def test_censoring_is_guessed_and_its_column_is_no_predictor(visit):
    trial = example("leukaemia").frame.drop(columns="pair")
    page = visit("your_data").upload(trial.to_csv(index=False)).set({"outcome": "remission_weeks"})
    model = page.posterior.problem.model
    assert (model.event, model.formula.predictors) == ("relapsed", ("treatment",))
    assert "cut short" in page.text
    assert len(page.set({"predict": "Above a cut-off"}).charts) == 3


def test_a_power_law_starts_with_the_logarithm_and_says_so(visit):
    rng = np.random.default_rng(0)
    size = rng.lognormal(0, 0.8, 300)
    page = visit("your_data").upload(csv(size=size, price=size**1.7 * rng.lognormal(8, 0.2, 300)))
    assert "logarithm of 'size'" in page.set({"predictors": ["size"]}).text
    assert page.posterior.family.name in ("lognormal", "gamma")
    assert "logarithm" not in page.set({"form of size": "plain"}).text


def test_blanks_outside_the_model_are_filled_by_default(visit):
    frame = example("air_quality").frame
    page = visit("your_data", tab="Missing values").upload(frame.to_csv(index=False))
    page.set({"outcome": "wind_mph", "predictors": [], "missing": "Fill the blanks"})
    assert "copies with 44 blanks filled" in page.text
    assert "Blanks remain" not in page.text


def test_a_window_hides_no_rows_that_are_added(visit):
    page = visit("food_expenditure").paste(csv(y=[1.5, 2, 4, 3])).set({"data.seen": 3})
    assert page.paste(csv(y=[1.5, 2, 4, 3, 7, 5])).headline.startswith("After 6 rows")
