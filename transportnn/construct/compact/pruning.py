"""Backward elimination in a linear least-squares problem."""

from collections.abc import Sequence

import numpy as np

from transportnn.arrays import Array


def prune(
    solution: Array, inverse: Array, costs: Array, groups: Sequence[tuple[Array, float]], worth: float
) -> Array:
    """Zero coefficients, and refit the rest, while that adds less than ``worth`` for each unit of cost.

    ``inverse`` is that of the normal matrix. Each coefficient has its cost, and each of ``groups``
    has a further cost that is saved only when all its members go.
    """
    solution, diagonal = solution.copy(), inverse.diagonal().copy()
    alive = np.ones(len(solution), dtype=bool)
    updates = np.empty(
        (len(solution), len(solution))
    )  # The current inverse is inverse - updates.T @ updates.
    done = 0

    def remove(victim: int) -> None:
        nonlocal done
        column = inverse[victim] - updates[:done, victim] @ updates[:done]
        solution[:] -= column * (solution[victim] / column[victim])
        updates[done] = column / np.sqrt(column[victim])
        diagonal[:] -= updates[done] ** 2
        alive[victim], done = False, done + 1

    def loss(members: Array, cost: float) -> float:
        members = members[alive[members]]
        saving = cost + costs[members].sum()
        if not len(members) or (solution[members] ** 2 / diagonal[members]).max() >= worth * saving:
            return np.inf
        past = updates[:done, members]
        block = inverse[members[:, None], members] - past.T @ past
        return float(solution[members] @ np.linalg.solve(block, solution[members])) / saving

    losses = np.array([loss(*group) for group in groups])
    for index in np.argsort(losses, kind="stable")[: np.count_nonzero(losses < worth)]:
        members, cost = groups[index]
        if loss(members, cost) < worth:
            for member in members[alive[members]]:
                remove(member)
    while alive.any():
        losses = np.divide(solution**2, diagonal * costs, np.full(len(costs), np.inf), where=alive)
        if losses.min() >= worth:
            break
        remove(int(losses.argmin()))
    return solution * alive
