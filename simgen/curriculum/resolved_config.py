"""A `CoevolveConfig` with every unset field filled in, from the curriculum or from the run that is resumed."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from simgen.coder.config import CoderConfig
from simgen.core.errors import InputError
from simgen.core.files.journal import require_same_settings
from simgen.core.files.plugins import is_import_path
from simgen.curriculum.spec import Curriculum
from simgen.curriculum.teachers import DEFAULT_TEACHER
from simgen.generation.family import load_base_maps
from simgen.learn.config import CoevolveConfig
from simgen.learn.presets import (
    LearnerPreset,
    comparable_settings,
    default_preset_name,
    load_preset,
    without_server_url,
)
from simgen.learn.resolved_config import ResolvedTrainConfig, resumed_preset
from simgen.learn.runs import StoredRun
from simgen.sim.options import EnvOptions
from simgen.world.navigation import DEFAULT_BODY, Body, Sampling


@dataclass(frozen=True)
class ResolvedCoevolveConfig:
    """Everything that determines a co-evolution run. `actions` fixes the kind of actions to that of a stored run."""

    curriculum: Curriculum
    teacher: str
    preset: LearnerPreset
    seed: int
    steps: int
    coder: CoderConfig = field(default_factory=CoderConfig)
    actions: str | None = None

    def __post_init__(self) -> None:
        # Raise now for a bad option of the environment.
        self._parse_env_options()

    @property
    def env_options(self) -> dict[str, Any]:
        """The environment options that override the preset's."""
        named = {"task": self.curriculum.task, "robot": self.curriculum.robot, "actions": self.actions}
        return self.curriculum.environment | {name: value for name, value in named.items() if value}

    @property
    def body(self) -> Body:
        """The body that worlds are checked for."""
        robot = self._parse_env_options().robot
        return DEFAULT_BODY if robot is None else robot.body

    @property
    def world_coder(self) -> CoderConfig:
        """The coder's config, for this run's body and number of episodes."""
        return replace(self.coder, body=self.body, sampling=Sampling(self.curriculum.episodes))

    @property
    def source(self) -> dict[str, Any]:
        """The curriculum and teacher as a run stores them. Files go by name and bases by digest, so a run may move."""
        data = self.curriculum.model_dump(mode="json", exclude={"steps", "learner"})
        for part in (data, *data["levels"], *data["space"]):
            part |= {key: Path(part[key]).name for key in ("family", "robot") if part.get(key)}
            if base := part.pop("base", None):
                part["base"] = load_base_maps(base).id
        return {"curriculum": data, "teacher": self.teacher}

    @property
    def models(self) -> dict[str, str | None]:
        """The names of the coder's model and of its critic, as a run stores them."""
        settings = self.coder.job_settings(self.seed)
        return {"model": settings.model, "critic": settings.critic}

    @property
    def training(self) -> ResolvedTrainConfig:
        """The part that a `Trainer` needs, and stores in `run.json`."""
        return ResolvedTrainConfig(
            preset=self.preset,
            seed=self.seed,
            steps=self.steps,
            minutes=None,
            env_options=self.env_options,
            source=self.source | self.models,
        )

    def require_same_as(self, run: StoredRun) -> None:
        """Raise if these settings differ from the stored run's. Only the step budget may change."""
        stored = _settings(run.record.seed, run.record.source, run.record.learner)
        asked = _settings(self.seed, self.training.source, without_server_url(self.preset))
        require_same_settings(stored, asked, run.folder)

    def _parse_env_options(self) -> EnvOptions:
        return EnvOptions.parse({**self.preset.environment, **self.env_options})


def resolve_new_run(curriculum: Curriculum, config: CoevolveConfig, coder: CoderConfig) -> ResolvedCoevolveConfig:
    """Fill in the config's unset fields from the curriculum, and then from the learner's preset."""
    learner = config.learner or curriculum.learner or default_preset_name(curriculum.task)
    preset = load_preset(learner, config.learner_model)
    return ResolvedCoevolveConfig(
        curriculum=curriculum,
        teacher=config.teacher or DEFAULT_TEACHER,
        preset=preset,
        seed=config.seed or 0,
        steps=config.steps or curriculum.steps or preset.steps,
        coder=coder,
    )


def resolve_resumed_run(
    curriculum: Curriculum, config: CoevolveConfig, coder: CoderConfig, run: StoredRun
) -> ResolvedCoevolveConfig:
    """Fill in the config's unset fields from a stored run. Code that only the run names is never imported."""
    record = run.record
    if "worlds" in record.source:
        raise InputError(f"{run.folder} cannot be resumed here, because it was trained on a pack. Use simgen train.")
    if record.version < 3 or "curriculum" not in record.source:
        raise InputError(f"{run.folder} cannot be resumed here, because it kept no archive. Begin a new run.")
    stored_teacher = str(record.source["teacher"])
    if config.teacher is None and is_import_path(stored_teacher):
        raise InputError(f"{run.folder} was taught by {stored_teacher}. To go on, name it again with `teacher=`.")
    learner = config.learner
    if learner is None and record.learner.kind == "own":
        learner = curriculum.learner
    preset = resumed_preset(run, learner, config.learner_model)
    return ResolvedCoevolveConfig(
        curriculum=curriculum,
        teacher=config.teacher or stored_teacher,
        preset=preset,
        seed=record.seed if config.seed is None else config.seed,
        steps=config.steps or record.planned_steps or preset.steps,
        coder=coder,
        actions=record.interface.actions,
    )


def _settings(seed: int, source: dict[str, Any], preset: LearnerPreset) -> dict[str, Any]:
    return {
        "seed": seed,
        **{key: value for key, value in source.items() if key != "curriculum"},
        **{f"the curriculum's {key}": value for key, value in source["curriculum"].items()},
        **comparable_settings(preset),
    }
