"""How the demo's policies did on the unseen worlds, level by level.

The worlds that the demo tests on.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from simgen.coder.config import CoderConfig
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress
from simgen.core.seeds import derive_seed, random_stream
from simgen.curriculum.config import ResolvedCoevolveConfig
from simgen.curriculum.spec import Curriculum, sample_parameters
from simgen.curriculum.world_builder import SourcePrograms
from simgen.curriculum.world_cache import WorldSpec, first_valid
from simgen.generation.family import RejectedError, Trial
from simgen.learn.results import Evaluation
from simgen.packs.pack import Pack
from simgen.render.pictures import preview_png
from simgen.world.navigation import Sampling
from simgen.world.world import World

TEST_WORLDS, TEST_EPISODES = 10, 5
"""For each level, and for each of its worlds."""


@dataclass(frozen=True)
class DemoScores:
    """`test` holds `TEST_WORLDS` worlds of each level in turn, and `evaluations` are by policy.

    `curve` is the success of the run's snapshots on the same worlds, by step.
    """

    curriculum: Curriculum
    test: Pack
    evaluations: dict[str, Evaluation]
    curve: dict[int, float]

    @property
    def groups(self) -> dict[str, range | list[int]]:
        """The worlds of each level, those with several rooms, and all of them, by a label."""
        groups: dict[str, range | list[int]] = {
            f"{level} {rung.name}".strip(): range(level * TEST_WORLDS, (level + 1) * TEST_WORLDS)
            for level, rung in enumerate(self.curriculum.levels)
        }
        if multi_room := [world for world, info in enumerate(self.test.info) if sum(info.rooms.values()) > 1]:
            groups["multi-room"] = multi_room
        return {**groups, "all": range(len(self.test))}

    def of(self, policy: str, group: str) -> Evaluation:
        worlds = self.groups[group]
        evaluation = self.evaluations[policy]
        results = tuple(result for result in evaluation.results if result.world in worlds)
        return replace(evaluation, results=results, left_out=0)

    def as_dict(self) -> dict[str, dict[str, dict[str, Any]]]:
        return {
            policy: {group: self.of(policy, group).as_dict() for group in self.groups} for policy in self.evaluations
        }


def unseen_worlds(spec: Curriculum, seed: int, pool: Pool, progress: Progress) -> Iterator[tuple[World, bytes]]:
    """Worlds of every level, whether or not the learner got that far, from seeds that training never uses."""
    body = ResolvedCoevolveConfig.of(spec).body
    terms = CoderConfig.from_options(body, Sampling(spec.episodes))
    programs, blueprints = SourcePrograms(spec, terms, terms.new_tracker(), seed), []
    for level, rung in enumerate(spec.levels):
        family, sampling, bases = programs.family(level), rung.sampling(TEST_EPISODES), programs.bases[level]
        for number in range(TEST_WORLDS):
            path = seed, "test", level, number
            values = sample_parameters(programs.knobs(level), random_stream(*path))
            blueprints.append(WorldSpec(family, derive_seed(*path), values, body, sampling, bases=bases))
    for done, made in enumerate(pool.map(_previewed, blueprints)):
        if isinstance(made, Trial):
            summary = f"No valid world came of level {done // TEST_WORLDS}. Change that level. Its best seed has:"
            raise RejectedError(summary, blueprints[done].family.program, made.report)
        progress("Unseen worlds", done + 1, len(blueprints), "")
        yield made


def _previewed(blueprint: WorldSpec) -> tuple[World, bytes] | Trial:
    trial = first_valid(blueprint)
    return trial if trial.world is None or not trial.report.ok else (trial.world, preview_png(trial.world))
