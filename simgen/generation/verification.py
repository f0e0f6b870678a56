"""Running the checks on a scene program, a pack or a world."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from simgen.errors import InputError
from simgen.generation.family import Family, load_family
from simgen.jobs.progress import Progress, silent
from simgen.packs.pack import Pack
from simgen.verify.checks import check_world
from simgen.world.findings import CHECKS, Report, Status
from simgen.world.world import World


@dataclass(frozen=True)
class Verification:
    """The report on each world, by the world's id."""

    reports: dict[str, Report]

    @property
    def ok(self) -> bool:
        return all(report.ok for report in self.reports.values())

    @property
    def checks(self) -> dict[str, Status]:
        """Each check's worst status: it has passed only if it ran and passed on every world."""
        order: tuple[Status, ...] = ("failed", "not_run", "passed")
        reports = self.reports.values()
        return {name: min((r.checks.get(name, "not_run") for r in reports), key=order.index) for name in CHECKS}

    def as_dict(self) -> dict[str, Any]:
        """What `simgen verify --json` prints."""
        findings = [{"world": name, **asdict(f)} for name, report in self.reports.items() for f in report.findings]
        return {"ok": self.ok, "checks": self.checks, "findings": findings}


def check(
    target: Pack | World | Family | str | os.PathLike[str],
    *,
    seed: int = 0,
    parameters: Mapping[str, object] | None = None,
    progress: Progress = silent,
) -> Verification:
    """Check a pack's worlds afresh, or one world, or what a scene program builds for `seed` and `parameters`."""
    if isinstance(target, str | os.PathLike):
        path = Path(target)
        if not path.exists() and not path.suffix and path.parent != Path():
            raise InputError(f"There is no pack or scene program at {path}.")
        target = Pack(path) if path.is_dir() else load_family(path)
    if isinstance(target, Family):
        return Verification({target.name: target.attempt(seed, parameters).report})
    if parameters or seed:
        raise InputError("A seed and parameters apply to a scene program. These worlds are already built.")
    if isinstance(target, World):
        return Verification({"world": check_world(target).report})
    reports = {}
    for index, info in enumerate(target.info):
        reports[info.id] = check_world(target[index]).report
        progress("Checking worlds", index + 1, len(target), "")
    return Verification(reports)
