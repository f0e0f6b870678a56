"""The tasks of the Train screen, and the options that the page offers for them."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt

from simgen.apps.studio.task import StudioTask, TaskContext
from simgen.apps.studio.workspace import StudioWorkspace
from simgen.core.errors import InputError, unknown
from simgen.core.files.library import listing
from simgen.core.parallel.pool import default_workers
from simgen.curriculum.loop import coevolve
from simgen.curriculum.teachers import DEFAULT_TEACHER, TEACHERS
from simgen.learn import runs
from simgen.learn.presets import CustomPreset
from simgen.learn.trainer import train
from simgen.packs.pack import Pack
from simgen.sim.robot import Robot


def choices() -> dict[str, list[str]]:
    """The names that the page may choose from. A path or a `module:Class` would let the page run code."""
    return {
        "learners": sorted(listing("agents/learners", ".yaml")),
        "curricula": sorted(listing("curricula", ".yaml")),
        "teachers": sorted(TEACHERS),
    }


def _require_among(kind: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        raise InputError(unknown(kind, name, known))


class _TrainingTask(StudioTask):
    """A task that trains the run `runs/NAME`."""

    name: str
    learner: str | None = None
    steps: Annotated[int, Field(ge=1, le=10**12)] | None = None
    seed: NonNegativeInt = 0
    resume: bool = False

    @property
    def target(self) -> str:
        return f"runs/{self.name}"

    def check(self, workspace: StudioWorkspace) -> None:
        workspace.destination("runs", self.name, is_new=not self.resume)
        _require_among("learner", self.learner, choices()["learners"])

    def _arguments(self, context: TaskContext) -> dict[str, Any]:
        out = context.workspace.destination("runs", self.name, is_new=not self.resume)
        chosen = self.model_dump(include={"learner", "steps", "seed", "resume"})
        if self.resume and (out / runs.HEAD).is_file():
            chosen |= self._from_record(runs.read_record(out))
        return {"out": out, "progress": context.progress, **chosen}

    def _from_record(self, record: runs.RunRecord) -> dict[str, None]:
        """The arguments that a resumed run takes from its own record, which the command line may have changed."""
        names = ["seed"]
        # A learner that is the user's own code must be named again.
        if not isinstance(record.learner, CustomPreset):
            names.append("learner")
        if self.steps is not None and record.history and self.steps <= record.history[-1].steps:
            names.append("steps")
        return dict.fromkeys(names)


class TrainTask(_TrainingTask):
    """A task that trains a policy on a pack."""

    kind: Literal["train"]
    pack: str

    @property
    def title(self) -> str:
        return f"Train {self.target} on {self.pack}"

    def check(self, workspace: StudioWorkspace) -> None:
        super().check(workspace)
        workspace.pack(self.pack)

    def run(self, context: TaskContext) -> None:
        pack = Pack(context.workspace.pack(self.pack))
        robot = context.config.robot_for(pack.body)
        # A learner may name a robot of its own.
        is_default = robot == Robot(pack.body)
        train(pack, robot=None if self.resume or is_default else robot, **self._arguments(context))


class CoevolveTask(_TrainingTask):
    """A task that trains a policy on the worlds that a teacher chooses."""

    kind: Literal["coevolve"]
    curriculum: str
    teacher: str = DEFAULT_TEACHER

    @property
    def title(self) -> str:
        return f"Co-evolve {self.target} on {self.curriculum}"

    def check(self, workspace: StudioWorkspace) -> None:
        super().check(workspace)
        _require_among("curriculum", self.curriculum, choices()["curricula"])
        _require_among("teacher", self.teacher, TEACHERS)

    def run(self, context: TaskContext) -> None:
        options: dict[str, Any] = {**self._arguments(context), **context.config.coder_options}
        coevolve(self.curriculum, teacher=self.teacher, workers=default_workers(), **options)
