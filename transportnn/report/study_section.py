"""The section of a report on one study."""

from transportnn.problem.problem import Problem
from transportnn.report import headline, numbers, sections
from transportnn.report.escape import for_markdown
from transportnn.report.tables import label, runs_table
from transportnn.report.theorem import theorem_section
from transportnn.study.fit import FEWEST_RUNS
from transportnn.study.record import Run, Study
from transportnn.study.verdict import PAPER_METHODS

_METHODS = {
    "paper": "The network of the proof, which approximates the data and the flow apart and composes them.",
    "direct": "For contrast, Theorem 2.6 on the solution itself, whose smoothness s counts up to k.",
    "unrolled": "A compact network that unrolls a Runge-Kutta scheme for the characteristics.",
    "spectral": "A compact network that expands the smooth maps of the flow in Chebyshev polynomials.",
    "auto": "At each tolerance, the smaller of the compact networks that `unrolled` and `spectral` found.",
}
_RATE = "The *rate* is the slope of ln W against ln(1/ε) from the run before."
_NO_Q = "Out of the fit of q only, which needs ε < 1."
_SLOTS = "The weights count every coefficient's slot, which bounds the non-zero ones from above."


def stem(study: Study) -> str:
    """The start of the names of a study's files."""
    return f"{study.method}-k{study.smoothness}" if study.method in PAPER_METHODS else study.method


def slice_name(study: Study) -> str:
    """The file of a study's slice through its worst point."""
    return f"{stem(study)}-slice.png"


def study_section(study: Study) -> list[str]:
    """The construction, its verdict, its runs and fits, and how its networks are made up."""
    blocks = [f"## {label(study)}"]
    if study.method in PAPER_METHODS:
        blocks.append(f"{_METHODS[study.method]} {headline.bound(study.claim, study.method)}")
    else:
        unrolled = any(run.method == "unrolled" for run in study.runs)
        depth = " The depth of `unrolled` is not bounded by a multiple of ln(1/ε)." if unrolled else ""
        blocks.append(_METHODS[study.method] + depth)
    blocks.append(f"**Verdict: {study.verdict}.** {for_markdown(study.reason)}")
    if study.runs:
        blocks += [runs_table(study).markdown(), _table_notes(study), _fits(study)]
    if study.runs or any(gap.reason != study.reason for gap in study.gaps):
        blocks += _left_out(study)
    if study.method in PAPER_METHODS:
        return [*blocks, *theorem_section(study.runs, study.orders)]
    summaries = [(run.eps, run.details["summary"]) for run in study.runs if "summary" in run.details]
    if summaries:
        made = "\n".join(f"- ε = {numbers.tolerance(eps)}: {for_markdown(text)}" for eps, text in summaries)
        blocks += ["<details><summary>How each network was made</summary>", made, "</details>"]
    return blocks


def slice_section(problem: Problem, study: Study, run: Run) -> list[str]:
    """Where ``run`` is worst, and the figure of the slice through that point."""
    point = for_markdown(problem.describe(run.point))
    pointwise = (
        "" if problem.norm is None else " The tolerance bounds a mean, so single values can exceed it."
    )
    return [
        "### The worst point",
        f"At ε = {numbers.tolerance(run.eps)} the largest difference was found at {point}.{pointwise}",
        f"![The solution, the network and their difference]({slice_name(study)})",
    ]


def _table_notes(study: Study) -> str:
    notes = [_RATE] if len(study.fitted) > 1 else []
    notes += [_SLOTS] if study.method in PAPER_METHODS else []
    return " ".join([*notes, f"The table is also in {sections.downloads(stem(study))}."])


def _fits(study: Study) -> str:
    if study.slope is None or study.interval is None or study.plain_fit is None:
        return f"No slope was fitted: that takes at least {FEWEST_RUNS} usable runs."
    rows = [
        ("c ε<sup>−p</sup> (ln(1/ε) + 1)", "p", study.slope, study.interval),
        ("c ε<sup>−p</sup>", "p", study.plain_fit.slope, study.plain_fit.interval),
    ]
    if fit := study.polylog_fit:
        rows.append(("c ln(1/ε)<sup>q</sup>", "q", fit.slope, fit.interval))
    lines = [
        f"| W ≈ {model} | {letter} = {numbers.exponent(value)} | {numbers.interval(ends)} |"
        for model, letter, value, ends in rows
    ]
    return "\n".join(["| Least-squares fit | Slope | 95% interval |", "| :-- | --: | --: |", *lines])


def _left_out(study: Study) -> list[str]:
    """The runs that are in no fit, grouped by their reason."""
    absent = [(run.eps, run.unfit) for run in study.runs if run.unfit]
    absent += [(run.eps, _NO_Q) for run in study.fitted if study.polylog_fit and run.eps >= 1]
    absent += [(gap.eps, sections.gap_sentence(gap)) for gap in study.gaps if gap.eps is not None]
    reasons: dict[str, list[str]] = {}
    for tolerance, reason in absent:
        reasons.setdefault(reason, []).append(numbers.tolerance(tolerance))
    lines = [f"- ε = {', '.join(eps)}. {for_markdown(reason)}" for reason, eps in reasons.items()]
    blocks = ["Left out of the fits:", "\n".join(lines)] if lines else []
    ladders = (sections.gap_sentence(gap) for gap in study.gaps if gap.eps is None)
    return [
        *blocks,
        *(f"The orders of convergence were not measured. {for_markdown(why)}" for why in ladders),
    ]
