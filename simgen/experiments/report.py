"""An experiment's report: one self-contained HTML file, and a CSV file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from statistics import fmean

from simgen.core.files.writers import csv_text, write_file
from simgen.core.statistics import Estimate
from simgen.curriculum.journal import read_rounds
from simgen.curriculum.orders import Order, describe_changes
from simgen.experiments import charts
from simgen.experiments.charts import ResultsByArm
from simgen.experiments.results import UNTRAINED, Experiment, read_record, run_folder
from simgen.learn import runs
from simgen.packs.pack import Pack
from simgen.render.images import encode_image
from simgen.render.maps import render_map
from simgen.render.pages import fill_page_template, png_data_url

REPORT = "report.html"
TABLE = "results.csv"

_ENOUGH_SEEDS = 5
_MAX_LINEAGES = 3
_MAX_PICTURES_IN_LINEAGE = 5
_UNEVALUATED = (
    "<p><b>Some of these runs were stored with only the episodes that had ended. Short and successful episodes end "
    "first, so the start of their curves looks too easy.</b></p>"
)


def write_report(experiment: Experiment) -> None:
    """Write the HTML report and the CSV file. If the runs' folders are gone, there are no pictures of their worlds."""
    trials = sorted(read_record(experiment.path).results, key=lambda result: result.seed)
    results = {arm: [each for each in trials if each.arm == arm] for arm in experiment.arms if arm != UNTRAINED}
    write_file(experiment.path / TABLE, _results_csv(experiment, results).encode())

    compared = str(experiment.compare)
    seeds = len({each.seed for each in trials})
    warning = few_seeds_warning(seeds)
    episodes = trials[0].scores[0].episodes()
    html = fill_page_template(
        Path(__file__).with_suffix(".html"),
        title=escape(experiment.title),
        seeds="one seed" if seeds == 1 else f"{seeds} seeds",
        caution=f"<p><b>{warning}</b></p>" if warning else "",
        episodes=f"{episodes:,}",
        compared=f"<b>{escape(compared)}</b>",
        results=_results_table(experiment, results),
        finals=charts.final_success_svg({arm: experiment.by_seed(arm) for arm in results}, compared, episodes),
        differences=_differences_table(experiment, compared),
        curves=charts.learning_curves_svg(results, experiment.by_seed(UNTRAINED), compared, episodes),
        difficulty_caution="" if all(each.evaluated for each in trials) else _UNEVALUATED,
        difficulty=charts.difficulty_svg(results, compared),
        groups=_groups_table(experiment, compared),
        failures=_failures_table(results, episodes, compared),
        lineages=_lineage_sections(experiment.path, results),
    )
    write_file(experiment.path / REPORT, html.encode())


def few_seeds_warning(seeds: int) -> str:
    """A warning that there are too few seeds to rank the arms, or an empty string if there are enough."""
    if seeds >= _ENOUGH_SEEDS:
        return ""
    if seeds == 1:
        return f"One seed ranks nothing. For a result, use {_ENOUGH_SEEDS} or more."
    return f"With {seeds} seeds, the intervals are wide. To rank the arms, use {_ENOUGH_SEEDS} or more."


def format_percent(estimate: Estimate) -> str:
    return _format_estimate(estimate, 100, ".1f")


def format_points(estimate: Estimate) -> str:
    """A difference of rates, in signed percentage points."""
    return _format_estimate(estimate, 100, "+.1f")


def _format_estimate(estimate: Estimate, scale: int, spec: str) -> str:
    value = format(scale * estimate.value, spec)
    if estimate.low is None or estimate.high is None:
        return value
    return f"{value} ({scale * estimate.low:{spec}} to {scale * estimate.high:{spec}})"


def _results_csv(experiment: Experiment, results: ResultsByArm) -> str:
    """A row for each group at each checkpoint of each run, in the order of the arms."""
    rows_by_arm: dict[str, list[Sequence[object]]] = {arm: [] for arm in experiment.arms}
    for run in (run for trials in results.values() for run in trials):
        for score in run.scores:
            arm = run.arm if score.steps else UNTRAINED
            is_final = arm == UNTRAINED or score is run.scores[-1]
            for group in score.solved:
                figures = [score.episodes(group), round(score.success(group), 6), score.spl[group]]
                rows_by_arm[arm].append([arm, run.seed, score.steps, int(is_final), group, *figures])
    header = ["arm", "seed", "steps", "final", "group", "episodes", "success", "spl"]
    return csv_text([header, *(row for rows in rows_by_arm.values() for row in rows)])


def _results_table(experiment: Experiment, results: ResultsByArm) -> str:
    rows = {}
    for arm in experiment.arms:
        costs = ["", "", ""]
        if arm in results:
            by_run = [(run.scores[-1].steps, run.worlds, run.children) for run in results[arm]]
            costs = [f"{fmean(column):,.0f}" for column in zip(*by_run, strict=True)]
        rows[arm] = [format_percent(experiment.success(arm)), _format_estimate(experiment.spl(arm), 1, ".3f"), *costs]
    return _html_table(["Success, %", "SPL", "Steps", "Worlds", "Children"], rows, experiment.compare)


def _differences_table(experiment: Experiment, compared: str) -> str:
    compared_rates = experiment.by_seed(compared)
    rows = {}
    for arm in experiment.arms:
        if arm != compared:
            is_ahead = [compared_rates[seed] > rate for seed, rate in experiment.by_seed(arm).items()]
            rows[arm] = [
                format_points(experiment.difference(compared, arm)),
                format_points(experiment.difference(compared, arm, mean=True)),
                f"{sum(is_ahead)} of {len(is_ahead)}",
            ]
    return _html_table(["Interquartile mean", "Mean", "Seeds ahead"], rows)


def _groups_table(experiment: Experiment, compared: str) -> str:
    rows = {
        arm: [f"{100 * experiment.success(arm, group).value:.0f}" for group in experiment.groups]
        for arm in experiment.arms
    }
    return _html_table(experiment.groups, rows, compared, css_class="compact")


def _failures_table(results: ResultsByArm, episodes: int, compared: str) -> str:
    """The percentage of each arm's final episodes that failed in each way."""
    counts: dict[str, Counter[str]] = {arm: Counter() for arm in results}
    for arm, trials in results.items():
        for run in trials:
            counts[arm].update(run.scores[-1].failures)
    kinds = [kind for kind, _ in sum(counts.values(), Counter()).most_common()]
    rows = {arm: [f"{100 * counts[arm][kind] / episodes / len(results[arm]):.1f}" for kind in kinds] for arm in results}
    return _html_table(kinds, rows, compared)


def _html_table(
    headings: Sequence[str], rows: Mapping[str, Sequence[str]], compared: str | None = None, css_class: str = ""
) -> str:
    """A table with a row for each arm. The `compared` arm's row is highlighted."""
    head = "".join(f"<th>{escape(name)}</th>" for name in ("Arm", *headings))
    body = ""
    for arm, cells in rows.items():
        row_class = "compared" if arm == compared else ""
        body += f'<tr class="{row_class}"><th>{escape(arm)}</th><td>{"</td><td>".join(cells)}</td></tr>'
    table = f'<table class="{css_class}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="scroll">{table}</div>'


def _lineage_sections(folder: Path, results: ResultsByArm) -> str:
    """A section for each arm whose worlds have children, from the first such run that is still there."""
    sections = []
    for arm, trials in results.items():
        for run in trials:
            run_path = run_folder(folder, arm, run.seed)
            if run.children and (run_path / runs.HEAD).is_file():
                sections.append(
                    f"<h2>Lineage of worlds: {escape(arm)}</h2><p>The longest lines of descent with the seed "
                    f"{run.seed}, each from its founder on.</p>{_lineages_html(run_path)}"
                )
                break
    return "".join(sections)


def _lineages_html(run: Path) -> str:
    """Pictures of a few worlds along each of a run's longest lineages."""
    records = list(read_rounds(run, len(runs.read_record(run).history)))
    orders = [order for record in records for order in record.added]
    outcomes = [outcome for record in records for outcome in record.results.played]
    played = Counter(outcome.world for outcome in outcomes)
    solved = Counter(outcome.world for outcome in outcomes if outcome.success)
    pack = Pack(run / runs.ARCHIVE)
    rows = []
    for lineage in _longest_lineages(orders, played):
        last_picture = _MAX_PICTURES_IN_LINEAGE - 1
        generations = {round(index * (len(lineage) - 1) / last_picture) for index in range(last_picture + 1)}
        cards = []
        for generation in sorted(generations):
            world = lineage[generation]
            picture = png_data_url(encode_image(render_map(pack[world]).quantize(32), ".png"))
            tally = f"Solved {solved[world]} of {played[world]} episodes." if played[world] else "Never played."
            change = _change_html(orders[world], orders[lineage[generation - 1]]) if generation else ""
            cards.append(
                f'<figure><img alt="World {world} from above" src="{picture}"><figcaption>'
                f"<b>World {world}, generation {generation}</b>{tally}{change}</figcaption></figure>"
            )
        rows.append(f'<div class="line">{"".join(cards)}</div>')
    return "".join(rows)


def _longest_lineages(orders: Sequence[Order], played: Counter[int]) -> list[list[int]]:
    """The longest few chains of world indices from a founder (no parent) to a descendant, at most one per founder."""
    lineages: list[list[int]] = []
    for world, order in enumerate(orders):
        lineages.append([world] if order.parent is None else [*lineages[order.parent], world])
    # The dict keeps each founder's last lineage: the longest, with ties going to the most played final world.
    ranked = sorted(lineages, key=lambda lineage: (len(lineage), played[lineage[-1]]))
    by_founder = {lineage[0]: lineage for lineage in ranked if len(lineage) > 1}
    return sorted(by_founder.values(), key=len, reverse=True)[:_MAX_LINEAGES]


def _change_html(child: Order, parent: Order) -> str:
    request = f"<p>&ldquo;{escape(child.request)}&rdquo;</p>" if child.request else ""
    changes = escape("\n".join(describe_changes(child, parent)) or "A new seed")
    return f"<details><summary>From its parent</summary>{request}<pre>{changes}</pre></details>"
