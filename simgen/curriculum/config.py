"""What a co-evolution is to be: the caller's arguments, completed from the curriculum or from the run that goes on."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from simgen.core.errors import InputError, require_whole
from simgen.core.files.plugins import is_import_path
from simgen.curriculum.spec import Curriculum
from simgen.curriculum.teachers import DEFAULT_TEACHER
from simgen.generation.family import load_base_maps
from simgen.learn.config import resumed_preset
from simgen.learn.presets import LearnerPreset, default_preset_name, load_preset, without_server_url
from simgen.learn.runs import RunRecord
from simgen.sim.options import EnvOptions
from simgen.world.navigation import DEFAULT_BODY, Body


@dataclass(frozen=True)
class ResolvedCoevolveConfig:
    """The settings of a co-evolution run. `actions` are those of a stored run, which keeps them when it goes on."""

    curriculum: Curriculum
    teacher: str
    preset: LearnerPreset
    seed: int
    steps: int
    actions: str | None = None

    def __post_init__(self) -> None:
        require_whole("steps", self.steps, 1)
        require_whole("seed", self.seed, 0)
        EnvOptions.parse({**self.preset.environment, **self.options})

    @classmethod
    def of(
        cls,
        spec: Curriculum,
        teacher: str | None = None,
        steps: int | None = None,
        seed: int | None = None,
        learner: str | os.PathLike[str] | None = None,
        learner_model: str | None = None,
        earlier: tuple[Path, RunRecord] | None = None,
    ) -> Self:
        if earlier is None:
            preset = load_preset(learner or spec.learner or default_preset_name(spec.task), learner_model)
            budget = spec.steps or preset.steps if steps is None else steps
            return cls(spec, teacher or DEFAULT_TEACHER, preset, 0 if seed is None else seed, budget)
        folder, record = earlier
        if record.version < 3 or "curriculum" not in record.source:
            why = "it was trained on a pack. Use simgen train" if "worlds" in record.source else None
            raise InputError(
                f"{folder} cannot be resumed here, because {why or 'it kept no archive. Begin a new run'}."
            )
        if is_import_path(taught_by := str(record.source["teacher"])) and teacher is None:
            raise InputError(f"{folder} was taught by {taught_by}. To go on, name it again with --teacher.")
        own = spec.learner if record.learner.kind == "own" else None
        preset = resumed_preset(record, folder, learner or own, learner_model)
        budget = record.planned_steps or preset.steps if steps is None else steps
        seed = record.seed if seed is None else seed
        return cls(spec, teacher or taught_by, preset, seed, budget, record.interface.actions)

    @property
    def options(self) -> dict[str, Any]:
        """The environment's, which come before the preset's."""
        named = {name: value for name in ("task", "robot") if (value := getattr(self.curriculum, name))}
        if self.actions is not None:
            named["actions"] = self.actions
        return {**self.curriculum.environment, **named}

    @property
    def body(self) -> Body:
        robot = EnvOptions.parse({**self.preset.environment, **self.options}).robot
        return DEFAULT_BODY if robot is None else robot.body

    @property
    def source(self) -> dict[str, Any]:
        """What `run.json` says was trained on. Files go by name and bases by digest, so that a run may move."""
        data = self.curriculum.model_dump(mode="json", exclude={"steps", "learner"})
        for part in (data, *data["levels"], *data["space"]):
            part |= {key: Path(part[key]).name for key in ("family", "robot") if part.get(key)}
            if base := part.pop("base", None):
                part["base"] = load_base_maps(base).id
        return {"curriculum": data, "teacher": self.teacher}

    def require_same(self, record: RunRecord, source: dict[str, Any], folder: Path) -> None:
        """Refuse to go on with a run in another way than it began. Only its steps may change."""
        stored, asked = (
            {
                "seed": seed,
                **{key: value for key, value in given.items() if key != "curriculum"},
                **{f"the curriculum's {key}": value for key, value in given["curriculum"].items()},
                **{f"learner.{key}": value for key, value in preset.model_dump(mode="json", exclude={"steps"}).items()},
            }
            for seed, given, preset in (
                (record.seed, record.source, record.learner),
                (self.seed, source, without_server_url(self.preset)),
            )
        )
        for name, value in stored.items():
            if asked.get(name) != value:
                shown = "" if isinstance(value, list | dict) else f" ({value!r}, and not {asked.get(name)!r})"
                raise InputError(
                    f"{folder} differs in {name}{shown}. Resume with what it began with, or choose another --out."
                )
