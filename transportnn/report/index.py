"""The index that compares every report in a folder."""

from collections.abc import Sequence
from pathlib import Path

from transportnn.errors import InputError
from transportnn.files import reading, write_atomically
from transportnn.report import sections
from transportnn.report.ownership import free_path
from transportnn.report.table import Link
from transportnn.report.tables import summary_table
from transportnn.study.record import RATES_FILE, REPORT_FILE, SWEEP_PAGE, Record, Study, read_json
from transportnn.study.verdict import PAPER_METHODS

_SIGNATURE = "<!-- transportnn rewrites this file for as long as this line is its first. -->"
_RATE_KEYS = (
    "problem",
    "d",
    "smoothness",
    "theorem",
    "predicted",
    "slope",
    "slope_low,slope_high",
    "verdict",
)
_SIZE_KEYS = ("problem", "d", "method", "eps", "error", "weights", "layers", "slope", "q")


def write_index(out: Path) -> Path:
    """Write the index from the records on disk, so that it keeps the problems that were not rerun."""
    studies: list[tuple[Link, Study]] = []
    unreadable = []
    for path in sorted(out.glob(f"*/{RATES_FILE}")):
        link = Link(path.parent.name, f"{path.parent.name}/{REPORT_FILE}")
        try:
            studies += [(link, study) for study in read_json(path, Record).studies]
        except InputError:
            unreadable.append(link)
    sweeps = [
        Link(path.parent.name, f"{path.parent.name}/{path.name}")
        for path in sorted(out.glob(f"*/{SWEEP_PAGE}"))
    ]
    tables = summary_table(studies).files("summary") if studies else {}
    downloads = [_write(out, Path(name), content).name for name, content in tables.items()]
    blocks = [
        _SIGNATURE,
        "# Reports",
        "ReLU networks for parametric linear transport equations, against the rates of "
        f"{sections.PAPER}. Every error is measured on samples, not proved. Each problem's report has the "
        "equation, all runs and the figures.",
        *_theorem_sections(studies),
        *_compact_section([(link, study) for link, study in studies if study.method not in PAPER_METHODS]),
        *_list_section("Sweeps", sweeps),
        *_list_section(f"Reports whose {RATES_FILE} could not be read", unreadable),
        "The tables are also in [CSV]({}) and [LaTeX]({}).".format(*downloads) if downloads else "",
    ]
    return _write(out, Path("README.md"), sections.page(blocks))


def _theorem_sections(studies: Sequence[tuple[Link, Study]]) -> list[str]:
    introductions = {
        "paper": [
            "## Do the theorems hold?",
            "The networks of the proofs (`paper`). The *slope* is that of ln(W / (ln(1/ε) + 1)) against "
            "ln(1/ε), for W weights, and the theorem bounds it by the *exponent*. A verdict judges one "
            "construction over the tolerances that were run.",
        ],
        "direct": [
            "## The curse of dimension",
            "For contrast, Theorem 2.6 on the solution itself (`direct`).",
        ],
    }
    blocks = []
    for method, introduction in introductions.items():
        if chosen := [(link, study) for link, study in studies if study.method == method]:
            blocks += [*introduction, summary_table(chosen).only((*_RATE_KEYS, "eps", "weights")).markdown()]
    return blocks


def _compact_section(studies: Sequence[tuple[Link, Study]]) -> list[str]:
    if not studies:
        return []
    faulty = dict.fromkeys(link.markdown() for link, study in studies if study.failed)
    return [
        "## How small can the networks be?",
        "The compact networks, each at the smallest tolerance that it met. The fit of q is to "
        "W ≈ c ln(1/ε)<sup>q</sup>. The theorems are not about these networks.",
        summary_table(studies).only(_SIZE_KEYS).markdown(),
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
