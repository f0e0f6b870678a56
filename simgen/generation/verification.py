"""Running the checks on a scene program, a pack or a world."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from simgen.checks.runner import check_world
from simgen.core.errors import InputError
from simgen.core.parallel.progress import Progress, no_progress
from simgen.generation.family import Family, load_family
from simgen.packs.pack import Pack, is_pack
from simgen.render.images import is_intact_png
from simgen.world.findings import CHECKS, Report, Status
from simgen.world.navigation import Difficulty
from simgen.world.world import World

_WORST_FIRST: tuple[Status, ...] = ("failed", "partial", "not_run", "passed")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Verification:
    """The result of `check`.

    Attributes:
        reports: The report on each world, by the world's id.
        difficulty: The difficulty of each world that passed the navigation check, by its id.

    Example:
        >>> import simgen
        >>> verification = simgen.check(simgen.Family("ground(6, 6)\\nplace('crate')"))
        >>> verification.ok, list(verification.reports)
        (True, ['scene'])
    """

    reports: dict[str, Report]
    difficulty: dict[str, Difficulty] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        """Whether every world is valid."""
        return all(report.ok for report in self.reports.values())

    @property
    def checks(self) -> dict[str, Status]:
        """The worst status of each check. A check passes only if it ran and passed on every world."""
        names = [name for report in self.reports.values() for name in report.checks]
        worst = {}
        for name in dict.fromkeys([*CHECKS, *names]):
            statuses = [report.checks.get(name, "not_run") for report in self.reports.values()]
            worst[name] = min(statuses, key=_WORST_FIRST.index)
        return worst

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the JSON data that `simgen verify` prints."""
        reports = self.reports.items()
        data = {
            "ok": self.ok,
            "checks": self.checks,
            "findings": [{"world": name, **asdict(finding)} for name, report in reports for finding in report.findings],
            "unmet": {name: list(report.unmet) for name, report in reports},
            "difficulty": {name: asdict(measures) for name, measures in self.difficulty.items()},
        }
        if critiques := {name: asdict(report.critique) for name, report in reports if report.critique}:
            data["critiques"] = critiques
        return data


def check(
    target: Pack | World | Family | str | os.PathLike[str],
    *,
    seed: int = 0,
    parameters: Mapping[str, object] | None = None,
    progress: Progress = no_progress,
) -> Verification:
    """Run the checks afresh on a pack's worlds, on one world, or on what a scene program builds.

    Args:
        target: A pack, a world or a family. Or the path of a pack or a scene program, or the name of a family.
        seed: The seed to build, for a scene program.
        parameters: Values for a scene program's parameters, by name.
        progress: A function that is called with `(task, done, total, note)`.

    Returns:
        The report on each world.

    Raises:
        InputError: If some worlds of a pack are damaged. It names them all.

    Example:
        >>> import simgen
        >>> simgen.check("maze", seed=1).checks["navigation"]
        'passed'
    """
    if isinstance(target, str | os.PathLike):
        target = pack_or_family(target)
    if isinstance(target, Family):
        trial = target.attempt(seed, parameters)
        if trial.world is None:
            return Verification({target.name: trial.report})
        return _collect_reports([(target.name, trial.world)])
    if parameters or seed:
        raise InputError("A seed and parameters apply to a scene program. These worlds are already built.")
    if isinstance(target, World):
        return _collect_reports([("world", check_world(target))])
    return _collect_reports(_check_pack(target, progress))


def pack_or_family(name: str | os.PathLike[str]) -> Pack | Family:
    """Open a pack, or else load a family."""
    path = Path(name)
    if not path.exists() and not path.suffix and path.parent != Path():
        raise InputError(f"There is no pack or scene program at {path}.")
    return Pack(path) if is_pack(path) else load_family(path)


def _check_pack(pack: Pack, progress: Progress) -> Iterator[tuple[str, World]]:
    """Yield each checked world with its id. After a damaged world, the rest are only read, to list all damage."""
    damage = []
    for index, info in enumerate(pack.info):
        try:
            world = pack[index]
        except InputError as error:
            damage.append(str(error))
            continue
        preview = pack.preview(index)
        if preview.exists() and not is_intact_png(preview):
            _log.warning("%s is damaged, which does the world no harm. Restore it, or delete it.", preview)
        if not damage:
            yield info.id, check_world(world)
        progress("Checking worlds", index + 1, len(pack), "")
    if damage:
        # A damaged mesh gives the same message for every world that uses it.
        raise InputError("\n".join(dict.fromkeys(damage)))


def _collect_reports(worlds: Iterable[tuple[str, World]]) -> Verification:
    reports = {}
    difficulty = {}
    for name, world in worlds:
        reports[name] = world.report
        if world.difficulty is not None:
            difficulty[name] = world.difficulty
    return Verification(reports, difficulty)
