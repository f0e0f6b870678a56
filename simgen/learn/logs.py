"""A run's logs: a CSV file with a row for each round, and the same figures for TensorBoard.

A run's learning curves, from its record and its log.
"""

import csv
import io
import logging
import math
import struct
import time
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from tensorboardX.proto import event_pb2, summary_pb2
from tensorboardX.record_writer import masked_crc32c

from simgen.core.files.writers import csv_text, write_file
from simgen.learn.runs import RunEvaluation, RunRecord, TrainingRound

TABLE, EVENTS = "progress.csv", "tensorboard"

Row = Mapping[str, float | None]

_EPISODE_MEANS = ("success", "spl", "reward", "length")
_OF_EVALUATIONS = (*_EPISODE_MEANS, "success_low", "success_high")
_OF_UPDATES = (
    "learning_rate",
    "policy_gradient_loss",
    "value_loss",
    "entropy_loss",
    "approx_kl",
    "clip_fraction",
    "explained_variance",
)
_RUN_TAGS = {
    **{name: f"time/{name}" for name in ("seconds", "steps_per_second")},
    **{name: f"rollout/{name}" for name in ("level", "episodes", *_OF_EVALUATIONS)},
    **{name: f"rollout/{name}" for name in ("eval_episodes", "level_success", "step_reward")},
}
_COLUMNS = ("steps", *_RUN_TAGS, *_OF_UPDATES)

_log = logging.getLogger(__name__)


def evaluation_columns(evaluation: RunEvaluation) -> Row:
    return {"eval_episodes": evaluation.episodes, **{name: getattr(evaluation, name) for name in _OF_EVALUATIONS}}


class RunLogger:
    """The writer of a run's CSV file and TensorBoard events.

    Rows are added as the rounds end, so the logs may be ahead of the last checkpoint.
    """

    def __init__(self) -> None:
        self._events = Path(EVENTS, f"events.out.tfevents.{time.time_ns()}.simgen")
        self._columns: list[str] = list(_COLUMNS)
        self._refused: set[str] = set()

    def begin(self, folder: Path, steps: int) -> None:
        """Write both logs afresh, with whatever rows the table has up to `steps`."""
        rows = [row for row in read_rows(folder / TABLE) if (row["steps"] or 0) <= steps]
        self._write_table(folder, rows)
        (folder / EVENTS).mkdir(exist_ok=True)
        for earlier in (folder / EVENTS).glob("events.out.tfevents.*.simgen"):
            earlier.unlink()
        # On START, a TensorBoard that is already running forgets what it read from the earlier file.
        opening = [_record(file_version="brain.Event:2"), _record(session_log={"status": "START"})]
        (folder / self._events).write_bytes(b"".join([*opening, *map(_scalars, rows)]))

    def add(self, folder: Path, row: Row, learner_figures: Mapping[str, Any]) -> None:
        """Log a round. A learner's figure gets a column of its own when it first appears."""
        row = {**row, **self._learner_columns(learner_figures)}
        if row.keys() - self._columns:
            self._write_table(folder, [*read_rows(folder / TABLE), row])
        else:
            with (folder / TABLE).open("ab") as table:
                table.write(csv_text([_cells(row, self._columns)]).encode())
        with (folder / self._events).open("ab") as events:
            events.write(_scalars(row))

    def _write_table(self, folder: Path, rows: Sequence[Row]) -> None:
        names = [*self._columns, *(name for row in rows for name in row)]
        self._columns = list(dict.fromkeys(names))
        write_file(folder / TABLE, csv_text([self._columns, *(_cells(row, self._columns) for row in rows)]).encode())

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
    """The whole rows, each with all the built-in columns and the learner's own. A kill may have cut the last short."""
    text = table.read_text("utf-8-sig", errors="replace") if table.is_file() else ""
    for cells in csv.DictReader(io.StringIO(text[: text.rfind("\n") + 1])):
        row = {name: _number(cell) for name, cell in cells.items() if name}
        if "eval_episodes" not in row:
            # In a table without evaluations these are means over the episodes that ended, which flatter the policy.
            row |= {f"ended_{name}": row.pop(name, None) for name in _EPISODE_MEANS}
        if row.get("steps") is not None:
            yield dict.fromkeys(_COLUMNS) | row


def _column_name(figure: str) -> str:
    """The name under which a learner's figure is written and read back. It never takes the place of the run's own."""
    if not figure or figure == "steps" or figure in _RUN_TAGS:
        return f"learner_{figure}"
    return next(csv.reader(io.StringIO(csv_text([[figure]]))))[0]


def _number(cell: str | None) -> float | None:
    try:
        return float(cell or "")
    except ValueError:
        return None


def _known(row: Row) -> dict[str, float]:
    return {name: float(value) for name, value in row.items() if value is not None and math.isfinite(value)}


def _cells(row: Row, columns: Sequence[str]) -> list[str]:
    cells = {name: f"{value:.0f}" if value.is_integer() else f"{value:.7g}" for name, value in _known(row).items()}
    return [cells.get(name, "") for name in columns]


def _scalars(row: Row) -> bytes:
    known = _known(row)
    steps = int(known.pop("steps"))
    values = [{"tag": _RUN_TAGS.get(name, f"train/{name}"), "simple_value": value} for name, value in known.items()]
    return _record(step=steps, summary=summary_pb2.Summary(value=values))


def _record(**fields: object) -> bytes:
    """One event, framed as a TFRecord. tensorboardX's own writer keeps a thread, and cannot append."""
    event = event_pb2.Event(wall_time=time.time(), **fields).SerializeToString()
    parts = struct.pack("<Q", len(event)), event
    return b"".join(part + struct.pack("<I", masked_crc32c(part)) for part in parts)


Curve = list[tuple[int, float]]
"""Points (steps, value), by rising steps."""


def learning_curves(record: RunRecord, rows: Iterable[Row]) -> dict[str, Curve]:
    """The `success`, `spl`, `reward` and `length` at each evaluation. The log's `rows` may be ahead of the record."""
    points: dict[str, dict[int, float]] = {"success": {}, "spl": {}, "reward": {}, "length": {}}
    for each in evaluated_rounds(record.history):
        points["success"][each.steps] = each.success or 0.0
        points["spl"][each.steps] = each.spl or 0.0
    for row in rows:
        for name, values in points.items():
            if (value := row[name]) is not None:
                values[int(row["steps"] or 0)] = value
    return {name: sorted(values.items()) for name, values in points.items()}


def evaluated_rounds(rounds: Iterable[TrainingRound]) -> list[TrainingRound]:
    """The rounds that have a success rate.

    A run stored without evaluations credits each episode to the round in which it started. After the first round
    whose episodes have not all ended, only rounds with no time-out have a rate, so those are left out.
    """
    return list(takewhile(lambda each: each.success is not None, (each for each in rounds if each.episodes)))


def rounds_to_resume(rounds: Iterable[TrainingRound]) -> list[TrainingRound]:
    """The rounds of a run that goes on. Its unfinished episodes will never end, so no round waits for them."""
    rounds = list(rounds)
    scored = set(evaluated_rounds(rounds))
    return [
        each if each in scored else TrainingRound(each.steps, each.seconds, 0, None, None, each.level)
        for each in rounds
    ]
