"""Suites of held-out worlds, read from `curricula/suites/*.yaml`: building their worlds, and scoring policies there."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, model_validator

from simgen.core.errors import InputError
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.core.parallel.node import scratch_folder
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress
from simgen.core.seeds import derive_seed, random_stream
from simgen.curriculum.envs import CurriculumEnvs
from simgen.curriculum.resolved_config import ResolvedCoevolveConfig
from simgen.curriculum.spec import STRICT, WorldSource, parameter_ranges, sample_parameters
from simgen.curriculum.world_cache import BuiltWorld, WorldCache, WorldSpec
from simgen.experiments.results import SuiteScore
from simgen.generation.family import RejectedError, Trial
from simgen.learn.monitor import Outcome
from simgen.learn.policy import Policy
from simgen.world.navigation import Body


class SuiteGroup(WorldSource):
    """The worlds of one family in a suite. `worlds` overrides the suite's number of worlds for this group."""

    worlds: PositiveInt | None = None

    @model_validator(mode="after")
    def _needs_no_coder(self) -> Self:
        if self.request is not None:
            raise ValueError("a suite's worlds must not depend on a coder, so give a family in place of the request")
        return self


class Suite(BaseModel):
    """A fixed set of test worlds: `worlds` of each group, with `episodes` in each.

    If `hardest_of` is set, that many episodes are sampled, and the `episodes` with the longest detours are kept.
    """

    model_config = STRICT

    seed: NonNegativeInt
    worlds: PositiveInt
    episodes: PositiveInt
    hardest_of: PositiveInt | None = None
    groups: tuple[SuiteGroup, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({group.label for group in self.groups}) < len(self.groups):
            raise ValueError("each group needs a name of its own")
        return self

    def world_specs(self, body: Body) -> Iterator[tuple[str, WorldSpec]]:
        """The name of each world's group, and how to build the world."""
        for group in self.groups:
            try:
                family = group.load_family()
                bases = group.load_bases()
                ranges = parameter_ranges(group.set, family)
            except InputError as error:
                raise InputError(f"The suite's group {group.label!r}: {error}") from None
            sampling = group.sampling(max(self.episodes, self.hardest_of or 0))
            for number in range(group.worlds or self.worlds):
                seed = derive_seed(self.seed, group.label, number)
                values = sample_parameters(ranges, random_stream(self.seed, group.label, number))
                spec = WorldSpec(family, seed, values, body, sampling, keep_hardest=self.episodes, bases=bases)
                yield group.label, spec


def load_suite(name: str | os.PathLike[str]) -> Suite:
    """Read a suite by its name or path. The files that it names are looked for beside it first."""
    path = library.locate("suite", name, "curricula/suites", ".yaml")
    suite = read_yaml(path, Suite)
    return suite.model_copy(update={"groups": tuple(group.with_paths_in(path.parent) for group in suite.groups)})


def node_cache_folder() -> Path:
    """The cache of worlds on a node of a cluster."""
    return scratch_folder() / "pool"


def build_suite(suite: Suite, body: Body, cache: WorldCache, pool: Pool, progress: Progress) -> None:
    """Build the worlds that the cache lacks. A cluster's nodes keep what they build in caches of their own."""
    missing = [(group, spec) for group, spec in suite.world_specs(body) if spec not in cache]
    failures = pool.map(partial(_try_build, None if pool.is_remote else cache), [spec for _, spec in missing])
    for done, ((group, spec), failure) in enumerate(zip(missing, failures, strict=True), 1):
        if failure is not None:
            raise _rejection(group, spec, failure)
        progress("Building the suite", done, len(missing), "")


def _try_build(cache: WorldCache | None, spec: WorldSpec) -> Trial | None:
    """Build a world into a cache, by default the node's. Only a failure is sent back."""
    built = (cache or WorldCache(node_cache_folder())).get_or_build(spec)
    return built if isinstance(built, Trial) else None


def _rejection(group: str, spec: WorldSpec, trial: Trial) -> RejectedError:
    summary = f"No valid world came of the suite's group {group!r}. Change that group. Its best seed has:"
    return RejectedError(summary, spec.family.program, trial.report)


class SuiteEvaluator:
    """An evaluator of policies on a suite, whose worlds it holds in memory."""

    def __init__(self, suite: Suite, body: Body, cache: WorldCache) -> None:
        self._group_of_world: list[str] = []
        self._worlds: list[BuiltWorld] = []
        for group, spec in suite.world_specs(body):
            built = cache.get_or_build(spec)
            if isinstance(built, Trial):
                raise _rejection(group, spec, built)
            self._group_of_world.append(group)
            self._worlds.append(built)

    def evaluate(
        self, config: ResolvedCoevolveConfig, checkpoints: Sequence[int], policy_at: Callable[[int], Policy]
    ) -> tuple[SuiteScore, ...]:
        """Score a run's policy at each checkpoint's step. Every arm with the same seed gets the same random numbers."""
        with closing(CurriculumEnvs(config, for_training=False)) as envs:
            levels = []
            for world, built in enumerate(self._worlds):
                levels += [(world, episode) for episode in envs.add_world(built.loaded)]
            empty_groups = set(self._group_of_world) - {self._group_of_world[world] for world, _ in levels}
            if empty_groups:
                task = envs.task.context.options.task
                raise InputError(
                    f"The suite's group {min(empty_groups)!r} has no episode for {task}. Change that group."
                )
            scores = []
            for steps in checkpoints:
                outcomes, _ = envs.play(policy_at(steps), np.array(levels), config.seed)
                scores.append(self._score(steps, outcomes))
            return tuple(scores)

    def _score(self, steps: int, outcomes: list[Outcome]) -> SuiteScore:
        outcomes = sorted(outcomes, key=lambda each: (each.world, each.episode))
        by_group: dict[str, list[Outcome]] = {group: [] for group in self._group_of_world}
        for outcome in outcomes:
            by_group[self._group_of_world[outcome.world]].append(outcome)
        return SuiteScore(
            steps=steps,
            solved={group: "".join(str(int(each.success)) for each in played) for group, played in by_group.items()},
            spl={group: round(fmean(each.spl for each in played), 4) for group, played in by_group.items()},
            failures=dict(Counter(each.failure for each in outcomes if each.failure).most_common()),
        )
