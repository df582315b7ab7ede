"""Neurons under construction, and their assembly into a network with few weights.

Besides ReLUs there are *held* values: linear forms that are worth naming because they may be used
twice. Assembly writes a held value out at each use where that is cheaper. Otherwise it gets a neuron,
shifted so far from zero that the ReLU never acts, and the shift that it inherits usually saves its bias.
"""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from transportnn.network.network import Network

Form = dict[int, float]
"""An affine form: a coefficient for each neuron, and the constant under the key `ONE`."""
ONE = -1

_NEAREST, _FARTHEST = 0.75, 48.0  # Widths from a held range to zero: safe from clipping, then from round-off.
_CANCELLED = 4e-16  # A sum this small beside its terms is round-off, and is not worth a weight.


def combine(pairs: Iterable[tuple[float, Form]], offset: float = 0.0) -> Form:
    """``offset + Σ scale * form``."""
    total = {ONE: offset}
    for scale, form in pairs:
        _add(total, scale, form)
    return total


def _add(total: Form, scale: float, form: Form) -> None:
    for key, coefficient in form.items():
        term = scale * coefficient
        value = total.get(key, 0.0) + term
        if abs(value) > _CANCELLED * abs(term):
            total[key] = value
        else:
            total.pop(key, None)


def _length(form: Form) -> int:
    return len(form) - (ONE in form)


class Wiring:
    """Neurons in an order in which each uses only earlier ones. The first are the inputs."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.forms: list[Form] = [{} for _ in range(inputs)]
        self.held: dict[int, tuple[float, float]] = {}

    def relu(self, form: Form) -> Form:
        """``max(0, form)``."""
        if not _length(form):
            return {ONE: max(0.0, form.get(ONE, 0.0))}
        self.forms.append(form)
        return {len(self.forms) - 1: 1.0}

    def hold(self, form: Form, low: float, high: float) -> Form:
        """``form`` as one term. Its value must stay in, or near, ``[low, high]``."""
        if _length(form) < 2:
            return form
        self.held[len(self.forms)] = (low, high)
        return self.relu(form)

    def assemble(self, output: Form, *, sparsify: bool = True) -> Network:
        """The network that computes ``output``. Without ``sparsify`` it is a little larger."""
        last = len(self.forms)
        forms = {last: dict(output)}
        needed = set(output)
        for index in reversed(range(self.inputs, last)):
            if index in needed:
                forms[index] = dict(self.forms[index])
                needed.update(forms[index])
        forms = dict(reversed(forms.items()))
        if sparsify:
            _write_out(forms, self.held)
        return _network(self.inputs, _shifted(forms, self.held))


def _write_out(forms: dict[int, Form], held: dict[int, tuple[float, float]]) -> None:
    """Replace held values by their forms wherever that costs no weight, the best savings first."""
    users: dict[int, set[int]] = {index: set() for index in forms if index in held}
    for index, form in forms.items():
        for key in form.keys() & users.keys():
            users[key].add(index)
    for least_saving in (2, 1, 0):
        for index in list(users):
            form = forms[index]
            keys = form.keys() - {ONE}
            added = sum(len(keys.difference(forms[user])) for user in users[index])
            if len(keys) + len(users[index]) - added < least_saving:
                continue
            inner = keys & users.keys()
            for user in users.pop(index):
                _add(forms[user], forms[user].pop(index), form)
                for key in inner:
                    (users[key].add if key in forms[user] else users[key].discard)(user)
            for key in inner:
                users[key].remove(index)
            del forms[index]


def _shifted(forms: dict[int, Form], held: dict[int, tuple[float, float]]) -> dict[int, Form]:
    """Rewrite the forms for neurons that store ``sign * (value - zero)`` in place of a held value."""
    stored: dict[int, tuple[float, float]] = {}
    rows = {}
    for index, form in forms.items():
        row = dict(form)
        bias = row.pop(ONE, 0.0)
        size = abs(bias)
        for key in form:
            if key in stored:
                sign, zero = stored[key]
                bias += row[key] * zero
                size += abs(row[key] * zero)
                row[key] *= sign
        bias = bias if abs(bias) > _CANCELLED * size else 0.0
        if index in held:
            low, high = held[index]
            if _NEAREST * (high - low) <= max(low - bias, bias - high) <= _FARTHEST * (high - low):
                stored[index] = (1.0 if bias < low else -1.0, bias)
            else:  # Shifts of many sizes, so that those of two neurons seldom cancel in a third.
                stored[index] = (1.0, low - (high - low) * 1.5 * 6 ** (index * 0.618034 % 1))
            sign, zero = stored[index]
            row, bias = {key: sign * value for key, value in row.items()}, sign * (bias - zero)
        rows[index] = row | {ONE: bias}
    return rows


def _network(inputs: int, rows: dict[int, Form]) -> Network:
    """Put each neuron in the earliest layer that its sources allow. The last row is the output."""
    layer = dict.fromkeys(range(-1, inputs), 0)
    for index, row in rows.items():
        layer[index] = 1 + max(map(layer.__getitem__, row))
    layer[max(rows)] = max(layer[max(rows)], 1 + max(layer[index] for index in [ONE, *rows][:-1]))
    order = sorted(rows, key=layer.__getitem__)
    position = np.arange(max(rows) + 1)
    position[order] = inputs + np.arange(len(order))
    bias = np.array([rows[index].pop(ONE) for index in order])
    lengths = [len(rows[index]) for index in order]
    columns = position[np.fromiter(chain.from_iterable(rows[index] for index in order), np.int64)]
    data = np.fromiter(chain.from_iterable(rows[index].values() for index in order), float)
    entries = np.lexsort((columns, np.repeat(np.arange(len(order)), lengths)))
    sizes = np.bincount([0] * inputs + [layer[index] for index in order])
    return Network(sizes, data[entries], columns[entries], np.cumsum([0, *lengths]), bias)
