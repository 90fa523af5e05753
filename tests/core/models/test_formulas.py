"""Formulas and their design matrices. model_matrices.R makes R's answers."""

import contextlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from core import InputError, fit
from core.models.formula import Formula, main_effects, parse_formula
from core.models.model import Model
from core.models.problem import prepare
from core.tables import Table

FROM_R = json.loads(Path(__file__).with_name("model_matrices.json").read_text("utf-8"))
FRAME = pd.DataFrame(
    {
        "x": [1, 4, 2, 8, 5, 7, 3],
        "m²": [3, 1, 4, 1.5, 9, 2, 6],
        "k": [2, 10, 2, 1, 10, 1, 2],
        "a": list("uvwuvwu"),
        "b": list("ppqqpqp"),
        "y": [2, 7, 1, 8, 2, 8, 1],
    }
)
quick = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def problem_of(side):
    return prepare(Table(FRAME), Model(parse_formula(f"y ~ {side}")))


@pytest.mark.parametrize("side", FROM_R)
def test_design_matches_r(side):
    problem = problem_of(side)
    design = problem.regression.designs[0]
    assert approx(np.array(FROM_R[side]), abs=1e-8) == design.raw_matrix(problem.values, 7).T
    by_chain = {name: np.stack([column, column[::-1]]) for name, column in problem.values.items()}
    assert design.matrix(by_chain, 7)[1] == approx(problem.rows.matrices[0][::-1])


def test_coefficient_names():
    names = problem_of("x * b + poly(`m²`, 2) + C(k)").regression.names
    assert names[:5] == ["Intercept", "x", "b[q]", "poly(m², 2)[1]", "poly(m², 2)[2]"]
    assert names[5:] == ["C(k)[2]", "C(k)[10]", "x:b[q]", "sigma"]


def test_polynomials_are_replayed_on_new_rows():
    predicted = fit(FRAME, "y ~ poly(x, 2)").predict({"x": [0, 11]}).mean()
    assert predicted == approx(np.polyval(np.polyfit(FRAME.x, FRAME.y, 2), [0, 11]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y", "'~'"),
        ("y ~", "ends where"),
        ("log(y) ~ x", "bare column name"),
        ("y ~ y", "outcome"),
        ("y ~ exp(x)", r"not 'exp\(\)'"),
        ("y ~ x * (1 | a)", "a term by itself"),
        ("y ~ x | a", "zero-inflated"),
        ("y ~ x^2", r"'\^'"),
        ("y ~ poly(x, 7)", "Lower the degree"),
        ("y ~ log(a)", "'u' is not a number"),
        ("y ~ C(k) + k", "Choose one"),
        ("y ~ z", "no column 'z'"),
        ("y ~ 0", "no terms"),
        ("y ~ " + "*".join(f"x{j}" for j in range(40)), "more than 200 terms"),
        ("y ~ " + "(" * 500 + "x", "nest"),
        (None, "must be text"),
    ],
)
def test_wrong_formulas_say_what_is_wrong(text, message):
    with pytest.raises(InputError, match=message):
        fit(FRAME, text)


@quick
@given(st.lists(st.text(min_size=1), min_size=2, max_size=4, unique=True))
def test_any_column_name_survives_being_written_out(names):
    formula = Formula(names[0], main_effects(names[1:]))
    assert parse_formula(str(formula)) == formula


@quick
@given(st.text("xya1 0~+-*:|(),`².", max_size=14) | st.text(max_size=8))
def test_any_text_is_a_formula_or_an_input_error(text):
    with contextlib.suppress(InputError):
        formula = parse_formula("y ~ " + text)
        assert parse_formula(str(formula)) == formula


FACTORS = st.sampled_from(["x", "a", "b", "C(k)", "log(x)", "poly(x, 2)", "`m²`"])
SIDES = st.recursive(
    FACTORS,
    lambda side: st.builds("({} {} {})".format, side, st.sampled_from("+:*-"), side),
    max_leaves=4,
)


@quick
@given(SIDES, st.sampled_from(["", " - 1"]))
def test_any_model_fits_as_least_squares_does_or_says_why_not(side, intercept):
    with contextlib.suppress(InputError):
        posterior = fit(FRAME, f"y ~ {side}{intercept}")
        assert np.isfinite(posterior.predict(FRAME).interval()).all()
        if not posterior.notes:
            raw = posterior.problem.regression.designs[0].raw_matrix(posterior.problem.values, 7)
            found = [posterior.parameter(name).median()[0] for name in posterior.parameters[:-1]]
            # Not the coefficients: with near-collinear columns, lstsq's own are 1e-7 out.
            assert raw @ found == approx(raw @ np.linalg.lstsq(raw, FRAME.y)[0], abs=1e-9)
