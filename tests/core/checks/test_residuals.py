import numpy as np
import pandas as pd
import pytest

from core import InputError, fit
from core.checks import group_dependence, residual_patterns, time_dependence
from core.families import FAMILIES
from tests.core.support import example, fitted


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("family", FAMILIES)
def test_quiet_on_a_right_model(family):
    posterior = fitted(family)[1]
    found = residual_patterns(posterior)
    assert found.passed and found.predictors["g"].means["at"].tolist() == ["a", "b"]
    assert time_dependence(posterior, "n").passed


def test_a_missing_curve_is_laid_to_its_predictor(rng):
    x, z = rng.normal(size=(2, 120))
    frame = pd.DataFrame({"x": x, "z": z, "y": rng.poisson(np.exp(2 - 0.5 * x**2 + 0.2 * z))})
    found = residual_patterns(fit(frame, "y ~ z + x", "poisson"))
    assert "changes with 'x'" in found.verdict and not found.passed
    assert found.predictors["z"].passed
    assert residual_patterns(fit(frame, "y ~ z + poly(x, 2)", "poisson")).passed


def test_spending_varies_more_at_high_incomes():
    found = residual_patterns(fit(example("food_engel"), "food_expenditure ~ income"))
    assert not found.passed and "size of the model's errors" in found.verdict


def test_the_long_hurricane_record_drifts():
    found = time_dependence(fit(example("hurricanes"), "named_storms ~ 1", "poisson"), "year")
    assert not found.passed and "periods" in found.verdict


@pytest.mark.parametrize(("carry", "word"), [(0.5, "repeat"), (-0.5, "reverse"), (0, "neither")])
def test_errors_that_follow_one_another(carry, word, rng):
    shocks = rng.normal(size=5001)
    days = pd.date_range("2000-01-01", periods=5000)
    frame = pd.DataFrame({"day": days, "y": shocks[1:] + carry * shocks[:-1]})
    found = time_dependence(fit(frame.sample(frac=1, random_state=0), "y ~ 1"), "day")
    assert word in found.verdict and found.passed == (carry == 0)
    assert len(found.points) == 2000


@pytest.mark.parametrize("shared", [0, 1])
def test_rows_of_one_site(shared, rng):
    site = np.repeat(np.arange(100), 3)
    frame = pd.DataFrame({"site": site, "y": rng.normal(shared * rng.normal(size=100)[site])})
    found = group_dependence(fit(frame, "y ~ 1"), "site")
    assert found.passed == (not shared) and len(found.means) == 60


def test_what_cannot_be_checked_is_refused():
    posterior = fit(example("salamanders").assign(year=2020), "ec_a ~ 1", "poisson")
    with pytest.raises(InputError, match="no predictors"):
        residual_patterns(posterior)
    with pytest.raises(InputError, match="does not put the rows in groups"):
        group_dependence(posterior, "site")
    with pytest.raises(InputError, match="different times"):
        time_dependence(posterior, "year")
    with pytest.raises(InputError, match="no column 'plot'"):
        group_dependence(posterior, "plot")
