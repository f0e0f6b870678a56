"""A learner's settings, read from `agents/learners/*.yaml`."""

import os

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from simgen.files import library
from simgen.files.reading import read_yaml

DEFAULT_PRESET = "lidar"


class Preset(BaseModel):
    """`layers` are the widths of the network that actor and critic share. The rate falls to 0 over a run."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    sensors: tuple[str, ...]
    layers: tuple[PositiveInt, ...] = Field(min_length=1)
    num_envs: PositiveInt
    rollout_steps: int = Field(ge=2)
    batch_size: int = Field(ge=2)
    epochs: PositiveInt
    learning_rate: PositiveFloat
    gamma: float = Field(gt=0, le=1)
    gae_lambda: float = Field(ge=0, le=1)
    entropy: float = Field(ge=0)
    threads: PositiveInt = 1

    @property
    def steps_per_round(self) -> int:
        return self.num_envs * self.rollout_steps


def load_preset(name: str | os.PathLike[str]) -> Preset:
    return read_yaml(library.locate("learner preset", name, "agents/learners", ".yaml"), Preset)
