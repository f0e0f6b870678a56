"""An experiment's charts, as SVG."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simgen.core.statistics import interquartile_mean
from simgen.experiments.results import TrialResult
from simgen.render.pages import chart_svg, use_percent_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ResultsByArm = Mapping[str, Sequence[TrialResult]]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#78716c", "#1c1917")
_COMPARED_COLOUR = "#0b4fb3"
_OTHER_COLOUR = "#57534e"
_LINE_STYLES = ("-", "--", ":", "-.")
_DIFFICULTY = {"length": "Shortest route, m", "detour": "Its detour, m", "success": "Success on the training worlds"}


def final_success_svg(by_seed: Mapping[str, Mapping[int, float]], compared: str, episodes: int) -> str:
    """Each seed's final success as a dot, beside its arm's estimate."""

    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot()
        for x, (arm, seeds) in enumerate(by_seed.items()):
            colour = _COMPARED_COLOUR if arm == compared else _OTHER_COLOUR
            rates = list(seeds.values())
            value, low, high = _mean_and_interval(rates, episodes)
            axes.plot(x - np.linspace(0.08, 0.25, len(rates)), rates, ".", color=colour, alpha=0.5)
            axes.plot([x, x], [low, high], color=colour, linewidth=2)
            axes.plot(x, value, "o", color=colour)
        axes.set_xticks(range(len(by_seed)), list(by_seed), rotation=30 if len(by_seed) > 9 else 0)
        axes.set(xlim=(-0.6, len(by_seed) - 0.4), ylabel="Success on the suite")
        use_percent_axis(axes)

    return chart_svg((10, 3), draw)


def learning_curves_svg(results: ResultsByArm, untrained: Mapping[int, float], compared: str, episodes: int) -> str:
    """Each arm's success on the suite at the checkpoints, starting from the untrained policies' at step 0."""

    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot()
        for arm, style in _line_styles(results, compared).items():
            millions = []
            estimates = []
            if untrained:
                millions.append(0.0)
                estimates.append(_mean_and_interval(list(untrained.values()), episodes))
            trained_scores = [[score for score in run.scores if score.steps] for run in results[arm]]
            for checkpoint in zip(*trained_scores, strict=True):
                millions.append(float(np.mean([score.steps for score in checkpoint])) / 1e6)
                estimates.append(_mean_and_interval([score.success() for score in checkpoint], episodes))
            value, low, high = np.array(estimates).T
            axes.plot(millions, value, marker="o", markersize=3, label=arm, **style)
            axes.fill_between(millions, low, high, color=style["color"], alpha=0.15, linewidth=0)
        axes.set(xlabel="Millions of steps", ylabel="Success on the suite")
        _finish_success_axes(figure, axes)

    return chart_svg((10, 4), draw)


def difficulty_svg(results: ResultsByArm, compared: str) -> str:
    """How hard the levels were that each arm trained on. ObjectNav measures no routes, and gets only the success."""
    has_routes = any(interval.length for runs in results.values() for run in runs for interval in run.training)
    panels = {key: label for key, label in _DIFFICULTY.items() if has_routes or key == "success"}

    def draw(figure: "Figure") -> None:
        for axes, (key, label) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
            for arm, style in _line_styles(results, compared).items():
                curves = [[(each.steps, getattr(each, key)) for each in run.training] for run in results[arm]]
                _plot_mean_curve(axes, [curve for curve in curves if curve], label=arm, **style)
            axes.set(xlabel="Millions of steps", ylabel=label, ylim=(0, None))
        _finish_success_axes(figure, axes)

    return chart_svg((10, 3.2), draw)


def _plot_mean_curve(axes: "Axes", curves: list[list[tuple[int, float]]], **style: Any) -> None:
    """Plot the mean of curves that have different steps, interpolated at the steps of the curve with most points."""
    if not curves:
        return
    steps = np.array(max(curves, key=len))[:, 0]
    mean = np.mean([np.interp(steps, *np.array(curve).T) for curve in curves], axis=0)
    axes.plot(steps / 1e6, mean, **style)


def _line_styles(arms: ResultsByArm, compared: str) -> dict[str, dict[str, Any]]:
    """Matplotlib's keywords for each arm. When the colours run out, they repeat with another line style."""
    styles: dict[str, dict[str, Any]] = {arm: {"color": _COMPARED_COLOUR} for arm in arms}
    for index, arm in enumerate(arm for arm in arms if arm != compared):
        cycle, position = divmod(index, len(_COLOURS))
        styles[arm] = {"color": _COLOURS[position], "linestyle": _LINE_STYLES[cycle % len(_LINE_STYLES)]}
    return styles


def _mean_and_interval(rates: Sequence[float], episodes: int) -> tuple[float, float, float]:
    """The interquartile mean and the ends of its interval, which for one seed are the mean itself."""
    estimate = interquartile_mean(rates, episodes)
    if estimate.low is None or estimate.high is None:
        return estimate.value, estimate.value, estimate.value
    return estimate.value, estimate.low, estimate.high


def _finish_success_axes(figure: "Figure", axes: "Axes") -> None:
    use_percent_axis(axes)
    if lines := axes.get_lines():
        figure.legend(lines, [str(line.get_label()) for line in lines], loc="outside right upper", frameon=False)
