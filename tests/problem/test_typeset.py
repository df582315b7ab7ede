import pytest

from transportnn.problem.reading import load_problem
from transportnn.problem.typeset import latex, typeset


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a - (b - c)", "a - (b - c)"),
        ("a - (b*c)", "a - b c"),
        ("a + -b", "a + (-b)"),
        ("a*-b", "a (-b)"),
        ("-x^2", "-x^{2}"),
        ("(-x)^2", "(-x)^{2}"),
        ("(a^b)^c", "(a^{b})^{c}"),
        ("sin(pi*x)^2", r"\sin^{2}(\pi x)"),
        ("sin(x)^-1", r"(\sin(x))^{-1}"),
        ("-(a + b)*c", "-(a + b) c"),
        ("a/b*c/(d + 1)", r"\frac{a c}{b (d + 1)}"),
        ("2*3", r"2 \cdot 3"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("2.5e-3^2", r"(2.5 \times 10^{-3})^{2}"),
        ("sum(j, j, 1, n)*x", r"(\sum_{j = 1}^{n} j) x"),
        ("sum(j + 1, j, 1, n)", r"\sum_{j = 1}^{n} (j + 1)"),
        (
            "where(t < 1, a, b)*x",
            r"(\begin{cases} a & \text{if } t < 1 \\ b & \text{otherwise} \end{cases}) x",
        ),
        ("λ*ω0*k_max", r"\lambda \omega_{0} k_{\mathrm{max}}"),
        ("eta1[j]", r"\eta_{1, j}"),
        ("flow_rate_2*x", r"\mathrm{flow\_rate\_2} \cdot x"),
    ],
)
def test_the_typeset_formula_reads_as_the_same_value(formula, expected):
    assert latex(formula).replace(r"\left", "").replace(r"\right", "") == expected


def test_a_family_is_one_input_and_absent_terms_are_none():
    shown = typeset(load_problem("random-field", {"D": 500}))
    assert shown.inputs[2:] == ((r"\eta_{1}, \dots, \eta_{D}", r"\left[-1, 1\right]"),)
    assert shown.definitions == (("D", "500"),)
    assert (shown.source, shown.damping) == (None, None)
