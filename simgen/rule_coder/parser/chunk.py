"""Chunking: cutting tokens into noun phrases, each with its modifiers and the words that join it to the one before."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.mentions import ParsedRequest, Role, spaced
from simgen.rule_coder.parser.tokenize import is_number, parse_amount, parse_hour
from simgen.scene.assets.catalogue import IRREGULAR_PLURALS, Catalogue
from simgen.scene.assets.tables import RoomKind, load_palettes

Senses = dict[Role, str]
"""A noun's meaning in each of its possible roles."""

INTERIORS: dict[str, Senses] = {
    "shed": {"room": "shed"},
    "factory": {"setting": "factory"},
    "cottage": {"setting": "house"},
    "townhouse": {"setting": "house"},
}
"""The senses of a building whose contents the request lists, as in "a shed with a workbench"."""

_LONGEST_NAME = 4
"""The maximum number of tokens in a multi-word name."""
_NOT_NOUN_ENDINGS = ("ed", "ing", "ly", "able", "ible", "ful", "ous")
_SINGULAR_DETERMINERS = {"a", "an", "one", "each", "every", "the", "this"}
_NEVER_NOUNS = {*vocab.ARTICLES, *vocab.EACH, *vocab.ADJECTIVES, *vocab.NOT_NOUNS, *vocab.GENERAL_PLACES}


@dataclass(eq=False)
class Phrase:
    """A noun phrase.

    Attributes:
        joins: The prepositions, conjunctions, positions and punctuation between the previous phrase and this one.
        modifiers: The determiners, numbers, adjectives and unknown words before the noun.
        word: The noun or pronoun, and `stem` its singular. Both are empty if the phrase has no known noun.
        senses: What the noun could name. A pronoun has none.
        part: For a partitive such as "two of them", its number. It is 0 for any other phrase.
        written: The original tokens, without the joins.
        skipped: The stop words before and in it.
    """

    joins: list[str] = field(default_factory=list)
    modifiers: list[str] = field(default_factory=list)
    word: str = ""
    stem: str = ""
    senses: Senses = field(default_factory=dict)
    part: int = 0
    written: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The phrase as a message quotes it."""
        words = [word for word in self.written if word != "nothing_else"]
        while words and words[-1] in vocab.STOP_WORDS and words[-1] not in self.modifiers:
            words.pop()
        return spaced(" ".join(words))

    @property
    def is_plural(self) -> bool:
        return self.word != self.stem

    @property
    def has_each(self) -> bool:
        return not vocab.EACH.isdisjoint(self.modifiers)

    @property
    def is_indefinite(self) -> bool:
        return bool(self.modifiers) and self.modifiers[0] in vocab.INDEFINITE

    @property
    def is_only_object(self) -> bool:
        return self.senses.keys() == {"object"}

    @property
    def category(self) -> str:
        """The asset category that the noun names, or an empty string."""
        return self.senses.get("object", "")

    @property
    def first_join(self) -> str:
        return self.joins[0] if self.joins else ""

    @property
    def last_join(self) -> str:
        return self.joins[-1] if self.joins else ""

    @property
    def count(self) -> int:
        """The number among the modifiers, or 0."""
        amount, _ = parse_amount(self.modifiers)
        return amount.count if amount else 0

    def add_modifiers(self, *words: str) -> None:
        self.modifiers += words
        self.written += words

    def without(self, words: Container[str]) -> "Phrase":
        """A copy that lacks some modifiers."""
        return replace(self, modifiers=[word for word in self.modifiers if word not in words])

    def take_noun(self, other: "Phrase") -> None:
        """Copy another phrase's noun and senses."""
        self.word = other.word
        self.stem = other.stem
        self.senses = dict(other.senses)


class Chunker:
    """A noun phrase chunker that knows the nouns of a catalogue, of some kinds of room and of the vocabulary.

    Words for the time, the fog and the palette apply to the whole world, so they go straight to `parsed.style`.
    """

    def __init__(self, catalogue: Catalogue, room_kinds: dict[str, RoomKind], parsed: ParsedRequest) -> None:
        rooms = {word: name for name, kind in room_kinds.items() for word in (name, *kind.synonyms)}
        tables: dict[Role, dict[str, str]] = {
            "setting": vocab.SETTINGS,
            "room": vocab.MORE_ROOMS | rooms,
            "object": vocab.MORE_OBJECTS | catalogue.names,
            "place": vocab.PLACES,
            "parameter": vocab.PARAMETERS,
        }
        self._nouns: dict[str, Senses] = {word: {} for word in vocab.PRONOUNS}
        for role, table in tables.items():
            for word, name in table.items():
                self._nouns.setdefault(word, {})[role] = name
        self._styles = vocab.STYLES | {name: ("palette", name) for name in load_palettes()}
        self._parsed = parsed
        self._is_time_vague = False
        self._vague_times: list[str] = []

    def chunk(self, tokens: list[str]) -> list[Phrase]:
        """The noun phrases of some tokens, with compounds such as "a city park" joined."""
        phrases: list[Phrase] = []
        for phrase in self._split(tokens):
            if phrases and self._absorbs(phrase, phrases[-1]):
                phrases.pop()
            phrases.append(phrase)
            if "setting" in phrase.senses:
                _move_adjectives_to_setting(phrases)
        self._report_vague_times()
        return phrases

    def _split(self, tokens: list[str]) -> Iterator[Phrase]:
        """Split tokens into phrases, each of which ends at a known noun or before a join."""
        phrase = Phrase()
        index = 0
        while index < len(tokens):
            ahead = tokens[index : index + _LONGEST_NAME]
            noun, stem = self._longest_noun(ahead)
            style = _longest_in(ahead, self._styles)
            join = _longest_in(ahead, vocab.JOINS)
            word = max(noun, style, join, ahead[0], key=len)
            index += 1 if word == ahead[0] else word.count("_") + 1
            rest = tokens[index:]
            # "Round" is a relation in "round the table", and not in "a round table".
            is_join = word == join and (word != "round" or _first(ahead[1:]) in ("the", "a", "it", "each", "them"))
            if word == noun and self._modifies_unknown_noun(phrase, noun, stem, rest):
                phrase.add_modifiers(*word.split("_"), rest[0])
                index += 1
            elif word == noun:
                phrase.word, phrase.stem = noun, stem
                phrase.senses = dict(self._nouns[stem])
                phrase.written.append(word)
                yield phrase
                phrase = Phrase()
            elif word == style and self._precedes_object(phrase, rest):
                phrase.add_modifiers(*word.split("_"))
            elif word == style or parse_hour(word) is not None:
                self._set_style(word)
                self._skip_style(word, phrase, rest)
            elif word == "rows_of":
                phrase.add_modifiers(word)
            elif is_join or word in vocab.POSITIONS:
                if _is_floating_each(phrase, word):
                    phrase = Phrase([*phrase.joins, "each"], skipped=phrase.skipped)
                elif phrase.modifiers or (is_join and phrase.last_join in vocab.RELATIONS):
                    yield phrase
                    phrase = Phrase()
                phrase.joins.append(word)
            elif word in vocab.NEUTRAL or (word in vocab.STOP_WORDS and not _expects_noun(phrase, rest)):
                phrase.skipped.append(word)
                if phrase.written:
                    phrase.written.append(word)
            else:
                phrase.add_modifiers(word)
        yield phrase

    def _longest_noun(self, tokens: list[str]) -> tuple[str, str]:
        """The longest known noun that the tokens start with, and its singular. Both are empty if there is none."""
        for length in range(min(len(tokens), _LONGEST_NAME), 0, -1):
            *leading, last = tokens[:length]
            word = "_".join([*leading, last])
            irregular_stem = "_".join([*leading, IRREGULAR_PLURALS.get(last, last)])
            regular_stems = (word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
            senses = self._nouns.get(word, {})
            if word.endswith("s") and "object" in senses and senses == self._nouns.get(regular_stems[0]):
                # The catalogue has "lockers" as another name for one locker.
                return word, regular_stems[0]
            for stem in (word, irregular_stem, *regular_stems):
                if stem in self._nouns and word not in vocab.STOP_WORDS:
                    return word, stem
        return "", ""

    def _modifies_unknown_noun(self, phrase: Phrase, noun: str, stem: str, rest: list[str]) -> bool:
        """Whether a known noun only describes an unknown one, as in "swing doors" and "three picture frames"."""
        senses = self._nouns[stem]
        if noun != stem or not senses or not rest:
            return False
        head = rest[0]
        is_last = _ends_phrase(rest[1:])
        is_object = senses.keys() == {"object"}
        if head in ("stand", "stands") and is_object:
            # It is a verb in "a desk and a chair stand in the corner".
            is_verb = "and" in phrase.joins and _first(rest[1:]) not in ("", ",", ".", "and")
            is_verb |= head == "stands" and phrase.count <= 1
            return is_last and not is_verb
        if not self._starts_with_unknown_noun(rest):
            return False
        if phrase.count > 1:
            # A number above one cannot count this singular noun, except as in "a two bedroom duplex".
            return "room" not in senses or (is_last and head.endswith("s"))
        if not phrase.modifiers and phrase.last_join not in ("and", ",") and is_object:
            # A singular object on its own would have an article.
            return True
        is_singular = not _SINGULAR_DETERMINERS.isdisjoint(phrase.modifiers)
        is_verb = is_singular and bool(re.search("[^su]s$", head))
        return is_last and (not is_verb or ("the" in phrase.modifiers and head[:-1] in vocab.NOT_THINGS))

    def _starts_with_unknown_noun(self, tokens: list[str]) -> bool:
        word = tokens[0]
        if self._longest_noun(tokens)[0] or _longest_in(tokens, self._styles) or _ends_phrase(tokens):
            return False
        looks_like_noun = word.isalpha() and len(word) > 2 and not word.endswith(_NOT_NOUN_ENDINGS)
        return looks_like_noun and not is_number(word) and word not in _NEVER_NOUNS

    def _precedes_object(self, phrase: Phrase, rest: list[str]) -> bool:
        """Whether a style word only describes an object, as in "a dark table" but not "a dark pine forest"."""
        if phrase.last_join == "at" and not phrase.modifiers:
            return False
        senses: Senses = {}
        while not _ends_phrase(rest) and rest[0] not in vocab.ARTICLES and not is_number(rest[0]):
            noun, stem = self._longest_noun(rest)
            senses = self._nouns.get(stem, senses)
            rest = rest[noun.count("_") + 1 :]
        return senses.keys() == {"object"} and senses["object"] not in INTERIORS

    def _set_style(self, word: str) -> None:
        """Set an argument of `style()`. The first word for an argument wins, and a conflicting one is reported."""
        style = self._parsed.style
        hour = parse_hour(word)
        argument = "time" if hour is not None else self._styles[word][0]
        value = hour if hour is not None else self._styles[word][1]
        is_vague = word in vocab.VAGUE_TIMES
        if argument == "time":
            # A more specific time overrides an earlier one, as in "a sunny morning" and "this evening at 7 pm".
            if self._is_time_vague or (hour is not None and not isinstance(style.get("time"), float)):
                style.pop("time", None)
            self._is_time_vague = is_vague and "time" not in style
        if is_vague:
            self._vague_times.append(word)
        if style.setdefault(argument, value) != value and not is_vague:
            self._parsed.ignore(word)

    def _skip_style(self, word: str, phrase: Phrase, rest: list[str]) -> None:
        """Leave a style word out of the modifiers. Also drop the preposition and article of "on a foggy morning"."""
        if phrase.written:
            phrase.written.append(word)
        has_preposition = phrase.last_join in ("at", "in", "on", "by", "with", "under", "around")
        if has_preposition and set(phrase.modifiers) <= set(vocab.ARTICLES) and not self._longest_noun(rest)[0]:
            phrase.joins.pop()
            phrase.modifiers.clear()
            phrase.written.clear()

    def _report_vague_times(self) -> None:
        """Report vague time words that contradict the final time, such as "dark" in "a dark morning"."""
        time = self._parsed.style.get("time")
        is_dark = time in ("evening", "dusk", "night") or (isinstance(time, float) and not 6 <= time < 19)
        self._parsed.ignore(*(word for word in self._vague_times if (word == "dark") != is_dark))

    def _absorbs(self, phrase: Phrase, last: Phrase) -> bool:
        """Merge the `last` phrase into `phrase` if the two form one noun phrase. Return whether they were merged."""
        if phrase.senses and _are_adjacent(last, phrase) and self._join_compound(last, phrase):
            # In "a two car garage", the number goes with the car.
            keeps_noun = bool(last.modifiers) and is_number(last.modifiers[-1]) and not phrase.is_plural
        elif _names_premises(last, phrase):
            keeps_noun = True
        elif _is_outside_of(last, phrase):
            phrase.joins = ["outside_of"]
            return True
        else:
            return False
        noun = [last.word] if keeps_noun else []
        phrase.modifiers = last.modifiers + noun + phrase.modifiers
        phrase.joins = last.joins
        phrase.written = last.written + phrase.written
        phrase.skipped = last.skipped + phrase.skipped
        return True

    def _join_compound(self, first: Phrase, head: Phrase) -> bool:
        """Apply the first noun of a compound, such as "pine forest", to its head. Return False if it is no compound."""
        counts_rooms = "room" in first.senses and "setting" in head.senses and any(map(is_number, first.modifiers))
        if first.is_plural or not first.senses or counts_rooms:
            return False
        first_setting = first.senses.get("setting")
        head_setting = head.senses.get("setting")
        if first.category in vocab.TREES and head_setting in ("forest", "park"):
            self._parsed.species = first.category
        elif first_setting in vocab.DISTRICTS and head_setting in vocab.TOWNS:
            head.senses["setting"] = first.senses["setting"]
        elif first.stem in vocab.GROUNDS and head_setting == "yard":
            head.modifiers.append(first.stem)
        elif head.senses.get("room") == "room" and not head.is_plural and ("room" in first.senses or first_setting):
            # A "kitchen room" is a kitchen.
            head.take_noun(first)
        elif first.stem in ("en_suite", "ensuite"):
            head.modifiers.append("ensuite")
        elif first_setting is None or first_setting != head_setting:
            self._ignore_noun_modifier(first, head)
        return True

    def _ignore_noun_modifier(self, first: Phrase, head: Phrase) -> None:
        self._parsed.ignore(first.word, about=f"{first.text} {head.text}")


def _first(tokens: list[str]) -> str:
    return tokens[0] if tokens else ""


def _longest_in(tokens: list[str], names: Container[str]) -> str:
    """The longest of `names` that the tokens start with, or an empty string."""
    prefixes = ("_".join(tokens[:length]) for length in range(min(len(tokens), _LONGEST_NAME), 0, -1))
    return next((prefix for prefix in prefixes if prefix in names), "")


def _ends_phrase(rest: list[str]) -> bool:
    return not rest or bool(_longest_in(rest, vocab.JOINS)) or rest[0] in vocab.POSITIONS or rest[0] in vocab.STOP_WORDS


def _is_floating_each(phrase: Phrase, join: str) -> bool:
    """Whether a lone "each" belongs to the `join` after it, as in "each with a lamp" but not "at each, and"."""
    if len(phrase.modifiers) != 1 or not phrase.has_each or phrase.last_join in vocab.RELATIONS:
        return False
    return vocab.CONNECTIVES.get(join) in ("with", "without") or (bool(phrase.joins) and join in vocab.POSITIONS)


def _expects_noun(phrase: Phrase, rest: list[str]) -> bool:
    """Whether a stop word stands where a noun or its adjective would, as in "a well" and "five stacked crates"."""
    if not phrase.written or _first(rest) == "furnished":
        return False
    last = phrase.written[-1]
    if last in vocab.ARTICLES or last in vocab.ADJECTIVES or (last.endswith("ing") and last in phrase.modifiers):
        return True
    # In "the other two stand by the wall", the number is the subject.
    return is_number(last) and _first(rest) not in ("", "next", "in", *vocab.RELATIONS, *vocab.POSITIONS)


def _are_adjacent(last: Phrase, phrase: Phrase) -> bool:
    """Whether two nouns are in one phrase, as in "a city park" and "a parcel sorting depot"."""
    is_place = last.is_only_object and ("room" in phrase.senses or "setting" in phrase.senses)
    has_gerund = len(phrase.modifiers) == 1 and phrase.modifiers[0].endswith("ing")
    return not phrase.joins and (not phrase.modifiers or (is_place and has_gerund))


def _names_premises(last: Phrase, phrase: Phrase) -> bool:
    """Whether the `last` noun only begins an unknown place's name, as in "bus station" and "nursery school"."""
    if phrase.joins or phrase.word or last.is_plural:
        return False
    return ("object" in last.senses or "room" in last.senses) and _first(phrase.modifiers) in vocab.PREMISES


def _is_outside_of(last: Phrase, phrase: Phrase) -> bool:
    """Whether "outside" is a preposition, as in "outside the box", rather than the place outdoors."""
    follows_directly = not (phrase.joins or phrase.skipped) and _first(phrase.modifiers) in vocab.ARTICLES
    return last.stem == "outside" and last.joins == ["in"] and follows_directly and phrase.is_only_object


def _move_adjectives_to_setting(phrases: list[Phrase]) -> None:
    """Move adjectives from room phrases to the setting after them. In "a large two-bedroom flat", the flat is large."""
    setting = phrases[-1]
    for room, later in zip(phrases[-2::-1], phrases[::-1], strict=False):
        if later.joins or room.is_plural or "room" not in room.senses:
            return
        _, adjectives = parse_amount(room.modifiers)
        number = [word for word in room.modifiers if word not in adjectives]
        if any(map(is_number, adjectives)):
            # In "six two-bedroom flats", only the last number counts bedrooms.
            adjectives = room.modifiers[:-1]
            number = room.modifiers[-1:]
        room.modifiers = number
        setting.modifiers = adjectives + setting.modifiers
        setting.written = room.written + setting.written
