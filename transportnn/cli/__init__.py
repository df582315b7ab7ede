"""The command line: parse, call, show.

A command's module imports the numerical code inside its function, so that ``--help`` stays quick.
"""

import atexit
import gc
import importlib
import os
import signal
import sys
from typing import Any

import click

from transportnn import __version__
from transportnn.errors import InputError, TransportError

_MODULES = {
    "build": "build",
    "rates": "rates",
    "check": "check",
    "sweep": "sweep",
    "eval": "evaluate",
    "verify": "verify",
    "export": "export",
}
"""The module that holds each command, in the order in which ``--help`` lists them."""

_FAILED, _BAD_INPUT = 1, 2
_INTERRUPTED = 128 + signal.SIGINT  # As shells report it.
_OBJECTS_PER_COLLECTION = 50_000  # Importing Numba makes far more than Python's default, and frees none.


class _Commands(click.Group):
    """Loads a command when it is asked for, and turns errors into a message and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return importlib.import_module(f"{__name__}.{_MODULES[cmd_name]}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TransportError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(_BAD_INPUT if isinstance(error, InputError) else _FAILED)
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of a pipe has gone.
        except (OSError, MemoryError) as error:
            click.echo(f"Error: {str(error) or 'there is not enough memory.'}", err=True)
            ctx.exit(_BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="transportnn")
def commands() -> None:
    """Construct ReLU networks for parametric linear transport equations, and measure their rates.

    SPEC is a problem file, or the name of a bundled problem such as "rotation".

    Exit status: 0 done; 1 a missed tolerance, a violated verdict or a regression; 2 bad input.
    """


def main() -> None:
    """Run the command line as a process of its own."""
    # A plain kill then unwinds as Ctrl-C does, which removes unfinished files and stops the workers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):  # In a narrower encoding 10⁻³ would lose its exponent.
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    # Each of these saves about a twentieth of a quick build.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Constructions use one, so start no more.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # The last collection would only free what the system is about to.
    commands(prog_name="transportnn")
