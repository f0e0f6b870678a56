"""Sharing an evaluation out among the workers of a pool.

Playing every episode of some worlds once, and scoring the result.
"""

import logging
import math
import os
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from simgen.core.errors import InputError, require_whole
from simgen.core.files.archives import RemoteFile
from simgen.core.files.writers import check_file_destination
from simgen.core.parallel.cluster import make_pool
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.learn import runs
from simgen.learn.config import source_of
from simgen.learn.failures import classify_failure
from simgen.learn.lookup import BUILT_IN_PREFIX, PolicyLike, built_in_name, load_policy
from simgen.learn.policy import BuiltInPolicy, Policy
from simgen.learn.pretrained import PretrainedPolicy
from simgen.learn.results import (
    STORED_FUNCTION,
    EpisodeResult,
    Evaluation,
    describe_protocol,
    protocol_options,
    require_protocol,
    storable_options,
)
from simgen.nav.metrics import ndtw, soft_spl, truncate_path
from simgen.packs.pack import Pack, without_damaged
from simgen.sim.envs import NavVectorEnv, get_simulator
from simgen.sim.options import EnvOptions
from simgen.sim.registry import CAMERA_SENSORS
from simgen.sim.robot import load_robot
from simgen.sim.simulator import Simulator
from simgen.sim.tasks.object_nav import ObjectNav
from simgen.sim.worlds import LoadedWorld, WorldsLike, checked_body, resolve_worlds
from simgen.world.world import Door, World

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


# Slots with nothing left to play are stepped until the last episode ends, so costly steps get fewer of them.
_MAX_ENVS, _CAMERA_SLOTS, _PHYSICS_SLOTS = 256, 64, 16
_MOST_PIXELS = 2**20
_STOPPED_SHORT, _TERMINATED = "stopped short", "ended by terminate"
_log = logging.getLogger(__name__)


def evaluate(
    policy: PolicyLike,
    pack: WorldsLike,
    *,
    seed: int = 0,
    protocol: str | None = None,
    csv: str | os.PathLike[str] | None = None,
    gif: str | os.PathLike[str] | None = None,
    gif_episodes: int = 3,
    workers: int = 1,
    ray: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    **options: Any,
) -> Evaluation:
    """Play each episode once. A trained policy brings its task, robot, sensors and other environment options.

    `protocol` is `standard` or `habitat`, whose rules replace those of the policy's training. `options` go to the
    environment, and replace both. The result's `protocol` says which rules applied.

    `csv` is a file to get a row for each episode, and `gif` one to show `gif_episodes` of them, from the first worlds.
    `force` lets them replace files that exist.

    With several `workers`, or the address of a `ray` cluster, the worlds are shared out. A policy that draws its
    actions then draws others than in one process, but the same in any pool.
    """
    require_whole("seed", seed, 0)
    require_whole("gif_episodes", gif_episodes, 1)
    require_protocol(protocol)
    if name := built_in_name(policy):
        # A worker may be in another folder, where a run has this name.
        policy = BUILT_IN_PREFIX + name
    for path, suffix in ((csv, ".csv"), (gif, ".gif")):
        if path is not None:
            _check_file(Path(path), suffix, force)
    pool, film = make_pool(workers, ray), None
    if options.get("robot") is not None:
        options["robot"] = load_robot(options["robot"])
    worlds = resolve_worlds(pack)
    whole = EvaluationShard(
        policy, without_damaged(worlds) if isinstance(worlds, Pack) else worlds, seed, options, protocol
    )
    _tell_of_familiar_worlds(policy, whole.worlds)
    if workers > 1 or pool.is_remote:
        if gif is not None:
            raise InputError("A GIF is recorded in this process. Leave out --gif, or --workers and --ray.")
        with pool:
            found = shared_out(whole, _score_share, pool, progress)
    else:
        if gif is not None:
            from simgen.learn.gif import GifRecorder

            film = GifRecorder()
        found = _score_share(whole, film, gif_episodes * (film is not None), progress)
    if not found.results:
        with closing(_environment(whole, 1)[1]) as env:
            raise get_simulator(env).task.no_episodes_error("These worlds have no")
    if isinstance(worlds, Pack) and isinstance(whole.worlds, Pack):
        found = _in_whole_pack(found, whole.worlds, worlds)
    if csv is not None:
        found.write_csv(csv)
    if film and gif is not None:
        film.write(Path(gif))
    return found


def _in_whole_pack(found: Evaluation, played: Pack, pack: Pack) -> Evaluation:
    """An evaluation of some of a pack's worlds, with the pack's own indices and the other worlds' episodes left out."""
    indices = {info.id: index for index, info in enumerate(pack.info)}
    results = tuple(replace(result, world=indices[played.info[result.world].id]) for result in found.results)
    unplayed = sum(info.episodes for info in pack.info) - sum(info.episodes for info in played.info)
    return replace(found, results=results, left_out=found.left_out + unplayed)


def _tell_of_familiar_worlds(policy: PolicyLike, worlds: Sequence[World]) -> None:
    if isinstance(policy, str | os.PathLike) and (Path(policy) / runs.HEAD).is_file():
        trained = set(runs.read_record(Path(policy)).source.get("worlds", ()))
        if count := sum(each in trained for each in source_of(worlds)["worlds"]):
            _log.info(
                "It trained on %d of these %d worlds. For a fair score, use another --seed's.", count, len(worlds)
            )


def _environment(share: EvaluationShard, episodes: int) -> tuple[Policy, NavVectorEnv]:
    policy = load_policy(share.policy)
    if isinstance(policy, PretrainedPolicy):
        robot = EnvOptions.parse(share.options).robot
        policy = policy.suited_to(checked_body(share.worlds)) if robot is None else PretrainedPolicy(robot.body)
    options = evaluation_options(policy, share.options, share.protocol)
    return policy, NavVectorEnv(min(_most_slots(options, share.worlds), max(1, episodes)), share.worlds, **options)


def _score_share(
    share: EvaluationShard, film: Any = None, filmed: int = 0, progress: Progress = no_progress
) -> Evaluation:
    worlds = share.worlds
    counts = [info.episodes for info in worlds.info] if isinstance(worlds, Pack) else [len(w.episodes) for w in worlds]
    policy, env = _environment(share, sum(counts))
    with closing(env):
        programme = _Programme(env, counts, filmed)
        results = _play(env, policy.attach(env, share.seed), programme, share.seed, film, progress)
    results.sort(key=lambda result: (result.world, result.episode))
    protocol = describe_protocol(get_simulator(env).options, policy.trained_with)
    return Evaluation(tuple(results), programme.left_out, protocol)


def _check_file(path: Path, suffix: str, force: bool) -> None:
    """A mistake shows before the episodes are played."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise InputError(f"{path} must be a file whose name ends in {suffix}.")
    check_file_destination(path, force, "file")


def evaluation_options(policy: Policy, given: Mapping[str, Any], protocol: str | None = None) -> dict[str, Any]:
    """The environment options to score a policy under: those of its training, then a protocol's, then the `given`."""
    options = {**storable_options(policy.trained_with), **policy.options}
    if policy.trained_with.get("terminate") == STORED_FUNCTION and "terminate" not in given:
        _log.warning("This run's terminate function is not stored, so episodes may last longer than in its training.")
    if isinstance(policy, PretrainedPolicy):
        # It is a baseline, so it is scored under the same rules as the others.
        options |= protocol_options("standard", options)
    if protocol is not None:
        options |= protocol_options(protocol, {**options, **given})
    options |= given
    parsed = EnvOptions.parse(options)
    has_drive = parsed.robot is not None and parsed.robot.has_drive
    if has_drive and isinstance(policy, BuiltInPolicy) and not parsed.stop_action:
        options.setdefault("actions", "continuous")
    if parsed.flatten and isinstance(policy, BuiltInPolicy | PretrainedPolicy):
        # It is only a matter of presentation, and these policies read the dict.
        options["flatten"] = False
    return options


def _most_slots(given: Mapping[str, Any], worlds: Sequence[World]) -> int:
    options = EnvOptions.parse(given)
    most = _MAX_ENVS if options.engine == "fast" else _PHYSICS_SLOTS
    if set(options.sensors) & set(CAMERA_SENSORS):
        pixels = math.prod(options.robot_for(checked_body(worlds)).camera.resolution)
        most = min(most, _CAMERA_SLOTS, max(1, _MOST_PIXELS // pixels))
    return most


class _Programme:
    """The episodes to play. A world is looked into only when its turn comes, so that it is loaded once."""

    def __init__(self, env: NavVectorEnv, counts: Sequence[int], filmed: int) -> None:
        self._env, self._counts, self._to_film = env, counts, filmed
        self.total, self.left_out = sum(counts), 0
        self.filmed: set[tuple[int, int]] = set()

    def __iter__(self) -> Iterator[tuple[int, int]]:
        for world, count in enumerate(self._counts):
            levels = [(world, episode) for episode in self._env.episodes(world)]
            self.total += len(levels) - count
            self.left_out += count - len(levels)
            self.filmed.update(levels[: math.ceil((self._to_film - len(self.filmed)) / (len(self._counts) - world))])
            yield from levels


@dataclass
class _Trip:
    """An episode that counts, while it is played."""

    filmed: bool
    path: list[list[float]] = field(default_factory=list)
    collided: list[bool] = field(default_factory=list)


def _play(
    env: NavVectorEnv, act: Any, programme: _Programme, seed: int, film: Any, progress: Progress
) -> list[EpisodeResult]:
    sim, waiting = get_simulator(env), iter(programme)
    doors = sim.scene_cache.add_buffer(_open_doors)
    if not (first := list(islice(waiting, env.num_envs))):
        return []
    levels = list(islice(cycle(first), env.num_envs))
    env.set_next_levels(levels)
    trips = {slot: _Trip(level in programme.filmed) for slot, level in enumerate(first)}
    observations, info = env.reset(seed=seed)
    sim.idle_envs[len(first) :] = True
    ended: list[int] = []
    results: list[EpisodeResult] = []
    while True:
        positions, collided = info["position"].tolist(), info["collided"].tolist()
        for slot, trip in trips.items():
            trip.path.append(positions[slot])
            trip.collided.append(collided[slot])
            if trip.filmed:
                film.shoot(sim, slot, _sought(sim, slot))
        for slot in ended:
            if slot in trips:
                results.append(_score(sim, slot, trips.pop(slot), doors[sim.states["cache_index"][slot]]))
                if (level := next(waiting, None)) is not None:
                    levels[slot], trips[slot] = level, _Trip(level in programme.filmed)
                sim.idle_envs[slot] = level is None
            # A slot with nothing left to play repeats its last episode, and so loads no other world.
            env.set_next_levels([levels[slot]], [slot])
        progress("Evaluating", len(results), programme.total, "")
        if not trips:
            return results
        observations, _, terminated, truncated, info = env.step(act(observations))
        ended = np.flatnonzero(terminated | truncated).tolist()


def _sought(sim: Simulator, index: int) -> str | None:
    return sim.task.goal_name(index) if isinstance(sim.task, ObjectNav) else None


def _open_doors(site: LoadedWorld) -> tuple[Door, ...]:
    return tuple(door for door in site.world.doors if not door.closed)


def _failure(sim: Simulator, index: int, trip: _Trip, doors: Sequence[Door]) -> str | None:
    slot = sim.states[index]
    if slot["success"]:
        return None
    crashed = slot["collided"] and sim.options.end_on_collision
    if slot["terminated"] and not crashed:
        return _STOPPED_SHORT if slot["stopped"] else _TERMINATED
    trail = np.column_stack([trip.path, trip.collided])[1:]
    return classify_failure(sim, index, trail, doors)


def _score(sim: Simulator, index: int, trip: _Trip, doors: Sequence[Door]) -> EpisodeResult:
    slot, path, route = sim.states[index], np.array(trip.path), sim.task.route(index)
    shortest, walked, distance = (float(slot[name]) for name in ("shortest", "walked", "distance"))
    radius = sim.task.goal_radius
    shortest_to_region = max(0.0, shortest - radius)
    return EpisodeResult(
        world=int(slot["world"]),
        episode=int(slot["episode"]),
        success=bool(slot["success"]),
        spl=float(slot["spl"]),
        soft_spl=float(soft_spl(shortest_to_region, walked, max(0.0, distance - radius))),
        ndtw=ndtw(path, truncate_path(route, radius), sim.options.success_distance),
        path=path,
        route=route,
        shortest=shortest,
        walked=walked,
        distance=distance,
        collisions=sum(trip.collided),
        category=_sought(sim, index),
        shortest_to_region=shortest_to_region,
        failure=_failure(sim, index, trip, doors),
    )
