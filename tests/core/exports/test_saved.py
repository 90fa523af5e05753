import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import (
    Analysis,
    Bounds,
    Candidates,
    Gamma,
    InputError,
    Normal,
    NotAtRandom,
    Reference,
    Saved,
    Table,
    Window,
    open_analysis,
)
from core.exports.origin import Origin
from core.exports.predictions import Query
from core.exports.saved import VERSION, is_saved
from core.exports.script import script
from core.models.formula import Formula, main_effects, parse_formula
from core.models.model import Model
from core.tables import read_text

VERSION_1 = Path(__file__).parents[2] / "data" / "version-1" / "prices.unseen"
EXPECTED = {
    listed.with_name(f"{name}.unseen"): numbers
    for listed in sorted(VERSION_1.parents[1].glob("version-*/expected.json"))
    for name, numbers in json.loads(listed.read_bytes()).items()
}
TEXT = """id,day,dose,kind,y,odd
007,2020-01-31,<0.5,a,3,1
008,2020-02-01,1.5,b,,2
009,2020-02-13,2,a,0,oops
010,2020-03-01,,b,7,4
011,2020-03-02,3,,2,5
012,2020-03-09,2.5,b,4,6
"""
RICH = Analysis(
    Model(
        parse_formula("y ~ log(dose) * kind | day"),
        "zero_inflated_negative_binomial",
        candidates=(Candidates(3, "dose", (1, 2.5), (0.25, 0.75)),),
        bounds=(Bounds("dose", 0, None), Bounds("dose", 0.1, 0.4, row=0)),
        families=(("dose", "lognormal"),),
        not_at_random=NotAtRandom("dose", 2),
    ),
    {"Intercept": Normal(np.float64(1), 2, centred=True), "dispersion": Gamma(1, 2)},
    Window(1, 6),
    draws=500,
    seed=3,
)
quick = settings(max_examples=150, deadline=None, derandomize=True)


def reopened(content):
    return open_analysis(io.BytesIO(content))


def with_settings(content, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, json.dumps(change(json.loads(part))) if "json" in name else part)
    return out.getvalue()


@pytest.fixture(scope="module")
def content():
    return Saved(read_text(TEXT), RICH, Origin("file", "a.csv", {"missing": ("-9",)})).to_bytes()


def test_everything_comes_back(content):
    table, saved = read_text(TEXT), reopened(content)
    assert is_saved(content)
    assert saved.analysis == RICH
    assert table.bounds and table.strays
    pd.testing.assert_frame_equal(saved.table.frame, table.frame)
    pd.testing.assert_frame_equal(saved.table.as_written(), table.as_written())
    assert (saved.table.notes, saved.table.row_name(2)) == (table.notes, table.row_name(2))


def test_new_rows_come_back_with_their_limits():
    rows = read_text(TEXT)
    saved = reopened(Saved(rows, RICH, new_rows={"file": rows.take(slice(2))}).to_bytes())
    pd.testing.assert_frame_equal(
        saved.new_rows["file"].as_written(), rows.take(slice(2)).as_written()
    )


def test_version_1_opens_and_gives_its_numbers():
    """Saved from the page: 60 prices, two areas blank. The interval is for 85 m² in the north."""
    saved = open_analysis(VERSION_1)
    assert saved.table.frame["area"].isna().sum() == 2
    future = saved.fit().predict({"area": 85, "district": "north"})
    # An end's posterior sd is about 0.5, so its Monte Carlo error is under 0.02 at 1,000 draws.
    assert np.ravel(future.interval()) == pytest.approx([59.50, 66.91], abs=0.08)


@pytest.mark.parametrize("path", EXPECTED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_what_each_version_saved_gives_the_numbers_that_it_gave_then(path):
    expected, posterior = EXPECTED[path], open_analysis(path).fit()
    summary = posterior.summary()
    assert list(summary.index) == list(expected["parameters"])
    for name, (mean, _, error) in expected["parameters"].items():
        both = np.hypot(error, summary.loc[name].get("mcse", 0))
        assert summary.loc[name, "mean"] == pytest.approx(mean, rel=1e-9, abs=4 * both), name
    # A chance varies from draw to draw by under 0.25, and 500 effective draws are guaranteed.
    chance = posterior.predict(expected["case"] or None).sf(expected["median"])
    allowed = 1e-9 if expected["exact"] else 3 * 0.25 * (2 / 500) ** 0.5
    assert chance == pytest.approx(expected["above_median"], abs=allowed)


@pytest.mark.parametrize("ordered", [False, True])
def test_categories_of_numbers_come_back_in_their_order(ordered):
    frame = pd.DataFrame({"dose": pd.Categorical([100, None, 300], [300, 200, 100], ordered)})
    pd.testing.assert_frame_equal(reopened(Saved(Table(frame), RICH).to_bytes()).table.frame, frame)


def test_a_name_that_would_not_come_back_is_refused():
    with pytest.raises(InputError, match="Rename the column"):
        Saved(Table(pd.DataFrame({"a\0b": [1.0]})), RICH).to_bytes()


def test_a_newer_version_is_refused(content):
    with pytest.raises(InputError, match="newer Unseen"):
        reopened(with_settings(content, lambda about: about | {"version": VERSION + 1}))


def test_an_archive_that_unpacks_past_the_limit_is_refused():
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("analysis.json", bytes(201 * 2**20))
    with pytest.raises(InputError, match="200 MB"):
        reopened(bomb.getvalue())


@quick
@given(st.data())
def test_damaged_bytes_give_the_same_analysis_or_an_error(content, data):
    at = data.draw(st.integers(0, len(content) - 1))
    damaged = content[:at] + data.draw(st.binary(max_size=3)) + content[at + 1 :]
    try:
        saved = reopened(damaged)
    except InputError:
        return
    assert saved.analysis == RICH
    pd.testing.assert_frame_equal(saved.table.frame, reopened(content).table.frame)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-5, 5)
    | st.floats()
    | st.sampled_from(["y", "", "gamma"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("kind"), inner),
    max_leaves=3,
)


@quick
@given(st.data())
def test_edited_settings_give_an_analysis_or_an_error(content, data):
    def edit(node, depth=0):
        keys = (
            list(node)
            if isinstance(node, dict)
            else range(len(node))
            if isinstance(node, list)
            else []
        )
        if not keys or (depth > 1 and data.draw(st.booleans())):
            return data.draw(JSON)
        key = data.draw(st.sampled_from(keys)) if depth else "analysis"
        node[key] = edit(node[key], depth + 1)
        return node

    try:
        saved = reopened(with_settings(content, edit))
    except InputError:
        return
    assert reopened(saved.to_bytes()).analysis.model.columns == saved.analysis.model.columns


@settings(quick, max_examples=40)
@given(
    st.lists(
        st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1, max_size=12),
        min_size=3,
        max_size=3,
        unique=True,
    )
)
def test_a_script_keeps_any_name_as_text_and_gives_the_same_numbers(names):
    outcome, predictor, file = names
    frame = pd.DataFrame({outcome: [2.0, 4, 5, 4, 5], predictor: [1, 2, 3, 4, 5]})
    analysis = Analysis(Model(Formula(outcome, main_effects([predictor]))), Reference())
    saved = reopened(Saved(Table(frame), analysis, Origin("text", file)).to_bytes())
    text = script(saved, saved.fit(), Query(Table(pd.DataFrame({predictor: [6]}))))
    result = {"print": lambda *_: None}
    exec(re.sub("(?m)^from unseen.core", "from core", text), result)
    assert [*result["lower"], *result["upper"]] == pytest.approx([1.675, 9.925], abs=5e-4)
