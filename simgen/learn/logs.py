"""A run's logs: a CSV file with a row for each round, the same metrics for TensorBoard, and its learning curves."""

import csv
import io
import logging
import math
import struct
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorboardX.proto import event_pb2, summary_pb2
from tensorboardX.record_writer import masked_crc32c

from simgen.core.files.writers import csv_text, write_file
from simgen.learn.runs import RunEvaluation, RunRecord, evaluated_rounds

TABLE = "progress.csv"
EVENTS = "tensorboard"

Row = Mapping[str, float | None]
"""The metrics of one round, by column."""
Curve = list[tuple[int, float]]
"""Points (steps, value), by rising steps."""

_EPISODE_MEANS = ("success", "spl", "reward", "length")
_EVALUATION_COLUMNS = (*_EPISODE_MEANS, "success_low", "success_high")
_UPDATE_COLUMNS = (
    "learning_rate",
    "policy_gradient_loss",
    "value_loss",
    "entropy_loss",
    "approx_kl",
    "clip_fraction",
    "explained_variance",
)
_TIME_COLUMNS = ("seconds", "steps_per_second")
_ROLLOUT_COLUMNS = ("level", "episodes", *_EVALUATION_COLUMNS, "eval_episodes", "level_success", "step_reward")
# The TensorBoard tags of the trainer's own columns. A learner's columns go under train/.
_TAGS = {name: f"time/{name}" for name in _TIME_COLUMNS} | {name: f"rollout/{name}" for name in _ROLLOUT_COLUMNS}
_COLUMNS = ("steps", *_TAGS, *_UPDATE_COLUMNS)

_log = logging.getLogger(__name__)


def evaluation_columns(evaluation: RunEvaluation) -> Row:
    return {"eval_episodes": evaluation.episodes, **{name: getattr(evaluation, name) for name in _EVALUATION_COLUMNS}}


class RunLogger:
    """The writer of a run's CSV file and TensorBoard events.

    Rows are added as the rounds end, so the logs may be ahead of the last checkpoint. A new logger therefore rewrites
    both, keeping the rows up to `steps`. A new run's folder moves after its first round, so each call takes `folder`.
    """

    def __init__(self, folder: Path, steps: int) -> None:
        self._events = Path(EVENTS, f"events.out.tfevents.{time.time_ns()}.simgen")
        self._columns: list[str] = list(_COLUMNS)
        self._refused: set[str] = set()
        rows = [row for row in read_rows(folder / TABLE) if (row["steps"] or 0) <= steps]
        self._write_table(folder, rows)
        (folder / EVENTS).mkdir(exist_ok=True)
        for earlier in (folder / EVENTS).glob("events.out.tfevents.*.simgen"):
            earlier.unlink()
        # On START, a TensorBoard that is already running forgets what it read from the earlier file.
        opening = [_event(file_version="brain.Event:2"), _event(session_log={"status": "START"})]
        (folder / self._events).write_bytes(b"".join([*opening, *map(_scalars_event, rows)]))

    def log(self, folder: Path, row: Row, learner_figures: Mapping[str, Any]) -> None:
        """Log a round. A learner's metric gets a column of its own when it first appears."""
        row = {**row, **self._learner_columns(learner_figures)}
        if row.keys() - self._columns:
            self._write_table(folder, [*read_rows(folder / TABLE), row])
        else:
            with (folder / TABLE).open("ab") as table:
                table.write(csv_text([_cells(row, self._columns)]).encode())
        with (folder / self._events).open("ab") as events:
            events.write(_scalars_event(row))

    def _write_table(self, folder: Path, rows: Sequence[Row]) -> None:
        names = [*self._columns, *(name for row in rows for name in row)]
        self._columns = list(dict.fromkeys(names))
        lines = [self._columns, *(_cells(row, self._columns) for row in rows)]
        write_file(folder / TABLE, csv_text(lines).encode())

    def _learner_columns(self, figures: Mapping[str, Any]) -> Row:
        columns = {}
        for name, value in figures.items():
            try:
                columns[_column_name(str(name))] = None if value is None else float(value)
            except (TypeError, ValueError, RuntimeError):
                if name not in self._refused:
                    _log.warning("The learner's figure %r is not logged: it must be one number, not %r.", name, value)
                self._refused.add(name)
        return columns


def read_rows(table: Path) -> Iterable[Row]:
    """The table's rows, with all built-in columns and the learner's own. A last line cut off by a kill is skipped."""
    text = table.read_text("utf-8-sig", errors="replace") if table.is_file() else ""
    whole_lines = text[: text.rfind("\n") + 1]
    for cells in csv.DictReader(io.StringIO(whole_lines)):
        row = {name: _parse_number(cell) for name, cell in cells.items() if name}
        if "eval_episodes" not in row:
            # In a table without evaluations these are means over the episodes that ended, which overstate the policy.
            row |= {f"ended_{name}": row.pop(name, None) for name in _EPISODE_MEANS}
        if row.get("steps") is not None:
            yield dict.fromkeys(_COLUMNS) | row


def learning_curves(record: RunRecord, rows: Iterable[Row]) -> dict[str, Curve]:
    """The `success`, `spl`, `reward` and `length` at each evaluation. The log's `rows` may be ahead of the record."""
    points: dict[str, dict[int, float]] = {name: {} for name in _EPISODE_MEANS}
    for each in evaluated_rounds(record.history):
        points["success"][each.steps] = each.success or 0.0
        points["spl"][each.steps] = each.spl or 0.0
    for row in rows:
        for name, values in points.items():
            value = row[name]
            if value is not None:
                values[int(row["steps"] or 0)] = value
    return {name: sorted(values.items()) for name, values in points.items()}


def _column_name(figure: str) -> str:
    """The name under which a learner's metric is written and read back. It never takes one of the trainer's columns."""
    if not figure or figure == "steps" or figure in _TAGS:
        return f"learner_{figure}"
    # Writing escapes a name that a spreadsheet would take for a formula.
    return next(csv.reader(io.StringIO(csv_text([[figure]]))))[0]


def _parse_number(cell: str | None) -> float | None:
    try:
        return float(cell or "")
    except ValueError:
        return None


def _finite_values(row: Row) -> dict[str, float]:
    return {name: float(value) for name, value in row.items() if value is not None and math.isfinite(value)}


def _cells(row: Row, columns: Sequence[str]) -> list[str]:
    values = _finite_values(row)
    cells = {name: f"{value:.0f}" if value.is_integer() else f"{value:.7g}" for name, value in values.items()}
    return [cells.get(name, "") for name in columns]


def _scalars_event(row: Row) -> bytes:
    values = _finite_values(row)
    steps = int(values.pop("steps"))
    scalars = [{"tag": _TAGS.get(name, f"train/{name}"), "simple_value": value} for name, value in values.items()]
    return _event(step=steps, summary=summary_pb2.Summary(value=scalars))


def _event(**fields: object) -> bytes:
    """One event, framed as a TFRecord. tensorboardX's own writer keeps a thread, and cannot append."""
    event = event_pb2.Event(wall_time=time.time(), **fields).SerializeToString()
    length = struct.pack("<Q", len(event))
    return b"".join(part + struct.pack("<I", masked_crc32c(part)) for part in (length, event))
