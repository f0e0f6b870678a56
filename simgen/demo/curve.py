"""The demo's learning curve as SVG."""

import io

from simgen.demo.scores import Scores
from simgen.learn.history import settled
from simgen.learn.runs import Run


def curve_svg(run: Run, scores: Scores, colour: str) -> str:
    """Success on unseen worlds and in training against steps, with a mark at each promotion."""
    # Matplotlib takes most of a second to import. A bare Figure needs no display.
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    trained = [(each.steps / 1e6, each.success) for each in settled(run.history)]
    with matplotlib.rc_context({"svg.fonttype": "none", "font.size": 9}):
        figure = Figure(figsize=(10, 3.3), layout="constrained")
        axes = figure.add_subplot()
        unseen = [steps / 1e6 for steps in scores.curve], list(scores.curve.values())
        axes.plot(*unseen, "o-", color=colour, markersize=4, clip_on=False, zorder=3, label="Unseen worlds, all levels")
        axes.plot(*zip(*trained, strict=True), color="#a8a29e", linewidth=0.9, label="Training worlds")
        axes.axhline(
            scores.evaluations["greedy"].success, color="#57534e", linestyle=":", label="Greedy, unseen worlds"
        )
        for level, step in run.promotions.items():
            axes.axvline(step / 1e6, color="#a8a29e", linewidth=0.8, linestyle="--")
            axes.annotate(str(level), (step / 1e6, 1.03), ha="center", annotation_clip=False)
        axes.set(xlim=(0, run.steps / 1e6), ylim=(0, 1.005), xlabel="Millions of steps", ylabel="Success")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#e7e5e4")
        axes.legend(loc="lower right", frameon=False)
        buffer = io.StringIO()
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(buffer, format="svg", transparent=True, metadata=metadata)
    return "<svg" + buffer.getvalue().partition("<svg")[2]
