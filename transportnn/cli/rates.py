"""``transportnn rates``."""

import json
from pathlib import Path

import click

from transportnn.cli import options
from transportnn.errors import InputError, TransportError
from transportnn.methods import METHODS
from transportnn.study.tolerances import DEFAULT_RANGE

_DEFAULT_METHODS = ("paper", "auto", "direct")


def _whole_numbers(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[int]:
    parts = [part.strip() for text in given for part in text.split(",")]
    if not all(part.isdecimal() and int(part) >= 1 for part in parts):
        raise click.BadParameter("give whole numbers from 1 up, as in 2,3,4.")
    return list(map(int, parts))


@click.command("rates", short_help="Measure how weights grow as ε falls, and write reports.")
@click.argument("specs", metavar="[SPEC]...", nargs=-1)
@click.option(
    "--eps",
    type=options.Tolerances(),
    default=DEFAULT_RANGE,
    show_default=True,
    help="One tolerance, a list such as 1e-1,1e-2, or a range with two values to a decade.",
)
@click.option(
    "--method",
    "methods",
    type=click.Choice(METHODS),
    multiple=True,
    default=_DEFAULT_METHODS,
    show_default=True,
    help="A construction to study. May be repeated.",
)
@click.option(
    "--smoothness",
    multiple=True,
    default=["3"],
    show_default=True,
    metavar="K,...",
    callback=_whole_numbers,
    help="The paper's k. Each gives a study of paper and of direct.",
)
@options.reports_out
@options.settings
@options.seed
@options.jobs
@options.scheduler
@options.as_json
def command(
    specs: tuple[str, ...],
    eps: tuple[float, ...],
    methods: tuple[str, ...],
    smoothness: list[int],
    out: Path,
    settings: dict[str, str],
    seed: int,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Build networks over a range of tolerances, and report whether the paper's rates hold.

    With no SPEC it takes problems/*.yaml, or the bundled problems where there is no such folder.
    """
    from transportnn.cli.specs import default_specs, load_for_report
    from transportnn.report.console import print_rates, progress_bars
    from transportnn.report.ownership import Owner, require_writable
    from transportnn.report.publish import publish
    from transportnn.report.tables import label
    from transportnn.study.rates import Plan, carry_out, studies_of
    from transportnn.study.record import as_data
    from transportnn.study.workers import Workers

    problems = {spec: load_for_report(spec, settings) for spec in specs or default_specs()}
    require_writable(out)
    plans = [
        Plan(problem, eps, studies_of(methods, smoothness), seed, settings) for problem in problems.values()
    ]
    owners = [Owner.of(problem, spec, settings, out) for spec, problem in problems.items()]
    with Workers(scheduler) as workers, progress_bars() as progress:
        findings = carry_out(plans, workers, progress, with_slices=True)
    published = publish(findings, owners, out)
    reports = [(found.record, str(page)) for found, page in zip(findings, published.pages, strict=True)]
    if as_json:
        records = [{**as_data(record), "report": page} for record, page in reports]
        click.echo(json.dumps({"index": str(published.index), "problems": records}))
    else:
        for record, page in reports:
            print_rates(record, page)
        click.echo(f"Index: {published.index}")
    failed = [(record.problem, study) for record, _ in reports for study in record.studies if study.failed]
    if faults := [*(f"{name}, {label(study)}: {study.reason}" for name, study in failed), *published.faults]:
        refused = any(study.refusal for _, study in failed)
        raise (InputError if refused else TransportError)("\n".join(faults))
