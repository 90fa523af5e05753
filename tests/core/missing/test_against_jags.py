"""Each mean, sd and Monte Carlo error is from `Rscript tests/core/missing/jags.R`."""

import numpy as np
import pytest
from pytest import approx

from core import Normal, fit
from tests.core.missing.support import CHOLESTEROL, OZONE, PREDICTORS, SOLAR, WARMTH
from tests.core.support import SIGMAS, assert_moments, example

DRAWS = 12_000


def assert_agrees(posterior, reference):
    for name, (mean, sd, mcse) in reference.items():
        assert_moments(posterior, name, mean, sd, mcse)


def assert_cell(cell, mean, sd, mcse):
    """Every accepted run is worth a quarter of its draws or more."""
    assert cell.mean()[0] == approx(mean, abs=SIGMAS * np.hypot(mcse, sd / (DRAWS / 4) ** 0.5))


def test_air_quality_with_unbounded_normal_predictors():
    """These alone are from another run of JAGS: 100,000 draws under flat priors."""
    families = {OZONE: "normal", SOLAR: "normal"}
    posterior = fit(example("air_quality"), WARMTH, families=families, draws=DRAWS)
    reference = {OZONE: (0.1725, 0.0248, 2e-4), SOLAR: (0.0086, 0.0072, 6e-5)}
    assert_agrees(posterior, reference | {"wind_mph": (-0.315, 0.208, 2e-3)})
    assert min(table[OZONE].min() for table in posterior.impute(20)) < 0


def test_air_quality_by_default():
    posterior = fit(example("air_quality"), WARMTH, draws=DRAWS)
    reference = {
        OZONE: (0.15903, 0.025496, 2.1e-4),
        SOLAR: (0.0088774, 0.0074525, 4.7e-5),
        "wind_mph": (-0.45167, 0.20536, 1.5e-3),
        "sigma": (7.1087, 0.4376, 2.3e-3),
    }
    assert_agrees(posterior, reference)
    assert_cell(posterior.cell(4, OZONE), 14.122, 8.7367, 0.058)
    hot = posterior.predict({OZONE: None, SOLAR: 250, "wind_mph": 8}).sf(90)[0]
    # Given the draws of ozone, the chance has a spread of 0.22; there are 2,000 of them.
    assert hot == approx(0.19174, abs=SIGMAS * np.hypot(0.0018, 0.22 / 2000**0.5))


def test_nhanes():
    posterior = fit(example("nhanes"), CHOLESTEROL, draws=DRAWS)
    reference = {
        "age_group[40-59]": (55.780, 25.430, 0.22),
        "age_group[60-99]": (93.484, 32.835, 0.31),
        "bmi": (6.8986, 2.4242, 0.019),
        "hypertensive[yes]": (-4.5569, 28.199, 0.26),
        "sigma": (33.218, 8.9028, 0.071),
    }
    assert_agrees(posterior, reference)
    assert_cell(posterior.cell(2, "bmi"), 29.383, 3.4141, 0.018)
    assert_cell(posterior.cell(5, "hypertensive"), 0.3389, 0.47334, 0.0033)


def test_logistic():
    frame = example("air_quality").assign(hot=lambda d: d.temperature_f > 80)
    reference = {
        OZONE: (0.072431, 0.015346, 1.5e-4),
        SOLAR: (0.00012568, 0.0027643, 2.0e-5),
        "wind_mph": (-0.020776, 0.077061, 5.7e-4),
    }
    assert_agrees(fit(frame, f"hot ~ {PREDICTORS}", "binomial", draws=DRAWS), reference)


def test_censored_weibull():
    frame = example("air_quality")
    frame["temperature_f"] = frame.temperature_f.mask(frame.index % 4 == 0)
    frame["seen"], frame[OZONE] = ~(frame[OZONE] > 60), frame[OZONE].clip(upper=60)
    formula, prior = f"{OZONE} ~ temperature_f + wind_mph", {"Intercept": Normal(3, 2, True)}
    posterior = fit(frame, formula, "weibull", event="seen", prior=prior, draws=DRAWS)
    reference = {
        "temperature_f": (0.053681, 0.0072485, 8.5e-5),
        "wind_mph": (-0.046420, 0.017447, 1.9e-4),
        "shape": (2.0236, 0.19351, 1.9e-3),
    }
    assert_agrees(posterior, reference)
    assert_cell(posterior.cell(68, OZONE), 104.25, 48.424, 0.35)
    assert (posterior.impute(1)[0][f"{OZONE}_drawn"][~frame.seen] > 60).all()


def test_dropping_rows_would_not_pass():
    with pytest.raises(AssertionError):
        dropped = fit(example("air_quality").dropna(), WARMTH, prior={}, draws=DRAWS)
        assert_moments(dropped, OZONE, 0.15903, 0.025496, 2.1e-4)
