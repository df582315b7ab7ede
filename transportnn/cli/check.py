"""``transportnn check``."""

import json
from pathlib import Path

import click

from transportnn.cli import options
from transportnn.errors import TransportError


@click.command("check", short_help="Rerun recorded studies, and fail on a regression.")
@click.argument("specs", metavar="[SPEC]...", nargs=-1)
@click.option(
    "--reports",
    type=click.Path(path_type=Path),
    default="reports",
    show_default=True,
    help="The folder that rates wrote.",
)
@options.jobs
@options.scheduler
@options.as_json
def command(specs: tuple[str, ...], reports: Path, scheduler: str | None, as_json: bool) -> None:
    """Rerun the studies recorded in the reports, with their own settings. No file changes.

    It exits with 1 if a verdict has changed, a slope has moved, weights have grown or a tolerance is missed.
    With no SPEC it checks every report.
    """
    from transportnn.report.console import print_check, progress_bars
    from transportnn.study.baseline import find_baselines
    from transportnn.study.check import check
    from transportnn.study.record import as_data
    from transportnn.study.workers import Workers

    baselines = find_baselines(reports, specs)
    with Workers(scheduler) as workers, progress_bars() as progress:
        comparisons = check(baselines, workers, progress)
    regressed = [comparison.report for comparison in comparisons if comparison.regressions]
    if as_json:
        click.echo(json.dumps({"passed": not regressed, "problems": as_data(comparisons)}))
    else:
        for comparison in comparisons:
            print_check(comparison)
    if regressed:
        raise TransportError(f"Regressions in {', '.join(regressed)}. If they are meant, run rates again.")
