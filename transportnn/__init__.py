"""ReLU networks for parametric linear transport equations, constructed and measured.

Read a `Problem` with `load_problem`, `build` a `Network` for it, or study its `rates`.
"""

import importlib
from typing import TYPE_CHECKING, Any

from transportnn.errors import InputError, LimitError, ToleranceError, TransportError

if TYPE_CHECKING:
    from transportnn.construct.build import build
    from transportnn.construct.result import Result
    from transportnn.measure.measurement import Measurement
    from transportnn.network.file import load_network
    from transportnn.network.network import Network
    from transportnn.problem.problem import Problem
    from transportnn.problem.reading import load_problem
    from transportnn.study.rates import rates
    from transportnn.study.record import Run, Study

__version__ = "0.1.0"

__all__ = [
    "InputError",
    "LimitError",
    "Measurement",
    "Network",
    "Problem",
    "Result",
    "Run",
    "Study",
    "ToleranceError",
    "TransportError",
    "build",
    "load_network",
    "load_problem",
    "rates",
]

# Each is imported on first use, so that the command line starts without NumPy.
_MODULES = {
    "Measurement": "measure.measurement",
    "Network": "network.network",
    "Problem": "problem.problem",
    "Result": "construct.result",
    "Run": "study.record",
    "Study": "study.record",
    "build": "construct.build",
    "load_network": "network.file",
    "load_problem": "problem.reading",
    "rates": "study.rates",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
