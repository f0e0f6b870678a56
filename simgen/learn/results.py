"""The result of an evaluation, and its protocol: the rules that it was scored under."""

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
from simgen.learn.runs import STORED_FUNCTION
from simgen.sim.options import EnvOptions
from simgen.sim.registry import TASKS, task_class

METRICS = ("success", "spl", "soft_spl", "ndtw", "collision_free_success")
_CSV_COLUMNS = (
    *("world", "episode", "category", "success", "spl", "soft_spl", "ndtw", "steps", "collisions"),
    *("shortest", "walked", "distance", "shortest_to_region", "failure"),
)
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
    """The rules that an evaluation was scored under. All fields but the last three are environment options.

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
        goal = task_class(self.task).success_description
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


def protocol_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that a named protocol sets in an environment that would otherwise have `options`."""
    if name != "habitat":
        return PROTOCOLS[name]
    task = options.get("task", _DEFAULTS.task)
    if str(task) not in TASKS or not task_class(task).has_point_goal:
        raise InputError(f"The habitat protocol is for PointNav, and this is {task}. Leave the protocol out.")
    return {**PROTOCOLS[name], "auto_stop": not options.get("stop_action", False)}


def describe_protocol(options: EnvOptions, trained_with: Mapping[str, Any]) -> EvaluationProtocol:
    """The protocol of an environment with `options`, for a policy whose training had `trained_with`."""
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


@dataclass(frozen=True, eq=False)
class EpisodeResult:
    """The scores of one episode of an evaluation. Its CSV file has a column for each, except the two paths.

    Attributes:
        world: The index of the episode's world.
        episode: Its index among the episodes of that world.
        success: Whether the agent entered the goal region, or stopped in it if it must stop.
        spl: Success weighted by path length: `shortest_to_region` over the greater of itself and `walked`, or 0.
        soft_spl: The same, with the share of the way to the goal region that was covered in place of success.
        ndtw: The normalised dynamic time warping between `path` and the shortest path to the goal region.
        path: The (x, y) at the start and after each step, in metres.
        route: The corners of the shortest path.
        shortest: The geodesic distance to the goal at the start, in metres.
        walked: The length of the path that was driven, in metres.
        distance: The geodesic distance to the goal at the end, in metres.
        collisions: The number of steps that touched something.
        category: What ObjectNav sought, and otherwise None.
        shortest_to_region: The length of the shortest path to a place of success, in metres.
        failure: The kind of failure, or None for a success.

    Example:
        >>> import simgen
        >>> world = simgen.Family("ground(12, 4); episode((1, 2, 0), (5.1, 2))").build()
        >>> (result,) = simgen.evaluate("greedy", [world]).results
        >>> result.success, result.steps, result.walked
        (True, 13, 3.25)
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
        """Whether it succeeded and touched nothing."""
        return self.success and self.collisions == 0

    @property
    def steps(self) -> int:
        """The number of steps that it took."""
        return len(self.path) - 1


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The result of `evaluate`: each episode's scores, and their means. Each rate is in 0..1.

    Attributes:
        results: An `EpisodeResult` for each episode, in order of world and episode.
        left_out: The number of the pack's episodes that are in no mean: the robot cannot play them, their world has
            nothing for ObjectNav to find, or their world is damaged.
        protocol: The rules that the episodes were scored under. It has their `name` (`standard`, `habitat` or
            `custom`), each rule by the name of its environment option, those `kept` from training, and `notes`.

    Example:
        >>> import simgen
        >>> world = simgen.Family("ground(8, 8)").build(sampling=simgen.Sampling(10))
        >>> scores = simgen.evaluate("oracle", [world])
        >>> scores.episodes, scores.success, scores.protocol.name
        (10, 1.0, 'standard')
        >>> [round(end, 2) for end in scores.interval("success")]
        [0.66, 1.0]
    """

    results: tuple[EpisodeResult, ...]
    left_out: int = 0
    protocol: EvaluationProtocol = field(default_factory=EvaluationProtocol)

    @property
    def episodes(self) -> int:
        """The number of episodes that were played."""
        return len(self.results)

    @property
    def worlds(self) -> int:
        """The number of worlds that they were in."""
        return len({result.world for result in self.results})

    @property
    def success(self) -> float:
        """The success rate."""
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
        """The mean success weighted by path length."""
        return fmean(result.spl for result in self.results)

    @property
    def soft_spl(self) -> float:
        """The mean SoftSPL, which gives partial credit for progress."""
        return fmean(result.soft_spl for result in self.results)

    @property
    def ndtw(self) -> float:
        """The mean normalised dynamic time warping between the paths driven and the shortest ones."""
        return fmean(result.ndtw for result in self.results)

    def interval(self, metric: str = "success", confidence: float = 0.95) -> tuple[float, float]:
        """Return a confidence interval: where a mean would lie on more worlds like these, for this one policy.

        It does not cover the variation between training seeds. Episodes of one world share its hard spots, so the
        variance is taken between worlds. The interval is Wilson's, at the number of independent episodes that would
        give that variance, with Student's t for the number of worlds. More worlds narrow it faster than more episodes
        in each. With a single world, it applies only to that world.

        Args:
            metric: `success`, `collision_free_success`, `spl`, `soft_spl` or `ndtw`.
            confidence: The confidence level, between 0 and 1.
        """
        if metric not in METRICS:
            raise InputError(unknown("metric", metric, METRICS))
        if not isinstance(confidence, numbers.Real) or not 0 < confidence < 1:
            raise InputError(f"confidence must be between 0 and 1, such as 0.95, not {confidence!r}.")
        values = [getattr(result, metric) for result in self.results]
        worlds = [result.world for result in self.results]
        return clustered_interval(values, worlds, confidence)

    def as_dict(self) -> dict[str, Any]:
        """Return the figures as JSON data. `METRIC_low` and `METRIC_high` are the ends of a 95% interval."""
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
        """Write a CSV file with a row for each episode. The columns are the attributes of `EpisodeResult`.

        Args:
            path: The file to write.
        """
        rows = [[_csv_cell(getattr(result, name)) for name in _CSV_COLUMNS] for result in self.results]
        write_output_file(Path(path), csv_text([_CSV_COLUMNS, *rows]).encode())

    def __repr__(self) -> str:
        means = ", ".join(f"{name} {getattr(self, name):.4g}" for name in METRICS)
        return f"<Evaluation: episodes {self.episodes}, {means}, left out {self.left_out}, protocol {self.protocol}>"


def _csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    return np.round(value, 6) if isinstance(value, float) else value
