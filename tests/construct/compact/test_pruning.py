"""Backward elimination gives the least-squares solution on the columns that it keeps."""

import numpy as np
import pytest

from transportnn.construct.compact.pruning import prune


@pytest.mark.parametrize(("price", "kept"), [(0.0, [0, 1, 4, 5]), (100.0, [0, 1])])
def test_terms_go_when_they_are_not_worth_their_cost(price, kept):
    columns = np.random.default_rng(0).standard_normal((400, 6))
    target = columns @ [5, -3, 0.01, 0.001, 0.2, 0.2]  # Dropping a coefficient c adds about 400 c².
    solution = np.linalg.lstsq(columns, target)[0]
    groups = np.array([[0, 0, 0, 0, 1, 1], [1, 1, 0, 0, 0, 0]], dtype=bool)
    prune(solution, np.linalg.inv(columns.T @ columns), np.ones(6), groups, np.full(2, price), 1.0)
    assert np.flatnonzero(solution).tolist() == kept
    assert solution[kept] == pytest.approx(np.linalg.lstsq(columns[:, kept], target)[0])
