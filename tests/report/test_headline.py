from dataclasses import replace

from made_up_studies import CLAIM, runs, study

from transportnn import load_problem
from transportnn.construct.paper.claim import Claim
from transportnn.report.headline import bound, findings


def test_a_confirmed_slope_above_the_exponent_is_said_to_need_the_margin():
    problem = load_problem("rotation")
    assert "1.55, against the exponent 1.50 and within the margin" in findings(problem, [study(runs(1.55))])
    assert "margin" not in findings(problem, [study(runs(1.45))])


def test_the_exponent_of_direct_follows_from_the_letters_that_are_given():
    text = bound(Claim("2.6", 2.0, d=4, k=3, r=None), "direct")
    assert "d = 4 and s = 2," in text
    assert r"\varepsilon^{-2}" in text


def test_a_bound_that_the_paper_does_not_state_is_not_passed_off_as_its_own():
    composed = replace(study(), claim=replace(CLAIM, theorem="4.7 + 4.9", note="No single theorem."))
    assert findings(load_problem("rotation"), [composed]).startswith("- **The bound composed from")
    assert "would be" in bound(replace(CLAIM, failed="Too rough."), "paper")
