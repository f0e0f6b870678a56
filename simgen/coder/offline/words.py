"""Splitting a request into words, and reading the numbers among them."""

import re

HOMES = ("flat", "apartment", "house", "home", "bungalow", "cottage")
ARTICLES = ("a", "an", "the")

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBERS = {word: value for value, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
_NUMBERS |= {word: 20 + 10 * place for place, word in enumerate(_TENS)}
_NUMBERS |= {"another": 1, "pair": 2, "couple": 2, "no": 0}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_VAGUE = {"few": 3, "some": 3, "several": 4, "many": 8, "lots": 8}
_LENGTH = r"(\d+(?:\.\d+)?)(?:\s*(m|metres?|meters?|cm|mm|ft|feet|foot|inch|inches|square \w+)(?![a-wyz]))?"
_MEASURE = re.compile(rf"{_LENGTH}(?:[\s-]*(?:x|\u00d7|by)[\s-]*{_LENGTH})*")
_SHORT_ROOM = re.compile(rf"\b(\d+|{'|'.join(_UNITS.split()[1:])})[\s-]+(bed|bath)\b")


def split(request: str) -> list[str]:
    """Lower-case words and punctuation. A measurement is one word, such as `12x8m`, so it is never a count."""
    text = request.lower()
    if home := re.search(rf"\b({'|'.join(HOMES)})\b", text):
        # Before "flat", "2 bed 1 bath" counts rooms.
        text = _SHORT_ROOM.sub(r"\1 \2room", text[: home.start()]) + text[home.start() :]
    text = _MEASURE.sub(lambda found: re.sub("by|\u00d7", "x", re.sub(r"[\s-]", "", found[0])), text)
    return re.findall(r"\d\w*(?:[.,]\d\w*)*|\w+|[,.;]", text)


def size_in(word: str) -> tuple[float, float] | None:
    """The width and depth in a word such as `12x8m`, if they are in metres."""
    side = r"(\d+(?:\.\d+)?)(?:m|metres?|meters?)?"
    found = re.fullmatch(f"{side}x{side}", word)
    return (float(found[1]), float(found[2])) if found else None


def count_in(words: list[str], plural: bool) -> tuple[int | None, bool, list[str]]:
    """The number among some words, if any; whether it is exact; and the words that had no part in it."""
    count, exact, rest = None, True, []
    for position, word in enumerate(words):
        if re.fullmatch(r"[0-9]{1,9}|[0-9]{1,3},[0-9]{3}", word):
            count = int(word.replace(",", ""))
        elif word in _MULTIPLES:
            count = _MULTIPLES[word] // 2 if "half" in words else (count or 1) * _MULTIPLES[word]
        elif word in _VAGUE:
            count, exact = _VAGUE[word], False
        elif word in _NUMBERS:
            continues = position > 0 and words[position - 1] in (*_TENS, "hundred", "thousand")
            count = _NUMBERS[word] + ((count or 0) if continues else 0)
        else:
            rest.append(word)
    if count and count > 1 and not plural and words[-1] in rest:
        # In "a 3 seater sofa" the number belongs to the word after it.
        return None, True, words
    return count, exact, rest
