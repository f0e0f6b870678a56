"""Finding the worlds that a run was trained in. A run records their hashes, and no path.

Runs as they stand on disk, whichever process is training them.
"""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar, cast

from simgen.apps.studio.drafts import WorldRef, open_pack
from simgen.apps.studio.workspace import StudioWorkspace
from simgen.core.errors import InputError
from simgen.core.files.checksums import file_stamp
from simgen.core.files.locks import is_locked
from simgen.curriculum import journal
from simgen.curriculum.orders import Order, describe_changes, describe_reason, source_names
from simgen.learn import logs, runs
from simgen.learn.logs import Curve, evaluated_rounds, learning_curves
from simgen.learn.monitor import Outcome


def training_hashes(run: Path, record: runs.RunRecord) -> set[str]:
    """The hashes of a run's training worlds: those of its pack, or for a co-evolution those of its archive."""
    if "worlds" in record.source:
        return set(record.source["worlds"])
    return set(_hashes(run / runs.ARCHIVE))


def training_place(workspace: StudioWorkspace, name: str, record: runs.RunRecord) -> WorldRef | None:
    """A training world of the run `name`, in the workspace's pack that is most like what it was trained on."""
    packs = workspace.contents().packs
    archive = (Path(name) / runs.ARCHIVE).as_posix()
    if "worlds" not in record.source:
        return WorldRef(pack=archive) if archive in packs else None
    trained = set(record.source["worlds"])
    folders = {pack: path for pack, path in packs.items() if path.is_dir()}
    # A zip file is unpacked to be read, so those come only if no folder will do.
    zipped = {pack: path for pack, path in packs.items() if pack not in folders}
    return _best_place(folders, trained) or _best_place(zipped, trained)


def _best_place(packs: dict[str, Path], trained: set[str]) -> WorldRef | None:
    best, best_overlap = None, 0.0
    for name, path in packs.items():
        hashes = _hashes(path)
        shared = trained.intersection(hashes)
        overlap = len(shared) / max(1, len(trained.union(hashes)))
        if overlap > best_overlap:
            best_overlap = overlap
            best = WorldRef(pack=name, world=next(index for index, each in enumerate(hashes) if each in shared))
    return best


def _hashes(pack: Path) -> list[str]:
    """A pack that cannot be opened has none."""
    with suppress(InputError):
        return [info.hash for info in open_pack(pack).info]
    return []


_MOST_POINTS, _NEWEST = 300, 8
_POOLED_EPISODES = 100
_READINGS: dict[Path, tuple[tuple[int, ...], object]] = {}
_T = TypeVar("_T")


def run_list(workspace: StudioWorkspace) -> list[dict[str, Any]]:
    """The latest to have trained comes first."""
    found = workspace.contents().runs
    names = sorted(found, key=lambda name: file_stamp(found[name] / logs.TABLE), reverse=True)
    return [{"name": name, **_summary(found[name])} for name in names]


def run_details(workspace: StudioWorkspace, name: str) -> dict[str, Any]:
    folder = workspace.run(name)
    record = _record(folder)
    found = {"name": name, **_summary(folder)}
    # The log of a run that was killed goes on beyond the policy that was saved.
    rows = [row for row in _rows(folder) if (row["steps"] or 0) <= found.get("steps", 0)]
    found |= {key: rows[-1][key] if rows else None for key in ("seconds", "steps_per_second", "level")}
    curves = learning_curves(record, rows)
    found["is_evaluated"] = record.evaluation is not None or any(row["eval_episodes"] for row in rows)
    if not found["is_evaluated"]:
        curves |= {key: _pooled(evaluated_rounds(record.history), key) for key in ("success", "spl")}
    found["curves"] = {key: _thinned(curve) for key, curve in curves.items()}
    found["evaluation"] = record.evaluation and str(record.evaluation)
    found |= {"task": record.interface.task, "senses": record.interface.sensors, "seed": record.seed}
    place = training_place(workspace, name, record)
    found["trained_in"] = place and {"pack": place.pack, "world": place.world}
    if (folder / journal.FILE).is_file():
        found["archive"] = {"pack": (Path(name) / runs.ARCHIVE).as_posix(), **_follower(folder).newest(record)}
    return found


def _summary(folder: Path) -> dict[str, Any]:
    try:
        record, rows = _record(folder), _rows(folder)
    except InputError as error:
        return {"status": "damaged", "error": str(error)}
    steps, seconds = (record.history[-1].steps, record.history[-1].seconds) if record.history else (0, 0)
    status = "training" if is_locked(folder) else "finished" if record.spent(steps, seconds) >= 1 else "stopped"
    return {
        "status": status,
        "steps": max(steps, rows[-1]["steps"] or 0) if rows and status == "training" else steps,
        "planned": record.planned_steps,
        "teacher": record.source.get("teacher"),
        "worlds": len(record.source.get("worlds", ())),
    }


def _pooled(rounds: Sequence[runs.TrainingRound], figure: str) -> Curve:
    """For each round, the mean over the latest ones that hold `_POOLED_EPISODES`. A round may have had only one."""
    curve = []
    window: deque[runs.TrainingRound] = deque()
    for latest in rounds:
        window.append(latest)
        while sum(each.episodes for each in window) - window[0].episodes >= _POOLED_EPISODES:
            window.popleft()
        mean = fmean([getattr(each, figure) for each in window], [each.episodes for each in window])
        curve.append((latest.steps, mean))
    return curve


def _thinned(curve: Curve) -> Curve:
    """As many points as a chart has room for, with the last among them."""
    stride = 1 + len(curve) // _MOST_POINTS
    return curve[::-stride][::-1]


def _record(folder: Path) -> runs.RunRecord:
    return _latest(folder / runs.HEAD, lambda: runs.read_record(folder))


def _rows(folder: Path) -> list[logs.Row]:
    return _latest(folder / logs.TABLE, lambda: list(logs.read_rows(folder / logs.TABLE)))


def _latest(file: Path, read: Callable[[], _T]) -> _T:
    """These files change with every round, so only the last reading of each is kept."""
    now, known = file_stamp(file), _READINGS.get(file)
    if known is None or known[0] != now:
        known = _READINGS[file] = now, read()
    return cast(_T, known[1])


class _Follower:
    """Reads a journal as it grows. That can reach many megabytes, so each line is read once."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._offset, self._last, self._lines, self._steps, self._rejected = 0, b"", 0, 0, 0
        self._worlds: list[tuple[Order, int]] = []
        self._evaluated: tuple[Outcome, ...] = ()

    def _catch_up(self) -> None:
        with (self._folder / journal.FILE).open("rb") as file:
            # Resuming cuts the journal back, and --force replaces it.
            file.seek(self._offset - len(self._last))
            if file.read(len(self._last)) != self._last:
                self._forget()
            file.seek(self._offset)
            for line in (line for line in file if line.endswith(b"\n")):
                page = journal.parse_round(line, self._folder, self._lines + 1)
                self._worlds += [(each.order, self._steps) for each in page.arrivals if each.order is not None]
                self._rejected += sum(each.order is None for each in page.arrivals)
                if page.results.evaluated:
                    self._evaluated = (*page.results.evaluated, *page.results.level_evaluated)
                self._offset, self._last, self._steps = self._offset + len(line), line, page.steps
                self._lines += 1

    def newest(self, record: runs.RunRecord) -> dict[str, Any]:
        with self._lock:
            self._catch_up()
            infos, names = open_pack(self._folder / runs.ARCHIVE).info, source_names(record.source["curriculum"])
            evaluated = Counter(each.world for each in self._evaluated)
            solved = Counter(each.world for each in self._evaluated if each.success)
            cards = [
                {
                    "world": index,
                    "hash": infos[index].hash,
                    "source": names[order.source],
                    "steps": steps,
                    "reason": describe_reason(order, record.source["teacher"], names),
                    "parent": order.parent,
                    "changes": [] if order.parent is None else describe_changes(order, self._worlds[order.parent][0]),
                    "evaluated": evaluated[index],
                    "solved": solved[index],
                }
                for index, (order, steps) in list(enumerate(self._worlds[: len(infos)]))[-_NEWEST:]
            ]
            return {"worlds": len(infos), "rejected": self._rejected, "newest": cards[::-1]}


_follower = lru_cache(maxsize=16)(_Follower)
