"""Files as people write them give the clean file's problem, and faults are named with their line."""

import json
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transportnn.errors import InputError
from transportnn.problem.expression import ZERO, constant, used_inputs, variable
from transportnn.problem.problem import Problem
from transportnn.problem.reading import bundled_problems, load_problem

CLEAN = """\
time: 1
space:
  x: [-1, 1]
  y: [0, 0.5]
parameters:
  omega: [0.001, pi]
define:
  k: 1000
velocity:
  x: -omega*y
  y: omega*x
initial: exp(-k*x^2) + log(2 + y)
"""


@pytest.fixture
def load(tmp_path):
    def load(content, settings=None):
        path = tmp_path / "river.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_problem(path, settings)

    return load


def edited(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new)


def essence(problem):
    """Everything on which a network depends. Equal nodes are one object."""
    formulas = (problem.velocity, problem.initial, problem.source, problem.damping)
    return (*formulas, problem.lower.tolist(), problem.upper.tolist(), problem.conservative, problem.norm)


EQUIVALENT = {
    "windows": CLEAN.replace("\n", "\r\n"),
    "byte-order mark": "\ufeff" + CLEAN,
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "tabs": CLEAN.replace(": ", ":\t").replace("\n", "\t# note\n\t# more\n\t\n") + "\t",
    "utf-16": CLEAN.encode("utf-16"),
    "comments and blank lines": "# A river\n---\n" + CLEAN.replace("\n", "  # note\n\n"),
    "order of keys": CLEAN[CLEAN.index("velocity") :] + CLEAN[: CLEAN.index("velocity")],
    "order of velocity": edited("  x: -omega*y\n  y: omega*x", "  y: omega*x\n  x: -omega*y"),
    "letter case": edited("velocity:\n  x:", "VELOCITY:\n  X:").replace("time", "Time"),
    "folded": edited("exp(-k*x^2) + ", ">\n  exp(-k*x^2)\n  + "),
    "continued": edited(" + log", "\n  + log"),
    "numbers": edited("0.001", "1e-3").replace("1000", "1E3").replace("0.5", ".5"),
    "quoted": edited("time: 1", 'time: "1"').replace("[-1, 1]", "['-1', '1']"),
    "spellings": edited("x^2) + log", "x**2) + ln"),
    "pasted": edited("-omega*y", "−omega·y").replace("pi]", "π]").replace("[-1", "[−1").replace("^2", "²"),
    "defaults spelt out": CLEAN + "source: 0\ndamping:\nconservative: No\nnorm: .inf\n",
    "range alone": edited("[0.001, pi]", "{Range: [0.001, pi]}"),
    "definitions out of order": edited("k: 1000", "k: 10*m\n  m: 100"),
    "alias": edited("time: 1", "time: &end 1").replace("[-1, 1]", "[-1, *end]"),
} | {
    f"named {name}": CLEAN.replace("omega", name)
    for name in ("lambda", "beta", "gamma", "E", "I", "N", "S", "e", "u", "ω", "µ", "on", "no", "null", "sum")
}


@pytest.mark.parametrize("content", EQUIVALENT.values(), ids=EQUIVALENT)
def test_equivalent_files_give_the_same_problem(load, content):
    assert essence(load(content)) == essence(load(CLEAN))


FAULTS = [
    (CLEAN + "time: 2\n", "line 13: time is a duplicate key"),
    (CLEAN + "Time: 2\n", "line 13: time is a duplicate key"),
    (edited("  y: omega*x", "  x: omega*x"), "line 11: velocity.x is a duplicate key"),
    (edited("velocity", "velocty"), 'line 9: .*"velocty". Did you mean "velocity"'),
    (edited("omega*x", "omgea*x"), 'line 11: velocity.y uses "omgea".* Did you mean "omega"'),
    (edited("omega*x", "2x").replace("velocity", "Velocity"), "line 11: velocity.y lacks an operator"),
    (edited("  y: omega*x\n", ""), "line 9: velocity.y is missing"),
    (edited("  y: omega*x", "  z: 0"), 'line 11: velocity has the unknown key "z". It takes x, y'),
    (edited("omega*x", ""), "line 11: velocity.y has no value"),
    (edited("omega*x", "u"), "line 11: .* nonlinear"),
    (edited("time: 1\n", ""), "time is missing"),
    (edited("time: 1", "time: -1"), "line 1: time .* must be positive"),
    (edited("time: 1", "time: 1,5"), "line 1: time .* decimals with a point"),
    (edited("[-1, 1]", "[1, -1]"), "line 3: space.x has reversed bounds"),
    (edited("[-1, 1]", "[1, 1]"), "line 3: space.x has equal bounds"),
    (edited("[-1, 1]", "[-1e308, 1e308]"), "line 3: space.x is wider"),
    (edited("[-1, 1]", "[-1, omega]"), 'line 3: space.x must be constant, but uses "omega"'),
    (edited("0.5]", "0,5]"), "line 4: space.y .* not a comma"),
    (edited("[0.001, pi]", "2"), "line 6: .* belongs under define"),
    (edited("[0.001, pi]", "{range: [0, 1], count: 2.5}"), "line 6: parameters.omega.count .* whole"),
    (edited("[0.001, pi]", "{range: [0, 1], count: 1e12}"), "line 6: .* limit of 4,096 inputs"),
    (edited("k: 1000", "k: m\n  m: 2*k"), "line 8: define.k is circular.*k → m → k"),
    (edited("k: 1000", "x: 1"), "line 8: define.x reuses a name"),
    (edited("omega:", "t:"), "line 6: .* t is the time"),
    (edited("omega:", "my rate:"), "line 6: .* not a valid name"),
    (edited("2 + y", "2 + t"), 'line 12: initial uses "t"'),
    (CLEAN + "conservative: maybe\n", "line 13: conservative must be true or false"),
    (edited("time: 1", "time: [0, 1]"), "line 1: time is the final time alone"),
    (CLEAN + "norm: L2\n", 'line 13: .* "norm: 2"'),
    (CLEAN + "norm: 0.5\n", "line 13: norm must be a number p ≥ 1"),
    (edited("  y: omega", "\ty: omega"), "line 11: this is not valid YAML.* Indent with spaces"),
    (edited("[-1, 1]", "[-1, 1"), "not valid YAML.*from line 3"),
    (edited("k: 1000", "k: !!python/name:math.pi ''"), "line 8: remove the YAML tag"),
    (CLEAN.encode() + b"title: caf\xe9\n", "Save it as UTF-8"),
    (CLEAN + r'title: "\UFFFFFFFF"', "line 13: this is not valid YAML"),
    ("# Nothing yet\n", "the file is empty"),
    ("- 1\n", "must hold entries"),
]


@pytest.mark.parametrize(("content", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_a_fault_is_named_with_its_file_and_line(load, content, message):
    with pytest.raises(InputError, match=rf"river\.yaml.*{message}"):
        load(content)


LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))
EXCESSIVE = {
    "bytes": CLEAN + "#" * 10**6,
    "levels of nesting": "time: " + "[" * 10**5,
    "nesting": "time: &loop [*loop]",
    "values": LAUGHS,
    "characters": f"title: &long {'x' * 10**5}\ntime: [{'*long, ' * 10}]",
    "operations": CLEAN + "source: sum(sum(x, k, 1, 1e6), j, 1, 1e3)",
}


@pytest.mark.parametrize("unit", EXCESSIVE)
def test_a_file_past_a_limit_is_refused(load, unit):
    with pytest.raises(InputError, match=f"(limit of|at most) .*{unit}"):
        load(EXCESSIVE[unit])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    start=st.integers(0, len(CLEAN)),
    length=st.integers(0, 12),
    text=st.text(max_size=4) | st.text(" \n:-,[]{}&*!?|>'\"\\#%xU01", max_size=8),
)
def test_a_damaged_file_loads_or_gets_our_own_error(tmp_path_factory, start, length, text):
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_bytes((CLEAN[:start] + text + CLEAN[start + length :]).encode())
    with suppress(InputError):
        load_problem(path)


def test_a_parameter_with_equal_bounds_is_an_input_that_formulas_see_as_a_constant(load):
    problem = load(edited("[0.001, pi]", "[2, 2]"))
    assert problem.inputs == ("t", "x", "y", "omega")
    assert problem.velocity[1] is 2 * variable(1)


def test_a_definition_is_taken_at_time_zero_in_the_initial_data():
    document = {"time": 1, "space": {"x": [0, 1]}, "define": {"foot": "x - t"}, "velocity": {"x": 1}}
    assert Problem.from_dict(document | {"initial": "foot"}).initial is variable(1)


def test_a_title_keeps_its_symbols_and_loses_control_characters(load):
    assert load(CLEAN + r'title: "=a | $b$\e[red]\ud800"').title == "=a | $b$ [red]"


def test_a_dictionary_may_hold_numpy_values():
    document = {"time": np.float64(0.1), "space": {"x": np.array([0, 1])}, "velocity": {"x": np.int64(2)}}
    problem = Problem.from_dict(document | {"initial": 0, "conservative": True})
    assert essence(problem) == ((constant(2),), ZERO, ZERO, ZERO, [0, 0], [0.1, 1], True, None)


@pytest.mark.parametrize("count", [0, 1, 1000])
def test_a_setting_changes_the_number_of_parameters(count):
    problem = load_problem("random-field", {"D": count})
    assert used_inputs(*problem.velocity)[1:] == list(range(2, 2 + count))
    assert Problem.from_dict(problem.document).d == 2 + count


def test_a_bad_setting_is_blamed_and_not_the_file(load):
    with pytest.raises(InputError, match=r'cannot set "K".* Did you mean "k"'):
        load(CLEAN, {"K": 2})
    with pytest.raises(InputError, match=r"--set k: define\.k"):
        load(CLEAN, {"k": "2,5"})


@pytest.mark.parametrize("path", bundled_problems(), ids=lambda path: path.stem)
def test_the_document_survives_json(path):
    problem = load_problem(path.stem)
    again = Problem.from_dict(json.loads(json.dumps(problem.document)), problem.name)
    assert (essence(again), again.inputs, again.title) == (essence(problem), problem.inputs, problem.title)
    assert again.document == problem.document


def test_a_bundled_problem_never_stands_in_for_a_missing_file_of_the_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_problem("problems/rotation.yaml").name == "rotation"
    (tmp_path / "problems").mkdir()
    for spec in ("problems/rotation.yaml", "rotation.yaml", "rotaton"):
        with pytest.raises(InputError, match=r'no such file.* Did you mean "rotation"'):
            load_problem(spec)


def test_a_file_named_without_its_ending_is_suggested(load, tmp_path, monkeypatch):
    load(CLEAN)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r'Did you mean "river\.yaml"'):
        load_problem("river")


def test_loading_imports_neither_numba_nor_scipy():
    script = (
        "import sys; from transportnn.problem.reading import load_problem; load_problem('rotation'); "
        "sys.exit('numba' in sys.modules or 'scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
