"""The rules under which an evaluation is scored, and how they follow from the policy's training.

What an evaluation found.
"""

import numbers
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from simgen.core.errors import InputError, unknown
from simgen.core.files.output import write_output_file
from simgen.core.files.writers import csv_text
from simgen.core.kernel import Floats
from simgen.core.statistics import clustered_interval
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


METRICS = ("success", "spl", "soft_spl", "ndtw", "collision_free_success")
_COLUMNS = (
    *("world", "episode", "category", "success", "spl", "soft_spl", "ndtw", "steps", "collisions"),
    *("shortest", "walked", "distance", "shortest_to_region", "failure"),
)


@dataclass(frozen=True, eq=False)
class EpisodeResult:
    """One episode's scores. `path` is the (x, y) at the start and after each step, and `route` the shortest way.

    `shortest` and `distance` are the first and last geodesic distances, and `walked` the path driven, in metres.
    `shortest_to_region` is the shortest path to a place of success, which SPL compares with `walked`.
    `collisions` counts the steps that met something. `category` is what ObjectNav sought.
    `failure` is the kind of failure, and None for a success.
    """

    world: int
    episode: int
    success: bool
    spl: float
    soft_spl: float
    ndtw: float
    path: Floats = field(repr=False)
    route: Floats = field(repr=False)
    shortest: float = 0.0
    walked: float = 0.0
    distance: float = 0.0
    collisions: int = 0
    category: str | None = None
    shortest_to_region: float = 0.0
    failure: str | None = None

    @property
    def collision_free_success(self) -> bool:
        return self.success and self.collisions == 0

    @property
    def steps(self) -> int:
        return len(self.path) - 1


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The results in order of world and episode, and their means. Each rate is in 0..1.

    `left_out` counts the pack's episodes that the robot could not play, or whose world is damaged. They are in
    no mean. `protocol` holds the rules that the episodes were scored under.
    """

    results: tuple[EpisodeResult, ...]
    left_out: int = 0
    protocol: EvaluationProtocol = field(default_factory=EvaluationProtocol)

    @property
    def episodes(self) -> int:
        return len(self.results)

    @property
    def worlds(self) -> int:
        return len({result.world for result in self.results})

    @property
    def success(self) -> float:
        return fmean(result.success for result in self.results)

    @property
    def collision_free_success(self) -> float:
        """The share of all episodes that succeeded and touched nothing."""
        return fmean(result.collision_free_success for result in self.results)

    @property
    def failures(self) -> dict[str, int]:
        """How many episodes failed in each way, the most common first."""
        return dict(Counter(result.failure for result in self.results if result.failure).most_common())

    @property
    def spl(self) -> float:
        return fmean(result.spl for result in self.results)

    @property
    def soft_spl(self) -> float:
        return fmean(result.soft_spl for result in self.results)

    @property
    def ndtw(self) -> float:
        return fmean(result.ndtw for result in self.results)

    def interval(self, metric: str = "success", confidence: float = 0.95) -> tuple[float, float]:
        """Where a mean would lie on more worlds like these. It allows for a world's episodes being alike."""
        if metric not in METRICS:
            raise InputError(unknown("metric", metric, METRICS))
        if not isinstance(confidence, numbers.Real) or not 0 < confidence < 1:
            raise InputError(f"confidence must be between 0 and 1, such as 0.95, not {confidence!r}.")
        values, worlds = ([getattr(result, name) for result in self.results] for name in (metric, "world"))
        return clustered_interval(values, worlds, confidence)

    def as_dict(self) -> dict[str, Any]:
        """What `simgen eval --json` prints. `METRIC_low` and `METRIC_high` are the ends of a 95% interval."""
        figures = {name: getattr(self, name) for name in ("episodes", *METRICS, "worlds", "left_out")}
        for name in METRICS:
            figures[f"{name}_low"], figures[f"{name}_high"] = self.interval(name)
        settings = asdict(self.protocol)
        notes = list(settings.pop("notes"))
        return {
            **figures,
            "failures": self.failures,
            "protocol": self.protocol.name,
            "protocol_settings": settings,
            "notes": notes,
        }

    def write_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a file with a row for each episode."""
        rows = [[_cell(getattr(result, name)) for name in _COLUMNS] for result in self.results]
        write_output_file(Path(path), csv_text([_COLUMNS, *rows]).encode())

    def __repr__(self) -> str:
        means = ", ".join(f"{name} {getattr(self, name):.4g}" for name in METRICS)
        return f"<Evaluation: episodes {self.episodes}, {means}, left out {self.left_out}, protocol {self.protocol}>"


def _cell(value: object) -> object:
    return int(value) if isinstance(value, bool) else np.round(value, 6) if isinstance(value, float) else value
