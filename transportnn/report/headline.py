"""The first screen of a report: what is claimed, whether it held, and how large the networks are."""

import math
from collections.abc import Sequence
from fractions import Fraction

from transportnn.construct.paper.claim import Claim
from transportnn.problem.problem import Problem
from transportnn.report import numbers
from transportnn.report.escape import for_markdown
from transportnn.report.tables import finest
from transportnn.study.record import Study
from transportnn.study.verdict import PAPER_METHODS, SLOPE_SLACK

_LARGEST_DENOMINATOR = 20  # An exponent is a ratio such as d/k, unless it comes from r.
_VERDICTS = {
    "confirmed": "is confirmed",
    "violated": "is violated",
    "inconclusive": "is neither confirmed nor violated",
    "not-applicable": "does not apply",
    "not-evaluated": "was not evaluated",
}


def findings(problem: Problem, studies: Sequence[Study]) -> str:
    """A list with the outcome of each study that a reader looks for first."""
    chief = [study for study in studies if study.method != "direct"] or studies
    return "\n".join(dict.fromkeys(f"- {_finding(problem, study)}" for study in chief))


def bound(claim: Claim, method: str) -> str:
    """The bound that ``claim`` stands for, and the values of its letters."""
    if claim.predicted is None:
        return ""
    fraction = Fraction(claim.predicted).limit_denominator(_LARGEST_DENOMINATOR)
    power = fraction if math.isclose(fraction, claim.predicted) else f"{claim.predicted:.3g}"
    verb = "would be" if claim.failed else "are"
    return (
        f"With {_letters(claim, method)}, the bounds of {claim.label} {verb} "
        rf"$`W \le c\,\varepsilon^{{-{power}}}\,(\ln(1/\varepsilon) + 1)`$ weights and "
        rf"$`L \le c\,(\ln(1/\varepsilon) + 1)`$ layers. {for_markdown(claim.note or '')}"
    ).strip()


def _letters(claim: Claim, method: str) -> str:
    if method == "direct":  # Its exponent is d/s.
        return f"d = {claim.d}" + (f" and s = {claim.d / claim.predicted:.3g}" if claim.predicted else "")
    return f"d = {claim.d}, k = {claim.k} and r = {'∞' if claim.r is None else f'{claim.r:.3g}'}"


def _finding(problem: Problem, study: Study) -> str:
    reason, run = for_markdown(study.reason), finest(study)
    if study.method in PAPER_METHODS:
        if study.theorem is None:
            return f"**No theorem applies.** {reason}"
        subject = f"The bound of {study.claim.label}" if study.theorem[0].isalpha() else study.claim.label
        if study.claim.note:  # No theorem of the paper states this bound.
            subject = f"The bound composed from {study.claim.label}"
        if study.verdict == "confirmed" and study.slope is not None and study.predicted is not None:
            first, last = (numbers.tolerance(study.fitted[end].eps) for end in (0, -1))
            margin = f" and within the margin of {SLOPE_SLACK}" if study.slope > study.predicted else ""
            reason = (
                f"From ε = {first} to {last} the weights of its network have the slope "
                f"{numbers.exponent(study.slope)}, against the exponent {study.predicted:.2f}{margin}."
            )
        return f"**{subject} {_VERDICTS[study.verdict]}** for {_letters(study.claim, study.method)}. {reason}"
    if run is None or study.failed:
        return f"**The compact construction `{study.method}` did not meet every tolerance.** {reason}"
    norm = "sup" if problem.norm is None else f"L<sup>{problem.norm:g}</sup>"
    return (
        f"**The compact network for ε = {numbers.tolerance(run.eps)} has "
        f"{numbers.counted(run.weights, 'weight')}** in {numbers.counted(run.layers, 'layer')} "
        f"(`{study.method}`). Its measured {norm} error is {numbers.scientific(run.error)}."
    )
