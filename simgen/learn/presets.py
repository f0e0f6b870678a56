"""Presets: the hyperparameters, sensors and network of a learner, read from `agents/learners/*.yaml`.

A run stores its preset, so the field names are part of the run format. The manual explains each key.
"""

import os
from typing import Annotated, Any, ClassVar, Literal, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Discriminator, Field, NonNegativeInt, PositiveFloat, PositiveInt, Tag

from simgen.core.errors import InputError, unknown
from simgen.core.files import library
from simgen.core.files.plugins import is_import_path
from simgen.core.files.readers import parse_yaml, read_text, validate
from simgen.llm.providers import public_name
from simgen.sim.registry import TASKS, task_class
from simgen.sim.robot import Camera

DEFAULT_PRESET = "lidar"
_STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Convolution(BaseModel):
    """A layer whose kernel and stride are both `patch` pixels a side."""

    model_config = _STRICT

    patch: PositiveInt
    channels: PositiveInt


class _BasePreset(BaseModel):
    """The keys that every kind of learner has. `suffix` is the file extension of the learner's saved state."""

    model_config = _STRICT
    suffix: ClassVar[str]

    sensors: tuple[str, ...]
    camera: Camera | None = None
    environment: dict[str, Any] = {}
    steps: PositiveInt = 2_000_000
    num_envs: PositiveInt
    eval_episodes: PositiveInt = 256


class PpoPreset(_BasePreset):
    """The network and hyperparameters of PPO.

    For continuous actions, `ahead` is the initial mean speed and `spread` the initial standard deviation.
    `draws` says whether the trained policy is stochastic. `bearings` is the number of sectors of `PolarProjection`.
    """

    suffix: ClassVar[str] = ".safetensors"
    kind: Literal["ppo"] = "ppo"

    convolutions: tuple[Convolution, ...] = (Convolution(patch=4, channels=16), Convolution(patch=2, channels=32))
    bearings: NonNegativeInt = 0
    layers: tuple[PositiveInt, ...] = Field(min_length=1)
    lstm: NonNegativeInt = 0

    rollout_steps: int = Field(ge=2)
    batch_size: int = Field(ge=2)
    epochs: PositiveInt
    learning_rate: PositiveFloat
    gamma: float = Field(gt=0, le=1)
    gae_lambda: float = Field(ge=0, le=1)
    entropy: float = Field(ge=0)
    spread: PositiveFloat = 1.0
    ahead: float = Field(0.0, ge=-1, le=1)
    draws: bool = True
    threads: PositiveInt = 1

    @property
    def steps_per_round(self) -> int:
        return self.num_envs * self.rollout_steps


class RulePreset(_BasePreset):
    """The settings of a language or vision model that navigates with a list of rules.

    A run stores the name of the `model`, and never a server's address. Each move is `stride` steps forward. A failure
    adds at most `rules_per_failure` rules. Beyond `most_rules`, those unused for longest are dropped, and so is any
    that is unused for `patience` episodes.
    """

    suffix: ClassVar[str] = ".json"
    kind: Literal["rules"]

    model: str | None = None
    eval_episodes: PositiveInt = 8
    rollout_steps: PositiveInt = 40
    stride: PositiveInt = 4
    most_rules: PositiveInt = 30
    rules_per_failure: PositiveInt = 3
    patience: PositiveInt = 20


class CustomPreset(_BasePreset):
    """The settings of a user's own `Learner`, whose import path is `code`."""

    suffix: ClassVar[str] = ".bin"
    kind: Literal["own"]

    code: str
    settings: dict[str, Any] = {}
    sensors: tuple[str, ...] = ("lidar", "memory")
    num_envs: PositiveInt = 64


def _kind(given: Any) -> str:
    """The `kind` of a preset or of its raw data, which is "ppo" by default."""
    if isinstance(given, dict):
        return str(given.get("kind", "ppo"))
    return str(getattr(given, "kind", "ppo"))


LearnerPreset = Annotated[
    Annotated[PpoPreset, Tag("ppo")] | Annotated[RulePreset, Tag("rules")] | Annotated[CustomPreset, Tag("own")],
    Discriminator(_kind),
]
_Preset = TypeVar("_Preset", bound=_BasePreset)
_KINDS: dict[str, Any] = {"ppo": PpoPreset, "rules": RulePreset, "own": CustomPreset}


def load_preset(name: str | os.PathLike[str], model: str | None = None) -> LearnerPreset:
    """A preset by its name or path, or the default one for the `Learner` at an import path.

    `model` is the model that navigates, for a `RulePreset`.
    """
    preset: LearnerPreset
    if is_import_path(name):
        preset = CustomPreset(kind="own", code=str(name))
    else:
        path = library.locate("learner preset", name, "agents/learners", ".yaml")
        data = parse_yaml(read_text(path), path)
        kind = _kind(data)
        if kind not in _KINDS:
            raise InputError(f"{path} is not valid. kind: {unknown('kind of learner', kind, _KINDS)}")
        preset = validate(data, _KINDS[kind], path)
    if model is None:
        return preset
    if not isinstance(preset, RulePreset):
        raise InputError(
            f'`learner_model=` is for a learner that keeps rules, and {name} is none. Add `learner="rules"`.'
        )
    return preset.model_copy(update={"model": model})


def default_preset_name(task: object) -> str:
    """The preset for a task, when the user names none. An unknown task is refused later, with the other options."""
    return task_class(str(task)).default_learner if str(task) in TASKS else DEFAULT_PRESET


def without_server_url(preset: _Preset) -> _Preset:
    """A preset as a run stores it, with no server URL. Otherwise opening a run could send your API key to that URL."""
    if isinstance(preset, RulePreset) and preset.model is not None:
        return cast(_Preset, preset.model_copy(update={"model": public_name(preset.model)}))
    return preset


def comparable_settings(preset: LearnerPreset) -> dict[str, Any]:
    """The keys that a resumed run must keep, as `learner.KEY`. That is all but the budget."""
    return {f"learner.{key}": value for key, value in preset.model_dump(mode="json", exclude={"steps"}).items()}
