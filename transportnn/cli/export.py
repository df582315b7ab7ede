"""``transportnn export``."""

import json
from pathlib import Path

import click

from transportnn.cli import options


@click.command("export", short_help="Write a saved network as an ONNX model.")
@click.argument("network", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The ONNX file.")
@click.option("--float32", is_flag=True, help="Use single precision, if the error still meets the tolerance.")
@options.seed
@options.jobs
@options.as_json
def command(network: Path, out: Path, float32: bool, seed: int, as_json: bool) -> None:
    """Write NETWORK as an ONNX model that maps (batch, d) to (batch, 1), in float64."""
    from transportnn.exchange.export import export
    from transportnn.network.file import load_network

    loaded = load_network(network)
    if out.resolve() == network.resolve():
        raise click.BadParameter("this is the network itself. Name another file.", param_hint="--out")
    error = export(loaded, out, float32=float32, seed=seed)
    precision = "float32" if float32 else "float64"
    if as_json:
        click.echo(json.dumps({"model": str(out), "precision": precision, "error": error}))
    else:
        measured = "" if error is None else f", with a measured error of {error:.3g}"
        click.echo(f"Wrote {out} in {precision}{measured}.")
