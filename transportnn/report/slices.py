"""The figure of the solution, the network and their difference on a plane."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from transportnn.arrays import Function
from transportnn.problem.problem import Problem
from transportnn.report import numbers
from transportnn.report.canvas import INK, canvas, png
from transportnn.study.slices import Slice, take_slice

_CAPTION = 84  # Characters that fit across the figure.
_TITLE_PAD = 10  # Points, so that a title clears a ring on the upper edge.


def slice_figure(problem: Problem, function: Function, point: Sequence[float]) -> bytes:
    """A PNG image of the solution, ``function`` and their difference on a plane through ``point``."""
    return draw_slice(problem, take_slice(problem, function, point))


def draw_slice(problem: Problem, plane: Slice) -> bytes:
    """A PNG image of ``plane``, a slice of this problem's box."""
    inputs = problem.inputs
    low, high = plane.solution.min(), plane.solution.max()
    largest = np.abs(plane.difference[np.isfinite(plane.difference)]).max(initial=0)
    if low == high:  # A flat solution has no scale of its own.
        low, high = low - (largest or 1), high + (largest or 1)
    values = {"cmap": "viridis", "vmin": low, "vmax": high}
    errors = {"cmap": "RdBu_r", "vmin": -largest or -1, "vmax": largest or 1}
    panels = [
        ("Solution", plane.solution, values),
        ("Network", plane.approximation, values),
        ("Network − solution", plane.difference, errors),
    ]
    with canvas(3.5) as figure:
        row = figure.subplots(1, 3, sharex=True, sharey=True)
        images = []
        for axes, (title, heights, scale) in zip(row, panels, strict=True):
            images.append(axes.pcolormesh(plane.across, plane.upward, heights, **scale))
            axes.set_title(title, pad=_TITLE_PAD)
            axes.set(xlabel=inputs[plane.axes[0]], xlim=plane.across[[0, -1]], ylim=plane.upward[[0, -1]])
            axes.spines[:].set_visible(True)
            axes.locator_params(nbins=4)
            for colour, width in (("white", 3), (INK, 1.2)):  # Visible on light and dark alike.
                ring = {"markersize": 11, "markeredgewidth": width, "fillstyle": "none", "clip_on": False}
                axes.plot(*(plane.point[axis] for axis in plane.axes), "o", color=colour, zorder=3, **ring)
        row[0].set_ylabel(inputs[plane.axes[1]])
        figure.colorbar(images[0], ax=row[:2], location="bottom", aspect=44, ticks=MaxNLocator(4))
        bar = figure.colorbar(images[2], ax=row[2:], location="bottom", aspect=20)
        ends = sorted({-largest, 0.0, largest})
        bar.set_ticks(ends, labels=[numbers.scientific(end).replace("-", "−") for end in ends])
        figure.suptitle(_caption(problem, plane), fontsize="medium")
        return png(figure, palette=False)


def _caption(problem: Problem, plane: Slice) -> str:
    others = (axis for axis in range(problem.d) if axis not in plane.axes)
    held = [f"{problem.inputs[axis]} = {problem.shown(axis, plane.point[axis], 4)}" for axis in others]
    caption = "The ring marks the worst point found" + (f", at {', '.join(held)}" if held else "")
    if len(caption) > _CAPTION:
        caption = caption[:_CAPTION].rpartition(", ")[0] + ", …"
    return caption.replace("= -", "= −")
