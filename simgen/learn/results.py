"""What an evaluation found."""

import numbers
import os
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from simgen.errors import InputError, unknown
from simgen.files.single import write_output_file
from simgen.files.spreadsheets import csv_text
from simgen.kernel import Floats
from simgen.learn.intervals import clustered_interval
from simgen.learn.protocol import EvaluationProtocol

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
