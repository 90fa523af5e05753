"""Each mean, sd and Monte Carlo error is from `Rscript tests/core/missing/jags.R`."""

import numpy as np
import pytest
from pytest import approx

from core import Normal, fit
from tests.core.missing.support import CHOLESTEROL, OZONE, PREDICTORS, SOLAR, WARMTH
from tests.core.support import SIGMAS, assert_moments, example

pytestmark = pytest.mark.usefixtures("either_route")

DRAWS = 12_000
STRAIGHT = {"families": {OZONE: "cube_root"}, "draws": DRAWS}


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


def test_air_quality_with_straight_lines_between_the_predictors():
    posterior = fit(example("air_quality"), WARMTH, **STRAIGHT)
    reference = {
        OZONE: (0.16461, 0.025945, 2.1e-4),
        SOLAR: (0.0088969, 0.0074659, 4.7e-5),
        "wind_mph": (-0.4035, 0.20897, 1.5e-3),
        "sigma": (7.1055, 0.44007, 2.4e-3),
    }
    assert_agrees(posterior, reference)
    assert_cell(posterior.cell(4, OZONE), 13.194, 9.7295, 0.063)
    hot = posterior.predict({OZONE: None, SOLAR: 250, "wind_mph": 8}).sf(90)[0]
    # Given the draws of ozone, the chance has a spread of 0.22; there are 2,000 of them.
    assert hot == approx(0.16524, abs=SIGMAS * np.hypot(0.0017, 0.22 / 2000**0.5))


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
        OZONE: (0.071217, 0.015239, 1.5e-4),
        SOLAR: (0.00033355, 0.0027528, 2.1e-5),
        "wind_mph": (-0.014369, 0.077665, 6.1e-4),
    }
    assert_agrees(fit(frame, f"hot ~ {PREDICTORS}", "binomial", **STRAIGHT), reference)


def test_a_hurdle_and_a_share():
    air = example("air_quality")
    frame = air.assign(excess=(air[OZONE] - 20).clip(0) / 7, share=air[SOLAR] / 340)
    families = {"excess": "hurdle_gamma", "share": "beta"}
    formula = "temperature_f ~ excess + share + wind_mph"
    posterior = fit(frame, formula, families=families, draws=DRAWS)
    assert_agrees(
        posterior, {"excess": (1.0785, 0.19128, 1.9e-3), "share": (4.5133, 2.5156, 0.039)}
    )
    assert_cell(posterior.cell(5, "share"), 0.57157, 0.24252, 0.0015)
    zero = posterior.cell(9, "excess").cdf(0)[0]
    assert zero == approx(0.31174, abs=SIGMAS * np.hypot(0.0026, 0.463 / (DRAWS / 4) ** 0.5))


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
