"""What every kind of regression offers to the chained equations."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from ...arrays import Array, Generator, Numbers

Fit = TypeVar("Fit", covariant=True)


@dataclass(frozen=True, eq=False)
class Unseen:
    """What is known of some cells, apart from their rows' terms."""

    lower: Array
    upper: Array
    widening: Numbers = 1.0  # of the spread, where a row has less to borrow from than most
    log_odds: Numbers = 0.0  # (heaps, cells), beside what the regression says


class AmountFit:
    """The posterior of a regression for amounts, given one completed table."""

    def draw(self, design: Array, shocks: Array, cells: Unseen, rng: Generator) -> Array:
        """Each copy draws its own parameters, and turns standard normal shocks into values.

        `design` is (copies, terms, cells), and `shocks` is (..., copies, cells).
        """
        raise NotImplementedError

    @property
    def description(self) -> str:
        raise NotImplementedError


class ColumnRegression(Generic[Fit]):
    """Of the rows in which a column was seen. A design is (terms, rows), the constant first."""

    bends = True  # whether curves and pairs are searched for

    def tune(self, design: Array, widening: Array) -> None:
        """Learn what changes only with the terms, such as the prior of their slopes."""
        raise NotImplementedError

    def working(self, design: Array) -> tuple[Array, Array, Array]:
        """For the search for terms: the responses, their residuals, and each row's weight."""
        raise NotImplementedError

    def fit(self, design: Array, main: int) -> Fit:
        """The first `main` terms are main effects, and the rest were searched for."""
        raise NotImplementedError
