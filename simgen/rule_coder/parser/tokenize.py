"""Splitting a request into words, and reading the numbers and measurements among them."""

import re
from dataclasses import dataclass

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBERS = {word: value for value, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split())}
_NUMBERS |= {word: 20 + 10 * place for place, word in enumerate(_TENS)}
_SPELT = rf"(?:(?:{'|'.join(_TENS)})[\s-]+)?(?:{'|'.join(_NUMBERS)})\b"
NUMBER = rf"(?:\d{{1,9}}\b|{_SPELT})"
_OTHER_NUMBERS = {"another": 1, "single": 1, "lone": 1, "pair": 2, "trio": 3, "couple": 2, "both": 2, "no": 0}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
# So many are made, and the second number would still do.
_VAGUE = {"few": (3, 2), "some": (3, 2), "handful": (4, 3), "several": (4, 3), "many": (8, 5), "dozens": (30, 20)}

_METRES = {"km": 1000.0, "cm": 0.01, "mm": 0.001, "m": 1.0, "f": 0.3048, "in": 0.0254}
UNIT = r"(?:metres?|meters?|cm|mm|km|m|ft|feet|foot|inches|inch)"
NO_WALL_THING = r"(?! (?:cabinet|cupboard|unit|mirror|clock|shelf|shelve)s?\b)"
"""A pattern that fails after the "wall" of "a wall cabinet"."""
_LENGTH = rf"\d+(?:\.\d+)?(?:[\s-]*{UNIT}2?(?![a-wyz]))?"
_MEASURE = re.compile(rf"{_LENGTH}(?:[\s-]*(?:x|by)[\s-]*{_LENGTH})*(?:(?<=[a-z])[\s-]+(?:tall|high|long|wide)\b)?")
_SHORT_ROOM = re.compile(
    rf"\b({NUMBER})[\s-]*(bed|bath)\b"
    r"(?=(?:(?!\b(?:with|in|of|for|rooms?)\b)[^.;])*\b(?:flat|apartment|house|home|bungalow|cottage|villa|condo))"
)
# The number in "two-seater" counts no sofas. That in "two-bedroom" or "two-metre" does count rooms or metres.
_COUNTED = rf"{NUMBER}|{UNIT}2?|{'|'.join(_MULTIPLES)}|by|x|to|or|sq|square|[ap]m|[a-z]*rooms?|offices?"
_NUMBER_COMPOUND = re.compile(rf"(?<![\d.])\b{NUMBER}-(?!(?:{_COUNTED})\b)[a-z]+")
_REWRITES = (
    ("\u00d7", "x"),
    ("\u00b2|\\^2", "2"),
    ("['\u2019]", ""),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (rf"\b(?:square|sq\.?)[\s-]*({UNIT})\b", r"\g<1>2"),
    (rf"(?<!\ba )(?<![\d.])(\d+(?:\.\d+)?) ?({UNIT}) square\b", r"\1 by \1 \2"),
    (rf"(?<=\d)sq\s*({UNIT})\b", r"\g<1>2"),
    (r"\b(\d{1,2})(?::(\d\d))? ?([ap])\.?m\b", r"\1h\2\3m"),
    (r"\b(\d{1,2}):(\d\d)\b", r"\1h\2"),
    (":", " with "),
    (r"\b([lu])[\s-]shaped?\b(?! sofa)", r"\1_shaped"),
    (r"\b(?:does not|do not|doesnt|dont|should not|must not) (?:have|contain|want|include)\b(?: an?\b)?", "without"),
    (r"\b(?:not many|hardly any)\b", "few"),
    (r"\bnot (?:an?|any)\b", "no"),
    (r"\b(?:on|at) (?:either|each|both) sides?\b(?! table)(?: of\b)?", "either_side"),
    (r"\b(?:a lot|lots|plenty|loads|full) of\b|\bnumerous\b", "many"),
    (r"\b(?:at most|up to|no more than)\b", "at_most"),
    (r"\b(?:at least|no fewer than)\b", "at_least"),
    (r"\b(?:more than|over)(?= " + NUMBER + ")", "more_than"),
    (r"\b(?:fewer|less) than\b", "fewer_than"),
    (rf"\bbetween ({NUMBER}) and ({NUMBER})", r"\1 to \2"),
    (rf"\b({NUMBER}) or (?={NUMBER})", r"\1 to "),
    (r"\b(\d+)-(\d+)\b", r"\1 to \2"),
    (r"\bin (?:each|every|all(?: four)?(?: the)?) corners?\b", "in_each_corner"),
    (r"\bin (?:the|a|one) corner\b|\bin (?:the )?corners\b", "in_a_corner"),
    (r"\b(?:in|at) the (?:middle|centre|center)\b", "in_the_middle"),
    (r"\b(?:against|along|by|on|lining) (?:the |a |one )?(?:walls?|edges?)\b" + NO_WALL_THING, "against_a_wall"),
    (r"\b(in_each_corner|in_a_corner|in_the_middle|against_a_wall) of\b", r"\1 in"),
    (r"\bin (?:a |neat |straight )?(?:rows?|lines?|grid)\b", "in_rows"),
    (r"\b(?:a )?(?:rows?|lines?) of\b", "rows_of"),
    (r"\bside by side\b", "next to each other"),
    (r"\b(?:each|every) (?:one(?: of them)?|of them)\b", "each"),
    (r"\b(?:has|have|with) an? (?:door|doorway)(?: leading| that leads)? (?:to|into|onto)\b", "opens into"),
    (r"\b(?:each other|one another)\b", "each_other"),
    (r"\bon the (?:floor|ground)\b", "on_the_floor"),
    (r"\bopen[\s-]plan\b(?! office)", "open_plan"),
    (r"\bper\b", "in each"),
)


@dataclass(frozen=True)
class Measurement:
    """Some `sides` in metres, or an `area` in square metres, and the `word` that gave them."""

    word: str
    sides: tuple[float, ...] = ()
    area: float | None = None
    is_height: bool = False


@dataclass(frozen=True)
class Amount:
    """How many to make, and the range that would answer the request."""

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


def tokenize(request: str) -> list[str]:
    """Lower-case words and punctuation. A measurement is one word, such as `12x8m`, and so is `in_a_corner`."""
    text = _SHORT_ROOM.sub(r"\1 \2room", " ".join(request.lower().split()))
    text = re.sub(rf"\b{_SPELT}(?=[\s-]+(?:(?:square[\s-]+)?{UNIT}2?\b|by {NUMBER}|[ap]m\b))", _in_digits, text)
    text = _NUMBER_COMPOUND.sub(lambda found: re.sub(r"[\s-]+", "_", found[0]), text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = re.sub(rf"(?:(?<=\d by )|(?<=metres by )|(?<=meters by )){_SPELT}", _in_digits, text)
    text = _MEASURE.sub(lambda found: re.sub(r"[\s-]", "", found[0]).replace("by", "x"), text)
    return re.findall(r"\d\w*(?:\.\d\w*)*|\w+|[,.;]", text)


def _in_digits(found: re.Match[str]) -> str:
    return str(sum(_NUMBERS[word] for word in re.split(r"[\s-]+", found[0])))


def parse_measure(word: str) -> Measurement | None:
    """Sides with no unit take that of the last, or are in metres."""
    text = re.sub("(tall|high|long|wide)$", "", word)
    parts = [re.fullmatch(rf"(\d{{1,9}}(?:\.\d+)?)({UNIT})?(2)?", part) for part in text.split("x")]
    found = [part for part in parts if part]
    if len(found) < len(parts) or len(found) > 3 or (len(found) == 1 and not found[0][2]):
        return None
    units = [part[2] or found[-1][2] or "m" for part in found]
    scales = [next(scale for start, scale in _METRES.items() if unit.startswith(start)) for unit in units]
    sides = tuple(round(float(part[1]) * scale, 3) for part, scale in zip(found, scales, strict=True))
    if not all(sides):
        return None
    if len(found) == 1 and found[0][3]:
        return Measurement(word, area=round(sides[0] * scales[0], 1))
    return Measurement(word, sides, is_height=word.endswith(("tall", "high")))


def parse_hour(word: str) -> float | None:
    """The hour in a word such as `3h30pm`, which is what `split` makes of a time."""
    if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3])h([0-5][0-9])?(am|pm)?", word)) or not (found[2] or found[3]):
        return None
    hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1])
    return round(hour + int(found[2] or 0) / 60, 2)


def is_number(word: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,9}", word)) or word in (*_NUMBERS, *_OTHER_NUMBERS, *_MULTIPLES, *_VAGUE)


def _other_numbers(words: list[str]) -> set[int]:
    """The positions of the numbers that are not the count, if there are several, as in "six 2 seater sofas"."""
    numbers: list[list[int]] = []
    for position, word in enumerate(words):
        if not is_number(word) or word in _VAGUE:
            continue
        before = words[position - 1] if position else ""
        is_compound = word in _MULTIPLES or (word in _NUMBERS and before in (*_TENS, "hundred", "thousand"))
        if numbers and (is_compound or before in ("to", "another")):
            numbers[-1].append(position)
        else:
            numbers.append([position])
    # In "3 robots need 5 crates", the count is the number right before the noun.
    is_last = len(numbers) > 1 and numbers[-1][-1] == len(words) - 1 and numbers[-1][0] > numbers[-2][-1] + 1
    others = numbers[:-1] if is_last else numbers[1:]
    return {position for number in others for position in number}


def parse_amount(words: list[str], plural: bool) -> tuple[Amount | None, list[str]]:
    """The number among some words, if any, and the words that had no part in it."""
    count, low, vague, rest = None, None, None, []
    other_numbers = _other_numbers(words)
    for position, word in enumerate(words):
        if position in other_numbers:
            rest.append(word)
        elif re.fullmatch(r"[0-9]{1,9}", word):
            count = int(word)
        elif word in _MULTIPLES:
            count = _MULTIPLES[word] // 2 if "half" in words else (count or 1) * _MULTIPLES[word]
        elif word in _VAGUE:
            vague = _VAGUE[word]
        elif word in _NUMBERS or word in _OTHER_NUMBERS:
            continues = position > 0 and words[position - 1] in (*_TENS, "hundred", "thousand")
            count = (_NUMBERS | _OTHER_NUMBERS)[word] + ((count or 0) if continues else 0)
        elif word == "to" and count is not None:
            low = count
        elif word not in ("at_least", "at_most", "more_than", "fewer_than", "half"):
            rest.append(word)
    if count is None:
        return (Amount(*vague, None), rest) if vague else (None, words)
    if count > 1 and not plural and words[-1] in rest:
        # In "a 3 seater sofa" the number belongs to the word after it.
        return None, words
    rest += [word for word in words if word in _VAGUE and word != "some"]
    count = max(0, count + ("more_than" in words) - ("fewer_than" in words))
    if {"at_least", "more_than"} & set(words):
        return Amount(count, count, None), rest
    if {"at_most", "fewer_than"} & set(words):
        return Amount(count, 0, count), rest
    least, most = sorted((count if low is None else low, count))
    return Amount((least + most + 1) // 2, least, most), rest
