"""Filled copies of a fitted table, and the R that analyses them."""

import itertools
import json
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from ..filling.copies import Imputed, cut_short, drawn_name
from ..filling.structure.skips import Applies
from ..fitting import solve
from ..imputation import Filling, long_form
from ..models.formula import Factor, Grouping
from ..models.model import ImputationSettings
from ..models.problem import Problem, prepare
from ..posterior import Posterior
from ..progress import step
from ..tables import Table
from .predictions import spelled
from .spreadsheets import MARKED, is_marked

FILE = "filled_tables.csv"
DRAWS_FOR_A_COPY = 400


def fill_every_column(posterior: Posterior, m: int, applies: Applies = None) -> Imputed:
    """Under all that the model states about blanks, and with its censored times drawn too."""
    problem = posterior.problem
    table, model = problem.table, problem.model
    limits = [name for name in (model.lower, model.upper) if name in table.frame]
    # A blank limit is no limit, and a censored outcome is drawn below by its own model.
    aside = [*limits, model.formula.outcome] if limits else []
    settings = ImputationSettings(
        families=model.families,
        bounds=tuple(bounds for bounds in model.bounds if bounds.column not in aside),
        whole=tuple((name, whole) for name, whole in model.whole if name not in aside),
        not_at_random=model.not_at_random,
    )
    rest = replace(table, frame=table.frame.drop(columns=aside, errors="ignore"))
    applies = {name: said for name, said in (applies or {}).items() if name not in aside}
    tables = Filling.learn(rest, settings=settings, applies=applies).tables(m)
    if not (limits or cut_short(problem).any() or problem.series):
        return tables
    drawn, name = _with_drawn_outcomes(posterior, tables), model.formula.outcome
    kept = [name, drawn_name(table.frame, name), *limits]
    for own, other in zip(drawn, tables, strict=True):
        for column in other.columns.difference(kept):
            own[column] = other[column]
    return Imputed(drawn, tables.notes, tables.doubts, tables.skips)


def _with_drawn_outcomes(posterior: Posterior, tables: Imputed) -> list[pd.DataFrame]:
    """Each copy's outcomes are drawn given that copy's predictors."""
    problem = posterior.problem
    if problem.complete.all():
        return posterior.impute(len(tables))
    model, drawn = problem.model, list[pd.DataFrame]()
    about_outcome = tuple(b for b in model.bounds if b.column == model.formula.outcome)
    plain = replace(
        model, auxiliary=(), families=(), whole=(), not_at_random=None, bounds=about_outcome
    )
    for seed, filled in enumerate(tables):
        frame = problem.table.frame.assign(**{c: filled[c] for c in model.formula.predictors})
        with step("Drawing the censored values", seed / len(tables)):
            copy = prepare(replace(problem.table, frame=frame), plain)
            drawn += solve(copy, posterior.prior, DRAWS_FOR_A_COPY, seed).impute(1)
    return drawn


def trusted(table: Table, tables: Imputed, despite: Collection[str] = ()) -> Imputed:
    """With each column whose fill is in doubt left blank, unless it is wanted `despite` that."""
    if not (doubted := [name for name in tables.doubts if name not in despite]):
        return tables
    kept = [one.copy(deep=False) for one in tables]
    for one, name in itertools.product(kept, doubted):
        one[name] = table.frame.get(name)
    return Imputed(kept, tables.notes)


def stacked(table: Table, tables: Imputed) -> pd.DataFrame:
    """The long form, with each value written as the file wrote it."""
    return Table(long_form(table.frame, tables), spellings=table.spellings).as_written()


def first_copy(table: Table, tables: Imputed) -> pd.DataFrame:
    return Table(tables[0], spellings=table.spellings).as_written()


def r_recipe(table: Table, problem: Problem | None = None) -> str:
    """It fits the nearest model in base R or lme4 to each copy, and pools by Rubin's rules."""
    frame = table.frame
    labels = [n for n, column in frame.items() if column.dtype.kind in "OUT"]
    texts = (text for name in labels for text in frame[name].unique())
    lines = [
        f'long <- read.csv("{FILE}", fileEncoding = "UTF-8-BOM", check.names = FALSE)',
    ]
    if any(map(is_marked, [*frame.columns, *texts])):
        lines += [
            "# An apostrophe keeps a spreadsheet from running text such as +ve. Take it off:",
            f'unmark <- function(x) sub({json.dumps(MARKED.pattern)}, "", x, perl = TRUE)',
            "long[] <- lapply(long, function(x) if (is.character(x)) unmark(x) else x)",
            "names(long) <- unmark(names(long))",
        ]
    if problem and (problem.groupings or problem.series):
        lines.append("library(broom.mixed)  # by which mice reads these fits")
    model = _r_model(problem) if problem else _r_mean(table)
    return "\n".join(
        [
            *lines,
            "copies <- split(long, long$.imp)[-1]",
            f"fits <- lapply(copies, function(copy) {model})  # or your own model",
            "print(summary(mice::pool(fits)))",
        ]
    )


def _r_mean(table: Table) -> str:
    """Of the first incomplete number or, failing that, the share of a column's first label."""
    holed = table.frame.columns[table.frame.isna().any()]
    numbers = [name for name in holed if table.frame[name].dtype.kind in "iuf"]
    name = _r_name([*numbers, *holed, *table.frame.columns][0])
    return f"lm({name if numbers else f'I(as.integer(factor({name})) == 1)'} ~ 1, copy)"


def _r_model(problem: Problem) -> str:
    model, table, family = problem.model, problem.table, problem.regression.family
    name = model.formula.outcome
    y = _r_name(drawn_name(table.frame, name) if cut_short(problem).any() else name)
    terms = [":".join(_r_factor(problem, f) for f in term) for term in model.formula.terms if term]
    kind = "quasipoisson" * family.support.discrete
    if model.exposure:
        terms.append(f"offset(log({_r_name(model.exposure)}))")
    if model.trials:
        y, kind = f"cbind({y}, {_r_name(model.trials)} - {y})", "quasibinomial"
    elif (labels := problem.outcome.labels) and len(labels) > 2:
        levels = (json.dumps(spelled(table, name, one), ensure_ascii=False) for one in labels)
        y = f"factor({y}, c({', '.join(levels)}))"
        fitter = "MASS::polr" if family.name == "ordinal" else "nnet::multinom"
        return f"{fitter}({y} ~ {' + '.join(terms) or '1'}, copy, Hess = TRUE)"
    elif labels:
        no, yes = (spelled(table, name, label) for label in labels)
        logical = {no.upper(), yes.upper()} in ({"T", "F"}, {"TRUE", "FALSE"})  # as R reads them
        literal = str(yes[0] in "Tt").upper() if logical else json.dumps(yes, ensure_ascii=False)
        y, kind = f"I({y} == {literal})", "binomial"
    elif name in table.frame and table.frame[name].dtype.kind == "M":
        y = f"as.numeric(as.Date({y}))"
    groups = [_r_grouping(problem, g) for g in model.formula.groups if not g.presence]
    formula = f"{y} ~ {' + '.join([*terms, *groups]) or '1'}"
    if series := model.formula.series:  # each row's error carries over to the next
        ordered = f"copy[order(copy${_r_name(series.column)}), ]"
        return f"nlme::gls({formula}, {ordered}, nlme::corAR1())"
    if groups:  # lme4 has no quasi-families
        return (
            f"lme4::glmer({formula}, copy, {kind.removeprefix('quasi')})"
            if kind
            else f"lme4::lmer({formula}, copy)"
        )
    return f"glm({formula}, {kind}, copy)" if kind else f"lm({formula}, copy)"


def _r_grouping(problem: Problem, grouping: Grouping) -> str:
    slopes = (":".join(_r_factor(problem, f) for f in term) for term in grouping.terms if term)
    terms = " + ".join(["1" if () in grouping.terms else "0", *slopes])
    return f"({terms} | {':'.join(map(_r_name, grouping.columns))})"


def _r_factor(problem: Problem, factor: Factor) -> str:
    name = _r_name(factor.column)
    if problem.table.frame[factor.column].dtype.kind == "M":
        name = f"as.numeric(as.Date({name}))"
    if factor.smooth:
        return f"splines::ns({replace(factor, smooth=False).wrap(name)}, 4)"
    return f"factor({name})" if factor.column in problem.levels else factor.wrap(name)


def _r_name(name: str) -> str:
    """In backticks R takes any text for a name."""
    escaped = name.replace("\\", "\\\\").replace("`", "\\`").replace("\n", "\\n")
    return f"`{escaped}`"
