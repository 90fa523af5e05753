"""An analysis as JSON, in the saved format's own words. docs/saved-analyses.md lists them.

Every word of the format is spelled out here, so that no class or field name is part of it.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from ..analysis import Analysis, Subset, Window
from ..errors import InputError
from ..models.formula import parse_formula
from ..models.joint.settings import Bounds, NotAtRandom
from ..models.model import Candidates, Model
from ..models.where import Where
from ..priors import (
    Beta,
    Gamma,
    InverseChiSquared,
    LogNormal,
    Normal,
    NormalInverseChiSquared,
    Reference,
)

Json = dict[str, Any]
Kind = TypeVar("Kind")
# Each distribution's name, its class, and the names of its numbers in the class's order.
DISTRIBUTIONS: dict[str, tuple[type, tuple[str, ...]]] = {
    "normal": (Normal, ("mean", "sd", "centred")),
    "gamma": (Gamma, ("shape", "rate")),
    "beta": (Beta, ("a", "b")),
    "lognormal": (LogNormal, ("median", "log_sd")),
    "inverse_chi_squared": (InverseChiSquared, ("scale", "df")),
    "reference": (Reference, ()),
}


def plain(value: Any) -> Any:
    """With NumPy's numbers as Python's, and tuples as lists."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise InputError(f"{value!r} cannot be saved. Use text or a number in its place.")
    return value


def checked(value: Any, kind: type[Kind]) -> Kind:
    if not isinstance(value, (int, float) if kind is float else kind):
        raise TypeError(f"{value!r:.60} is not a {kind.__name__}")
    return value  # type: ignore[return-value]


def _name(value: Any) -> str | None:
    return None if value is None else checked(value, str)


def _label(value: Any) -> Any:
    if isinstance(value, dict):
        raise TypeError(f"{value!r:.60} is not a label")
    return tuple(map(_label, value)) if isinstance(value, list) else value


def write_analysis(analysis: Analysis) -> Json:
    return plain(
        {
            "model": _write_model(analysis.model),
            "prior": _write_prior(analysis.prior),
            "window": analysis.window and _write_window(analysis.window),
            "draws": analysis.draws,
            "seed": analysis.seed,
        }
    )


def read_analysis(saved: Json) -> Analysis:
    """Raises TypeError, LookupError or ValueError if it is not of the format."""
    window = None if saved["window"] is None else _read_window(saved["window"])
    draws, seed = checked(saved["draws"], int), checked(saved["seed"], int)
    return Analysis(_read_model(saved["model"]), _read_prior(saved["prior"]), window, draws, seed)


def _write_window(window: Window | Subset) -> Json:
    if isinstance(window, Subset):
        return {"by": window.column, "label": window.label}
    hidden = {"hidden": window.hidden} if window.hidden else {}
    return {"first": window.first, "last": window.last, "by": window.column, **hidden}


def _read_window(saved: Json) -> Window | Subset:
    if "label" in saved:
        return Subset(checked(saved["by"], str), checked(saved["label"], str))
    if hidden := saved.get("hidden"):
        hidden = checked(hidden[0], str), checked(hidden[1], float), checked(hidden[2], float)
    first, last = (checked(saved[end], float) for end in ("first", "last"))
    return Window(first, last, _name(saved["by"]), hidden or None)


def _write_model(model: Model) -> Json:
    odds = model.not_at_random
    return {
        "formula": str(model.formula),
        "spread": model.formula.spread_text,
        "family": model.family,
        "weights": model.weights,
        "entry": model.entry,
        "where": [
            {"column": w.column, "values": w.values, "lower": w.lower, "upper": w.upper}
            for w in model.where
        ],
        "exposure": model.exposure,
        "trials": model.trials,
        "success": model.success,
        "event": model.event,
        "event_value": model.event_value,
        "lower": model.lower,
        "upper": model.upper,
        "auxiliary": model.auxiliary,
        "families": model.families,
        "whole": model.whole,
        "bounds": [
            {"column": b.column, "lower": b.lower, "upper": b.upper, "row": b.row}
            for b in model.bounds
        ],
        "candidates": [
            {"row": c.row, "column": c.column, "values": c.values, "probabilities": c.probabilities}
            for c in model.candidates
        ],
        "not_at_random": odds and {"column": odds.column, "odds_ratio": odds.odds_ratio},
    }


def _read_model(saved: Json) -> Model:
    if (odds := saved["not_at_random"]) is not None:
        odds = NotAtRandom(checked(odds["column"], str), odds["odds_ratio"])
    formula, spread = parse_formula(saved["formula"]), _name(saved.get("spread"))
    return Model(
        formula if spread is None else formula.with_spread(spread),
        checked(saved["family"], str),
        weights=_name(saved.get("weights")),
        entry=_name(saved.get("entry")),
        where=tuple(
            Where(checked(w["column"], str), _label(w["values"]), w["lower"], w["upper"])
            for w in checked(saved.get("where", []), list)
        ),
        exposure=_name(saved["exposure"]),
        trials=_name(saved["trials"]),
        success=_label(saved["success"]),
        event=_name(saved["event"]),
        event_value=_label(saved["event_value"]),
        lower=_name(saved["lower"]),
        upper=_name(saved["upper"]),
        auxiliary=tuple(checked(name, str) for name in checked(saved["auxiliary"], list)),
        families=tuple((checked(n, str), checked(f, str)) for n, f in saved["families"]),
        whole=tuple((checked(n, str), checked(w, bool)) for n, w in saved["whole"]),
        bounds=tuple(
            Bounds(checked(b["column"], str), b["lower"], b["upper"], _label(b["row"]))
            for b in saved["bounds"]
        ),
        candidates=tuple(
            Candidates(
                _label(c["row"]), checked(c["column"], str), _label(c["values"]), c["probabilities"]
            )
            for c in saved["candidates"]
        ),
        not_at_random=odds,
    )


def _write_prior(prior: object) -> Json:
    if isinstance(prior, str):
        return {"kind": prior}
    if prior is None or isinstance(prior, Mapping):
        parts = {name: _write_prior(part) for name, part in (prior or {}).items()}
        return {"kind": "default"} if prior is None else {"kind": "by_name", "parts": parts}
    if isinstance(prior, NormalInverseChiSquared):
        noise = {"sigma": prior.sigma, "df": prior.df}
        return _write_prior(prior.coefficients) | {"kind": "conjugate", **noise}
    for kind, (distribution, names) in DISTRIBUTIONS.items():
        if type(prior) is distribution:
            return {"kind": kind, **dict(zip(names, vars(prior).values(), strict=True))}
    raise InputError(f"{prior!r} is not a prior, so it cannot be saved.")


def _read_prior(saved: Json) -> Any:
    if saved["kind"] in DISTRIBUTIONS:
        distribution, names = DISTRIBUTIONS[saved["kind"]]
        return distribution(*(checked(saved[name], float) for name in names))
    if saved["kind"] == "default":
        return None
    parts = {name: _read_prior(part) for name, part in saved["parts"].items()}
    if saved["kind"] == "conjugate":
        return NormalInverseChiSquared(saved["sigma"], saved["df"], parts)
    return parts
