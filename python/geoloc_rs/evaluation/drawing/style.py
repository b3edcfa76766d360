"""The look that all figures share."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from geoloc_rs.io.atomic import StrPath

PICTURES = (".png", ".svg", ".pdf")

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
    # TrueType, since publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
}


class Picture(Figure):
    """A figure that a notebook shows even though pyplot knows nothing of it."""

    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=110)


@cache
def _add_font() -> None:
    """Make the Japanese font known to Matplotlib."""
    # Importing the package would otherwise change the font of the user's own figures.
    with matplotlib.rc_context():
        import_module("matplotlib_fontja")


@contextmanager
def styled() -> Iterator[None]:
    """Apply our settings to whatever is created inside the block, and to nothing else."""
    _add_font()
    with matplotlib.rc_context(_SETTINGS):
        yield


def canvas(ax: Axes | None, size: tuple[float, float]) -> tuple[Figure, Axes]:
    """The caller's axes, or new ones of `size` inches, with their figure."""
    if ax is None:
        ax = Picture(figsize=size, layout="constrained").add_subplot()
    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    return figure, ax


def ranked_sheet() -> tuple[Figure, Axes, Axes]:
    """A new figure, with axes for a map and for a ranking beside it."""
    figure = Picture(figsize=(9.4, 6.6), layout="constrained")
    ax, side = figure.subplots(1, 2, width_ratios=(3, 1))
    return figure, ax, side


def headline(ax: Axes, title: str, summary: str) -> None:
    """A title over smaller lines that say what is, and is not, drawn."""
    below = ax.set_title(summary, loc="left", fontsize=10, color=MUTED)
    ax.annotate(title, (0, 1), (0, 8), xycoords=below, textcoords="offset points", fontsize=15)


def check_suffix(path: StrPath, suffixes: Sequence[str]) -> str:
    """The format that a map's name asks for, such as "png"."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        raise ValueError(f"{path}: a map's name must end in one of {', '.join(suffixes)}")
    return suffix.removeprefix(".")


def render(figure: Figure, form: str, dpi: int = 200) -> bytes:
    """A figure as the bytes of a PNG, SVG or PDF file, the same on every run."""
    buffer, date = io.BytesIO(), "CreationDate" if form == "pdf" else "Date"
    with styled():
        figure.savefig(buffer, format=form, dpi=dpi, metadata={date: None, "Creator": None})
    return buffer.getvalue()
