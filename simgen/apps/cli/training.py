"""The commands that train and test navigators.

The commands in which a teacher chooses what a navigator trains on.
"""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.coder_options import with_coder_options
from simgen.apps.cli.display import messages, print_json, progress_display, results
from simgen.core.parallel.pool import available_cores

_TASKS, _ENGINES = "PointNav or ObjectNav.", "fast, mujoco or pybullet."
_BY_DRIVE = "continuous for a robot with a drive, else discrete"
_POLICIES = "A run folder, pretrained, oracle, greedy, random, or module:name."
_PROTOCOLS = "standard (1 m), or habitat (0.2 m, and the agent must stop)."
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
    with progress_display() as progress:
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
    actions: Annotated[str | None, options.choice("KIND", "discrete or continuous.", _BY_DRIVE)] = None,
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
        with progress_display() as progress:
            run = simgen.train(pack, out, learner=learner, resume=resume, force=force, progress=progress, **chosen)
    except KeyboardInterrupt:
        if (out / "run.json").is_file():
            own_learner = f" --learner {shlex.quote(learner)}" if learner else ""
            messages.print(
                f"Stopped. To go on: simgen train {_quoted(pack)} --out {_quoted(out)}{own_learner} --resume"
            )
        raise
    announce(run, out, as_json)


def evaluate(
    policy: Annotated[str, typer.Argument(help=_POLICIES)],
    pack: _Pack,
    protocol: Annotated[
        str | None, options.choice("NAME", _PROTOCOLS, "the rules that the run was trained under")
    ] = None,
    seed: options.Seed = 0,
    robot: options.Robot = None,
    task: Annotated[str | None, options.choice("NAME", _TASKS, "the run's, or PointNav")] = None,
    engine: Annotated[str | None, options.choice("NAME", _ENGINES, "the run's, or fast")] = None,
    actions: Annotated[
        str | None, options.choice("KIND", "discrete or continuous.", "the run's, or as for train")
    ] = None,
    end_on_collision: Annotated[
        bool | None, typer.Option(help="Whether any collision is a failure.", show_default="the run's, or no")
    ] = None,
    stop_action: Annotated[
        bool, typer.Option("--stop-action", help="Your module:name policy stops by action 3.")
    ] = False,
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
    chosen |= _given(protocol=protocol, end_on_collision=end_on_collision, stop_action=stop_action or None)
    chosen |= _given(workers=workers, ray=ray)
    with progress_display() as progress:
        scores = simgen.evaluate(policy, pack, seed=seed, force=force, progress=progress, **chosen)
    if as_json:
        print_json(scores.as_dict())
        return
    _print_scores(scores)
    for path in filter(None, (csv, gif)):
        results.print(f"Wrote {path}")


def _print_scores(scores: "simgen.Evaluation") -> None:
    played = f"{_counted(scores.episodes, 'episode')} in {_counted(scores.worlds, 'world')}"
    left_out = f"{scores.left_out:,} left out as unplayable or damaged" if scores.left_out else "none left out"
    results.print(f"{played} ({left_out}), with 95% intervals:")
    collision_free = _estimate(scores, "collision_free_success", ".1%")
    results.print(f"  success {_estimate(scores, 'success', '.1%')}, without collisions {collision_free.strip()}")
    for label, metric in {"SPL": "spl", "SoftSPL": "soft_spl", "nDTW": "ndtw"}.items():
        results.print(f"  {label:<7} {_estimate(scores, metric, '.3f')}")
    results.print(f"Protocol: {scores.protocol}")
    if scores.protocol.kept:
        results.print(
            "Kept from training: " + ", ".join(f"{name}={value}" for name, value in scores.protocol.kept.items())
        )
    for note in scores.protocol.notes:
        results.print(note)
    if scores.failures:
        results.print("Failures: " + ", ".join(f"{count:,} {kind}" for kind, count in scores.failures.items()))


def _estimate(scores: "simgen.Evaluation", metric: str, form: str) -> str:
    low, high = scores.interval(metric)
    return f"{getattr(scores, metric):>6{form}} ({low:{form}} to {high:{form}})"


def _quoted(path: Path | str) -> str:
    """A path as one word of a shell command, which is not taken for a flag."""
    text = str(path)
    return shlex.quote(f"./{text}" if text.startswith("-") else text)


def _given(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def announce(run: "simgen.Run", out: Path, as_json: bool) -> None:
    from simgen.learn.lookup import run_argument

    level = run.history[-1].level
    if as_json:
        summary = {"run": str(run.path), "steps": run.steps, "level": level, "promotions": run.promotions}
        print_json({**summary, "evaluation": asdict(run.evaluation) if run.evaluation else None})
        return
    reached = "" if level is None else f" and reached level {level}"
    results.print(f"Trained for {run.steps:,} steps{reached}.")
    if run.evaluation:
        results.print(str(run.evaluation))
    results.print(f"Test it on other worlds: simgen eval {_quoted(run_argument(out))} PACK")


_TEACHERS = "frontier, random, fixed, ladder, plr, accel, sfl, or module:Class."
_SHARED = "A folder in which runs share their worlds."


@with_coder_options()
def coevolve(
    curriculum: Annotated[str, typer.Argument(help="A file, or indoor, urban, objectnav, ladder or reference.")],
    out: options.Out,
    coding: dict[str, Any],
    teacher: Annotated[str | None, options.choice("NAME", _TEACHERS, "frontier")] = None,
    learner: Annotated[str | None, options.choice("PRESET", options.LEARNERS, "the curriculum's")] = None,
    learner_model: options.LearnerModel = None,
    steps: options.Steps = None,
    seed: options.ResumedSeed = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Processes: one trains, the rest build.", show_default="one a core"),
    ] = None,
    pool: Annotated[Path | None, typer.Option(metavar="FOLDER", help=_SHARED)] = None,
    resume: options.Resume = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train a navigator, and ask for harder worlds as it improves."""
    with _resumable(out / "run.json"), progress_display() as progress:
        run = simgen.coevolve(
            curriculum,
            out,
            teacher=teacher,
            steps=steps,
            seed=seed,
            learner=learner,
            learner_model=learner_model,
            workers=options.workers_for(workers),
            pool=pool,
            resume=resume,
            force=force,
            progress=progress,
            **coding,
        )
    announce(run, out, as_json)


@with_coder_options()
def experiment(
    file: Annotated[str, typer.Argument(help="An experiment's file, or quick, teachers, levels or transfer.")],
    out: options.Out,
    coding: dict[str, Any],
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Runs that train at once.", show_default="one a core")
    ] = None,
    ray: options.Ray = None,
    pool: Annotated[Path | None, options.choice("FOLDER", _SHARED, "in --out")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Keep what is finished in --out, and run the rest.")] = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train several arms with several seeds, test them on held-out worlds, and write a report."""
    with _resumable(out / "experiment.json"), progress_display() as progress:
        at_once = workers or available_cores()
        found = simgen.run_experiment(
            file, out, workers=at_once, ray=ray, pool=pool, resume=resume, force=force, progress=progress, **coding
        )
    if as_json:
        print_json({"report": str(found.path / "report.html"), **found.as_dict()})
        return
    from simgen.experiments.report import caution, percent, points

    width, ours = max(map(len, found.arms)) + 2, str(found.compare)
    results.print(f"\n{'':<{width}}{'Success, %':<24}Lead of {ours}, points", style="bold")
    for arm in found.arms:
        lead = "" if arm == ours else points(found.difference(ours, arm))
        results.print(f"{arm:<{width}}{percent(found.success(arm)):<24}{lead}".rstrip())
    results.print(f"\nInterquartile means over the seeds, with 95% intervals. The report is {out / 'report.html'}")
    if warning := caution(len(found.by_seed(ours))):
        results.print(warning, style="yellow")


@contextmanager
def _resumable(head: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if head.is_file():
            messages.print(f"Stopped. To go on with {shlex.quote(str(head.parent))}, repeat the command with --resume.")
        raise
