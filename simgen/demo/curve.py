"""A run's learning curve as SVG."""

import io

import numpy as np

from simgen.learn.runs import Run

_SMOOTHING = 5


def curve_svg(run: Run, colour: str) -> str:
    """Success in training against steps, with a mark at each promotion."""
    # Matplotlib takes most of a second to import. A bare Figure needs no display.
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    rounds = np.array([(each.steps / 1e6, each.episodes, each.success or 0) for each in run.history])
    steps, episodes, success = rounds.T
    won, played = (np.convolve(x, np.ones(_SMOOTHING))[: len(steps)] for x in (success * episodes, episodes))
    with matplotlib.rc_context({"svg.fonttype": "none", "font.size": 10}):
        figure = Figure(figsize=(10, 3.3), layout="constrained")
        axes = figure.add_subplot()
        axes.plot(steps[played > 0], won[played > 0] / played[played > 0], color=colour, linewidth=1.8)
        for level, step in run.promotions.items():
            axes.axvline(step / 1e6, color="#a8a29e", linewidth=0.8, linestyle="--")
            axes.annotate(str(level), (step / 1e6, 1.02), ha="center", annotation_clip=False)
        axes.set(xlim=(0, steps[-1]), ylim=(0, 1.005), xlabel="Millions of steps", ylabel="Success in training")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#e7e5e4")
        buffer = io.StringIO()
        figure.savefig(
            buffer, format="svg", transparent=True, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return "<svg" + buffer.getvalue().partition("<svg")[2]
