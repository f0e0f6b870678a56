"""Sharing an evaluation out among the workers of a pool."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simgen.errors import InputError
from simgen.files.parcels import RemoteFile
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress
from simgen.learn import runs
from simgen.learn.lookup import PolicyLike
from simgen.learn.results import Evaluation
from simgen.seeds import derive_seed
from simgen.world.world import World

# The same for any pool, so that a policy's draws, and with them the result, are too.
_WORLDS_IN_A_SHARE = 16


@dataclass(frozen=True)
class EvaluationShard:
    policy: PolicyLike
    worlds: Sequence[World]
    seed: int
    options: dict[str, Any]
    protocol: str | None = None


def shared_out(
    whole: EvaluationShard, play: Callable[[EvaluationShard], Evaluation], pool: Pool, progress: Progress
) -> Evaluation:
    firsts, policy = range(0, len(whole.worlds), _WORLDS_IN_A_SHARE), _carrying(whole.policy)
    if not pool.is_remote:
        _require_picklable(policy, whole.options)

    def shares() -> Iterator[EvaluationShard]:
        for first in firsts:
            seed = derive_seed(whole.seed, "share", first) if first else whole.seed
            yield replace(whole, policy=policy, worlds=whole.worlds[first : first + _WORLDS_IN_A_SHARE], seed=seed)

    results, left_out = [], 0
    for first, part in zip(firsts, pool.map(play, shares()), strict=True):
        results += [replace(result, world=first + result.world) for result in part.results]
        left_out += part.left_out
        progress("Evaluating worlds", min(first + _WORLDS_IN_A_SHARE, len(whole.worlds)), len(whole.worlds), "")
    return Evaluation(tuple(results), left_out, part.protocol)


def _require_picklable(*values: object) -> None:
    try:
        pickle.dumps(values)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"The policy or an option cannot be sent to a worker ({error}). Give a run folder or a module:name, "
            "or use one worker."
        ) from None


def _carrying(policy: PolicyLike) -> PolicyLike:
    """Of a run, a worker needs only the head and the latest policy."""
    folder = policy.path if isinstance(policy, runs.Run) else policy
    if isinstance(folder, str | os.PathLike) and Path(folder, runs.HEAD).is_file():
        return RemoteFile(Path(folder).absolute(), (runs.HEAD, "policy.*"))
    return policy
