"""The index that compares every report in a folder."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from transportnn.errors import InputError
from transportnn.files import reading, write_atomically
from transportnn.report import numbers, sections
from transportnn.report.ownership import free_path
from transportnn.report.table import Column, Link, Table
from transportnn.report.tables import OUTCOME_KEYS, finest, summary_files, summary_table
from transportnn.study.record import RATES_FILE, REPORT_FILE, SWEEP_PAGE, Record, Study, read_json
from transportnn.study.verdict import PAPER_METHODS

_SIGNATURE = "<!-- transportnn rewrites this file for as long as this line is its first. -->"


def write_index(out: Path) -> Path:
    """Write the index from the records on disk, so that it keeps the problems that were not rerun."""
    records, unreadable = {}, []
    for path in sorted(out.glob(f"*/{RATES_FILE}")):
        link = Link(path.parent.name, f"{path.parent.name}/{REPORT_FILE}")
        try:
            records[link] = read_json(path, Record)
        except InputError:
            unreadable.append(link)
    studies = [(link, study) for link, record in records.items() for study in record.studies]
    sweeps = [
        Link(path.parent.name, f"{path.parent.name}/{path.name}")
        for path in sorted(out.glob(f"*/{SWEEP_PAGE}"))
    ]
    tables = summary_files(studies) if studies else {}
    downloads = [_write(out, Path(name), content).name for name, content in tables.items()]
    blocks = [
        _SIGNATURE,
        "# Reports",
        "ReLU networks for parametric linear transport equations, against the rates of "
        f"{sections.PAPER}. Every error is measured on samples, not proved. Each problem's report has the "
        "equation, all runs and the figures.",
        *_theorem_sections(studies),
        *_compact_section(records),
        *_list_section("Sweeps", sweeps),
        *_list_section(f"Reports whose {RATES_FILE} could not be read", unreadable),
        "Every study is summed up in [CSV]({}) and [LaTeX]({}).".format(*downloads) if downloads else "",
    ]
    return _write(out, Path("README.md"), sections.page(blocks))


def _theorem_sections(studies: Sequence[tuple[Link, Study]]) -> list[str]:
    introductions = {
        "paper": [
            "## Do the theorems hold?",
            f"The networks of the proofs (`paper`). {sections.SLOPE} The theorem bounds it by the "
            "*exponent*. A verdict judges one construction over the tolerances that were run. "
            f"{sections.MARGIN}",
        ],
        "direct": [
            "## The curse of dimension",
            "For contrast, Theorem 2.6 on the solution itself (`direct`). Its exponent is d/s, where s is "
            "the solution's smoothness, up to k. A kink makes s = 1.",
        ],
    }
    blocks = []
    for method, introduction in introductions.items():
        if chosen := [(link, study) for link, study in studies if study.method == method]:
            blocks += [
                *introduction,
                summary_table(chosen).only(["problem", "d", "theorem", *OUTCOME_KEYS]).markdown(),
            ]
    return blocks


def _compact_section(records: Mapping[Link, Record]) -> list[str]:
    compact = [
        (link, record.document.get("norm"), study)
        for link, record in records.items()
        for study in record.studies
        if study.method not in PAPER_METHODS
    ]
    if not compact:
        return []
    decades = {run.eps for *_, study in compact for run in study.runs if math.log10(run.eps).is_integer()}
    shown = sorted(decades | {run.eps for *_, study in compact if (run := finest(study))}, reverse=True)
    columns = [
        Column("Problem", "problem"),
        Column("d", "d", str),
        Column("Norm", "norm"),
        Column("Method", "method"),
    ]
    columns += [Column(f"ε = {numbers.tolerance(eps)}", repr(eps), numbers.count) for eps in shown]
    rows = []
    for link, norm, study in compact:
        weights = {run.eps: run.weights for run in study.runs if run.met}
        q = study.polylog_fit.slope if study.polylog_fit else None
        rows.append(
            [link, study.claim.d, f"L^{norm}" if norm else "sup", study.method, *map(weights.get, shown), q]
        )
    faulty = dict.fromkeys(link.markdown() for link, _, study in compact if study.failed)
    return [
        "## How small can the networks be?",
        "The weights of the compact networks, each with a measured error of at most ε, and the exponent of "
        "the fit W ≈ c ln(1/ε)<sup>q</sup>. They are built to be small, and the theorems are not about them.",
        Table([*columns, Column("q", "q", numbers.exponent)], rows).markdown(),
        f"**A tolerance was missed, or a run failed,** for {', '.join(faulty)}." if faulty else "",
    ]


def _list_section(heading: str, links: Sequence[Link]) -> list[str]:
    return [f"## {heading}", "\n".join(f"- {link.markdown()}" for link in links)] if links else []


def _write(out: Path, name: Path, content: bytes) -> Path:
    """An index file replaces only one that starts with the same line. Any other is the user's."""
    first_line = content.splitlines()[0]

    def may_replace(path: Path) -> bool:
        with reading(path):
            return path.is_file() and path.read_bytes().splitlines()[:1] == [first_line]

    path = free_path(out, name.stem, name.suffix, may_replace)
    write_atomically(path, content)
    return path
