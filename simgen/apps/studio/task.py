"""Studio's settings, and the base of the tasks that the page can ask a worker process to do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from simgen.apps.studio.drafts import ApiMessage
from simgen.apps.studio.workspace import StudioWorkspace
from simgen.coder.config import CoderConfig
from simgen.core.errors import InputError
from simgen.core.parallel.progress import Progress
from simgen.sim.robot import Robot
from simgen.skills.library import SkillLibrary, default_skill_folder, load_skills
from simgen.world.navigation import Body, Sampling


@dataclass(frozen=True)
class StudioConfig:
    """The settings with which Studio was started. The page can change none of them.

    `coder_options` are the keywords for `CoderConfig.from_options`.
    """

    workspace: StudioWorkspace
    robot: Robot
    sampling: Sampling
    coder_options: dict[str, Any]

    @classmethod
    def confined(
        cls, workspace: StudioWorkspace, robot: Robot, sampling: Sampling, coder_options: dict[str, Any]
    ) -> "StudioConfig":
        """The settings with a coder that writes only in the workspace. Skills outside it are used, and not changed."""
        options = coder_options.copy()
        skills = options.get("skills", True)
        if skills is True:
            options["skills"] = default_skill_folder(workspace.root)
        elif skills:
            options["skills"] = Path(skills).expanduser().absolute()
        coder = CoderConfig.from_options(robot.body, sampling, **options)
        coder.require_models(coder.new_tracker())
        if coder.cache is not None:
            if not workspace.holds(coder.cache):
                raise InputError(f"Studio writes only inside {workspace.root}. Choose a --cache in there.")
            options["cache"] = coder.cache
        if coder.skills is not None:
            options["learn"] = coder.learn and workspace.holds(coder.skills)
        return cls(workspace, robot, sampling, options)

    def robot_for(self, body: Body) -> Robot:
        """The chosen robot if it has this body, and otherwise the default robot with this body."""
        return self.robot if body == self.robot.body else Robot(body)

    def coder_config(self, body: Body) -> CoderConfig:
        return CoderConfig.from_options(body, self.sampling, **self.coder_options)

    def skills(self) -> SkillLibrary:
        """The library that Browse lists, and whose code the editor's programs can call."""
        folder = self.coder_options.get("skills")
        return load_skills(None if isinstance(folder, bool) else folder)


@dataclass(frozen=True)
class TaskContext:
    """The context of a running task. `notes` collects the warnings that the library logs."""

    config: StudioConfig
    progress: Progress
    notes: list[str] = field(default_factory=list)

    @property
    def workspace(self) -> StudioWorkspace:
        return self.config.workspace


class StudioTask(ApiMessage, ABC):
    """A piece of work that the page asks for, and that runs in a worker process. Its fields are stored with its job."""

    is_interactive: ClassVar[bool] = False
    """Whether someone is waiting for it. It then gets the worker that has its imports and kernels ready."""

    @property
    @abstractmethod
    def title(self) -> str:
        """Its name in the page's list of jobs."""

    @property
    @abstractmethod
    def target(self) -> str:
        """What it writes to. Only one job at a time may have the same target."""

    def check(self, workspace: StudioWorkspace) -> None:
        """Validate the task in the server, before a worker starts on it."""

    @abstractmethod
    def run(self, context: TaskContext) -> None:
        """Do the work, in the worker."""
