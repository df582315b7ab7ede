"""Backward elimination in a linear least-squares problem."""

import numpy as np

from transportnn.arrays import Array
from transportnn.kernels import kernel


@kernel
def prune(solution: Array, inverse: Array, costs: Array, groups: Array, prices: Array, worth: float) -> None:
    """Zero coefficients, and refit the rest, while that adds less than ``worth`` for each unit of cost.

    ``inverse`` is that of the normal matrix. Each coefficient has its cost. Each row of ``groups`` marks
    some coefficients, whose price is saved only when all of them go.
    """
    count = len(solution)
    # The current inverse is `inverse - updates.T @ updates`. A removed coefficient has a zero diagonal.
    updates, diagonal, done = np.empty((count, count)), np.empty(count), np.int64(0)
    for j in range(count):
        diagonal[j] = inverse[j, j]
    losses = np.empty(len(prices))
    for group in range(len(prices)):
        losses[group] = _loss(
            solution, inverse, updates[:0], diagonal, costs, groups[group], prices[group], worth
        )
    for _ in range(len(prices)):
        group = _least(losses, worth)
        if group < 0:
            break
        losses[group] = np.inf
        if (
            _loss(solution, inverse, updates[:done], diagonal, costs, groups[group], prices[group], worth)
            < worth
        ):
            for j in range(count):
                if groups[group, j] and diagonal[j] != 0:
                    done = _remove(solution, inverse, updates, diagonal, done, j)
    losses = np.empty(count)
    for _ in range(count):
        for j in range(count):
            losses[j] = solution[j] ** 2 / (diagonal[j] * costs[j]) if diagonal[j] > 0 else np.inf
        victim = _least(losses, worth)
        if victim < 0:
            return
        done = _remove(solution, inverse, updates, diagonal, done, victim)


@kernel
def _least(losses: Array, ceiling: float) -> int:
    """The place of the least loss below ``ceiling``, or -1."""
    place = -1
    for j in range(len(losses)):
        if losses[j] < ceiling:
            place, ceiling = j, losses[j]
    return place


@kernel
def _remove(solution: Array, inverse: Array, updates: Array, diagonal: Array, done: int, victim: int) -> int:
    """Hold one more coefficient at zero, and return how many are."""
    column = updates[done]
    for j in range(len(column)):
        column[j] = inverse[victim, j]
    for update in updates[:done]:
        share = update[victim]
        for j in range(len(column)):
            column[j] -= share * update[j]
    scale = 1 / np.sqrt(column[victim])
    step = solution[victim] * scale
    diagonal[victim] = 0.0
    for j in range(len(column)):
        column[j] *= scale
        solution[j] = solution[j] - step * column[j] if diagonal[j] != 0 else 0.0
        diagonal[j] = diagonal[j] - column[j] ** 2 if diagonal[j] != 0 else 0.0
    return done + 1


@kernel
def _loss(
    solution: Array,
    inverse: Array,
    updates: Array,
    diagonal: Array,
    costs: Array,
    group: Array,
    saving: float,
    worth: float,
) -> float:
    """What removing a group adds to the squared error for each unit of cost, if that is below ``worth``."""
    members, count = np.empty(len(group), np.int64), 0
    for j in range(len(group)):
        if group[j] and diagonal[j] != 0:
            members[count], count, saving = j, count + 1, saving + costs[j]
    # The loss is |L⁻¹ s|², with L the Cholesky factor of the group's block of the inverse.
    factor, solved, total = np.empty((count, count)), np.empty(count), 0.0
    for row in range(count):
        for column in range(row + 1):
            entry = inverse[members[row], members[column]]
            for update in updates:
                entry -= update[members[row]] * update[members[column]]
            for k in range(column):
                entry -= factor[row, k] * factor[column, k]
            factor[row, column] = np.sqrt(entry) if row == column else entry / factor[column, column]
        rest = solution[members[row]]
        for k in range(row):
            rest -= factor[row, k] * solved[k]
        solved[row] = rest / factor[row, row]
        total += solved[row] ** 2
        if not total < worth * saving:
            return np.inf
    return total / saving if count else np.inf
