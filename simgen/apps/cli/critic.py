"""`simgen benchmark critic`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from simgen.apps.cli import options
from simgen.apps.cli.coder_options import with_coder_options
from simgen.apps.cli.display import print_json, progress_display, results
from simgen.llm.budget import BudgetTracker

_FOR_CODERS = ("model", "critic", "advisory", "rounds", "tools", "skills", "no_skills", "no_learn", "max_rounds")


@with_coder_options(*_FOR_CODERS, "request_tokens", "request_minutes", "strict")
def critic(
    model: Annotated[str, typer.Argument(help="A vision model, PROVIDER:NAME.")],
    pairs: Annotated[int, typer.Option(min=1, metavar="N", help="How many pairs of worlds.")] = 45,
    seed: options.Seed = 0,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Keep the verdicts and pictures here.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Judge only the pairs that --out lacks.")] = False,
    force: options.Force = False,
    as_json: options.Json = False,
    *,
    coding: dict[str, Any],
) -> None:
    """Measure how well a vision model tells a good world from a spoiled one."""
    from simgen.benchmark.critic import measure_critic

    tracker = BudgetTracker(coding["budget"], coding["cache"])
    with progress_display() as progress:
        measure = measure_critic(model, pairs, seed, tracker, out, resume=resume, force=force, progress=progress)
    if as_json:
        print_json(measure.as_dict())
        return
    scores, usage = measure.as_dict()["scores"], measure.usage
    results.print(f"{measure.model}: {usage.calls:,} calls, {usage.tokens:,} tokens, {usage.seconds:,.0f} s")
    results.print(_table(scores))
    whole = scores["all"]
    results.print(
        f"It ranked {whole['ranked_right']['count']} of {whole['pairs']} right and {whole['ranked_wrong']['count']} "
        f"wrong (sign test: p = {whole['p']:.2g}). The rest were tied or unreadable.\n"
        "Shares are in %, with 95% intervals. Chance is for a guesser that ties as often."
    )


def _table(scores: dict[str, dict[str, Any]]) -> Table:
    table = Table("Fault", box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in ("Pairs", "Ranked\nright", "Chance", "Good\npassed", "Spoiled\nfailed", "Unreadable"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, row in scores.items():
        right, *rest = (_cell(row[key]) for key in ("ranked_right", "good_passed", "spoiled_failed", "unreadable"))
        table.add_row(name.replace("_", " "), str(row["pairs"]), right, f"{100 * row['chance']:.0f}", *rest)
    return table


def _cell(share: dict[str, Any]) -> str:
    low, high = share["interval"]
    return f"{100 * share['share']:.0f} ({100 * low:.0f}-{100 * high:.0f})"
