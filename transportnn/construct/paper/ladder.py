"""The order at which a use of Theorem 2.6 converges in ``N``, measured on a ladder of its own.

The calibrated ``N`` can be too small to show the order, so the ladder goes on until round-off.
"""

from typing import Any

import numpy as np

from transportnn.construct.paper.parts import ROUND_OFF, smooth_part
from transportnn.construct.paper.search import search
from transportnn.construct.paper.target import Target

_RUNGS = (2, 4, 8, 16, 32, 64, 128, 512, 2048, 2**14, 2**17)
_FITTED_RUNGS = 3  # The finest, which are nearest to the limit.
_FLOOR = 1e-10  # Of the function's range. Below it, the solver's error could bend the ladder.
_CLEARANCE = 4  # A rung counts if its error is this far above what the products and the solver were allowed.


def climb_ladder(target: Target, rng: np.random.Generator) -> dict[str, Any]:
    """The errors on the ladder, and the ``order`` of the finest ones, or ``None`` if too few clear round-off.

    A target is ``exact`` if it is a polynomial that even the coarsest network reproduces.
    """
    floor = max(_FLOOR * target.spread, ROUND_OFF * target.bound, np.finfo(float).tiny ** 0.5)
    rungs: list[tuple[int, float]] = []
    peaks = None
    for cells in _RUNGS:
        peaks = search(smooth_part(target, floor, cells), rng, peaks)
        if peaks.error <= _CLEARANCE * floor:
            break
        rungs.append((cells, peaks.error))
    order = None
    if len(rungs) >= _FITTED_RUNGS:
        sizes, errors = np.log(rungs[-_FITTED_RUNGS:]).T
        order = -float(np.polyfit(sizes, errors, 1)[0])
    ladder = [{"N": cells, "error": error} for cells, error in rungs]
    return {
        "part": target.name,
        "nominal": target.order,
        "order": order,
        "exact": not rungs,
        "ladder": ladder,
    }
