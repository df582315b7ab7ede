"""How hot loops are compiled: once for all problems, and cached on disk."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile ``function`` on first use. It releases the GIL, and divides by zero as NumPy does."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Numba has nowhere to write: a read-only install with no home.
        return numba.njit(**options)(function)
