"""Formulas mean what they mean on paper, and any other text gets an error of ours."""

import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from transportnn.errors import InputError
from transportnn.problem.problem import Problem
from transportnn.problem.program import evaluate
from transportnn.problem.syntax import MAX_DEPTH, UNARY_FUNCTIONS
from transportnn.problem.typeset import latex

POINTS = np.random.default_rng(0).uniform(-2, 2, (64, 5))
T, X, Y, *ETA = POINTS.T
QUICK = settings(max_examples=300, derandomize=True, deadline=None)


def lowered(formula):
    document = {
        "time": 1,
        "space": {"x": [-2, 2], "y": [-2, 2]},
        "parameters": {"eta": {"range": [-2, 2], "count": 2}},
        "velocity": {"x": 0, "y": 0},
        "initial": 0,
        "source": formula,
    }
    return Problem.from_dict(document).source


def values(formula):
    return evaluate([lowered(formula)], POINTS)[0]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("2^3^2", 512),
        ("2**3**2", 512),
        ("-2^2", -4),
        ("2^-1*4", 2),
        ("8/4/2", 1),
        ("8 - 4 - 2", 2),
        ("3/10", 0.3),
        ("1E3 + .5 + 2. + 25e-2", 1002.75),
        ("2·π − 1", 2 * math.pi - 1),
        ("3² × 2⁻¹", 4.5),
        ("4^½ + 1/¼", 6),
        ("2²⁺¹", 8),
        ("ln(1) + arctan(0) + Cos(0)", 1),
        ("max(1,4,2) + min(3, 2, 5)", 6),
        ("sum(j^2, j, 1, 10)", 385),
        ("sum(1, j, 1, 0)", 0),
        ("sum(sum(k, k, 1, j), j, 1, 4)", 20),
        ("sum(x, x, 1, 3)", 6),
        ("sum((-1)^j, j, 0, 4)", 1),
        ("sum(where(j > 0, 1/j, 0), j, 0, 2)", 1.5),
        ("where(1 <= 1, 1, 0) + where(1 < 1, 2, 0) + where(not 1 < 1, 4, 0) + where(not 1 ≥ 1, 8, 0)", 5),
        ("where(1 < 2 or 2 < 1 and 3 < 1, 1, 0)", 1),
    ],
)
def test_constant_formulas_have_their_exact_value(formula, value):
    assert lowered(formula).data == (value,)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-x^2", -(X**2)),
        ("sqrt(x^2)", abs(X)),
        ("2^x", 2**X),
        ("max(0,1-x,y)", np.maximum(0, np.maximum(1 - X, Y))),
        ("where(-1 < x <= y, t, 7)", np.where((X > -1) & (X <= Y), T, 7)),
        ("sum(eta[j]*sin(j*x)/j, j, 1, 2)", ETA[0] * np.sin(X) + ETA[1] * np.sin(2 * X) / 2),
        ("sum(where(j > 1, eta[j - 1], 0), j, 1, 3)", ETA[0] + ETA[1]),
    ],
)
def test_formulas_have_their_value_at_each_point(formula, expected):
    np.testing.assert_allclose(values(formula), expected, atol=1e-14)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("2x", r'lacks an operator in "2x".*"2\*x"'),
        ("(x + 1)(x - 1)", "lacks an operator"),
        ("x(1 - x)", r"not a function.*A product needs a \*"),
        ("0,5*x", "decimals with a point"),
        ("sin(0,5)", "decimals with a point"),
        ("max(0, 1 - 0,5*x)", "decimal comma"),
        ("max(0,1-0,5*x)", "decimal comma"),
        ("min(x,0,5)", "decimal comma"),
        ("max(-1,5,x)", "decimal comma"),
        ("2½", "lacks an operator"),
        ("sin(πx)", r'write "π\*x"'),
        ("sin^2(x)", r"Write sin\(x\)\^2"),
        ("cos²(x)", r"Write cos\(x\)\^2"),
        ("log10(x)", r"log\(x\)/log\(10\)"),
        ("1 if x > 0 else 0", "Write where"),
        ("np.exp(x)", "no prefix"),
        ("sqr(x)", 'Did you mean "sqrt"'),
        ("sin x", r"Write sin\(x\)"),
        ("|x|", r"abs\(x\)"),
        ("(x + 1", r'closing "\)"'),
        ("x + 1)", "pair up"),
        ("x +", "ends where a number"),
        ("X", 'Did you mean "x"'),
        ("e^x", r"exp\(1\)"),
        ("eta", "without an index"),
        ("eta[0]", "from 1 to 2"),
        ("sum(eta[j], j, 1, 3)", r"eta\[3\], which is out of range"),
        ("eta[1.5]", "whole number"),
        ("eta[x]", "varies"),
        ("x[1]", "not a parameter with a count"),
        ("sum(x, j, 1, 2) + j", '"j", which is not declared'),
        ("sum(x, 1, 2, j)", "name of an index"),
        ("where(x, 1, 0)", "where a condition should be"),
        ("(x > 0)*2", "condition as a number"),
        ("where(x == 0, 1, 0)", "conditions use"),
        ("where(1 > 0, 1, typo)", "not declared"),
        ("x/0", "not a finite number"),
        ("1/(1/0)", "not a finite number"),
        ("sum(1/j, j, 0, 1)", "at j = 0"),
        ("(-2)^x", "positive base"),
        ("9^9^9", "not a finite number"),
        ("sum(x, j, 1, 1e300)", "limit of"),
        ("(" * 1000 + "x" + ")" * 1000, "nests deeper"),
        ("-" * 1000 + "x", "nests deeper"),
        ("x^" * 1000 + "x", "nests deeper"),
        ("(" * 100 + "x" + "*x + 1)" * 100, "nests deeper"),
        ("__import__('os')", "not a function"),
        ("x.real", "unexpected"),
    ],
    ids=lambda text: text[:24],
)
def test_a_fault_is_named_with_its_key(formula, message):
    with pytest.raises(InputError, match=f"^problem: source .*{message}"):
        lowered(formula)


@pytest.mark.parametrize("shell", ["sin({})", "sum({}, j, 1, 1)", "({})/x", "where(x > 0, {}, 0)"])
def test_the_deepest_formula_fits_in_the_stack(shell):
    formula = "x"
    for _ in range(MAX_DEPTH - 2):
        formula = shell.format(formula)
    assert np.isfinite(values(formula)).all()
    assert latex(formula)


def test_a_long_sum_does_not_count_as_nesting():
    assert lowered(" + ".join(["x"] * 5000)) is lowered("5000*x")


FORMS = [
    *(f"{{}} {operator} {{}}" for operator in "+-*/"),
    *(f"({{}} {operator} {{}})" for operator in "+-*/"),
    *(f"(x*({{}}))**{exponent}" for exponent in ("2", "3", "-1", "0.5", "1.5")),
    *(f"{function}({{}})" for function in UNARY_FUNCTIONS),
    *("-{}", "(1 + abs({}))**({})", "min({}, {})", "max({}, {})", "where({} < {}, {}, {})"),
    *("where({} >= {} and x > y, {}, {})", "where(not {} <= {} or x < t, {}, {})"),
]


@st.composite
def formulas(draw, depth=3):
    if depth == 0 or draw(st.integers(0, 3)) == 0:
        return draw(st.sampled_from(["t", "x", "y", "x**2", "pi", "2", "0.3"]))
    form = draw(st.sampled_from(FORMS))
    return form.format(*(draw(formulas(depth - 1)) for _ in range(form.count("{}"))))


NUMPY = {name: getattr(np, name) for name in (*UNARY_FUNCTIONS, "pi")}
NUMPY |= {"min": np.minimum, "max": np.maximum, "where": lambda holds, a, b: np.float64(a if holds else b)}


def by_numpy(formula, point):
    """Python's own reading of the text, or NaN where any step of it is undefined."""
    try:
        with np.errstate(all="raise"):
            value = eval(formula, NUMPY | dict(zip("txy", point, strict=False)))
    except (ArithmeticError, TypeError):
        return math.nan
    return math.nan if np.iscomplexobj(value) else float(value)


@QUICK
@given(formulas())
def test_random_formulas_agree_with_numpy(formula):
    points = POINTS[:12]
    expected = np.array([by_numpy(formula, point) for point in points])
    nearby = np.array([[by_numpy(formula, point * (1 + k * 1e-13)) for point in points] for k in (-1, 1, 2)])
    well_conditioned = np.isclose(nearby, expected, rtol=1e-10, atol=1e-10).all(axis=0)
    assume(well_conditioned.any())
    found = values(formula.replace("**", "^"))[:12]
    np.testing.assert_allclose(found[well_conditioned], expected[well_conditioned], rtol=1e-8, atol=1e-8)


FRAGMENTS = [*"+-*/^()[],<>=. xyjt012e²−π", "**", "eta", "sum(", "where(", "max(", "sqrt(", " and ", " not "]


@QUICK
@given(st.text(max_size=20) | st.lists(st.sampled_from(FRAGMENTS), max_size=16).map("".join))
def test_random_text_parses_or_gets_our_own_error(text):
    with suppress(InputError):
        lowered(text)
        assert latex(text)
