"""The Play screen: one agent in one world, driven by the keyboard or by a policy."""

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
from simgen.sim.registry import uses_camera
from simgen.sim.robot import Robot
from simgen.sim.sensors.base import make_sensors
from simgen.sim.sensors.lidar import lidar_beams
from simgen.world.assets import Vec2
from simgen.world.navigation import Body, Sampling
from simgen.world.world import World

KEYBOARD = "keyboard"
DRIVERS = (KEYBOARD, pretrained.NAME, *BASELINES)

_SHOWN_SENSORS = ("rgb", "depth", "lidar")
_RESOLUTION = (180, 240)
_KEYBOARD_OPTIONS: dict[str, Any] = {"actions": "continuous", "sensors": _SHOWN_SENSORS, "max_steps": 10_000}
_MAX_PLAYERS = 6
_MID_GREY = 2.0
"""The depth, in metres, that is shown half way between white and black."""
_MIN_GROWTH_STEPS = 12
_OUTLINE_TOLERANCE = 1e-3
_Unit = Annotated[float, Field(ge=-1, le=1)]


class PlayRequest(ApiMessage):
    """A request to advance an episode by `steps`, after an optional `restart`. A `run` overrides `driver`.

    `action` is the keyboard's command: (forward, turn left). With no steps, the request only reads the state.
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

    A policy gets exactly the sensors that it was trained with. Any other sensors that the page shows are read
    separately, so they do not affect the policy.
    """

    def __init__(self, world: World, policy: Policy | None, robot: Robot, checkpoint: PlayerCheckpoint | None) -> None:
        options = _environment_options(policy, robot)
        if policy is None or not uses_camera(options.get("sensors", ())):
            options["resolution"] = _RESOLUTION
        self._policy = policy
        self.checkpoint = checkpoint
        self._open(world, options)
        self._notice = self._adapt_to_body(world, options)
        if not self.episodes:
            raise self._sim.task.no_episodes_error("This world has no")
        self.episode: int | None = None

    def _open(self, world: World, options: dict[str, Any]) -> None:
        self._env = NavEnv([world], threads=1, **options)
        self._sim = get_simulator(self._env)
        missing = [name for name in _SHOWN_SENSORS if name not in self._sim.options.sensors]
        self._extra_sensors = make_sensors(self._sim.context, missing)
        self.episodes = self._env.episodes(0)

    def _adapt_to_body(self, world: World, options: dict[str, Any]) -> str | None:
        """Return a notice if the robot cannot play every episode. If it can play none, also sample new episodes."""
        body = self._env.robot.body
        if not self._sim.task.uses_stored_episodes or len(self.episodes) == len(world.episodes) or body == world.body:
            return None
        mismatch = (
            f"This driver's body is {_size_text(body)}, and the world was checked for one {_size_text(world.body)}."
        )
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
        self.episode = episode
        self._act = None if self._policy is None else self._policy.attach(self._env)
        self._route = self._sim.task.route(0).round(3).tolist()
        self._path = [info["position"].round(3).tolist()]
        self._collisions = 0
        self._goal = self._describe_goal()

    def _describe_goal(self) -> dict[str, Any]:
        """The goal marker's position, and the goal region as a flat list of triangle vertices (x, y)."""
        sim = self._sim
        goal = sim.task.goal_point(0)
        if goal is None:
            return {"goal": self._route[-1], "goal_region": [], "seeks": sim.task.goal_name(0)}
        region = goal_region(sim.context.scene_cache.loaded_world(0).space, goal, sim.options.success_distance)
        return {"goal": goal, "goal_region": triangulate(region).round(3).ravel().tolist(), "seeks": None}

    def advance(self, steps: int, action: tuple[float, float]) -> None:
        """Take some steps, or fewer if the episode ends. The `action` is used only if no policy drives."""
        for _ in range(steps):
            if self._outcome:
                return
            chosen = self._act(self._observation) if self._act else np.array(action, np.float32)
            self._observation, *_, info = self._env.step(chosen)
            self._collisions += info["collided"]
            position = info["position"].round(3).tolist()
            if position != self._path[-1]:
                self._path.append(position)

    @property
    def _outcome(self) -> str | None:
        state = self._sim.states[0]
        if not (state["terminated"] or state["truncated"]):
            return None
        return "success" if state["success"] else "failure"

    def state(self) -> dict[str, Any]:
        """All that the page shows of the episode as it stands."""
        sim = self._sim
        state = sim.states[0]
        robot = self._env.robot
        readings = self._readings()
        figures = {name: state[name].item() for name in ("steps", "limit", "distance", "walked", "shortest", "spl")}
        beams = lidar_beams(robot.lidar)
        nearness = _MID_GREY / (_MID_GREY + readings["depth"][..., 0])
        return {
            **figures,
            "outcome": self._outcome,
            "episode": self.episode,
            "episodes": self.episodes,
            "collided": bool(state["collided"]),
            "collisions": self._collisions,
            "pose": state[["x", "y", "yaw"]].tolist(),
            "body": [robot.body.radius, robot.body.height],
            "path": self._path,
            "route": self._route,
            **self._goal,
            "notice": self._notice,
            "checkpoint": None if self.checkpoint is None else self.checkpoint.steps,
            "trained_here": None if self.checkpoint is None else self.checkpoint.trained_here,
            "senses": sim.options.sensors,
            "rgb": _image_url(readings["rgb"]),
            "depth": _image_url(np.rint(255 * nearness).astype(np.uint8)),
            "lidar": {
                "ranges": readings["lidar"].astype(float).round(3).tolist(),
                "first": beams.first,
                "spacing": beams.spacing,
                "range": robot.lidar.range,
            },
        }

    def _readings(self) -> dict[str, Any]:
        readings = dict(self._observation)
        for sensor in self._extra_sensors:
            batch = sensor.allocate()
            sensor.read(self._sim.all_env_ids, batch)
            readings |= {name: values[0] for name, values in batch.items()}
        return readings


def _environment_options(policy: Policy | None, robot: Robot) -> dict[str, Any]:
    """The options that `eval` would use, but on the fast engine. `robot` is used if the policy names no robot."""
    if policy is None:
        return {"robot": robot, **_KEYBOARD_OPTIONS}
    return evaluation_options(policy, {"robot": policy.options.get("robot", robot), "engine": "fast"})


def goal_region(space: FreeSpace, goal: Vec2, distance: float) -> shapely.Geometry:
    """The positions of the body's centre whose geodesic distance to `goal` is under `distance`, in metres.

    It is grown from the goal in steps no longer than the body's radius. In free space every obstacle is at least twice
    as thick as that, so no step crosses one.
    """
    region: shapely.Geometry = shapely.Point(goal)
    nearby = shapely.MultiPolygon(space.regions).intersection(region.buffer(2 * distance))
    steps = max(_MIN_GROWTH_STEPS, math.ceil(distance / space.radius))
    for _ in range(steps):
        region = region.buffer(distance / steps).simplify(_OUTLINE_TOLERANCE).intersection(nearby)
    return region


def _size_text(body: Body) -> str:
    return f"{2 * body.radius:g} m wide and {body.height:g} m high"


def _with_episodes_for(body: Body, world: World) -> World:
    """The world with episodes that were sampled for another body. It has none if that body does not fit."""
    geometry = WorldGeometry(replace(world, body=body, episodes=()))
    regions = geometry.space.regions_with_margin
    if not regions:
        return geometry.world
    sample = sample_episodes(geometry.nav_data, main_region(world, regions), Sampling(), seed=0)
    return replace(geometry.world, episodes=sample.episodes)


def _image_url(pixels: np.ndarray) -> str:
    return png_data_url(encode_image(Image.fromarray(pixels), ".png"))


def _run_stamp(run: Path) -> FileStamp:
    return file_stamp(run / runs.HEAD)


class PlayerCache:
    """The latest few players. The same tab, place and driver give the same one, so a reloaded page carries on."""

    def __init__(self, config: StudioConfig) -> None:
        self._config = config
        self._workspace = config.workspace
        self._lock = threading.Lock()
        self._players: dict[tuple[object, ...], Player] = {}

    def play(self, request: PlayRequest) -> dict[str, Any]:
        info = request.place.info(self._workspace)
        key = (request.tab, request.place, None if info is None else info.hash, request.run, request.driver)
        with self._lock:
            player = self._players.pop(key, None)
            if player is None or self._is_outdated(player, request):
                player = self._new_player(request)
            # The least recently used player comes first.
            self._players[key] = player
            if len(self._players) > _MAX_PLAYERS:
                del self._players[next(iter(self._players))]
            episode = player.playable(request.episode)
            if request.restart or episode != player.episode:
                player.begin(episode)
            player.advance(request.steps, request.action)
            return player.state()

    def _is_outdated(self, player: Player, request: PlayRequest) -> bool:
        """Whether the run has been saved since the player was made. An episode under way keeps its policy."""
        if request.run is None or player.checkpoint is None:
            return False
        continues = request.steps > 0 and not request.restart and player.playable(request.episode) == player.episode
        return not continues and player.checkpoint.stamp != _run_stamp(self._workspace.run(request.run))

    def _new_player(self, request: PlayRequest) -> Player:
        world = request.place.load(self._workspace)
        robot = self._config.robot_for(world.body)
        if request.run is None:
            return Player(world, self._built_in_policy(request, world), robot, None)
        folder = self._workspace.run(request.run)
        saved = _run_stamp(folder)
        run = runs.Run(folder)
        trained_here = world.hash in training_hashes(folder, runs.read_record(folder))
        return Player(world, run.policy(), robot, PlayerCheckpoint(saved, run.steps, trained_here))

    def _built_in_policy(self, request: PlayRequest, world: World) -> Policy | None:
        """The driver's policy, or None for the keyboard. Never a `module:name`, which would let the page run code."""
        if request.driver not in DRIVERS:
            raise InputError(unknown("driver", request.driver, DRIVERS))
        if request.driver == pretrained.NAME:
            return pretrained.PretrainedPolicy().suited_to(world.body)
        return None if request.driver == KEYBOARD else BASELINES[request.driver]()
