"""The settings of the jobs that train or test a policy: `train`, `evaluate`, `coevolve` and `run_experiment`.

Each function puts its keywords into one of these configs, which validates them, and each field with a description is
also a flag of the command line. A field that is None is filled in later, from a preset, a curriculum or the run that is
resumed: see `resolved_config.py` here and in `curriculum/`. A run stores its resolved config.

The command line reads this module to print its help, so pydantic is imported only when a config is made.
"""

# ruff: noqa: RUF009 (`_option` returns a dataclass field.)

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from simgen.core.errors import InputError

_LEARNERS = "lidar, explorer, guided, depth, rgb, recurrent, objectnav, rules, a file, or module:Class."
_LEARNER_MODEL = "The model, PROVIDER:NAME, that navigates for the learner rules."
_PROTOCOLS = "standard (1 m), or habitat (0.2 m, and the agent must stop)."
_SEED = "The same seed gives the same result."
_POOL = "A folder in which runs share their worlds."
_RAY = "Work on a Ray cluster: auto, or its head's HOST:PORT."


def _option(default: Any, metavar: str, description: str, shown_default: str | bool = True, **limits: Any) -> Any:
    """A dataclass field with its command-line help. `limits` are pydantic's numeric constraints, such as `ge`."""
    help_text = {"help": description, "metavar": metavar, "show_default": shown_default}
    return field(default=default, metadata={"flag": help_text, "limits": limits})


@dataclass(frozen=True)
class ValidatedConfig:
    """The base of the configs. It validates each field against its type and limits, and raises `InputError`."""

    def __post_init__(self) -> None:
        from pydantic import Field, TypeAdapter, ValidationError

        for each in fields(self):
            value = getattr(self, each.name)
            if isinstance(value, np.generic):
                value = value.item()
            elif isinstance(value, os.PathLike):
                value = Path(value)
            limits = each.metadata.get("limits", {})
            annotation: Any = Annotated[each.type, Field(**limits)]
            adapter = TypeAdapter(annotation)
            try:
                # Strictness keeps True, "5" and 2.0 from counting as whole numbers.
                object.__setattr__(self, each.name, adapter.validate_python(value, strict=bool(limits)))
            except ValidationError as error:
                rule = error.errors()[0]["msg"].replace("Input should", "must").removeprefix("Input ")
                raise InputError(f"{each.name} {rule}, not {value!r}.") from None


@dataclass(frozen=True)
class TrainConfig(ValidatedConfig):
    """The settings of `train`. `env_options` are those of the environment, and override the preset's."""

    learner: str | Path | None = _option(None, "PRESET", _LEARNERS, "lidar, or objectnav for that task")
    learner_model: str | None = _option(None, "M", _LEARNER_MODEL)
    steps: int | None = _option(None, "N", "Steps to train for.", "the preset's", ge=1)
    minutes: float | None = _option(None, "M", "Minutes to train for.", gt=0, allow_inf_nan=False)
    seed: int | None = _option(None, "S", _SEED, "0", ge=0)
    env_options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class EvalConfig(ValidatedConfig):
    """The settings of `evaluate`. `env_options` are those of the environment, and override the protocol's."""

    protocol: str | None = _option(None, "NAME", _PROTOCOLS, "the rules that the run was trained under")
    seed: int = _option(0, "S", _SEED, ge=0)
    workers: int = _option(1, "N", "Processes that play.", ge=1)
    ray: str | None = _option(None, "ADDRESS", _RAY)
    csv: Path | None = _option(None, "FILE", "Write a row for each episode.")
    gif: Path | None = _option(None, "FILE", "Record the agent's view beside the map.")
    gif_episodes: int = _option(3, "N", "How many episodes the GIF shows.", ge=1)
    env_options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gif is not None and self.is_parallel:
            raise InputError("A GIF is recorded in this process. Leave out `gif=`, or `workers=` and `ray=`.")

    @property
    def is_parallel(self) -> bool:
        return self.workers > 1 or self.ray is not None


@dataclass(frozen=True)
class CoevolveConfig(ValidatedConfig):
    """The settings of `coevolve`, other than those in its curriculum and those of its coder."""

    teacher: str | None = _option(None, "NAME", "A teacher's name, or module:Class.")
    learner: str | Path | None = _option(None, "PRESET", _LEARNERS, "the curriculum's")
    learner_model: str | None = _option(None, "M", _LEARNER_MODEL)
    steps: int | None = _option(None, "N", "Steps to train for.", "the curriculum's", ge=1)
    seed: int | None = _option(None, "S", _SEED, "0", ge=0)
    workers: int = _option(1, "N", "Processes: one trains, the rest build.", ge=1)
    pool: Path | None = _option(None, "FOLDER", _POOL)


@dataclass(frozen=True)
class ExperimentConfig(ValidatedConfig):
    """The settings of `run_experiment`, other than those in its file and those of its coder."""

    workers: int = _option(1, "N", "Runs that train at once.", ge=1)
    ray: str | None = _option(None, "ADDRESS", _RAY)
    pool: Path | None = _option(None, "FOLDER", _POOL, "in the experiment's folder")


def optional_path(path: str | os.PathLike[str] | None) -> Path | None:
    return None if path is None else Path(path)
