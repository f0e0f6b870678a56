"""The settings of a coder. The command line's flags, the API's keywords and a job's record all come from them."""

import os
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from simgen.core.errors import InputError, require_whole
from simgen.llm.budget import Budget, BudgetTracker
from simgen.world.navigation import DEFAULT_BODY, DEFAULT_SAMPLING, Body, Sampling

# The command line reads this module to print its help, so what is slow to import is imported where it is used.
if TYPE_CHECKING:
    from simgen.generation.family import BaseLike, BaseMaps
    from simgen.packs.record import JobSettings

OFFLINE = "offline"
"""The name of the rule-based coder."""


def _described(text: str, metavar: str | None = None, shown_default: str | bool = True) -> dict[str, Any]:
    """The metadata of a field that is also a flag of the command line."""
    return {"help": text, "metavar": metavar, "show_default": shown_default}


@dataclass(frozen=True)
class CoderConfig:
    """The settings of the write-check-repair loop. Each field with a description in its metadata is also a flag.

    `skills` is the folder of learned skills, or None to use none, and the coder adds to it if it may `learn`.
    Without `tool_checks`, the tool that runs a program says only whether it ran.
    Without `suggestions`, the plain loop tells a model what is wrong and never offers it a line of code.
    With `bases`, a program furnishes those imported maps.
    """

    model: str = field(
        default=OFFLINE, metadata=_described("The coder: offline, which is rule-based, or PROVIDER:NAME.", "M")
    )
    _: KW_ONLY
    critic: str | None = field(
        default=None, metadata=_described("A vision model, PROVIDER:NAME, to judge each world.", "M")
    )
    advisory: bool = field(default=False, metadata=_described("Keep the worlds that the critic fails."))
    strict: bool = field(default=False, metadata=_described("Reject a world that lacks part of its request."))
    rounds: int = field(default=3, metadata=_described("The most attempts at one program.", "N"))
    tools: bool | None = field(
        default=None, metadata=_described("Whether the model calls tools.", shown_default="if it can")
    )
    cache: Path | None = field(
        default=None, metadata=_described("Keep replies here, and replay those it has.", "FOLDER")
    )
    budget: Budget | None = None
    skills: Path | None = None
    learn: bool = True
    tool_checks: bool = True
    suggestions: bool = True
    body: Body = DEFAULT_BODY
    sampling: Sampling = DEFAULT_SAMPLING
    bases: "BaseMaps | None" = None

    def __post_init__(self) -> None:
        require_whole("rounds", self.rounds, 1)
        if self.advisory and self.critic is None:
            raise InputError("--advisory says how to treat a critic, and there is none. Name one with --critic.")
        if self.critic == OFFLINE:
            raise InputError("The critic must be a vision model, as PROVIDER:NAME. Leave it out to go without one.")
        if not self.uses_model:
            object.__setattr__(self, "skills", None)
        if self.bases is not None:
            # Skills, tools and suggested lines are all about building rooms.
            for name, value in (("skills", None), ("tools", False), ("suggestions", False)):
                object.__setattr__(self, name, value)

    @classmethod
    def from_options(
        cls,
        body: Body = DEFAULT_BODY,
        sampling: Sampling = DEFAULT_SAMPLING,
        base: "BaseLike | None" = None,
        *,
        skills: bool | str | os.PathLike[str] | None = True,
        cache: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> Self:
        """The config for a user's keywords. `skills` is a folder, True for the usual one, or False for none."""
        from simgen.generation.family import load_base_maps
        from simgen.skills.library import default_skill_folder

        if skills is True:
            skill_folder = default_skill_folder()
        elif skills is False or skills is None:
            skill_folder = None
        else:
            skill_folder = _folder("--skills", skills)
        return cls(
            body=body,
            sampling=sampling,
            bases=None if base is None else load_base_maps(base),
            skills=skill_folder,
            cache=None if cache is None else _folder("--cache", cache),
            **options,
        )

    @property
    def uses_model(self) -> bool:
        """Whether a language model writes the programs."""
        return self.model != OFFLINE

    def new_tracker(self) -> BudgetTracker:
        """The account of one job, with the whole budget."""
        return BudgetTracker(self.budget, self.cache)

    def require_models(self, tracker: BudgetTracker) -> None:
        """Raise now for a wrong name or a missing key, and not in the middle of the work."""
        from simgen.llm.client import ModelClient

        if self.uses_model:
            ModelClient(self.model, tracker)
        if self.critic is not None:
            ModelClient(self.critic, tracker)

    def job_settings(self, seed: int) -> "JobSettings":
        """The part of the config that a pack records, and that a resumed job has to keep. It holds no URL."""
        from simgen.llm.providers import public_name
        from simgen.packs.record import JobSettings

        values: dict[str, Any] = vars(self) | {
            "model": public_name(self.model) if self.uses_model else self.model,
            "critic": self.critic and public_name(self.critic),
            "seed": int(seed),
            "base": self.bases.id if self.bases else None,
        }
        return JobSettings(**{each.name: values[each.name] for each in fields(JobSettings)})


def _folder(option: str, given: str | os.PathLike[str]) -> Path:
    path = Path(given).expanduser().absolute()
    existing = next(each for each in (path, *path.parents) if each.exists())
    if not existing.is_dir():
        raise InputError(f"{option} takes a folder, and {existing} is a file. Choose another.")
    return path
