"""What a pack records of the job that made it. It is all in the folder `job`, which the worlds do not need."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from simgen.core.files.checksums import with_checksum
from simgen.core.files.readers import read_versioned, to_data
from simgen.core.files.writers import write_file, write_json
from simgen.packs.format import require_inside
from simgen.world.navigation import Body, Sampling

KIND = "job"
VERSION = 1
FOLDER = "job"
HEAD = "job.json"

# The files in each request's own folder.
TRANSCRIPT = "transcript.jsonl"
REPLIES = "replies.jsonl"
IMAGE = "image.png"
OVERLAY = "overlay.png"
REJECTED = "rejected.py"

Status = Literal["done", "failed", "unfinished"]


@dataclass(frozen=True)
class Spending:
    """The calls that a job made to one model for one purpose.

    Attributes:
        model: The model's name.
        purpose: What the calls were for, such as "coder", "expectations", "critic" or "skill".
        cached: Whether the replies came from the cache, and so cost nothing.
        calls: The number of calls.
        input_tokens: The tokens that the model read.
        output_tokens: The tokens that it wrote.
        seconds: The time that the calls took.

    Example:
        >>> import simgen
        >>> simgen.Spending("openai:NAME", "coder", False, 2, input_tokens=900, output_tokens=100, seconds=3.5).tokens
        1000
    """

    model: str
    purpose: str
    cached: bool
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float

    @property
    def tokens(self) -> int:
        """The input and output tokens together."""
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class RequestOutcome:
    """The outcome of one request of a job.

    Attributes:
        id: Its id in the list of requests, or else its number from 1.
        request: Its text.
        seed: Its seed.
        count: The number of worlds that it asked for.
        status: "done", "failed", or "unfinished" if the job ended before it did.
        worlds: The ids of its worlds in the pack.
        programs: The number of programs that gave those worlds.
        rounds: The number of programs that the coder wrote for it, rejected ones included.
        tokens: The tokens that it used.
        seconds: The time that it took.
        cause: Why it failed, if it did.
        folder: Its folder within the pack, which has its transcript, its picture and its rejected program.

    Example:
        >>> import simgen
        >>> (outcome,) = simgen.generate("a 6 by 6 m yard with a crate", "yard").job.outcomes
        >>> outcome.status, outcome.worlds
        ('done', ('0000',))
    """

    id: str
    request: str
    seed: int
    count: int
    status: Status
    worlds: tuple[str, ...]
    programs: int
    rounds: int
    tokens: int
    seconds: float
    cause: str | None
    folder: Annotated[str, Field(pattern=r"^job/[0-9a-f]{12}$")]


@dataclass(frozen=True)
class JobSettings:
    """The settings that every world of a job has in common, and that a resumed job must therefore keep."""

    model: str
    critic: str | None
    advisory: bool
    seed: int
    body: Body
    sampling: Sampling
    base: str | None = None
    # The `repr` goes into the digest that an edited pack stores, so a later field must stay out of it.
    strict: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class JobRecord:
    """The record of the job that made a pack, as `job/job.json` stores it. It holds no key and no URL.

    Attributes:
        id: A random name for the job, which it keeps when it is resumed.
        settings: Its `model`, `critic`, `advisory`, `strict`, `seed`, `body`, `sampling` and the digest of its `base`.
        outcomes: The outcome of each request.
        spending: Its calls to models, by model and purpose.
        format: The name of the stored format.
        version: The version of that format.

    Example:
        >>> import simgen
        >>> job = simgen.generate("a 6 by 6 m yard with a crate", "yard").job
        >>> job.settings.model, job.tokens
        ('offline', 0)
    """

    id: str
    settings: JobSettings
    outcomes: tuple[RequestOutcome, ...] = ()
    spending: tuple[Spending, ...] = ()
    format: str = f"simgen-{KIND}"
    version: int = VERSION

    @property
    def tokens(self) -> int:
        """The tokens of all its calls."""
        return sum(each.tokens for each in self.spending)


def sum_spending(spending: Iterable[Spending]) -> tuple[Spending, ...]:
    """Return one total for each purpose and model, with cached calls totalled separately."""
    totals: dict[tuple[str, str, bool], Spending] = {}
    for each in spending:
        key = (each.purpose, each.model, each.cached)
        before = totals.get(key)
        if before is None:
            totals[key] = each
        else:
            totals[key] = replace(
                before,
                calls=before.calls + each.calls,
                input_tokens=before.input_tokens + each.input_tokens,
                output_tokens=before.output_tokens + each.output_tokens,
                seconds=round(before.seconds + each.seconds, 3),
            )
    return tuple(totals[key] for key in sorted(totals))


def read_job_record(pack: Path) -> JobRecord | None:
    path = pack / FOLDER / HEAD
    return read_versioned(require_inside(pack, path), KIND, VERSION, JobRecord) if path.is_file() else None


def write_job_record(pack: Path, record: JobRecord) -> None:
    (pack / FOLDER).mkdir(exist_ok=True)
    # A pack that is shared through git then goes without the input pictures and the calls to models.
    write_file(pack / FOLDER / ".gitignore", f"{IMAGE}\n{OVERLAY}\n{TRANSCRIPT}\n{REPLIES}\n".encode())
    write_json(pack / FOLDER / HEAD, with_checksum(to_data(record)))
