"""Splitting a change into clauses of one verb each, and extracting their points, distances, angles and sizes."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from simgen.core.errors import InputError
from simgen.rule_coder.edit.sizes import COMPARATIVES, SizeChange, parse_size_changes
from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.parser.normalize import fold_characters, rewrite
from simgen.rule_coder.parser.tokenize import parse_measure, parse_number, tokenize
from simgen.world.assets import Vec2

# Marker tokens that the grammar puts before a noun: FROM for a current location, and TO for a destination.
FROM = "mark_from"
TO = "mark_to"

DEFAULT_STEP = 0.5
"""How far something is moved, in metres, if the change gives only a direction."""
CAPABILITIES = (
    'It can add, remove, move, turn, resize and replace things, as in "add two chairs around the table", and set the '
    "time and the fog. For more, choose a language model with `model=`."
)

_VERBS = {
    "count": "(?:double|halve|set|reduce|trim) the number of",
    "add": "add|put|place|insert|build|stack|hang|install|include|lay|scatter|give"
    "|(?:i|we) (?:want|need|would like)|id like"
    r"|(?:plant|park|stand|set)(?= (?:an?|some|another|\d+|one|two|three|four|five|six|ten)\b)",
    "remove": "remove|delete|get rid of|take(?: away| out| down)?|throw (?:out|away)|clear(?: away| out)?|empty|erase"
    "|(?:cut|chop) down|lose|discard",
    "move": "move|shift|push|slide|pull|relocate|bring|drag|nudge",
    "turn": r"turn(?! (?:on|off|up|down)\b)|rotate|spin",
    "replace": "replace|swap(?: out)?|exchange",
    "make": "make|resize|change|set|scale|enlarge|grow|shrink|widen|lengthen|extend|shorten|raise|lower|double|halve"
    "|(?:increase|decrease|reduce)(?= the (?:size|height|length|width|depth))",
    "keep": "keep|leave|(?:dont|do not)(?= (?:touch|move|remove|change|delete))",
}
_ANY_VERB = "|".join(f"(?P<{action}>{verbs})" for action, verbs in _VERBS.items())
_FILLERS = (
    r"(?:(?:please|and|but|then|also|now|finally|just|lets|can you|could you|can we"
    r"|(?:i want|i need|i would like|id like) to)\b,? ?)*"
)
_CLAUSE_START = re.compile(rf"(?:^|[,;.!] ?| (?=(?:and|but|then)\b)){_FILLERS}(?:{_ANY_VERB})\b")
_COORDINATE = r"-?\d{1,6}(?:\.\d+)?"
_POINT = re.compile(
    rf"(?:\b(?:at|to|on) )?(?:the )?(?:position |point |coordinates )?[(\[] ?({_COORDINATE}), ?({_COORDINATE}) ?[)\]]"
    rf"|\b(?:at|to) (?:x ?= ?)?({_COORDINATE})(?:, ?| (?=y))(?:y ?= ?)?({_COORDINATE})\b"
)
# In "every lamp, keep the one in the hall", "the one" is a lamp.
_KEEP_THE_ONE = re.compile(
    r"\b(?:all|every|the)(?: of)?(?: the)? ((?:(?!in |from |on )[a-z]+ ?){1,3}?)"
    r"((?: (?:in|from|on) [^,]*)?,? (?:but )?keep) "
    r"(?:the ones?|those)(?= (?:in|on|by|near|next|beside|closest|nearest|around)\b)"
)
# Directions in degrees anticlockwise. `_COMPASS` is measured from east, and `_OWN_DIRECTIONS` from an object's front.
_COMPASS = {"east": 0, "northeast": 45, "north": 90, "northwest": 135, "west": 180, "southwest": 225, "south": 270}
_COMPASS |= {"southeast": 315, "right": 0, "left": 180}
_OWN_DIRECTIONS = {"forward": 0, "forwards": 0, "back": 180, "backward": 180, "backwards": 180}
_DIRECTIONS = _COMPASS | _OWN_DIRECTIONS


class MoveStep(NamedTuple):
    """A distance in metres, and a direction in degrees that may be relative to the object's own front."""

    distance: float
    angle: float
    is_relative: bool


@dataclass
class Clause:
    """One verb of a change, and its arguments.

    Attributes:
        action: A key of `_VERBS`, or empty for a clause with no verb.
        verb: The verb as it was written.
        text: The clause as a message quotes it.
        words: The tokens that are left to parse.
        turn: An angle in degrees anticlockwise.
        distance: A distance in metres that has no direction.
        wall: The ends of a wall to add.
    """

    action: str
    verb: str
    text: str
    words: list[str] = field(default_factory=list)
    point: Vec2 | None = None
    steps: list[MoveStep] = field(default_factory=list)
    size_changes: list[SizeChange] = field(default_factory=list)
    turn: float | None = None
    distance: float | None = None
    wall: tuple[Vec2, Vec2] | None = None

    def take(self, *words: str) -> bool:
        """Remove some words from the clause, and return whether any of them was there."""
        was_there = any(word in self.words for word in words)
        self.words = [word for word in self.words if word not in words]
        return was_there

    def displacement(self, yaw: float) -> Vec2:
        """The sum of the steps in the world's frame, for an object with a `yaw` in degrees."""
        x = y = 0.0
        for step in self.steps:
            angle = math.radians(step.angle + yaw if step.is_relative else step.angle)
            x += step.distance * math.cos(angle)
            y += step.distance * math.sin(angle)
        # Adding zero turns -0.0 into 0.0.
        return round(x, 4) + 0.0, round(y, 4) + 0.0


def not_understood(text: str, words: list[str] | None = None) -> InputError:
    """The error for a clause that the rules cannot parse, or for some `words` in it."""
    part = f'"{", ".join(words)[:200]}" in ' if words else ""
    return InputError(f'The offline coder is rule-based, and does not understand {part}"{text[:200]}". {CAPABILITIES}')


def split_clauses(change: str) -> Iterator[Clause]:
    """The clauses of a change, in its order."""
    text = re.sub(r"(?<![\w)])\.(?=\d)", "0.", fold_characters(change))
    text = rewrite(rewrite(text, "command"), "scope")
    text = _KEEP_THE_ONE.sub(r"all \1\2 all \1", text)
    starts = list(_CLAUSE_START.finditer(text))
    ends = [*(start.start() for start in starts), len(text)]
    if opening := re.sub(rf"^{_FILLERS}", "", text[: ends[0]]).strip(" ,.;!"):
        yield _parse_clause("", "", opening)
    for start, end in zip(starts, ends[1:], strict=True):
        action = str(start.lastgroup)
        arguments = text[start.end() : end].strip(" ,.;!?")
        for part in _split_gapped(arguments) if action in ("move", "turn", "make") else [arguments]:
            yield _parse_clause(action, start[action], part)


def _split_gapped(text: str) -> list[str]:
    """Split the arguments of one verb into separate changes.

    "The sofa longer and the desk smaller" is two changes, whereas "the sofa and the desk" is one.
    """
    first, *pieces = re.split(r"(?:,| and|, and) (?=the )", text)
    found = [first]
    for piece in pieces:
        if any(word in _DIRECTIONS or word in COMPARATIVES or word[0].isdigit() for word in tokenize(found[-1])):
            found.append(piece)
        else:
            found[-1] = f"{found[-1]} and {piece}".removeprefix(" and ")
    return found


def _parse_clause(action: str, verb: str, arguments: str) -> Clause:
    clause = Clause(action, verb, text=f"{verb} {arguments}".strip())
    arguments = _take_points(clause, arguments)
    is_negative = bool(re.search(r"(?<!\w)-\.?\d", arguments))
    if is_negative and action != "turn":
        raise InputError(
            f'The offline coder reads no negative numbers, as in "{clause.text[:200]}". Say it the other way.'
        )
    arguments = arguments.replace("%", " percent").replace("°", " degrees")
    log = ParsedRequest()
    clause.words = tokenize(rewrite(arguments, "clause"), log)
    if log.ignored:
        # A word such as the "north" of "by the north wall" may say which object is meant.
        raise not_understood(clause.text, log.ignored)
    if action == "move" or (action == "turn" and "facing" in clause.words):
        _take_steps(clause)
    if action == "turn" and clause.words[-1:] in (["on"], [FROM]):
        # "Turn the lamp off" is not a rotation.
        clause.action = ""
    elif action == "turn":
        _take_angle(clause, is_negative)
    elif action == "make":
        clause.size_changes, clause.words = parse_size_changes(verb, clause.words, clause.text)
    return clause


def _take_points(clause: Clause, arguments: str) -> str:
    """Set the clause's point or wall, and return its arguments without them."""
    numbers = [float(value) for found in _POINT.finditer(arguments) for value in found.groups() if value is not None]
    points = list(zip(numbers[::2], numbers[1::2], strict=True))
    if not points:
        return arguments
    rest = _POINT.sub(" ", arguments)
    if len(points) == 2 and clause.action == "add" and re.fullmatch(r"an? wall (from|between +and) *", rest):
        clause.wall = (points[0], points[1])
        return ""
    takes_point = clause.action in ("add", "move", "remove") and not clause.verb.startswith(("remove", "delete"))
    if len(points) > 1 or not takes_point:
        raise InputError(
            f'The offline coder reads one point, to add or move something to, and cannot do "{clause.text[:200]}".'
        )
    clause.point = points[0]
    return rest


def _take_steps(clause: Clause) -> None:
    words = clause.words
    pairs = list(pairwise([*words, ""]))
    directions = [word for word, after in pairs if word in _DIRECTIONS and after != "of"]
    lengths = [measure for measure in map(parse_measure, words) if measure and len(measure.sides) == 1]
    words_from_end = len(words) - max(map(words.index, directions), default=0)
    if not lengths and words[-2:-1] != ["facing"] and words_from_end > 3:
        # "Back" is not a direction in "move the chair back into the kitchen".
        directions = []
    if not directions:
        if len(lengths) == 1:
            clause.distance = lengths[0].sides[0]
            clause.words = [word for word, after in pairs if (word, after) != ("by", lengths[0].word)]
            clause.take(lengths[0].word)
        return
    if len(lengths) not in (0, len(directions)):
        raise InputError(
            f'Give each direction its own distance in "{clause.text[:200]}", as in "1 m north and 2 m east".'
        )
    for index, direction in enumerate(directions):
        distance = lengths[index].sides[0] if lengths else DEFAULT_STEP
        clause.steps.append(MoveStep(distance, _DIRECTIONS[direction], is_relative=direction in _OWN_DIRECTIONS))
    clause.take(*directions, *(length.word for length in lengths), "by", "bit", "little", "slightly", "further")


def _take_angle(clause: Clause, is_negative: bool) -> None:
    """Set the clause's turn, which is a quarter turn anticlockwise unless it says otherwise."""
    words = clause.words
    last = words[-1] if words else ""
    token = words[words.index("degrees") - 1] if "degrees" in words[1:] else last
    angle = parse_number(token) if "degrees" in words or token[:1].isdigit() else None
    if angle is not None:
        clause.take(token, "degrees", "by", "through")
    elif last in ("around", "round"):
        angle = 180.0
        words.pop()
    else:
        angle = 90.0
    is_clockwise = clause.take("clockwise", "right") or is_negative
    clause.take("anticlockwise", "left")
    clause.turn = -angle if is_clockwise else angle
