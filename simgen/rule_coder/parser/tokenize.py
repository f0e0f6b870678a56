"""Tokenization, and reading the measurements, times and counts among the tokens."""

import re
from dataclasses import dataclass

from simgen.rule_coder.parser.normalize import (
    NUMBER,
    NUMBER_WORDS,
    SPELT_NUMBER,
    TENS,
    UNIT,
    WordLog,
    fold_characters,
    rewrite,
)

_COUNTS = NUMBER_WORDS | {"another": 1, "single": 1, "lone": 1, "pair": 2, "trio": 3, "couple": 2, "both": 2, "no": 0}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
# For each vague quantifier, the number to build and the minimum that satisfies the request.
_VAGUE = {"few": (3, 2), "some": (3, 2), "handful": (4, 3), "several": (4, 3), "many": (8, 5), "dozens": (30, 20)}
_CONTINUED = (*TENS, "hundred", "thousand")
"""Number words to which the next one is added, as in "twenty five"."""
_QUALIFIERS = ("at_least", "at_most", "more_than", "fewer_than", "half")
_DIGITS = re.compile(r"[0-9]{1,9}")

_METRES = {"km": 1000.0, "cm": 0.01, "mm": 0.001, "m": 1.0, "f": 0.3048, "in": 0.0254}
_LENGTH = rf"\d+(?:\.\d+)?(?:[\s-]*{UNIT}2?(?![a-wyz]))?"
_MEASUREMENT = re.compile(rf"{_LENGTH}(?:[\s-]*(?:x|by)[\s-]*{_LENGTH})*(?:(?<=[a-z])[\s-]+(?:tall|high|long|wide)\b)?")
# The "2 bed" of "a 2 bed flat" is two bedrooms.
_SHORT_ROOM = re.compile(
    rf"\b({NUMBER})[\s-]*(bed|bath)\b"
    r"(?=(?:(?!\b(?:with|in|of|for|rooms?)\b)[^.;])*\b(?:flat|apartment|house|home|bungalow|cottage|villa|condo))"
)
_SPELT_SIDE = re.compile(rf"\b{SPELT_NUMBER}(?=[\s-]+(?:(?:square[\s-]+)?{UNIT}2?\b|by {NUMBER}|[ap]m\b))")
_SPELT_SECOND_SIDE = re.compile(rf"(?:(?<=\d by )|(?<=metres by )|(?<=meters by )){SPELT_NUMBER}")
# The number in "two-seater" is not a count, whereas those in "two-bedroom" and "two-metre" are.
_COUNTED = rf"{NUMBER}|{UNIT}2?|{'|'.join(_MULTIPLES)}|by|x|to|or|sq|square|[ap]m|[a-z]*rooms?|offices?"
_NUMBER_COMPOUND = re.compile(rf"(?<![\d.])\b{NUMBER}-(?!(?:{_COUNTED})\b)[a-z]+")
_NUMBER_FORMATS = (
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"\b(\d+)-(\d+)\b", r"\1 to \2"),
    # Units of area get the suffix 2, as in m2.
    ("\u00b2|\\^2", "2"),
    (rf"(?:\b|(?<=\d))(?:square|sq\.?)[\s-]*({UNIT})\b", r"\g<1>2"),
    (rf"\b({UNIT}) squared\b", r"\g<1>2"),
    # Times become 9h30pm or 21h30, so that any colon that is left opens a list.
    (r"\b(\d{1,2})(?::(\d\d))? ?([ap])\.?m\b", r"\1h\2\3m"),
    (r"\b(\d{1,2}):(\d\d)\b", r"\1h\2"),
    (":", " with "),
)


@dataclass(frozen=True)
class Measurement:
    """Some `sides` in metres, or an `area` in square metres, and the token (`word`) that gave them."""

    word: str
    sides: tuple[float, ...] = ()
    area: float | None = None
    is_height: bool = False


@dataclass(frozen=True)
class Amount:
    """The `count` of things to build, and the range that satisfies the request. `most` is None for no limit."""

    count: int
    least: int
    most: int | None

    def times(self, factor: int) -> "Amount":
        return Amount(self.count * factor, self.least * factor, None if self.most is None else self.most * factor)

    def plus(self, other: "Amount") -> "Amount":
        most = None if self.most is None or other.most is None else self.most + other.most
        return Amount(self.count + other.count, self.least + other.least, most)


def exactly(count: int) -> Amount:
    return Amount(count, count, count)


def tokenize(text: str, log: WordLog | None = None) -> list[str]:
    """Lower-case words and punctuation.

    A measurement is one token, such as `12x8m`, and so is a multi-word expression, such as `in_a_corner`. Words that
    an expression leaves out, such as the "north" of "against the north wall", go to the `log`.
    """
    text = " ".join(fold_characters(text).split())
    text = _SHORT_ROOM.sub(r"\1 \2room", text)
    text = _SPELT_SIDE.sub(_to_digits, text)
    text = _NUMBER_COMPOUND.sub(lambda found: re.sub(r"[\s-]+", "_", found[0]), text)
    for pattern, replacement in _NUMBER_FORMATS:
        text = re.sub(pattern, replacement, text)
    text = rewrite(text, "expression", log)
    text = _SPELT_SECOND_SIDE.sub(_to_digits, text)
    text = _MEASUREMENT.sub(lambda found: re.sub(r"[\s-]", "", found[0]).replace("by", "x"), text)
    return re.findall(r"\d\w*(?:\.\d\w*)*|\w+|[,.;]", text)


def _to_digits(found: re.Match[str]) -> str:
    return str(sum(NUMBER_WORDS[word] for word in re.split(r"[\s-]+", found[0])))


def parse_measure(word: str) -> Measurement | None:
    """The measurement in a token, if any. A side with no unit uses the last side's unit, or else metres."""
    sides = []
    for side in re.sub("(tall|high|long|wide)$", "", word).split("x"):
        found = re.fullmatch(rf"(?P<value>\d{{1,9}}(?:\.\d+)?)(?P<unit>{UNIT})?(?P<squared>2)?", side)
        if found is None:
            return None
        sides.append(found)
    if len(sides) > 3 or (len(sides) == 1 and not sides[0]["unit"]):
        return None
    scales = [_metres_per(side["unit"] or sides[-1]["unit"] or "m") for side in sides]
    metres = tuple(round(float(side["value"]) * scale, 3) for side, scale in zip(sides, scales, strict=True))
    if not all(metres):
        return None
    if len(sides) == 1 and sides[0]["squared"]:
        return Measurement(word, area=round(metres[0] * scales[0], 1))
    return Measurement(word, metres, is_height=word.endswith(("tall", "high")))


def _metres_per(unit: str) -> float:
    return next(metres for prefix, metres in _METRES.items() if unit.startswith(prefix))


def parse_hour(word: str) -> float | None:
    """The hour of the day in a token such as `3h30pm`, if it is a time."""
    found = re.fullmatch(r"(?P<hour>[01]?[0-9]|2[0-3])h(?P<minute>[0-5][0-9])?(?P<half>am|pm)?", word)
    if found is None or not (found["minute"] or found["half"]):
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    return round(hour + int(found["minute"] or 0) / 60, 2)


def is_number(word: str) -> bool:
    return bool(_DIGITS.fullmatch(word)) or word in _COUNTS or word in _MULTIPLES or word in _VAGUE


def parse_number(word: str) -> float | None:
    """The value of a token that is one exact number, such as "2.5" or "three"."""
    if re.fullmatch(r"\d{1,6}(\.\d+)?", word):
        return float(word)
    amount, _ = parse_amount([word])
    return float(amount.count) if amount and amount.most and word not in ("another", "both") else None


def parse_amount(words: list[str], plural: bool = True) -> tuple[Amount | None, list[str]]:
    """The amount given by a noun's modifiers, if any, and the remaining modifiers."""
    count = None
    range_start = None
    vague = None
    rest = []
    other_numbers = _other_numbers(words)
    for index, word in enumerate(words):
        if index in other_numbers:
            rest.append(word)
        elif _DIGITS.fullmatch(word):
            count = int(word)
        elif word in _MULTIPLES:
            multiplier = count or 1
            count = _MULTIPLES[word] // 2 if "half" in words else multiplier * _MULTIPLES[word]
        elif word in _VAGUE:
            vague = Amount(*_VAGUE[word], None)
        elif word in _COUNTS:
            continues = index > 0 and words[index - 1] in _CONTINUED
            count = _COUNTS[word] + ((count or 0) if continues else 0)
        elif word == "to" and count is not None:
            range_start = count
        elif word not in _QUALIFIERS:
            rest.append(word)
    if count is None:
        return (vague, rest) if vague else (None, words)
    if count > 1 and not plural and words[-1] in rest:
        # In "a 3 seater sofa" the number belongs to the word after it.
        return None, words
    rest += [word for word in words if word in _VAGUE and word != "some"]
    return _qualified_amount(count, range_start, words), rest


def _qualified_amount(count: int, range_start: int | None, words: list[str]) -> Amount:
    if "more_than" in words:
        count += 1
    if "fewer_than" in words:
        count = max(0, count - 1)
    if "at_least" in words or "more_than" in words:
        return Amount(count, count, None)
    if "at_most" in words or "fewer_than" in words:
        return Amount(count, 0, count)
    low, high = sorted((count if range_start is None else range_start, count))
    return Amount((low + high + 1) // 2, low, high)


def _other_numbers(words: list[str]) -> set[int]:
    """The indices of the numbers that are not the count, if there are several, as in "six 2 seater sofas"."""
    numbers: list[list[int]] = []
    for index, word in enumerate(words):
        if not is_number(word) or word in _VAGUE:
            continue
        before = words[index - 1] if index else ""
        is_compound = word in _MULTIPLES or (word in NUMBER_WORDS and before in _CONTINUED)
        if numbers and (is_compound or before in ("to", "another")):
            numbers[-1].append(index)
        else:
            numbers.append([index])
    # In "3 robots need 5 crates", the count is the number right before the noun.
    is_last = len(numbers) > 1 and numbers[-1][-1] == len(words) - 1 and numbers[-1][0] > numbers[-2][-1] + 1
    others = numbers[:-1] if is_last else numbers[1:]
    return {index for number in others for index in number}
