"""Chooses a family and bounds for each column that may have to be imputed."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from ...arrays import Array
from ...errors import InputError, quoted
from ...families import FAMILIES, Exponential, Family, Gaussian, LogGaussian
from ...families.categorical import Categorical
from ...families.family import LOGIT
from ...families.negative_binomial import NegativeBinomial
from ...families.poisson import Poisson
from ...families.weibull import Weibull
from ...tables import Table
from ..formula import Factor
from ..model import ImputationSettings
from ..variables import encode
from .bounds import domain, evident_bounds, known_values, overruled
from .column import ImputedColumn, centre_and_spread, rough_values

COLUMN_FAMILIES: dict[str, type[Family]] = {
    name: family
    for name, family in FAMILIES.items()
    if family is Categorical or not (family.link is LOGIT or family.support.atoms)
}
MOST_LEVELS = 30
LOOSE = 0.5  # a column tied more tightly to others is much quicker to impute as log-normal
NARROW = 2.0  # whole numbers with a smaller spread are weighed one by one, not rounded
Pilot = tuple[float, float | None]  # a log likelihood for one row; the share of spread left


def choose_column(
    table: Table,
    name: str,
    labels: tuple[Hashable, ...] | None,
    settings: ImputationSettings,
    earlier: Sequence[ImputedColumn] | None,
    factors: Iterable[Factor] = (),
) -> ImputedColumn:
    """`earlier` are the columns that it is regressed on; `factors`, its uses in the formula.

    Without `earlier` no family is looked for, and the column is normal unless one is stated.
    """
    stated = _stated_family(name, settings)
    mine = [bounds for bounds in settings.bounds if bounds.column == name]
    if table.column(name).isna().all():
        raise InputError(f"Column '{name}' has no values. Leave it out of the model.")
    if labels is not None:
        if stated not in (None, Categorical) or mine:
            raise InputError(f"'{name}' holds categories, so it takes no other family or bounds.")
        endless, codes = np.full(len(table), np.inf), np.arange(len(labels), dtype=float)
        values, reason = encode(table, name, {name: labels}), "its values are labels"
        return ImputedColumn(
            name, Categorical, values, -endless, endless, labels, codes, reason=reason
        )
    values, (lower, upper) = table.numbers(name), table.limits(name)
    seen = values[~np.isnan(values)]
    known, one_sided = known_values(lower, upper), np.isinf(lower) != np.isinf(upper)
    # Detection limits, as against the user's bounds, mark a measurement and exclude the limit.
    detected = one_sided.sum() > sum(bounds.row is not None for bounds in mine)
    whole = dict(settings.whole).get(name, bool((known % 1 == 0).all() and not detected))
    if whole and detected:
        lower, upper = lower + 1e-6 * one_sided, upper - 1e-6 * one_sided
    factors = [factor for factor in factors if factor.column == name]
    unsigned = bool(known.min() >= 0)
    pilots = (
        {} if earlier is None else _pilots(rough_values(values, lower, upper, unsigned), earlier)
    )
    if stated:
        _check_stated(table, name, stated, values, upper)
        family, reason = stated, "as stated"
    elif earlier is None:
        family, reason = Gaussian, ""
    else:
        logged = any(factor.transforms[:1] == ("log",) for factor in factors)
        family, reason = _best_family(seen, pilots, whole, logged, len(known) > len(seen), unsigned)
    free = stated or table.frame[name].dtype.kind == "M"
    bounds = (-np.inf, np.inf) if free else evident_bounds(name, lower, upper, family)
    for given in mine:
        bounds = overruled(bounds, given.limits) if given.row is None else bounds
    kind = "log" if family is LogGaussian else "raw" if "raw" in pilots else "plain"
    column = ImputedColumn(
        name,
        family,
        values,
        lower,
        upper,
        bounds=bounds,
        domain=domain(family, factors),
        whole=whole or (family.support.discrete and family is not Categorical),
        reason=reason,
        noise=pilots[kind][1] if kind in pilots else None,
        raw_parents=kind == "raw" and family is Gaussian,
    )
    column = replace(column, options=_options(column, seen))
    if (empty := column.unseen & ~column.possible(lower, upper)).any():
        table.refuse(name, empty, "no value that the column can take fits the limits. Widen them")
    return column


def _pilots(x: Array, earlier: Sequence[ImputedColumn]) -> dict[str, Pilot]:
    """Least squares of the column and of its log on the earlier columns, where rows allow it."""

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

    y, parents = plain[0, rows], plain[1:, rows]
    freedom = len(y) - len(plain) if enough else 0
    pilots = {"plain": _normal_fit(y, _residuals(y, parents), freedom)}
    if enough and any(column.on_log for column in earlier):
        raw = _normal_fit(y, _residuals(y, matrix(raw=True)[1:, rows]), freedom)
        pilots |= {"raw": raw} if raw[0] > pilots["plain"][0] + 3 / len(y) else {}
    if np.nanmin(x) > 0:
        residuals = _residuals(logs := np.log(y), parents)
        score, noise = _normal_fit(logs, residuals, freedom)
        pilots["log"] = score - float(logs.mean()), noise
        if noise and noise > LOOSE:
            pilots["weibull"] = _extreme_value_fit(residuals) - float(logs.mean()), noise
    return pilots


def _residuals(y: Array, parents: Array) -> Array:
    centred, y = parents - parents.mean(axis=1, keepdims=True), y - y.mean()
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-300
    return y - np.linalg.lstsq(centred @ centred.T, centred @ y, rcond=1e-12)[0] @ centred


def _normal_fit(y: Array, residuals: Array, freedom: int) -> Pilot:
    spread = centre_and_spread(y)[1]
    share = max(float(residuals.std()) / spread, 1e-5)
    noise = share * math.sqrt(len(y) / freedom) if freedom and np.ptp(y) else None
    return -math.log(share * spread * math.sqrt(2 * math.pi * math.e)), noise


def _extreme_value_fit(residuals: Array) -> float:
    """The log likelihood for one row, if these are the logs of Weibull values."""
    shapes = np.linspace(0.7, 1.3, 7) * math.pi / math.sqrt(6) / residuals.std()
    return max(float(np.log(k / np.exp(k * residuals).mean())) - 1 for k in shapes)


def _best_family(
    seen: Array,
    pilots: dict[str, Pilot],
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
        # Where the logs are skewed the other way, a log-normal's upper tail is far too long.
        lead = pilots.get("weibull", (-np.inf,))[0] - pilots["log"][0]
        cut_at_zero = -special.log_ndtr(np.divide(*centre_and_spread(seen)))  # the normal's due
        if not limited and lead > clearly and gain + lead > clearly + cut_at_zero:
            best = Weibull, "it is positive and skewed, with a shorter tail than a log-normal's"
    if limited or len(distinct) < 2:
        return best
    mean, variance = seen.mean(), seen.var()
    to_beat: float = -0.5 * np.log(2 * np.pi * np.e * (variance + whole / 12))
    if best[0] is not Gaussian:
        logs = np.log(seen)
        own = _normal_fit(logs, logs, 0)[0], _extreme_value_fit(logs - logs.mean())
        to_beat = max(to_beat, own[best[0] is Weibull] - logs.mean())
    rivals: list[tuple[Family, int, str]] = []
    if unsigned and whole:
        rivals.append((Poisson(np.log(mean)), 0, "its values look like counts"))
        if variance > mean:
            spread = NegativeBinomial(np.log(mean), (variance - mean) / mean**2)
            rivals.append((spread, 1, "its values look like widely spread counts"))
    elif unsigned and distinct[0] == 0:
        rivals.append((Exponential(np.log(mean)), 0, "it is skewed, and reaches zero"))
    # A log link runs wild on a column that follows others in a straight line.
    straightness = -math.log(min(pilots.get("raw", pilots["plain"])[1] or 1, 1)) * len(seen) / 2
    scores = [
        (float(counts @ f.logpdf(distinct)) - straightness, type(f), k, why) for f, k, why in rivals
    ]
    if whole and len(distinct) <= 12 and counts.min() >= 2:
        listed = float(counts @ np.log(counts / len(seen)))
        scores.append((listed, Categorical, len(distinct), f"it takes only {len(distinct)} values"))
    to_beat = (to_beat + clearly) * len(seen)
    for score, family, extras, why in scores:
        if (penalised := score - extras * math.log(len(seen)) / 2) > to_beat:
            to_beat, best = penalised, (family, why)
    return best


def _options(column: ImputedColumn, seen: Array) -> Array | None:
    if column.family is Categorical:
        return np.unique(seen)
    if not column.whole or not 0 < seen.std() < NARROW:
        return None
    known, margin = known_values(column.lower, column.upper), 2 + 4 * seen.std()
    low, high = column.limits(known.min() - margin, known.max() + margin)
    return np.arange(float(low), float(high) + 1) if 0 <= high - low < 2 * MOST_LEVELS else None


def _stated_family(name: str, settings: ImputationSettings) -> type[Family] | None:
    stated = dict(settings.families).get(name)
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
    wrong = family.support.discrete & (values % 1 > 0)
    if family.support.positive:
        wrong |= upper <= 0 if family.support.open else upper < 0
    if wrong.any():
        reason = f"the {family.name} family cannot give {upper[wrong][0]:g}"
        table.refuse(name, wrong, f"{reason}. Correct it, or choose another family")
