"""Cutting a request into phrases: each is a noun, the words that describe it, and those that join it to the last."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.mentions import ParsedRequest, Role
from simgen.rule_coder.parser.tokenize import is_number, parse_amount, parse_hour, tokenize
from simgen.scene.assets.catalogue import IRREGULAR_PLURALS, Catalogue
from simgen.scene.assets.tables import RoomKind, load_palettes

ARTICLES = ("a", "an", "the")
EACH = ("each", "every", "all")
PRONOUNS = ("it", "them", "each_other")

_LONGEST = 4
_PREMISES = ("station", "school", "centre", "center", "company", "dealership", "wash", "terminal", "farm")
_ADJECTIVES = (*known.FILLS, *known.SCALES, *known.SHAPES, *known.GROUNDS)
_NO_NOUN_ENDINGS = ("ed", "ing", "ly", "able", "ible", "ful", "ous")
_VAGUE_TIMES = ("sunny", "dark", "daylight", "daytime")


@dataclass(eq=False)
class Phrase:
    """A noun (`word`), the words `said` of it, and the `joins` that come before those.

    `meanings` are what the noun could stand for. A pronoun has none, and words with no noun have no `word`.
    `written` is the phrase as it stood, without its joins, and `skipped` are the quiet words before and in it.
    """

    joins: list[str]
    said: list[str]
    word: str = ""
    stem: str = ""
    meanings: dict[Role, str] = field(default_factory=dict)
    part: int = 0
    written: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        words = [word for word in self.written if word != "nothing_else"]
        while words and words[-1] in known.QUIET and words[-1] not in self.said:
            words.pop()
        return " ".join(words).replace("_", " ")

    @property
    def is_plural(self) -> bool:
        return self.word != self.stem


class Phraser:
    """Words for the time, the fog and the palette hold wherever they stand, so they go straight to the reading."""

    def __init__(self, catalogue: Catalogue, room_kinds: dict[str, RoomKind], reading: ParsedRequest) -> None:
        rooms = {word: name for name, kind in room_kinds.items() for word in (name, *kind.synonyms)}
        tables: dict[Role, dict[str, str]] = {
            "setting": known.SETTINGS,
            "room": known.MORE_ROOMS | rooms,
            "object": known.MORE_OBJECTS | catalogue.names,
            "place": known.PLACES,
            "knob": known.KNOBS,
        }
        self._nouns: dict[str, dict[Role, str]] = {word: {} for word in PRONOUNS}
        for role, table in tables.items():
            for word, name in table.items():
                self._nouns.setdefault(word, {})[role] = name
        self._styles = known.STYLES | {name: ("palette", name) for name in load_palettes()}
        self._reading, self._is_time_vague = reading, False
        self._vague_times: list[str] = []

    def phrases(self, request: str) -> list[Phrase]:
        found: list[Phrase] = []
        for phrase in self._cut(tokenize(request)):
            last = found[-1] if found else None
            if last and phrase.meanings and _runs_on(last, phrase) and self._describes(last, phrase):
                # In "a two car garage", the number goes with the car.
                counted = [last.word] if last.said and is_number(last.said[-1]) and not phrase.is_plural else []
                phrase.said = [*last.said, *counted, *phrase.said]
                _absorb(found.pop(), phrase)
            elif last and not (phrase.joins or phrase.word or last.is_plural) and _names_premises(last, phrase):
                phrase.said = [*last.said, last.word, *phrase.said]
                _absorb(found.pop(), phrase)
            elif last and _is_outside_of(last, phrase):
                phrase.joins = ["outside_of"]
                found.pop()
            found.append(phrase)
            if "setting" in phrase.meanings:
                _take_adjectives(found)
        self._ignore_vague_times()
        return found

    def _ignore_vague_times(self) -> None:
        """ "A sunny morning" is as asked, and "a dark morning" is not."""
        time = self._reading.style.get("time")
        is_dark = time in ("evening", "dusk", "night") or (isinstance(time, float) and not 6 <= time < 19)
        self._reading.ignore(*(word for word in self._vague_times if (word == "dark") != is_dark))

    def _cut(self, words: list[str]) -> Iterator[Phrase]:
        phrase, at = Phrase([], []), 0
        while at < len(words):
            ahead = words[at : at + _LONGEST]
            noun, style = self._noun(ahead), _longest(ahead, self._styles)
            join = _longest(ahead, known.RELATIONS | known.BREAKS)
            word = max(noun[0], style, join, ahead[0], key=len)
            at += 1 if word == ahead[0] else word.count("_") + 1
            # "Round" is a relation only in "round the table", and "at" never in "at dusk".
            is_join = word == join and (word != "round" or bool({*ahead[1:2]} & {"the", "a", "it", "each", "them"}))
            if word == noun[0] and not self._is_modifier(phrase, noun, words[at:]):
                phrase.word, phrase.stem = noun
                phrase.meanings = dict(self._nouns[phrase.stem])
                phrase.written.append(word)
                yield phrase
                phrase = Phrase([], [])
            elif word == noun[0]:
                compound = [*word.split("_"), words[at]]
                phrase.said += compound
                phrase.written += compound
                at += 1
            elif word == style and self._describes_an_object(phrase, words[at:]):
                phrase.said += word.split("_")
                phrase.written.append(word)
            elif word == style or parse_hour(word) is not None:
                phrase.written += [word] if phrase.written else []
                self._set_style(word, phrase, words[at : at + _LONGEST])
            elif is_join or word in known.POSITIONS:
                if phrase.said or (is_join and _ends_in_relation(phrase)):
                    # In "chairs at each, and", the "each" is no start of what follows.
                    each = _is_each(phrase.said) and not _ends_in_relation(phrase)
                    each &= known.BREAKS.get(word) in ("with", "without") or (
                        bool(phrase.joins) and word in known.POSITIONS
                    )
                    if not each and word != "rows_of":
                        yield phrase
                        phrase = Phrase([], [])
                    elif each:
                        phrase = Phrase([*phrase.joins, "each"], [], skipped=phrase.skipped)
                if word == "rows_of":
                    phrase.said.append(word)
                    phrase.written.append(word)
                else:
                    phrase.joins.append(word)
            elif word in known.NEUTRAL or (word in known.QUIET and not _awaits_a_noun(phrase, words[at:])):
                phrase.skipped.append(word)
                phrase.written += [word] if phrase.written else []
            else:
                phrase.said.append(word)
                phrase.written.append(word)
        yield phrase

    def _is_modifier(self, phrase: Phrase, noun: tuple[str, str], ahead: list[str]) -> bool:
        """Whether a known noun only describes an unknown one, as in "swing doors" and "three picture frames"."""
        word, stem = noun
        meanings = self._nouns[stem]
        if word != stem or not meanings or not ahead:
            return False
        head, is_last = ahead[0], self._ends_a_phrase(ahead[1:])
        if head in ("stand", "stands") and meanings.keys() == {"object"}:
            # It is a verb in "a desk and a chair stand in the corner".
            is_verb = "and" in phrase.joins and ahead[1:2] not in ([], [","], ["."], ["and"])
            is_verb |= head == "stands" and not _is_several(phrase.said)
            return is_last and not is_verb
        if not self._could_be_a_noun(ahead):
            return False
        if _is_several(phrase.said):
            # A number before a singular is not its own, except as in "a two bedroom duplex".
            return "room" not in meanings or (is_last and head.endswith("s"))
        if not phrase.said and phrase.joins[-1:] not in (["and"], [","]) and meanings.keys() == {"object"}:
            # One thing would have had an article.
            return True
        is_singular = bool({"a", "an", "one", "each", "every", "the", "this"} & set(phrase.said))
        is_verb = is_singular and bool(re.search("[^su]s$", head))
        return is_last and (not is_verb or ("the" in phrase.said and head[:-1] in known.NOT_THINGS))

    def _could_be_a_noun(self, words: list[str]) -> bool:
        """Whether the first of some words is unknown, and has neither the form nor the place of another kind."""
        word = words[0]
        is_known = self._noun(words[:_LONGEST])[0] or _longest(words[:_LONGEST], self._styles) or is_number(word)
        is_known = is_known or word in (*ARTICLES, *EACH, *_ADJECTIVES, *known.NOT_NOUNS, *known.GENERAL_PLACES)
        has_the_form = word.isalpha() and len(word) > 2 and not word.endswith(_NO_NOUN_ENDINGS)
        return has_the_form and not (is_known or self._ends_a_phrase(words))

    def _ends_a_phrase(self, words: list[str]) -> bool:
        if not words:
            return True
        is_join = _longest(words[:_LONGEST], known.RELATIONS | known.BREAKS)
        return bool(is_join) or words[0] in known.POSITIONS or words[0] in known.QUIET

    def _describes_an_object(self, phrase: Phrase, ahead: list[str]) -> bool:
        """There is no night in "a dark table", but there is in "a dark pine forest"."""
        if phrase.joins[-1:] == ["at"] and not phrase.said:
            return False
        meanings: dict[Role, str] = {}
        at = 0
        while not self._ends_a_phrase(ahead[at:]) and ahead[at] not in ARTICLES and not is_number(ahead[at]):
            word, stem = self._noun(ahead[at : at + _LONGEST])
            meanings = self._nouns.get(stem, meanings)
            at += word.count("_") + 1
        return meanings.keys() == {"object"} and meanings["object"] not in known.INTERIORS

    def _set_style(self, word: str, phrase: Phrase, ahead: list[str]) -> None:
        hour = parse_hour(word)
        what, value = self._styles[word] if hour is None else ("time", hour)
        if what == "time" and (
            self._is_time_vague or (hour is not None and not isinstance(self._reading.style.get(what), float))
        ):
            # "A sunny morning" is in the morning, and "7 pm this evening" at seven.
            self._reading.style.pop(what, None)
        if word in _VAGUE_TIMES:
            self._vague_times.append(word)
        if what == "time":
            self._is_time_vague = word in _VAGUE_TIMES and what not in self._reading.style
        if self._reading.style.setdefault(what, value) != value and word not in _VAGUE_TIMES:
            self._reading.ignore(word)
        leads = phrase.joins and phrase.joins[-1] in ("at", "in", "on", "by", "with", "under", "around")
        if leads and set(phrase.said) <= set(ARTICLES) and not self._noun(ahead)[0]:
            # The "on a" of "on a foggy morning" joins nothing.
            phrase.joins.pop()
            phrase.said.clear()
            phrase.written.clear()

    def _noun(self, words: list[str]) -> tuple[str, str]:
        """The longest noun that the words start with, and its singular."""
        for taken in range(len(words), 0, -1):
            word = "_".join(words[:taken])
            irregular = "_".join([*words[: taken - 1], IRREGULAR_PLURALS.get(words[taken - 1], words[taken - 1])])
            regular = (word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
            meanings = self._nouns.get(word, {})
            if word.endswith("s") and "object" in meanings and meanings == self._nouns.get(regular[0]):
                # The catalogue has "lockers" as another name for one locker.
                return word, regular[0]
            for stem in (word, irregular, *regular):
                if stem in self._nouns and word not in known.QUIET:
                    return word, stem
        return "", ""

    def _describes(self, first: Phrase, head: Phrase) -> bool:
        """Whether a noun only describes the next, as in "a city park". "A two-bedroom flat" does have bedrooms."""
        ours, theirs = first.meanings, head.meanings
        counts_rooms = "room" in ours and "setting" in theirs and any(map(is_number, first.said))
        if first.is_plural or not ours or counts_rooms:
            return False
        if ours.get("object") in known.TREES and theirs.get("setting") in ("forest", "park"):
            self._reading.species = ours["object"]
        elif ours.get("setting") in known.DISTRICTS and theirs.get("setting") in ("city", *known.DISTRICTS):
            theirs["setting"] = ours["setting"]
        elif first.stem in known.GROUNDS and theirs.get("setting") == "yard":
            head.said.append(first.stem)
        elif theirs.get("room") == "room" and not head.is_plural and ("room" in ours or "setting" in ours):
            # A "kitchen room" is a kitchen.
            head.word, head.stem, head.meanings = first.word, first.stem, ours
        elif first.stem in ("en_suite", "ensuite"):
            head.said.append("ensuite")
        elif "setting" not in ours or ours["setting"] != theirs.get("setting"):
            self._reading.ignore(first.word, about=f"{first.text} {head.text}")
        return True


def _absorb(first: Phrase, head: Phrase) -> None:
    """Make a phrase the start of the next."""
    head.joins = first.joins
    head.written = first.written + head.written
    head.skipped = first.skipped + head.skipped


def _is_several(said: list[str]) -> bool:
    amount = parse_amount(said, True)[0]
    return amount is not None and amount.count > 1


def _awaits_a_noun(phrase: Phrase, ahead: list[str]) -> bool:
    """Whether a quiet word stands where a noun or its adjective would, as in "a well" and "five stacked crates"."""
    if not phrase.written or ahead[:1] == ["furnished"]:
        return False
    last = phrase.written[-1]
    # In "the other two stand by the wall", the number is the subject.
    is_counted = is_number(last) and bool(ahead) and ahead[0] not in (*known.RELATIONS, *known.POSITIONS, "next", "in")
    return last in ARTICLES or last in _ADJECTIVES or (last.endswith("ing") and last in phrase.said) or is_counted


def _runs_on(last: Phrase, phrase: Phrase) -> bool:
    """Whether two nouns are in one phrase, as in "a city park" and "a parcel sorting depot"."""
    is_a_place = last.meanings.keys() == {"object"} and bool({"room", "setting"} & phrase.meanings.keys())
    is_one_word = len(phrase.said) == 1 and phrase.said[0].endswith("ing")
    return not phrase.joins and (not phrase.said or (is_a_place and is_one_word))


def _is_outside_of(last: Phrase, phrase: Phrase) -> bool:
    """Whether "outside" is a relation to an object, as in "outside the box", and not the garden."""
    follows_at_once = not (phrase.joins or phrase.skipped) and bool(phrase.said) and phrase.said[0] in ARTICLES
    return last.stem == "outside" and last.joins == ["in"] and follows_at_once and phrase.meanings.keys() == {"object"}


def _names_premises(last: Phrase, phrase: Phrase) -> bool:
    """A bus station is no bus, and a nursery school no nursery."""
    return bool({"object", "room"} & last.meanings.keys()) and bool(phrase.said) and phrase.said[0] in _PREMISES


def _is_each(said: list[str]) -> bool:
    return len(said) == 1 and said[0] in EACH


def _ends_in_relation(phrase: Phrase) -> bool:
    return bool(phrase.joins) and phrase.joins[-1] in known.RELATIONS


def _take_adjectives(phrases: list[Phrase]) -> None:
    """In "a large two-bedroom flat" it is the flat that is large."""
    head = phrases[-1]
    for earlier, later in zip(phrases[-2::-1], phrases[::-1], strict=False):
        if later.joins or earlier.is_plural or "room" not in earlier.meanings:
            return
        adjectives = parse_amount(earlier.said, True)[1]
        own = [word for word in earlier.said if word not in adjectives]
        if any(map(is_number, adjectives)):
            # In "six two-bedroom flats", only the last number counts bedrooms.
            adjectives, own = earlier.said[:-1], earlier.said[-1:]
        earlier.said = own
        head.said = adjectives + head.said
        head.written = earlier.written + head.written


def _longest(words: list[str], among: Container[str]) -> str:
    return next((word for taken in range(len(words), 0, -1) if (word := "_".join(words[:taken])) in among), "")
