"""Networks that need no construction, for the tests of files, points and export."""

from itertools import pairwise

import numpy as np

from transportnn.network.network import Network

DRIFT = {
    "time": 1,
    "space": {"x": [-2, 2]},
    "parameters": {"c": [0, 2000]},
    "velocity": {"x": "1/3"},
    "initial": "max(0, x) + c/1000",
}


def from_dense(layer_sizes, matrix, bias, meta=None):
    rows, columns = np.nonzero(matrix)
    indptr = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return Network(np.array(layer_sizes), matrix[rows, columns], columns, indptr, bias, meta or {})


def drift_solution(t, x, c):
    return np.maximum(0, x - t / 3) + c / 1000


def drift_network(eps=1e-3, offset=0.0):
    """The exact solution of `DRIFT`, plus ``offset``."""
    meta = {
        "inputs": ["t", "x", "c"],
        "ranges": [[0.0, 1.0], [-2.0, 2.0], [0.0, 2000.0]],
        "eps": eps,
        "error": offset,
        "document": DRIFT,
    }
    matrix = np.array([[-1 / 3, 1, 0, 0], [0, 0, 1e-3, 1]])
    return from_dense([3, 1, 1], matrix, np.array([0.0, offset]), meta)


def random_network(layer_sizes, seed):
    """Skip connections, with rows of every length from empty to full and neurons that nothing reads."""
    rng = np.random.default_rng(seed)
    ends = np.cumsum(layer_sizes)
    matrix = np.zeros((ends[-1] - ends[0], ends[-1]))
    for start, stop in pairwise(ends):
        for row in matrix[start - ends[0] : stop - ends[0]]:
            used = np.flatnonzero(rng.random(start) < (rng.random() ** 3 if stop < ends[-1] else 0.7))
            row[used] = rng.normal(size=len(used)) / np.sqrt(len(used) or 1)
    return from_dense(layer_sizes, matrix, rng.normal(size=len(matrix)))
