"""The look that all figures share."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

INK = "#1f2933"
MUTED = "#616e7c"
RULE = "#dde2e8"
BLANK = "#eceef1"
ACCENT = "#1c64a5"
WARM = "#c2571a"
SCALE = LinearSegmentedColormap.from_list(
    "geoloc", ["#f6fbdc", "#b4e0bd", "#52b3c2", "#2273b0", "#142f6b"]
).with_extremes(bad=BLANK)

_SETTINGS: dict[Any, Any] = {
    "font.family": ["IPAexGothic", "DejaVu Sans"],
    "font.size": 10,
    # Users name regions, and their "$" is not a formula.
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.spines.right": False,
    "axes.spines.top": False,
    # Outlined glyphs need no font where the file is opened.
    "svg.fonttype": "path",
    "svg.hashsalt": "geoloc",
}


class Picture(Figure):
    """A figure that a notebook shows even though pyplot knows nothing of it."""

    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=110)


@cache
def font_path() -> Path:
    """Make the Japanese font known to Matplotlib, and tell where it is."""
    # Importing the package would otherwise change the font of the user's own figures.
    with matplotlib.rc_context():
        import matplotlib_fontja
    return Path(matplotlib_fontja.get_font_ttf_path())


@contextmanager
def styled() -> Iterator[None]:
    """Apply our settings to whatever is created inside the block, and to nothing else."""
    font_path()
    with matplotlib.rc_context(_SETTINGS):
        yield


def canvas(ax: Axes | None, size: tuple[float, float]) -> tuple[Figure, Axes]:
    """The caller's axes, or new ones of `size` inches, with their figure."""
    if ax is None:
        ax = Picture(figsize=size, layout="constrained").add_subplot()
    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    return figure, ax


def render(figure: Figure, form: str, dpi: int = 200) -> bytes:
    """A figure as the bytes of a PNG or SVG file, the same on every run."""
    buffer = io.BytesIO()
    with styled():
        figure.savefig(buffer, format=form, dpi=dpi, metadata={"Date": None, "Creator": None})
    return buffer.getvalue()
