"""Completed tables, and pooling their analyses."""

import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks.missing_data import simulate
from core import Candidates, InputError, fit, impute, pool
from core.imputation import long_form
from tests.core.missing.support import OZONE, SOLAR, air, holed, nhanes, normals
from tests.core.support import example


def assert_only_blanks_changed(frame, table):
    assert table.dtypes.equals(frame.dtypes) and table.index.equals(frame.index)
    assert ((table == frame) | frame.isna()).all(axis=None)


@pytest.mark.parametrize("name, fitted", [("air_quality", air), ("nhanes", nhanes)])
def test_only_blanks_change(name, fitted):
    frame = example(name)
    for tables in (fitted().impute(3), impute(frame, 3)):
        assert len(tables) == 3 and not tables[0].equals(tables[1])
        for table in tables:
            assert_only_blanks_changed(frame, table)
            assert table.notna().all(axis=None)
    assert frame.equals(example(name))


def test_ozone_stays_whole_and_positive_as_predictor_or_outcome():
    frame = example("air_quality")
    for tables in (
        air().impute(50),
        impute(frame, 50),
        fit(frame, f"{OZONE} ~ wind_mph").impute(50),
    ):
        ozone = pd.concat(tables)[OZONE]
        assert ozone.min() >= 0 and (ozone % 1 == 0).all()


def test_a_seed_fixes_the_tables():
    frame = example("nhanes")
    first, again, other = (impute(frame, 2, seed=seed)[1] for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_types_are_kept_and_unsuitable_columns_are_left_with_a_note():
    rng, x, z = normals(2, 80)
    frame = pd.DataFrame(
        {
            "patient_id": holed(np.arange(80), rng),
            "name": [f"p{row}" for row in range(80)],
            "empty": np.nan,
            "code": "007",
            "when": holed(pd.date_range("2020", periods=80, tz="Europe/Rome"), rng),
            "wait": holed(pd.to_timedelta(rng.integers(50, size=80), "D"), rng),
            "x": holed(x, rng).astype("float32"),
            "age": holed(rng.integers(20, 70, 80), rng).astype("Int64"),
            "flag": holed(z > 0, rng).astype("boolean"),
            7: holed(rng.choice(["a", "b", "c"], 80), rng).astype("category"),
        }
    ).set_axis([f"row {row // 2}" for row in range(80)])
    with pytest.warns(UserWarning, match="'patient_id' and 'empty'"):
        tables = impute(frame, 2)
    assert_only_blanks_changed(frame, tables[0])
    assert tables[0].columns[tables[0].isna().any()].tolist() == ["patient_id", "empty"]
    for name in ("patient_id", "name", "empty"):
        assert any(note.startswith(f"'{name}' is left as it is") for note in tables.notes)


def test_yes_or_no():
    drawn = pd.concat(impute(pd.DataFrame({"a": ["yes", "no", None, "yes"]}), 200)).a[2]
    assert set(drawn) == {"yes", "no"} and 0.55 < (drawn == "yes").mean() < 0.85


@pytest.mark.parametrize("auxiliary", [(), ("z",)])
def test_a_blank_yes_or_no_outcome_takes_both_values(auxiliary):
    rng, x, z = normals(2, 200)
    frame = pd.DataFrame({"x": x, "z": z, "y": holed(np.where(z > 0.5, "yes", "no"), rng)})
    drawn = pd.concat(fit(frame, "y ~ x", "binomial", auxiliary=auxiliary, draws=200).impute(10)).y
    assert (drawn[frame.y.isna()] == "yes").mean() == approx(0.31, abs=0.12)


def test_a_row_with_nothing_in_it_is_drawn_like_any_row():
    _, a, e = normals(2, 500)
    frame = pd.DataFrame({"a": [np.nan, *a], "b": [np.nan, *(a + 0.02 * e)]})
    drawn = pd.concat(impute(frame, 200)).loc[0]
    assert drawn.a.std() == approx(1, abs=0.2) and (drawn.a - drawn.b).std() < 0.03
    assert abs(drawn.a.reset_index(drop=True).autocorr()) < 0.25


def test_a_tight_line_without_an_outcome():
    frame = pd.DataFrame({"x": [1.2, 2, 3, None, 5], "y": [100, None, 300, 400, 500]})
    middle = pd.concat(impute(frame, 40)).groupby(level=0).median()
    assert middle.x[3] == approx(4, abs=0.15) and middle.y[1] == approx(200, abs=20)


def test_stated_knowledge_is_used():
    frame, blank = example("air_quality"), example("air_quality")[OZONE].isna()

    def ozone(**settings):
        return pd.concat(impute(frame, 10, columns=[OZONE, SOLAR], **settings))[OZONE][blank]

    assert ozone(bounds={OZONE: (10, 20)}).between(10, 20).all()
    assert (ozone(whole={OZONE: False}) % 1 > 0).all()
    assert ozone(not_at_random=(OZONE, 3)).median() > 1.3 * ozone().median()


def test_whole_numbers_keep_strictly_under_a_limit():
    frame = pd.DataFrame({"n": ["<3", "4", "3", "<3", "6", "5", "4", "3"]})
    assert set(pd.concat(impute(frame, 50, whole=["n"])).n[0]) <= {0, 1, 2}


def test_candidates_are_imputed_after_an_exact_fit():
    year = Candidates.rounded(3, "year", 1999, 2003)
    posterior = fit(example("harry_potter")[:6], "uk_pages ~ year", candidates=[year])
    assert (pd.concat(posterior.impute(400)).year[3] == 2002).mean() == approx(0.3635, abs=0.1)


def test_pooled_analyses_match_the_posterior():
    frame = simulate("linear", 0)[1]
    found = [fit(table, "y ~ x + z").summary()[:3] for table in impute(frame, 60)]
    pooled = pool([f["mean"] for f in found], [f["sd"] ** 2 for f in found], df=497)
    expected = fit(frame, "y ~ x + z").summary()[:3]
    assert pooled.estimate == approx(expected["mean"], abs=4 * (pooled.between.max() / 60) ** 0.5)
    assert pooled.se == approx(expected["sd"], rel=0.15)


@pytest.mark.parametrize(
    "frame, settings, words",
    [
        ({"a": [1, None]}, {"m": 0}, "m must be"),
        ({"a": [1, None]}, {"seed": -1}, "seed must be"),
        ({"a": [None, None]}, {}, "no values to learn from"),
        ({"a": []}, {}, "no rows"),
        ({"school": [None, *map("s{}".format, list(range(70)) * 3)]}, {}, "nothing to fill"),
        ({"a": [1, None], "b": [None, None]}, {"columns": ["a", "b"]}, "'b' cannot be used"),
        ({"a": [1, None]}, {"whole": ["b"]}, "'b' is given"),
    ],
)
def test_what_cannot_be_imputed_is_explained(frame, settings, words):
    with pytest.raises(InputError, match=words):
        impute(pd.DataFrame(frame), **settings)


def test_the_long_form_starts_with_the_incomplete_table():
    frame, tables = example("nhanes"), nhanes().impute(2)
    read = pd.read_csv(io.StringIO(long_form(frame, tables).to_csv(index=False)))
    assert read.columns.tolist() == [".imp", ".id", *frame.columns]
    assert read[".imp"].tolist() == [0] * 25 + [1] * 25 + [2] * 25
    assert read[".id"].tolist() == list(range(1, 26)) * 3
    pd.testing.assert_frame_equal(read[frame.columns][:25], frame)
    assert read.bmi[50:].tolist() == approx(tables[1].bmi.tolist())


def test_rubins_rules():
    """The fraction and the limits are mice's: pool.scalar(13:17, 3:7, n = 11, k = 1)."""
    assert pool(range(13, 18), range(3, 8)).variance == 8
    assert pool(range(13, 18), range(3, 8)).df == approx(28.444, abs=5e-4)
    small = pool(range(13, 18), range(3, 8), df=10)
    assert (small.df, small.missing_information) == approx((4.459365, 0.5425746))
    assert (small.lower, small.upper) == approx((7.455999, 22.544001))
    assert pool([15] * 5, range(3, 8), df=10).df == approx(8.462, abs=5e-4)
    assert pool([15] * 5, [4] * 5).upper == approx(15 + 2 * 1.959964)
    both = pool(np.c_[13:18, [15] * 5], np.c_[3:8, 3:8], df=10)
    assert both.df == approx([4.459, 8.462], abs=5e-4)


@pytest.mark.parametrize(
    "arguments",
    [
        ([1], [1]),
        ([1, 2], [1]),
        ([1, 2], [1, -1]),
        ([1, np.nan], [1, 1]),
        ("ab", "cd"),
        ([1, 2], [1, 1], 0),
    ],
)
def test_what_cannot_be_pooled_is_refused(arguments):
    with pytest.raises(InputError):
        pool(*arguments)


def test_many_categories_are_imputed_from_the_columns_that_tell_most():
    rng, *noise = normals(12, 600)
    region = rng.integers(40, size=600)
    frame = pd.DataFrame(np.transpose(noise)).assign(east=region + 0.5 * noise[0] - 20)
    frame = frame.drop(columns=0).assign(region=holed([f"r{code}" for code in region], rng, 0.1))
    drawn = impute(frame, 1)[0].region.str[1:].astype(int)
    assert (drawn - region)[frame.region.isna()].abs().mean() < 9  # 13 by chance


def test_words_among_numbers_leave_their_column_alone():
    frame = pd.DataFrame({"x": [None, *range(39)], "valves": [*map(str, range(39)), "rotary"]})
    tables = impute(frame, 1)
    assert tables[0].valves.equals(frame.valves) and tables[0].x.notna().all()


@pytest.mark.parametrize("auxiliary", [(), ("z",)])
def test_a_count_without_its_exposure_stays_blank(auxiliary):
    frame = pd.DataFrame(
        {"y": [3, 5, 4, None, None], "t": [1, 2, 1, 1, None], "z": [1.5, 2, 3, 4, 5]}
    )
    tables = fit(frame, "y ~ 1", "poisson", exposure="t", auxiliary=auxiliary, draws=100).impute(1)
    assert tables[0].y.isna().tolist() == [False] * 4 + [True] and "stays blank" in tables.notes[-1]


def test_an_outcome_given_only_by_its_limits_becomes_a_column():
    frame = pd.DataFrame({"low": [1, 2, 2, 4, 3], "high": [2, 3, None, 4, 5]})
    (table,) = fit(frame, "y ~ 1", "weibull", lower="low", upper="high", draws=100).impute(1)
    assert table.y.between(frame.low, frame.high.fillna(np.inf)).all()
