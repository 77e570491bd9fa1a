"""The style, axes and SVG encoding that all figures share.

Text is not converted to paths, so the reader's fonts render it, in any script.
"""

import io
import re
import unicodedata
import warnings

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from findk.report.palette import COLORS
from findk.utils.formatting import to_single_line

TEXT_COLOR, MUTED_COLOR, GRID_COLOR, ACCENT_COLOR = "#1c2430", "#5d6675", "#dfe3e8", "#0b5fa5"
MARKERS = ("o", "^", "s", "D", "v")
HALF_WIDTH, FULL_WIDTH = 4.9, 10.0  # inches
STYLE: dict = {
    "svg.fonttype": "none",
    "svg.hashsalt": "findk",
    "text.parse_math": False,
    "text.color": TEXT_COLOR,
    "font.size": 10,
    "axes.edgecolor": MUTED_COLOR,
    "axes.labelcolor": MUTED_COLOR,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "grid.color": GRID_COLOR,
    "legend.fontsize": 9,
    "legend.edgecolor": "none",
    "legend.framealpha": 1,
    "legend.borderpad": 0.2,
    "legend.borderaxespad": 0.2,
    "legend.handlelength": 1.5,
    "legend.columnspacing": 1,
    "xtick.color": MUTED_COLOR,
    "ytick.color": MUTED_COLOR,
    "ytick.left": False,
}
FONT_CSS = "font-family: system-ui, 'Segoe UI', Helvetica, Arial, sans-serif"
LABEL_OUTLINE_CSS = "[id^=label] text{paint-order:stroke;stroke:#fff;stroke-width:3px}"


def get_marker(cluster: int) -> str:
    """Return the marker of `cluster`, so that clusters of one color differ in shape."""
    return MARKERS[cluster // len(COLORS) % len(MARKERS)]


def truncate_label(text: str, max_width: int) -> str:
    """Truncate `text` to `max_width`, between terms if possible. A wide character counts as two."""
    text, width = to_single_line(text), 0
    for index, character in enumerate(text):
        width += 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if width > max_width:
            return text[: index + 2].rpartition(", ")[0] or text[: index - 1].rstrip() + "…"
    return text


def apply_style() -> None:
    """Reset matplotlib to `STYLE`, so that the user's matplotlibrc cannot change a figure."""
    matplotlib.rcParams.update({**matplotlib.rcParamsDefault, **STYLE, "backend": "svg"})


def create_axes(width: float, height: float, margins: tuple[float, float, float, float]) -> Axes:
    """Create the axes of a new figure of `width` by `height` inches.

    The `margins` (left, bottom, right, top) are fixed, in inches too, to avoid a layout pass.
    """
    left, bottom, right, top = margins
    box = (left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height)
    return Figure((width, height)).add_axes(box)


def encode_svg(axes: Axes) -> bytes:
    """Encode the figure of `axes` as SVG, without a date or other metadata."""
    file = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        FigureCanvasSVG(axes.get_figure(root=True)).print_svg(file, metadata=metadata)
    svg = re.sub(r"font-family: '[^;\"]*sans-serif", FONT_CSS, file.getvalue())
    return svg[svg.index("<svg") :].replace("</style>", f"{LABEL_OUTLINE_CSS}</style>", 1).encode()
