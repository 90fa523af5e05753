"""Shares a model's terms and curves out among normal approximations that are cheap enough."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...families.family import LOGIT
from ...models.regression import Regression, Rows
from ...models.terms.groups import GroupEffects
from ..target import Target
from .scales import MOSTLY_ALONE, Scales

MOST_BESIDE = 400  # effects of other terms that are left for a dense factor in each draw
FEWEST_CROSSED, MOST_CROSSED = 64, 2000  # likewise, where one basis can serve all the draws
MOST_STACKED = 2**25  # entries in the columns of all the labels' contrasts

Bundle = tuple[int, ...]  # one grouping's terms


def follows_spread(scales: Scales) -> bool:
    """Whether each θ should weigh the rows by the spread that it gives them."""
    family = scales.regression.family
    varies = family.predictors[-1].extra is not None and not family.support.discrete
    return varies and 0 in scales.channels and _beside(scales) <= MOST_BESIDE // 3


def all_at_once(target: Target) -> list[Scales]:
    """For resampling, in which only one may keep a grouping apart. Empty, if too costly."""
    rows, found = _rows(target), []
    predictors = list(_predictors(target, rows))
    largest = max((own[:1] for _, own in predictors), key=lambda first: _effects(target, *first))
    for bare, bundles in predictors:
        which = bundles[0] if bundles and bundles[:1] == largest else ()
        beside = tuple(j for bundle in bundles if bundle != which for j in bundle)
        found.append(_affordable(replace(bare, which=which, beside=beside), rows))
    return list(filter(None, found)) if all(found) else []


def in_turns(target: Target) -> list[Scales]:
    """The largest grouping not yet covered, with all that can go beside it, until none is left."""
    rows, found = _rows(target), list[Scales]()
    for bare, bundles in _predictors(target, rows):
        for which in bundles or [()]:
            if any(set(which) & set(scales.beside) for scales in found):
                continue
            scales = replace(bare, which=which)
            # Nested terms would hold each other in place if they took turns, so they get in first.
            others = [bundle for bundle in reversed(bundles) if bundle != which]
            for other in sorted(others, key=lambda other: not _within(rows, which[0], other[0])):
                scales = _affordable(replace(scales, beside=scales.beside + other), rows) or scales
            found.append(scales)
    return found


def _rows(target: Target) -> Rows:
    return Rows.joined([batch.rows for batch in target.likelihood.batches])


def _effects(target: Target, bundle: Bundle = ()) -> int:
    terms = target.likelihood.regression.terms
    return sum(terms[j].columns * terms[j].blocks for j in bundle)


def _predictors(target: Target, rows: Rows) -> Iterator[tuple[Scales, list[Bundle]]]:
    """Those with terms or curves, a spread before its location. Large groupings come first."""
    regression, batches = target.likelihood.regression, target.likelihood.batches
    family, count = regression.family, len(regression.designs)
    single = all(np.all(batch.response.size == 1) for batch in batches)
    yes_no = family.link is LOGIT and single and family.support.discrete
    total = int(sum(batch.repeats.sum() for batch in batches))
    stacked = len(rows) * regression.coefficients * count * (count + 1) // 2
    width = count if _together(regression, total) and stacked <= MOST_STACKED else 1
    for channels in (range(stop - width, stop) for stop in range(count, 0, -width)):
        own = [[j for j, t in enumerate(regression.terms) if t.channel == c] for c in channels]
        bundles = sorted(zip(*own, strict=True), key=lambda bundle: -_effects(target, bundle))
        bare = Scales(regression, channels, (), total, yes_no=yes_no)
        if bundles or follows_spread(bare) or any(c.channel in channels for c in regression.curves):
            yield bare, bundles


def _together(regression: Regression, rows: int) -> bool:
    """Labels' predictors go together, as do two parts with an intercept for the same groups.

    Not for groups of one row: there σ ranges widely, and it says nothing of presence.
    """
    if regression.family.support.labelled:
        return True
    sides = [predictor.side for predictor in regression.family.predictors]
    terms = [term for term in regression.terms if isinstance(term, GroupEffects)]
    first, second = ([term.grouping.name for term in terms if term.channel == j] for j in (0, 1))
    plain = [term.columns == 1 and term.blocks <= MOSTLY_ALONE * rows for term in terms]
    return sides == ["terms", "presence"] and first == second and min(plain, default=False)


def _beside(scales: Scales) -> int:
    return len(scales.slopes) - (scales.span.stop - scales.span.start)


def _affordable(scales: Scales, rows: Rows) -> Scales | None:
    """With the quickest way to factor its slopes' precision, if there is one."""
    regression, dense = scales.regression, _beside(scales)
    if not scales.which:
        return scales if dense <= MOST_BESIDE // 3 else None
    if dense > min(FEWEST_CROSSED, MOST_BESIDE) and (layout := scales.sparse_layout(rows)):
        dense -= len(scales.slopes) - len(layout.pattern.corner)
    elif dense > MOST_BESIDE:
        return None
    beside = [regression.terms[j] for j in scales.beside]
    alone = len(regression.terms) == len(beside) + 1 and not regression.curves
    plain = alone and not follows_spread(scales) and all(term.columns == 1 for term in beside)
    small = sum(sorted(term.blocks for term in beside)[:-1])
    if plain and small <= FEWEST_CROSSED < dense <= MOST_CROSSED:
        return replace(scales, crossed=True)
    return _with_outer(scales, rows) if dense <= MOST_BESIDE else None


def _with_outer(scales: Scales, rows: Rows) -> Scales:
    """With the largest term beside it whose groups hold its own, and have the same first effect."""
    regression, term = scales.regression, scales.terms[0]
    for j in sorted(scales.beside, key=lambda j: -regression.terms[j].blocks):
        other = regression.terms[j]
        alike = (other.channel, other.design.names[0]) == (term.channel, term.design.names[0])
        if alike and _within(rows, scales.which[0], j):
            return replace(scales, outer=regression.scale_spans[j].start)
    return scales


def _within(rows: Rows, inner: int, outer: int) -> bool:
    children, found = rows.terms[inner].index, rows.terms[outer].index
    parents = np.zeros(children.max() + 1)
    parents[children] = found
    return bool((parents[children] == found).all())
