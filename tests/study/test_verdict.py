"""Each condition of a verdict, broken alone in a study that is otherwise confirmed."""

import math
from dataclasses import replace

import pytest

from transportnn.construct.paper.claim import Claim
from transportnn.study.fit import Fit
from transportnn.study.verdict import judge

CLAIM = Claim("4.4", 4 / 3, 4, 3, None)
RUNS = [{"eps": eps, "error": eps / 2, "layers": 10 * (1 - math.log(eps))} for eps in (1e-1, 1e-2, 1e-3)]
ORDER = {"part": "X(0)", "nominal": 3, "order": 2.6, "exact": False}
SOUND = {"method": "paper", "claim": CLAIM, "runs": RUNS, "fit": Fit(1.4, (1.2, 1.6), 0), "orders": [ORDER]}
MISSED = [*RUNS, {"eps": 1e-4, "error": 1.1e-4, "layers": 100}]


@pytest.mark.parametrize(
    ("change", "verdict", "reason"),
    [
        ({}, "confirmed", "Theorem 4.4"),
        ({"method": "direct"}, "confirmed", ""),
        ({"orders": [ORDER | {"order": None, "exact": True}]}, "confirmed", ""),
        ({"runs": MISSED}, "violated", "0.00011"),
        ({"runs": MISSED, "method": "auto"}, "violated", "0.00011"),
        ({"runs": MISSED, "limit": "Too dear."}, "violated", "0.00011"),
        ({"runs": [RUNS[0] | {"upper": 0.11}]}, "violated", "0.11"),
        ({"runs": [RUNS[0] | {"error": math.nan}]}, "violated", "nan"),
        ({"orders": [ORDER | {"order": 2.4}]}, "violated", "order 2.40"),
        (
            {"runs": [run | {"layers": run["layers"] * run["eps"] ** -0.11} for run in RUNS]},
            "violated",
            "depth",
        ),
        ({"fit": Fit(1.6, (1.45, 1.75), 0)}, "violated", "wholly above"),
        ({"fit": Fit(1.45, (1.2, 1.7), 0)}, "inconclusive", "interval reaches"),
        ({"fit": Fit(1.5, (1.4, 1.6), 0)}, "inconclusive", "reaches that margin"),  # But not the exponent.
        ({"fit": Fit(1.4, (1.38, 1.42), 0)}, "confirmed", "within the margin of 0.1"),
        ({"fit": Fit(1.2, (1.1, 1.3), 0)}, "confirmed", "Theorem 4.4. Every"),
        ({"fit": None, "runs": RUNS[:2]}, "inconclusive", "at least 3"),
        ({"orders": []}, "inconclusive", "no order"),
        ({"orders": [ORDER | {"order": None}]}, "inconclusive", "round-off"),
        ({"method": "spectral"}, "not-applicable", "another construction"),
        ({"claim": replace(CLAIM, failed="Too rough.")}, "not-applicable", "Too rough."),
        ({"limit": "Too dear."}, "not-evaluated", "Too dear."),
        ({"limit": "Too dear.", "method": "auto"}, "not-evaluated", "Too dear."),
    ],
)
def test_the_verdict_and_its_reason(change, verdict, reason):
    found, because = judge(**SOUND | change)
    assert found == verdict
    assert reason in because


def test_the_depth_of_a_compact_network_is_not_judged():
    runs = [run | {"layers": 1 / run["eps"]} for run in RUNS]
    assert judge("unrolled", CLAIM, runs, None, limit="Too dear.")[0] == "not-evaluated"
