"""Runs Markov chains until their draws can be trusted, and gives no numbers if they cannot."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from ...arrays import Array
from ...errors import SamplingError, quoted
from ...progress import report
from ..diagnostics import diagnose
from .updates import Update

R_HAT = 1.01
CHAINS = 4  # the chains that run are many and short, so they are joined end to end into so many
FEWEST_JUDGED = 1000
SLOWEST = 12  # draws that may be worth only one, in a regression other than the outcome's


class MarkovChains:
    """A sweep runs each regression's update once. The draws of `outcome` are judged strictly."""

    remedy = (
        "The data say too little about this model, or fit it in more than one way. "
        "Use fewer predictors, a simpler family or a tighter prior."
    )

    def __init__(
        self,
        updates: Mapping[str, Update],
        chains: int,
        outcome: str = "",
        names: Sequence[str] = (),
    ) -> None:
        self.updates, self.chains, self.sweeps = updates, chains, 0
        self.outcome, self.names = outcome, names  # of the parameters that are judged

    def sweep(self, tuning: float = 0) -> None:
        for place, update in enumerate(self.updates.values()):
            if (self.sweeps + place) % update.period == 0:
                update.step(adapting=tuning > 0)
        self.sweeps += 1

    def settle(self) -> None:
        for update in self.updates.values():
            update.settle(first=not self.sweeps)

    def warm_up(self, sweeps: int) -> float:
        """Returns how many of its later sweeps were worth one draw of the outcome's θ."""
        seen = []
        for turn in range(sweeps):
            report("Tuning the sampler", turn / sweeps)
            if not self.sweeps or turn == sweeps // 3:
                self.settle()
            self.sweep(tuning=min(1, 3 * (turn + 4) ** -0.7))
            if self.outcome in self.updates and turn >= max(sweeps // 3, sweeps - 16):
                seen.append(self.updates[self.outcome].theta[:, : len(self.names)].copy())
        if len(seen) * self.chains < FEWEST_JUDGED / 2:
            return 1
        return _slowness(np.stack(seen, axis=1).reshape(-1, len(self.names)), self.chains)

    def record(self, time: int, length: int) -> None:
        """Keep what else there is to keep of a draw."""

    def run(self, length: int, thinning: int) -> dict[str, Array]:
        """So many draws of each chain, one chain after another."""
        draws = {
            name: np.empty((self.chains, length, update.theta.shape[1]))
            for name, update in self.updates.items()
        }
        for time in range(length):
            report("Sampling", time / length)
            for _ in range(thinning):
                self.sweep()
            for name, update in self.updates.items():
                draws[name][:, time] = update.theta
            self.record(time, length)
        return {name: theta.reshape(-1, theta.shape[-1]) for name, theta in draws.items()}

    def until_mixed(self, length: int, most_thinning: int) -> tuple[dict[str, Array], str | None]:
        """The draws, and the regression other than the outcome's that lags, if one does.

        A run that mixes too slowly, or began too soon, becomes the warm-up of a longer one.
        """
        slow = self.warm_up(max((update.warm_up for update in self.updates.values()), default=1))
        thinning = min(math.ceil(slow / 3), 4, most_thinning)  # a run that is too short is wasted
        for attempt in itertools.count():
            warmed, draws = self.sweeps, self.run(length, thinning)
            slowness = {name: _slowness(theta, self.chains) for name, theta in draws.items()}
            longest, needs = max(slowness.values(), default=1), np.zeros(1)
            if self.outcome in draws:
                needs = shortfall(draws[self.outcome][:, : len(self.names)])
            short = max(longest / SLOWEST, needs.max())
            sound = all(update.sound for update in self.updates.values())
            if sound and short <= 1 and warmed >= 2.5 * longest * thinning:
                return draws, None
            hopeless = attempt > 0 and needs.max() * thinning > 4 * most_thinning
            if thinning >= most_thinning or hopeless or (attempt >= 3 and not sound):
                break
            # Chains that are far apart may only have begun too soon, which a short run will show.
            growth = 2 if short > 4 * most_thinning else min(max(1.2 * short, 0.9), 8)
            thinning = min(math.ceil(thinning * growth), most_thinning)
            self.warm_up(max(Update.warm_up // 2, length * thinning // 10))
        if sound and needs.max() <= 1:
            return draws, max(slowness, key=slowness.__getitem__)
        cause = "part of the posterior is too narrow for it to enter"
        if needs.max() > 1:
            cause = f"its chains still disagree about {quoted(np.array(self.names)[needs > 1])}"
        raise SamplingError(
            f"The sampler ran much longer, but {cause}, so no numbers are shown. {self.remedy}"
        )

    def length_for(self, draws: int) -> int:
        return -(-max(draws, FEWEST_JUDGED) // self.chains)


def shortfall(theta: Array) -> Array:
    """How many times as long a run should be, for each parameter's effective size and R-hat."""
    found = diagnose(theta.reshape(CHAINS, -1, theta.shape[1]))
    allowed = (R_HAT - 1) * max(4000 / len(theta), 1)  # short runs pass 1.01 by chance alone
    needs = np.maximum(len(theta) / 4 / found.ess, (found.r_hat - 1) / allowed)
    return np.nan_to_num(needs, nan=np.inf)


def evenly(available: int, draws: int) -> Array:
    """Which of a run's draws to keep, as many for each of the joined chains."""
    return np.linspace(0, available - 1, CHAINS * -(-draws // CHAINS)).round().astype(int)


def thinned(theta: Array, draws: int) -> Array:
    kept = evenly(len(theta), draws)
    return theta if len(kept) == len(theta) else theta[kept]


def _slowness(theta: Array, chains: int) -> float:
    """How many draws are worth one, for the slowest parameter, by its lag-one correlation."""
    steps = np.diff(theta.reshape(chains, -1, theta.shape[1]), axis=1)
    freshness = (steps**2).mean(axis=(0, 1)) / (2 * theta.var(axis=0))
    return float(2 / max(np.nan_to_num(freshness).min(), 1e-6) - 1)
