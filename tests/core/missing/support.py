"""What the tests of missing data share."""

from functools import cache

import numpy as np
import pandas as pd

from core import fit
from tests.core.support import example

OZONE, SOLAR = "ozone_ppb", "solar_radiation_langleys"
PREDICTORS = f"{OZONE} + {SOLAR} + wind_mph"
WARMTH = f"temperature_f ~ {PREDICTORS}"
CHOLESTEROL = "cholesterol_mg_dl ~ age_group + bmi + hypertensive"
DAY = {OZONE: 40, SOLAR: 200, "wind_mph": 10}


@cache
def air():
    return fit(example("air_quality"), WARMTH)


@cache
def nhanes():
    return fit(example("nhanes"), CHOLESTEROL)


def holed(values, rng, share=0.25):
    return pd.Series(values).mask(rng.random(len(values)) < share)


def first_blank(values, rows=1):
    return pd.Series(values).mask(np.arange(len(values)) < rows)


def normals(count, rows, seed=0):
    rng = np.random.default_rng(seed)
    return rng, *rng.normal(size=(count, rows))
