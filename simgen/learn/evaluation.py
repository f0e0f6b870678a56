"""Evaluation: playing every episode of some worlds once, and scoring the result."""

import logging
import math
import os
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from simgen.core.errors import InputError
from simgen.core.files.archives import RemoteFile
from simgen.core.files.writers import check_file_destination
from simgen.core.parallel.cluster import make_pool
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.learn import runs
from simgen.learn.config import EvalConfig, optional_path
from simgen.learn.failures import classify_failure, open_doors
from simgen.learn.lookup import BUILT_IN_PREFIX, PolicyLike, built_in_name, load_policy
from simgen.learn.policy import BuiltInPolicy, Policy
from simgen.learn.pretrained import PretrainedPolicy
from simgen.learn.resolved_config import world_hashes
from simgen.learn.results import EpisodeResult, Evaluation, describe_protocol, protocol_options, require_protocol
from simgen.nav.metrics import ndtw, soft_spl, truncate_path
from simgen.packs.pack import Pack, without_damaged
from simgen.sim.envs import NavVectorEnv, get_simulator
from simgen.sim.options import EnvOptions
from simgen.sim.registry import uses_camera
from simgen.sim.robot import load_robot
from simgen.sim.sensors.base import Observations
from simgen.sim.simulator import Simulator
from simgen.sim.worlds import WorldsLike, checked_body, resolve_worlds
from simgen.world.world import Door, World

if TYPE_CHECKING:
    from simgen.learn.gif import GifRecorder

# Idle environments are still stepped until the last episode ends, so the batch is smaller where steps are costly.
_MAX_ENVS = 256
_MAX_CAMERA_ENVS = 64
_MAX_PHYSICS_ENVS = 16
_MAX_PIXELS = 2**20
# Fixed, so that a stochastic policy's actions, and hence the result, do not depend on the number of workers.
_WORLDS_PER_SHARD = 16
_STOPPED_SHORT = "stopped short"
_TERMINATED = "ended by terminate"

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
    **env_options: Any,
) -> Evaluation:
    """Play each episode of some worlds once, and score the policy.

    A trained policy brings its task, robot, sensors and the other environment options of its training.

    Args:
        policy: Anything that `load_policy` takes, such as a run's folder, `greedy` or a function.
        pack: A pack, its path, or a list of worlds.
        seed: The seed of the environment's noise and of a stochastic policy.
        protocol: `standard` (the environment's defaults) or `habitat` (stopping within 0.2 m). Its rules replace those
            of the policy's training.
        csv: A file to get a row for each episode.
        gif: A file to get a recording of the agent's view beside the map. A long episode is sped up.
        gif_episodes: How many episodes the GIF shows, from the first worlds.
        workers: The number of processes that share the worlds. With more than one, a stochastic policy samples other
            actions than in one process, but the same for any number.
        ray: The address of a Ray cluster to share the worlds, or `auto`.
        force: Whether `csv` and `gif` may replace files that exist.
        progress: A function of `(task, done, total, note)`.
        **env_options: Any options of the environment, such as `robot`, `task`, `engine` or `max_steps`. They replace
            those of the policy's training and of the protocol.

    Returns:
        Each episode's scores and their means. Its `protocol` says which rules applied.

    Raises:
        InputError: If a setting is not valid, the policy does not suit the environment, or no episode can be played.

    Example:
        >>> import simgen
        >>> world = simgen.Family("ground(8, 8)").build(sampling=simgen.Sampling(10))
        >>> simgen.evaluate("greedy", [world]).success
        1.0
        >>> simgen.evaluate(lambda observation: 1, [world], max_steps=20).failures  # it only turns left
        {'oscillating': 10}
    """
    if env_options.get("robot") is not None:
        # A worker may not be able to reach the robot's file.
        env_options["robot"] = load_robot(env_options["robot"])
    config = EvalConfig(
        protocol=protocol,
        seed=seed,
        workers=workers,
        ray=ray,
        csv=optional_path(csv),
        gif=optional_path(gif),
        gif_episodes=gif_episodes,
        env_options=env_options,
    )
    require_protocol(config.protocol)
    if name := built_in_name(policy):
        # A worker may be in another folder, where a run has this name.
        policy = BUILT_IN_PREFIX + name
    _check_output_file(config.csv, ".csv", force)
    _check_output_file(config.gif, ".gif", force)
    worlds = resolve_worlds(pack)
    whole = EvaluationShard(policy, without_damaged(worlds) if isinstance(worlds, Pack) else worlds, config)
    _log_training_overlap(policy, whole.worlds)

    recorder = None
    if config.gif is not None:
        from simgen.learn.gif import GifRecorder

        recorder = GifRecorder()
    if config.is_parallel:
        with make_pool(config.workers, config.ray) as pool:
            evaluation = _evaluate_in_pool(whole, pool, progress)
    else:
        evaluation = _evaluate_shard(whole, recorder, progress)
    if not evaluation.results:
        _, env = _make_policy_and_env(whole, episodes=1)
        with closing(env):
            raise get_simulator(env).task.no_episodes_error("These worlds have no")
    if isinstance(worlds, Pack) and isinstance(whole.worlds, Pack):
        evaluation = _with_pack_indices(evaluation, whole.worlds, worlds)
    if config.csv is not None:
        evaluation.write_csv(config.csv)
    if recorder is not None and config.gif is not None:
        recorder.write(config.gif)
    return evaluation


def evaluation_options(policy: Policy, given: Mapping[str, Any], protocol: str | None = None) -> dict[str, Any]:
    """The environment options to score a policy under: `given` overrides the protocol, which overrides training."""
    options = {name: value for name, value in policy.trained_with.items() if value != runs.STORED_FUNCTION}
    options |= policy.options
    if policy.trained_with.get("terminate") == runs.STORED_FUNCTION and "terminate" not in given:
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
        # Flattening changes no score, and these policies read the dict.
        options["flatten"] = False
    return options


def _check_output_file(path: Path | None, suffix: str, force: bool) -> None:
    """Raise for a bad destination before the episodes are played."""
    if path is None:
        return
    if path.suffix.lower() != suffix or path.is_dir():
        raise InputError(f"{path} must be a file whose name ends in {suffix}.")
    check_file_destination(path, force, "file")


def _log_training_overlap(policy: PolicyLike, worlds: Sequence[World]) -> None:
    if isinstance(policy, str | os.PathLike) and (Path(policy) / runs.HEAD).is_file():
        trained_on = set(runs.read_record(Path(policy)).source.get("worlds", ()))
        if count := sum(each in trained_on for each in world_hashes(worlds)):
            advice = "For a fair score, make others with another `seed=`."
            _log.info("It trained on %d of these %d worlds. %s", count, len(worlds), advice)


def _with_pack_indices(evaluation: Evaluation, played: Pack, pack: Pack) -> Evaluation:
    """Map world indices from the subset `played` to `pack`, and count the other worlds' episodes as `left_out`."""
    indices = {info.id: index for index, info in enumerate(pack.info)}
    results = tuple(replace(result, world=indices[played.info[result.world].id]) for result in evaluation.results)
    unplayed = sum(info.episodes for info in pack.info) - sum(info.episodes for info in played.info)
    return replace(evaluation, results=results, left_out=evaluation.left_out + unplayed)


@dataclass(frozen=True)
class EvaluationShard:
    """The part of an evaluation that one process plays."""

    policy: PolicyLike
    worlds: Sequence[World]
    config: EvalConfig


def _evaluate_in_pool(whole: EvaluationShard, pool: Pool, progress: Progress) -> Evaluation:
    policy = _for_worker(whole.policy)
    if not pool.is_remote:
        _require_picklable(policy, whole.config)
    starts = range(0, len(whole.worlds), _WORLDS_PER_SHARD)

    def shard_from(start: int) -> EvaluationShard:
        seed = derive_seed(whole.config.seed, "share", start) if start else whole.config.seed
        worlds = whole.worlds[start : start + _WORLDS_PER_SHARD]
        return EvaluationShard(policy, worlds, replace(whole.config, seed=seed))

    results = []
    left_out = 0
    for start, part in zip(starts, pool.map(_evaluate_shard, map(shard_from, starts)), strict=True):
        results += [replace(result, world=start + result.world) for result in part.results]
        left_out += part.left_out
        progress("Evaluating worlds", min(start + _WORLDS_PER_SHARD, len(whole.worlds)), len(whole.worlds), "")
    return Evaluation(tuple(results), left_out, part.protocol)


def _for_worker(policy: PolicyLike) -> PolicyLike:
    """The policy in a form that can be sent to a remote worker. A run needs only `run.json` and its latest policy."""
    folder = policy.path if isinstance(policy, runs.Run) else policy
    if isinstance(folder, str | os.PathLike) and Path(folder, runs.HEAD).is_file():
        return RemoteFile(Path(folder).absolute(), (runs.HEAD, "policy.*"))
    return policy


def _require_picklable(*values: object) -> None:
    try:
        pickle.dumps(values)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"The policy or an option cannot be sent to a worker ({error}). Give a run folder or a module:name, "
            "or use one worker."
        ) from None


def _evaluate_shard(
    shard: EvaluationShard, recorder: "GifRecorder | None" = None, progress: Progress = no_progress
) -> Evaluation:
    worlds, config = shard.worlds, shard.config
    counts = [info.episodes for info in worlds.info] if isinstance(worlds, Pack) else [len(w.episodes) for w in worlds]
    policy, env = _make_policy_and_env(shard, sum(counts))
    with closing(env):
        queue = _EpisodeQueue(env, counts, to_record=config.gif_episodes if recorder else 0)
        results = _play_episodes(env, policy.attach(env, config.seed), queue, config.seed, recorder, progress)
    results.sort(key=lambda result: (result.world, result.episode))
    protocol = describe_protocol(get_simulator(env).options, policy.trained_with)
    return Evaluation(tuple(results), queue.left_out, protocol)


def _make_policy_and_env(shard: EvaluationShard, episodes: int) -> tuple[Policy, NavVectorEnv]:
    policy = load_policy(shard.policy)
    if isinstance(policy, PretrainedPolicy):
        robot = EnvOptions.parse(shard.config.env_options).robot
        policy = policy.suited_to(checked_body(shard.worlds)) if robot is None else PretrainedPolicy(robot.body)
    options = evaluation_options(policy, shard.config.env_options, shard.config.protocol)
    num_envs = min(_max_envs(EnvOptions.parse(options), shard.worlds), max(1, episodes))
    return policy, NavVectorEnv(num_envs, shard.worlds, **options)


def _max_envs(options: EnvOptions, worlds: Sequence[World]) -> int:
    limit = _MAX_ENVS if options.engine == "fast" else _MAX_PHYSICS_ENVS
    if uses_camera(options.sensors):
        pixels = math.prod(options.robot_for(checked_body(worlds)).camera.resolution)
        limit = min(limit, _MAX_CAMERA_ENVS, max(1, _MAX_PIXELS // pixels))
    return limit


class _EpisodeQueue:
    """The (world, episode) pairs to play. A world's episodes are listed only when needed, so it is loaded once.

    `counts` has the number of stored episodes in each world. As unplayable episodes are found, they move from `total`
    to `left_out`. `recorded` collects `to_record` pairs for the GIF, spread evenly over the first worlds.
    """

    def __init__(self, env: NavVectorEnv, counts: Sequence[int], to_record: int) -> None:
        self.total = sum(counts)
        self.left_out = 0
        self.recorded: set[tuple[int, int]] = set()
        self._env = env
        self._counts = counts
        self._to_record = to_record

    def __iter__(self) -> Iterator[tuple[int, int]]:
        for world, count in enumerate(self._counts):
            levels = [(world, episode) for episode in self._env.episodes(world)]
            self.total -= count - len(levels)
            self.left_out += count - len(levels)
            worlds_left = len(self._counts) - world
            self.recorded.update(levels[: math.ceil((self._to_record - len(self.recorded)) / worlds_left)])
            yield from levels


@dataclass
class _Trajectory:
    """The positions and collisions of an episode while it is played."""

    level: tuple[int, int]
    path: list[list[float]] = field(default_factory=list)
    collided: list[bool] = field(default_factory=list)


def _play_episodes(
    env: NavVectorEnv,
    act: Callable[[Observations], Any],
    queue: _EpisodeQueue,
    seed: int,
    recorder: "GifRecorder | None",
    progress: Progress,
) -> list[EpisodeResult]:
    """Play each of the queue's episodes once. An environment takes the next one when its own has ended."""
    sim = get_simulator(env)
    doors = sim.scene_cache.add_buffer(lambda loaded: open_doors(loaded.world))
    waiting = iter(queue)
    first_levels = list(islice(waiting, env.num_envs))
    if not first_levels:
        return []
    levels = list(islice(cycle(first_levels), env.num_envs))
    env.set_next_levels(levels)
    active = {env_id: _Trajectory(level) for env_id, level in enumerate(first_levels)}
    observations, info = env.reset(seed=seed)
    sim.idle_envs[len(first_levels) :] = True
    ended: list[int] = []
    results: list[EpisodeResult] = []
    while True:
        positions = info["position"].tolist()
        collided = info["collided"].tolist()
        for env_id, trajectory in active.items():
            trajectory.path.append(positions[env_id])
            trajectory.collided.append(collided[env_id])
            if recorder is not None and trajectory.level in queue.recorded:
                recorder.capture(sim, env_id, sim.task.goal_name(env_id))
        for env_id in ended:
            if env_id in active:
                results.append(
                    _score_episode(sim, env_id, active.pop(env_id), doors[sim.states["cache_index"][env_id]])
                )
                level = next(waiting, None)
                sim.idle_envs[env_id] = level is None
                if level is not None:
                    levels[env_id] = level
                    active[env_id] = _Trajectory(level)
            # An environment with nothing left to play repeats its last episode, and so loads no other world.
            env.set_next_levels([levels[env_id]], [env_id])
        progress("Evaluating", len(results), queue.total, "")
        if not active:
            return results
        observations, _, terminated, truncated, info = env.step(act(observations))
        ended = np.flatnonzero(terminated | truncated).tolist()


def _score_episode(sim: Simulator, env_id: int, trajectory: _Trajectory, doors: Sequence[Door]) -> EpisodeResult:
    state = sim.states[env_id]
    path = np.array(trajectory.path)
    route = sim.task.route(env_id)
    shortest = float(state["shortest"])
    walked = float(state["walked"])
    distance = float(state["distance"])
    radius = sim.task.goal_radius
    shortest_to_region = max(0.0, shortest - radius)
    return EpisodeResult(
        world=int(state["world"]),
        episode=int(state["episode"]),
        success=bool(state["success"]),
        spl=float(state["spl"]),
        soft_spl=float(soft_spl(shortest_to_region, walked, max(0.0, distance - radius))),
        ndtw=ndtw(path, truncate_path(route, radius), sim.options.success_distance),
        path=path,
        route=route,
        shortest=shortest,
        walked=walked,
        distance=distance,
        collisions=sum(trajectory.collided),
        category=sim.task.goal_name(env_id),
        shortest_to_region=shortest_to_region,
        failure=_failure_kind(sim, env_id, trajectory, doors),
    )


def _failure_kind(sim: Simulator, env_id: int, trajectory: _Trajectory, doors: Sequence[Door]) -> str | None:
    state = sim.states[env_id]
    if state["success"]:
        return None
    crashed = state["collided"] and sim.options.end_on_collision
    if state["terminated"] and not crashed:
        return _STOPPED_SHORT if state["stopped"] else _TERMINATED
    trail = np.column_stack([trajectory.path, trajectory.collided])[1:]
    return classify_failure(sim, env_id, trail, doors)
