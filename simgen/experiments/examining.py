"""Building a suite's worlds, and scoring policies on them."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from simgen.core.errors import InputError
from simgen.core.parallel.node import scratch_folder
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress
from simgen.curriculum.config import ResolvedCoevolveConfig
from simgen.curriculum.envs import CurriculumEnvs
from simgen.curriculum.world_cache import BuiltWorld, WorldSpec, build
from simgen.experiments.results import SuiteScore
from simgen.experiments.suite import Suite
from simgen.generation.family import RejectedError, Trial
from simgen.learn.policy import Policy
from simgen.world.navigation import Body


def stock_suite(suite: Suite, body: Body, folder: Path, pool: Pool, progress: Progress) -> None:
    """Build the worlds that the `folder` of pooled ones lacks. A cluster's nodes keep what they build."""
    missing = [(group, each) for group, each in suite.blueprints(body) if not each.is_in(folder)]
    failures = pool.map(partial(_failure, None if pool.is_remote else folder), [blueprint for _, blueprint in missing])
    for done, ((group, blueprint), failure) in enumerate(zip(missing, failures, strict=True), 1):
        if failure is not None:
            raise _rejection(group, blueprint, failure)
        progress("Building the suite", done, len(missing), "")


def _failure(folder: Path | None, blueprint: WorldSpec) -> Trial | None:
    return result if isinstance(result := build(blueprint, folder or node_pool()), Trial) else None


def node_pool() -> Path:
    return scratch_folder() / "pool"


def _rejection(group: str, blueprint: WorldSpec, trial: Trial) -> RejectedError:
    summary = f"No valid world came of the suite's group {group!r}. Change that group. Its best seed has:"
    return RejectedError(summary, blueprint.family.program, trial.report)


class SuiteEvaluator:
    """A suite's worlds, in memory."""

    def __init__(self, suite: Suite, body: Body, folder: Path) -> None:
        self._groups: list[str] = []
        self._worlds: list[BuiltWorld] = []
        for group, blueprint in suite.blueprints(body):
            if isinstance(built := build(blueprint, folder), Trial):
                raise _rejection(group, blueprint, built)
            self._groups.append(group)
            self._worlds.append(built)

    def scores(
        self, syllabus: ResolvedCoevolveConfig, policies: Sequence[int], policy_at: Callable[[int], Policy]
    ) -> tuple[SuiteScore, ...]:
        """A score for the policy at each of some steps. Every arm with a seed has the same random numbers."""
        with closing(CurriculumEnvs(syllabus.preset, syllabus.options, syllabus.body, trains=False)) as room:
            levels = [(index, at) for index, built in enumerate(self._worlds) for at in room.add(built.site)]
            if empty := set(self._groups) - {self._groups[world] for world, _ in levels}:
                raise InputError(f"The suite's group {min(empty)!r} has no episode for {room.task}. Change that group.")
            return tuple(self._score(room, levels, policy_at(steps), syllabus.seed, steps) for steps in policies)

    def _score(
        self, room: CurriculumEnvs, levels: list[tuple[int, int]], policy: Policy, seed: int, steps: int
    ) -> SuiteScore:
        outcomes, _ = room.score(policy, np.array(levels), seed, sys.maxsize)
        outcomes.sort(key=lambda each: (each.world, each.episode))
        by_group = {group: [each for each in outcomes if self._groups[each.world] == group] for group in self._groups}
        return SuiteScore(
            steps,
            {group: "".join(str(int(each.success)) for each in played) for group, played in by_group.items()},
            {group: round(fmean(each.spl for each in played), 4) for group, played in by_group.items()},
            dict(Counter(each.failure for each in outcomes if each.failure).most_common()),
        )
