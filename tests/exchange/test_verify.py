import numpy as np
import onnx
import onnx.parser
import pytest
from small_networks import DRIFT, drift_network

from transportnn.construct.build import build
from transportnn.errors import InputError
from transportnn.exchange.encoding import encode
from transportnn.exchange.verify import load_function, verify
from transportnn.problem.problem import Problem
from transportnn.problem.reading import load_problem

EPS = 1e-3
PROBLEM = Problem.from_dict(DRIFT)


def foreign_model(path, signature="(float[n, 3] p) => (float[n, 1] u)", last="Identity(sum)"):
    """Someone else's model of `DRIFT`. It takes the speed for 0.3, so its error is 1/30 at t = 1."""
    text = f"""
        <ir_version: 8, opset_import: ["" : 17]>
        foreign {signature} <float[3, 1] foot = {{-0.3, 1, 0}}, float[3, 1] level = {{0, 0, 0.001}}> {{
            start = MatMul(p, foot)
            ramp = Relu(start)
            offset = MatMul(p, level)
            sum = Add(ramp, offset)
            u = {last}
        }}"""
    onnx.save(onnx.parser.parse_model(text), path)
    return path


@pytest.mark.parametrize("batch", ["n", "1000"])
def test_a_foreign_float32_model_gets_its_true_error(tmp_path, batch):
    path = foreign_model(tmp_path / "pinn.onnx", f"(float[{batch}, 3] p) => (float[{batch}, 1] u)")
    measurement = verify(PROBLEM, load_function(path, PROBLEM))
    assert measurement.error == pytest.approx(1 / 30, rel=1e-4)
    assert measurement.point[0] == pytest.approx(1, abs=1e-3)


def test_values_that_are_not_finite_are_infinitely_wrong(tmp_path):
    path = foreign_model(tmp_path / "pinn.onnx", last="Sqrt(start)")
    assert verify(PROBLEM, load_function(path, PROBLEM)).error == np.inf


@pytest.mark.parametrize(
    ("signature", "last", "message"),
    [
        ("(float[n, 3] p) => (float[n, 3] u)", "Identity(p)", "one value for each"),
        ("(float[n, 3] p, float[n, 1] q) => (float[n, 1] u)", "Add(sum, q)", "must have one input"),
        ("(float[n, 3] p) => (float[n, 1] u)", "Unheard(sum)", "nor an ONNX model"),
    ],
)
def test_a_model_of_another_signature_is_refused(tmp_path, signature, last, message):
    with pytest.raises(InputError, match=rf"pinn\.onnx: .*{message}"):
        verify(PROBLEM, load_function(foreign_model(tmp_path / "pinn.onnx", signature, last), PROBLEM))


@pytest.mark.parametrize("name", ["drift.npz", "drift.onnx"])
def test_inputs_of_another_number_or_order_are_refused(tmp_path, name):
    drift_network().save(tmp_path / "drift.npz")
    (tmp_path / "drift.onnx").write_bytes(encode(drift_network()))
    with pytest.raises(InputError, match=r"takes 3 inputs, but .* has 4: t, x, y, omega"):
        load_function(tmp_path / name, load_problem("rotation"))
    swapped = {"space": {"c": [0, 1]}, "parameters": {"x": [0, 1]}, "velocity": {"c": 0}}
    with pytest.raises(InputError, match="in the order t, x, c"):
        load_function(tmp_path / name, Problem.from_dict(DRIFT | swapped))


@pytest.fixture(scope="module")
def rotation():
    problem = load_problem("rotation")
    return problem, build(problem, EPS).network


def with_bump(network, centre, half_width):
    """The exported network plus a pyramid of height 10 ε, which is zero outside its own small box."""
    model = onnx.load_from_string(encode(network))
    for name, value in {"centre": centre, "radius": half_width, "unit": 1.0, "height": 10 * EPS}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(value), name))
    steps = [
        "away = Sub(points, centre)",
        "distance = Abs(away)",
        "relative = Div(distance, radius)",
        "furthest = ReduceMax<axes = [1]>(relative)",
        "rise = Sub(unit, furthest)",
        "pyramid = Relu(rise)",
        "bump = Mul(pyramid, height)",
        "spoilt = Add(u, bump)",
    ]
    model.graph.node.extend(map(onnx.parser.parse_node, steps))
    model.graph.output[0].name = "spoilt"
    return model


@pytest.mark.parametrize("place", [(0.37, 0.81, 0.14, 0.58), (0.95, 0.05, 0.52, 0.05)])
def test_a_bump_a_tenth_of_the_box_wide_is_found(tmp_path, rotation, place):
    problem, network = rotation
    width = problem.upper - problem.lower
    centre = problem.lower + np.array(place) * width
    onnx.save(with_bump(network, centre, width / 20), tmp_path / "spoilt.onnx")
    measurement = verify(problem, load_function(tmp_path / "spoilt.onnx", problem), EPS)
    assert 8.5 * EPS < measurement.error <= 11 * EPS
    assert (np.abs(measurement.point - centre) < width / 20).all()
