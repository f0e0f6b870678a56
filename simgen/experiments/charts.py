"""An experiment's charts, as SVG."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from simgen.core.statistics import Estimate, interquartile_mean
from simgen.experiments.results import TrialResult
from simgen.render.pages import chart_svg, use_percent_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ByArm = Mapping[str, Sequence[TrialResult]]

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#78716c", "#1c1917")
_COMPARED = "#0b4fb3"
_DASHES = ("-", "--", ":", "-.")
_DIFFICULTY = {"length": "Shortest route, m", "detour": "Its detour, m", "success": "Success on the training worlds"}


def finals_svg(by_seed: Mapping[str, Mapping[int, float]], compared: str, episodes: int) -> str:
    """Each seed's final success as a dot, beside its arm's estimate."""

    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot()
        for at, (arm, seeds) in enumerate(by_seed.items()):
            colour, values = _COMPARED if arm == compared else "#57534e", list(seeds.values())
            value, low, high = _spread(interquartile_mean(values, episodes))
            axes.plot(at - np.linspace(0.08, 0.25, len(values)), values, ".", color=colour, alpha=0.5)
            axes.plot([at, at], [low, high], color=colour, linewidth=2)
            axes.plot(at, value, "o", color=colour)
        axes.set_xticks(range(len(by_seed)), list(by_seed), rotation=30 * (len(by_seed) > 9))
        axes.set(xlim=(-0.6, len(by_seed) - 0.4), ylabel="Success on the suite")
        use_percent_axis(axes)

    return chart_svg((10, 3), draw)


def curves_svg(results: ByArm, untrained: Mapping[int, float], compared: str, episodes: int) -> str:
    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot()
        for (arm, runs), look in zip(results.items(), _looks(results, compared), strict=True):
            rows = [[(score.steps, score.success()) for score in run.scores if score.steps] for run in runs]
            marks = [np.array(mark).T for mark in zip(*rows, strict=True)]
            marks = [np.array([(0, rate) for rate in untrained.values()]).T] * bool(untrained) + marks
            steps = [mark[0].mean() / 1e6 for mark in marks]
            value, low, high = np.array([_spread(interquartile_mean(mark[1], episodes)) for mark in marks]).T
            axes.plot(steps, value, marker="o", markersize=3, label=arm, **look)  # type: ignore[arg-type]
            axes.fill_between(steps, low, high, color=look["color"], alpha=0.15, linewidth=0)
        axes.set(xlabel="Millions of steps", ylabel="Success on the suite")
        _finish(figure, axes)

    return chart_svg((10, 4), draw)


def difficulty_svg(results: ByArm, compared: str) -> str:
    """What was played in training. Routes are not measured in ObjectNav."""
    measured = any(stretch.length for runs in results.values() for run in runs for stretch in run.training)
    shown = {key: label for key, label in _DIFFICULTY.items() if measured or key == "success"}

    def draw(figure: "Figure") -> None:
        for axes, (key, label) in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown.items(), strict=True):
            for (arm, runs), look in zip(results.items(), _looks(results, compared), strict=True):
                if series := [
                    [(each.steps, getattr(each, key)) for each in run.training] for run in runs if run.training
                ]:
                    steps = np.array(max(series, key=len))[:, 0]
                    mean = np.mean([np.interp(steps, *np.array(each).T) for each in series], axis=0)
                    axes.plot(steps / 1e6, mean, label=arm, **look)
            axes.set(xlabel="Millions of steps", ylabel=label, ylim=(0, None))
        _finish(figure, axes)

    return chart_svg((10, 3.2), draw)


def _looks(arms: ByArm, compared: str) -> list[dict[str, str]]:
    others = [arm for arm in arms if arm != compared]
    turns = {arm: divmod(at, len(_COLOURS)) for at, arm in enumerate(others)}
    looks = {
        arm: {"color": _COLOURS[at], "linestyle": _DASHES[turn % len(_DASHES)]} for arm, (turn, at) in turns.items()
    }
    return [looks.get(arm, {"color": _COMPARED}) for arm in arms]


def _spread(estimate: Estimate) -> tuple[float, float, float]:
    if estimate.low is None or estimate.high is None:
        return estimate.value, estimate.value, estimate.value
    return estimate.value, estimate.low, estimate.high


def _finish(figure: "Figure", rates: "Axes") -> None:
    use_percent_axis(rates)
    if lines := rates.get_lines():
        figure.legend(lines, [str(line.get_label()) for line in lines], loc="outside right upper", frameon=False)
