"""The commands that train and test navigators: `demo`, `train`, `eval`, `coevolve` and `experiment`."""

import functools
import inspect
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import Field, asdict, fields
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.coder_options import Command, with_coder_options
from simgen.apps.cli.display import messages, print_json, progress_display, results
from simgen.core.parallel.pool import available_cores
from simgen.core.text import pluralize
from simgen.curriculum.teachers import DEFAULT_TEACHER, TEACHERS
from simgen.learn.config import CoevolveConfig, EvalConfig, ExperimentConfig, TrainConfig, ValidatedConfig

_TASKS = "PointNav or ObjectNav."
_ENGINES = "fast, mujoco or pybullet."
_ACTIONS = "discrete or continuous."
_TEACHER_HELP = {"help": f"{', '.join(TEACHERS)}, or module:Class.", "show_default": DEFAULT_TEACHER}
_ONE_A_CORE = {"default": None, "show_default": "one a core"}
_PackArgument = Annotated[Path, typer.Argument(help="A pack.")]


def with_config_flags(config: type[ValidatedConfig], **overrides: dict[str, Any]) -> Callable[[Command], Command]:
    """Replace a command's `settings` argument with a flag for each field of `config` that has metadata.

    The command receives the flags' values in `settings`, as a dict. `overrides` change some flags' default or help.
    """
    flags = {each.name: _flag(each, overrides.get(each.name, {})) for each in fields(config) if each.metadata}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def expanded(**given: Any) -> None:
            settings = {name: given.pop(name) for name in flags}
            command(**given, settings=settings)

        # Typer reads a command's flags from its signature.
        parameters: list[inspect.Parameter] = []
        for each in inspect.signature(command).parameters.values():
            parameters += flags.values() if each.name == "settings" else [each.replace(kind=each.KEYWORD_ONLY)]
        expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        expanded.__annotations__ = {each.name: each.annotation for each in parameters}
        return expanded

    return decorate


def _flag(field: Field[Any], overrides: dict[str, Any]) -> inspect.Parameter:
    help_text = field.metadata["flag"] | overrides
    default = help_text.pop("default", field.default)
    # Typer supports no union but `X | None`, so the flag is parsed as the first type of the field's union.
    value_type = next(iter(get_args(field.type)), field.type)
    option = typer.Option(min=field.metadata["limits"].get("ge"), **help_text)
    annotation = Annotated[value_type | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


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
        result = simgen.run_demo(
            out, steps=steps, seed=seed, workers=options.workers_for(workers), force=force, progress=progress
        )
    if as_json:
        print_json({"report": str(result.report), "scores": result.scores})
        return
    policies = "".join(f"{policy:>11}" for policy in result.scores)
    results.print(f"\n{'Success on unseen worlds':<26}{policies}", style="bold")
    for group in result.scores["trained"]:
        rates = "".join(f"{by_group[group]['success']:>11.0%}" for by_group in result.scores.values())
        results.print(f"{group:<26}{rates}")
    results.print(f"\nThe report is {result.report}")


@with_config_flags(TrainConfig)
def train(
    pack: _PackArgument,
    out: options.Out,
    settings: dict[str, Any],
    robot: options.Robot = None,
    task: Annotated[str | None, options.choice("NAME", _TASKS, "the preset's")] = None,
    engine: Annotated[str | None, options.choice("NAME", _ENGINES, "fast")] = None,
    actions: Annotated[
        str | None, options.choice("KIND", _ACTIONS, "continuous for a robot with a drive, else discrete")
    ] = None,
    cache_mb: Annotated[float | None, options.choice("MB", "Memory for loaded worlds.", "1024")] = None,
    resume: options.Resume = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train a navigator on a pack."""
    env_options = _given(robot=robot, task=task, engine=engine, actions=actions, cache_mb=cache_mb)
    own_learner = f" --learner {shlex.quote(settings['learner'])}" if settings["learner"] else ""
    hint = f"To go on: simgen train {_shell_path(pack)} --out {_shell_path(out)}{own_learner} --resume"
    with _hint_if_stopped(out / "run.json", hint), progress_display() as progress:
        run = simgen.train(pack, out, resume=resume, force=force, progress=progress, **settings, **env_options)
    _print_run(run, out, as_json)


@with_config_flags(EvalConfig)
def evaluate(
    policy: Annotated[str, typer.Argument(help="A run folder, pretrained, oracle, greedy, random, or module:name.")],
    pack: _PackArgument,
    settings: dict[str, Any],
    robot: options.Robot = None,
    task: Annotated[str | None, options.choice("NAME", _TASKS, "the run's, or PointNav")] = None,
    engine: Annotated[str | None, options.choice("NAME", _ENGINES, "the run's, or fast")] = None,
    actions: Annotated[str | None, options.choice("KIND", _ACTIONS, "the run's, or as for train")] = None,
    end_on_collision: Annotated[
        bool | None, typer.Option(help="Whether any collision is a failure.", show_default="the run's, or no")
    ] = None,
    stop_action: Annotated[
        bool, typer.Option("--stop-action", help="Your module:name policy stops by action 3.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the files of --csv and --gif.")] = False,
    as_json: options.Json = False,
) -> None:
    """Play every episode of a pack once, and score it."""
    env_options = _given(robot=robot, task=task, engine=engine, actions=actions, end_on_collision=end_on_collision)
    if stop_action:
        env_options["stop_action"] = True
    with progress_display() as progress:
        scores = simgen.evaluate(policy, pack, force=force, progress=progress, **settings, **env_options)
    if as_json:
        print_json(scores.as_dict())
        return
    _print_evaluation(scores)
    for path in _given(csv=settings["csv"], gif=settings["gif"]).values():
        results.print(f"Wrote {path}")


@with_coder_options()
@with_config_flags(CoevolveConfig, teacher=_TEACHER_HELP, workers=_ONE_A_CORE)
def coevolve(
    curriculum: Annotated[str, typer.Argument(help="A file, or indoor, urban, objectnav, ladder or reference.")],
    out: options.Out,
    settings: dict[str, Any],
    coding: dict[str, Any],
    resume: options.Resume = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train a navigator, and ask for harder worlds as it improves."""
    settings["workers"] = options.workers_for(settings["workers"])
    with _hint_if_stopped(out / "run.json", _repeat_hint(out)), progress_display() as progress:
        run = simgen.coevolve(curriculum, out, resume=resume, force=force, progress=progress, **settings, **coding)
    _print_run(run, out, as_json)


@with_coder_options()
@with_config_flags(ExperimentConfig, workers=_ONE_A_CORE)
def experiment(
    file: Annotated[str, typer.Argument(help="An experiment's file, or quick, teachers, levels or transfer.")],
    out: options.Out,
    settings: dict[str, Any],
    coding: dict[str, Any],
    resume: Annotated[bool, typer.Option("--resume", help="Keep what is finished in --out, and run the rest.")] = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train several arms with several seeds, test them on held-out worlds, and write a report."""
    if settings["workers"] is None:
        settings["workers"] = available_cores()
    with _hint_if_stopped(out / "experiment.json", _repeat_hint(out)), progress_display() as progress:
        finished = simgen.run_experiment(file, out, resume=resume, force=force, progress=progress, **settings, **coding)
    if as_json:
        print_json({"report": str(finished.path / "report.html"), **finished.as_dict()})
    else:
        _print_experiment(finished, out)


def _given(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _shell_path(path: Path | str) -> str:
    """A path as one word of a shell command, which is not taken for a flag."""
    text = str(path)
    return shlex.quote(f"./{text}" if text.startswith("-") else text)


def _repeat_hint(out: Path) -> str:
    return f"To go on with {shlex.quote(str(out))}, repeat the command with --resume."


@contextmanager
def _hint_if_stopped(head: Path, hint: str) -> Iterator[None]:
    """On Ctrl-C, say how to resume, if the job has got far enough to have its `head` file."""
    try:
        yield
    except KeyboardInterrupt:
        if head.is_file():
            messages.print(f"Stopped. {hint}")
        raise


def _print_run(run: "simgen.Run", out: Path, as_json: bool) -> None:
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
    results.print(f"Test it on other worlds: simgen eval {_shell_path(run_argument(out))} PACK")


def _print_evaluation(scores: "simgen.Evaluation") -> None:
    played = f"{pluralize(scores.episodes, 'episode')} in {pluralize(scores.worlds, 'world')}"
    left_out = f"{scores.left_out:,} left out as unplayable or damaged" if scores.left_out else "none left out"
    results.print(f"{played} ({left_out}), with 95% intervals:")
    collision_free = _format_metric(scores, "collision_free_success", ".1%").strip()
    results.print(f"  success {_format_metric(scores, 'success', '.1%')}, without collisions {collision_free}")
    for label, metric in {"SPL": "spl", "SoftSPL": "soft_spl", "nDTW": "ndtw"}.items():
        results.print(f"  {label:<7} {_format_metric(scores, metric, '.3f')}")
    results.print(f"Protocol: {scores.protocol}")
    if scores.protocol.kept:
        kept = ", ".join(f"{name}={value}" for name, value in scores.protocol.kept.items())
        results.print(f"Kept from training: {kept}")
    for note in scores.protocol.notes:
        results.print(note)
    if scores.failures:
        results.print("Failures: " + ", ".join(f"{count:,} {kind}" for kind, count in scores.failures.items()))


def _format_metric(scores: "simgen.Evaluation", metric: str, spec: str) -> str:
    low, high = scores.interval(metric)
    return f"{getattr(scores, metric):>6{spec}} ({low:{spec}} to {high:{spec}})"


def _print_experiment(finished: "simgen.Experiment", out: Path) -> None:
    from simgen.experiments.report import few_seeds_warning, format_percent, format_points

    compared = str(finished.compare)
    width = max(map(len, finished.arms)) + 2
    results.print(f"\n{'':<{width}}{'Success, %':<24}Lead of {compared}, points", style="bold")
    for arm in finished.arms:
        lead = "" if arm == compared else format_points(finished.difference(compared, arm))
        results.print(f"{arm:<{width}}{format_percent(finished.success(arm)):<24}{lead}".rstrip())
    results.print(f"\nInterquartile means over the seeds, with 95% intervals. The report is {out / 'report.html'}")
    if warning := few_seeds_warning(len(finished.by_seed(compared))):
        results.print(warning, style="yellow")
