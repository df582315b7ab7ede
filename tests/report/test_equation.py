from transportnn import Problem
from transportnn.report.equation import equation_blocks

BASE = {"time": 1, "space": {"x": [0, 1]}, "velocity": {"x": "x"}, "initial": "x"}


def typeset(**terms):
    return "\n".join(equation_blocks(Problem.from_dict(BASE | terms, "problem")))


def test_the_equation_has_the_problems_terms_and_no_other():
    assert r"\partial_t u + V \cdot \nabla u = 0," in typeset()
    full = typeset(conservative=True, damping="2*t", source="3*t")
    assert r"\partial_t u + \nabla \cdot (V u) + a u = f," in full
    assert r"a = 2 t, \qquad f = 3 t" in full


def test_a_users_letter_is_not_taken_for_the_damping():
    assert r"\hat{a} = 2 a" in typeset(parameters={"a": [0, 1]}, damping="2*a")


def test_a_users_letter_is_not_taken_for_the_solution_or_the_velocity():
    text = typeset(parameters={"u": [0, 1], "V": [0, 1]}, velocity={"x": "u*V"})
    assert r"\partial_t \hat{u} + \hat{V} \cdot \nabla \hat{u} = 0" in text
    assert r"\hat{V}_{x} = u V" in text
