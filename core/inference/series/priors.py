"""Which priors a series takes, and its defaults."""

from collections.abc import Mapping

from ...errors import InputError, quoted
from ...models.problem import Problem
from ...priors import Beta, InverseChiSquared, Normal, ParameterPrior, Prior, Reference, ScalarPrior
from .scales import LEVEL_SHARE, TREND_CHANGE, default_priors
from .state_space import StateSpace

FEWEST_FOR_REFERENCE = 4


def resolve_series_prior(problem: Problem, stated: Prior | str | None) -> tuple[Prior, list[str]]:
    """Defaults that follow the values are left unsaid, so that a backtest can set them afresh."""
    space, reference = (
        StateSpace(problem, {}),
        isinstance(stated, Reference) or stated == "reference",
    )
    if space.term.walk and (reference or stated is None):
        if not (obstacle := reference_obstacle(space)):
            return Reference(), []
        if reference:
            raise InputError(f"The reference prior cannot be used: {obstacle}. Use a proper prior.")
        return weak_walk(space), [f"A weak proper prior is used, because {obstacle}."]
    kinds = _kinds(space)
    if not isinstance(stated, Mapping | None):
        raise InputError(f"Give a series' priors as a dict by name. The names are {quoted(kinds)}.")
    for name, part in (stated or {}).items():
        if name not in kinds:
            raise InputError(f"A series takes no prior for '{name}'. It takes {quoted(kinds, 20)}.")
        if not isinstance(part, kinds[name]) or isinstance(part, Beta) != (name == LEVEL_SHARE):
            wanted = kinds[name].__name__.replace("ScalarPrior", "Gamma or LogNormal")
            raise InputError(f"The prior of '{name}' must be a {wanted}, not {part!r}.")
    defaults = weak_walk(space) if space.term.walk else default_priors(space.term.clock)
    return {**defaults, **(stated or {})}, []


def reference_obstacle(space: StateSpace) -> str:
    steps = space.scaled[1:, 0] - space.scaled[:-1, 0]
    if space.slope_names:
        return "the walk has predictors"
    if len(space.values) < FEWEST_FOR_REFERENCE:
        return f"it takes {FEWEST_FOR_REFERENCE} values, and there are {len(space.values)}"
    if (steps / space.timeline.gaps[1:]).std() < 1e-6:
        return "every step is the same, so the values say nothing about their spread"
    return ""


def weak_walk(space: StateSpace) -> dict[str, ParameterPrior]:
    return {"drift": Normal(0, 2.5 * space.surprise), "sigma": InverseChiSquared(space.surprise, 2)}


def _kinds(space: StateSpace) -> dict[str, type]:
    kinds: dict[str, type] = dict.fromkeys(space.slope_names, Normal)
    kinds |= (
        {"drift": Normal} if space.term.walk else {LEVEL_SHARE: Beta, TREND_CHANGE: ScalarPrior}
    )
    if space.normal:
        return kinds | {"sigma": InverseChiSquared}
    return kinds | dict.fromkeys(["sigma", *(e.name for e in space.family.extras)], ScalarPrior)
