"""The page of a report on one problem's rates."""

from collections.abc import Collection

import numpy as np

from transportnn.problem.problem import Problem
from transportnn.report import headline, numbers, sections
from transportnn.report.escape import for_markdown
from transportnn.report.tables import OUTCOME_KEYS, SUMMARY, label, runs_table, summary_table
from transportnn.report.theorem import theorem_lines
from transportnn.study.fit import FEWEST_RUNS
from transportnn.study.rates import Findings
from transportnn.study.record import RATES_FILE, Record, Run, Study, as_data
from transportnn.study.tolerances import as_option
from transportnn.study.verdict import PAPER_METHODS

WEIGHTS_FIGURE = "weights.png"
ERROR_FIGURE = "error-and-depth.png"

_METHODS = {
    "paper": "The network of the theorem's proof: one for the initial data, composed with one for the flow.",
    "direct": "For contrast, Theorem 2.6 on the solution itself, which gains nothing from a smooth flow.",
    "unrolled": "A compact network that unrolls a Runge-Kutta scheme for the characteristics.",
    "spectral": "A compact network that expands the smooth maps of the flow in Chebyshev polynomials.",
    "auto": "At each tolerance, the smallest compact network that met it.",
}
_SLOTS = "The weights count every coefficient's slot, which bounds the non-zero ones from above."


def stem(study: Study) -> str:
    """The start of the names of a study's files."""
    return f"{study.method}-k{study.smoothness}" if study.method in PAPER_METHODS else study.method


def slice_name(study: Study) -> str:
    """The file of a study's slice through its worst point."""
    return f"{stem(study)}-slice.png"


def rates_page(findings: Findings, figures: Collection[str]) -> bytes:
    """The report, which shows those of its figures that are in ``figures``."""
    problem, record = findings.problem, findings.record
    summary = summary_table((problem.name, study) for study in record.studies)
    blocks = [
        *sections.opening(problem),
        headline.findings(problem, record.studies),
        summary.only(["method", *OUTCOME_KEYS]).trimmed().markdown(),
    ]
    if WEIGHTS_FIGURE in figures:
        blocks.append(f"![Weights against 1/ε]({WEIGHTS_FIGURE})")
    blocks.append(_reading_guide(problem, record))
    for study, pictured in zip(record.studies, findings.pictured, strict=True):
        if study.runs or study.gaps:
            blocks += _study_section(study)
        if pictured and slice_name(study) in figures:
            blocks += _slice_section(problem, study, pictured.run)
    if ERROR_FIGURE in figures:
        blocks += ["## Error and depth", f"![The error against ε, and the depth against 1/ε]({ERROR_FIGURE})"]
        if any(run.error == 0 for study in record.studies for run in study.runs):
            blocks.append("An error of exactly zero has no place on the logarithmic axis.")
    blocks += sections.sampling(problem, {label(study): study.runs for study in record.studies})
    blocks += sections.reproduction(problem, "rates", _options(record), record.settings)
    blocks.append(
        f"[{RATES_FILE}]({RATES_FILE}) holds every number. The first table is also in {_downloads(SUMMARY)}."
    )
    return sections.page(blocks)


def _reading_guide(problem: Problem, record: Record) -> str:
    guide = (
        f"A network has d = {problem.d} inputs: t, the coordinates (n = {problem.n}) and the parameters "
        f"(D = {problem.d - problem.n - 1}). {sections.SLOPE} "
        f"The theorems of {sections.PAPER}, bound it by the *exponent*, which depends on d, on the "
        "smoothness k of the velocity, and on the rate r at which networks approximate the initial data. "
        "Finite data cannot prove a bound with an unknown constant: a verdict judges one construction over "
        "these tolerances."
    )
    if any(study.method not in PAPER_METHODS for study in record.studies):
        guide += " The theorems are not about the compact networks, which therefore confirm none."
    return guide


def _study_section(study: Study) -> list[str]:
    blocks = [f"## {label(study)}"]
    if study.method in PAPER_METHODS:
        blocks.append(f"{_METHODS[study.method]} {headline.bound(study.claim, study.method)}")
    else:
        unrolled = any(run.method == "unrolled" for run in study.runs)
        depth = " The depth of `unrolled` is not bounded by a multiple of ln(1/ε)." if unrolled else ""
        blocks.append(_METHODS[study.method] + depth)
    blocks.append(f"**Verdict: {study.verdict}.** {for_markdown(study.reason)}")
    if study.runs:
        notes = [
            "The *rate* is the slope of ln W against ln(1/ε) from the run before."
            if len(study.fitted) > 1
            else "",
            _SLOTS if study.method in PAPER_METHODS else "",
            f"The table is also in {_downloads(stem(study))}.",
        ]
        blocks += [runs_table(study).markdown(), " ".join(filter(None, notes)), _fits(study)]
    if study.runs or any(gap.reason != study.reason for gap in study.gaps):
        blocks += _left_out(study)
    if study.method in PAPER_METHODS:
        return [*blocks, "\n".join(theorem_lines(as_data(study)))]
    summaries = [(run.eps, run.details["summary"]) for run in study.runs if "summary" in run.details]
    if summaries:
        made = "\n".join(f"- ε = {numbers.tolerance(eps)}: {for_markdown(text)}" for eps, text in summaries)
        blocks += ["<details><summary>How each network was made</summary>", made, "</details>"]
    return blocks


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
    reasons: dict[str, list[str]] = {}
    for run in study.runs:
        if run.unfit:
            reasons.setdefault(run.unfit, []).append(numbers.tolerance(run.eps))
        elif study.polylog_fit and run.eps >= 1:
            reasons.setdefault("Out of the fit of q only, which needs ε < 1.", []).append(
                numbers.tolerance(run.eps)
            )
    for gap in study.gaps:
        if gap.eps is not None:
            reasons.setdefault(sections.gap_sentence(gap), []).append(numbers.tolerance(gap.eps))
    lines = [f"- ε = {', '.join(eps)}. {for_markdown(reason)}" for reason, eps in reasons.items()]
    blocks = ["Left out of the fits:", "\n".join(lines)] if lines else []
    ladders = (sections.gap_sentence(gap) for gap in study.gaps if gap.eps is None)
    return [
        *blocks,
        *(f"The orders of convergence were not measured. {for_markdown(why)}" for why in ladders),
    ]


def _slice_section(problem: Problem, study: Study, run: Run) -> list[str]:
    point = for_markdown(problem.describe(np.array(run.point)))
    return [
        f"At ε = {numbers.tolerance(run.eps)} the largest difference was found at {point}:",
        f"![The solution, the network and their difference]({slice_name(study)})",
    ]


def _downloads(name: str) -> str:
    return f"[CSV]({name}.csv) and [LaTeX]({name}.tex)"


def _options(record: Record) -> list[str]:
    methods = dict.fromkeys(study.method for study in record.studies)
    smoothness = dict.fromkeys(str(study.smoothness) for study in record.studies)
    return [
        *("--eps", as_option(record.eps)),
        *(word for method in methods for word in ("--method", method)),
        *("--smoothness", ",".join(smoothness), "--seed", str(record.seed)),
    ]
