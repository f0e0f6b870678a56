"""How the demo's policies did on the unseen worlds, level by level."""

from dataclasses import dataclass, replace
from typing import Any

from simgen.curriculum.spec import Curriculum
from simgen.learn.results import Evaluation
from simgen.packs.pack import Pack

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
