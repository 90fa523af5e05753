"""Chooses a family and bounds for each column that may have to be imputed."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import InputError, quoted
from ..tables import Table
from .column import Column, centre_and_spread, rough_values
from .families import FAMILIES, Exponential, Family, Gaussian, LogGaussian
from .families.categorical import Categorical
from .families.negative_binomial import NegativeBinomial
from .families.poisson import Poisson
from .formula import Factor
from .model import Knowledge
from .variables import encode

COLUMN_FAMILIES: dict[str, type[Family]] = {
    name: family
    for name, family in [*FAMILIES.items(), (Categorical.name, Categorical)]
    if family.sized_by != "trials"
}
MOST_LEVELS = 30
NARROW = 2.0  # whole numbers with a smaller spread are weighed one by one, not rounded
REACH = 10  # times its largest value, which no imputation in a skewed column passes
PERCENT_WORDS = ("%", "percent", "pct")


def choose_column(
    table: Table,
    name: str,
    labels: tuple[Hashable, ...] | None,
    knowledge: Knowledge,
    earlier: Sequence[Column],
    factors: Iterable[Factor] = (),
) -> Column:
    """`earlier` are the columns that it is regressed on; `factors`, its uses in the formula."""
    stated = _stated_family(name, knowledge)
    given = [b.limits for b in knowledge.bounds if b.column == name and b.row is None]
    if labels is not None:
        if stated not in (None, Categorical) or any(b.column == name for b in knowledge.bounds):
            raise InputError(f"'{name}' holds categories, so it takes no other family or bounds.")
        endless, codes = np.full(len(table), np.inf), np.arange(len(labels), dtype=float)
        values, reason = encode(table, name, {name: labels}), "its values are labels"
        return Column(name, Categorical, values, -endless, endless, labels, codes, reason=reason)
    values, (lower, upper) = table.numbers(name), table.limits(name)
    own = np.isnan(values) & (np.isfinite(lower) | np.isfinite(upper))
    if not len(seen := values[~np.isnan(values)]):
        raise InputError(f"Column '{name}' has no values. Leave it out of the model.")
    # A detection limit such as <2 excludes the limit itself, which a whole number would not.
    detected = (np.isinf(lower) != np.isinf(upper)).any()
    known = np.concatenate([seen, lower[own], upper[own]])
    known = known[np.isfinite(known)]
    whole = dict(knowledge.whole).get(name, bool((known % 1 == 0).all() and not detected))
    known = np.append(known, -1e-300) if (upper[own] == 0).any() else known
    factors = [factor for factor in factors if factor.column == name]
    rough = rough_values(values, lower, upper, known.min() >= 0)
    pilots = _pilots(rough, earlier)
    if stated:
        _check_stated(table, name, stated, values, upper)
        family, reason = stated, "as stated"
    else:
        logged = any(factor.transforms[:1] == ("log",) for factor in factors)
        family, reason = _best_family(seen, pilots, whole, logged, own.any(), known.min() >= 0)
    free = stated or table.frame[name].dtype.kind == "M"
    evident = (-np.inf, np.inf) if free else evident_bounds(name, seen, known, family)
    bounds = _overruled(evident, given)
    domain = max([_domain(factor) for factor in factors] + [-np.inf])
    if family.positive:
        domain = max(domain, -1e-300 if family.allows_zero else 0)
    whole |= family.discrete and family is not Categorical
    kind = "log" if family is LogGaussian else "raw" if "raw" in pilots else "plain"
    noise = pilots[kind][1] if kind in pilots and family in (Gaussian, LogGaussian) else None
    column = Column(name, family, values, lower, upper, None, None, bounds, domain, whole, reason)
    column = replace(column, noise=noise, raw_parents=kind == "raw" and family is Gaussian)
    column = replace(column, options=_options(column, seen))
    if (empty := column.unseen & ~column.possible(lower, upper)).any():
        table.refuse(name, empty, "no value that the column can take fits the limits. Widen them")
    return column


def evident_bounds(
    name: str, seen: Array, known: Array, family: type[Family]
) -> tuple[float, float]:
    """A sign that never changes, a value that piles up at either end, or a share's limit.

    `known` holds the finite limits of unseen cells, beside the seen values.
    """
    low, high = float(known.min()), float(known.max())
    floor, ceiling = 0.0 if low >= 0 else -np.inf, 0.0 if low < 0 and high <= 0 else np.inf
    if family.positive:
        ceiling = REACH * max(high, 1.0 if family.discrete else 0.0)
    if low >= 0 and len(known) >= 20 and 0.9 < high <= 1 and not family.discrete:
        ceiling = 1.0
    if low >= 0 and high <= 100 and any(word in name.casefold() for word in PERCENT_WORDS):
        ceiling = min(ceiling, 100.0)
    pile = max(4, 0.03 * len(known)) if len(known) == len(seen) and low < high else np.inf
    if (seen == low).sum() >= pile:
        floor = low
    if (seen == high).sum() >= pile and not family.discrete:
        ceiling = high
    return floor, ceiling


def _overruled(
    evident: tuple[float, float], given: list[tuple[float, float]]
) -> tuple[float, float]:
    """A stated bound replaces the evident one on its side, and any that contradicts it."""
    low, high = given[-1] if given else (-np.inf, np.inf)
    return (
        low if low > -np.inf or evident[0] >= high else evident[0],
        high if high < np.inf or evident[1] <= low else evident[1],
    )


def _domain(factor: Factor) -> float:
    """The edge of the values that the factor's transforms can take."""
    edge = -np.inf
    for transform in factor.transforms[::-1]:
        edge = math.exp(min(edge, 700)) if transform == "log" else max(edge, 0) ** 2
    takes_edge = factor.transforms[-1:] == ("sqrt",)
    return float(np.nextafter(edge, -np.inf)) if takes_edge else edge


def _pilots(x: Array, earlier: Sequence[Column]) -> dict[str, tuple[float, float | None]]:
    """Least squares of the column and of its log on the earlier columns, where rows allow it.

    Each gives a log likelihood for one row, and the share of the spread that is left.
    """

    def matrix(raw: bool) -> Array:
        parts = [part for c in earlier for part in c.coding(raw).columns({c.name: c.values})]
        return np.array([x, *parts])

    plain = matrix(raw=False)
    rows = np.isfinite(plain).all(axis=0)
    enough = rows.sum() >= 1.5 * len(plain)
    if not enough:
        plain, rows = x[None], np.isfinite(x)
    if rows.sum() < 2:
        return {}

    def fitted(y: Array, parents: Array) -> tuple[float, float | None]:
        centred = parents - parents.mean(axis=1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-300
        centre, spread = centre_and_spread(y)
        slopes = np.linalg.lstsq(centred @ centred.T, centred @ (y - centre), rcond=1e-12)[0]
        share = max(float((y - centre - slopes @ centred).std()) / spread, 1e-5)
        unbiased = share * math.sqrt(len(y) / (len(y) - len(parents) - 1))
        return -math.log(share * spread), unbiased if enough and np.ptp(y) else None

    y, parents = plain[0, rows], plain[1:, rows]
    pilots = {"plain": fitted(y, parents)}
    if enough and any(column.on_log for column in earlier):
        raw = fitted(y, matrix(raw=True)[1:, rows])
        pilots |= {"raw": raw} if raw[0] > pilots["plain"][0] + 3 / len(y) else {}
    if y.min() > 0:
        score, noise = fitted(np.log(y), parents)
        pilots["log"] = score - float(np.log(y).mean()), noise
    return pilots


def _best_family(
    seen: Array,
    pilots: dict[str, tuple[float, float | None]],
    whole: bool,
    logged: bool,
    limited: bool,
    unsigned: bool,
) -> tuple[type[Family], str]:
    """The normal, unless another family clearly fits the seen values better."""
    distinct, counts = np.unique(seen, return_counts=True)
    if not limited and len(distinct) == 1 and len(seen) > 2:
        return Categorical, "it holds one value only"
    stepwise = whole and len(distinct) > 2 and np.ptp(distinct) == len(distinct) - 1
    few = len(distinct) <= 7 and counts.min() >= 3 and not stepwise
    if not limited and len(distinct) > 1 and (few or set(distinct.tolist()) == {0, 1}):
        return Categorical, f"it takes only {len(distinct)} values"
    clearly = 0.02 + 3 / len(seen)  # in log likelihood, for one row
    best: tuple[type[Family], str] = Gaussian, "no other family clearly fits its values better"
    if "log" in pilots and unsigned:
        gain = pilots["log"][0] - pilots.get("raw", pilots["plain"])[0]
        if logged and gain > -clearly:
            return LogGaussian, "the formula takes its log"
        if gain > (-clearly if limited else clearly):
            best = LogGaussian, "it is positive and skewed"
    if limited or len(distinct) < 2:
        return best
    mean, variance = seen.mean(), seen.var()
    to_beat = -0.5 * np.log(2 * np.pi * np.e * (variance + whole / 12))
    if best[0] is LogGaussian:
        logs = np.log(seen)
        to_beat = max(to_beat, -0.5 * np.log(2 * np.pi * np.e * logs.var()) - logs.mean())
    rivals: list[tuple[Family, int, str]] = []
    if unsigned and whole:
        rivals.append((Poisson(np.log(mean)), 0, "its values look like counts"))
        if variance > mean:
            spread = NegativeBinomial(np.log(mean), (variance - mean) / mean**2)
            rivals.append((spread, 1, "its values look like widely spread counts"))
    elif unsigned and distinct[0] == 0:
        rivals.append((Exponential(np.log(mean)), 0, "it is skewed, and reaches zero"))
    scores = [(counts @ f.logpdf(distinct), type(f), extras, why) for f, extras, why in rivals]
    if whole and len(distinct) <= 12 and counts.min() >= 2:
        own = counts @ np.log(counts / len(seen))
        scores.append((own, Categorical, len(distinct), f"it takes only {len(distinct)} values"))
    to_beat = (to_beat + clearly) * len(seen)
    for score, family, extras, why in scores:
        if (penalised := score - extras * math.log(len(seen)) / 2) > to_beat:
            to_beat, best = penalised, (family, why)
    return best


def _options(column: Column, seen: Array) -> Array | None:
    if column.family is Categorical:
        return np.unique(seen)
    if not column.whole or not 0 < seen.std() < NARROW:
        return None
    edges = np.concatenate([seen, column.lower[column.unseen], column.upper[column.unseen]])
    edges, margin = edges[np.isfinite(edges)], 2 + 4 * seen.std()
    ends = np.array([[seen.min() - margin], [seen.max() + margin]])
    low, high = column.limits(*ends)
    inside = ends[0] <= edges[edges > column.bounds[0]].min(initial=np.inf)
    inside &= edges[edges < column.bounds[1]].max(initial=-np.inf) <= ends[1]
    return np.arange(low[0], high[0] + 1) if inside and 0 <= high - low < 2 * MOST_LEVELS else None


def _stated_family(name: str, knowledge: Knowledge) -> type[Family] | None:
    stated = dict(knowledge.families).get(name)
    if stated is not None and stated not in list(COLUMN_FAMILIES):
        raise InputError(
            f"Column '{name}' cannot have the family '{stated}'. Choose from "
            f"{quoted(COLUMN_FAMILIES, 20)}; 'categorical' serves yes/no columns too."
        )
    return None if stated is None else COLUMN_FAMILIES[stated]


def _check_stated(
    table: Table, name: str, family: type[Family], values: Array, upper: Array
) -> None:
    if family is Categorical:
        if (count := len(np.unique(values[~np.isnan(values)]))) > MOST_LEVELS:
            raise InputError(
                f"'{name}' has {count:,} different values, too many for categories. "
                "Choose another family."
            )
        return
    wrong = family.discrete & (values % 1 > 0)
    if family.positive:
        wrong |= upper < 0 if family.allows_zero else upper <= 0
    if wrong.any():
        reason = f"the {family.name} family cannot give {upper[wrong][0]:g}"
        table.refuse(name, wrong, f"{reason}. Correct it, or choose another family")
