"""Driving a batch of agents by a model's word."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from simgen.learn.policy import in_action_space
from simgen.learn.presets import RulePreset
from simgen.learn.rules import wording
from simgen.learn.rules.book import Rulebook
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message, Reply
from simgen.nav.motion import FORWARD, LEFT, RIGHT, STOP, TURN
from simgen.render.images import encode_image
from simgen.sim.sensors.base import Observations
from simgen.sim.sensors.lidar import lidar_beams
from simgen.sim.simulator import Simulator

_CALLS_AT_ONCE = 8
_MOVES_SHOWN, _MOVES_KEPT = 3, 10


class ModelActor:
    """One call gives one move: a turn to one of eight directions, and then `stride` steps forward.

    `notes` has each slot's latest situations and moves. The `book` is read, and changed only if the pilot `learns`.
    """

    def __init__(
        self, sim: Simulator, preset: RulePreset, book: Rulebook, rng: np.random.Generator, learns: bool
    ) -> None:
        self.notes: list[deque[tuple[str, str]]] = [deque(maxlen=_MOVES_KEPT) for _ in sim.states]
        self._sim, self._preset, self._book, self._rng, self._learns = sim, preset, book, rng, learns
        self._client = ModelClient(str(preset.model))
        self._plans: list[list[int]] = [[] for _ in sim.states]
        across, along = lidar_beams(sim.context.robot.lidar).directions.T[::-1]
        self._beams = np.arctan2(across, along)
        drive = sim.context.robot.drive
        self._turn_step = TURN if sim.interface.actions == "discrete" else drive.turn_speed * drive.period
        self._moves = (*wording.DIRECTIONS, *[wording.STOP_MOVE] * sim.interface.stop_action)

    def __call__(self, observations: Observations) -> NDArray[Any]:
        states = self._sim.states
        for slot in np.flatnonzero(states["steps"] == 0).tolist():
            self._plans[slot].clear()
            self.notes[slot].clear()
        idle = states["terminated"] | states["truncated"] | self._sim.idle_envs
        asking = [slot for slot, plan in enumerate(self._plans) if not plan and not idle[slot]]
        views = [{name: rows[slot] for name, rows in observations.items()} for slot in asking]
        situations = [wording.describe_observation(view, self._beams) for view in views]
        system = load_prompt("navigator", moves=", ".join(self._moves), rules=self._book.listing)
        talks = [[Message("system", system), self._turn(*each)] for each in zip(asking, situations, views, strict=True)]
        for slot, situation, reply in zip(asking, situations, self.ask(talks, "navigator"), strict=True):
            move, cited = wording.parse_move(reply.text)
            self.notes[slot].append((situation, move := move if move in self._moves else "ahead"))
            self._plans[slot] = self._steps(move)
            if self._learns:
                self._book.use(cited)
        return in_action_space(np.array([plan.pop() if plan else LEFT for plan in self._plans]), self._sim.interface)

    def ask(self, talks: list[list[Message]], purpose: str) -> list[Reply]:
        samples = self._rng.integers(2**31, size=len(talks)).tolist()
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as threads:
            replies = list(threads.map(lambda talk, at: self._client.ask(talk, purpose, sample=at), talks, samples))
        self._client.tracker.transcript.clear()
        return replies

    def _turn(self, slot: int, situation: str, view: dict[str, Any]) -> Message:
        earlier = ", ".join(move for _, move in list(self.notes[slot])[-_MOVES_SHOWN:])
        blocked = " The last was blocked." * bool(self._sim.states["collided"][slot])
        pictures = (encode_image(Image.fromarray(view["rgb"]), ".png"),) if "rgb" in view else ()
        return Message("user", f"Your last moves: {earlier}.{blocked} " * bool(earlier) + situation, pictures)

    def _steps(self, move: str) -> list[int]:
        """The last first."""
        if move == wording.STOP_MOVE:
            return [STOP]
        degrees = (wording.DIRECTIONS.index(move) * 45 + 180) % 360 - 180
        turns = round(abs(degrees) / self._turn_step)
        return [FORWARD] * self._preset.stride + [LEFT if degrees > 0 else RIGHT] * turns
