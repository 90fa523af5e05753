"""A slider's short cut to the answer.

A rerun costs the browser several times what the chart does, since Streamlit redraws every element.
So a slider first asks for each chart in sight and its sentence, and then reports.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from core.progress import within

from .fit import Exhibit

# Seconds. Slower work is left to the rerun, which can show progress and be stopped.
QUICK = 0.1
PATIENCE = 0.5

Moves = Mapping[str, Any]
Offer = Mapping[str, Any]  # what a chart needs to ask for its preview


@dataclass(eq=False)
class Preview:
    answered: Mapping[str, int]  # the sliders that it follows, and the moves that each has made
    parts: list[Callable[[Moves], Exhibit]] = field(default_factory=list)

    def offer(self, make: Callable[[Moves], Exhibit]) -> Offer:
        self.parts.append(make)
        return {"part": len(self.parts) - 1, "answered": self.answered}

    def after(self, moves: Moves, part: int) -> Exhibit:
        with within(PATIENCE):
            return self.parts[part]({key: moves[key] for key in self.answered if key in moves})
