"""Fast evaluation of a network.

Points go through the whole network `BLOCK` at a time. A neuron's sum stays in vector registers
until it is complete, and its storage is reused after its last use, so the working set stays in cache.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from transportnn import cores
from transportnn.arrays import Array
from transportnn.kernels import kernel

if TYPE_CHECKING:
    from transportnn.network.network import Network

BLOCK = 64
_CACHE_LINE = 64
_WORK_PER_TASK = 20_000_000  # Weights times points: about half a millisecond, far above a thread's overhead.


class Evaluator:
    """A network with each neuron assigned to a slot of working storage."""

    def __init__(self, network: "Network") -> None:
        self.inputs, self.outputs = int(network.layer_sizes[0]), int(network.layer_sizes[-1])
        self.indptr = np.ascontiguousarray(network.indptr, dtype=np.int64)
        self.data = np.ascontiguousarray(network.data, dtype=float)
        self.bias = np.ascontiguousarray(network.bias, dtype=float)
        indices = np.ascontiguousarray(network.indices, dtype=np.int64)
        self.slots = _assign_slots(self.indptr, indices, self.inputs, self.outputs) * BLOCK
        self.sources = self.slots[indices]
        self.size = int(self.slots.max()) + BLOCK

    def __call__(self, points: Array) -> Array:
        values = np.empty((len(points), self.outputs))

        def run(rows: slice) -> None:
            memory = np.zeros(self.size + _CACHE_LINE // 8)
            aligned = memory[-memory.ctypes.data % _CACHE_LINE // 8 :]
            matrix = (self.indptr, self.sources, self.data, self.bias)
            _run(*matrix, self.slots, aligned, points[rows], values[rows])

        blocks = max(16, _WORK_PER_TASK // (BLOCK * (len(self.data) + len(self.slots))))
        cores.each(run, cores.chunks(len(points), blocks * BLOCK))
        return values


@kernel
def _assign_slots(indptr: Array, indices: Array, inputs: int, outputs: int) -> Array:
    rows = len(indptr) - 1
    last_use = np.full(inputs + rows, -1)
    for entry in range(len(indices)):
        last_use[indices[entry]] = entry
    slots = np.arange(inputs + rows)
    free = np.empty(inputs + rows, np.int64)
    spare, count = 0, inputs
    for row in range(rows):
        for entry in range(indptr[row], indptr[row + 1]):
            if last_use[indices[entry]] == entry:
                free[spare] = slots[indices[entry]]
                spare += 1
        if spare == 0:
            free[0] = count
            spare, count = 1, count + 1
        slots[inputs + row] = free[spare - 1]
        if last_use[inputs + row] >= 0 or row >= rows - outputs:
            spare -= 1
    return slots


def _neuron_code(
    typing: Any, memory: Any, sources: Any, data: Any, first: Any, last: Any, bias: Any, floor: Any, slot: Any
) -> Any:
    """For `BLOCK` lanes: ``memory[slot] = max(floor, bias + Σ data[j] * memory[sources[j]])``.

    Written as vector instructions, since a compiler would keep the running sum in memory.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        memory, sources, data = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:3], args[:3], strict=True)
        )
        first, last, bias, floor, slot = args[3:]
        vector = ir.VectorType(ir.DoubleType(), BLOCK)

        def spread(scalar: Any) -> Any:
            one = builder.insert_element(vector(ir.Undefined), scalar, ir.IntType(32)(0))
            return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), BLOCK)(None))

        def lanes(offset: Any) -> Any:
            return builder.bitcast(builder.gep(memory, [offset]), vector.as_pointer())

        total = cgutils.alloca_once_value(builder, spread(bias))
        with cgutils.for_range(builder, last, start=first) as loop:
            source = builder.load(lanes(builder.load(builder.gep(sources, [loop.index]))), align=8)
            weight = spread(builder.load(builder.gep(data, [loop.index])))
            term = builder.fmul(weight, source, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        value, floor = builder.load(total), spread(floor)
        builder.store(builder.select(builder.fcmp_ordered(">", floor, value), floor, value), lanes(slot), 8)

    return types.void(memory, sources, data, first, last, bias, floor, slot), generate


_neuron: Any = intrinsic(_neuron_code)


@kernel
def _run(
    indptr: Array,
    sources: Array,
    data: Array,
    bias: Array,
    slots: Array,
    memory: Array,
    points: Array,
    values: Array,
) -> None:
    inputs, outputs, rows = points.shape[1], values.shape[1], len(bias)
    for start in range(0, len(points), BLOCK):
        count = min(BLOCK, len(points) - start)
        for lane in range(count):
            for axis in range(inputs):
                memory[axis * BLOCK + lane] = points[start + lane, axis]
        for row in range(rows):
            floor = 0.0 if row < rows - outputs else -np.inf
            _neuron(
                memory, sources, data, indptr[row], indptr[row + 1], bias[row], floor, slots[inputs + row]
            )
        for output in range(outputs):
            slot = slots[len(slots) - outputs + output]
            for lane in range(count):
                values[start + lane, output] = memory[slot + lane]
