"""The demo's learning curve as SVG.

The demo's report: one HTML file that needs nothing else.
"""

from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from simgen.apps.demo.held_out import TEST_WORLDS, DemoScores
from simgen.learn.logs import evaluated_rounds
from simgen.learn.results import EpisodeResult
from simgen.learn.runs import Run
from simgen.nav.oracle import SUCCESS_DISTANCE
from simgen.render.maps import map_svg
from simgen.render.pages import chart_svg, fill_page_template, png_data_url, use_percent_axis
from simgen.world.origin import ProgramOrigin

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


_BEFORE, _AFTER = "#d9480f", "#1d63c9"


def report_html(run: Run, scores: DemoScores, seconds: int) -> str:
    labels = list(scores.groups)[: len(scores.curriculum.levels)]
    return fill_page_template(
        Path(__file__).with_suffix(".html"),
        before=_BEFORE,
        after=_AFTER,
        steps=f"{run.steps:,}",
        duration=f"{seconds // 60} min {seconds % 60} s",
        figures=_figures(run, scores),
        worlds="".join(_world_card(scores, level, label) for level, label in enumerate(labels)),
        curve=curve_svg(run, scores, _AFTER),
        paths="".join(_path_card(scores, level, label) for level, label in enumerate(labels)),
        policies="".join(f"<th>{escape(policy.capitalize())}</th>" for policy in scores.evaluations),
        rows="".join(_row(scores, group) for group in scores.groups),
    )


def _figures(run: Run, scores: DemoScores) -> str:
    trained, greedy, untrained = (scores.evaluations[policy] for policy in ("trained", "greedy", "untrained"))
    figures = [
        (f"{trained.success:.0%}", f"success on {trained.episodes} episodes of unseen worlds"),
        (f"{greedy.success:.0%}", "for the greedy baseline"),
        (f"{untrained.success:.0%}", "before training"),
        (f"{len(run.promotions) + 1} of {len(scores.curriculum.levels)}", "levels reached"),
    ]
    return "".join(f"<div><b>{number}</b>{meaning}</div>" for number, meaning in figures)


def _world_card(scores: DemoScores, level: int, label: str) -> str:
    origin = scores.test[level * TEST_WORLDS].origin
    assert isinstance(origin, ProgramOrigin)
    picture = png_data_url(scores.test.preview(level * TEST_WORLDS).read_bytes())
    asked = f"&ldquo;{escape(origin.request)}&rdquo;" if origin.request else ""
    return (
        f'<figure><img alt="A world of level {escape(label)}" src="{picture}">'
        f"<figcaption><b>{escape(label)}</b>{asked}"
        f"<details><summary>Scene program</summary><pre>{escape(origin.program)}</pre></details></figcaption></figure>"
    )


def _path_card(scores: DemoScores, level: int, label: str) -> str:
    world = scores.test[level * TEST_WORLDS]
    longest = max(range(len(world.episodes)), key=lambda index: world.episodes[index].length or 0)
    before, after = (scores.of(policy, label).results[longest] for policy in ("untrained", "trained"))
    drawing = map_svg(world, after.route, [(before.path, _BEFORE), (after.path, _AFTER)], SUCCESS_DISTANCE)
    return (
        f'<figure>{drawing}<figcaption><b>{escape(label)}</b><span class="before">Before:</span> {_ending(before)}<br>'
        f'<span class="after">After:</span> {_ending(after)}</figcaption></figure>'
    )


def _ending(result: EpisodeResult) -> str:
    return f"{'arrived in' if result.success else 'had not arrived after'} {len(result.path) - 1} steps"


def _row(scores: DemoScores, group: str) -> str:
    trained = scores.of("trained", group)
    cells = [str(trained.episodes), *(f"{scores.of(policy, group).success:.0%}" for policy in scores.evaluations)]
    cells += [f"{value:.2f}" for value in (trained.spl, trained.soft_spl, trained.ndtw)]
    return f"<tr><th>{escape(group)}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
