"""Redraws the unseen cells of a column that has too many possible values to weigh each."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array, Numbers
from ...models.joint.basis import Basis
from ...models.joint.column import ImputedColumn
from ...models.joint.equation import Equation
from ...models.variables import Values
from .cell_update import CellUpdate, Conditional
from .random_numbers import RandomNumbers

WIDER = 1.5  # than the column, for proposals that know nothing of the row


class ContinuousUpdate(CellUpdate):
    """The normal equations that are straight in the latent value give a normal proposal.

    With no others that is exact. Otherwise Metropolis's rule corrects it, and a random walk
    serves the cells that the others hold far more tightly. A square gives a cell two
    peaks, and a reflection goes from one to the other.
    """

    def __init__(
        self,
        basis: Basis,
        column: ImputedColumn,
        equations: Sequence[Equation],
        rows: Array,
        limits: tuple[Array, Array],  # before any rounding
        limited: bool,
    ) -> None:
        super().__init__(basis, column, equations, rows)
        own = column.coding()
        bent = [
            term
            for term in self.changing.terms
            if [coding for coding in term if coding.factor.column == column.name] != [own]
        ]
        crossed = [term for term in self.changing.terms if term != (own,)]
        self.own = basis.positions([(own,)])
        modelled = any(equation.normal and equation.name == column.name for equation in equations)
        straight = [
            equation
            for equation in self.equations
            if modelled and equation.normal and not equation.used[basis.positions(bent)].any()
        ]
        self.plain = [n for n in straight if not n.used[basis.positions(crossed)].any()]
        self.crossed = [equation for equation in straight if equation not in self.plain]
        self.others = [equation for equation in self.equations if equation not in straight]
        lower, upper = limits
        if not column.family.support.discrete:
            lower = np.maximum(lower, column.domain)
        if column.zero_room:
            lower = np.where((lower <= 0) & (column.domain < 0), -column.zero_room, lower)
        self.lower, self.upper = column.latent(lower), column.latent(upper)
        self.limited = limited  # more narrowly than the column is
        # Equations of other columns that are straight in this one, and may hold it tightly.
        self.guides = [
            equation
            for equation in self.others
            if not (equation.normal or equation.regression.family.support.labelled)
            and (equation.name != column.name and equation.method == "logpdf")
            and not equation.used[basis.positions(bent)].any()
        ]
        self.stride, self.walks = np.ones(len(rows)), 1
        curved = [
            t for t in bent if any(c.factor.degree > 1 for c in t if c.factor.column == column.name)
        ]
        curved += [
            term for term in bent if len({coding.factor.column for coding in term}) < len(term)
        ]
        self.curved = [
            equation for equation in self.others if equation.used[basis.positions(curved)].any()
        ]

    def start(self, random: RandomNumbers) -> Array:
        return self.value(random.between(np.zeros(1), np.ones(1), self.lower, self.upper))

    def value(self, u: Array) -> Array:
        x = self.column.from_latent(u)
        x = np.maximum(x, 0) if self.column.zero_room else x
        return np.round(x) + 0.0 if self.column.family.support.discrete else x

    def _proposal(self, given: Conditional) -> tuple[Array, Array]:
        if not self.plain:
            return np.zeros(1), np.full(1, WIDER)
        weights = given.whitened(self.plain)
        pull = weights[..., self.own].swapaxes(1, 2) @ weights
        precision, shift = pull[:, 0, self.own], -(pull @ given.rest)[:, 0]
        for equation in self.crossed:
            ends = self.column.from_latent(np.arange(2.0))[:, None, None]
            at_zero, at_one = given.standard_residual(
                equation, given.features({self.column.name: ends})
            )
            precision = precision + (at_one - at_zero) ** 2
            shift = shift - at_zero * (at_one - at_zero)
        return shift / precision, precision**-0.5

    def guided(
        self, given: Conditional, row: Values, mean: Array, sd: Array
    ) -> tuple[Array, Array]:
        """Narrowed to where a sharp likelihood, such as a large count's, peaks.

        `row` has any other cells of the row that `given` leaves open.
        """
        ends = self.column.from_latent(np.arange(2.0))[:, None, None]
        trial = {**row, self.column.name: ends}
        features, precision, shift = given.features(trial), sd**-2.0, mean / sd**2
        for equation in self.guides:
            (at_zero, at_one), best, weight = given.near_peak(equation, features, trial)
            added = weight * (at_one - at_zero) ** 2
            tight = (added > 3 * precision) & (weight * equation.unit**2 > 3)
            precision = precision + np.where(tight, added, 0)
            shift = shift + np.where(tight, weight * (at_one - at_zero) * (best - at_zero), 0)
        return shift / precision, precision**-0.5

    def _excess(self, given: Conditional, u: Array) -> Array:
        """The log of the conditional density over the proposal's."""
        score = given.score(self.others, {self.column.name: self.value(u)})
        return score if self.plain else score + self.unproposed(u)

    def unproposed(self, u: Array) -> Array:
        """Turns the log density of a value into that of `u`, over the wide proposal's."""
        return self.log_stretch(u) + 0.5 * (u / WIDER) ** 2

    def log_stretch(self, u: Array) -> Numbers:
        """Turns what its own equation scores into the log density of `u`."""
        if self.plain or not self.column.family.support.positive:
            return 0.0
        stretch = self.column.centre_and_spread[1] * u
        if room := self.column.zero_room:
            stretch -= np.log(room) * (self.column.from_latent(u) <= 0)
        return stretch

    def latent(self, x: Array, random: RandomNumbers) -> Array:
        """A count stands for anything that rounds to it, and a hurdle's zero for all its room."""
        if room := self.column.zero_room:
            return self.column.latent(np.where(x > 0, x, -room * random.uniform(x.shape[-1])))
        discrete = self.column.family.support.discrete
        return self.column.latent(x + random.uniform(x.shape[-1]) - 0.5 if discrete else x)

    def draw(self, given: Conditional, now: Array, random: RandomNumbers, tuning: float) -> Array:
        (mean, sd), count = self._proposal(given), len(self.rows)
        if not self.others:
            return self.value(random.between(mean, sd, self.lower, self.upper))
        guiding = self.guides and not random.common and (self.tight or tuning > 0.6)
        aim, width = self.guided(given, {}, mean, sd) if guiding else (mean, sd)
        u, trial = self.latent(now, random), random.between(aim, width, self.lower, self.upper)
        excess, tried = np.fmax(self._excess(given, both := np.array([u, trial])), -1e300)
        gain = tried - excess
        if guiding:
            gain += np.diff(((both - aim) / width) ** 2 - ((both - mean) / sd) ** 2, axis=0)[0] / 2
            narrowed = width < sd / 1.5
            self.tight = bool(narrowed.mean() > 0.05) if tuning else self.tight
            if tuning == 1:  # from a start far out in a long tail, no such jump would be taken
                gain = np.where(narrowed, np.inf, gain)
        jumped = random.accepts(gain)
        u, excess = np.where(jumped, trial, u), np.where(jumped, tried, excess)

        def move(trial: Array) -> Array:
            """To a point from which the way back is just as likely."""
            nonlocal u, excess
            inside = (self.lower < trial) & (trial < self.upper)
            tried = self._excess(given, trial := np.where(inside, trial, u))
            gain = tried - excess + (u - trial) * (u + trial - 2 * mean) * (0.5 / sd**2)
            moved = inside & random.accepts(gain)
            u, excess = np.where(moved, trial, u), np.where(moved, tried, excess)
            return moved

        for equation in self.curved:
            move(2 * self._vertex(given, equation) - u)
        for _ in range(self.walks):
            chance = random.uniform(1)
            stride = np.where(chance < 0.15, 3, self.stride * (0.2 + 2.5 * chance))
            walked = move(u + sd * stride * random.normal(count)).mean(axis=0)
            self.stride = np.minimum(self.stride * np.exp(3 * tuning * (walked - 0.4)), 2)
        if tuning and not random.common:
            shares = jumped.mean(axis=0)
            self.walks = 0 if shares.min() > 0.4 else int(np.clip(0.5 / shares.mean(), 1, 4))
        return self.value(u)

    def approach(self, given: Conditional, now: Array, random: RandomNumbers) -> Array:
        """A start close to where normal equations that bend hold each cell, however tightly.

        It is the best fit, by Gauss and Newton, after noise is added to each of its targets.
        """
        (mean, sd), count = self._proposal(given), len(self.rows)
        equations, u = (
            [equation for equation in self.others if equation.normal],
            self.column.latent(now),
        )
        mean, shocks = mean + sd * random.normal(count), [random.normal(count) for _ in equations]
        for _ in range(12):
            precision, pull = sd**-2, (mean - u) / sd**2
            ends = self.column.from_latent(np.array([u, u + 1e-6]))
            features = given.features({self.column.name: ends})
            for equation, shock in zip(equations, shocks, strict=True):
                here, there = given.standard_residual(equation, features)
                slope = (there - here) / 1e-6
                precision, pull = precision + slope**2, pull - slope * (here + shock)
            trial = u + np.clip(pull / precision, -1, 1)
            u = np.where((self.lower < trial) & (trial < self.upper), trial, u)
        self.stride = np.nan_to_num(np.median(precision**-0.5 / sd, axis=0), nan=1) * np.ones(count)
        return self.value(u)

    def _vertex(self, given: Conditional, equation: Equation) -> Array:
        """Of the parabola through a equation's linear predictor at three latent values."""
        points = self.column.from_latent(np.array([-0.5, 0, 0.5]))[:, None, None]
        features = given.features({self.column.name: points})
        below, middle, above = given.linear(equation, features)[..., 0, :]
        return (below - above) / (4 * (below + above - 2 * middle))
