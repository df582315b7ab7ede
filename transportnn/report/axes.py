"""Series that can be told apart without colour, on logarithmic axes that stay legible."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from transportnn.report import numbers

# Okabe and Ito's colours for colour-blind readers, less the yellow, which is faint on white.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv<>PX"
_FEW_DECADES = 1.9  # Below this, powers of ten alone could leave an axis with one label.
_LEAST_SPAN = 6.0  # The ratio of an axis's ends that always takes in two of the ticks at 1, 2 and 5.
_PLAIN = (0.001, 1e6)  # Between these, a label such as 2,000 is easier than 2×10³.


def series_style(position: int) -> dict[str, Any]:
    """The colour and marker of a figure's series."""
    colour, marker = _COLOURS[position % len(_COLOURS)], _MARKERS[position % len(_MARKERS)]
    return {
        "color": colour,
        "marker": marker,
        "markersize": 5.5,
        "markeredgecolor": "white",
        "markeredgewidth": 0.5,
    }


def logarithmic(axes: Axes, which: str) -> None:
    """Give the axes named in ``which``, such as ``"xy"``, a logarithmic scale. Call it after plotting."""
    for name in which:
        axis = getattr(axes, f"{name}axis")
        low, high = axis.get_data_interval()
        if not 0 < low <= high:  # Nothing was plotted.
            low = high = 1.0
        margin = max((high / low) ** 0.06, math.sqrt(_LEAST_SPAN * low / high))
        axes.set(**{f"{name}lim": (low / margin, high * margin)})
        axes.set(**{f"{name}scale": "log"})
        few = math.log10(high / low) < _FEW_DECADES
        axis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=12) if few else LogLocator(numticks=8))
        axis.set_minor_locator(NullLocator())
        plain = few and _PLAIN[0] <= low and high < _PLAIN[1]
        axis.set_major_formatter(FuncFormatter(_plain_label if plain else _power_label))


def _plain_label(value: float, position: int) -> str:
    return f"{value:,.7g}"


def _power_label(value: float, position: int) -> str:
    return numbers.tolerance(value)
