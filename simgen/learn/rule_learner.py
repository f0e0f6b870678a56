"""The learner `rules`: a language or vision model navigates with a bounded list of rules, learned from its failures.

No weights are trained. The model is told the goal's distance and direction, the free space in eight directions, its
last three moves and its rules. It answers with a direction and the rules that it followed, and a reply with no move in
it counts as ahead. After a failure it is shown its last ten moves, and writes new rules.
"""

import json
import math
import re
from collections import deque
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from simgen.core.files.checksums import with_checksum
from simgen.core.files.readers import read_json, to_data, validate
from simgen.core.kernel import Floats
from simgen.learn.learner import Learner
from simgen.learn.policy import BatchActor, BuiltInPolicy, Policy, to_action_space
from simgen.learn.presets import RulePreset, without_server_url
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message, Reply
from simgen.llm.parsing import strip_reasoning
from simgen.nav.motion import FORWARD, LEFT, RIGHT, STOP, TURN
from simgen.render.images import encode_image
from simgen.sim.categories import category_name
from simgen.sim.envs import get_simulator
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.sensors.base import Observations
from simgen.sim.sensors.lidar import lidar_beams
from simgen.sim.simulator import Simulator

DIRECTIONS = ("ahead", "ahead-left", "left", "back-left", "back", "back-right", "right", "ahead-right")
STOP_MOVE = "stop"

_CALLS_AT_ONCE = 8
_MOVES_IN_PROMPT = 3
_MOVES_IN_REFLECTION = 10
# A direction's free space is the least range within this angle of it.
_CONE = math.radians(12)
_SYNONYMS = {"forward": "ahead", "straight": "ahead", "front": "ahead", "behind": "back", "backward": "back"}
_MOVE = re.compile(r"\b(?:(ahead|back)[- ](left|right)|(ahead|back|left|right|stop))\b")
_CITATION = re.compile(r"\brules?\W{0,4}((?:\d{1,3}\b[\s,#]*(?:and\s*)?)+)")
_BULLET = re.compile(r"^\s*(?:[-*•]|(?:rule\s*)?\d+[.):])\s*", re.IGNORECASE)
# In characters.
_SHORTEST_RULE = 15
_LONGEST_RULE = 200


@dataclass
class Rulebook:
    """The list of rules. `rules` maps each rule's text to the count of `episodes` when it was added or last used."""

    rules: dict[str, int] = field(default_factory=dict)
    episodes: int = 0

    @classmethod
    def read(cls, file: Path) -> Self:
        return validate(read_json(file), cls, file)

    def dump(self) -> bytes:
        return json.dumps(with_checksum(to_data(self)), indent=1).encode()

    @property
    def listing(self) -> str:
        """The numbered rules, as the model is shown them."""
        return "\n".join(f"{number}. {text}" for number, text in enumerate(self.rules, 1)) or "None yet."

    def use(self, numbers: Iterable[int]) -> None:
        """Mark rules as used, by their numbers in the `listing`."""
        texts = dict(enumerate(self.rules, 1))
        self.rules.update({texts[number]: self.episodes for number in numbers if number in texts})

    def add(self, texts: Iterable[str], max_rules: int) -> None:
        """Add rules. A duplicate is only marked as used. Beyond `max_rules`, those unused for longest are dropped."""
        for text in texts:
            known = {rule.casefold(): rule for rule in self.rules}
            self.rules[known.get(text.casefold(), text)] = self.episodes
        while len(self.rules) > max_rules:
            del self.rules[min(self.rules, key=self.rules.__getitem__)]

    def end_episode(self, patience: int) -> None:
        """Count an episode, and drop the rules that have been unused for `patience` episodes."""
        self.episodes += 1
        self.rules = {text: used for text, used in self.rules.items() if self.episodes - used < patience}


class RuleLearner(Learner):
    """A learner that asks its model for new rules after each failure."""

    def __init__(self, env: Any, preset: RulePreset, seed: int) -> None:
        super().__init__(env, preset, seed)
        self._preset = preset
        self._book = Rulebook()
        self._sim = get_simulator(env)
        self._actor = ModelActor(self._sim, preset, self._book, np.random.default_rng(seed), marks_used_rules=True)
        self._observations: Any = None

    def train_round(self, spent: float) -> None:
        if self._observations is None:
            self._observations = self.env.reset()
        for _ in range(self._preset.rollout_steps):
            self._observations, _, dones, infos = self.env.step(self._actor(self._observations))
            for env_id in np.flatnonzero(dones).tolist():
                self._book.end_episode(self._preset.patience)
                if not infos[env_id]["is_success"]:
                    self._reflect(env_id)

    def policy(self) -> Policy:
        return RulePolicy(self._book, self._preset, self._sim.policy_spec)

    def dump(self, whole: bool) -> bytes:
        return self._book.dump()

    def load(self, file: Path) -> None:
        # The actor holds the same book, so it is changed in place.
        stored = Rulebook.read(file)
        self._book.rules = stored.rules
        self._book.episodes = stored.episodes

    def _reflect(self, env_id: int) -> None:
        moves = "\n".join(f"{situation} Move: {move}" for situation, move in self._actor.history[env_id])
        limit = self._preset.rules_per_failure
        prompt = load_prompt("reflection", moves=moves, rules=self._book.listing, most=str(limit))
        (reply,) = self._actor.ask([[Message("user", prompt)]], "reflection")
        self._book.add(parse_rules(reply.text, reply.truncated)[:limit], self._preset.most_rules)


class RulePolicy(BuiltInPolicy):
    """A model and its rules as a policy."""

    def __init__(self, book: Rulebook, preset: RulePreset, interface: PolicySpec) -> None:
        self.interface = interface
        self._book = book
        self._preset = preset

    @classmethod
    def load(cls, file: Path, preset: RulePreset, interface: PolicySpec) -> Self:
        return cls(Rulebook.read(file), without_server_url(preset), interface)

    def _make_actor(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        return ModelActor(sim, self._preset, self._book, rng, marks_used_rules=False)


class ModelActor:
    """An actor that asks a model for each move: a turn to one of eight directions, and then `stride` steps forward.

    `history` has each environment's latest situations and moves.
    """

    def __init__(
        self, sim: Simulator, preset: RulePreset, book: Rulebook, rng: np.random.Generator, *, marks_used_rules: bool
    ) -> None:
        self.history: list[deque[tuple[str, str]]] = [deque(maxlen=_MOVES_IN_REFLECTION) for _ in sim.states]
        self._sim = sim
        self._stride = preset.stride
        self._book = book
        self._rng = rng
        self._marks_used_rules = marks_used_rules
        self._client = ModelClient(str(preset.model))
        self._queued_actions: list[deque[int]] = [deque() for _ in sim.states]
        robot = sim.policy_spec.robot
        directions = lidar_beams(robot.lidar).directions
        self._beam_angles = np.arctan2(directions[:, 1], directions[:, 0])
        is_discrete = sim.policy_spec.actions == "discrete"
        self._degrees_per_turn = TURN if is_discrete else robot.drive.turn_speed * robot.drive.period
        self._moves = (*DIRECTIONS, STOP_MOVE) if sim.policy_spec.stop_action else DIRECTIONS

    def __call__(self, observations: Observations) -> NDArray[Any]:
        states = self._sim.states
        for env_id in np.flatnonzero(states["steps"] == 0).tolist():
            self._queued_actions[env_id].clear()
            self.history[env_id].clear()
        is_idle = states["terminated"] | states["truncated"] | self._sim.idle_envs
        env_ids = [env_id for env_id, queue in enumerate(self._queued_actions) if not queue and not is_idle[env_id]]
        self._choose_moves(env_ids, observations)
        actions = [queue.popleft() if queue else LEFT for queue in self._queued_actions]
        return to_action_space(np.array(actions), self._sim.policy_spec)

    def ask(self, conversations: list[list[Message]], purpose: str) -> list[Reply]:
        """The model's replies to several conversations, which are sent at once."""
        samples = self._rng.integers(2**31, size=len(conversations)).tolist()

        def ask_one(messages: list[Message], sample: int) -> Reply:
            return self._client.ask(messages, purpose, sample=sample)

        with ThreadPoolExecutor(_CALLS_AT_ONCE) as threads:
            replies = list(threads.map(ask_one, conversations, samples))
        # A run makes too many calls to keep them.
        self._client.tracker.transcript.clear()
        return replies

    def _choose_moves(self, env_ids: list[int], observations: Observations) -> None:
        system = Message("system", load_prompt("navigator", moves=", ".join(self._moves), rules=self._book.listing))
        situations = []
        conversations = []
        for env_id in env_ids:
            observation = {name: rows[env_id] for name, rows in observations.items()}
            situations.append(describe_observation(observation, self._beam_angles))
            conversations.append([system, self._user_message(env_id, situations[-1], observation)])
        for env_id, situation, reply in zip(env_ids, situations, self.ask(conversations, "navigator"), strict=True):
            move, cited_rules = parse_move(reply.text)
            if move is None or move not in self._moves:
                move = "ahead"
            self.history[env_id].append((situation, move))
            self._queued_actions[env_id] = deque(self._actions_for(move))
            if self._marks_used_rules:
                self._book.use(cited_rules)

    def _user_message(self, env_id: int, situation: str, observation: dict[str, Any]) -> Message:
        text = situation
        if self.history[env_id]:
            last_moves = ", ".join(move for _, move in list(self.history[env_id])[-_MOVES_IN_PROMPT:])
            blocked = " The last was blocked." if self._sim.states["collided"][env_id] else ""
            text = f"Your last moves: {last_moves}.{blocked} {situation}"
        pictures = (encode_image(Image.fromarray(observation["rgb"]), ".png"),) if "rgb" in observation else ()
        return Message("user", text, pictures)

    def _actions_for(self, move: str) -> list[int]:
        if move == STOP_MOVE:
            return [STOP]
        degrees = (DIRECTIONS.index(move) * 45 + 180) % 360 - 180
        turn = LEFT if degrees > 0 else RIGHT
        return [turn] * round(abs(degrees) / self._degrees_per_turn) + [FORWARD] * self._stride


def describe_observation(observation: Mapping[str, Any], beam_angles: Floats) -> str:
    """One agent's goal in words, and if it has a lidar the free space in each direction. Angles are in radians."""
    goal = observation["goal"]
    if np.ndim(goal):
        distance, cos, sin = goal
        direction = DIRECTIONS[round(math.atan2(sin, cos) / math.tau * len(DIRECTIONS)) % len(DIRECTIONS)]
        text = f"The goal is {distance:.1f} m away, {direction}."
    else:
        category = category_name(int(goal)) or "goal"
        text = f"Find the {category.replace('_', ' ')}."
    if "lidar" not in observation:
        return text
    ranges = []
    for index, direction in enumerate(DIRECTIONS):
        in_cone = np.cos(beam_angles - index * math.tau / len(DIRECTIONS)) > math.cos(_CONE)
        if in_cone.any():
            ranges.append(f"{direction} {observation['lidar'][in_cone].min():.1f}")
    return f"{text} Metres of room: {', '.join(ranges)}."


def parse_move(reply: str) -> tuple[str | None, list[int]]:
    """Return a reply's move, preferring the one after `Move:`, and the numbers of the rules that it cites."""
    text = re.sub(r"[a-z]+", lambda word: _SYNONYMS.get(word[0], word[0]), strip_reasoning(reply).lower())
    found = _MOVE.search(text.rpartition("move:")[2]) or _MOVE.search(text)
    move = "-".join(filter(None, found.groups())) if found else None
    citations = " ".join(_CITATION.findall(text))
    return move, [int(number) for number in re.findall(r"\d+", citations)]


def parse_rules(reply: str, truncated: bool) -> list[str]:
    """A reply's list items, or else its lines. Truncated lines, headings and very short or long items are dropped."""
    lines = strip_reasoning(reply).splitlines()
    if truncated:
        lines = lines[:-1]
    bulleted = [line for line in lines if _BULLET.match(line)]
    items = [_BULLET.sub("", line).strip() for line in bulleted or lines]
    return [item for item in items if _SHORTEST_RULE <= len(item) <= _LONGEST_RULE and not item.endswith(":")]
