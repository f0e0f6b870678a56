"""What the page can ask a worker process to do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from simgen.apps.studio.drafts import ApiMessage
from simgen.apps.studio.workspace import StudioWorkspace
from simgen.coder.config import CoderConfig
from simgen.core.errors import InputError
from simgen.core.parallel.progress import Progress
from simgen.llm.budget import BudgetTracker
from simgen.sim.robot import Robot
from simgen.skills.library import SkillLibrary, default_skill_folder, load_skills
from simgen.world.navigation import Body, Sampling


@dataclass(frozen=True)
class StudioConfig:
    """What was chosen when Studio was started. The page can change none of it."""

    workspace: StudioWorkspace
    robot: Robot
    sampling: Sampling
    coding: dict[str, Any]

    @classmethod
    def confined(
        cls, workspace: StudioWorkspace, robot: Robot, sampling: Sampling, coding: dict[str, Any]
    ) -> "StudioConfig":
        """With a coder that writes only in the workspace: skills that lie outside are used, and left as they are."""
        chosen = coding.copy()
        skills = coding.get("skills", True)
        if skills is True:
            chosen["skills"] = default_skill_folder(workspace.root)
        elif skills:
            chosen["skills"] = Path(skills).expanduser().absolute()
        terms = CoderConfig.from_options(robot.body, sampling, **chosen)
        tracker = terms.new_tracker()
        terms.require_models(tracker)
        if (cache := coding.get("cache")) is not None:
            chosen["cache"] = folder = Path(cache).expanduser().absolute()
            if not workspace.holds(folder):
                raise InputError(f"Studio writes only inside {workspace.root}. Choose a --cache in there.")
        if terms.skills is not None:
            chosen["learn"] = terms.learn and workspace.holds(terms.skills)
        return cls(workspace, robot, sampling, chosen)

    def robot_for(self, body: Body) -> Robot:
        """The one that was chosen, in worlds for its body. In any others, the default one at their size."""
        return self.robot if body == self.robot.body else Robot(body)

    def engage(self, body: Body) -> tuple[CoderConfig, BudgetTracker]:
        """Each job has the whole budget."""
        terms = CoderConfig.from_options(body, self.sampling, **self.coding)
        return terms, terms.new_tracker()

    def skills(self) -> SkillLibrary:
        """The library that Browse lists, and whose code the editor's programs can call."""
        folder = self.coding.get("skills")
        return load_skills(None if isinstance(folder, bool) else folder)


@dataclass(frozen=True)
class TaskContext:
    """`notes` grows by each message that the library logs."""

    setup: StudioConfig
    progress: Progress
    notes: list[str] = field(default_factory=list)


class StudioTask(ApiMessage, ABC):
    is_brief: ClassVar[bool] = False
    """Whether someone is waiting for it. It then gets the worker that has its imports and kernels ready."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def target(self) -> str:
        """What it writes to, which no other job may at the same time."""

    def check(self, workspace: StudioWorkspace) -> None:
        """Refuse at once what can be seen to be wrong."""

    @abstractmethod
    def run(self, context: TaskContext) -> None: ...
