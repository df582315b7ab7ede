"""The figures of a study of rates: weights, error and depth against the tolerance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from transportnn.report import numbers
from transportnn.report.axes import logarithmic, series_style
from transportnn.report.canvas import FAINT, canvas, png
from transportnn.report.tables import label
from transportnn.study.fit import log_factor
from transportnn.study.record import Study
from transportnn.study.verdict import PAPER_METHODS

_GUIDE: dict[str, Any] = {"linestyle": (0, (4, 2.5)), "linewidth": 1.1}
_LEGEND_ROW = 0.2  # Inches.
_WIDE_DEPTHS = 12  # With a larger ratio of depths, a linear axis would flatten the shallow networks.


def weights_figure(studies: Sequence[Study]) -> bytes:
    """Weights against ``1/ε``: the paper's networks beside their bounds, and the compact ones."""
    panels: dict[bool, list[tuple[int, Study]]] = {}
    for position, study in enumerate(studies):
        if study.fitted:
            panels.setdefault(study.method in PAPER_METHODS, []).append((position, study))
    with canvas(3.5 + _LEGEND_ROW * max(map(len, panels.values()))) as figure:
        row = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, of_paper in zip(row, sorted(panels, reverse=True), strict=True):
            for position, study in panels[of_paper]:
                _plot_weights(axes, study, position)
            title = "The constructions of the proofs" if of_paper else "The compact networks"
            axes.set(title=title, xlabel="1/ε", ylabel="Weights W")
            axes.grid()
            logarithmic(axes, "xy")
            handles = axes.get_legend_handles_labels()[0]
            guide = "the bound, through the first run" if of_paper else "the fit by a power q of ln(1/ε)"
            if len(axes.lines) > len(handles):
                handles.append(Line2D([], [], color=FAINT, label=guide, **_GUIDE))
            axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.17))
        return png(figure)


def _plot_weights(axes: Axes, study: Study, position: int) -> None:
    style, name = series_style(position), label(study)
    eps = np.array([run.eps for run in study.fitted])
    weights = np.array([run.weights for run in study.fitted], dtype=float)
    fine = np.geomspace(eps[0], eps[-1])
    if study.method in PAPER_METHODS and study.predicted is not None:
        bound = (fine / eps[0]) ** -study.predicted * log_factor(fine) / log_factor(eps[:1])
        axes.plot(1 / fine, weights[0] * bound, color=style["color"], **_GUIDE)
        slope = "" if study.slope is None else f"slope {numbers.exponent(study.slope)}, "
        name += f": {slope}exponent {numbers.exponent(study.predicted)}"
    elif fit := study.polylog_fit:
        fine = np.geomspace(eps[eps < 1][0], eps[-1])
        axes.plot(
            1 / fine, np.exp(fit.intercept) * np.log(1 / fine) ** fit.slope, color=style["color"], **_GUIDE
        )
        name += f": q = {numbers.exponent(fit.slope)}"
    axes.plot(1 / eps, weights, label=name, **style)


def error_and_depth_figure(studies: Sequence[Study]) -> bytes:
    """The measured error against ``ε``, and the number of layers against ``1/ε``."""
    with canvas(3.5 + _LEGEND_ROW * (len(studies) // 4)) as figure:
        errors, depths = figure.subplots(1, 2)
        for position, study in enumerate(studies):
            style, inexact = series_style(position), [run for run in study.runs if run.error > 0]
            errors.plot([run.eps for run in inexact], [run.error for run in inexact], **style)
            if study.runs:
                layers = [run.layers for run in study.runs]
                depths.plot([1 / run.eps for run in study.runs], layers, label=label(study), **style)
        eps = sorted({run.eps for study in studies for run in study.runs})
        errors.plot(
            eps, eps, color=FAINT, label="error = ε", marker="_" if len(eps) == 1 else "", zorder=1, **_GUIDE
        )
        errors.set(title="Error", xlabel="Tolerance ε", ylabel="Measured error")
        errors.legend(loc="upper left")
        logarithmic(errors, "xy")
        depths.set(title="Depth", xlabel="1/ε", ylabel="Layers L")
        deepest = [max(run.layers for run in study.runs) for study in studies if study.runs]
        if max(deepest) > _WIDE_DEPTHS * min(deepest):
            logarithmic(depths, "xy")
        else:
            logarithmic(depths, "x")
            depths.set_ylim(0, 1.08 * max(deepest))
        for axes in (errors, depths):
            axes.grid()
        figure.legend(handles=list(depths.lines), loc="outside lower center", ncols=4)
        return png(figure)
