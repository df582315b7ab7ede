import json
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from small_networks import drift_network, from_dense, random_network

from transportnn.construct.build import build
from transportnn.errors import InputError, ToleranceError
from transportnn.exchange.encoding import encode
from transportnn.exchange.export import export
from transportnn.exchange.schedule import schedule
from transportnn.network.network import Network
from transportnn.problem.reading import load_problem


def run(model, points):
    return onnxruntime.InferenceSession(model).run(None, {"points": points})[0]


@pytest.mark.parametrize("layer_sizes", [[1, 1], [3, 40, 1, 25, 1], [50, 30, 1], [2, *[3] * 200, 1]], ids=len)
@pytest.mark.parametrize("count", [0, 1, 1237])
def test_the_runtime_agrees_with_our_evaluator_for_any_batch(layer_sizes, count):
    network = random_network(layer_sizes, seed=count)
    points = np.random.default_rng(0).normal(size=(count, layer_sizes[0]))
    np.testing.assert_allclose(run(encode(network), points), network.realise(points), atol=1e-11, strict=True)


@pytest.mark.parametrize("name", ["damped", "source", "slotted-disk"])
def test_the_runtime_agrees_with_our_evaluator_on_built_networks(name):
    problem = load_problem(name)
    network = build(problem, 1e-3).network
    points = np.random.default_rng(0).uniform(problem.lower, problem.upper, (2000, problem.d))
    np.testing.assert_allclose(run(encode(network), points)[:, 0], network(points), rtol=0, atol=1e-9)


def test_a_network_without_weights_exports():
    network = from_dense([2, 1], np.zeros((1, 2)), np.zeros(1))
    assert run(encode(network), np.ones((2, 2))).tolist() == [[0], [0]]


def test_the_model_is_standard_onnx_with_its_signature_and_metadata():
    model = onnx.load_from_string(encode(drift_network()))
    onnx.checker.check_model(model, full_check=True)
    assert [opset.domain for opset in model.opset_import] == [""]
    signature = [onnx.helper.printable_type(end.type) for end in (*model.graph.input, *model.graph.output)]
    assert signature == ["DOUBLE, batchx3", "DOUBLE, batchx1"]
    properties = {entry.key: json.loads(entry.value) for entry in model.metadata_props}
    assert properties == drift_network().meta


def test_the_file_is_proportional_to_the_weights_of_a_wide_layer_with_one_long_row():
    width = 20_000
    first, second = np.zeros(width, int), 1 + np.arange(width)
    indices = np.concatenate([first, second[:-1], second, second + width])
    indptr = np.concatenate([np.arange(2 * width), [3 * width - 1, 4 * width - 1]])
    network = Network(
        np.array([1, width, width, 1]), np.ones(len(indices)), indices, indptr, np.zeros(40_001)
    )
    model = encode(network)
    assert len(model) < 24 * network.weights
    assert run(model, np.ones((1, 1))).item() == 2 * width - 1


def test_a_chain_needs_one_register_however_deep_it_is():
    depth = 500
    network = from_dense([1] * (depth + 1), np.eye(depth), np.zeros(depth))
    assert {step.targets.item() for step in schedule(network)} == {1}


def test_float32_records_its_own_measured_error(tmp_path):
    error = export(drift_network(eps=1e-3), tmp_path / "drift.onnx", float32=True)
    assert 1e-8 < error < 1e-6  # Round-off in values up to 4, where float64 has none to speak of.
    session = onnxruntime.InferenceSession(tmp_path / "drift.onnx")
    assert session.get_inputs()[0].type == "tensor(float)"
    assert json.loads(session.get_modelmeta().custom_metadata_map["error"]) == error


def test_float32_is_refused_where_it_misses_the_tolerance(tmp_path):
    with pytest.raises(ToleranceError, match="float64"):
        export(drift_network(eps=1e-8), tmp_path / "drift.onnx", float32=True)
    assert not list(tmp_path.iterdir())


def test_float32_is_refused_where_it_cannot_be_measured(tmp_path):
    with pytest.raises(InputError, match="does not record its problem"):
        export(replace(drift_network(), meta={"eps": 0.1}), tmp_path / "drift.onnx", float32=True)


def test_without_the_extra_the_message_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match="pip install onnx onnxruntime"):
        encode(drift_network())
