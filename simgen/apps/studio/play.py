"""The part of the floor in which a PointNav episode counts as solved.

One agent in one world, driven by the keyboard or by a policy.
"""

import math
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import shapely
from PIL import Image
from pydantic import Field, NonNegativeInt

from simgen.apps.studio.drafts import ApiMessage, WorldRef
from simgen.apps.studio.run_status import training_hashes
from simgen.apps.studio.task import StudioConfig
from simgen.checks.navigation.reachability import main_region
from simgen.core.errors import InputError, unknown
from simgen.core.files.checksums import FileStamp, file_stamp
from simgen.learn import pretrained, runs
from simgen.learn.evaluation import evaluation_options
from simgen.learn.lookup import BASELINES
from simgen.learn.policy import Policy
from simgen.nav.episodes import sample_episodes
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import WorldGeometry
from simgen.render.geometry import triangulate
from simgen.render.images import encode_image
from simgen.render.pages import png_data_url
from simgen.sim.envs import NavEnv, get_simulator
from simgen.sim.registry import CAMERA_SENSORS
from simgen.sim.robot import Robot
from simgen.sim.sensors.lidar import lidar_beams
from simgen.sim.simulator import make_sensors
from simgen.sim.tasks.object_nav import ObjectNav
from simgen.world.assets import Vec2
from simgen.world.navigation import Body, Sampling
from simgen.world.world import World

_LEAST_STEPS = 12
_TOLERANCE = 1e-3


def goal_region(space: FreeSpace, goal: Vec2, distance: float) -> shapely.Geometry:
    """The positions of the body's centre whose geodesic distance to `goal` is under `distance`, in metres.

    It is grown from the goal in steps no longer than the body's radius. In free space every obstacle is at least twice
    as thick as that, so no step crosses one.
    """
    region: shapely.Geometry = shapely.Point(goal)
    nearby = shapely.MultiPolygon(space.regions).intersection(region.buffer(2 * distance))
    steps = max(_LEAST_STEPS, math.ceil(distance / space.radius))
    for _ in range(steps):
        region = region.buffer(distance / steps).simplify(_TOLERANCE).intersection(nearby)
    return region


KEYBOARD = "keyboard"
DRIVERS = (KEYBOARD, pretrained.NAME, *BASELINES)

_SHOWN = ("rgb", "depth", "lidar")
_RESOLUTION = (180, 240)
_BY_HAND: dict[str, Any] = {"actions": "continuous", "sensors": _SHOWN, "max_steps": 10_000}
_MOST_PLAYERS = 6
_MID_GREY = 2.0
"""The depth, in metres, that is shown half way between white and black."""
_Unit = Annotated[float, Field(ge=-1, le=1)]


class PlayRequest(ApiMessage):
    """So many `steps` of an episode, after a `restart` if asked. A `run` drives in place of the `driver`.

    `action` is the keyboard's: ahead and to the left. With no steps, it only asks how things stand.
    """

    tab: str = ""
    place: WorldRef
    driver: str = KEYBOARD
    run: str | None = None
    episode: NonNegativeInt | None = None
    restart: bool = False
    steps: Annotated[int, Field(ge=0, le=64)] = 0
    action: tuple[_Unit, _Unit] = (0, 0)


@dataclass(frozen=True)
class PlayerCheckpoint:
    """The state of a run that a player was loaded from. `stamp` changes whenever the run is saved."""

    stamp: FileStamp
    steps: int
    trained_here: bool


class Player:
    """An agent in a world, and the episode that it is playing.

    A policy gets exactly the sensors that it was trained with. Those that are shown and that it lacks are read
    beside them, so they change nothing that it does.
    """

    def __init__(self, world: World, policy: Policy | None, robot: Robot, checkpoint: PlayerCheckpoint | None) -> None:
        options = _environment_options(policy, robot)
        if policy is None or not set(CAMERA_SENSORS) & set(options.get("sensors", ())):
            options["resolution"] = _RESOLUTION
        self._policy = policy
        self.checkpoint = checkpoint
        self._open(world, options)
        self._notice = self._suit_body(world, options)
        if not self.episodes:
            raise self._sim.task.no_episodes_error("This world has no")
        self.episode: int | None = None

    def _open(self, world: World, options: dict[str, Any]) -> None:
        self._env = NavEnv([world], threads=1, **options)
        self._sim = sim = get_simulator(self._env)
        self._extra = make_sensors(sim.context, [name for name in _SHOWN if name not in sim.options.sensors])
        self.episodes = self._env.episodes(0)

    def _suit_body(self, world: World, options: dict[str, Any]) -> str | None:
        """What to tell the user if the robot cannot play every episode. If it can play none, others are sampled."""
        body = self._env.robot.body
        if isinstance(self._sim.task, ObjectNav) or len(self.episodes) == len(world.episodes) or body == world.body:
            return None
        mismatch = f"This driver's body is {_size(body)}, and the world was checked for one {_size(world.body)}."
        if self.episodes:
            return f"{mismatch} It can play {len(self.episodes)} of the {len(world.episodes)} episodes."
        resampled = _with_episodes_for(body, world)
        if resampled.episodes:
            self._open(resampled, options)
        return f"{mismatch} It can play none of the world's episodes, so these were sampled for it."

    def playable(self, episode: int | None) -> int:
        """That episode if this robot can play it. Otherwise the next one that it can, or the first."""
        return next((each for each in self.episodes if each >= (episode or 0)), self.episodes[0])

    def begin(self, episode: int) -> None:
        self._observation, info = self._env.reset(seed=0, options={"world": 0, "episode": episode})
        self._act = self._policy and self._policy.attach(self._env)
        self._route, self._path = self._sim.task.route(0).round(3).tolist(), [info["position"].round(3).tolist()]
        self.episode, self._collisions = episode, 0
        self._goal = self._describe_goal()

    def _describe_goal(self) -> dict[str, Any]:
        """Where the goal is marked, and x and y of the corners of triangles that cover its region."""
        sim = self._sim
        if isinstance(sim.task, ObjectNav):
            return {"goal": self._route[-1], "goal_region": [], "seeks": sim.task.goal_name(0)}
        goal = sim.states[0][["goal_x", "goal_y"]].tolist()
        region = goal_region(sim.context.scene_cache.loaded_world(0).space, goal, sim.options.success_distance)
        return {"goal": goal, "goal_region": triangulate(region).round(3).ravel().tolist(), "seeks": None}

    def advance(self, steps: int, action: tuple[float, float]) -> None:
        for _ in range(steps):
            if self._outcome:
                return
            chosen = self._act(self._observation) if self._act else np.array(action, np.float32)
            self._observation, *_, info = self._env.step(chosen)
            self._collisions += info["collided"]
            if (position := info["position"].round(3).tolist()) != self._path[-1]:
                self._path.append(position)

    @property
    def _outcome(self) -> str | None:
        slot = self._sim.states[0]
        return ("success" if slot["success"] else "failure") if slot["terminated"] or slot["truncated"] else None

    def state(self) -> dict[str, Any]:
        sim, slot, robot, readings = self._sim, self._sim.states[0], self._env.robot, self._readings()
        figures = {name: slot[name].item() for name in ("steps", "limit", "distance", "walked", "shortest", "spl")}
        fan, nearness = lidar_beams(robot.lidar), _MID_GREY / (_MID_GREY + readings["depth"][..., 0])
        return {
            **figures,
            "outcome": self._outcome,
            "episode": self.episode,
            "episodes": self.episodes,
            "collided": bool(slot["collided"]),
            "collisions": self._collisions,
            "pose": slot[["x", "y", "yaw"]].tolist(),
            "body": [robot.body.radius, robot.body.height],
            "path": self._path,
            "route": self._route,
            **self._goal,
            "notice": self._notice,
            "checkpoint": self.checkpoint and self.checkpoint.steps,
            "trained_here": self.checkpoint and self.checkpoint.trained_here,
            "senses": sim.options.sensors,
            "rgb": _url(readings["rgb"]),
            "depth": _url(np.rint(255 * nearness).astype(np.uint8)),
            "lidar": {
                "ranges": readings["lidar"].astype(float).round(3).tolist(),
                "first": fan.first,
                "spacing": fan.spacing,
                "range": robot.lidar.range,
            },
        }

    def _readings(self) -> dict[str, Any]:
        found = dict(self._observation)
        for sensor in self._extra:
            sensor.read(self._sim.all_env_ids, rows := sensor.allocate())
            found |= {name: each[0] for name, each in rows.items()}
        return found


def _environment_options(policy: Policy | None, robot: Robot) -> dict[str, Any]:
    """A policy drives as `eval` would have it, but always on the fast engine. `robot` is for one that has none."""
    if policy is None:
        return {"robot": robot, **_BY_HAND}
    return evaluation_options(policy, {"robot": policy.options.get("robot", robot), "engine": "fast"})


def _size(body: Body) -> str:
    return f"{2 * body.radius:g} m wide and {body.height:g} m high"


def _with_episodes_for(body: Body, world: World) -> World:
    """The world with episodes that were sampled for another body. It has none if that body does not fit."""
    survey = WorldGeometry(replace(world, body=body, episodes=()))
    if not (regions := survey.space.regions_with_margin):
        return survey.world
    sample = sample_episodes(survey.nav_data, main_region(world, regions), Sampling(), seed=0)
    return replace(survey.world, episodes=sample.episodes)


def _url(pixels: np.ndarray) -> str:
    return png_data_url(encode_image(Image.fromarray(pixels), ".png"))


def _run_stamp(run: Path) -> FileStamp:
    return file_stamp(run / runs.HEAD)


class PlayerCache:
    """The latest few players. The same tab, place and driver give the same one, so a reloaded page carries on."""

    def __init__(self, setup: StudioConfig) -> None:
        self._setup, self._workspace, self._lock = setup, setup.workspace, threading.Lock()
        self._players: dict[tuple[object, ...], Player] = {}

    def play(self, move: PlayRequest) -> dict[str, Any]:
        info = move.place.info(self._workspace)
        key = move.tab, move.place, info and info.hash, move.run, move.driver
        with self._lock:
            player = self._players.pop(key, None)
            if player is None or self._is_outdated(player, move):
                player = self._new_player(move)
            self._players = dict(list(self._players.items())[1 - _MOST_PLAYERS :]) | {key: player}
            episode = player.playable(move.episode)
            if move.restart or episode != player.episode:
                player.begin(episode)
            player.advance(move.steps, move.action)
            return player.state()

    def _is_outdated(self, player: Player, move: PlayRequest) -> bool:
        """Whether the run has been saved since the player was made. An episode under way keeps its policy."""
        if move.run is None or player.checkpoint is None:
            return False
        continues = move.steps > 0 and not move.restart and player.playable(move.episode) == player.episode
        return not continues and player.checkpoint.stamp != _run_stamp(self._workspace.run(move.run))

    def _new_player(self, move: PlayRequest) -> Player:
        world = move.place.load(self._workspace)
        robot = self._setup.robot_for(world.body)
        if move.run is None:
            return Player(world, self._built_in_policy(move, world), robot, None)
        folder = self._workspace.run(move.run)
        saved = _run_stamp(folder)
        run = runs.Run(folder)
        trained_here = world.hash in training_hashes(folder, runs.read_record(folder))
        return Player(world, run.policy(), robot, PlayerCheckpoint(saved, run.steps, trained_here))

    def _built_in_policy(self, move: PlayRequest, world: World) -> Policy | None:
        """Never a `module:name`, which would let the page run code."""
        if move.driver not in DRIVERS:
            raise InputError(unknown("driver", move.driver, DRIVERS))
        if move.driver == pretrained.NAME:
            return pretrained.PretrainedPolicy().suited_to(world.body)
        return None if move.driver == KEYBOARD else BASELINES[move.driver]()
