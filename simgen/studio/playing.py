"""One agent in one world, driven by the keyboard or by a policy."""

import threading
from typing import Annotated, Any

import numpy as np
from PIL import Image
from pydantic import Field, NonNegativeInt

from simgen.errors import InputError, unknown
from simgen.learn import pretrained
from simgen.learn.lookup import BUILT_IN
from simgen.learn.policy import Policy
from simgen.learn.runs import Run
from simgen.render.files import encoded
from simgen.render.pages import png_url
from simgen.sim.control import simulator_of
from simgen.sim.lidar import fan_of
from simgen.sim.object_nav import ObjectNav
from simgen.sim.parts import CAMERA_SENSORS
from simgen.sim.robot import Robot
from simgen.sim.simulator import sensors_of
from simgen.sim.single_env import NavEnv
from simgen.studio.places import Message, Place
from simgen.studio.task import Setup
from simgen.world.world import World

KEYBOARD = "keyboard"
DRIVERS = (KEYBOARD, pretrained.NAME, *BUILT_IN)

_SHOWN = ("rgb", "depth", "lidar")
_RESOLUTION = (180, 240)
_BY_HAND: dict[str, Any] = {"actions": "continuous", "sensors": _SHOWN, "max_steps": 10_000}
_MOST_PLAYERS = 6
_MID_GREY = 2.0
"""The depth, in metres, that is shown half way between white and black."""
_Unit = Annotated[float, Field(ge=-1, le=1)]


class Move(Message):
    """So many `steps` of an episode, after a `restart` if asked. A `run` drives in place of the `driver`.

    `action` is the keyboard's: ahead and to the left. With no steps, it only asks how things stand.
    """

    tab: str = ""
    place: Place
    driver: str = KEYBOARD
    run: str | None = None
    episode: NonNegativeInt | None = None
    restart: bool = False
    steps: Annotated[int, Field(ge=0, le=64)] = 0
    action: tuple[_Unit, _Unit] = (0, 0)


class Player:
    """A policy gets exactly the sensors that it was trained with. Those that are shown and that it lacks are read
    beside them, so they change nothing that it does."""

    def __init__(self, world: World, policy: Policy | None, robot: Robot) -> None:
        options = {"robot": robot, **(_BY_HAND if policy is None else policy.options)}
        if policy is None or not set(CAMERA_SENSORS) & set(options.get("sensors", ())):
            options["resolution"] = _RESOLUTION
        self._policy, self._env = policy, NavEnv([world], threads=1, **options)
        self._sim = sim = simulator_of(self._env)
        self._extra = sensors_of(sim.stage, [name for name in _SHOWN if name not in sim.options.sensors])
        self.episodes = self._env.episodes(0)
        if not self.episodes:
            raise sim.task.none_playable("This world has no")
        self.episode: int | None = None

    def begin(self, episode: int) -> None:
        if episode not in self.episodes:
            raise InputError(f"This robot cannot play an episode {episode} here. It can play {self.episodes[:20]}.")
        self._observation, info = self._env.reset(seed=0, options={"world": 0, "episode": episode})
        self._act = self._policy and self._policy.attach(self._env)
        self._route, self._path = self._sim.task.route(0).round(3).tolist(), [info["position"].round(3).tolist()]
        self.episode, self._collisions = episode, 0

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
        slot = self._sim.slots[0]
        return ("success" if slot["success"] else "failure") if slot["terminated"] or slot["truncated"] else None

    def state(self) -> dict[str, Any]:
        sim, slot, robot, readings = self._sim, self._sim.slots[0], self._env.robot, self._readings()
        figures = {name: slot[name].item() for name in ("steps", "limit", "distance", "walked", "shortest", "spl")}
        fan, nearness = fan_of(robot.lidar), _MID_GREY / (_MID_GREY + readings["depth"][..., 0])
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
            "within": sim.options.success_distance,
            "seeks": sim.task.goal_name(0) if isinstance(sim.task, ObjectNav) else None,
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
            sensor.read(self._sim.everyone, rows := sensor.blank())
            found |= {name: each[0] for name, each in rows.items()}
        return found


def _url(pixels: np.ndarray) -> str:
    return png_url(encoded(Image.fromarray(pixels), ".png"))


class Playground:
    """The latest few players. The same tab, place and driver give the same one, so a reloaded page carries on."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._workspace, self._lock = setup, setup.workspace, threading.Lock()
        self._players: dict[tuple[object, ...], Player] = {}

    def play(self, move: Move) -> dict[str, Any]:
        info = move.place.info(self._workspace)
        key = move.tab, move.place, info and info.hash, move.run, move.driver
        with self._lock:
            # A run may have learned more since, so it starts again with its latest policy.
            if (player := self._players.pop(key, None)) is None or (move.restart and move.run):
                world = move.place.load(self._workspace)
                player = Player(world, self._policy(move, world), self._setup.robot_for(world.body))
            self._players = dict(list(self._players.items())[1 - _MOST_PLAYERS :]) | {key: player}
            episode = player.episodes[0] if move.episode is None else move.episode
            if move.restart or episode != player.episode:
                player.begin(episode)
            player.advance(move.steps, move.action)
            return player.state()

    def _policy(self, move: Move, world: World) -> Policy | None:
        """Never a `module:name`, which would let the page run code."""
        if move.run is not None:
            return Run(self._workspace.run(move.run)).policy()
        if move.driver not in DRIVERS:
            raise InputError(unknown("driver", move.driver, DRIVERS))
        if move.driver == pretrained.NAME:
            return pretrained.PretrainedPolicy().suited_to(world.body)
        return None if move.driver == KEYBOARD else BUILT_IN[move.driver]()
