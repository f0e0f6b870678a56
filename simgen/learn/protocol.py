"""The rules under which an evaluation is scored, and how they follow from the policy's training."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from simgen.errors import InputError, unknown
from simgen.sim.options import EnvOptions

STORED_FUNCTION = "function"
"""What `run.json` holds in place of a `reward` or `terminate` function."""

_DEFAULTS = EnvOptions()
# The options that decide whether an episode succeeds. Rewards change no score.
_SCORING_OPTIONS = ("success_distance", "auto_stop", "end_on_collision", "sliding", "max_steps", "engine", "terminate")
_HABITAT_DISTANCE = 0.2

PROTOCOLS: dict[str, dict[str, Any]] = {
    "standard": {name: getattr(_DEFAULTS, name) for name in _SCORING_OPTIONS},
    "habitat": {"success_distance": _HABITAT_DISTANCE},
}
"""The options that each named protocol sets. `habitat` also needs the agent to stop."""


@dataclass(frozen=True)
class EvaluationProtocol:
    """The rules that an evaluation was scored under. The fields are environment options, but for the last three.

    `custom_termination` says that a `terminate` function ended episodes. `kept` holds the options that are not at
    their defaults because the policy was trained so. `notes` say where the rules differ from its training.
    """

    task: str = _DEFAULTS.task
    actions: str = _DEFAULTS.actions
    success_distance: float = _DEFAULTS.success_distance
    stop_action: bool = False
    auto_stop: bool = False
    end_on_collision: bool = False
    sliding: bool = False
    max_steps: int | None = None
    engine: str = _DEFAULTS.engine
    custom_termination: bool = False
    kept: Mapping[str, Any] = field(default_factory=dict, hash=False)
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """`habitat` or `standard` if the rules are those, however they were chosen. Otherwise `custom`."""
        if self.success_distance == _HABITAT_DISTANCE and (self.stop_action or self.auto_stop):
            return "habitat"
        standard = EvaluationProtocol(
            self.task, self.actions, stop_action=self.stop_action, kept=self.kept, notes=self.notes
        )
        return "standard" if self == standard else "custom"

    def __str__(self) -> str:
        goal = "the goal" if self.task == "PointNav" else "an instance in sight"
        verb = "stopping" if self.stop_action or self.auto_stop else "coming"
        rules = [
            f"success is {verb} within {self.success_distance:g} m of {goal}",
            "a collision is a failure" if self.end_on_collision else "collisions are allowed",
            "sliding" if self.sliding else "no sliding",
            f"{self.actions} actions",
            f"{self.engine} engine",
        ]
        if self.max_steps is not None:
            rules.append(f"at most {self.max_steps:,} steps")
        if self.custom_termination:
            rules.append("a terminate function")
        return f"{self.name} ({', '.join(rules)})"


def require_protocol(name: str | None) -> None:
    if name not in (None, *PROTOCOLS):
        raise InputError(unknown("protocol", name, PROTOCOLS))


def storable_options(trained_with: Mapping[str, Any]) -> dict[str, Any]:
    """A policy's training options, without the functions that its run could not store."""
    return {name: value for name, value in trained_with.items() if value != STORED_FUNCTION}


def protocol_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """What a named protocol sets in an environment that would otherwise have `options`."""
    if name != "habitat":
        return PROTOCOLS[name]
    task = options.get("task", _DEFAULTS.task)
    if task != "PointNav":
        raise InputError(f"The habitat protocol is for PointNav, and this is {task}. Leave the protocol out.")
    return {**PROTOCOLS[name], "auto_stop": not options.get("stop_action", False)}


def describe_protocol(options: EnvOptions, trained_with: Mapping[str, Any]) -> EvaluationProtocol:
    """The protocol of an environment with `options`, for a policy that was `trained_with` some."""
    kept = {}
    notes = []
    if options.auto_stop:
        notes.append(
            "The policy has no stop action, so it was stopped when its own goal sensor read under "
            f"{options.success_distance:g} m."
        )
    for name, trained in trained_with.items():
        if trained == STORED_FUNCTION and not callable(getattr(options, name)):
            effect = "Rewards change no score." if name == "reward" else f"To keep it, pass {name}= to simgen.evaluate."
            notes.append(f"Not kept: it was trained with a {name} function, which a run cannot store. {effect}")
        if name not in _SCORING_OPTIONS or trained in (STORED_FUNCTION, getattr(_DEFAULTS, name)):
            continue
        if getattr(options, name) == trained:
            kept[name] = trained
        else:
            notes.append(f"Not kept: it was trained with {name}={trained}, and scored with {getattr(options, name)}.")
    if options.actions == "discrete" and options.robot is not None and options.robot.has_drive:
        notes.append("The actions are discrete, so the robot's speeds, accelerations and latency did not apply.")
    return EvaluationProtocol(
        task=options.task,
        actions=options.actions,
        success_distance=float(options.success_distance),
        stop_action=bool(options.stop_action),
        auto_stop=bool(options.auto_stop),
        end_on_collision=bool(options.end_on_collision),
        sliding=bool(options.sliding),
        max_steps=None if options.max_steps is None else int(options.max_steps),
        engine=options.engine,
        custom_termination=options.terminate is not None,
        kept=kept,
        notes=tuple(notes),
    )
