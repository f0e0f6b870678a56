"""The command that turns requests into a pack."""

from itertools import count as count_up
from typing import TYPE_CHECKING, Annotated

import typer

import simgen
from simgen.cli import options
from simgen.cli.coding import with_coder_options
from simgen.cli.display import messages, showing_progress
from simgen.cli.worlds import announce

if TYPE_CHECKING:
    from simgen.coder.engaging import CoderOptions


@with_coder_options()
def generate(
    request: Annotated[str, typer.Argument(help='What to build, such as "a two-bedroom flat with a desk".')],
    out: options.Out,
    count: options.Count = 1,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    episodes: options.Episodes = 20,
    robot: options.Robot = None,
    force: options.Force = False,
    as_json: options.Json = False,
    *,
    coding: "CoderOptions",
) -> None:
    """Turn a sentence into a pack of checked worlds."""
    try:
        with showing_progress() as progress:
            pack = simgen.generate(
                request,
                out,
                count=count,
                seed=seed,
                body=options.body(robot),
                sampling=simgen.Sampling(episodes),
                workers=options.workers_for(workers, count),
                force=force,
                progress=progress,
                **coding,
            )
    except simgen.RejectedError as error:
        names = (f"{out.resolve().name}.rejected{f'-{n}' if n > 1 else ''}.py" for n in count_up(1))
        kept = next(path for name in names if not (path := out.parent / name).exists())
        kept.write_text(error.program, encoding="utf-8", errors="replace")
        messages.print(f"The best attempt is in {kept}. You can mend it, and run `simgen build` on it.")
        raise
    announce(pack, out, as_json)
