"""The look that all figures share, and how one becomes a small PNG file."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

INK = "#222222"
FAINT = "#777777"

_WIDTH = 8.0  # Inches. Shrunk to the text of an A4 page, 10-point labels are still above 8 points.
_DPI = 200
_STYLE: dict[str, Any] = {
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-3, 4),
    "figure.constrained_layout.w_pad": 0.09,
    "figure.constrained_layout.h_pad": 0.06,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "text.parse_math": False,  # A user's name with dollar signs stays text.
}
_DRAWING = threading.Lock()  # Matplotlib's settings are global, and a cluster's workers have threads.


@contextmanager
def canvas(height: float) -> Iterator[Figure]:
    """A figure ``height`` inches high that needs no display and ignores the user's Matplotlib settings."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Such a letter is drawn as a box.
        yield Figure(figsize=(_WIDTH, height), dpi=_DPI, layout="constrained")


def png(figure: Figure, *, palette: bool = True) -> bytes:
    """The figure as a PNG file. Call it inside `canvas`.

    A ``palette`` of 256 colours saves more than half the bytes, but shows as bands in a colour map.
    """
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    image = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    if palette:
        image = image.quantize(method=Image.Quantize.MAXCOVERAGE)
    file = io.BytesIO()
    image.save(file, "png", dpi=(_DPI, _DPI))
    return file.getvalue()
