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

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Verification:
    """The report on each world, by the world's id, and the difficulty of each that passed the navigation check."""

    reports: dict[str, Report]
    difficulty: dict[str, Difficulty] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return all(report.ok for report in self.reports.values())

    @property
    def checks(self) -> dict[str, Status]:
        """Each check's worst status: it has passed only if it ran and passed on every world."""
        order: tuple[Status, ...] = ("failed", "partial", "not_run", "passed")
        reports = self.reports.values()
        return {name: min((r.checks.get(name, "not_run") for r in reports), key=order.index) for name in CHECKS}

    def as_dict(self) -> dict[str, Any]:
        """What `simgen verify --json` prints."""
        findings = [{"world": name, **asdict(f)} for name, report in self.reports.items() for f in report.findings]
        difficulty = {name: asdict(measures) for name, measures in self.difficulty.items()}
        unmet = {name: list(report.unmet) for name, report in self.reports.items()}
        data = {"ok": self.ok, "checks": self.checks, "findings": findings, "unmet": unmet, "difficulty": difficulty}
        critiques = {name: asdict(report.critique) for name, report in self.reports.items() if report.critique}
        return data | {"critiques": critiques} if critiques else data


def check(
    target: Pack | World | Family | str | os.PathLike[str],
    *,
    seed: int = 0,
    parameters: Mapping[str, object] | None = None,
    progress: Progress = no_progress,
) -> Verification:
    """Check a pack's worlds afresh, or one world, or what a scene program builds for `seed` and `parameters`."""
    if isinstance(target, str | os.PathLike):
        target = pack_or_family(target)
    if isinstance(target, Family):
        trial = target.attempt(seed, parameters)
        return _gather([(target.name, trial.world)]) if trial.world else Verification({target.name: trial.report})
    if parameters or seed:
        raise InputError("A seed and parameters apply to a scene program. These worlds are already built.")
    if isinstance(target, World):
        return _gather([("world", check_world(target))])
    return _gather(_checked(target, progress))


def pack_or_family(name: str | os.PathLike[str]) -> Pack | Family:
    path = Path(name)
    if not path.exists() and not path.suffix and path.parent != Path():
        raise InputError(f"There is no pack or scene program at {path}.")
    return Pack(path) if is_pack(path) else load_family(path)


def _checked(pack: Pack, progress: Progress) -> Iterator[tuple[str, World]]:
    """Every damaged world is named, and not only the first."""
    damage: dict[str, None] = {}
    for index, info in enumerate(pack.info):
        try:
            world = pack[index]
        except InputError as error:
            damage[str(error)] = None
            continue
        if (preview := pack.preview(index)).exists() and not is_intact_png(preview):
            _log.warning("%s is damaged, which does the world no harm. Restore it, or delete it.", preview)
        if not damage:
            yield info.id, check_world(world)
        progress("Checking worlds", index + 1, len(pack), "")
    if damage:
        raise InputError("\n".join(damage))


def _gather(worlds: Iterable[tuple[str, World]]) -> Verification:
    reports, difficulty = {}, {}
    for name, world in worlds:
        reports[name] = world.report
        if world.difficulty is not None:
            difficulty[name] = world.difficulty
    return Verification(reports, difficulty)
