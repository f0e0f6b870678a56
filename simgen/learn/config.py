"""What a run is to be: the caller's arguments, completed from a preset or from the run that is resumed."""

import logging
import math
import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from simgen.core.errors import InputError, require_whole
from simgen.core.files.journal import changed_settings
from simgen.core.files.readers import to_data
from simgen.learn.capacity import require_training_memory
from simgen.learn.presets import (
    CustomPreset,
    LearnerPreset,
    RulePreset,
    default_preset_name,
    load_preset,
    without_server_url,
)
from simgen.learn.results import STORED_FUNCTION
from simgen.learn.runs import RunRecord
from simgen.packs.pack import Pack
from simgen.sim.options import EnvOptions
from simgen.sim.robot import Robot
from simgen.sim.worlds import checked_body
from simgen.world.world import World

# A run keeps these in its interface, the robot's changes applied.
_OF_INTERFACE = ("task", "sensors", "actions", "stop_action", "robot")
_OF_ROBOT = ("resolution", "fov", "camera_height", "camera_pitch", "lidar_height", "noise")
# These change nothing that is learned.
_OF_MACHINE = ("threads", "cache_mb", "flatten")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ResolvedTrainConfig:
    """Training ends after `steps` or `minutes`, whichever comes first. `options` are the environment's."""

    preset: LearnerPreset
    seed: int
    steps: int | None
    minutes: float | None
    options: Mapping[str, Any]


@dataclass(frozen=True)
class TrainConfig:
    """The arguments of `train`. None is for what the caller left open."""

    learner: str | os.PathLike[str] | None
    seed: int | None
    steps: int | None
    minutes: float | None
    options: Mapping[str, Any]
    learner_model: str | None = None

    def __post_init__(self) -> None:
        for name, least in (("steps", 1), ("seed", 0)):
            if getattr(self, name) is not None:
                require_whole(name, getattr(self, name), least)
        minutes = self.minutes
        if minutes is not None and not (isinstance(minutes, numbers.Real) and 0 < minutes < math.inf):
            raise InputError(f"minutes must be a number above 0, not {minutes!r}.")

    def afresh(self, worlds: Sequence[World]) -> ResolvedTrainConfig:
        preset = load_preset(self.learner or default_preset_name(self.options.get("task")), self.learner_model)
        options = environment_options(preset, worlds, self.options)
        return ResolvedTrainConfig(preset, int(self.seed or 0), *self._budget(preset.steps, None), options)

    def resuming(self, record: RunRecord, folder: Path, worlds: Sequence[World]) -> ResolvedTrainConfig:
        """The run's own plan, once all that the caller did give is known to agree with it. The budget may change."""
        if record.version == 1 or "worlds" not in record.source:
            why = "it has run format 1. Train a new run with another --out"
            why = why if record.version == 1 else "it followed a curriculum. Use simgen coevolve"
            raise InputError(f"{folder} cannot be resumed here, because {why}.")
        if record.source != source_of(worlds):
            raise InputError(f"{folder} was trained on other worlds. Give the same pack, or choose another --out.")
        for name, value in record.environment.items():
            if value == STORED_FUNCTION and not callable(self.options.get(name)):
                raise InputError(f"{folder} was trained with a function as {name}=. Pass it to simgen.train again.")
        machine = {name: value for name, value in record.learner.environment.items() if name in _OF_MACHINE}
        options = {**machine, **record.environment, **record.interface.options, **self.options}
        parsed, interface = _parsed(options), record.interface
        preset = resumed_preset(record, folder, self.learner, self.learner_model)
        stored = _settings(record.seed, record.learner, interface, interface.robot, record.environment)
        seed = record.seed if self.seed is None else self.seed
        asked = _settings(seed, without_server_url(preset), parsed, parsed.robot_for(interface.body), rules_of(parsed))
        if changed := changed_settings(stored, asked):
            name = changed[0]
            raise InputError(
                f"{folder} was trained with {name}={stored[name]!r}, not {asked.get(name)!r}. "
                "Resume with the same settings, or leave them out, or choose another --out."
            )
        return ResolvedTrainConfig(
            preset, record.seed, *self._budget(record.planned_steps, record.planned_minutes), options
        )

    def _budget(self, steps: int | None, minutes: float | None) -> tuple[int | None, float | None]:
        if self.steps is None and self.minutes is None:
            return steps, minutes
        return self.steps and int(self.steps), self.minutes and float(self.minutes)


def resumed_preset(
    record: RunRecord, folder: Path, name: str | os.PathLike[str] | None, model: str | None
) -> LearnerPreset:
    """The preset that the caller names, or else the run's. Code is never run on the word of a run."""
    if name is not None:
        return load_preset(name, model)
    if isinstance(record.learner, CustomPreset):
        raise InputError(f"{folder} was trained by {record.learner.code}. To go on, name it again with --learner.")
    return without_server_url(record.learner) if model is None else record.learner.model_copy(update={"model": model})


def environment_options(preset: LearnerPreset, worlds: Sequence[World], given: Mapping[str, Any]) -> dict[str, Any]:
    """The caller's options over the preset's. The preset's camera is for when nobody has named a robot.

    A robot with a drive of its own gets continuous actions, unless the caller or the preset names `actions`.
    Options with which the training would not fit in memory are refused.
    """
    options = {"sensors": preset.sensors, **preset.environment, **given}
    if preset.camera and options.get("robot") is None:
        options["robot"] = replace(Robot(checked_body(worlds)), camera=preset.camera)
    camera = _parsed(options).robot_for(checked_body(worlds)).camera
    if preset.camera and given.get("robot") is not None and camera != preset.camera:
        _log.warning(
            "This robot has %s, and the preset was tuned for %s. To use that, copy the preset's camera into the "
            "robot's file.",
            camera,
            preset.camera,
        )
    if "actions" not in options and _parsed(options).robot_for(checked_body(worlds)).has_drive:
        options["actions"] = _actions_for_drive(preset, options)
    require_training_memory(preset, _parsed(options), checked_body(worlds))
    return options


def _actions_for_drive(preset: LearnerPreset, options: Mapping[str, Any]) -> str:
    """Only continuous actions go through a robot's drive."""
    if not (options.get("stop_action") or isinstance(preset, RulePreset)):
        return "continuous"
    _log.warning(
        "%s needs discrete actions, so the robot's speeds, accelerations and latency do not apply.",
        "A stop action" if options.get("stop_action") else "This learner",
    )
    return "discrete"


def source_of(worlds: Sequence[World]) -> dict[str, Any]:
    return {"worlds": [world.hash for world in (worlds.info if isinstance(worlds, Pack) else worlds)]}


def rules_of(options: EnvOptions) -> dict[str, Any]:
    """The options that shape training and are no part of the interface, ready for JSON."""
    elsewhere = (*_OF_INTERFACE, *_OF_ROBOT, *_OF_MACHINE)
    rules = {field.name: getattr(options, field.name) for field in fields(options) if field.name not in elsewhere}
    return {name: _plain(value) for name, value in rules.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    return STORED_FUNCTION if callable(value) else value.item() if hasattr(value, "item") else value


def _parsed(options: Mapping[str, Any]) -> EnvOptions:
    if (parsed := EnvOptions.parse(options)).flatten:
        raise InputError("The built-in learners take dict observations. Leave out flatten.")
    return parsed


def _settings(
    seed: int, preset: LearnerPreset, chosen: object, robot: Robot, rules: Mapping[str, Any]
) -> dict[str, Any]:
    return {
        "seed": seed,
        **{f"learner.{name}": value for name, value in preset.model_dump(mode="json", exclude={"steps"}).items()},
        **{name: getattr(chosen, name) for name in _OF_INTERFACE if name != "robot"},
        **{f"robot.{name}": value for name, value in to_data(robot).items()},
        **rules,
    }
