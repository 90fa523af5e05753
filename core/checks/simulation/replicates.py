"""Data sets simulated from the fitted model, to set beside the real one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array
from ...families.distribution import Truncated
from ...models.outcome import Outcome
from ...posterior import Posterior
from ...prediction.completion import CompletedDraws
from ..common import at_most, known_rows, randomness, subsample_notes

REPLICATES, MOST_ROWS, FEWEST_ROWS = 400, 2500, 5


@dataclass(frozen=True, eq=False)
class Replicates:
    """Arrays have shape (replicates, rows). Each replicate has its own draw of the parameters."""

    draws: CompletedDraws
    positions: Array
    outcome: Outcome
    simulated: Array
    completed: Array  # the real values, with each censored one drawn from within its limits
    notes: tuple[str, ...]

    @classmethod
    def of(cls, posterior: Posterior) -> Self:
        rng, known = randomness(posterior), known_rows(posterior.problem, FEWEST_ROWS)
        positions = at_most(MOST_ROWS, known, rng)
        outcome = posterior.problem.outcome.take(positions)
        simulated = np.empty((REPLICATES, len(positions)))
        completed = np.tile(outcome.rough, (REPLICATES, 1))
        draws = posterior.completion.for_rows(positions, REPLICATES, randomness(posterior, 1))
        for part, parts in draws.given(positions):
            real, shape = outcome.take(part), simulated[:, part].shape
            entered = parts if real.entry is None else Truncated(parts, real.entry, np.inf)
            simulated[:, part] = entered.sample(rng, shape)
            if real.censored.any():
                drawn = Truncated(parts, real.lower, real.upper).sample(rng, shape)
                completed[:, part] = np.where(real.censored, drawn, real.lower)
        notes = subsample_notes(len(positions), len(known))
        return cls(draws, positions, outcome, simulated, completed, notes)


def chance_as_high(real: Array, simulated: Array) -> float:
    """That a replicate's statistic reaches the real one. The real data count as one replicate."""
    return float((1 + np.sum(~(simulated < real - 1e-9))) / (1 + len(simulated)))
