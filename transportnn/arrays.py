"""Names for the array types that pass between modules."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function: TypeAlias = Callable[[Array], Array]
"""Maps points of shape ``(m, d)`` to values of shape ``(m,)``."""


def largest(values: Array, count: int) -> Array:
    """The places of the ``count`` largest values, largest first, in the same order on every processor.

    NumPy's quick sorts order ties differently with each set of vector instructions.
    """
    count = min(count, len(values))
    least = np.partition(values, -count)[-count] if count else np.inf
    places = np.flatnonzero(values >= least)
    return places[np.argsort(-values[places], kind="stable")[:count]]
