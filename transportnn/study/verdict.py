"""Whether a study bears a theorem out.

Finite data cannot prove or refute a bound with an unknown constant. A verdict judges one
construction over one range of ``ε``.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from transportnn.construct.paper.claim import Claim
from transportnn.study.fit import FEWEST_RUNS, Fit, fit_rate

PAPER_METHODS = ("paper", "direct")
"""The constructions that the theorems are about. No other can confirm one."""

SLOPE_SLACK = 0.1
"""``N`` and the sawtooth depth are whole numbers, which moves a slope over three decades by this much."""
ORDER_SLACK = 0.5
"""Halfway to the next lower order."""
DEPTH_SLACK = 0.1
"""For the slope of ``L / (ln(1/ε) + 1)``, which is 0 in the limit and 1 for terms in series."""


def judge(
    method: str,
    claim: Claim,
    runs: Sequence[Mapping[str, Any]],
    fit: Fit | None,
    orders: Sequence[Mapping[str, Any]] = (),
    *,
    limit: str | None = None,
) -> tuple[str, str]:
    """The verdict and its reason.

    ``runs`` are the finished runs, each with ``eps``, ``layers`` and ``error``, and with ``upper``
    where an ``L^p`` estimate allows for its sampling error. ``fit`` is that of the weights.
    ``limit`` is the message of a `LimitError` that stopped a run or the ladders.
    """
    for run in runs:
        error = run.get("upper") or run["error"]
        if not error <= run["eps"]:
            return "violated", f"At ε = {run['eps']:.3g} the measured error is {error:.3g}."
    if method not in PAPER_METHODS:
        met = "Every tolerance was met. The theorems are about another construction."
        return ("not-applicable", met) if limit is None else ("not-evaluated", limit)
    if claim.failed is not None:
        return "not-applicable", claim.failed
    if fault := _lost_order(orders) or _too_deep(runs):
        return "violated", fault
    if limit is not None:
        return "not-evaluated", limit
    if fit is None or claim.predicted is None:
        return "inconclusive", f"A slope needs at least {FEWEST_RUNS} usable runs."
    return _judge_slope(claim.label, claim.predicted, fit, orders)


def _judge_slope(
    label: str, predicted: float, fit: Fit, orders: Sequence[Mapping[str, Any]]
) -> tuple[str, str]:
    low, high = fit.interval
    slope = f"The slope is {fit.slope:z.2f} (95%: {low:z.2f} to {high:z.2f})"
    bound = f"the exponent {predicted:.2f} of {label}"
    margin = f"the margin of {SLOPE_SLACK} that is allowed"
    if low > predicted + SLOPE_SLACK:
        return "violated", f"{slope}, wholly above {bound} and {margin}. The bound may hold for smaller ε."
    if fit.slope > predicted + SLOPE_SLACK:
        return "inconclusive", f"{slope}: above {bound} and {margin}, but the interval reaches that margin."
    passed = f"{slope}, against {bound}" + (f" and within {margin}" if fit.slope > predicted else "")
    if not orders:
        return "inconclusive", f"{passed}, but no order of convergence was measured."
    if hidden := [entry["part"] for entry in orders if entry["order"] is None and not entry["exact"]]:
        return "inconclusive", f"{passed}, but round-off hides the order of {hidden[0]}."
    return "confirmed", (
        f"{passed}. Every tolerance was met, every part converges at its order, "
        "and the depth grows no faster than ln(1/ε)."
    )


def _lost_order(orders: Sequence[Mapping[str, Any]]) -> str | None:
    for entry in orders:
        if entry["order"] is not None and entry["order"] < entry["nominal"] - ORDER_SLACK:
            return f"{entry['part']} converges at order {entry['order']:.2f} in N, not {entry['nominal']:g}."
    return None


def _too_deep(runs: Sequence[Mapping[str, Any]]) -> str | None:
    depth = fit_rate([run["eps"] for run in runs], [run["layers"] for run in runs])
    if depth is None or depth.slope <= DEPTH_SLACK:
        return None
    return f"The depth grows like (1/ε)^{depth.slope:.2f} beyond the ln(1/ε) that the theorem allows."
