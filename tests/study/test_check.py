from dataclasses import replace

import pytest
from made_up_studies import runs, study

from transportnn.study.check import regressions
from transportnn.study.record import Gap


def regressed(old, new):
    return {change.quantity for change in regressions(old, new)}


def scaled(made, factor):
    return [replace(run, weights=round(run.weights * factor)) for run in made]


@pytest.mark.parametrize(
    ("factor", "expected"), [(0.5, set()), (1, set()), (1.04, set()), (1.06, {"weights"})]
)
def test_compact_networks_may_grow_by_five_percent(factor, expected):
    assert regressed(study(method="auto"), study(scaled(runs(), factor), method="auto")) == expected


@pytest.mark.parametrize(("factor", "expected"), [(1.5, set()), (1.51, {"weights"})])
def test_the_papers_networks_may_grow_by_one_step(factor, expected):
    even = scaled(runs(step=1.5), 2)
    assert regressed(study(even), study(scaled(even, factor))) == expected


@pytest.mark.parametrize(("slope", "expected"), [(0.96, set()), (0.94, {"slope"})])
def test_a_slope_may_move_by_a_twentieth(slope, expected):
    assert regressed(study(), study(runs(slope))) == expected


def test_a_missed_tolerance_regresses_even_if_the_baseline_missed_it():
    missed = study(runs(error=1.0))
    assert regressed(missed, missed) == {"error"}


def test_a_run_that_is_no_longer_made_regresses():
    limited = study(runs()[:-1], [Gap(1e-4, "limit", "Too much work.")])
    assert regressed(study(), limited) == {"run", "verdict"}
    assert regressed(limited, limited) == set()


def test_a_crash_is_never_a_pass():
    crashed = study(gaps=[Gap(1e-5, "failed", "MemoryError")])
    assert regressed(crashed, crashed) == {"run"}
