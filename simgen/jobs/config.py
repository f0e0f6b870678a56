"""The settings of a job."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from simgen.coder.config import CoderConfig
from simgen.core.errors import InputError, require_whole

DEFAULT_CONCURRENCY = 4


@dataclass(frozen=True, kw_only=True)
class JobConfig:
    """The settings of a generation or edit job. Each field but `coder` is a keyword of the API, and a flag.

    Attributes:
        out: The folder of the pack to write.
        coder: The coder's settings, with the body and the sampling that worlds are checked for.
        count: The number of worlds for each request that has no count of its own.
        seed: The seed from which each request's seed is derived.
        programs: The most programs that a model writes for one request. None derives it from the count.
        workers: The number of processes that build worlds. None starts as many as the job can keep busy.
        ray: The address of a Ray cluster to build on.
        concurrency: The number of requests that are worked on at once.
        force: Whether to replace an earlier pack.
        resume: Whether to continue an earlier job.
    """

    out: Path
    coder: CoderConfig = field(default_factory=CoderConfig)
    count: int = 1
    seed: int = 0
    programs: int | None = None
    workers: int | None = 1
    ray: str | None = None
    concurrency: int = DEFAULT_CONCURRENCY
    force: bool = False
    resume: bool = False

    def __post_init__(self) -> None:
        require_whole("count", self.count, 1)
        require_whole("seed", self.seed, 0)
        require_whole("concurrency", self.concurrency, 1)
        if self.programs is not None:
            require_whole("programs", self.programs, 1)
            if self.programs > 1 and not self.coder.uses_model:
                raise InputError("The offline coder writes one program. Leave out `programs=`, or name a `model=`.")

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any], coder: CoderConfig) -> Self:
        """Return the config for the `locals()` of an API function or a command, matching arguments by name."""
        given = {each.name: arguments[each.name] for each in fields(cls) if each.name in arguments}
        given["out"] = Path(given["out"])
        given["coder"] = coder
        return cls(**given)
