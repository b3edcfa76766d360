"""Self-contained HTML pages."""

import base64
import io
import re
from importlib.metadata import files
from pathlib import Path

import jinja2
from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont

_TEMPLATES = [Path(__file__).parents[1] / name / "templates" for name in ("drawing", "explore")]
# Halves of a cut emoji cannot be encoded, and controls would hide or reorder the text around.
_UNSHOWABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def render_page(template: str, glyphs: str = "", **values: object) -> bytes:
    """Fill in a template, escaping the values, and embed its Japanese glyphs and `glyphs`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = "{:.1%}".format
    environment.filters["thousands"] = "{:,.0f}".format
    page = environment.get_template(template)
    font = _font_for(page.render(values, font="") + glyphs)
    return showable(page.render(values, font=font)).encode()


def showable(text: str) -> str:
    """A text of the same length, with U+FFFD for each character that a page must not hold."""
    return _UNSHOWABLE.sub("\ufffd", text)


def data_url(media_type: str, content: bytes) -> str:
    """A URL that holds `content` itself."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _font_for(text: str) -> str:
    subsetter = Subsetter(Options(hinting=False, layout_features=[]))
    subsetter.populate(unicodes=[ord(char) for char in set(text) if not char.isascii()])
    buffer = io.BytesIO()
    # Importing the font's package would import Matplotlib, and measuring the glyphs unpacks each.
    path = next(file for file in files("matplotlib-fontja") or () if file.suffix == ".ttf").locate()
    with TTFont(path, recalcTimestamp=False, recalcBBoxes=False) as font:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(buffer)
    return data_url("font/woff", buffer.getvalue())
