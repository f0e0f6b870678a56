"""Putting an observation into words, and reading a model's moves and rules out of its replies."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from simgen.llm.parsing import strip_reasoning
from simgen.sim.categories import category_name

DIRECTIONS = ("ahead", "ahead-left", "left", "back-left", "back", "back-right", "right", "ahead-right")
STOP_MOVE = "stop"

_ALIASES = {"forward": "ahead", "straight": "ahead", "front": "ahead", "behind": "back", "backward": "back"}
_MOVE = re.compile(r"\b(?:(ahead|back)[- ](left|right)|(ahead|back|left|right|stop))\b")
_BULLET = re.compile(r"^\s*(?:[-*•]|(?:rule\s*)?\d+[.):])\s*", re.IGNORECASE)
_SHORTEST_RULE, _LONGEST_RULE = 15, 200
# A direction's room is the least range within this angle of it.
_CONE = math.radians(12)


def describe_observation(observation: Mapping[str, Any], beams: Any) -> str:
    """One agent's goal, and if it has a lidar, whose `beams` have these angles, the room in each direction."""
    if np.ndim(goal := observation["goal"]):
        way = DIRECTIONS[round(math.atan2(goal[2], goal[1]) / math.tau * len(DIRECTIONS)) % len(DIRECTIONS)]
        text = f"The goal is {goal[0]:.1f} m away, {way}."
    else:
        text = f"Find the {(category_name(int(goal)) or 'goal').replace('_', ' ')}."
    if "lidar" not in observation:
        return text
    cones = {name: np.cos(beams - at * math.tau / 8) > math.cos(_CONE) for at, name in enumerate(DIRECTIONS)}
    rooms = [f"{name} {observation['lidar'][cone].min():.1f}" for name, cone in cones.items() if cone.any()]
    return f"{text} Metres of room: {', '.join(rooms)}."


def parse_move(reply: str) -> tuple[str | None, list[int]]:
    """The move, which is the one after `Move:` if that is there, and the numbers of the rules that are cited."""
    text = re.sub(r"[a-z]+", lambda word: _ALIASES.get(word[0], word[0]), strip_reasoning(reply).lower())
    found = _MOVE.search(text.rpartition("move:")[2]) or _MOVE.search(text)
    cited = " ".join(re.findall(r"\brules?\W{0,4}((?:\d{1,3}\b[\s,#]*(?:and\s*)?)+)", text))
    return found and "-".join(filter(None, found.groups())), [int(number) for number in re.findall(r"\d+", cited)]


def parse_rules(reply: str, truncated: bool) -> list[str]:
    """The items of its list, or else its lines. One that was cut short, or that is no short sentence, is left out."""
    lines = strip_reasoning(reply).splitlines()[: -1 if truncated else None]
    items = [_BULLET.sub("", line).strip() for line in [line for line in lines if _BULLET.match(line)] or lines]
    return [item for item in items if _SHORTEST_RULE <= len(item) <= _LONGEST_RULE and not item.endswith(":")]
