"""The order at which a use of Theorem 2.6 converges in ``N``, measured on a ladder of its own.

The calibrated ``N`` can be too small to show the order, so the ladder goes on until round-off.
"""

import math
from typing import Any

import numpy as np

from transportnn.construct.paper.parts import ROUND_OFF, smooth_part
from transportnn.construct.paper.search import search
from transportnn.construct.paper.target import Target

_RUNGS = (2, 4, 8, 16, 32, 64, 128, 512, 2048, 2**14, 2**17)
_FEWEST_RUNGS = 3  # With fewer, the patches that the faces clip outnumber the others.
_FLOOR = 1e-10  # Of the function's range: about the worst that the solver does at its tightest.
_CLEAN = (
    1e-8  # Of the range. A fit can amplify the solver's error a hundredfold, so go lower only if need be.
)
_CLEARANCE = 4  # A rung counts if its error is this far above what the products and the solver were allowed.


def climb_ladder(target: Target, rng: np.random.Generator) -> dict[str, Any]:
    """The errors on the ladder, and the ``order`` between its finest two rungs, if enough clear round-off.

    A target is ``exact`` if it is a polynomial that even the coarsest network reproduces.
    """
    floor = max(_FLOOR * target.spread, ROUND_OFF * target.bound, np.finfo(float).tiny ** 0.5)
    errors: dict[int, float] = {}
    peaks, finest = None, 0
    for cells in _RUNGS:
        enough = len(errors) >= _FEWEST_RUNGS
        if enough and errors[finest] * (finest / cells) ** target.order < _CLEAN * target.spread:
            break
        found = search(smooth_part(target, floor, cells), rng, peaks)
        if found.error <= _CLEARANCE * floor:
            break
        errors[cells], peaks, finest = found.error, found, cells
    order = None
    if len(errors) >= _FEWEST_RUNGS:
        coarser = list(errors)[-2]  # Search it again: a peak found only late would pass for a lower order.
        errors[coarser] = max(errors[coarser], search(smooth_part(target, floor, coarser), rng, peaks).error)
        order = math.log(errors[coarser] / errors[finest], finest / coarser)
    ladder = [{"N": cells, "error": error} for cells, error in errors.items()]
    return {
        "part": target.name,
        "nominal": target.order,
        "order": order,
        "exact": not errors,
        "ladder": ladder,
    }
