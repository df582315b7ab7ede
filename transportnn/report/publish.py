"""Turning findings into report folders."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from transportnn.report import page, sections
from transportnn.report.figures import error_and_depth_figure, weights_figure
from transportnn.report.folder import write_folder
from transportnn.report.index import write_index
from transportnn.report.ownership import Owner
from transportnn.report.slices import draw_slice
from transportnn.report.study_section import slice_name, stem
from transportnn.report.tables import runs_table, summary_files
from transportnn.study.rates import Findings
from transportnn.study.record import RATES_FILE, REPORT_FILE, as_json
from transportnn.study.workers import Failure, Workers


@dataclass(frozen=True)
class Published:
    """Where the reports went."""

    index: Path
    pages: Sequence[Path]
    faults: Sequence[str]
    """A message for each figure that could not be drawn. Its report stands without it."""


def publish(findings: Sequence[Findings], owners: Sequence[Owner], out: Path) -> Published:
    """Write a folder for each problem, and the index of all that ``out`` then holds."""
    drawings = [dict(_drawings(found)) for found in findings]
    with Workers() as workers:  # Never a cluster's, which may have gone by now.
        images = dict(workers.each(operator.call, [each for group in drawings for each in group.values()]))
    pages, faults = [], []
    for found, owner, group in zip(findings, owners, drawings, strict=True):
        figures = {}
        for name, drawing in group.items():
            if isinstance(image := images[drawing], Failure):
                faults.append(f"{found.problem.name}: {name} could not be drawn. {image.reason}")
            else:
                figures[name] = image
        files = {REPORT_FILE: page.rates_page(found, figures), **figures, **_data_files(found)}
        pages.append(write_folder(out, found.problem.name, owner, files) / REPORT_FILE)
    return Published(write_index(out), pages, faults)


def _drawings(findings: Findings) -> Iterator[tuple[str, Callable[[], bytes]]]:
    studies = findings.record.studies
    if any(study.fitted for study in studies):
        yield page.WEIGHTS_FIGURE, partial(weights_figure, studies)
    if any(study.runs for study in studies):
        yield page.ERROR_FIGURE, partial(error_and_depth_figure, studies)
    for study, pictured in zip(studies, findings.pictured, strict=True):
        if pictured and pictured.plane:
            yield slice_name(study), partial(draw_slice, findings.problem, pictured.plane)


def _data_files(findings: Findings) -> dict[str, bytes]:
    record = findings.record
    files = {RATES_FILE: as_json(record), **sections.problem_file(findings.problem)}
    files |= summary_files((record.problem, study) for study in record.studies)
    for study in record.studies:
        if study.runs:
            files |= runs_table(study).files(stem(study))
    return files
