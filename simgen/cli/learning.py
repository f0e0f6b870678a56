"""The commands that train and test navigators."""

from pathlib import Path
from typing import Annotated

import typer

import simgen
from simgen.cli import options
from simgen.cli.display import print_json, results, showing_progress

_Pack = Annotated[Path, typer.Argument(help="A pack.")]


def demo(
    out: options.Out = Path("simgen-demo"),
    steps: options.Steps = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Run the whole loop in about five minutes, and write a report."""
    with showing_progress() as progress:
        done = simgen.run_demo(
            out, steps=steps, seed=seed, workers=options.workers_for(workers), force=force, progress=progress
        )
    if as_json:
        print_json({"report": str(done.report), "scores": done.scores})
        return
    results.print(
        f"\n{'Success on unseen worlds':<26}" + "".join(f"{policy:>11}" for policy in done.scores), style="bold"
    )
    for group in done.scores["trained"]:
        results.print(f"{group:<26}" + "".join(f"{by[group]['success']:>11.0%}" for by in done.scores.values()))
    results.print(f"\nThe report is {done.report}")


def train(
    pack: _Pack,
    out: options.Out,
    steps: Annotated[int, typer.Option(min=1, metavar="N", help="Steps to train for.")] = 2_000_000,
    seed: options.Seed = 0,
    learner: Annotated[str, typer.Option(metavar="PRESET", help="A learner preset's name or file.")] = "lidar",
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train a navigator on a pack, with PPO."""
    with showing_progress() as progress:
        run = simgen.train(pack, out, steps=steps, seed=seed, learner=learner, force=force, progress=progress)
    _announce(run, out, as_json)


def evaluate(
    policy: Annotated[str, typer.Argument(help="A run folder, oracle, greedy, random, or module:name.")],
    pack: _Pack,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Play every episode of a pack once, and score it."""
    with showing_progress() as progress:
        scores = simgen.evaluate(policy, pack, seed=seed, progress=progress)
    if as_json:
        print_json(scores.as_dict())
    else:
        results.print(
            f"{scores.episodes} episodes: success {scores.success:.1%}, SPL {scores.spl:.3f}, "
            f"SoftSPL {scores.soft_spl:.3f}, nDTW {scores.ndtw:.3f}"
        )


def coevolve(
    curriculum: Annotated[str, typer.Argument(help="A curriculum file, or the built-in one: ladder.")],
    out: options.Out,
    teacher: Annotated[str, typer.Option(metavar="NAME", help="What chooses the worlds to play.")] = "ladder",
    steps: options.Steps = None,
    seed: options.Seed = 0,
    model: options.Model = "offline",
    critic: options.Critic = None,
    workers: options.Workers = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train a navigator, and ask for harder worlds as it improves."""
    with showing_progress() as progress:
        run = simgen.coevolve(
            curriculum,
            out,
            teacher=teacher,
            steps=steps,
            seed=seed,
            model=model,
            critic=critic,
            workers=options.workers_for(workers),
            force=force,
            progress=progress,
        )
    _announce(run, out, as_json)


def _announce(run: "simgen.Run", out: Path, as_json: bool) -> None:
    level = run.history[-1].level
    if as_json:
        print_json({"run": str(run.path), "steps": run.steps, "level": level, "promotions": run.promotions})
    else:
        reached = "" if level is None else f" and reached level {level}"
        results.print(f"Trained for {run.steps:,} steps{reached}. Test it with: simgen eval {out} PACK")
