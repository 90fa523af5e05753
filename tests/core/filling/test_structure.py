"""Groups, time, derived columns, and what the data cannot say."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import InputError, fit, impute
from tests.core.missing.support import holed, normals


def smokers():
    rng, x = normals(1, 120)
    smokes = np.arange(120) % 2 == 0
    cigarettes = holed(np.where(smokes, rng.poisson(14, 120), np.nan), rng, 0.1)
    return pd.DataFrame({"x": x, "smoker": np.where(smokes, "yes", "no"), "cigarettes": cigarettes})


def test_what_may_not_apply_stays_blank_until_it_is_said_to():
    frame = smokers()
    with pytest.warns(UserWarning, match="all 60 rows where 'smoker' is no"):
        (table,) = impute(frame, 1)
    assert table.cigarettes.isna().equals(frame.smoker == "no")
    assert impute(frame, 1, applies={"cigarettes": False})[0].equals(table)
    (table,) = impute(frame, 1, applies={"cigarettes": True})
    assert table.cigarettes[frame.smoker == "no"].mean() == approx(14, abs=2.5)
    with pytest.raises(InputError, match="'cigars'"):
        impute(frame, 1, applies={"cigars": True})


def test_whoever_has_an_answer_is_of_the_kind_that_was_asked():
    frame = smokers()
    frame.loc[:9, "smoker"] = None
    for table in impute(frame, 10, applies={"cigarettes": False}):
        assert table.cigarettes.isna().equals(table.smoker == "no")


def test_a_fit_holds_back_the_same_cells():
    frame = smokers()
    posterior, others = fit(frame, "x ~ smoker + cigarettes", draws=200), frame.smoker == "no"
    assert posterior.impute(1)[0].cigarettes.isna().equals(others)
    assert not others[posterior.cells().row].any()
    with pytest.raises(InputError, match="may not apply"):
        posterior.cell(1, "cigarettes")
    filled = pd.concat(posterior.applying({"cigarettes": True}).impute(20)).cigarettes
    assert filled[others].std() == approx(frame.cigarettes.std(), rel=0.25)
    tables = fit(frame, "cigarettes ~ smoker").applying({"cigarettes": True}).impute(1)
    assert tables[0].cigarettes.isna().equals(others) and "only the prior" in tables.notes[-1]


def test_stacked_surveys_fill_each_other_without_an_effect_of_the_survey():
    _, h, w, e, f = normals(4, 600)
    height, weight = 172 + 9 * h, 75 + 5 * h + 12 * w
    frame = pd.DataFrame(
        {
            "source": np.repeat(["measured", "asked"], 300),
            "said_cm": (height + 1 + 2 * e).round(),
            "said_kg": (weight - 1 + 2 * f).round(),
            "cm": height.round(1),
            "kg": weight.round(1),
            "web": (np.arange(600) > 450),
        }
    ).eval("bmi = kg / cm ** 2 * 10000")
    obese = (frame.bmi[300:] > 30).mean()
    frame.loc[300:, ["cm", "kg", "bmi"]] = np.nan
    tables = impute(frame, 10)
    assert "'cm' is never seen where 'source' is asked" in " ".join(tables.notes)
    for table in tables:
        assert (table.bmi[300:] > 30).mean() == approx(obese, abs=0.04)
        assert table.bmi.to_numpy() == approx(table.eval("kg / cm ** 2 * 10000"))


@pytest.mark.parametrize(
    "name, formula, digits",
    [
        ("total", "a + b + c", 0),
        ("gap", "a - b", 0),
        ("ratio", "c / a", 3),
        ("bmi", "b / a ** 2 * 1000", 1),
    ],
)
@pytest.mark.parametrize("place", [0, 3])
def test_a_derived_column_agrees_with_its_parts(name, formula, digits, place):
    rng = np.random.default_rng(0)
    full = pd.DataFrame({"a": rng.poisson(60, 300), "b": rng.poisson(90, 300)})
    full["c"] = rng.poisson(25, 300) * (rng.random(300) < 0.7)
    full.insert(place, name, full.eval(formula).round(digits))
    frame = full.mask(rng.random(full.shape) < 0.15)
    for table in impute(frame, 4):
        # A whole part that was solved for can miss by its own rounding.
        assert table[name].to_numpy() == approx(
            table.eval(formula), abs=1e-9, rel=0.04 * bool(digits)
        )
        assert (table[["a", "b", "c"]] % 1 == 0).all(axis=None) and table.c.min() >= 0


def schools():
    rng, e = normals(1, 600)
    school = np.arange(600) // 10
    size, level = rng.integers(100, 900, 60)[school], rng.normal(0, 2, 60)[school]
    return rng, pd.DataFrame({"school": school, "pupils": size, "mark": level + e})


def test_a_column_that_is_constant_in_a_group_gets_one_value_for_it():
    rng, full = schools()
    frame = full.assign(pupils=holed(full.pupils, rng).mask(full.school < 6))
    tables = impute(frame, 10)
    for table in tables:
        assert (table.groupby("school").pupils.nunique() == 1).all()
        assert (table.pupils == full.pupils)[full.school >= 6].all()
    assert len({table.pupils[0] for table in tables}) > 5


def test_a_blank_borrows_from_its_group_and_an_unseen_group_shares_one_effect():
    rng, full = schools()
    frame = full.assign(mark=holed(full.mark, rng).mask(full.school < 3))
    draws = np.array([table.mark for table in impute(frame, 60)])
    known = frame.mark.isna() & (full.school >= 3)
    assert (draws.mean(axis=0) - full.mark)[known].std() < 1.25  # 2.2 without the group
    unseen = draws[:, :30].reshape(-1, 10)
    assert unseen.mean(axis=1).std() == approx(2, rel=0.25)
    assert unseen.std(axis=1, ddof=1).mean() == approx(1, rel=0.2)


def test_a_blank_group_is_one_that_its_row_could_belong_to():
    rng, full = schools()
    (table,) = impute(full.assign(school=holed(full.school, rng, 0.1)), 1)
    assert (table.groupby("school").pupils.nunique() == 1).all()


def test_a_blank_borrows_from_its_neighbours_in_time_whatever_the_order_of_the_rows():
    rng, steps = normals(1, 400)
    full = pd.DataFrame({"when": pd.date_range("2020", periods=400), "level": steps.cumsum()})
    full = full.sample(frac=1, random_state=0).reset_index(drop=True)
    frame = full.assign(level=holed(full.level, rng, 0.15))
    draws = np.array([table.level for table in impute(frame, 40)])[:, frame.level.isna()]
    errors = draws.mean(axis=0) - full.level[frame.level.isna()]
    assert errors.std() < 1  # 0.71 between two seen steps; about 2 from a curve in time
    assert (errors / draws.std(axis=0)).std() == approx(1, abs=0.3)


def test_only_the_chosen_columns_are_filled():
    rng, x, e = normals(2, 100)
    frame = pd.DataFrame({"x": holed(x, rng), "y": holed(x + 0.1 * e, rng)})
    (table,) = impute(frame, 1, fill=["y"])
    assert table.x.equals(frame.x) and table.y.notna().all() and (table.y - table.x).std() < 0.2


def test_a_fill_from_next_to_nothing_or_far_beyond_the_data_is_doubted():
    _, x, e = normals(2, 200)
    frame = pd.DataFrame({"x": x}).assign(few=pd.Series(e[:6]), far=pd.Series(x + 0.01 * e)[x < -1])
    with pytest.warns(UserWarning, match="cannot be trusted"):
        doubts = impute(frame, 4).doubts
    assert "from only 6" in doubts["few"] and "unlike any" in doubts["far"] and "x" not in doubts


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="400 columns"):
        impute(pd.DataFrame(np.eye(700)).mask(np.eye(700) > 0))


@pytest.mark.parametrize(
    "family", ["gamma", "poisson", "student_t", "cube_root", "negative_binomial"]
)
def test_a_stated_family_is_used(family):
    rng, x = normals(1, 300)
    truth = pd.Series(rng.poisson(np.exp(3 + 0.3 * x)))
    frame = pd.DataFrame({"x": x, "y": holed(truth, rng)})
    tables = impute(frame, 10, families={"y": family})
    assert "(as stated)" in tables.notes[-1]
    # Two Poisson values of mean 21 differ by 6.5, and by 11 if x is ignored.
    assert np.std([(t.y - truth)[frame.y.isna()] for t in tables]) == approx(6.5, rel=0.2)


def test_values_under_a_detection_limit_keep_their_slope():
    _, x, e = normals(2, 500)
    y = np.exp(x + 0.5 * e)
    frame = pd.DataFrame({"x": x, "y": np.where(y < 0.5, "<0.5", y.round(4).astype(str))})
    slopes = [np.polyfit(x, np.log(table.y), 1)[0] for table in impute(frame, 10)]
    assert np.mean(slopes) == approx(np.polyfit(x, np.log(y), 1)[0], abs=0.04)


def test_blanks_that_follow_their_own_value_are_shifted_by_the_closed_form():
    """A normal tilted by exp(δ × value) has its mean moved by δσ²."""
    rng, x = normals(1, 2000)
    frame = pd.DataFrame({"x": holed(x, rng)})
    drawn = pd.concat(impute(frame, 20, not_at_random=("x", 3))).x[frame.x.isna()]
    assert drawn.mean() == approx(frame.x.mean() + np.log(3) * frame.x.std(), abs=0.08)
