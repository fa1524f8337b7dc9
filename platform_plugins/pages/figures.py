"""Matplotlib figures in the reports' style, without pyplot, and with users' text drawn as typed."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
INK, GREY, FAINT = "#1c2128", "#6b7480", "#e4e7eb"

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",  # text stays searchable, and the browser supplies missing glyphs
    "svg.hashsalt": "",  # the same ids every time
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9,
    "text.color": INK,
    "axes.prop_cycle": f"cycler(color={[BLUE, RED, GREEN, ORANGE, GREY]})",
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": FAINT,
    "legend.frameon": False,
    "savefig.dpi": 200,
}
_NO_METADATA = {
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}


@contextmanager
def drawing(width: float, height: float, **options: Any) -> Iterator[Figure]:
    """A new figure, in inches; the page is 9 wide. Draw it and export it inside the block."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()  # a user's matplotlibrc could turn on LaTeX
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure(figsize=(width, height), **options)


def label_logarithms(axis: Axis) -> None:
    """Call this for every log axis: the usual labels are mathtext, which is off."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def exported(figure: Figure, file_format: str) -> bytes:
    """The figure as an svg, pdf or png file, cropped to what it shows and free of dates."""
    file = io.BytesIO()
    metadata = _NO_METADATA.get(file_format)
    figure.savefig(file, format=file_format, bbox_inches="tight", metadata=metadata)
    return file.getvalue()


def inline_svg(figure: Figure, name: str, description: str) -> Markup:
    """An <svg> element. Its ids start with `name`, which must be unique within the page."""
    document = exported(figure, "svg").decode()
    inside = document[document.index("<svg") + len("<svg") :]
    # Only within tags: the text between them is the user's.
    inside = re.sub(
        r"<[^>]*>", lambda tag: re.sub(r' id="|href="#|url\(#', rf"\g<0>{name}-", tag[0]), inside
    )
    return Markup('<svg role="img" aria-label="{}"').format(description) + Markup(inside)
