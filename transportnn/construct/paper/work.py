"""Counted work, in instructions of about a nanosecond. It sets how many points a search gets."""

from collections.abc import Callable
from typing import TypeAlias

from transportnn.errors import LimitError

Work: TypeAlias = Callable[[int, float], float]
"""The instructions to evaluate at so many points, with so many live Riemann terms at each."""

MOST_WORK = 1e8
"""For one point. The least that a run needs, about 1,500 points, then takes a few minutes."""


def affordable(work: Callable[[int], float], allowance: float, fewest: int, most: int) -> int:
    """About the most points whose ``work`` is within ``allowance``, but at least ``fewest``."""
    count = most
    while count > fewest and work(count) > allowance:
        count = max(fewest, count * 3 // 4)
    return count


def check_work(work: float, what: str) -> None:
    """Refuse ``what`` if it takes more than `MOST_WORK` for a point."""
    if work > MOST_WORK:
        raise LimitError(
            f"{what} would take {work:.1e} instructions for each point, and the limit is {MOST_WORK:.0e}. "
            "Use a larger tolerance or another method."
        )
