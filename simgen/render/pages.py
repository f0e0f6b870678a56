"""Templates, inline pictures and charts for the HTML reports, each of which is one self-contained file."""

import base64
import io
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def fill_page_template(template: Path, **parts: str) -> str:
    """Fill in a template's `$parts`, and the common style sheet as `$style`."""
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    return Template(template.read_text(encoding="utf-8")).substitute(parts, style=style)


def png_data_url(picture: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture).decode()}"


def chart_svg(inches: tuple[float, float], draw: Callable[["Figure"], None]) -> str:
    """Call `draw` on a new figure, and return the figure as SVG. The same chart always gives the same text."""
    # Matplotlib takes most of a second to import. A bare Figure needs no display.
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(
        {"svg.fonttype": "none", "svg.hashsalt": "simgen", "font.size": 9, "text.parse_math": False}
    ):
        figure = Figure(figsize=inches, layout="constrained")
        draw(figure)
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(axis="y", color="#e7e5e4")
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        buffer = io.StringIO()
        figure.savefig(buffer, format="svg", transparent=True, metadata=metadata)
    return "<svg" + buffer.getvalue().partition("<svg")[2]


def use_percent_axis(axes: "Axes") -> None:
    from matplotlib.ticker import PercentFormatter

    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
