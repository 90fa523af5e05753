"""From each older version of `analysis.json` to the next. Only JSON passes through here."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from .schema import Json

_KINDS_OF_1 = {
    "Normal": "normal",
    "Gamma": "gamma",
    "Beta": "beta",
    "LogNormal": "lognormal",
    "InverseChiSquared": "inverse_chi_squared",
    "Reference": "reference",
}


def _from_1(old: Json, frame: pd.DataFrame) -> Json:
    analysis, origin, view = old["analysis"], old["origin"], old["view"]
    model, window = analysis["model"], analysis["window"]
    if model["event"] is not None and model["event_value"] is None:
        # It took 1 or True for "seen", whatever the column's name.
        flags = frame[model["event"]].dropna().astype(str).isin(["True", "False"]).all()
        model = model | {"event_value": "True" if flags else "1"}
    window = window and window | {"by": window["column"]}
    prior = _prior_from_1(analysis["prior"])
    table = {"notes": old["notes"], "spellings": {}, "categories": {}}
    source = {"kind": origin["kind"], "name": origin["name"], "options": origin["overrides"]}
    unnamed = {"kind": "text", "name": "The saved rows", "options": {}}
    return {
        "analysis": analysis | {"model": model, "prior": prior, "window": window},
        "tables": {"data": table | {"source": source}}
        | {name: table | {"notes": [], "source": unnamed} for name in old["new_rows"]},
        "view": view | {"pinned": [], "made_by_controls": bool(view["settings"])},
    }


def _prior_from_1(old: Any) -> Json:
    if old is None or isinstance(old, str):
        return {"kind": old or "default"}
    if not isinstance(old.get("type"), str):
        return {"kind": "by_name", "parts": {n: _prior_from_1(part) for n, part in old.items()}}
    if old["type"] == "NormalInverseChiSquared":
        return old | _prior_from_1(old["coefficients"]) | {"kind": "conjugate"}
    return old | {"kind": _KINDS_OF_1[old["type"]]}


MIGRATIONS: dict[int, Callable[[Json, pd.DataFrame], Json]] = {1: _from_1}
