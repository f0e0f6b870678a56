"""The demo's report: one self-contained HTML file."""

from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from simgen.apps.demo.held_out import TEST_WORLDS, DemoScores
from simgen.learn.results import EpisodeResult
from simgen.learn.runs import Run, evaluated_rounds
from simgen.nav.oracle import SUCCESS_DISTANCE
from simgen.render.maps import map_svg
from simgen.render.pages import chart_svg, fill_page_template, png_data_url, use_percent_axis
from simgen.world.origin import ProgramOrigin

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BEFORE_COLOUR = "#d9480f"
_AFTER_COLOUR = "#1d63c9"
_LIGHT_GREY = "#a8a29e"
_DARK_GREY = "#57534e"


def report_html(run: Run, scores: DemoScores, seconds: int) -> str:
    level_labels = list(scores.groups)[: len(scores.curriculum.levels)]
    return fill_page_template(
        Path(__file__).with_suffix(".html"),
        before=_BEFORE_COLOUR,
        after=_AFTER_COLOUR,
        steps=f"{run.steps:,}",
        duration=f"{seconds // 60} min {seconds % 60} s",
        figures=_headline_figures(run, scores),
        worlds="".join(_world_card(scores, level, label) for level, label in enumerate(level_labels)),
        curve=chart_svg((10, 3.3), partial(_draw_learning_curve, run, scores)),
        paths="".join(_path_card(scores, level, label) for level, label in enumerate(level_labels)),
        policies="".join(f"<th>{escape(policy.capitalize())}</th>" for policy in scores.evaluations),
        rows="".join(_table_row(scores, group) for group in scores.groups),
    )


def _headline_figures(run: Run, scores: DemoScores) -> str:
    trained = scores.evaluations["trained"]
    figures = [
        (f"{trained.success:.0%}", f"success on {trained.episodes} episodes of unseen worlds"),
        (f"{scores.evaluations['greedy'].success:.0%}", "for the greedy baseline"),
        (f"{scores.evaluations['untrained'].success:.0%}", "before training"),
        (f"{len(run.promotions) + 1} of {len(scores.curriculum.levels)}", "levels reached"),
    ]
    return "".join(f"<div><b>{number}</b>{meaning}</div>" for number, meaning in figures)


def _world_card(scores: DemoScores, level: int, label: str) -> str:
    """The first test world of a level, with its request and its program."""
    origin = scores.test[level * TEST_WORLDS].origin
    assert isinstance(origin, ProgramOrigin)
    picture = png_data_url(scores.test.preview(level * TEST_WORLDS).read_bytes())
    request = f"&ldquo;{escape(origin.request)}&rdquo;" if origin.request else ""
    return (
        f'<figure><img alt="A world of level {escape(label)}" src="{picture}">'
        f"<figcaption><b>{escape(label)}</b>{request}"
        f"<details><summary>Scene program</summary><pre>{escape(origin.program)}</pre></details></figcaption></figure>"
    )


def _draw_learning_curve(run: Run, scores: DemoScores, figure: "Figure") -> None:
    """Success on unseen worlds and in training against steps, with a mark at each promotion."""
    axes = figure.add_subplot()
    axes.plot(
        [steps / 1e6 for steps in scores.curve],
        list(scores.curve.values()),
        "o-",
        color=_AFTER_COLOUR,
        markersize=4,
        clip_on=False,
        zorder=3,
        label="Unseen worlds, all levels",
    )
    in_training = [(each.steps / 1e6, each.success) for each in evaluated_rounds(run.history)]
    axes.plot(
        *zip(*in_training, strict=True), color=_LIGHT_GREY, linewidth=0.9, marker=".", label="Training worlds so far"
    )
    axes.axhline(scores.evaluations["greedy"].success, color=_DARK_GREY, linestyle=":", label="Greedy, unseen worlds")
    for level, steps in run.promotions.items():
        axes.axvline(steps / 1e6, color=_LIGHT_GREY, linewidth=0.8, linestyle="--")
        axes.annotate(str(level), (steps / 1e6, 1.03), ha="center", annotation_clip=False)
    axes.set(xlim=(0, run.steps / 1e6), ylim=(0, 1.005), xlabel="Millions of steps", ylabel="Success")
    use_percent_axis(axes)
    axes.legend(loc="lower right", frameon=False)


def _path_card(scores: DemoScores, level: int, label: str) -> str:
    """The paths before and after training, in the longest episode of a level's first test world."""
    world = scores.test[level * TEST_WORLDS]
    longest = max(range(len(world.episodes)), key=lambda index: world.episodes[index].length or 0)
    before = scores.in_group("untrained", label).results[longest]
    after = scores.in_group("trained", label).results[longest]
    paths = [(before.path, _BEFORE_COLOUR), (after.path, _AFTER_COLOUR)]
    drawing = map_svg(world, after.route, paths, SUCCESS_DISTANCE)
    return (
        f'<figure>{drawing}<figcaption><b>{escape(label)}</b><span class="before">Before:</span> {_ending(before)}<br>'
        f'<span class="after">After:</span> {_ending(after)}</figcaption></figure>'
    )


def _ending(result: EpisodeResult) -> str:
    return f"{'arrived in' if result.success else 'had not arrived after'} {result.steps} steps"


def _table_row(scores: DemoScores, group: str) -> str:
    trained = scores.in_group("trained", group)
    cells = [str(trained.episodes)]
    cells += [f"{scores.in_group(policy, group).success:.0%}" for policy in scores.evaluations]
    cells += [f"{value:.2f}" for value in (trained.spl, trained.soft_spl, trained.ndtw)]
    return f"<tr><th>{escape(group)}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
