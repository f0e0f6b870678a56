"""A run's logs: a CSV file with a row for each round, and the same figures for TensorBoard."""

import csv
import io
import math
import struct
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from tensorboardX.proto import event_pb2, summary_pb2
from tensorboardX.record_writer import masked_crc32c

from simgen.files.writing import write_file
from simgen.learn.watching import Outcome

TABLE, EVENTS = "progress.csv", "tensorboard"

Row = Mapping[str, float | None]

_OF_EPISODES = ("success", "spl", "reward", "length")
_OF_UPDATES = (
    "learning_rate",
    "policy_gradient_loss",
    "value_loss",
    "entropy_loss",
    "approx_kl",
    "clip_fraction",
    "explained_variance",
)
_TAGS = {
    **{name: f"time/{name}" for name in ("seconds", "steps_per_second")},
    **{name: f"rollout/{name}" for name in ("level", "episodes", *_OF_EPISODES)},
    **{name: f"train/{name}" for name in _OF_UPDATES},
}
_COLUMNS = ("steps", *_TAGS)


def round_figures(played: Sequence[Outcome], update: Mapping[str, float]) -> Row:
    """The means over the episodes that ended in a round, and what the learner recorded of its update."""
    means = {name: fmean(getattr(each, name) for each in played) for name in _OF_EPISODES if played}
    return {"episodes": len(played), **means, **{name: update.get(name) for name in _OF_UPDATES}}


class Logs:
    """Rows are added as the rounds end, so the logs may be ahead of the last checkpoint."""

    def __init__(self) -> None:
        self._events = Path(EVENTS, f"events.out.tfevents.{time.time_ns()}.simgen")

    def begin(self, folder: Path, steps: int) -> None:
        """Write both logs afresh, with whatever rows the table has up to `steps`."""
        rows = [row for row in read_rows(folder / TABLE) if (row["steps"] or 0) <= steps]
        write_file(folder / TABLE, (",".join(_COLUMNS) + "\n" + "".join(map(_line, rows))).encode())
        (folder / EVENTS).mkdir(exist_ok=True)
        for earlier in (folder / EVENTS).glob("events.out.tfevents.*.simgen"):
            earlier.unlink()
        # On START, a TensorBoard that is already running forgets what it read from the earlier file.
        opening = [_record(file_version="brain.Event:2"), _record(session_log={"status": "START"})]
        (folder / self._events).write_bytes(b"".join([*opening, *map(_scalars, rows)]))

    def add(self, folder: Path, row: Row) -> None:
        for name, content in ((Path(TABLE), _line(row).encode()), (self._events, _scalars(row))):
            with (folder / name).open("ab") as file:
                file.write(content)


def read_rows(table: Path) -> Iterable[Row]:
    """The whole rows. A kill may have cut the last one short."""
    text = table.read_text("utf-8-sig", errors="replace") if table.is_file() else ""
    for cells in csv.DictReader(io.StringIO(text[: text.rfind("\n") + 1])):
        try:
            yield {name: float(cells[name]) if cells[name] else None for name in _COLUMNS}
        except (KeyError, ValueError):
            continue


def _known(row: Row) -> dict[str, float]:
    return {name: float(value) for name, value in row.items() if value is not None and math.isfinite(value)}


def _line(row: Row) -> str:
    cells = {name: f"{value:.0f}" if value.is_integer() else f"{value:.7g}" for name, value in _known(row).items()}
    return ",".join(cells.get(name, "") for name in _COLUMNS) + "\n"


def _scalars(row: Row) -> bytes:
    known = _known(row)
    values = [{"tag": tag, "simple_value": known[name]} for name, tag in _TAGS.items() if name in known]
    return _record(step=int(known.get("steps", 0)), summary=summary_pb2.Summary(value=values))


def _record(**fields: object) -> bytes:
    """One event, framed as a TFRecord. tensorboardX's own writer keeps a thread, and cannot append."""
    event = event_pb2.Event(wall_time=time.time(), **fields).SerializeToString()
    parts = struct.pack("<Q", len(event)), event
    return b"".join(part + struct.pack("<I", masked_crc32c(part)) for part in parts)
