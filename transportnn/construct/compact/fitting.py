"""Growing an expansion until it meets a goal in a weighted sup norm, on the best of several splits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array, largest
from transportnn.construct.compact.alternating import compressed, sweep
from transportnn.construct.compact.lowrank import Expansion, Tables

_WORK_PER_WEIGHT = 6e6  # For each weight that an expansion promises to save.
_CLEAR_WIN = 2.5  # A fit that promises to be so many times smaller is judged only by the work ahead.
_MOST_ROUNDS = 150
_POLISH_ROUNDS = 5  # After the goal is first met, to find a smaller expansion that meets it too.
_NEAR_MISS, _MISS_EXPONENT = 1.6, 0.4
_ROTATE_ABOVE = 3.0  # Nearer the goal, rotating the terms would undo their sparsity.
_PATIENCE = 14  # Rounds in which the error must fall by a quarter.
_MEMORY, _PUSH = 0.8, 0.4  # Exponents of the old weight and of the error in Lawson's reweighting.


@dataclass(frozen=True, eq=False)
class Target:
    """Values to be matched at sample points, to an error of at most 1 after weighting."""

    values: Array
    weights: Array
    priority: Array
    """The order in which samples join the least-squares problem."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """An expansion that meets its target."""

    expansion: Expansion
    weights: float
    choice: int


def fit(
    target: Target, starts: Sequence[tuple[Tables, Expansion]], ceiling: float, most_work: float
) -> Fitted | None:
    """The cheapest expansion that grows from any of ``starts``, unless all head for over ``ceiling`` weights.

    They grow side by side, and those that fall behind are dropped.
    """
    running = fits = [_Fit(target, *start, choice) for choice, start in enumerate(starts)]
    for round_ in range(_MOST_ROUNDS):
        active = [one for one in running if not one.is_finished]
        if not active:
            break
        for one in active:
            one.step()
        start = max(one.history[1] for one in fits)
        running = sorted((one for one in running if not one.is_stuck), key=lambda one: one.forecast(start))
        if running and round_ >= 2:
            lead = running[0]
            forecast, unknowns = lead.forecast(start), lead.expansion.unknowns
            slack = 1 + 2 / (round_ + unknowns / 15) * (unknowns < 150)
            # A forecast flatters an expansion that has hardly begun, so the most accurate one stays too.
            closest = min(running, key=lambda one: min(one.history)) if min(lead.history) > 10 else lead
            running = [one for one in running if one is closest or one.forecast(start) <= slack * forecast]
            ahead = (
                0 if lead.best else 3 * lead.rows_per_unknown * (unknowns * forecast / (lead.size + 50)) ** 3
            )
            too_large = not lead.best and forecast > ceiling * (1 + 2 / round_)
            caution = min(1.5, min(lead.history) ** 0.1)  # A forecast from far away is mostly too low.
            budget = _WORK_PER_WEIGHT * (1500 + max(0, ceiling - caution * forecast))
            spent = sum(one.work for one in fits)
            sunk = 0 if _CLEAR_WIN * caution * forecast < ceiling else spent
            if too_large or sunk + ahead > budget or spent + ahead > most_work:
                break
    return min((one.best for one in fits if one.best), key=lambda best: best.weights, default=None)


class _Fit:
    """One expansion as it grows."""

    def __init__(self, target: Target, tables: Tables, expansion: Expansion, choice: int) -> None:
        self.target, self.tables, self.expansion, self.choice = target, tables, expansion, choice
        self.scale = max(1.0, float(target.weights.max() * np.ptp(target.values)) / 2)
        self.variables = len({*expansion.first.axes, *expansion.second.axes})
        self.rows_per_unknown = min(14, 3 + 2 * self.variables)
        self.history = [self.scale]
        self.best: Fitted | None = None
        self.hard = np.empty(0, dtype=int)
        self.emphasis = np.ones(len(target.values))
        self.worth, self.thrift = 1e-4 * self.scale**2, 0.25
        self.polish, self.work, self.near_miss = _POLISH_ROUNDS, 0, _NEAR_MISS
        if expansion.first.coefficients[:, 0].any():  # It has been fitted before, and needs only mending.
            self.history, self.polish, self.near_miss = [5.0], 1, 1.1
            self._review(target.weights)
            self.polish *= self.best is None
            self.worth = self.thrift / (2 * self.size + 60)

    @property
    def size(self) -> float:
        return self.expansion.weights(per_square=8 + 2 * math.log(self.scale))

    @property
    def rows(self) -> Array:
        count = len(self.target.values) // 10 + self.rows_per_unknown * self.expansion.unknowns
        chosen = np.zeros(len(self.target.values), dtype=bool)
        chosen[self.target.priority[:count]] = chosen[self.hard] = True
        return np.flatnonzero(chosen)

    def forecast(self, start: float) -> float:
        """Its weights at the goal, if they grow as a power of the digits gained since the error ``start``."""
        if self.best:
            return self.best.weights
        digits = math.log(4 * max(start, 1.0))
        return (50 + self.size) * (digits / max(1.0, digits - math.log(max(1.0, min(self.history))))) ** (
            1 + self.variables / 5
        )

    @property
    def is_finished(self) -> bool:
        return self.best is not None and self.polish <= 0

    @property
    def is_stuck(self) -> bool:
        stalled = min(self.history) > 0.75 * min(self.history[:-_PATIENCE], default=math.inf)
        return self.best is None and stalled

    def step(self) -> None:
        """One sweep of least squares, and the choice of how thrifty the next is to be."""
        target, rows = self.target, self.rows
        # While the error is large, so is the region in which it matters.
        stage = max(1.0, min(self.history) / 5)
        importance = stage / (1 / target.weights + (stage - 1) / target.weights.max())
        emphasis = self.emphasis[rows] / self.emphasis[rows].sum()
        weights, grow = importance[rows] * np.sqrt(emphasis), self.history[-1] > 1
        if self.history[-1] > _ROTATE_ABOVE:
            self.expansion = compressed(self.expansion, self.tables, rows, weights, self.worth)
        self.work += len(rows) * (self.expansion.unknowns + 200) ** 2
        self.expansion = sweep(
            self.expansion, self.tables, rows, target.values[rows], weights, self.worth, grow
        )
        before = self.best.weights if self.best else math.inf
        squared = float(emphasis @ self._review(importance)[rows] ** 2) + 1e-30
        error, size = self.history[-1], self.size + 50
        if self.best:
            if self.best.weights > 0.96 * before:  # Rounds are dear for large expansions.
                self.polish -= 1 + self.expansion.unknowns // 200
            self.worth = min(self.worth * min(5.0, max(0.4, (0.95 / max(error, 1e-9)) ** 2.5)), 20 / size)
        else:
            stalled = error > 0.8 * min(self.history[:-1])
            self.thrift = (
                self.thrift / 1.5 if stalled else self.thrift if error < 4 else min(0.25, 2 * self.thrift)
            )
            # A typical weight removes 6 / size of the squared error. Asking for less makes it grow.
            self.worth = 2 * self.thrift * max(squared, 1.0) / size
        effective_rows = np.sum(weights**2) ** 2 / np.sum(weights**4)
        # Even a useless term removes about one row's share of the error, by chance.
        self.worth = max(self.worth, 6 * self.thrift * squared / effective_rows)

    def _review(self, importance: Array) -> Array:
        """The weighted errors on all samples. The worst join the rows, and all rows are weighted anew."""
        target, rows = self.target, self.rows
        gaps = np.abs(self.expansion.values(self.tables, len(target.values)) - target.values)
        errors = importance * gaps
        self.history.append(float(errors.max()))
        # The goal is a share of a budget. A near miss is cheaper to make up for in the gates than here.
        miss = max(1.0, float((target.weights * gaps).max()))
        charged = self.size * miss**_MISS_EXPONENT
        if miss <= self.near_miss and (self.best is None or charged < self.best.weights):
            self.best = Fitted(self.expansion, charged, self.choice)
        # Lawson's reweighting, damped, moves least squares towards the least maximum.
        typical = math.sqrt(np.average(errors[rows] ** 2, weights=self.emphasis[rows])) + 1e-300
        self.emphasis = self.emphasis**_MEMORY * np.minimum(0.4 + errors / typical, 6.0) ** _PUSH
        self.hard = np.concatenate([largest(errors, len(rows) // 16), self.hard])[: len(rows) // 3]
        return errors
