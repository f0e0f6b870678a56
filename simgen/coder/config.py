"""The settings of a coder. The command line's flags, the API's keywords and a job's record all come from them."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from simgen.core.errors import InputError, require_whole
from simgen.llm.budget import Budget, BudgetTracker
from simgen.world.navigation import DEFAULT_BODY, DEFAULT_SAMPLING, Body, Sampling

# The command line reads this module to print its help, so slow imports are deferred to where they are used.
if TYPE_CHECKING:
    from simgen.generation.family import BaseLike, BaseMaps
    from simgen.packs.record import JobSettings

OFFLINE = "offline"
"""The name of the rule-based coder."""
DEFAULT_ROUNDS = 3


def _flag(text: str, metavar: str | None = None, shown_default: str | bool = True) -> dict[str, Any]:
    """Return the metadata of a field that is also a flag of the command line."""
    return {"help": text, "metavar": metavar, "show_default": shown_default}


@dataclass(frozen=True)
class CoderConfig:
    """The settings of the write-check-repair loop.

    `simgen.generate` documents the fields in `CODER_KEYWORDS`, which users give by name. A field that has help text in
    its metadata is also a flag of the command line. Here `skills` is a folder, or None to use no skills.

    Attributes:
        body: The agent that worlds are checked for.
        sampling: How each world's episodes are sampled.
        bases: The imported maps that programs furnish, if they do not make their own ground.
    """

    model: str = field(
        default=OFFLINE, metadata=_flag("The coder: offline, which is rule-based, or PROVIDER:NAME.", "M")
    )
    _: KW_ONLY
    critic: str | None = field(default=None, metadata=_flag("A vision model, PROVIDER:NAME, to judge each world.", "M"))
    advisory: bool = field(default=False, metadata=_flag("Keep the worlds that the critic fails."))
    strict: bool = field(default=False, metadata=_flag("Reject a world that lacks part of its request."))
    rounds: int = field(default=DEFAULT_ROUNDS, metadata=_flag("The most attempts at one program.", "N"))
    tools: bool | None = field(
        default=None, metadata=_flag("Whether the model calls tools.", shown_default="if it can")
    )
    cache: Path | None = field(default=None, metadata=_flag("Keep replies here, and replay those it has.", "FOLDER"))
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
            raise InputError("`advisory=True` says how to treat a critic, and there is none. Name one with `critic=`.")
        if self.critic == OFFLINE:
            raise InputError("The critic must be a vision model, as PROVIDER:NAME. Leave it out to go without one.")
        if not self.uses_model:
            object.__setattr__(self, "skills", None)
        if self.bases is not None:
            # Skills, tools and suggested lines are all about building rooms.
            object.__setattr__(self, "skills", None)
            object.__setattr__(self, "tools", False)
            object.__setattr__(self, "suggestions", False)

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
        """Return the config for a user's keywords. `skills` is a folder, True for the default, or False for none."""
        from simgen.generation.family import load_base_maps
        from simgen.skills.library import default_skill_folder

        if skills is True:
            skill_folder = default_skill_folder()
        elif skills is False or skills is None:
            skill_folder = None
        else:
            skill_folder = _require_folder("skills", skills)
        return cls(
            body=body,
            sampling=sampling,
            bases=None if base is None else load_base_maps(base),
            skills=skill_folder,
            cache=None if cache is None else _require_folder("cache", cache),
            **options,
        )

    @property
    def uses_model(self) -> bool:
        """Whether a language model writes the programs."""
        return self.model != OFFLINE

    def new_tracker(self) -> BudgetTracker:
        """Return the budget tracker of one job, which has the whole budget."""
        return BudgetTracker(self.budget, self.cache)

    def require_models(self, tracker: BudgetTracker) -> None:
        """Raise for a wrong model name or a missing API key now, before any work is done."""
        from simgen.llm.client import ModelClient

        if self.uses_model:
            ModelClient(self.model, tracker)
        if self.critic is not None:
            ModelClient(self.critic, tracker)

    def job_settings(self, seed: int) -> "JobSettings":
        """Return the part of the config that a pack records, and that a resumed job has to keep. It holds no URL."""
        from simgen.llm.providers import public_name
        from simgen.packs.record import JobSettings

        return JobSettings(
            model=public_name(self.model) if self.uses_model else self.model,
            critic=public_name(self.critic) if self.critic else self.critic,
            advisory=self.advisory,
            seed=int(seed),
            body=self.body,
            sampling=self.sampling,
            base=self.bases.id if self.bases else None,
            strict=self.strict,
        )


CODER_KEYWORDS = tuple(each.name for each in fields(CoderConfig) if each.name not in ("body", "sampling", "bases"))
"""The keywords that every public function which uses a coder takes."""


def coder_keywords(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the coder's keywords, for `CoderConfig.from_options`, out of a public function's `locals()`."""
    return {name: arguments[name] for name in CODER_KEYWORDS}


def _require_folder(keyword: str, given: str | os.PathLike[str]) -> Path:
    path = Path(given).expanduser().absolute()
    existing = next(each for each in (path, *path.parents) if each.exists())
    if not existing.is_dir():
        raise InputError(f"`{keyword}=` takes a folder, and {existing} is a file. Choose another.")
    return path
