"""From a saved analysis back to work. The model's and the prior's controls follow the analysis."""

from dataclasses import replace
from typing import Any

from core import Analysis, Reference, Table
from core.exports import Saved
from core.models import prepare

from ..catalogue import EXAMPLES, PAGES, YOUR_DATA
from ..controls import imputation, model, priors, roles
from ..scales import tidy
from .source import Source
from .visit import Visit
from .work import JOB, Work


def reopen(visit: Visit, saved: Saved) -> None:
    from_a_page = saved.view.made_by_controls and saved.view.page in PAGES
    page = saved.view.page if from_a_page else YOUR_DATA
    table, analysis = _numbered_from_zero(saved.table, saved.analysis)
    settings = {key: value for key, value in saved.view.settings.items() if key != "data"}
    settings |= imputation.as_settings(analysis.model) | roles.as_settings(analysis.model)
    if page == YOUR_DATA:
        settings |= model.as_settings(analysis.model) | {JOB: "predict"}
    origin = saved.origin
    if not (origin.own or (from_a_page and origin.name in EXAMPLES[page])):
        origin = replace(origin, kind="text")
    rows = saved.new_rows
    work = Work(
        Source(origin, table),
        settings,
        new_rows=Source(saved.new_rows_origin, rows["file"]) if "file" in rows else None,
        typed_rows=rows["typed"].frame if "typed" in rows else None,
        pinned=saved.view.pinned,
        as_saved=None if from_a_page else analysis,
    )
    if from_a_page and not isinstance(analysis.prior, Reference):
        work = work.without("prior.").setting(_dials(table, analysis))
    visit.desks[page].add(work, None if origin.own else origin.name)
    visit.going_to = page


def _dials(table: Table, analysis: Analysis) -> dict[str, Any]:
    problem = prepare(replace(table, questions=()), analysis.model)
    dials = priors.as_settings(problem, analysis.prior)
    return {"prior.kind": "informative"} | {key: tidy(value) for key, value in dials.items()}


def _numbered_from_zero(table: Table, analysis: Analysis) -> tuple[Table, Analysis]:
    """A DataFrame may have any labels for its rows, and a page counts them."""
    stated = analysis.model
    bounds = (b if b.row is None else replace(b, row=table.position(b.row)) for b in stated.bounds)
    candidates = (replace(cell, row=table.position(cell.row)) for cell in stated.candidates)
    stated = replace(stated, bounds=tuple(bounds), candidates=tuple(candidates))
    return replace(table, frame=table.frame.reset_index(drop=True)), replace(analysis, model=stated)
