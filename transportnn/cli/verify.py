"""``transportnn verify``."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from transportnn.cli import options
from transportnn.errors import ToleranceError

if TYPE_CHECKING:
    from transportnn.measure.measurement import Measurement
    from transportnn.problem.problem import Problem


@click.command("verify", short_help="Measure the error of any saved network or ONNX model.")
@click.argument("spec")
@click.argument("network", type=click.Path(path_type=Path))
@click.option(
    "--eps", type=options.Tolerance(), help="Exit with 1 unless the measured error is at most this."
)
@click.option(
    "--out", type=click.Path(path_type=Path), help="The picture.  [default: NETWORK's name with -error.png]"
)
@click.option("--no-picture", is_flag=True, help="Draw no picture.")
@click.option(
    "--effort",
    type=click.IntRange(1, 32),
    default=2,
    show_default=True,
    help="Search harder: each unit is about 2 million points.",
)
@options.settings
@options.seed
@options.jobs
@options.as_json
def command(
    spec: str,
    network: Path,
    eps: float | None,
    out: Path | None,
    no_picture: bool,
    effort: int,
    settings: dict[str, str],
    seed: int,
    as_json: bool,
) -> None:
    """Search for the point where NETWORK is furthest from the solution of SPEC, and draw the slice there.

    NETWORK is a .npz file of ours, or any ONNX model that maps (batch, d) to (batch, 1). Its inputs are t,
    the coordinates, then the parameters.
    """
    from transportnn.exchange.verify import load_function, verify
    from transportnn.files import write_atomically
    from transportnn.problem.reading import load_problem
    from transportnn.report.ownership import require_writable

    picture = None if no_picture else out or Path(f"{network.stem}-error.png")
    if picture is not None:
        if picture.suffix.lower() != ".png":
            raise click.BadParameter("the picture is a PNG file. End its name with .png.", param_hint="--out")
        require_writable(picture.parent)
    problem = load_problem(spec, settings)
    function = load_function(network, problem)
    measurement = verify(problem, function, eps, seed=seed, effort=effort)
    if picture is not None:
        from transportnn.report.slices import slice_figure

        write_atomically(picture, slice_figure(problem, function, measurement.point))
    if as_json:
        click.echo(json.dumps(_record(problem, measurement, eps, picture)))
    else:
        click.echo(_summary(problem, measurement, picture))
    if eps is not None and not measurement.meets(eps):
        allowance = "" if measurement.upper is None else ", with its sampling error allowed for,"
        raise ToleranceError(f"The measured error{allowance} is above the tolerance {eps:g}.")


def _record(
    problem: Problem, measurement: Measurement, eps: float | None, picture: Path | None
) -> dict[str, Any]:
    return {
        "problem": problem.name,
        "error": measurement.error if math.isfinite(measurement.error) else None,  # JSON has no infinity.
        "point": measurement.point,
        "inputs": problem.inputs,
        "norm": problem.norm,
        "standard_error": measurement.standard_error,
        "samples": measurement.samples,
        "eps": eps,
        "passed": None if eps is None else bool(measurement.meets(eps)),
        "picture": picture and str(picture),
    }


def _summary(problem: Problem, measurement: Measurement, picture: Path | None) -> str:
    if not math.isfinite(measurement.error):
        error = "infinite: the network's value is not finite"
    elif problem.norm is None:
        error = f"{measurement.error:.4g} in the sup norm"
    else:
        error = (
            f"{measurement.error:.4g} in L^{problem.norm:g}, standard error {measurement.standard_error:.2g}"
        )
    lines = {
        "Measured error": error,
        "Worst point": problem.describe(measurement.point),
        "Samples": ", ".join(f"{count:,} {kind}" for kind, count in measurement.samples.items()),
        "Picture": picture,
    }
    return "\n".join(f"{label:<16}{text}" for label, text in lines.items() if text)
