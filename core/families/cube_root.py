"""For incomplete columns: as good as a gamma (Wilson and Hilferty), and as quick as a normal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Numbers
from .family import SIGMA, Family, Link
from .normal import Gaussian
from .support import ABOVE_ZERO


@dataclass(frozen=True)
class CubeRootGaussian(Family):
    sigma: Numbers

    name = "cube_root"
    label = "Cube-root normal"
    link = Link("the cube root", np.cbrt, lambda root: root**3)
    extras = (SIGMA,)
    support = ABOVE_ZERO

    @cached_property
    def _root(self) -> Gaussian:
        return Gaussian(self.eta, self.sigma)

    def logpdf(self, y: Numbers) -> Array:
        return self._root.logpdf(np.cbrt(y)) - np.log(3 * np.cbrt(y) ** 2)

    def cdf(self, y: Numbers) -> Array:
        return self._root.cdf(np.cbrt(y))

    def sf(self, y: Numbers) -> Array:
        return self._root.sf(np.cbrt(y))

    def ppf(self, q: Numbers) -> Array:
        return self._root.ppf(q) ** 3
