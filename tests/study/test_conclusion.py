from dataclasses import replace

import pytest
from made_up_studies import runs, study

from transportnn.study.record import Gap, Study, as_json, read_json


def test_the_slope_is_net_of_the_logarithmic_factor():
    concluded = study(runs(slope=1.25))
    assert concluded.slope == pytest.approx(1.25, abs=1e-4)
    assert concluded.plain_fit.slope > 1.35
    assert concluded.verdict == "confirmed"


def test_the_zero_network_stays_out_of_the_fit():
    first, *rest = runs()
    concluded = study([replace(first, weights=0), *rest], method="auto")
    assert concluded.slope == pytest.approx(1, abs=1e-4)
    assert "zero network" in concluded.runs[0].unfit


def test_a_limit_keeps_the_runs_that_were_made_and_confirms_nothing():
    concluded = study(gaps=[Gap(1e-5, "limit", "Too much work.")])
    assert (concluded.verdict, concluded.reason) == ("not-evaluated", "Too much work.")
    assert concluded.slope == pytest.approx(1, abs=1e-4)
    assert not concluded.failed


@pytest.mark.parametrize(("cause", "verdict"), [("missed", "violated"), ("failed", "inconclusive")])
def test_a_lost_run_fails_the_study(cause, verdict):
    concluded = study(gaps=[Gap(1e-5, cause, "Why.")])
    assert concluded.verdict == verdict
    assert concluded.failed


def test_an_estimate_whose_sampling_error_passes_the_tolerance_is_a_miss():
    assert study(runs(upper=1.0), method="auto").verdict == "violated"


def test_counts_beyond_64_bits_survive_the_file(tmp_path):
    concluded = study(runs(slope=5))
    assert concluded.runs[-1].weights > 2**64
    (tmp_path / "study.json").write_bytes(as_json(concluded))
    assert read_json(tmp_path / "study.json", Study) == concluded
