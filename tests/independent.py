"""A second evaluator, solver and search in plain NumPy and SciPy. It shares no code with transportnn."""

import json
from itertools import pairwise

import numpy as np
from scipy.integrate import solve_ivp
from scipy.sparse import csr_array
from scipy.stats import qmc

FUNCTIONS = vars(np) | {"min": np.minimum, "max": np.maximum, "atan": np.arctan}


class SavedNetwork:
    """Definition 2.1, straight from the file."""

    def __init__(self, path):
        with np.load(path, allow_pickle=False) as file:
            self.ends, self.bias = np.cumsum(file["layer_sizes"]), file["bias"]
            shape = (len(self.bias), self.ends[-1])
            matrix = csr_array((file["data"], file["indices"], file["indptr"]), shape=shape)
            self.meta = json.loads(str(file["meta"]))
        self.weights = np.count_nonzero(matrix.data) + np.count_nonzero(self.bias)
        self.lower, self.upper = np.array(self.meta["ranges"]).T
        # Only the columns of earlier layers are kept, so a weight that looks ahead would be missed.
        self.layers = [
            matrix[start - self.ends[0] : stop - self.ends[0], :start] for start, stop in pairwise(self.ends)
        ]

    def __call__(self, points):
        if len(points) > 2048:
            return np.concatenate([self(part) for part in np.array_split(points, len(points) // 1024)])
        neurons, d = np.empty((self.ends[-1], len(points))), self.ends[0]
        neurons[:d] = points.T
        for layer, (start, stop) in zip(self.layers, pairwise(self.ends), strict=True):
            sums = layer @ neurons[:start] + self.bias[start - d : stop - d, None]
            neurons[start:stop] = np.maximum(sums, 0)
        return sums[0]


def solution(document, points):
    """``u`` for a problem whose formulas are also Python, once ``^`` is ``**``."""
    space, count = list(document["space"]), len(points)
    t, parameters = (
        points[:, 0],
        dict(zip(document.get("parameters", ()), points.T[1 + len(space) :], strict=True)),
    )

    def value(formula, time, position):
        names = FUNCTIONS | parameters | {"t": time} | dict(zip(space, position, strict=True))
        for name, text in [*document.get("define", {}).items(), ("", formula)]:
            names[name] = eval(str(text).replace("^", "**"), names)
        return names[""] + np.zeros(count)

    def slopes(share, state):
        *position, decay, _ = state.reshape(-1, count)
        time, rate = t * (1 - share), 0
        for axis, name in enumerate(space if document.get("conservative") else ()):
            shift = 1e-5 * np.eye(len(space))[axis, :, None]
            ahead, behind = (value(document["velocity"][name], time, position + s) for s in (shift, -shift))
            rate += (ahead - behind) / 2e-5
        rows = [-value(document["velocity"][name], time, position) for name in space]
        rows.append(rate + value(document.get("damping", 0), time, position))
        rows.append(value(document.get("source", 0), time, position) * np.exp(-decay))
        return (t * np.array(rows)).ravel()

    start = np.concatenate([points.T[1 : 1 + len(space)].ravel(), np.zeros(2 * count)])
    end = solve_ivp(slopes, (0, 1), start, "DOP853", t_eval=[1], rtol=1e-10, atol=1e-10).y
    *foot, decay, gain = end.reshape(-1, count)
    return value(document["initial"], 0 * t, foot) * np.exp(-decay) + gain


def sup_error(document, network, power=14, rounds=24):
    """Sobol points, a third of them pushed onto the faces, then ever smaller steps from the worst."""
    rng, widths = np.random.default_rng(2024), network.upper - network.lower

    def errors(unit):
        points = network.lower + unit * widths
        return np.abs(network(points) - solution(document, points))

    unit = qmc.Sobol(len(widths), seed=rng).random_base2(power)
    unit[::3] = np.clip(2 * unit[::3] - 0.5, 0, 1)
    found = errors(unit)
    worst = np.argsort(-found)[:64]
    unit, found, rows = unit[worst], found[worst], np.arange(64)
    for step in np.geomspace(0.1, 1e-4, rounds):
        trials = np.clip(unit[:, None] + step * rng.standard_normal((64, 16, len(widths))), 0, 1)
        values = errors(trials.reshape(-1, len(widths))).reshape(64, 16)
        best = values.argmax(axis=1)
        better = values[rows, best] > found
        unit[better], found[better] = trials[rows, best][better], values[rows, best][better]
    return found.max()
