"""An experiment's report: one HTML file that needs nothing else, and a CSV."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from statistics import fmean

from simgen.experiments import charts
from simgen.experiments.lineage import lineage_html
from simgen.experiments.results import read_record, run_folder
from simgen.experiments.spec import UNTRAINED
from simgen.experiments.summary import Experiment
from simgen.experiments.wording import caution, percent, points, share
from simgen.files.spreadsheets import csv_text
from simgen.files.writing import write_file
from simgen.learn import runs
from simgen.render.pages import fill_page_template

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
