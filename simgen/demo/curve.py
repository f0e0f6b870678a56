"""The demo's learning curve as SVG."""

from functools import partial
from typing import TYPE_CHECKING

from simgen.demo.scores import DemoScores
from simgen.learn.history import evaluated_rounds
from simgen.learn.runs import Run
from simgen.render.pages import chart_svg, use_percent_axis

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def curve_svg(run: Run, scores: DemoScores, colour: str) -> str:
    """Success on unseen worlds and in training against steps, with a mark at each promotion."""
    return chart_svg((10, 3.3), partial(_draw, run, scores, colour))


def _draw(run: Run, scores: DemoScores, colour: str, figure: "Figure") -> None:
    trained = [(each.steps / 1e6, each.success) for each in evaluated_rounds(run.history)]
    axes = figure.add_subplot()
    unseen = [steps / 1e6 for steps in scores.curve], list(scores.curve.values())
    axes.plot(*unseen, "o-", color=colour, markersize=4, clip_on=False, zorder=3, label="Unseen worlds, all levels")
    axes.plot(*zip(*trained, strict=True), color="#a8a29e", linewidth=0.9, marker=".", label="Training worlds so far")
    axes.axhline(scores.evaluations["greedy"].success, color="#57534e", linestyle=":", label="Greedy, unseen worlds")
    for level, step in run.promotions.items():
        axes.axvline(step / 1e6, color="#a8a29e", linewidth=0.8, linestyle="--")
        axes.annotate(str(level), (step / 1e6, 1.03), ha="center", annotation_clip=False)
    axes.set(xlim=(0, run.steps / 1e6), ylim=(0, 1.005), xlabel="Millions of steps", ylabel="Success")
    use_percent_axis(axes)
    axes.legend(loc="lower right", frameon=False)
