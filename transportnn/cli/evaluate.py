"""``transportnn eval``."""

import io
import json
import os
from pathlib import Path

import click

from transportnn import cores
from transportnn.cli import options


def _text_encoding(ctx: click.Context, param: click.Parameter, name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not an encoding such as cp1252 or utf-16.") from None
    return name


@click.command("eval", short_help="Evaluate a saved network on a file of points.")
@click.argument("network", type=click.Path(path_type=Path))
@click.argument("points", type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), help="A .csv or .npy file.  [default: standard output]"
)
@click.option(
    "--allow-outside", is_flag=True, help="Accept points outside the box, where no tolerance holds."
)
@click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if POINTS leaves it in doubt."
)
@click.option(
    "--encoding", default="utf-8-sig", callback=_text_encoding, help="That of POINTS.  [default: UTF-8]"
)
@options.jobs
@options.as_json
def command(
    network: Path,
    points: Path,
    out: Path | None,
    allow_outside: bool,
    decimal: str | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Write the rows of POINTS back with one more column, u, the value of NETWORK.

    POINTS is a CSV file whose header names the inputs, or a .npy array with the inputs in order.
    """
    if as_json and out is None:
        raise click.UsageError("With --json the values need a file of their own. Give --out.")
    os.environ.setdefault("POLARS_MAX_THREADS", str(cores.available()))  # Polars reads it on import.
    from transportnn.network.file import load_network
    from transportnn.points.evaluation import evaluate_file

    rows = evaluate_file(
        load_network(network), points, out, allow_outside=allow_outside, encoding=encoding, decimal=decimal
    )
    if as_json:
        click.echo(json.dumps({"rows": rows, "values": str(out)}))
    elif out is not None:
        click.echo(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {out}.", err=True)
