"""One HTML file that works offline."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pandas as pd
from plotly import io
from plotly.offline import get_plotlyjs

from core import CREDITS, InputError, Table, checks
from core.lessons import weighed_misfit

from ..charts.base import Spec
from ..fit import Exhibit, Fit
from ..text import as_html, counted
from . import checks as check_exhibits
from . import groups, missing, parameters, prediction, presence, series
from .columns import described

STYLE = Path(__file__).parents[3] / "assets" / "report.css"
MOST_CHARTS_OF_A_KIND = 6
REPORTED_HORIZON = 6
# The page may load nothing, whatever text it holds.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
Maker = Callable[[], Exhibit]


def report(fit: Fit, answer: Exhibit, asked: list[Exhibit], cut_off: float | None) -> str:
    """`asked` is what the open tab shows, and `cut_off` one that the user has set."""
    if cut_off is not None and not (fit.problem.series or fit.many_labels):
        above = prediction.threshold(fit, cut_off)
        asked = [above, *(other for other in asked if other.sentence != above.sentence)]
    body = [f"<h1>{as_html(fit.question)}</h1>"]
    for title, makers in _sections(fit, answer, asked).items():
        if makers:
            body += [f"<h2>{title}</h2>" * bool(title), *(_rendered(fit, m) for m in makers)]
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{as_html(fit.question)}</title><style>{STYLE.read_text(encoding='utf-8')}</style>"
        f"<script>{get_plotlyjs()}</script></head><body>{''.join(body)}</body></html>"
    )


def _sections(fit: Fit, answer: Exhibit, asked: list[Exhibit]) -> dict[str, list[Maker]]:
    if fit.problem.series:
        return _series_sections(fit, answer, asked)
    posterior, case = fit.posterior, fit.case
    names = parameters.worth_showing(fit)[:MOST_CHARTS_OF_A_KIND]
    predictors = list(fit.problem.values)[:MOST_CHARTS_OF_A_KIND]
    new_row = Exhibit(f"The new {fit.words.row}:", table=_upright(case))
    return {
        "": [partial(replace, one) for one in (answer, *[new_row] * bool(case.size), *asked)],
        "Zeros": [partial(presence.each_zero, fit)] * (posterior.family.support.zero_atom),
        "Data": [partial(_data, fit)],
        "Model and priors": [partial(_model, fit)],
        "Results": [
            partial(parameters.summary, fit),
            *(partial(parameters.prior_and_posterior, fit, name) for name in names),
            *(partial(prediction.trend, fit, name) for name in predictors),
        ],
        "Groups": [
            partial(make, fit, name)
            for name in dict.fromkeys(term.grouping.name for term in fit.problem.groupings)
            for make in (
                (groups.share_between, groups.each_group)
                if posterior.ordered
                else (groups.effects,)
            )
        ],
        "Missing values": missing.for_report(fit),
        "Checks": [
            lambda: check_exhibits.verdict(weighed_misfit(fit.problem)),
            lambda: check_exhibits.resemblance(fit, checks.resemblance(posterior)),
            lambda: check_exhibits.held_out(fit, posterior.loo()),
            *[lambda: check_exhibits.verdict(checks.residual_patterns(posterior))]
            * bool(predictors),
        ],
        "Assumptions": [partial(Exhibit, sentence) for sentence in _assumptions(fit)],
    }


def _upright(case: pd.DataFrame) -> pd.DataFrame:
    """A line for each column, since many side by side would run off the page."""
    written = Table(case).as_written().astype(object).iloc[0].fillna("Not known")
    return pd.DataFrame({"Column": written.index, "Value": written.to_numpy()})


def _series_sections(fit: Fit, answer: Exhibit, asked: list[Exhibit]) -> dict[str, list[Maker]]:
    assert fit.problem.series
    shapes = [series.drift] if fit.problem.series.walk else [series.parts, series.findings]
    tested = cache(lambda: checks.backtest_series(fit.posterior, REPORTED_HORIZON, fit.level))
    return {
        "": [partial(replace, one) for one in (answer, *asked)],
        "Data": [partial(_data, fit)],
        "Model and priors": [partial(_model, fit)],
        "Results": [partial(make, fit) for make in (*shapes, parameters.summary)],
        "Missing values": [partial(series.blanks, fit)],
        "Checks": [
            lambda: series.backtest(fit, tested()),
            lambda: series.by_horizon(fit, tested()),
        ],
        "Assumptions": [partial(Exhibit, "The series goes on changing in the ways that it has.")],
    }


def _data(fit: Fit) -> Exhibit:
    table, source = fit.problem.table, fit.source
    sentence = f"'{source.name}': {counted(len(table), 'row', 'rows')}"
    if table.repeats_rows:
        sentence += f", counting each as often as '{fit.problem.model.weights}' says"
    elif len(table) < len(source.table):
        sentence += f", chosen from {len(source.table):,}"
    about = described(table, [n for n in fit.problem.model.columns if n in table.frame])
    about = about.drop(columns="Shape")
    credit = (CREDITS[source.name],) if source.origin.kind == "example" else ()
    simulated = ("These data are simulated.",) * (source.origin.kind == "made")
    return Exhibit(f"{sentence}.", table=about, notes=(*table.notes, *credit, *simulated))


def _model(fit: Fit) -> Exhibit:
    posterior, model = fit.posterior, fit.problem.model
    roles = {"exposure": model.exposure, "trials": model.trials, "events": model.event}
    roles |= {"late entry": model.entry, "counts of rows": model.weights}
    named = "".join(f", with {role} in '{name}'" for role, name in roles.items() if name)
    sentence = f"{posterior.family.label} family: {model.formula.described}{named}. "
    if model.formula.presence:
        sentence += "The terms after the bar predict whether it is present at all. "
    parts = parameters.parts_of(posterior.prior, fit.problem.regression.names[-1])
    if not parts:
        return Exhibit(f"{sentence}The prior is the reference prior, 1/σ².", notes=posterior.notes)
    table = pd.DataFrame(
        {"Parameter": list(parts), "Prior": map(parameters.textbook, parts.values())}
    )
    centred = ("The prior of the intercept is for a row with average predictors.",)
    return Exhibit(
        sentence,
        table=table,
        notes=posterior.notes + centred * bool(fit.problem.values and not fit.problem.series),
    )


def _assumptions(fit: Fit) -> Iterator[str]:
    problem, family = fit.problem, fit.posterior.family
    if problem.groupings:
        yield groups.assumption(fit)
    else:
        yield f"Rows are independent, and a new {fit.words.row} is like those seen."
    yield f"'{problem.model.formula.outcome}' follows the {family.label} family."
    if problem.values:
        yield f"The terms of the formula add up on {family.link.scale}. Slopes need not be causes."
    if family.name == "ordinal" and problem.values:
        yield "A predictor changes the odds of a higher label alike at every step of the scale."
    if problem.regression.curves:
        yield "Each curve is smooth, and beyond the data it goes on straight."
    if problem.model.entry:
        yield "When a row joined says nothing more about it than that it had lasted so long."
    if problem.outcome.censored.any():
        yield "Censoring says nothing about a value beyond the limits that it sets."
    if stated := problem.model.not_at_random:
        yield (
            f"The odds that '{stated.column}' is blank change by a factor of {stated.odds_ratio:g} "
            "for one standard deviation of its value. The data cannot test this."
        )
    elif not (problem.complete & problem.outcome.informative).all():
        yield "Whether a cell is blank depends only on what was seen. The data cannot test this."


@cache
def _template() -> Spec:
    return {"layout": io.templates["plotly_white"].layout.to_plotly_json()}


def _rendered(fit: Fit, make: Maker) -> str:
    try:
        exhibit = make().worded(fit.example)
    except InputError as error:
        exhibit = Exhibit(f"Left out: {error}")
    parts = [f"<p>{as_html(exhibit.sentence)}</p>"]
    if exhibit.figure:
        layout = exhibit.figure["layout"] | {"template": _template(), "dragmode": "zoom"}
        options = {"displaylogo": False, "responsive": True}
        bare = {"full_html": False, "include_plotlyjs": False, "validate": False}
        parts.append(io.to_html(exhibit.figure | {"layout": layout}, options, **bare))
    if exhibit.table is not None:
        table = exhibit.readable(len(exhibit.table)).to_html(
            index=False, border=0, na_rep="", max_rows=1000
        )
        parts.append(f'<div class="table">{table}</div>')
    return "".join([*parts, *(f"<p><small>{as_html(note)}</small></p>" for note in exhibit.notes)])
