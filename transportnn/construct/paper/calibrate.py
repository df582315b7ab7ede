"""The smallest ``N`` at which a part meets its budget, by measurement.

The proofs' own choice of ``N`` would make the theorem's slope true by definition.
"""

from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate, takewhile

import numpy as np

from transportnn.construct.paper.part import Part
from transportnn.construct.paper.search import Peaks, revisit, search
from transportnn.errors import LimitError

MOST_COUNT = 2**34
"""Beyond it, float64 no longer resolves a point's place within a cell to five digits."""

STEPS = tuple(
    takewhile(lambda n: n <= MOST_COUNT, accumulate(range(999), lambda n, _: n + max(1, n // 16), initial=1))
)
"""The values that ``N`` takes: all up to 32, then about 6% apart, which is as finely as a search can tell."""

_SAFETY = 0.9  # Of the budget: room for a worse point than the search found.
_FIRST_STEP = STEPS.index(8)
_LONGEST_LEAP = 46  # Steps, or a factor of 16. Peaks found at one N say little about a far larger one.


def next_step(count: int) -> int:
    """The value of ``N`` after ``count``."""
    return STEPS[min(STEPS.index(count) + 1, len(STEPS) - 1)]


def calibrate(make: Callable[[int], Part], rng: np.random.Generator) -> tuple[Part, Peaks]:
    """The smallest part ``make(N)`` that meets its budget, and its errors at points that did not choose it.

    If the error stops falling above the budget, the result is the part at which it stopped.
    """
    failing, peaks = -1, None
    while True:
        part, found = _smallest(make, failing, peaks, rng)
        peaks = search(part, rng, found)
        if peaks.error <= part.budget or found.error > _SAFETY * part.budget or part.count == STEPS[-1]:
            return part, peaks
        failing = STEPS.index(part.count)


def _smallest(
    make: Callable[[int], Part], failing: int, peaks: Peaks | None, rng: np.random.Generator
) -> tuple[Part, Peaks]:
    """Close in on the first step above ``failing`` that passes, predicting it from the part's order."""
    tried: dict[int, Peaks] = {}
    passing, step, misses = len(STEPS), _FIRST_STEP if peaks is None else failing + 1, 0
    leapt, best = False, None
    while passing > failing + 1:
        part = make(STEPS[step])
        goal = _SAFETY * part.budget
        peaks = tried[step] = _trial(part, peaks, np.inf if leapt else goal, rng)
        if peaks.error <= goal:
            passing, best = step, (part, peaks)
        else:
            failing, misses = step, misses + 1
        wanted = bisect_left(STEPS, STEPS[step] * (peaks.error / goal) ** (1 / part.order))
        if best is None:  # Strides that lengthen bring the search to an end even if the order is lost.
            wanted = max(wanted, step + 2 ** max(0, misses - 6))
        leapt = wanted > step + _LONGEST_LEAP
        step = min(max(min(wanted, step + _LONGEST_LEAP), failing + 1), passing - 1)
    return best or _stalled(make, tried)


def _trial(part: Part, earlier: Peaks | None, enough: float, rng: np.random.Generator) -> Peaks:
    """Search for the largest error, unless the earlier peaks show one above ``enough`` already."""
    if earlier is None:
        return search(part, rng)
    known = revisit(part, earlier)
    if known.error > enough:
        return known
    return max(search(part, rng, known), known, key=lambda peaks: peaks.error)


def _stalled(make: Callable[[int], Part], tried: dict[int, Peaks]) -> tuple[Part, Peaks]:
    last = max(tried)
    first = min(step for step, peaks in tried.items() if peaks.error <= 2 * tried[last].error)
    part = make(STEPS[first])
    if first >= last - _LONGEST_LEAP:
        raise LimitError(
            f"{part.name} would need N above {MOST_COUNT:.1e}. Use a larger tolerance or another method."
        )
    return part, tried[first]
