"""The outcome of each row as limits, read from its columns and checked against the family."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Array
from ..errors import InputError, quoted
from ..families import FAMILIES, BetaFamily, Family
from ..families.family import PRESENCE
from ..families.labelled import Labelled
from ..tables import Table, affirmative
from .censoring import NOT_YET, read_status
from .model import Model
from .outcome_kinds import read_labels, whole_share
from .variables import check_scale, encode, level_name, levels_of

NO_WORDS = {"0", "false", "f", "no", "n", "failure"}
LEFT_WORDS = ("left", "Left", "LEFT", "<")  # in an event column: the value is an upper limit


@dataclass(frozen=True, eq=False)
class Outcome:
    lower: Array  # equal to `upper` where the value was seen
    upper: Array
    size: Array
    informative: Array  # False where the row says nothing about the parameters
    labels: tuple[Hashable, ...] | None = None  # by position; of a yes/no outcome, no and then yes
    notes: tuple[str, ...] = ()
    entry: Array | None = None  # a row is here only because its value lay beyond this

    @property
    def seen(self) -> Array:
        return self.lower == self.upper

    @property
    def censored(self) -> Array:
        return self.informative & ~self.seen

    @property
    def rough(self) -> Array:
        """The value, or a finite stand-in for a censored one."""
        lower = np.where(np.isinf(self.lower), self.upper, self.lower)
        return lower / 2 + np.where(np.isinf(self.upper), lower, self.upper) / 2

    def take(self, rows: Array | slice) -> Self:
        arrays = ["lower", "upper", "size", "informative", *["entry"] * (self.entry is not None)]
        return replace(self, **{name: getattr(self, name)[rows] for name in arrays})


def read_outcome(table: Table, model: Model, family: type[Family]) -> Outcome:
    name = model.formula.outcome
    _check_roles(model, family)
    labels: tuple[Hashable, ...] | None = None
    notes: list[str] = []
    if issubclass(family, Labelled):
        labels, notes = read_labels(table, name, family.ordered)
    elif family.sized_by == "trials" and model.trials is None:
        labels, notes = _yes_no_labels(table, name, model.success)
    if labels:
        values = encode(table, name, {name: labels})
        lower, upper = np.nan_to_num(values, nan=-np.inf), np.nan_to_num(values, nan=np.inf)
    else:
        lower, upper = _limits(table, model)
    family = _as_seen(family, name, labels, lower, upper)
    _check_support(table, name, family, lower, upper)
    if model.event is not None:
        _check_times(table, name, family, lower, upper)
    if issubclass(family, BetaFamily) and family.support.upper > 1:
        notes.append(f"'{name}' is read as a percentage, from 0 to 100.")
    if not family.leads_with_median():
        check_scale(table, name, np.where(np.isinf(lower), upper, lower))
    floor, entry = family.support.lower, None
    blanks = int(np.sum(np.isinf(lower) & np.isinf(upper)))
    if model.entry is not None:
        entry = _entry(table, model, lower, upper)
        lower = np.maximum(lower, entry)
        notes.append(
            f"Each row counts only from its '{model.entry}' on. Predictions are for someone who is "
            "followed from zero."
        )
    informative = (lower == upper) | (lower > floor) | (upper < np.inf)
    size = np.ones(len(table)) if model.size is None else read_size(table, model)
    if model.size is not None:
        if (blank := informative & np.isnan(size)).any():
            table.refuse(model.size, blank, f"the {family.sized_by} must be known. Fill it in")
        _check_size(table, model, upper, size, informative)
        informative &= size > 0
    alone = not (model.auxiliary or model.not_at_random)
    if blanks:
        notes.append(
            f"'{name}' is blank in {blanks:,} of {len(table):,} rows. Each is predicted by the "
            f"model{', and none changes the fit of the others' * alone}."
        )
    return Outcome(np.maximum(lower, floor), upper, size, informative, labels, tuple(notes), entry)


def family_of(family: type[Family], model: Model, outcome: Outcome) -> type[Family]:
    """With the outcome's own labels or ends, and with the terms of its spread."""
    lower = np.where(outcome.informative, outcome.lower, -np.inf)
    family = _as_seen(family, model.formula.outcome, outcome.labels, lower, outcome.upper)
    return family if model.formula.spread is None else family.with_varying_spread()


def _as_seen(
    family: type[Family], name: str, labels: tuple[Hashable, ...] | None, lower: Array, upper: Array
) -> type[Family]:
    if issubclass(family, Labelled) and labels:
        return family.having(list(map(level_name, labels)))
    if issubclass(family, BetaFamily):
        top, seen = (
            whole_share(name, np.where(np.isinf(upper), lower, upper)),
            lower[lower == upper],
        )
        return family.reaching(top, 0 in seen, top in seen)
    return family


def _check_times(table: Table, name: str, family: type[Family], lower: Array, upper: Array) -> None:
    if family.support.positive and (wrong := np.isfinite(lower) & (lower < 0)).any():
        table.refuse(
            name, wrong, f"{lower[wrong][0]:g} is below zero, so it cannot be a time. Correct it"
        )


def _entry(table: Table, model: Model, lower: Array, upper: Array) -> Array:
    assert model.entry is not None
    entry, name = table.numbers(model.entry), model.formula.outcome
    if (blank := np.isnan(entry)).any():
        table.refuse(
            model.entry, blank, "it is blank. Write 0 if the row was watched from the start"
        )
    if (wrong := entry < 0).any():
        table.refuse(
            model.entry,
            wrong,
            f"{entry[wrong][0]:g} is below zero, so it cannot be a time. Correct it",
        )
    last = np.where(np.isinf(upper) & np.isfinite(lower), lower, upper)
    if (early := (last < entry) | ((upper == entry) & (lower < upper))).any():
        table.refuse(
            name,
            early,
            f"{last[early][0]:g} is before the row's entry at {entry[early][0]:g} in "
            f"'{model.entry}'. Both must count from the same zero. Correct one of the two",
        )
    return entry


def read_size(table: Table, model: Model) -> Array:
    assert model.size is not None
    size = table.numbers(model.size)
    if (negative := size < 0).any():
        table.refuse(model.size, negative, f"{size[negative][0]:g} is below zero. Correct it")
    if model.trials is not None and (broken := size % 1 > 0).any():
        table.refuse(model.size, broken, f"{size[broken][0]:g} trials is not a whole number")
    return size


def _check_roles(model: Model, family: type[Family]) -> None:
    for role in ("exposure", "trials"):
        if getattr(model, role) is not None and family.sized_by != role:
            suited = quoted(name for name, other in FAMILIES.items() if other.sized_by == role)
            raise InputError(f"The {family.name} family takes no {role}. These do: {suited}.")
    if model.limit_columns and (family.support.discrete or family.support.atoms):
        kind = "labels" if family.support.labelled else "counts"
        kind = "amounts with exact zeros" if family.support.atoms else kind
        what = "Censoring" if model.entry is None else "Late entry"
        raise InputError(f"{what} needs a continuous family, and {family.name} is for {kind}.")
    if model.entry is not None and family.support.upper < np.inf:
        raise InputError(f"Late entry needs a family for times, and {family.name} is for shares.")
    if model.formula.presence is not None and PRESENCE not in family.predictors:
        raise InputError(
            "Terms after '|' are for presence, so they need a zero-inflated or a hurdle family."
        )
    if model.formula.spread is not None and not family.spread():
        suited = quoted((name for name, other in FAMILIES.items() if other.spread()), 20)
        raise InputError(f"The {family.name} family has no spread of its own. These do: {suited}.")


def _limits(table: Table, model: Model) -> tuple[Array, Array]:
    name = model.formula.outcome
    if name in table.frame.columns or (model.lower is None and model.upper is None):
        lower, upper = table.limits(name)
    else:
        lower, upper = np.full(len(table), -np.inf), np.full(len(table), np.inf)
    if model.event is not None:
        censored = _censored(table, model, lower == upper)
        left = encode(table, model.event, {model.event: LEFT_WORDS}) >= 0
        lower = np.where(censored & left, -np.inf, lower)
        upper = np.where(censored & ~left, np.inf, upper)
    unseen = (lower < upper) | (name in (model.lower, model.upper))
    if model.lower is not None:
        bound = _bound(table, model.lower)
        lower = np.where(unseen, np.fmax(bound, -np.inf if name == model.upper else lower), lower)
    if model.upper is not None:
        bound = _bound(table, model.upper)
        upper = np.where(unseen, np.fmin(bound, np.inf if name == model.lower else upper), upper)
    if (crossed := lower > upper).any():
        table.refuse(model.lower or name, crossed, "the lower limit is above the upper. Swap them")
    return lower, upper


def _bound(table: Table, name: str) -> Array:
    """An infinite limit is no limit, like a blank one."""
    finite = table.column(name).replace([np.inf, -np.inf], np.nan)
    return replace(table, frame=finite.to_frame()).numbers(name)


def event_codes(table: Table, model: Model) -> Array:
    """Below zero where the event was not seen, and NaN where the status is blank."""
    assert model.event is not None
    return encode(table, model.event, {model.event: _seen_values(table, model.event, model)})


def _censored(table: Table, model: Model, timed: Array) -> Array:
    assert model.event is not None
    codes = event_codes(table, model)
    if (blank := timed & np.isnan(codes)).any():
        table.refuse(model.event, blank, "it does not say whether the event was seen. Fill it in")
    return timed & (codes < 0)


def _seen_values(table: Table, event: str, model: Model) -> tuple[str, ...]:
    column, stated = table.column(event), model.event_value
    found = levels_of(column)
    names = [level_name(level) for level in found]
    if stated is not None:
        seen = tuple(map(level_name, stated if isinstance(stated, tuple) else [stated]))
        if (absent := [value for value in seen if value not in names]) and len(names) > 1:
            raise InputError(f"'{event}' never holds {quoted(absent)}. It holds {quoted(names)}.")
        return seen
    if (set(names) <= {"0", "1"} or set(names) <= {"False", "True"}) and not NOT_YET.search(event):
        return "1", "True"
    counts = ", ".join(f"'{level_name(v)}' in {(column == v).sum():,} rows" for v in found[:8])
    likeliest = [v for v in found if level_name(v) in read_status(table, event).readings[0]]
    raise InputError(
        f"Column '{event}' holds {counts}. Say which value means that the event was seen, with "
        f"event_value={likeliest if likeliest[1:] else likeliest[0]!r} or another."
    )


def _yes_no_labels(
    table: Table, name: str, success: Hashable | None
) -> tuple[tuple[Hashable, Hashable], list[str]]:
    found = list(levels_of(table.column(name)))
    names = [level_name(level) for level in found]
    if len(found) > 2:
        common = table.frame[name].value_counts().index[:2].tolist()
        kept = (0, 1) if {"0", "1"} <= set(names) else tuple(common)
        table.refuse(
            name,
            encode(table, name, {name: kept}) < 0,
            f"a yes/no outcome has two values, and this column has {quoted(names)}. Correct it or, "
            "if these are counts of successes, name the column of trials",
        )
    if success is not None:
        if level_name(success) not in names and len(found) == 2:
            raise InputError(f"'{name}' never holds '{success}'. It holds {quoted(names)}.")
        yes = [word == level_name(success) for word in names]
    elif (word := affirmative(names)) is not None or len(found) == 2:
        yes = [own == (names[1] if word is None else word) for own in names]
    elif not names or names[0].casefold() in NO_WORDS:
        yes = [False] * len(names)
    else:
        raise InputError(
            f"Column '{name}' holds only {quoted(names)}. Say which label is a success or, if "
            "this is a count of successes, name the column of trials."
        )
    by_answer = dict(zip(yes, found, strict=True))
    no_label, yes_label = (0, 1) if table.is_numeric(name) else ("no", "yes")
    labels = by_answer.get(False, no_label), by_answer.get(True, yes_label)
    if level_name(labels[0]) == level_name(labels[1]):
        labels = (labels[0], "other") if False in by_answer else ("other", labels[1])
    note = f"In '{name}', '{level_name(labels[1])}' counts as 1 and '{level_name(labels[0])}' as 0."
    return labels, [] if labels == (0, 1) else [note]


def _check_support(
    table: Table, name: str, family: type[Family], lower: Array, upper: Array
) -> None:
    seen = lower == upper
    rules, limited = [], ~seen & (np.isfinite(lower) | np.isfinite(upper))
    if family.support.atoms and limited.any():
        reason = "this is a limit, which cannot be used beside values that are exactly"
        table.refuse(name, limited, f"{reason} {family.support.atoms[0]:g}. Choose another family")
    if family.support.atoms and seen.any() and np.isin(lower[seen], family.support.atoms).all():
        ends = " or ".join(f"{atom:g}" for atom in family.support.atoms)
        raise InputError(
            f"'{name}' is {ends} in every row, so it shows no amounts. Use the binomial family."
        )
    top = np.inf if family.support.discrete else family.support.upper
    if (over := (lower > top) | ((lower == top) & ~seen)).any():
        what = "a percentage" if top > 1 else "a share (for percentages, put % in the name)"
        reason = f"{lower[over][0]:g} is above {top:g}, so it cannot be {what}"
        table.refuse(name, over, f"{reason}. Correct it, or choose another family")
    if family.support.discrete:
        if limited.any():
            table.refuse(name, limited, "this is a limit, not a count. Use a continuous family")
        whole = np.where(seen, upper, 0) % 1 == 0
        rules += [(~whole, "is not a whole number, so it cannot be a count")]
    if family.support.positive:
        what = "a count" if family.support.discrete else f"a value of the {family.label} family"
        rules += [(upper < 0, f"is below zero, so it cannot be {what}")]
        if not family.support.discrete:
            zero = (upper == 0) & (~seen | family.support.open)
            rules += [(zero, f"cannot be {what}, which is for values above zero")]
    for wrong, reason in rules:
        if wrong.any():
            value = upper[wrong][0]
            table.refuse(
                name, wrong, f"{value:g} {reason}. Correct it, or choose another column or family"
            )


def _check_size(table: Table, model: Model, y: Array, size: Array, informative: Array) -> None:
    wrong = informative & (y > size if model.trials is not None else (y > 0) & (size == 0))
    if wrong.any():
        table.refuse(
            model.formula.outcome,
            wrong,
            f"{y[wrong][0]:g} is more than {size[wrong][0]:g} "
            f"{'exposure' if model.trials is None else 'trials'} in '{model.size}' can give. "
            "Correct one of the two",
        )
