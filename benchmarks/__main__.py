"""Runs the sections, prints their tables, and on request puts them into the manual."""

import platform
import re
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import FULL, QUICK
from transportnn import cores
from transportnn.files import write_atomically

SECTIONS = ("accuracy", "evaluation", "points", "builds", "rates")
"""Each is a module whose ``run`` returns Markdown. Only ``accuracy`` needs PyTorch and Tasmanian."""

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--quick", is_flag=True, help="Tiny budgets: shows that the code runs, and nothing else.")
@click.option("--write", is_flag=True, help="Replace these sections' tables in docs/benchmarks.md.")
def main(sections: tuple[str, ...], quick: bool, write: bool) -> None:
    """Run the named sections of the benchmark, or all of them."""
    if quick and write:
        raise click.UsageError("The figures of a --quick run mean nothing, so they cannot be written.")
    for section in sections or SECTIONS:
        click.echo(f"Running {section}…", err=True)
        tables = import_module(f"benchmarks.{section}").run(QUICK if quick else FULL)
        text = f"{tables}\n\nMeasured by `python -m benchmarks {section}` on {_machine()}."
        click.echo(f"## {section}\n\n{text}\n")
        if write:
            _replace(section, text)


def _replace(section: str, text: str) -> None:
    before, rest = PAGE.read_text("utf-8").split(f"<!-- {section} -->")
    after = rest.split("<!-- end -->", 1)[1]
    write_atomically(PAGE, f"{before}<!-- {section} -->\n{text}\n<!-- end -->{after}".encode())


def _machine() -> str:
    description = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", description.read_text()) if description.exists() else None
    processor = model[1] if model else platform.machine()
    return (
        f"{cores.available()} cores of {processor}, {platform.system()}, Python {platform.python_version()}"
    )


if __name__ == "__main__":
    main()
