"""The commands that train and test navigators."""

from pathlib import Path
from typing import Annotated, Any

import typer

import simgen
from simgen.cli import options
from simgen.cli.display import messages, print_json, results, showing_progress

_TASKS, _ENGINES = "PointNav or ObjectNav.", "fast, mujoco or pybullet."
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
    learner: Annotated[
        str | None,
        options.choice("PRESET", options.LEARNERS, "lidar, or objectnav for that task"),
    ] = None,
    learner_model: options.LearnerModel = None,
    steps: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Steps to train for.", show_default="the preset's")
    ] = None,
    minutes: Annotated[float | None, typer.Option(metavar="M", help="Minutes to train for.")] = None,
    seed: options.ResumedSeed = None,
    robot: options.Robot = None,
    task: Annotated[str | None, options.choice("NAME", _TASKS, "the preset's")] = None,
    engine: Annotated[str | None, options.choice("NAME", _ENGINES, "fast")] = None,
    actions: Annotated[str | None, options.choice("KIND", "discrete or continuous.", "discrete")] = None,
    cache_mb: Annotated[float | None, options.choice("MB", "Memory for loaded worlds.", "1024")] = None,
    resume: options.Resume = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train a navigator on a pack."""
    chosen = _given(
        learner_model=learner_model,
        steps=steps,
        minutes=minutes,
        seed=seed,
        robot=robot,
        task=task,
        engine=engine,
        actions=actions,
        cache_mb=cache_mb,
    )
    try:
        with showing_progress() as progress:
            run = simgen.train(pack, out, learner=learner, resume=resume, force=force, progress=progress, **chosen)
    except KeyboardInterrupt:
        if (out / "run.json").is_file():
            messages.print(f"Stopped. To go on: simgen train {pack} --out {out} --resume")
        raise
    announce(run, out, as_json)


def evaluate(
    policy: Annotated[str, typer.Argument(help="A run folder, pretrained, oracle, greedy, random, or module:name.")],
    pack: _Pack,
    seed: options.Seed = 0,
    robot: options.Robot = None,
    task: Annotated[str | None, options.choice("NAME", _TASKS, "the run's, or PointNav")] = None,
    engine: Annotated[str | None, options.choice("NAME", _ENGINES, "fast")] = None,
    actions: Annotated[str | None, options.choice("KIND", "discrete or continuous.", "the run's, or discrete")] = None,
    end_on_collision: Annotated[bool, typer.Option("--end-on-collision", help="Any collision is a failure.")] = False,
    workers: Annotated[int, typer.Option(min=1, metavar="N", help="Processes that play.")] = 1,
    ray: options.Ray = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each episode.")] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Record the agent's view beside the map.")] = None,
    gif_episodes: Annotated[int, typer.Option(min=1, metavar="N", help="How many episodes the GIF shows.")] = 3,
    force: Annotated[bool, typer.Option("--force", help="Replace the files of --csv and --gif.")] = False,
    as_json: options.Json = False,
) -> None:
    """Play every episode of a pack once, and score it."""
    chosen = _given(robot=robot, task=task, engine=engine, actions=actions, csv=csv, gif=gif, gif_episodes=gif_episodes)
    chosen |= _given(end_on_collision=end_on_collision or None, workers=workers, ray=ray)
    with showing_progress() as progress:
        scores = simgen.evaluate(policy, pack, seed=seed, force=force, progress=progress, **chosen)
    if as_json:
        print_json(scores.as_dict())
        return
    results.print(f"{_counted(scores.episodes, 'episode')} in {_counted(scores.worlds, 'world')}, with 95% intervals:")
    for label, metric in {"success": "success", "SPL": "spl", "SoftSPL": "soft_spl", "nDTW": "ndtw"}.items():
        form = ".1%" if metric == "success" else ".3f"
        mean, low, high = (format(value, form) for value in (getattr(scores, metric), *scores.interval(metric)))
        results.print(f"  {label:<7} {mean:>6}  ({low} to {high})")
    if scores.left_out:
        results.print(f"Left out: {_counted(scores.left_out, 'episode')} that this robot cannot play.")
    for path in filter(None, (csv, gif)):
        results.print(f"Wrote {path}")


def _given(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def announce(run: "simgen.Run", out: Path, as_json: bool) -> None:
    level = run.history[-1].level
    if as_json:
        print_json({"run": str(run.path), "steps": run.steps, "level": level, "promotions": run.promotions})
    else:
        reached = "" if level is None else f" and reached level {level}"
        results.print(f"Trained for {run.steps:,} steps{reached}. Test it on other worlds: simgen eval {out} PACK")
