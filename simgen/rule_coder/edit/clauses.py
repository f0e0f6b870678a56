"""Cutting a change into clauses of one verb each, and taking the places, distances and sizes out of them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from simgen.core.errors import InputError
from simgen.rule_coder.edit.rewording import plainly
from simgen.rule_coder.parser.tokenize import parse_amount, parse_measure, tokenize
from simgen.world.assets import Vec2

FROM, TO = "mark_from", "mark_to"
"""Words put before a noun, which say whether it is where something is now or where it is to go."""

_VERBS = {
    "count": "(?:double|halve|set|reduce|trim) the number of",
    "add": "add|put|place|insert|build|stack|hang|install|include|lay|scatter|give"
    "|(?:i|we) (?:want|need|would like)|id like"
    r"|(?:plant|park|stand|set)(?= (?:an?|some|another|\d+|one|two|three|four|five|six|ten)\b)",
    "remove": "remove|delete|get rid of|take(?: away| out| down)?|throw (?:out|away)|clear(?: away| out)?|empty|erase"
    "|(?:cut|chop) down|lose|discard",
    "move": "move|shift|push|slide|pull|relocate|bring|drag|nudge",
    "turn": "turn(?! (?:on|off|up|down)\\b)|rotate|spin",
    "replace": "replace|swap(?: out)?|exchange",
    "make": "make|resize|change|set|scale|enlarge|grow|shrink|widen|lengthen|extend|shorten|raise|lower|double|halve"
    "|(?:increase|decrease|reduce)(?= the (?:size|height|length|width|depth))",
    "keep": "keep|leave|(?:dont|do not)(?= (?:touch|move|remove|change|delete))",
}
_VERB = "|".join(f"(?P<{verb}>{words})" for verb, words in _VERBS.items())
_FILLER = (
    r"(?:(?:please|and|but|then|also|now|finally|just|lets|can you|could you|can we"
    r"|(?:i want|i need|i would like|id like) to)\b,? ?)*"
)
_START = re.compile(rf"(?:^|[,;.!] ?| (?=(?:and|but|then)\b)){_FILLER}(?:{_VERB})\b")
_NUMBER = r"-?\d{1,6}(?:\.\d+)?"
_POINT = re.compile(
    rf"(?:\b(?:at|to|on) )?(?:the )?(?:position |point |coordinates )?[(\[] ?({_NUMBER}), ?({_NUMBER}) ?[)\]]"
    rf"|\b(?:at|to) (?:x ?= ?)?({_NUMBER})(?:, ?| (?=y))(?:y ?= ?)?({_NUMBER})\b"
)
_REWRITES = (
    (r"\bhalf an? (metre|meter)\b", r"0.5 m"),
    (r"\ban? (metre|meter|foot)\b", r"1 \1"),
    ("%", " percent"),
    ("°", " degrees"),
    (r"\b(?:anti|counter)[ -]?clockwise\b", "anticlockwise"),
    (r"\b(north|south)[ -]?(east|west)\b", r"\1\2"),
    (r"\b(?:closest|nearest)(?: to)?(?= the)", "near nearest"),
    (r"\b(?:farthest|furthest)(?: away)? from\b", "near farthest"),
    (r"\b(?:further|farther)(?: away)? from\b", "away from"),
    (r"\b(?:for me|for us|as well)\b", ""),
    (r"\b(?:closer|nearer|towards?)(?: to)?\b", "near"),
    (r"\b(?:so that it faces|so it faces|to face|to look at)\b", "facing"),
    (r"\b(?:to|into) (the|a) (middle|centre|center|corner)\b", r"in \1 \2"),
    (r"\b(?:next to|up to|up against|to|near|beside) (the|a) wall\b", "against the wall"),
    (r"\b(?:to|onto) the (floor)\b", "on the floor"),
    (r"\b(?<!across )(?<!away )(?<!far )(?:from|out of|off of|off)\b", f"in {FROM}"),
    (r"\b(?:onto|on to)\b", f"on {TO}"),
    (r"\b(?<!next )(?<!close )(?<!adjacent )(?<!up )(?:over to|to|into)\b(?! \d)", f"in {TO}"),
)
_COMPASS = {"east": 0, "northeast": 45, "north": 90, "northwest": 135, "west": 180, "southwest": 225, "south": 270}
_COMPASS |= {"southeast": 315, "right": 0, "left": 180}
_OWN = {"forward": 0, "forwards": 0, "back": 180, "backward": 180, "backwards": 180}
_SIDES = {"long": "length", "wide": "width", "deep": "depth", "tall": "height", "high": "height"}
_SIDES |= {side: side for side in _SIDES.values()} | {"big": "", "large": "", "size": ""}
_MORE = {"longer": "length", "lengthen": "length", "extend": "length", "wider": "width", "widen": "width"}
_MORE |= {"deeper": "depth", "taller": "height", "higher": "height", "raise": "height"}
_MORE |= dict.fromkeys(("bigger", "larger", "enlarge", "grow", "increase"), "")
_LESS = {"shorter": "short", "shorten": "short", "narrower": "width", "shallower": "depth", "lower": "height"}
_LESS |= dict.fromkeys(("smaller", "shrink", "decrease", "reduce"), "")
_FACTORS = {"twice": 2.0, "double": 2.0, "half": 0.5, "halve": 0.5, "triple": 3.0}
_HOW = {*_COMPASS, *_OWN, *_MORE, *_LESS, *_FACTORS}
STEP, _GROWTH = 0.5, 1.25


@dataclass(frozen=True)
class Sizing:
    """One `side` (or all, if that is empty) becomes `metres` if given, or else `factor` times as long and `more`."""

    side: str = ""
    factor: float = 1.0
    more: float = 0.0
    metres: float | None = None
    is_vague: bool = False


@dataclass
class Clause:
    """`words` are what is left to read. `steps` are a distance, a direction, and whether that is from its own front.

    `length` is a distance that has no direction, and `wall` the ends of one to add.
    """

    verb: str
    word: str
    text: str
    words: list[str]
    point: Vec2 | None = None
    steps: list[tuple[float, float, bool]] = field(default_factory=list)
    sizings: list[Sizing] = field(default_factory=list)
    turn: float | None = None
    length: float | None = None
    wall: tuple[Vec2, Vec2] | None = None

    def take(self, *wanted: str) -> bool:
        """Whether any of some words is there. They are then not."""
        before, self.words = self.words, [word for word in self.words if word not in wanted]
        return len(before) > len(self.words)

    def shift(self, yaw: float) -> Vec2:
        angles = [(length, math.radians(angle + yaw * is_own)) for length, angle, is_own in self.steps]
        x, y = (round(sum(length * part(angle) for length, angle in angles), 4) + 0.0 for part in (math.cos, math.sin))
        return x, y


def clauses(change: str) -> Iterator[Clause]:
    text = plainly(change)
    starts = list(_START.finditer(text))
    if opening := re.sub(rf"^{_FILLER}", "", text[: starts[0].start() if starts else None]).strip(" ,.;!"):
        yield _clause("", "", opening)
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), None], strict=False):
        verb = str(start.lastgroup)
        for part in _parts(verb, text[start.end() : end].strip(" ,.;!?")):
            yield _clause(verb, start[verb], part)


def _parts(verb: str, text: str) -> list[str]:
    """ "The sofa longer and the desk smaller" are two changes, and "the sofa and the desk smaller" one."""
    parts = [""]
    for piece in re.split(r"(?:,| and|, and) (?=the )", text) if verb in ("move", "turn", "make") else [text]:
        if any(word in _HOW or word[0].isdigit() for word in tokenize(parts[-1])):
            parts.append("")
        parts[-1] += f" and {piece}" if parts[-1] else piece
    return parts


def _clause(verb: str, word: str, text: str) -> Clause:
    whole, point = f"{word} {text}".strip(), None
    numbers = [float(value) for found in _POINT.finditer(text) for value in found.groups() if value is not None]
    if len(numbers) == 2:
        point, text = (numbers[0], numbers[1]), _POINT.sub(" ", text)
    elif len(numbers) == 4 and verb == "add" and re.fullmatch(r"an? wall (from|between +and) *", _POINT.sub("", text)):
        return Clause(verb, word, whole, [], wall=((numbers[0], numbers[1]), (numbers[2], numbers[3])))
    if numbers and (point is None or verb not in ("add", "move", "remove") or word.startswith(("remove", "delete"))):
        raise InputError(
            f'The offline coder reads one point, to add or move something to, and cannot do "{whole[:200]}".'
        )
    if (is_negative := bool(re.search(r"(?<!\w)-\.?\d", text))) and verb != "turn":
        raise InputError(f'The offline coder reads no negative numbers, as in "{whole[:200]}". Say it the other way.')
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    clause = Clause(verb, word, whole, tokenize(text), point)
    if verb == "move" or (verb == "turn" and "facing" in clause.words):
        _take_steps(clause)
    if verb == "turn" and {"on", FROM} & {*clause.words[-1:]}:
        clause.verb = ""
    elif verb == "turn":
        _take_turn(clause, is_negative)
    if verb == "make":
        _take_each_size(clause)
    return clause


def _length(word: str) -> float | None:
    measure = parse_measure(word)
    return measure.sides[0] if measure and len(measure.sides) == 1 else None


def _number(word: str) -> float | None:
    if re.fullmatch(r"\d{1,6}(\.\d+)?", word):
        return float(word)
    amount = parse_amount([word], True)[0]
    return float(amount.count) if amount and amount.most and word not in ("another", "both") else None


def _take_steps(clause: Clause) -> None:
    words = clause.words
    pairs = list(pairwise([*words, ""]))
    ways = [word for word, after in pairs if (word in _COMPASS or word in _OWN) and after != "of"]
    lengths = [word for word in words if _length(word)]
    if not lengths and {"facing"}.isdisjoint(words[-2:-1]) and len(words) - max(map(words.index, ways), default=0) > 3:
        # It is no direction in "move the chair back into the kitchen".
        ways = []
    if ways and len(lengths) not in (0, len(ways)):
        raise InputError(
            f'Give each direction its own distance in "{clause.text[:200]}", as in "1 m north and 2 m east".'
        )
    for way, length in zip(ways, [*map(_length, lengths), *[STEP] * len(ways)], strict=False):
        clause.steps.append((length or STEP, (_COMPASS | _OWN)[way], way in _OWN))
    if ways:
        clause.take(*ways, *lengths[: len(ways)], "by", "bit", "little", "slightly", "further")
    elif len(lengths) == 1:
        clause.length = _length(lengths[0])
        clause.words = [word for word, after in pairs if (word, after) != ("by", *lengths)]
        clause.take(*lengths)


def _take_turn(clause: Clause, is_negative: bool) -> None:
    words = clause.words
    given = words[words.index("degrees") - 1] if "degrees" in words[1:] else words[-1] if words else ""
    angle = _number(given) if "degrees" in words or given[:1].isdigit() else None
    if angle is not None:
        clause.take(given, "degrees", "by", "through")
    elif words[-1:] in (["around"], ["round"]):
        angle = 180.0
        words.pop()
    sign = -1 if clause.take("clockwise", "right") or is_negative else 1
    clause.take("anticlockwise", "left")
    clause.turn = sign * (90.0 if angle is None else angle)


def _take_each_size(clause: Clause) -> None:
    """In "10% longer and 5 cm taller", each part has its own amount."""
    parts = [replace(clause, words=part.split(), sizings=[]) for part in re.split(r"\band\b|,", " ".join(clause.words))]
    if sum(any(word[0].isdigit() or word in _FACTORS for word in part.words) for part in parts) < 2:
        parts = [replace(clause)]
    for part in parts:
        _take_sizes(part)
    clause.sizings = [sizing for part in parts for sizing in part.sizings]
    clause.words = " and ".join(" ".join(part.words) for part in parts if part.words).split()
    if len(parts) > 1 and any(part.words for part in parts[1:]):
        raise InputError(f'Give each thing a sentence of its own in "{clause.text[:200]}".')


def _take_sizes(clause: Clause) -> None:
    words, used = [clause.word, *clause.words], set[str]()
    growth = _GROWTH ** (
        2 if "much" in words or "lot" in words else 0.5 if {"bit", "slightly", "little"} & {*words} else 1
    )
    factor = next((_FACTORS[word] for word in words if word in _FACTORS), None)
    share, is_absolute, lengths = None, False, []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        number, measure = _number(word), parse_measure(word)
        if number and after == "percent":
            share, is_absolute = number / 100, before == "to"
        elif number and (after == "times" or (before in ("by", "of") and word[0].isdigit() and not after)):
            factor = number
        elif measure and len(measure.sides) > 1:
            sides = (*sorted(measure.sides[:2], reverse=True), *measure.sides[2:])
            clause.sizings += [
                Sizing(s, metres=m) for s, m in zip(("length", "breadth", "height"), sides, strict=False)
            ]
        elif measure and measure.sides and (side := _SIDES.get(word[-4:]) or _SIDES.get(after)):
            clause.sizings.append(Sizing(side, metres=measure.sides[0]))
        elif measure and measure.sides:
            lengths.append((measure.sides[0], before == "to"))
        else:
            continue
        used.add(word)
    if len(lengths) + (share is not None) + (factor is not None) > 1:
        return
    named = next((_SIDES[word] for word in words if _SIDES.get(word)), "")
    changes = [(side, 1) for word in words if (side := _MORE.get(word)) is not None]
    changes += [(side, -1) for word in words if (side := _LESS.get(word)) is not None]
    for side, sign in [] if clause.sizings else changes or [(named, 0)]:
        side = side or named
        if lengths and (lengths[0][1] or not sign):
            clause.sizings.append(Sizing(side or "length", metres=lengths[0][0]))
        elif lengths:
            clause.sizings.append(Sizing(side or "length", more=sign * lengths[0][0]))
        elif share is not None:
            clause.sizings.append(Sizing(side, 1 + sign * share if sign and not is_absolute else share))
        elif factor is not None:
            clause.sizings.append(Sizing(side, 1 / factor if sign < 0 and factor > 1 else factor))
        elif sign:
            clause.sizings.append(Sizing(side, growth**sign, is_vague=True))
    if clause.sizings:
        others = "as by times percent factor much lot bit slightly little to"
        clause.take(*used, *_SIDES, *_MORE, *_LESS, *_FACTORS, *others.split())
