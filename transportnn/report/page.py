"""The page of a report on one problem's rates."""

from collections.abc import Collection

from transportnn.problem.problem import Problem
from transportnn.report import headline, numbers, sections
from transportnn.report.study_section import slice_name, slice_section, study_section
from transportnn.report.tables import OUTCOME_KEYS, SUMMARY, label, summary_table
from transportnn.study.rates import Findings
from transportnn.study.record import RATES_FILE, Record
from transportnn.study.tolerances import as_option
from transportnn.study.verdict import PAPER_METHODS

WEIGHTS_FIGURE = "weights.png"
ERROR_FIGURE = "error-and-depth.png"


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
            blocks += study_section(study)
        if pictured and slice_name(study) in figures:
            blocks += slice_section(problem, study, pictured.run)
    if ERROR_FIGURE in figures:
        blocks += ["## Error and depth", f"![The error against ε, and the depth against 1/ε]({ERROR_FIGURE})"]
        if any(run.error == 0 for study in record.studies for run in study.runs):
            blocks.append("An error of exactly zero has no place on the logarithmic axis.")
    blocks += sections.sampling(problem, {label(study): study.runs for study in record.studies})
    blocks += sections.reproduction(problem, "rates", _options(record), record.settings)
    blocks.append(
        f"[{RATES_FILE}]({RATES_FILE}) holds every number. "
        f"The first table is also in {sections.downloads(SUMMARY)}."
    )
    return sections.page(blocks)


def _reading_guide(problem: Problem, record: Record) -> str:
    guide = (
        f"A network has d = {problem.d} inputs: t, {numbers.counted(problem.n, 'coordinate')} and "
        f"{numbers.counted(problem.d - problem.n - 1, 'parameter')}. {sections.SLOPE} "
        f"The theorems of {sections.PAPER}, bound it by the *exponent*, which depends on d, on the "
        "smoothness k of the velocity, and on the rate r at which networks approximate the initial data. "
        "Finite data cannot prove a bound with an unknown constant: a verdict judges one construction over "
        f"these tolerances. {sections.MARGIN}"
    )
    if any(study.method not in PAPER_METHODS for study in record.studies):
        guide += " The *compact* networks are built to be small, not as in the proofs, and test no theorem."
    return guide


def _options(record: Record) -> list[str]:
    methods = dict.fromkeys(study.method for study in record.studies)
    smoothness = dict.fromkeys(str(study.smoothness) for study in record.studies)
    return [
        *("--eps", as_option(record.eps)),
        *(word for method in methods for word in ("--method", method)),
        *("--smoothness", ",".join(smoothness), "--seed", str(record.seed)),
    ]
