"""Cutting a request into phrases: each is a noun, the words that describe it, and those that join it to the last."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.mentions import Reading, Role
from simgen.coder.offline.words import amount_in, hour_in, split
from simgen.scene.catalogue import Catalogue
from simgen.scene.plurals import IRREGULAR
from simgen.scene.room_kinds import RoomKind
from simgen.scene.styles import load_palettes

ARTICLES = ("a", "an", "the")
EACH = ("each", "every", "all")
PRONOUNS = ("it", "them", "each_other")

_LONGEST = 4
_PREMISES = ("station", "school", "centre", "center", "company", "dealership", "wash", "terminal", "farm")
_VAGUE_TIMES = ("sunny", "dark", "daylight", "daytime")


@dataclass(eq=False)
class Phrase:
    """`meanings` are what the noun could stand for. A pronoun has none, and words with no noun have no `word`."""

    joins: list[str]
    said: list[str]
    word: str = ""
    stem: str = ""
    meanings: dict[Role, str] = field(default_factory=dict)
    part: int = 0

    @property
    def is_plural(self) -> bool:
        return self.word != self.stem


class Phraser:
    """Words for the time, the fog and the palette hold wherever they stand, so they go straight to the reading."""

    def __init__(self, catalogue: Catalogue, room_kinds: dict[str, RoomKind], reading: Reading) -> None:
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

    def phrases(self, request: str) -> list[Phrase]:
        found: list[Phrase] = []
        for phrase in self._cut(split(request)):
            last = found[-1] if found else None
            if last and phrase.meanings and _runs_on(last, phrase) and self._describes(last, phrase):
                phrase.joins, phrase.said = last.joins, last.said + phrase.said
                found.pop()
            elif last and not (phrase.joins or phrase.word or last.is_plural) and _names_premises(last, phrase):
                phrase.joins, phrase.said = last.joins, [*last.said, last.word, *phrase.said]
                found.pop()
            found.append(phrase)
            if "setting" in phrase.meanings:
                _take_adjectives(found)
        return found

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
            if word == noun[0]:
                yield Phrase(phrase.joins, phrase.said, word, noun[1], dict(self._nouns[noun[1]]))
                phrase = Phrase([], [])
            elif word == style or hour_in(word) is not None:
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
                        phrase = Phrase([*phrase.joins, "each"], [])
                (phrase.said if word == "rows_of" else phrase.joins).append(word)
            elif word not in known.QUIET:
                phrase.said.append(word)
        yield phrase

    def _set_style(self, word: str, phrase: Phrase, ahead: list[str]) -> None:
        hour = hour_in(word)
        what, value = self._styles[word] if hour is None else ("time", hour)
        if what == "time" and (
            self._is_time_vague or (hour is not None and not isinstance(self._reading.style.get(what), float))
        ):
            # "A sunny morning" is in the morning, and "7 pm this evening" at seven.
            self._reading.style.pop(what, None)
        if what == "time":
            self._is_time_vague = word in _VAGUE_TIMES and what not in self._reading.style
        if self._reading.style.setdefault(what, value) != value and word not in _VAGUE_TIMES:
            self._reading.ignore(word)
        leads = phrase.joins and phrase.joins[-1] in ("at", "in", "on", "by", "with", "under", "around")
        if leads and set(phrase.said) <= set(ARTICLES) and not self._noun(ahead)[0]:
            # The "on a" of "on a foggy morning" joins nothing.
            phrase.joins.pop()
            phrase.said.clear()

    def _noun(self, words: list[str]) -> tuple[str, str]:
        """The longest noun that the words start with, and its singular."""
        for taken in range(len(words), 0, -1):
            word = "_".join(words[:taken])
            irregular = "_".join([*words[: taken - 1], IRREGULAR.get(words[taken - 1], words[taken - 1])])
            regular = (word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
            for stem in (word, irregular, *regular):
                if stem in self._nouns and word not in known.QUIET:
                    return word, stem
        return "", ""

    def _describes(self, first: Phrase, head: Phrase) -> bool:
        """Whether a noun only describes the next, as in "a city park". "A two-bedroom flat" does have bedrooms."""
        ours, theirs = first.meanings, head.meanings
        if first.is_plural or not ours or ("room" in ours and "setting" in theirs):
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
            self._reading.ignore(first.word)
        return True


def _runs_on(last: Phrase, phrase: Phrase) -> bool:
    """Whether two nouns are in one phrase, as in "a city park" and "a parcel sorting depot"."""
    is_a_place = last.meanings.keys() == {"object"} and bool({"room", "setting"} & phrase.meanings.keys())
    is_one_word = len(phrase.said) == 1 and phrase.said[0].endswith("ing")
    return not phrase.joins and (not phrase.said or (is_a_place and is_one_word))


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
        adjectives = amount_in(earlier.said, True)[1]
        earlier.said, head.said = [word for word in earlier.said if word not in adjectives], adjectives + head.said


def _longest(words: list[str], among: Container[str]) -> str:
    return next((word for taken in range(len(words), 0, -1) if (word := "_".join(words[:taken])) in among), "")
