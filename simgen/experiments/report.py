"""Estimates as text.

The descent of a run's worlds, as HTML with pictures.

An experiment's report: one HTML file that needs nothing else, and a CSV.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from statistics import fmean

from simgen.core.files.writers import csv_text, write_file
from simgen.core.statistics import Estimate
from simgen.curriculum import journal
from simgen.curriculum.orders import Order, describe_changes
from simgen.experiments import charts
from simgen.experiments.results import Experiment, read_record, run_folder
from simgen.experiments.spec import UNTRAINED
from simgen.learn import runs
from simgen.packs.pack import Pack
from simgen.render.images import encode_image
from simgen.render.maps import render_map
from simgen.render.pages import fill_page_template, png_data_url

_ENOUGH_SEEDS = 5


def caution(seeds: int) -> str:
    """What a reader must know of a table from so many seeds, if anything."""
    if seeds >= _ENOUGH_SEEDS:
        return ""
    if seeds == 1:
        return f"One seed ranks nothing. For a result, use {_ENOUGH_SEEDS} or more."
    return f"With {seeds} seeds, the intervals are wide. To rank the arms, use {_ENOUGH_SEEDS} or more."


def percent(estimate: Estimate) -> str:
    return _worded(estimate, 100, ".1f")


def points(estimate: Estimate) -> str:
    """A difference of rates."""
    return _worded(estimate, 100, "+.1f")


def share(estimate: Estimate) -> str:
    return _worded(estimate, 1, ".3f")


def _worded(estimate: Estimate, scale: int, form: str) -> str:
    value = format(scale * estimate.value, form)
    if estimate.low is None or estimate.high is None:
        return value
    return f"{value} ({scale * estimate.low:{form}} to {scale * estimate.high:{form}})"


_LINES, _MOST_PICTURES = 3, 5


def lineage_html(run: Path) -> str:
    """The longest line of descent from each of the first few founders that have the longest. Empty without children."""
    pages = list(journal.read_rounds(run, len(runs.read_record(run).history)))
    orders = [arrival.order for page in pages for arrival in page.arrivals if arrival.order is not None]
    played = Counter(each.world for page in pages for each in page.results.played)
    solved = Counter(each.world for page in pages for each in page.results.played if each.success)
    lines: list[list[int]] = []
    for world, order in enumerate(orders):
        lines.append([world] if order.parent is None else [*lines[order.parent], world])
    longest = {line[0]: line for line in sorted(lines, key=lambda line: (len(line), played[line[-1]])) if len(line) > 1}
    pack, rows = Pack(run / runs.ARCHIVE), []
    for line in sorted(longest.values(), key=len, reverse=True)[:_LINES]:
        cards = []
        for generation in sorted({round(at * (len(line) - 1) / (_MOST_PICTURES - 1)) for at in range(_MOST_PICTURES)}):
            picture = png_data_url(encode_image(render_map(pack[world := line[generation]]).quantize(32), ".png"))
            tally = f"Solved {solved[world]} of {played[world]} episodes." if played[world] else "Never played."
            change = _change(orders[world], orders[line[generation - 1]]) if generation else ""
            cards.append(
                f'<figure><img alt="World {world} from above" src="{picture}"><figcaption>'
                f"<b>World {world}, generation {generation}</b>{tally}{change}</figcaption></figure>"
            )
        rows.append(f'<div class="line">{"".join(cards)}</div>')
    return "".join(rows)


def _change(child: Order, parent: Order) -> str:
    asked = f"<p>&ldquo;{escape(child.request)}&rdquo;</p>" if child.request else ""
    changed = escape("\n".join(describe_changes(child, parent)) or "A new seed")
    return f"<details><summary>From its parent</summary>{asked}<pre>{changed}</pre></details>"


REPORT, TABLE = "report.html", "results.csv"
_UNEVALUATED = (
    "<p><b>Some of these runs were stored with only the episodes that had ended. Short and successful episodes end "
    "first, so the start of their curves looks too easy.</b></p>"
)


def write_report(found: Experiment) -> None:
    """Its runs' folders may be gone. There are then no pictures of their worlds."""
    every = sorted(read_record(found.path).results, key=lambda result: result.seed)
    results = {arm: [each for each in every if each.arm == arm] for arm in found.arms if arm != UNTRAINED}
    write_file(found.path / TABLE, _csv(found, results).encode())
    compared, seeds = str(found.compare), len({each.seed for each in every})
    episodes = every[0].scores[0].episodes()
    by_group = {arm: [f"{100 * found.success(arm, group).value:.0f}" for group in found.groups] for arm in found.arms}
    html = fill_page_template(
        Path(__file__).with_suffix(".html"),
        title=escape(found.title),
        seeds="one seed" if seeds == 1 else f"{seeds} seeds",
        caution=f"<p><b>{caution(seeds)}</b></p>" if caution(seeds) else "",
        episodes=f"{episodes:,}",
        compared=f"<b>{escape(compared)}</b>",
        results=_results(found, results),
        finals=charts.finals_svg({arm: found.by_seed(arm) for arm in results}, compared, episodes),
        differences=_differences(found, compared),
        curves=charts.curves_svg(results, found.by_seed(UNTRAINED), compared, episodes),
        difficulty_caution="" if all(each.evaluated for each in every) else _UNEVALUATED,
        difficulty=charts.difficulty_svg(results, compared),
        groups=_table(found.groups, by_group, compared, "compact"),
        failures=_failures(results, episodes, compared),
        lineages=_lineages(found.path, results),
    )
    write_file(found.path / REPORT, html.encode())


def _csv(found: Experiment, results: charts.ByArm) -> str:
    """A row for each checkpoint of each run, and for each group."""
    rows = [
        (
            arm if score.steps else UNTRAINED,
            run.seed,
            score.steps,
            int(not score.steps or score is run.scores[-1]),
            score,
        )
        for arm, each in results.items()
        for run in each
        for score in run.scores
    ]
    table: list[Sequence[object]] = [["arm", "seed", "steps", "final", "group", "episodes", "success", "spl"]]
    for *head, score in sorted(rows, key=lambda row: found.arms.index(row[0])):
        for group, solved in score.solved.items():
            table.append([*head, group, len(solved), round(score.success(group), 6), score.spl[group]])
    return csv_text(table)


def _results(found: Experiment, results: charts.ByArm) -> str:
    rows = {arm: [percent(found.success(arm)), share(found.spl(arm)), "", "", ""] for arm in found.arms}
    for arm, each in results.items():
        costs = zip(*((run.scores[-1].steps, run.worlds, run.children) for run in each), strict=True)
        rows[arm][2:] = [f"{fmean(cost):,.0f}" for cost in costs]
    return _table(["Success, %", "SPL", "Steps", "Worlds", "Children"], rows, found.compare)


def _differences(found: Experiment, compared: str) -> str:
    rows, ours = {}, found.by_seed(compared)
    for arm in (arm for arm in found.arms if arm != compared):
        ahead = [ours[seed] > rate for seed, rate in found.by_seed(arm).items()]
        estimates = (points(found.difference(compared, arm, mean=mean)) for mean in (False, True))
        rows[arm] = [*estimates, f"{sum(ahead)} of {len(ahead)}"]
    return _table(["Interquartile mean", "Mean", "Seeds ahead"], rows)


def _failures(results: charts.ByArm, episodes: int, compared: str) -> str:
    counts = {arm: sum((Counter(run.scores[-1].failures) for run in each), Counter()) for arm, each in results.items()}
    kinds = [kind for kind, _ in sum(counts.values(), Counter()).most_common()]
    rows = {arm: [f"{100 * counts[arm][kind] / episodes / len(results[arm]):.1f}" for kind in kinds] for arm in results}
    return _table(kinds, rows, compared)


def _lineages(folder: Path, results: charts.ByArm) -> str:
    sections = []
    for arm, each in results.items():
        kept = (run for run in each if run.children and (run_folder(folder, arm, run.seed) / runs.HEAD).is_file())
        if run := next(kept, None):
            sections.append(
                f"<h2>Lineage of worlds: {escape(arm)}</h2><p>The longest lines of descent with the seed {run.seed}, "
                f"each from its founder on.</p>{lineage_html(run_folder(folder, arm, run.seed))}"
            )
    return "".join(sections)


def _table(heads: Sequence[str], rows: Mapping[str, Sequence[str]], marked: str | None = None, look: str = "") -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in ("Arm", *heads))
    body = "".join(
        f'<tr class="{"compared" * (arm == marked)}"><th>{escape(arm)}</th><td>{"</td><td>".join(cells)}</td></tr>'
        for arm, cells in rows.items()
    )
    return (
        f'<div class="scroll"><table class="{look}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
    )
