"""`simgen benchmark`: measuring a coder or a critic."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from simgen.apps.cli import options
from simgen.apps.cli.coder_options import with_coder_options
from simgen.apps.cli.display import messages, print_json, progress_display, results
from simgen.coder.config import CoderConfig
from simgen.llm.budget import BudgetTracker

app = typer.Typer(no_args_is_help=True, help="Measure a coder or a critic.")

# The coder's flags that neither benchmark takes, and those that only the coder's own benchmark does.
_NEVER = ("advisory", "strict", "skills", "no_skills", "no_learn", "request_tokens", "request_minutes")
_ONLY_FOR_CODERS = ("model", "critic", "rounds", "tools", "max_rounds")


@app.command()
@with_coder_options(*_NEVER, "cache")
def coder(
    out: options.Out,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on in --out, perhaps with other arms.")] = False,
    arms: Annotated[
        str, typer.Option(metavar="A,B", help="The arms to play.")
    ] = "one-shot,tools,blind,verification,skills,offline",
    kinds: Annotated[str, typer.Option(metavar="A,B", help="The kinds of request.")] = "text,edit,image",
    split: Annotated[str, typer.Option(metavar="NAME", help="test, learning, or a file of your own.")] = "test",
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only so many requests, across kinds and levels.")
    ] = None,
    learning_limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Learn skills on only so many requests.")
    ] = None,
    concurrency: Annotated[int, typer.Option(min=1, metavar="N", help="Model calls in flight at once.")] = 4,
    as_json: options.Json = False,
    *,
    coding: dict[str, Any],
) -> None:
    """Measure how often a coder's worlds are valid and match their requests, and what each part of the loop adds."""
    from simgen.benchmark.ablation import AblationScope, run_ablation
    from simgen.benchmark.summary import to_markdown

    coding["skills"] = False
    config = CoderConfig.from_options(**coding)
    scope = AblationScope(split, _split_names(arms), _split_names(kinds), limit, learning_limit)
    # What the coder logs of each request would bury the progress, and results.jsonl has all the findings.
    coder_log = logging.getLogger("simgen.coder")
    level = coder_log.level
    coder_log.setLevel(logging.ERROR)
    try:
        with progress_display() as progress:
            summary = run_ablation(out, config, scope, resume=resume, concurrency=concurrency, progress=progress)
    finally:
        coder_log.setLevel(level)
    if as_json:
        print_json({"ok": True, **asdict(summary)})
    else:
        results.print(to_markdown(summary))
    messages.print(f"The table is in {out / 'table.md'}, and every program and finding in {out / 'results.jsonl'}.")


@app.command()
@with_coder_options(*_NEVER, *_ONLY_FOR_CODERS)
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
        measurement = measure_critic(model, pairs, seed, tracker, out, resume=resume, force=force, progress=progress)
    if as_json:
        print_json(measurement.as_dict())
        return
    usage = measurement.usage
    results.print(f"{measurement.model}: {usage.calls:,} calls, {usage.tokens:,} tokens, {usage.seconds:,.0f} s")
    scores = measurement.as_dict()["scores"]
    results.print(_critic_table(scores))
    overall = scores["all"]
    right, wrong = overall["ranked_right"]["count"], overall["ranked_wrong"]["count"]
    results.print(
        f"It ranked {right} of {overall['pairs']} right and {wrong} wrong (sign test: p = {overall['p']:.2g}). "
        "The rest were tied or unreadable.\n"
        "Shares are in %, with 95% intervals. Chance is for a guesser that ties as often."
    )


def _split_names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def _critic_table(scores: dict[str, dict[str, Any]]) -> Table:
    table = Table("Fault", box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in ("Pairs", "Ranked\nright", "Chance", "Good\npassed", "Spoiled\nfailed", "Unreadable"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, row in scores.items():
        table.add_row(
            name.replace("_", " "),
            str(row["pairs"]),
            _format_share(row["ranked_right"]),
            f"{100 * row['chance']:.0f}",
            *(_format_share(row[key]) for key in ("good_passed", "spoiled_failed", "unreadable")),
        )
    return table


def _format_share(share: dict[str, Any]) -> str:
    low, high = share["interval"]
    return f"{100 * share['share']:.0f} ({100 * low:.0f}-{100 * high:.0f})"
