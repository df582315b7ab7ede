"""Names for the array types that pass between modules."""

from collections.abc import Callable
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function: TypeAlias = Callable[[Array], Array]
"""Maps points of shape ``(m, d)`` to values of shape ``(m,)``."""
