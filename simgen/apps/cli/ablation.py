"""`simgen benchmark coder`."""

import logging
from dataclasses import asdict
from typing import Annotated, Any

import typer

from simgen.apps.cli import options
from simgen.apps.cli.coder_options import with_coder_options
from simgen.apps.cli.display import messages, print_json, progress_display, results
from simgen.coder.config import CoderConfig


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


@with_coder_options(
    "advisory", "strict", "skills", "no_skills", "no_learn", "cache", "request_tokens", "request_minutes"
)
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
    from simgen.benchmark.summary import markdown

    coding["skills"] = False
    config = CoderConfig.from_options(**coding)
    scope = AblationScope(split, _names(arms), _names(kinds), limit, learning_limit)
    # What the coder says of each request would bury the progress, and results.jsonl has all the findings.
    chatter = logging.getLogger("simgen.coder")
    level = chatter.level
    chatter.setLevel(logging.ERROR)
    try:
        with progress_display() as progress:
            summary = run_ablation(
                out, config, scope, config.budget, resume=resume, concurrency=concurrency, progress=progress
            )
    finally:
        chatter.setLevel(level)
    if as_json:
        print_json({"ok": True, **asdict(summary)})
    else:
        results.print(markdown(summary))
    messages.print(f"The table is in {out / 'table.md'}, and every program and finding in {out / 'results.jsonl'}.")
