"""``transportnn sweep``."""

import json
import math
from pathlib import Path

import click

from transportnn.cli import options
from transportnn.errors import InputError, TransportError


@click.command("sweep", short_help="Measure weights against a constant, such as the dimension.")
@click.argument("spec")
@options.settings
@options.eps
@options.method
@options.smoothness
@options.reports_out
@options.seed
@options.jobs
@options.scheduler
@options.as_json
def command(
    spec: str,
    settings: dict[str, str],
    eps: float,
    method: str,
    smoothness: int,
    out: Path,
    seed: int,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Build a network for each value of one constant of SPEC, and report the weights.

    One --set gives the values, as in --set D=2,8,32. Any other holds for all runs.
    """
    constant, values = _swept(settings)

    from transportnn.cli.specs import load_for_report
    from transportnn.report.console import print_table, progress_bars
    from transportnn.report.index import write_index
    from transportnn.report.ownership import Owner, require_writable
    from transportnn.report.sweep import built_records, complaints, publish_sweep, sweep_table
    from transportnn.study.record import SWEEP_PAGE, Gap
    from transportnn.study.sweep import Sweep, carry_out
    from transportnn.study.workers import Workers

    fixed = {name: text for name, text in settings.items() if name != constant}
    sweep = Sweep(constant, eps, method, smoothness, seed, fixed)
    problems = {value: load_for_report(spec, {**fixed, constant: str(value)}) for value in values}
    require_writable(out)
    with Workers(scheduler) as workers, progress_bars() as progress:
        steps = carry_out(sweep, problems, workers, progress)
    folder = publish_sweep(sweep, steps, Owner.of(steps[0].problem, spec, [constant, fixed], out), out)
    write_index(out)
    name, page = steps[0].problem.name, str(folder / SWEEP_PAGE)
    if as_json:
        click.echo(json.dumps({"problem": name, "runs": built_records(sweep, steps, folder), "report": page}))
    else:
        print_table(f"{name}: {page}", sweep_table(sweep, steps))
    if faults := complaints(sweep, steps):
        refused = any(isinstance(s.result, Gap) and s.result.cause in ("limit", "refused") for s in steps)
        raise (InputError if refused else TransportError)("\n".join(faults))


def _swept(settings: dict[str, str]) -> tuple[str, list[float]]:
    """The constant that has a list of values, or else the only one, with its values in rising order."""
    names = [name for name, text in settings.items() if "," in text and "(" not in text] or list(settings)
    if len(names) != 1:
        raise click.UsageError("Give the values of exactly one constant, as in --set D=2,8,32.")
    return names[0], sorted(set(map(_number, settings[names[0]].split(","))))


def _number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise click.BadParameter(f"{text!r} is not a finite number.", param_hint="--set")
    return int(text) if text.strip().removeprefix("-").isdecimal() else value
