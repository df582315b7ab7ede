"""Growing an expansion until it meets a goal in a weighted sup norm, on the best of several splits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.compact.lowrank import Expansion, Tables, sweep

MOST_UNKNOWNS = 1500
"""In one least-squares problem. Its cost grows with the cube of this."""

_ROWS_PER_UNKNOWN = 12
_MOST_ROUNDS = 120
_POLISH_ROUNDS = 6
_PATIENCE = 8  # Rounds in which the error must fall by a quarter.

Split = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class Target:
    """Values to be matched at sample points, to an error of at most 1 after weighting."""

    values: Array
    weights: Array
    priority: Array
    """The order in which samples join the least-squares problem."""


class _Fit:
    """One split's expansion as it grows."""

    def __init__(self, target: Target, tables: Tables, split: Split) -> None:
        self.target, self.tables = target, tables
        self.expansion = Expansion.zero(*split)
        self.best: Expansion | None = None
        self.hard = np.empty(0, dtype=int)
        self.emphasis = np.ones(len(target.values))
        self.errors = [max(1.0, float(target.weights.max() * np.ptp(target.values)) / 2)]
        self.per_square = 8 + 2 * math.log(max(self.errors[0], 1.0))
        self.worth = 0.0
        self.polished = 0
        self.thrift = 0.25

    def step(self) -> None:
        target, expansion = self.target, self.expansion
        count = len(target.values) // 8 + _ROWS_PER_UNKNOWN * expansion.unknowns
        rows = np.union1d(target.priority[:count], self.hard)
        # While the error is large, so is the region in which it matters.
        stage = max(1.0, min(self.errors) / 5)
        importance = stage / (1 / target.weights + (stage - 1) / target.weights.max())
        weights = importance[rows] * np.sqrt(self.emphasis[rows] / self.emphasis[rows].sum())
        worth = self.worth or 1e-4 * self.errors[0] ** 2
        grow = self.errors[-1] > 1
        expansion = self.expansion = sweep(
            expansion, self.tables, rows, target.values[rows], weights, worth, grow
        )
        errors = np.abs(importance * (expansion.values(self.tables, len(target.values)) - target.values))
        error, size = float(errors.max()), expansion.weights(self.per_square)
        self.errors.append(error)
        if (target.weights * errors / importance).max() <= 1 and (
            self.best is None or size < self.best.weights(self.per_square)
        ):
            self.best = expansion
        self.polished += self.best is not None
        # Lawson's reweighting, damped, moves least squares towards the least maximum.
        mean_square = float(np.average(errors[rows] ** 2, weights=self.emphasis[rows])) + 1e-300
        self.emphasis = self.emphasis**0.6 * np.minimum(0.4 + errors / math.sqrt(mean_square), 6.0)
        worst = np.argpartition(-errors, min(count // 16, len(errors) - 1))[: count // 16]
        self.hard = np.concatenate([worst, self.hard])[: count // 2]
        # A weight typically removes 6 / size of the squared error. Asking less of it makes the fit grow.
        typical = 6 * mean_square / (size + 50)
        if error > 0.8 * min(self.errors[:-1]) and self.best is None and error < 4:
            self.thrift /= 1.6
        if self.best is None:
            self.worth = max(0.1 * typical, self.thrift / (size + 60))
        else:
            change = min(5.0, max(0.4, (0.95 / max(error, 1e-9)) ** 2.5))
            self.worth = min(self.worth * change, 20 / (size + 50))
        # Even a useless term removes a share of about 1 / rows, by chance.
        shares = (weights * errors[rows] / importance[rows]) ** 2 + 1e-300
        self.worth = max(self.worth, self.thrift * float((shares**2).sum() / shares.sum()))
        self.rms = mean_square**0.5

    @property
    def forecast(self) -> float:
        """The weights that it will have at its goal."""
        if self.best is not None:
            return self.best.weights(self.per_square)
        gained = max(0.3, math.log(3 * self.errors[0] / min(self.errors[1:])))
        return (20 + self.expansion.weights(self.per_square)) * (math.log(3 * self.errors[0]) / gained) ** 1.5

    @property
    def is_stuck(self) -> bool:
        stalled = len(self.errors) > _PATIENCE and min(self.errors) > 0.75 * min(self.errors[:-_PATIENCE])
        return self.best is None and (stalled or self.expansion.unknowns > MOST_UNKNOWNS)


def fit(
    target: Target, choices: Sequence[tuple[Tables, Split]], ceiling: float
) -> tuple[Expansion, int] | None:
    """The cheapest expansion that meets the target and which choice it is, if under ``ceiling`` weights."""
    fits = [_Fit(target, *choice) for choice in choices]
    running = list(fits)
    for round_ in range(_MOST_ROUNDS):
        # Larger problems get less polish, since each round is dear and gains the same few per cent.
        active = [
            one for one in running if one.polished <= _POLISH_ROUNDS // (1 + one.expansion.unknowns // 400)
        ]
        if not active:
            break
        for one in active:
            one.step()
        running = sorted((one for one in running if not one.is_stuck), key=lambda one: one.forecast)
        if running and round_ >= 2:
            lead = running[0]
            slack = 1 + 2 / (round_ + lead.expansion.unknowns / 15) if lead.expansion.unknowns < 200 else 1
            running = [one for one in running if one.forecast <= slack * lead.forecast]
            if lead.best is None and lead.forecast > ceiling * (1 + 4 / round_):
                return None
    done = [one for one in fits if one.best is not None]
    winner = min(done, key=lambda one: one.forecast, default=None)
    return None if winner is None or winner.best is None else (winner.best, fits.index(winner))
