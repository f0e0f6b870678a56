"""A `TrainConfig` with every unset field filled in, from a preset or from the run that is resumed."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from simgen.core.errors import InputError
from simgen.core.files.journal import require_same_settings
from simgen.core.files.readers import to_data
from simgen.learn.config import TrainConfig
from simgen.learn.envs import parse_training_options, training_options
from simgen.learn.presets import (
    CustomPreset,
    LearnerPreset,
    comparable_settings,
    default_preset_name,
    load_preset,
    without_server_url,
)
from simgen.learn.runs import KIND, STORED_FUNCTION, VERSION, RunRecord, StoredRun
from simgen.packs.pack import Pack
from simgen.sim.options import EnvOptions
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.robot import Robot
from simgen.version import __version__
from simgen.world.world import World

# A run stores these options in its interface. The robot's options are stored as part of the interface's robot.
_INTERFACE_OPTIONS = ("task", "sensors", "actions", "stop_action")
_ROBOT_OPTIONS = ("robot", "resolution", "fov", "camera_height", "camera_pitch", "lidar_height", "noise")
# These change nothing that is learned.
_MACHINE_OPTIONS = ("threads", "cache_mb", "flatten")


@dataclass(frozen=True)
class ResolvedTrainConfig:
    """Everything that determines a training run. It ends after `steps` or `minutes`, whichever comes first.

    `source` says what is trained on: the hashes of a pack's worlds, or a curriculum and its teacher.
    """

    preset: LearnerPreset
    seed: int
    steps: int | None
    minutes: float | None
    env_options: Mapping[str, Any]
    source: dict[str, Any]

    def new_record(self, interface: PolicySpec, options: EnvOptions) -> RunRecord:
        """The `run.json` of this run before its first round, in an environment with an `interface` and `options`."""
        return RunRecord(
            format=f"simgen-{KIND}",
            version=VERSION,
            simgen=__version__,
            seed=self.seed,
            planned_steps=self.steps,
            planned_minutes=self.minutes,
            interface=interface,
            learner=without_server_url(self.preset),
            source=self.source,
            environment=_stored_options(options),
        )


def resolve_new_run(config: TrainConfig, worlds: Sequence[World]) -> ResolvedTrainConfig:
    """Fill in the config's unset fields from its preset."""
    preset = load_preset(config.learner or default_preset_name(config.env_options.get("task")), config.learner_model)
    steps, minutes = _budget(config, preset.steps, None)
    env_options = training_options(preset, worlds, config.env_options)
    return ResolvedTrainConfig(preset, config.seed or 0, steps, minutes, env_options, {"worlds": world_hashes(worlds)})


def resolve_resumed_run(config: TrainConfig, worlds: Sequence[World], run: StoredRun) -> ResolvedTrainConfig:
    """Fill in the config's unset fields from a stored run. The others, except the budget, must match the run."""
    record = run.record
    _require_resumable(run, config, worlds)
    machine_options = {name: value for name, value in record.learner.environment.items() if name in _MACHINE_OPTIONS}
    env_options = {**machine_options, **record.environment, **record.interface.options, **config.env_options}
    parsed = parse_training_options(env_options)
    preset = resumed_preset(run, config.learner, config.learner_model)

    stored = {
        "seed": record.seed,
        **comparable_settings(record.learner),
        **_interface_settings(record.interface, record.interface.robot),
        **record.environment,
    }
    asked = {
        "seed": record.seed if config.seed is None else config.seed,
        **comparable_settings(without_server_url(preset)),
        **_interface_settings(parsed, parsed.robot_for(record.interface.body)),
        **_stored_options(parsed),
    }
    require_same_settings(stored, asked, run.folder, "leave them out, or choose another `out=`")
    steps, minutes = _budget(config, record.planned_steps, record.planned_minutes)
    return ResolvedTrainConfig(preset, record.seed, steps, minutes, env_options, record.source)


def resumed_preset(run: StoredRun, name: str | os.PathLike[str] | None, model: str | None) -> LearnerPreset:
    """The preset that the caller names, or else the run's. Code that only the run names is never imported."""
    if name is not None:
        return load_preset(name, model)
    preset = run.record.learner
    if isinstance(preset, CustomPreset):
        raise InputError(f"{run.folder} was trained by {preset.code}. To go on, name it again with `learner=`.")
    if model is None:
        return without_server_url(preset)
    return preset.model_copy(update={"model": model})


def world_hashes(worlds: Sequence[World]) -> list[str]:
    """The hash of each world. A pack's come from its manifest, so that no world is loaded."""
    return [world.hash for world in (worlds.info if isinstance(worlds, Pack) else worlds)]


def _require_resumable(run: StoredRun, config: TrainConfig, worlds: Sequence[World]) -> None:
    folder, record = run.folder, run.record
    if record.version == 1:
        raise InputError(
            f"{folder} cannot be resumed here, because it has run format 1. Train a new run with another `out=`."
        )
    if "worlds" not in record.source:
        raise InputError(f"{folder} cannot be resumed here, because it followed a curriculum. Use simgen coevolve.")
    if record.source != {"worlds": world_hashes(worlds)}:
        raise InputError(f"{folder} was trained on other worlds. Give the same pack, or choose another `out=`.")
    for name, value in record.environment.items():
        if value == STORED_FUNCTION and not callable(config.env_options.get(name)):
            raise InputError(f"{folder} was trained with a function as {name}=. Pass it to simgen.train again.")


def _budget(config: TrainConfig, steps: int | None, minutes: float | None) -> tuple[int | None, float | None]:
    """The config's steps and minutes if it has either, and otherwise the defaults that are given."""
    if config.steps is None and config.minutes is None:
        return steps, minutes
    return config.steps, config.minutes


def _interface_settings(options: PolicySpec | EnvOptions, robot: Robot) -> dict[str, Any]:
    settings = {name: getattr(options, name) for name in _INTERFACE_OPTIONS}
    return settings | {f"robot.{name}": value for name, value in to_data(robot).items()}


def _stored_options(options: EnvOptions) -> dict[str, Any]:
    """The options that affect training and are not part of the interface, ready for JSON."""
    elsewhere = (*_INTERFACE_OPTIONS, *_ROBOT_OPTIONS, *_MACHINE_OPTIONS)
    names = [field.name for field in fields(options) if field.name not in elsewhere]
    return {name: _as_json(getattr(options, name)) for name in names}


def _as_json(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    if callable(value):
        return STORED_FUNCTION
    return value.item() if hasattr(value, "item") else value
