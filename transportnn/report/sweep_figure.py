"""The figure of weights against a constant of the problem."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from transportnn.report import numbers
from transportnn.report.axes import logarithmic, series_style
from transportnn.report.canvas import canvas, png
from transportnn.study.sweep import Step, Sweep

_GEOMETRIC = 8  # Values whose ends are further apart than this factor get a logarithmic axis.
_MOST_TICKS = 9
_HOLLOW = {"linestyle": "--", "markerfacecolor": "white", "markeredgecolor": None, "markeredgewidth": 1.2}


def sweep_figure(sweep: Sweep, steps: Sequence[Step]) -> bytes:
    """The measured weights on a scale of their own, and again beside the estimate for ``direct``."""
    sizes = {step.value: float(step.run.weights) for step in steps if step.run}
    estimates = {
        step.value: step.direct_log10_weights for step in steps if step.direct_log10_weights is not None
    }
    with canvas(3.4) as figure:
        row = figure.subplots(1, 2 if estimates else 1, squeeze=False)[0]
        row[0].plot(list(sizes), list(sizes.values()), **series_style(0))
        row[0].set(title=f"Built and measured ({sweep.method}, ε = {numbers.tolerance(sweep.eps)})")
        row[0].set_ylim(0, 1.08 * max(1, *sizes.values()))
        row[0].yaxis.set_major_formatter(FuncFormatter(lambda weights, _: numbers.count(round(weights))))
        if estimates:  # These pass the largest float, so the axis carries their logarithms.
            guess = series_style(1) | _HOLLOW
            row[1].plot(
                list(estimates), list(estimates.values()), label="direct (estimate, not built)", **guess
            )
            logs = {value: math.log10(size) for value, size in sizes.items() if size}
            row[1].plot(list(logs), list(logs.values()), label=f"{sweep.method} (built)", **series_style(0))
            row[1].set(title="Beside an estimate for direct")
            row[1].yaxis.set_major_locator(MaxNLocator(6, integer=True))
            row[1].yaxis.set_major_formatter(FuncFormatter(lambda power, _: numbers.power_of_ten(power)))
            row[1].legend(loc="upper left")
        for axes in row:
            _value_axis(axes, [step.value for step in steps])
            axes.set(xlabel=sweep.constant, ylabel="Weights W")
            axes.grid()
        return png(figure)


def _value_axis(axes: Axes, values: Sequence[float]) -> None:
    if 0 < _GEOMETRIC * min(values) < max(values):
        logarithmic(axes, "x")
        if len(values) <= _MOST_TICKS:
            axes.set_xticks(values, [f"{value:g}" for value in values])
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=all(isinstance(value, int) for value in values)))
