"""Changes of size: parsing them out of a clause, and turning them into factors on an object's sides."""

import re
from dataclasses import dataclass, field

from simgen.core.errors import InputError
from simgen.rule_coder.parser.tokenize import parse_measure, parse_number
from simgen.world.assets import Vec3

# The side that each word changes. "" means all three sides, and "short" means whichever side is longest.
_SIDES = {"long": "length", "wide": "width", "deep": "depth", "tall": "height", "high": "height"}
_SIDES |= {side: side for side in _SIDES.values()} | {"big": "", "large": "", "size": ""}
_MORE = {"longer": "length", "lengthen": "length", "extend": "length", "wider": "width", "widen": "width"}
_MORE |= {"deeper": "depth", "taller": "height", "higher": "height", "raise": "height"}
_MORE |= dict.fromkeys(("bigger", "larger", "enlarge", "grow", "increase"), "")
_LESS = {"shorter": "short", "shorten": "short", "narrower": "width", "shallower": "depth", "lower": "height"}
_LESS |= dict.fromkeys(("smaller", "shrink", "decrease", "reduce"), "")
_FACTORS = {"twice": 2.0, "double": 2.0, "half": 0.5, "halve": 0.5, "triple": 3.0}
_FUNCTION_WORDS = ("as", "by", "times", "percent", "factor", "much", "lot", "bit", "slightly", "little", "to")
_VAGUE_GROWTH = 1.25

COMPARATIVES = frozenset((*_MORE, *_LESS, *_FACTORS))


@dataclass(frozen=True)
class SizeChange:
    """A new length for one `side`, or for all sides if it is "". The length is `metres`, or `factor * old + more`."""

    side: str = ""
    factor: float = 1.0
    more: float = 0.0
    metres: float | None = None
    is_vague: bool = False


@dataclass
class _Quantities:
    """The numbers in a clause. A percentage (`share`) or a length `is_absolute` after "to": "shrink it to 80%"."""

    factor: float | None = None
    share: float | None = None
    lengths: list[float] = field(default_factory=list)
    is_absolute: bool = False
    named_sides: list[SizeChange] = field(default_factory=list)
    tokens: set[str] = field(default_factory=set)


def parse_size_changes(verb: str, words: list[str], text: str) -> tuple[list[SizeChange], list[str]]:
    """The changes of size in a clause, and the words that are left. `text` is the clause, for a message."""
    # In "10% longer and 5 cm taller", each part has its own amount.
    parts = [part.split() for part in re.split(r"\band\b|,", " ".join(words))]
    if sum(any(word[0].isdigit() or word in _FACTORS for word in part) for part in parts) < 2:
        return _parse_part(verb, words)
    results = [_parse_part(verb, part) for part in parts]
    if any(rest for _, rest in results[1:]):
        raise InputError(f'Give each thing a sentence of its own in "{text[:200]}".')
    return [change for changes, _ in results for change in changes], results[0][1]


def _parse_part(verb: str, words: list[str]) -> tuple[list[SizeChange], list[str]]:
    all_words = [verb, *words]
    quantities = _find_quantities(all_words)
    given = [value for value in (quantities.factor, quantities.share, *quantities.lengths) if value is not None]
    if len(given) > 1:
        return quantities.named_sides, words
    changes = quantities.named_sides or _comparative_changes(all_words, quantities)
    if not changes:
        return [], words
    used = {*quantities.tokens, *_SIDES, *COMPARATIVES, *_FUNCTION_WORDS}
    return changes, [word for word in words if word not in used]


def _find_quantities(words: list[str]) -> _Quantities:
    found = _Quantities(factor=next((_FACTORS[word] for word in words if word in _FACTORS), None))
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        number = parse_number(word)
        measure = parse_measure(word)
        sides = measure.sides if measure else ()
        if number and after == "percent":
            found.share = number / 100
            found.is_absolute = before == "to"
        elif number and (after == "times" or (before in ("by", "of") and word[0].isdigit() and not after)):
            found.factor = number
        elif len(sides) > 1:
            ordered = zip(("length", "breadth", "height"), (*sorted(sides[:2], reverse=True), *sides[2:]), strict=False)
            found.named_sides += [SizeChange(side, metres=metres) for side, metres in ordered]
        elif sides and (side := _SIDES.get(word[-4:]) or _SIDES.get(after)):
            # The token of "2 m long" ends in its adjective.
            found.named_sides.append(SizeChange(side, metres=sides[0]))
        elif sides:
            found.lengths.append(sides[0])
            found.is_absolute = before == "to"
        else:
            continue
        found.tokens.add(word)
    return found


def _comparative_changes(words: list[str], quantities: _Quantities) -> list[SizeChange]:
    """The changes for words such as "longer" and "shrink", by the given quantity or else by a default factor."""
    named_side = next((_SIDES[word] for word in words if _SIDES.get(word)), "")
    directions = [(_MORE[word] or named_side, 1) for word in words if word in _MORE]
    directions += [(_LESS[word] or named_side, -1) for word in words if word in _LESS]
    changes = []
    for side, sign in directions or [(named_side, 0)]:
        is_absolute = quantities.is_absolute or sign == 0
        if quantities.lengths and is_absolute:
            changes.append(SizeChange(side or "length", metres=quantities.lengths[0]))
        elif quantities.lengths:
            changes.append(SizeChange(side or "length", more=sign * quantities.lengths[0]))
        elif (share := quantities.share) is not None:
            changes.append(SizeChange(side, share if is_absolute else 1 + sign * share))
        elif (factor := quantities.factor) is not None:
            changes.append(SizeChange(side, 1 / factor if sign < 0 and factor > 1 else factor))
        elif sign:
            changes.append(SizeChange(side, _vague_growth(words) ** sign, is_vague=True))
    return changes


def _vague_growth(words: list[str]) -> float:
    if "much" in words or "lot" in words:
        return _VAGUE_GROWTH**2
    return float(_VAGUE_GROWTH**0.5) if {"bit", "slightly", "little"}.intersection(words) else _VAGUE_GROWTH


def scale_factors(changes: list[SizeChange], size: Vec3, is_ground: bool = False) -> tuple[float, ...]:
    """The scale factors along x, y and z. An object's width is along its y axis, and the ground's along x."""
    long_axis = int(size[1] >= size[0])
    axes = {"length": long_axis, "breadth": 1 - long_axis, "depth": 0, "width": 1, "height": 2}
    axes["short"] = 2 if size[2] > size[long_axis] else long_axis
    if is_ground:
        axes |= {"width": 0, "depth": 1}
        if len(changes) > 1 and size[0] >= size[1]:
            axes |= {"length": 0, "breadth": 1}
    elif any(change.side == "length" for change in changes):
        axes["width"] = 1 - long_axis
    factors = [1.0, 1.0, 1.0]
    for change in changes:
        for axis in [axes[change.side]] if change.side else range(3):
            new_length = change.metres or size[axis] * change.factor + change.more
            factors[axis] = round(new_length / size[axis], 4)
    return tuple(factors)
