"""A small problem for whole studies, and studies whose runs are made up."""

from dataclasses import replace

from click.testing import CliRunner

from transportnn.cli import commands
from transportnn.construct.paper.claim import Claim
from transportnn.study.conclusion import conclude
from transportnn.study.fit import log_factor
from transportnn.study.record import Run

DRIFT = """\
time: 1
define:
  speed: 0.5
space:
  x: [0, 1]
velocity:
  x: speed*(1 + x/2)
initial: max(0, 1 - 2*abs(x))
"""

CLAIM = Claim("4.4", 1.5, d=3, k=2, r=None)
ORDERS = [{"part": "X", "nominal": 2, "order": 2.0, "exact": False, "ladder": []}]


def transportnn(*arguments):
    """The result of a command, run in this process. An exception other than an exit fails the test."""
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def runs(slope=1.0, **changes):
    """Runs from ε = 0.1 to 1e-4 whose weights follow the theorem's model with this slope."""
    made = []
    for eps in (1e-1, 1e-2, 1e-3, 1e-4):
        weights = round(1000 * eps**-slope * log_factor([eps])[0])
        run = Run(
            eps, weights, layers=10, neurons=20, error=eps / 2, method="paper", point=(0, 0), samples={}
        )
        made.append(replace(run, **changes))
    return made


def study(made=None, gaps=(), method="paper"):
    """A study of these runs, against a bound of 1.5."""
    return conclude(method, CLAIM.k, CLAIM, runs() if made is None else made, gaps, ORDERS)


def contents(folder):
    """Every file under ``folder``, hidden ones too."""
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
