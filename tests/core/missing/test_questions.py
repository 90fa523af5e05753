"""What the Missing values tab asks."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import InputError, fit
from core.checks.imputations import check_imputations
from core.missingness import blank_pattern, complete_rows_only, over_odds_ratios
from tests.core.missing.support import DAY, OZONE, SOLAR, WARMTH, air, holed, normals
from tests.core.support import example


def test_the_pattern_of_blanks():
    pattern = blank_pattern(air().problem.table, [OZONE, SOLAR])
    assert (pattern.rows, pattern.lost, pattern.by_column.tolist()) == (153, 42, [37, 7])
    assert pattern.counts == [111, 35, 5, 2]
    assert pattern.patterns.to_numpy().tolist() == [[0, 0], [1, 0], [0, 1], [1, 1]]


def test_complete_rows_only_is_the_fit_of_the_dropped_table():
    dropped = fit(example("air_quality").dropna(), WARMTH)
    pd.testing.assert_frame_equal(complete_rows_only(air()).summary(), dropped.summary())


def test_no_complete_row_is_explained():
    frame = pd.DataFrame({"x": [None, None, None, 1.5, 2.5], "y": [1, 3, 2, None, None]})
    with pytest.raises(InputError, match="Every row has a blank"):
        complete_rows_only(fit(frame, "y ~ x", draws=100))


def test_the_odds_ratio_moves_the_imputations_and_the_prediction():
    curve = over_odds_ratios(air(), OZONE, DAY, [0.25, 1, 4])
    assert (np.diff(curve.imputed) > 5).all() and (np.diff(curve.typical_median) < -0.2).all()
    assert curve["median"][1] == approx(air().predict(DAY).median()[0], abs=0.15)


def test_hidden_cells_are_imputed_better_than_by_the_mean_and_are_covered():
    rng, x, e, f = normals(3, 400)
    group = np.where(x + 0.5 * f > 0, "a", "b")
    frame = pd.DataFrame({"x": holed(x, rng, 0.1), "g": holed(group, rng, 0.1), "y": x + 0.5 * e})
    test = check_imputations(fit(frame, "y ~ x + g", draws=200))
    assert set(test.columns.index) == {"x", "g"} and (test.columns.hidden >= 100).all()
    assert (test.columns.error < 0.6 * test.columns.plain_error).all()
    assert test.columns.coverage.x == approx(0.95, abs=0.07) and not test.columns.plain_coverage.x
    assert test.columns.error.x > 0.3  # which it would not be, had the truth leaked
    assert test.cells.query("column == 'x'").truth.tolist() == approx(
        x[test.cells.query("column == 'x'").row]
    )


def test_a_wrong_bound_shows_in_the_coverage():
    rng, x, e = normals(2, 400)
    frame = pd.DataFrame({"x": holed(x, rng, 0.1), "y": x + e})
    test = check_imputations(fit(frame, "y ~ x", bounds={"x": (0, None)}, draws=200))
    assert test.columns.coverage.x < 0.7
