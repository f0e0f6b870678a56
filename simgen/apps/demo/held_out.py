"""The held-out worlds that the demo tests on, and its policies' scores there, level by level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from simgen.coder.config import CoderConfig
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress
from simgen.core.seeds import derive_seed, random_stream
from simgen.curriculum.resolved_config import resolve_new_run
from simgen.curriculum.spec import Curriculum, sample_parameters
from simgen.curriculum.world_builder import SourcePrograms
from simgen.curriculum.world_cache import WorldSpec
from simgen.generation.builder import PreviewedTrial, first_valid, with_preview
from simgen.generation.family import RejectedError
from simgen.learn.config import CoevolveConfig
from simgen.learn.results import Evaluation
from simgen.packs.pack import Pack
from simgen.world.world import World

TEST_WORLDS = 10
"""The number of worlds for each level."""
TEST_EPISODES = 5
"""The number of episodes in each test world."""


def unseen_worlds(curriculum: Curriculum, seed: int, pool: Pool, progress: Progress) -> Iterator[tuple[World, bytes]]:
    """Worlds of every level with their previews, from seeds that training never uses."""
    config = resolve_new_run(curriculum, CoevolveConfig(seed=seed), CoderConfig())
    programs = SourcePrograms(config)
    specs = []
    for level, stage in enumerate(curriculum.levels):
        for number in range(TEST_WORLDS):
            stream = (seed, "test", level, number)
            spec = WorldSpec(
                family=programs.family(level),
                seed=derive_seed(*stream),
                parameters=sample_parameters(programs.parameter_ranges(level), random_stream(*stream)),
                body=config.body,
                sampling=stage.sampling(TEST_EPISODES),
                bases=programs.bases[level],
            )
            specs.append(spec)
    for index, trial in enumerate(pool.map(_build_with_preview, specs)):
        if trial.world is None or not trial.ok:
            summary = f"No valid world came of level {index // TEST_WORLDS}. Change that level. Its best seed has:"
            raise RejectedError(summary, specs[index].family.program, trial.report)
        progress("Unseen worlds", index + 1, len(specs), "")
        yield trial.world, trial.preview


def _build_with_preview(spec: WorldSpec) -> PreviewedTrial:
    return with_preview(first_valid(spec.trials()))


@dataclass(frozen=True)
class DemoScores:
    """The `evaluations` of the demo's policies, by name, on a `test` pack with `TEST_WORLDS` of each level in turn.

    `curve` is the success of the run's snapshots on the same worlds, by step.
    """

    curriculum: Curriculum
    test: Pack
    evaluations: dict[str, Evaluation]
    curve: dict[int, float]

    @property
    def groups(self) -> dict[str, Sequence[int]]:
        """The worlds of each level, those with several rooms, and all of them, by a label."""
        groups: dict[str, Sequence[int]] = {
            f"{level} {stage.name}".strip(): range(level * TEST_WORLDS, (level + 1) * TEST_WORLDS)
            for level, stage in enumerate(self.curriculum.levels)
        }
        if multi_room := [world for world, info in enumerate(self.test.info) if sum(info.rooms.values()) > 1]:
            groups["multi-room"] = multi_room
        groups["all"] = range(len(self.test))
        return groups

    def in_group(self, policy: str, group: str) -> Evaluation:
        """A policy's evaluation on one group of worlds."""
        worlds = self.groups[group]
        evaluation = self.evaluations[policy]
        results = tuple(result for result in evaluation.results if result.world in worlds)
        return replace(evaluation, results=results, left_out=0)

    def as_dict(self) -> dict[str, dict[str, dict[str, Any]]]:
        """The figures by policy and group."""
        return {
            policy: {group: self.in_group(policy, group).as_dict() for group in self.groups}
            for policy in self.evaluations
        }
