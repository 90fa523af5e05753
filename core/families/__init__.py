"""The families. A new one is a file here and a line in FAMILIES."""

from ..errors import InputError, quoted
from .beta import BetaFamily
from .beta_binomial import BetaBinomial
from .binomial import Binomial
from .categorical import Categorical
from .exponential import Exponential
from .family import IDENTITY, PRESENCE, Family
from .gamma import GammaFamily
from .hurdle import HurdleGamma, HurdleLogGaussian
from .lognormal import LogGaussian
from .negative_binomial import NegativeBinomial
from .normal import Gaussian
from .ordinal import Ordinal
from .poisson import Poisson
from .student_t import StudentT
from .weibull import Weibull
from .zero_inflated import ZeroInflatedNegativeBinomial, ZeroInflatedPoisson

__all__ = ["FAMILIES", "IDENTITY", "PRESENCE", "Family", "family_named"]

_ALL: list[type[Family]] = [
    Gaussian,
    LogGaussian,
    StudentT,
    Poisson,
    NegativeBinomial,
    ZeroInflatedPoisson,
    ZeroInflatedNegativeBinomial,
    Binomial,
    BetaBinomial,
    Exponential,
    Weibull,
    GammaFamily,
    HurdleGamma,
    HurdleLogGaussian,
    BetaFamily,
    Ordinal,
    Categorical,
]
FAMILIES = {family.name: family for family in _ALL}


def family_named(name: str) -> type[Family]:
    if not isinstance(name, str) or name not in FAMILIES:
        raise InputError(f"There is no family '{name}'. The families are {quoted(FAMILIES, 20)}.")
    return FAMILIES[name]
