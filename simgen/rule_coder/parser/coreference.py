"""Finding the noun that words such as "one of them", "the other" and "each" stand for."""

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.chunk import ARTICLES, EACH, Phrase
from simgen.rule_coder.parser.tokenize import parse_amount

REST = -1
"""The `part` of "the others"."""

_ORDINALS = ("other", "others", "another", "first", "second", "third", "last", "remaining", "rest")
_WHICH = (*_ORDINALS, "larger", "largest", "bigger", "biggest", "smaller", "smallest")


def resolve(phrases: list[Phrase]) -> None:
    """Give such phrases their noun, and to those that mean only some of its things their `part`."""
    divided: Phrase | None = None
    for index, phrase in enumerate(phrases):
        earlier = [each for each in phrases[:index] if {"room", "object"} & set(each.meanings) and not each.part]
        after = phrases[index + 1].joins if index + 1 < len(phrases) else []
        has = bool(after) and known.BREAKS.get(after[0]) in ("with", "without")
        if phrase.meanings:
            same = [each for each in earlier if each.is_plural or _number(each) > 1]
            if group := next((each for each in same if each.meanings == phrase.meanings), None):
                _narrow(phrase, group, has or phrase.joins[-1:] in (["in"], ["on"]))
                divided = group if phrase.part else divided
            continue
        amount, rest = parse_amount(phrase.said, True)
        is_stated = has or phrase.word == "them" or bool(after and after[0] not in (",", ".", "and"))
        if not (earlier and phrase.joins and (amount or set(rest) & set(_WHICH))) or set(rest) - {
            "the",
            "each",
            *_WHICH,
        }:
            continue
        is_target = phrase.joins[-1] in (*known.RELATIONS, "in")
        if not (is_stated or is_target) or phrase.word not in ("", "them"):
            continue
        group = next((each for each in reversed(earlier) if each.is_plural), None)
        is_more = "and" in phrase.joins and after[:1] == ["in"] and not rest
        if divided and not phrase.word and not (is_more and "room" in divided.meanings):
            group = divided
        elif not (phrase.word or has or is_target) and ("and" in phrase.joins or "another" in phrase.said):
            # In "two lamps in the hall and one in the study", the one is a third lamp.
            _borrow(phrase, next((each for each in reversed(earlier) if _is_subject(each)), None))
            continue
        if group:
            _borrow(phrase, divided := group)
            phrase.part = amount.count if amount else REST if {"others", "rest"} & set(rest) else 1
            phrase.said = ["the"]


def _number(phrase: Phrase) -> int:
    amount = parse_amount(phrase.said, True)[0]
    return amount.count if amount else 0


def _is_subject(phrase: Phrase) -> bool:
    return "object" in phrase.meanings and not set(phrase.joins[-1:]) & set(known.RELATIONS)


def _borrow(phrase: Phrase, other: Phrase | None) -> None:
    if other:
        phrase.word, phrase.stem, phrase.meanings = other.word, other.stem, dict(other.meanings)


def _narrow(phrase: Phrase, group: Phrase, is_spoken_of: bool) -> None:
    """A noun that was counted before: "one of the bedrooms" is some of them, and "the two bedrooms" is all."""
    said, number = phrase.said, _number(phrase)
    rest = [word for word in parse_amount(said, True)[1] if word not in _WHICH]
    is_target = bool(set(phrase.joins[-1:]) & set(known.RELATIONS))
    if ("the" in said and set(said) & set(_WHICH)) or (phrase.stem.startswith(("master", "main")) and "a" not in said):
        phrase.part = number or (REST if phrase.is_plural else 1)
    elif number and said[0] in ("the", *EACH):
        # A number that differs from the group's is kept, so that it is built.
        phrase.said = rest if number == _number(group) else said
    elif number and ("the" in said or (number == 1 and is_spoken_of and "room" in phrase.meanings)):
        phrase.part = number
    elif is_target and (said[:1] == ["one"] or (said in (["a"], ["an"]) and "object" in phrase.meanings)):
        # In "two armchairs and a lamp beside an armchair", there are two.
        phrase.part = 1
        rest = [word for word in rest if word not in ARTICLES]
    if phrase.part:
        phrase.said = ["the", *rest]
