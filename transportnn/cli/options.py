"""The options that several commands share."""

from pathlib import Path
from typing import Any

import click

from transportnn import cores
from transportnn.errors import InputError
from transportnn.methods import METHODS
from transportnn.study.tolerances import tolerance, tolerances


class Tolerance(click.ParamType):
    """One positive, finite number."""

    name = "eps"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return self.read(value)
        except InputError as error:
            self.fail(str(error), param, ctx)

    def read(self, text: str) -> Any:
        """The value of ``text``, or an `InputError`."""
        return tolerance(text)


class Tolerances(Tolerance):
    """One tolerance, a list, or a geometric range."""

    def read(self, text: str) -> Any:
        return tolerances(text)


def _parse_settings(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for setting in given:
        name, _, value = (part.strip() for part in setting.partition("="))
        if not name or not value:
            raise click.BadParameter(f"{setting!r} is not of the form NAME=VALUE.")
        if name in settings:
            raise click.BadParameter(f"{name} is set twice.")
        settings[name] = value
    return settings


settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_settings,
    help="Override an entry of the problem's define. May be repeated.",
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    expose_value=False,
    callback=lambda ctx, param, count: cores.use(count),
    help="The number of cores to use.  [default: all]",
)
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Seeds the sample points."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask cluster.")
eps = click.option(
    "--eps", type=Tolerance(), default="1e-3", show_default=True, help="The error to stay within."
)
method = click.option(
    "--method",
    type=click.Choice(METHODS),
    default="auto",
    show_default=True,
    help="The construction. auto takes the smaller of unrolled and spectral.",
)
smoothness = click.option(
    "--smoothness",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    metavar="K",
    help="The paper's k, for the methods paper and direct.",
)
reports_out = click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="reports",
    show_default=True,
    help="The folder of reports.",
)
