"""From a study's runs to its fits and its verdict."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, cast

from transportnn.construct.paper.claim import Claim
from transportnn.study.fit import Fit, fit_polylog, fit_rate
from transportnn.study.record import Gap, Run, Study, Verdict
from transportnn.study.verdict import PAPER_METHODS, judge


def conclude(
    method: str,
    smoothness: int,
    claim: Claim,
    runs: Sequence[Run],
    gaps: Sequence[Gap] = (),
    orders: Sequence[dict[str, Any]] = (),
) -> Study:
    """Fit the runs that met their tolerance with a network other than zero, and judge the study."""
    fitted = [run for run in runs if run.unfit is None]
    eps, weights = [run.eps for run in fitted], [run.weights for run in fitted]
    fit = fit_rate(eps, weights)
    verdict, reason = _verdict(method, claim, runs, gaps, fit, orders)
    return Study(
        method=method,
        smoothness=smoothness,
        theorem=claim.theorem,
        predicted=claim.predicted,
        slope=fit.slope if fit else None,
        interval=fit.interval if fit else None,
        verdict=cast(Verdict, verdict),
        reason=reason,
        claim=claim,
        plain_fit=fit_rate(eps, weights, with_log=False),
        polylog_fit=None if method in PAPER_METHODS else fit_polylog(eps, weights),
        runs=tuple(runs),
        gaps=tuple(gaps),
        orders=tuple(orders),
    )


def _verdict(
    method: str,
    claim: Claim,
    runs: Sequence[Run],
    gaps: Sequence[Gap],
    fit: Fit | None,
    orders: Sequence[dict[str, Any]],
) -> tuple[str, str]:
    """That of `judge`, allowing for runs that were not made: a study with a gap confirms nothing."""
    first = {gap.cause: gap for gap in reversed(gaps)}
    if "missed" in first:
        return "violated", first["missed"].reason
    limit = first["limit"].reason if "limit" in first else None
    verdict, reason = judge(method, claim, [asdict(run) for run in runs], fit, orders, limit=limit)
    lost = next((gap for gap in gaps if gap.is_fault), None)
    if lost and verdict != "violated":
        return "inconclusive", f"A run failed. {lost.reason}"
    return verdict, reason
