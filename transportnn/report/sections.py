"""Passages that the pages on rates and on sweeps share."""

import shlex
from collections.abc import Mapping, Sequence

import yaml

from transportnn import __version__
from transportnn.measure.mean import STANDARD_ERRORS
from transportnn.problem.problem import Problem
from transportnn.report import numbers
from transportnn.report.equation import equation_blocks
from transportnn.report.escape import for_markdown, one_line
from transportnn.report.table import Column, Link, Table
from transportnn.study.record import Gap, Run
from transportnn.study.verdict import SLOPE_SLACK

PAPER = (
    "F. Laakmann and P. Petersen, *Efficient Approximation of Solutions of Parametric Linear Transport "
    "Equations by ReLU DNNs*"
)
SLOPE = "The *slope* is that of ln(W / (ln(1/ε) + 1)) against ln(1/ε), for W weights."
MARGIN = f"It allows the slope a margin of {SLOPE_SLACK}, since cells and layers come in whole numbers."

_SAMPLE_KINDS = {
    "grid": "a tensor grid",
    "low-discrepancy": "a low-discrepancy sequence in the box",
    "boundary": "faces, edges and corners of the box",
    "features": "kinks and narrow features of the data, carried forward by the flow",
    "extremes": "corners of the parameter box at which the solution is extreme",
    "climb": "steps of a local search from the worst of the other points",
    "cell phases": "a search over positions within the cells of Theorem 2.6",
    "slice": "the slice in the figure",
}
_GAPS = {
    "limit": "Not run.",
    "missed": "No network met the tolerance.",
    "refused": "The run was refused.",
    "failed": "The run failed.",
}


def page(blocks: Sequence[str]) -> bytes:
    """A Markdown file of these paragraphs, tables and figures."""
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


def opening(problem: Problem, heading: str = "") -> list[str]:
    """The title, and what was solved."""
    return [f"# {for_markdown((problem.title or problem.name) + heading)}", *equation_blocks(problem)]


def downloads(stem: str) -> str:
    """Links to the two files of a table."""
    return f"[CSV]({stem}.csv) and [LaTeX]({stem}.tex)"


def gap_sentence(gap: Gap) -> str:
    """Why there is no run, as plain text."""
    return f"{_GAPS[gap.cause]} {gap.reason}"


def sampling(problem: Problem, groups: Mapping[str, Sequence[Run]]) -> list[str]:
    """How the errors were sampled, with the number of points for each named group of runs."""
    if not any(groups.values()):
        return []
    if problem.norm is None:
        method = (
            "An error is the largest difference that was found between the network and the solution, on the "
            "box above. It is **measured, not proved**: the true supremum may be somewhat larger."
        )
    else:
        method = (
            f"An error is the L<sup>{problem.norm:g}</sup> norm of the difference, as a mean over the box. "
            "It is **measured, not proved**: the mean is taken along random lines through the box, more "
            "finely where the solution jumps. A tolerance counts as met only if it still is with "
            f"{STANDARD_ERRORS:g} standard errors added."
        )
    reference = (
        "The solution comes from characteristics, to a hundredth of ε. The points depend on the seed, and "
        "are drawn independently of those that the construction used."
    )
    used = dict.fromkeys(kind for runs in groups.values() for run in runs for kind in run.samples)
    kinds = [kind for kind in _SAMPLE_KINDS | used if kind in used]
    columns = [Column("Points in a run", "kind"), *(Column(name, name, str) for name in groups)]
    rows = [
        [_SAMPLE_KINDS.get(kind, kind), *(_counts(kind, runs) for runs in groups.values())] for kind in kinds
    ]
    table = Table(columns, rows).trimmed().markdown()
    return ["## How the error was measured", f"{method} {reference}", table]


def _counts(kind: str, runs: Sequence[Run]) -> str | None:
    counts = sorted({run.samples.get(kind, 0) for run in runs})
    return " to ".join(map(numbers.count, dict.fromkeys([counts[0], counts[-1]]))) if any(counts) else None


def problem_file(problem: Problem) -> dict[str, bytes]:
    """A copy of the problem, by its file's name, so that a report needs nothing outside its folder."""
    text = yaml.safe_dump(
        dict(problem.document), sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    return {f"{problem.name}.yaml": text.encode()}


def reproduction(
    problem: Problem, command: str, options: Sequence[str], settings: Mapping[str, str]
) -> list[str]:
    """The command that makes the report again."""
    (file,) = problem_file(problem)
    words = ["transportnn", command, f"./{file}" if file.startswith("-") else file, *options]
    words += [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    return [
        "## Reproduce",
        f"In this folder, beside {Link('the problem', file).markdown()}, with transportnn {__version__}:",
        f"```sh\n{one_line(shlex.join(words))}\n```",
    ]
