"""Recorded studies run again, and how they differ from their baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from transportnn.errors import InputError
from transportnn.study.baseline import Baseline
from transportnn.study.rates import carry_out
from transportnn.study.record import Run, Study
from transportnn.study.schedule import Progress
from transportnn.study.workers import Workers

SLOPE_DRIFT = 0.05
"""Half the slack that a verdict allows, so that a drift is seen before it changes one."""
WEIGHT_GROWTH = 1.05
"""Another machine's round-off can tip a few choices of depth or degree in a compact network."""
_ROUNDING = 1 + 1e-12  # Of the recorded ratio of two counts.


@dataclass(frozen=True)
class Change:
    """One quantity, old beside new."""

    method: str
    smoothness: int
    quantity: str
    eps: float | None
    old: str | float | None
    new: str | float | None


@dataclass(frozen=True)
class Comparison:
    """How the studies of one report fared."""

    report: str
    """The name of its folder."""
    edited: bool
    """Whether the problem's file has changed since."""
    regressions: tuple[Change, ...]
    smaller: int
    """The number of networks that have shrunk."""


def check(
    baselines: Sequence[Baseline], workers: Workers, progress: Progress | None = None
) -> list[Comparison]:
    """Run every baseline's studies again, and compare."""
    findings = carry_out([baseline.plan for baseline in baselines], workers, progress, with_slices=False)
    comparisons = []
    for baseline, found in zip(baselines, findings, strict=True):
        for study in found.record.studies:
            if study.refusal:
                raise InputError(f"{baseline.path}: a recorded study cannot be run. {study.refusal}")
        pairs = list(zip(baseline.record.studies, found.record.studies, strict=True))
        changes = tuple(change for pair in pairs for change in regressions(*pair))
        smaller = sum(new.weights < old.weights for pair in pairs for old, new in _matching_runs(*pair))
        comparisons.append(Comparison(baseline.path.parent.name, baseline.edited, changes, smaller))
    return comparisons


def regressions(old: Study, new: Study) -> Iterator[Change]:
    """Each way in which ``new`` is worse than ``old``, or has moved too far from it."""
    change = partial(Change, new.method, new.smoothness)
    if new.verdict != old.verdict:
        yield change("verdict", None, old.verdict, new.verdict)
    if _moved(old.slope, new.slope):
        yield change("slope", None, old.slope, new.slope)
    for before, after in _matching_runs(old, new):
        if after.weights > before.weights * (before.step or WEIGHT_GROWTH) * _ROUNDING:
            yield change("weights", after.eps, before.weights, after.weights)
    old_errors = {run.eps: run.error for run in old.runs}
    for run in new.runs:
        if not run.met:
            yield change("error", run.eps, old_errors.get(run.eps), run.upper or run.error)
    for gap in new.gaps:
        # A limit of work is no regression where the baseline had no run either.
        if gap.cause != "limit" or gap.eps in old_errors:
            yield change("run", gap.eps, "made" if gap.eps in old_errors else None, gap.reason)


def _matching_runs(old: Study, new: Study) -> list[tuple[Run, Run]]:
    return [(before, after) for before in old.runs for after in new.runs if before.eps == after.eps]


def _moved(old: float | None, new: float | None) -> bool:
    if old is None or new is None:
        return old is not new
    return abs(new - old) > SLOPE_DRIFT
