"""A slider's short cut to the answer.

A rerun costs the browser several times what the chart does, since Streamlit redraws every element.
So a slider first asks for each chart in sight and its sentence, and then reports.
"""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from core import Analysis, Posterior, Reweighting, solve
from core.models import Problem
from core.progress import within

from .fit import Exhibit
from .state.memory import Memory

# Seconds. Slower work is left to the rerun, which can show progress and be stopped.
QUICK = 0.1
PATIENCE = 0.5

Moves = Mapping[str, Any]
Offer = Mapping[str, Any]  # what a chart needs to ask for its preview
_previewing = ContextVar("previewing", default=False)


@dataclass(eq=False)
class Preview:
    answered: Mapping[str, int]  # the sliders that it follows, and the moves that each has made
    slow: bool  # whether a rerun takes so long that it should wait for the slider to rest
    parts: list[Callable[[Moves], Exhibit]] = field(default_factory=list)

    def offer(self, make: Callable[[Moves], Exhibit]) -> Offer:
        self.parts.append(make)
        return {"part": len(self.parts) - 1, "answered": self.answered, "slow": self.slow}

    def after(self, moves: Moves, part: int) -> Exhibit:
        token = _previewing.set(True)
        try:
            with within(PATIENCE):
                return self.parts[part]({key: moves[key] for key in self.answered if key in moves})
        finally:
            _previewing.reset(token)


def posterior_of(problem: Problem, analysis: Analysis, memory: Memory) -> Posterior:
    """A run fits it. A preview of a sampled model reweights the last fit's draws instead."""
    key = problem, repr(analysis)
    if _previewing.get():
        last = memory.latest("reweighting")
        if last and last.posterior.problem is problem and not last.posterior.exact:
            rough = memory.recall("rough", (last, key), lambda: last.under(analysis.prior))
            if rough is not None:
                return rough
        if memory.seconds["posterior"] > QUICK and not memory.holds("posterior", key):
            raise TimeoutError
    posterior = memory.recall(
        "posterior", key, lambda: solve(problem, analysis.prior, analysis.draws, analysis.seed)
    )
    memory.recall("reweighting", posterior, lambda: Reweighting(posterior))
    return posterior
