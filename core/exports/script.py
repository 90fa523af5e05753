"""A short Python script that repeats an analysis. A user's text enters it only through repr."""

import re
from dataclasses import fields
from pprint import pformat

import pandas as pd

from ..posterior import Posterior
from .predictions import Query
from .saved import Saved
from .schema import plain, read_analysis, write_analysis

OTHER_IMPORTS = {"read_text": "unseen.core.tables", "Categorical": "pandas"}


def script(saved: Saved, posterior: Posterior, query: Query) -> str:
    from .. import __all__ as public_names  # here, since that module imports this one

    analysis = read_analysis(write_analysis(saved.analysis))  # leaves plain numbers, not NumPy's
    model, level = analysis.model, float(query.level)
    stated = {part.name: getattr(model, part.name) for part in fields(model)}
    formula = str(stated.pop("formula"))
    keywords = {"family": stated.pop("family"), "prior": analysis.prior}
    stated["spread"] = model.formula.spread_text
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
        f"print(posterior.summary({level!r}))",
        "",
        *_prediction(query, labels=len(posterior.problem.outcome.labels or ())),
    ]
    body = "\n".join(lines)
    used = [name for name in public_names if re.search(rf"\b{name}\(", body)]
    imports = [f"from unseen.core import {', '.join(used)}"]
    imports += [f"from {where} import {n}" for n, where in OTHER_IMPORTS.items() if f"{n}(" in body]
    return "\n".join([*_how_to_run(saved), "", *imports, "", body, ""])


def _how_to_run(saved: Saved) -> list[str]:
    beside = f", in the folder that holds {saved.origin.name!r}" * (saved.origin.kind == "file")
    return [
        "# Install Unseen once, with `pip install .` in its folder.",
        f"# Then run `python analysis.py`{beside}.",
    ]


def _reading(saved: Saved) -> str:
    origin = saved.origin
    if origin.kind == "example":
        return f"example({origin.name!r})"
    options = f", **{plain(origin.overrides)!r}" * bool(origin.overrides)
    if origin.kind == "file":
        return f"read_table({origin.name!r}{options})"
    if origin.content is not None:
        return f"read_text({_literal(origin.content, 18)}{options})"
    table = saved.table
    written = table.as_written()
    frame = table.frame.assign(**{name: written[name] for name in {*table.bounds, *table.strays}})
    columns = (f"    {name!r}: {_column(column)}," for name, column in frame.items())
    labels = [name for name in frame if not table.is_numeric(name)]
    dates = [name for name, column in table.frame.items() if column.dtype.kind == "M"]
    return "\n".join(["as_table({", *columns, f"}}, text_columns={labels}, date_columns={dates})"])


def _cells(column: pd.Series) -> list[object]:
    cells = column.astype(str if column.dtype.kind == "M" else object)
    return plain(cells.astype(object).where(column.notna(), None).tolist())


def _column(column: pd.Series) -> str:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return _literal(_cells(column), 8)
    levels = f"{plain(column.cat.categories.tolist())}{', ordered=True' * column.cat.ordered}"
    return f"Categorical({_literal(_cells(column), 8)}, {levels})"


def _prediction(query: Query, labels: int) -> list[str]:
    cells = {name: _cells(column) for name, column in query.rows.frame.items()}
    rows = f"rows = {_literal(cells, 7)}" * bool(cells)
    lines = [rows, "print(rows)"] if rows else []
    lines.append(f"future = posterior.predict({'rows' * bool(rows)})")
    if labels > 2:
        return [*lines, "print(future.labels)", "print(future.chances())"]
    if labels:
        lines.append('print("chance of", future.labels[1], future.sf(0))')
    if query.total_of:
        lines.append(f"future = future.total({int(query.total_of)})")
    elif labels:
        return lines
    if query.floor is not None:
        floor = float(query.floor)
        chance = f"future.chance_of_falling_to({floor!r})"
        lines.append(f'print("chance of {floor:.12g} or less by then", {chance})')
    if query.threshold is not None:
        threshold = float(query.threshold)
        lines.append(f'print("chance of more than {threshold:.12g}", future.sf({threshold!r}))')
    interval = f'"{100 * query.level:g}% interval", lower, upper'
    return [
        *lines,
        f"lower, upper = future.interval({float(query.level)!r})",
        f'print("median", future.median(), "mean", future.mean(), {interval})',
    ]


def _literal(value: object, indent: int) -> str:
    text = pformat(value, width=100 - indent, compact=True, sort_dicts=False)
    return text.replace("\n", "\n" + " " * indent)
