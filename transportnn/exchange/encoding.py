"""A network as an ONNX model of fixed structure, with the network in its tables.

A runtime's time to load a graph grows almost with the square of its nodes, so no layer is a node. One
``Scan`` runs over blocks of points, and inside it another runs over the steps of `schedule`.
"""

import json
from string import Template

import numpy as np

from transportnn import __version__
from transportnn.arrays import Array
from transportnn.exchange.extra import require
from transportnn.exchange.schedule import Step, schedule
from transportnn.network.network import Network

_WORKING_SET = 2**19  # Numbers that a block keeps in use: 4 MB. A larger one ran no faster on the examples.
_FEWEST_LANES = 16  # Below this, a step's fixed cost outweighs its arithmetic.

# The opset is an old one, since runtimes refuse the newest. A row of `steps` is the start and end of
# the step's terms, the start and end of its neurons, and its fan-in.
_GRAPH = Template("""
<ir_version: 8, opset_import: ["" : 17]>
network ($real[batch, $d] points) => ($real[batch, 1] u)
<int64[1] zero = {0}, int64[1] one = {1}, int64[1] any = {-1}, int64[1] d = {$d},
 int64[1] most_lanes = {$lanes}, int64[1] spare_registers = {$spare}, int64[1] output = {$output}>
{
    count = Shape<end = 1>(points)
    at_least_one = Max(count, one)
    last = Sub(at_least_one, one)
    full_blocks = Div(last, most_lanes)
    blocks = Add(full_blocks, one)
    full_lanes = Div(last, blocks)
    lanes = Add(full_lanes, one)
    total = Mul(blocks, lanes)
    missing = Sub(total, count)
    row_padding = Concat<axis = 0>(zero, zero, missing, zero)
    padded = Pad(points, row_padding)
    block_shape = Concat<axis = 0>(blocks, lanes, d)
    blocked = Reshape(padded, block_shape)
    register_padding = Concat<axis = 0>(zero, zero, spare_registers, zero)
    values = Scan<num_scan_inputs = 1, body = each_block ($real[?, $d] block) => ($real[1, ?] block_values) {
        inputs = Transpose(block)
        start = Pad(inputs, register_padding)
        end = Scan<num_scan_inputs = 2, body = each_step
                ($real[?, ?] before, int64[5] step, $real floor) => ($real[?, ?] after) {
            first_term, end_term, first_neuron, end_neuron, fan_in = Split(step)
            source_shape = Concat<axis = 0>(any, fan_in)
            weight_shape = Concat<axis = 0>(any, one, fan_in)
            flat_sources = Slice(sources, first_term, end_term)
            flat_weights = Slice(weights, first_term, end_term)
            step_sources = Reshape(flat_sources, source_shape)
            step_weights = Reshape(flat_weights, weight_shape)
            step_bias = Slice(bias, first_neuron, end_neuron)
            step_targets = Slice(targets, first_neuron, end_neuron)
            terms = Gather(before, step_sources)
            stacked_sums = MatMul(step_weights, terms)
            sums = Squeeze(stacked_sums, one)
            affine = Add(sums, step_bias)
            neurons = Max(affine, floor)
            after = ScatterND(before, step_targets, neurons)
        }>(start, steps, floors)
        block_values = Gather(end, output)
    }>(blocked)
    column_shape = Concat<axis = 0>(any, one)
    column = Reshape(values, column_shape)
    u = Slice(column, zero, count)
}
""")


def encode(network: Network, *, float32: bool = False) -> bytes:
    """The ONNX file of ``network``. Each entry of its ``meta`` is a property whose value is JSON."""
    onnx = require("onnx")
    steps = schedule(network)
    d = int(network.layer_sizes[0])
    registers = max(d, *(int(step.targets.max()) + 1 for step in steps))
    in_use = 2 * registers + max(step.sources.size for step in steps)
    text = _GRAPH.substitute(
        real="float" if float32 else "double",
        d=d,
        lanes=max(_FEWEST_LANES, _WORKING_SET // in_use),
        spare=registers - d,
        output=steps[-1].targets[0],
    )
    model = require("onnx.parser").parse_model(text)
    for name, table in _tables(steps, np.float32 if float32 else np.float64).items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(table, name))
    model.producer_name, model.producer_version = "transportnn", __version__
    onnx.helper.set_model_props(model, {key: json.dumps(value) for key, value in network.meta.items()})
    return model.SerializeToString()


def _tables(steps: list[Step], real: type) -> dict[str, Array]:
    neurons, fan_in = np.array([step.sources.shape for step in steps], np.int64).T
    end_term, end_neuron = np.cumsum(neurons * fan_in), np.cumsum(neurons)
    bounds = [end_term - neurons * fan_in, end_term, end_neuron - neurons, end_neuron, fan_in]
    with np.errstate(over="ignore"):  # A weight beyond float32 shows in the error that is then measured.
        return {
            "steps": np.column_stack(bounds),
            "floors": np.array([0.0] * (len(steps) - 1) + [-np.inf], real),  # The last layer has no ReLU.
            "sources": np.concatenate([step.sources.ravel() for step in steps]).astype(np.int32),
            "weights": np.concatenate([step.weights.ravel() for step in steps]).astype(real),
            "bias": np.concatenate([step.bias for step in steps]).astype(real)[:, None],
            "targets": np.concatenate([step.targets for step in steps]).astype(np.int64)[:, None],
        }
