"""A short Python script that repeats an analysis. A user's text enters it only through repr."""

import re
from dataclasses import fields
from pprint import pformat

import pandas as pd

from ..analysis import Analysis
from .records import decode, encode
from .saved import Saved

NAMES = [
    "Beta",
    "Bounds",
    "Candidates",
    "Gamma",
    "InverseChiSquared",
    "LogNormal",
    "Normal",
    "NormalInverseChiSquared",
    "NotAtRandom",
    "Reference",
    "Window",
    "as_table",
    "example",
    "fit",
    "read_table",
]
OTHER_IMPORTS = {"nan": "math", "NaT": "pandas", "Timestamp": "pandas"}


def script(saved: Saved, case: pd.DataFrame, level: float) -> str:
    analysis = decode(encode(saved.analysis), Analysis)  # leaves plain numbers, not NumPy's
    model = analysis.model
    stated = {part.name: getattr(model, part.name) for part in fields(model)}
    formula = str(stated.pop("formula"))
    keywords = {"family": stated.pop("family"), "prior": analysis.prior}
    keywords |= {name: value for name, value in stated.items() if value not in (None, ())}
    keywords |= {"draws": analysis.draws, "seed": analysis.seed}
    lines = [
        f"table = {_reading(saved)}",
        *([f"table = {analysis.window!r}.of(table)"] if analysis.window else []),
        "posterior = fit(",
        "    table,",
        f"    {formula!r},",
        *(f"    {name}={_literal(value, 5 + len(name))}," for name, value in keywords.items()),
        ")",
        "print(posterior.summary())",
        "",
        f"future = posterior.predict({_literal(case.to_dict('list'), 27) if case.size else ''})",
        f"lower, upper = future.interval({level!r})",
        'print("median", future.median(), "mean", future.mean(), "interval", lower, upper)',
    ]
    body = "\n".join(lines)
    imports = [
        f"from {where} import {name}" for name, where in OTHER_IMPORTS.items() if _uses(body, name)
    ]
    imports.append(f"from unseen.core import {', '.join(n for n in NAMES if _uses(body, n))}")
    return "\n".join([*imports, "", body, ""])


def _reading(saved: Saved) -> str:
    origin = saved.origin
    if origin.kind == "example":
        return f"example({origin.name!r})"
    if origin.kind == "file":
        overrides = f", **{encode(origin.overrides)!r}" * bool(origin.overrides)
        return f"read_table({origin.name!r}{overrides})"
    return f"as_table({_literal(saved.table.as_written().to_dict('list'), 17)})"


def _literal(value: object, indent: int) -> str:
    text = pformat(value, width=100 - indent, compact=True, sort_dicts=False)
    return text.replace("\n", "\n" + " " * indent)


def _uses(body: str, name: str) -> bool:
    return bool(re.search(rf"\b{name}\b", body))
