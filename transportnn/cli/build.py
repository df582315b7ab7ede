"""``transportnn build``."""

import json
import time
from pathlib import Path

import click

from transportnn.cli import options


@click.command("build", short_help="Construct a network for one problem and tolerance.")
@click.argument("spec")
@options.eps
@options.method
@options.smoothness
@click.option(
    "--out", type=click.Path(path_type=Path), default=".", show_default=True, help="The network's folder."
)
@options.settings
@options.seed
@options.jobs
@options.as_json
def command(
    spec: str,
    eps: float,
    method: str,
    smoothness: int,
    out: Path,
    settings: dict[str, str],
    seed: int,
    as_json: bool,
) -> None:
    """Construct a ReLU network for the solution of SPEC, measure its error, and save it as NAME.npz."""
    from rich.console import Console

    from transportnn.construct.build import build
    from transportnn.problem.reading import load_problem
    from transportnn.report.built import built_record, built_summary
    from transportnn.report.ownership import Owner, require_writable, save_network

    problem = load_problem(spec, settings)
    require_writable(out)
    start = time.perf_counter()
    with Console(stderr=True).status("Constructing and measuring"):
        result = build(problem, eps, method, smoothness, seed)
    seconds, path = time.perf_counter() - start, None
    if result.network is not None:
        path = save_network(result.network, out, problem.name, Owner.of(problem, spec, settings, out))
    if as_json:
        click.echo(json.dumps(built_record(problem.name, result, seconds, path)))
    else:
        click.echo(built_summary(problem, result, path))
