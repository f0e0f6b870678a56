"""The state of runs for the Train screen, read from disk, whichever process is training them."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar, cast

from simgen.apps.studio.drafts import WorldRef, open_pack
from simgen.apps.studio.workspace import StudioWorkspace
from simgen.core.errors import InputError
from simgen.core.files.checksums import FileStamp, file_stamp
from simgen.core.files.locks import is_locked
from simgen.curriculum import journal
from simgen.curriculum.orders import Order, describe_changes, describe_reason, source_names
from simgen.learn import logs, runs
from simgen.learn.logs import Curve, learning_curves
from simgen.learn.monitor import Outcome

_MAX_CHART_POINTS = 300
_NEWEST_WORLDS_SHOWN = 8
_POOLED_EPISODES = 100

_T = TypeVar("_T")
_last_read: dict[Path, tuple[FileStamp, object]] = {}
"""For each file, its stamp when it was last read, and what was read."""


def run_list(workspace: StudioWorkspace) -> list[dict[str, Any]]:
    """A summary of each run. The latest to have trained comes first."""
    folders = workspace.contents().runs
    names = sorted(folders, key=lambda name: file_stamp(folders[name] / logs.TABLE), reverse=True)
    return [{"name": name, **_summary(folders[name])} for name in names]


def run_details(workspace: StudioWorkspace, name: str) -> dict[str, Any]:
    """All that the page shows of one run: its summary, its curves, where it trained, and any archive."""
    folder = workspace.run(name)
    record = _read_record(folder)
    summary = _summary(folder)
    # The log of a run that was killed goes on beyond the policy that was saved.
    rows = [row for row in _read_log(folder) if (row["steps"] or 0) <= summary.get("steps", 0)]
    is_evaluated = record.evaluation is not None or any(row["eval_episodes"] for row in rows)
    curves = learning_curves(record, rows)
    if not is_evaluated:
        curves |= {key: _pooled(runs.evaluated_rounds(record.history), key) for key in ("success", "spl")}
    place = _training_world(workspace, name, record)
    details = {
        "name": name,
        **summary,
        **{key: rows[-1][key] if rows else None for key in ("seconds", "steps_per_second", "level")},
        "is_evaluated": is_evaluated,
        "curves": {key: _thinned(curve) for key, curve in curves.items()},
        "evaluation": None if record.evaluation is None else str(record.evaluation),
        "task": record.interface.task,
        "senses": record.interface.sensors,
        "seed": record.seed,
        "trained_in": None if place is None else {"pack": place.pack, "world": place.world},
    }
    if (folder / journal.FILE).is_file():
        details["archive"] = {"pack": _archive_name(name), **_journal_reader(folder).archive_summary(record)}
    return details


def _summary(folder: Path) -> dict[str, Any]:
    try:
        record = _read_record(folder)
        rows = _read_log(folder)
    except InputError as error:
        return {"status": "damaged", "error": str(error)}
    steps = record.history[-1].steps if record.history else 0
    seconds = record.history[-1].seconds if record.history else 0
    if is_locked(folder):
        status = "training"
        if rows:
            steps = max(steps, int(rows[-1]["steps"] or 0))
    elif record.spent(steps, seconds) >= 1:
        status = "finished"
    else:
        status = "stopped"
    return {
        "status": status,
        "steps": steps,
        "planned": record.planned_steps,
        "teacher": record.source.get("teacher"),
        "worlds": len(record.source.get("worlds", ())),
    }


def _pooled(rounds: Sequence[runs.TrainingRound], metric: str) -> Curve:
    """A moving average of a metric over at least `_POOLED_EPISODES` episodes. A round may have had only one."""
    curve = []
    window: deque[runs.TrainingRound] = deque()
    for latest in rounds:
        window.append(latest)
        while sum(each.episodes for each in window) - window[0].episodes >= _POOLED_EPISODES:
            window.popleft()
        mean = fmean([getattr(each, metric) for each in window], weights=[each.episodes for each in window])
        curve.append((latest.steps, mean))
    return curve


def _thinned(curve: Curve) -> Curve:
    """Subsample a curve to at most `_MAX_CHART_POINTS`, keeping its last point."""
    stride = 1 + len(curve) // _MAX_CHART_POINTS
    return curve[::-stride][::-1]


def _read_record(folder: Path) -> runs.RunRecord:
    return _read_if_changed(folder / runs.HEAD, lambda: runs.read_record(folder))


def _read_log(folder: Path) -> list[logs.Row]:
    return _read_if_changed(folder / logs.TABLE, lambda: list(logs.read_rows(folder / logs.TABLE)))


def _read_if_changed(file: Path, read: Callable[[], _T]) -> _T:
    """A file's content, cached by its stamp. These files change with every round, so only the latest is kept."""
    current = file_stamp(file)
    entry = _last_read.get(file)
    if entry is None or entry[0] != current:
        entry = (current, read())
        _last_read[file] = entry
    return cast(_T, entry[1])


def training_hashes(run: Path, record: runs.RunRecord) -> set[str]:
    """The hashes of a run's training worlds: from its pack, or from its archive for a co-evolution."""
    if "worlds" in record.source:
        return set(record.source["worlds"])
    return set(_world_hashes(run / runs.ARCHIVE))


def _training_world(workspace: StudioWorkspace, name: str, record: runs.RunRecord) -> WorldRef | None:
    """A training world of a run. A run records hashes and no path, so this looks for the pack that matches best."""
    packs = workspace.contents().packs
    if "worlds" not in record.source:
        return WorldRef(pack=_archive_name(name)) if _archive_name(name) in packs else None
    trained = set(record.source["worlds"])
    folders = {pack: path for pack, path in packs.items() if path.is_dir()}
    # Reading a zip file means unpacking it, so zipped packs are searched only if no folder matches.
    zipped = {pack: path for pack, path in packs.items() if pack not in folders}
    return _best_match(folders, trained) or _best_match(zipped, trained)


def _best_match(packs: dict[str, Path], trained: set[str]) -> WorldRef | None:
    """Find the pack whose hashes best match `trained`, by Jaccard index, and return its first trained world."""
    best = None
    best_overlap = 0.0
    for name, path in packs.items():
        hashes = _world_hashes(path)
        shared = trained.intersection(hashes)
        overlap = len(shared) / max(1, len(trained.union(hashes)))
        if overlap > best_overlap:
            best_overlap = overlap
            best = WorldRef(pack=name, world=next(index for index, each in enumerate(hashes) if each in shared))
    return best


def _world_hashes(pack: Path) -> list[str]:
    """The hashes of a pack's worlds, or none if it cannot be opened."""
    try:
        return [info.hash for info in open_pack(pack).info]
    except InputError:
        return []


def _archive_name(run: str) -> str:
    return (Path(run) / runs.ARCHIVE).as_posix()


class _JournalReader:
    """A reader of a co-evolution's journal as it grows. That can reach many megabytes, so each line is read once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._reset()

    def _reset(self) -> None:
        self._offset = 0
        self._last_line = b""
        self._lines_read = 0
        self._steps = 0
        self._rejected = 0
        # Each world's order, and the training steps that came before it.
        self._worlds: list[tuple[Order, int]] = []
        self._evaluated: tuple[Outcome, ...] = ()

    def _read_new_lines(self) -> None:
        with (self._folder / journal.FILE).open("rb") as file:
            # Resuming cuts the journal back, and --force replaces it.
            file.seek(self._offset - len(self._last_line))
            if file.read(len(self._last_line)) != self._last_line:
                self._reset()
            file.seek(self._offset)
            for line in file:
                if line.endswith(b"\n"):
                    self._add_round(line)

    def _add_round(self, line: bytes) -> None:
        entry = journal.parse_round(line, self._folder, self._lines_read + 1)
        self._worlds += [(each.order, self._steps) for each in entry.arrivals if each.order is not None]
        self._rejected += sum(each.order is None for each in entry.arrivals)
        if entry.results.evaluated:
            self._evaluated = (*entry.results.evaluated, *entry.results.level_evaluated)
        self._steps = entry.steps
        self._offset += len(line)
        self._last_line = line
        self._lines_read += 1

    def archive_summary(self, record: runs.RunRecord) -> dict[str, Any]:
        """The numbers of worlds that were added and rejected, and a card for each of the newest, newest first."""
        with self._lock:
            self._read_new_lines()
            infos = open_pack(self._folder / runs.ARCHIVE).info
            names = source_names(record.source["curriculum"])
            evaluated = Counter(each.world for each in self._evaluated)
            solved = Counter(each.world for each in self._evaluated if each.success)
            count = min(len(infos), len(self._worlds))
            cards = []
            for index in reversed(range(count)[-_NEWEST_WORLDS_SHOWN:]):
                order, steps = self._worlds[index]
                changes = [] if order.parent is None else describe_changes(order, self._worlds[order.parent][0])
                card = {
                    "world": index,
                    "hash": infos[index].hash,
                    "source": names[order.source],
                    "steps": steps,
                    "reason": describe_reason(order, record.source["teacher"], names),
                    "parent": order.parent,
                    "changes": changes,
                    "evaluated": evaluated[index],
                    "solved": solved[index],
                }
                cards.append(card)
            return {"worlds": len(infos), "rejected": self._rejected, "newest": cards}


_journal_reader = lru_cache(maxsize=16)(_JournalReader)
