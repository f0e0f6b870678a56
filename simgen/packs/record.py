"""What a pack records of the job that made it. All of that lies in one folder, which the worlds do not need."""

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

KIND, VERSION = "job", 1
FOLDER, HEAD = "job", "job.json"
TRANSCRIPT, IMAGE, REJECTED = "transcript.jsonl", "image.png", "rejected.py"
REPLIES = "replies.jsonl"
OVERLAY = "overlay.png"

Status = Literal["done", "failed", "unfinished"]


@dataclass(frozen=True)
class Spending:
    """The calls to one model for one `purpose`: "coder", "expectations", "critic" or "skill".

    Those that were `cached` cost nothing.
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
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class RequestOutcome:
    """What came of one request for `count` worlds: the ids of its `worlds`, or the `cause` of its failure.

    `folder`, within the pack, has its transcript, its picture and its rejected program.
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
    """What every world of a job has in common, and so what a resumed job has to keep."""

    model: str
    critic: str | None
    advisory: bool
    seed: int
    body: Body
    sampling: Sampling
    base: str | None = None
    strict: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class JobRecord:
    """The `settings` of the job that made a pack, the `outcomes` of its requests and its `spending` on models."""

    id: str
    settings: JobSettings
    outcomes: tuple[RequestOutcome, ...] = ()
    spending: tuple[Spending, ...] = ()
    format: str = f"simgen-{KIND}"
    version: int = VERSION

    @property
    def tokens(self) -> int:
        return sum(each.tokens for each in self.spending)


def sum_spending(spending: Iterable[Spending]) -> tuple[Spending, ...]:
    """One entry for each model and purpose, with cached calls apart."""
    totals: dict[tuple[str, str, bool], Spending] = {}
    for each in spending:
        key = each.purpose, each.model, each.cached
        if (before := totals.get(key)) is not None:
            each = replace(
                each,
                calls=before.calls + each.calls,
                input_tokens=before.input_tokens + each.input_tokens,
                output_tokens=before.output_tokens + each.output_tokens,
                seconds=round(before.seconds + each.seconds, 3),
            )
        totals[key] = each
    return tuple(totals[key] for key in sorted(totals))


def read_job_record(pack: Path) -> JobRecord | None:
    path = pack / FOLDER / HEAD
    return read_versioned(require_inside(pack, path), KIND, VERSION, JobRecord) if path.is_file() else None


def write_job_record(pack: Path, record: JobRecord) -> None:
    (pack / FOLDER).mkdir(exist_ok=True)
    # A pack that is shared through git then goes without the input pictures and the calls to models.
    write_file(pack / FOLDER / ".gitignore", f"{IMAGE}\n{OVERLAY}\n{TRANSCRIPT}\n{REPLIES}\n".encode())
    write_json(pack / FOLDER / HEAD, with_checksum(to_data(record)))
