"""Write, run, check and repair, for a bounded number of rounds."""

import logging
import os
from collections.abc import Iterator

from simgen.coder.attempt import Attempt, Coder
from simgen.coder.critic import Critic
from simgen.coder.model_coder import ModelCoder
from simgen.coder.offline.coder import OFFLINE, OfflineCoder
from simgen.errors import InputError, require_whole
from simgen.generation.family import Family, RejectedError, Trial
from simgen.generation.harvest import Recipe, Review, harvest, no_review
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress, silent
from simgen.packs.pack import Pack
from simgen.packs.writer import write_previewed
from simgen.world.body import DEFAULT_BODY, Body
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling
from simgen.world.world import World

DEFAULT_ROUNDS = 3

# One unlucky seed is not worth a model call.
_SEEDS_PER_ROUND = 4
_log = logging.getLogger(__name__)


class Commission:
    """A request, with the coder who writes its program and the critic who judges its worlds."""

    def __init__(
        self,
        request: str,
        model: str = OFFLINE,
        critic: str | None = None,
        rounds: int = DEFAULT_ROUNDS,
        body: Body = DEFAULT_BODY,
        sampling: Sampling = DEFAULT_SAMPLING,
    ) -> None:
        if not isinstance(request, str) or not request.strip():
            raise InputError('The request is empty. Describe a world, such as "a two-bedroom flat".')
        require_whole("rounds", rounds, 1)
        if critic == OFFLINE:
            raise InputError("The critic must be a vision model, as PROVIDER:NAME. Leave it out to go without one.")
        self._request = request.strip().encode(errors="replace").decode()
        self._rounds, self._body, self._sampling = rounds, body, sampling
        self._coder: Coder = OfflineCoder(self._request) if model == OFFLINE else ModelCoder(model)
        self._review: Review = no_review if critic is None else Critic(critic, self._request)

    def write(self, seed: int, progress: Progress) -> Attempt:
        """The first attempt that gives a valid world. Otherwise raises `RejectedError` with the best one."""
        require_whole("seed", seed, 0)
        best: Attempt | None = None
        for round_number in range(self._rounds):
            progress("Writing the scene", 0, 1, f"round {round_number + 1} of at most {self._rounds}")
            attempt = self._probe(self._recipe(self._coder.write(self._request, best, round_number), seed))
            if attempt.best.report.ok:
                progress("Writing the scene", 1, 1, f"valid in round {round_number + 1}")
                return attempt
            _log.info("Round %d: %s", round_number + 1, attempt.best.report.errors[0])
            if best is None or attempt.best.badness <= best.best.badness:
                best = attempt
        assert best is not None
        summary = f"No valid world came of {self._rounds} round{'s' * (self._rounds > 1)}. The best attempt has:"
        raise RejectedError(summary, best.family.program, best.best.report)

    def worlds(self, count: int, seed: int, pool: Pool, progress: Progress) -> Iterator[tuple[World, bytes]]:
        """`count` valid worlds from one program, each with its preview."""
        require_whole("count", count, 1)
        attempt = self.write(seed, progress)
        yield from harvest(self._recipe(attempt.family, seed), count, pool, progress, self._review, attempt.trials)

    def _recipe(self, family: Family, seed: int) -> Recipe:
        return Recipe(family, seed, {}, self._body, self._sampling)

    def _probe(self, recipe: Recipe) -> Attempt:
        trials: list[Trial] = []
        for candidate in range(_SEEDS_PER_ROUND):
            trial = recipe.attempt(candidate)
            trials.append(self._review(trial))
            if trial.report.ok or trial.crashed:
                break
        return Attempt(recipe.family, tuple(trials))


def write_family(
    request: str, *, model: str = OFFLINE, critic: str | None = None, rounds: int = DEFAULT_ROUNDS, seed: int = 0
) -> Family:
    """Have a coder write a program for a request, and repair it until it gives a valid world."""
    return Commission(request, model, critic, rounds).write(seed, silent).family


def generate(
    request: str,
    out: str | os.PathLike[str],
    *,
    count: int = 1,
    seed: int = 0,
    model: str = OFFLINE,
    critic: str | None = None,
    rounds: int = DEFAULT_ROUNDS,
    body: Body = DEFAULT_BODY,
    sampling: Sampling = DEFAULT_SAMPLING,
    workers: int = 1,
    force: bool = False,
    progress: Progress = silent,
) -> Pack:
    """Write a pack of `count` valid worlds for a request. A `critic` judges every one of them."""
    commission = Commission(request, model, critic, rounds, body, sampling)
    with Pool(workers) as pool:
        return write_previewed(commission.worlds(count, seed, pool, progress), out, force)
