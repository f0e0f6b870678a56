"""Grouping the noun phrases of an edit's clause into subjects, each with its rooms and relations."""

import copy
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from simgen.core.errors import InputError, unknown
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.edit.clauses import FROM, TO
from simgen.rule_coder.parser.chunk import Chunker, Phrase
from simgen.rule_coder.parser.mentions import ParsedRequest, spaced
from simgen.rule_coder.parser.tokenize import parse_amount
from simgen.rule_coder.unmet import report_skipped_verbs
from simgen.scene.assets.catalogue import Catalogue, normalize_name
from simgen.scene.assets.tables import load_room_kinds
from simgen.world.world import World

OPENINGS = ("door", "window")
EVERYTHING = "everything"
AWAY_FROM = "away_from"

_POSSIBLE_ID = re.compile(r"\b(?:the )?([a-z]\w*(?:\.\w+)*)")


@dataclass
class ObjectPhrase:
    """The `phrase` for some objects, and the phrase for the `room` or place that they are in."""

    phrase: Phrase
    room: Phrase | None = None


class ObjectLink(NamedTuple):
    """A relation to some objects, such as "next to the bed"."""

    relation: str
    target: ObjectPhrase


class SpaceLink(NamedTuple):
    """A relation to a room or a place, such as "along the path". For "in the kitchen", `relation` is empty."""

    relation: str
    phrase: Phrase

    @property
    def is_room(self) -> bool:
        return "room" in self.phrase.senses


@dataclass
class NounGroup:
    """One subject of a clause, with the prepositional phrases that follow it.

    Attributes:
        position: A key of `vocabulary.POSITIONS`, such as "in_a_corner".
        carrier: The group before its "with", such as the desk for the lamp in "a desk with a lamp".
        is_joined: Whether it is the first group, or follows a word such as "and".
    """

    subject: ObjectPhrase
    links: list[ObjectLink] = field(default_factory=list)
    spaces: list[SpaceLink] = field(default_factory=list)
    position: str | None = None
    carrier: "NounGroup | None" = None
    is_joined: bool = True

    @property
    def phrase(self) -> Phrase:
        return self.subject.phrase


class EditChunker(Chunker):
    """A chunker that also knows a world's own categories, kinds of room and ids.

    A word that has no effect goes to `passed_over`, `omissions` or `parsed.ignored`. Only the last refuses the edit.

    Attributes:
        ids: The id that each placeholder word stands for.
        passed_over: Words that only describe a thing, and had no effect.
        omissions: Other parts of the change that are not done as asked. They are reported as unmet.
    """

    def __init__(self, world: World, catalogue: Catalogue, parsed: ParsedRequest) -> None:
        extended = copy.copy(catalogue)
        extended.names = catalogue.names | {normalize_name(item.category): item.category for item in world.objects}
        extended.names |= {word: word for word in OPENINGS}
        extended.names |= dict.fromkeys((EVERYTHING, "furniture", "object", "thing"), EVERYTHING)
        super().__init__(extended, load_room_kinds(), parsed)
        for kind in ("room", *(room.kind for room in world.rooms)):
            self._nouns.setdefault(kind, {})["room"] = kind
        for region in world.regions:
            self._nouns.setdefault(region.kind, {})["place"] = region.kind
        self.ids: dict[str, str] = {}
        self.passed_over: list[str] = []
        self.omissions = ParsedRequest()
        self._catalogue = catalogue
        self._room_ids = [room.id for room in world.rooms]
        self._noun_of_id = {item.id: normalize_name(item.category) for item in world.objects}
        self._noun_of_id |= {room.id: room.kind for room in world.rooms}
        self._noun_of_id |= {door.id: "door" for door in world.doors}
        self._noun_of_id |= {window.id: "window" for window in world.windows}

    def mask_ids(self, change: str) -> str:
        """Replace each id in a change with a placeholder word and a noun, so that tokenization cannot split it."""
        ids = {name.lower(): name for name in self._noun_of_id}

        def mask(found: re.Match[str]) -> str:
            word = found[1]
            if word in ids and word not in self._nouns:
                return f"the {self._placeholder(ids[word])} {self._noun_of_id[ids[word]]}"
            if re.search(r"_\d+($|\.)", word):
                raise InputError(unknown("id", word, self._noun_of_id))
            return found[0]

        change = change.lower()
        for room in map(str.lower, self._room_ids):
            if re.fullmatch(r"\w+_\d+", room):
                # As in "office 2", and not in "give the office 2 desks".
                change = re.sub(
                    rf"\b{re.escape(spaced(room))}\b(?= *($|[,;!]|\.(?!\d)|(and|to|into|with)\b))", room, change
                )
        return _POSSIBLE_ID.sub(mask, change)

    def _placeholder(self, name: str) -> str:
        word = f"id{len(self.ids)}q"
        self.ids[word] = name
        return word

    def ids_in(self, phrase: Phrase) -> list[str]:
        return [self.ids[word] for word in phrase.modifiers if word in self.ids]

    def room_phrase(self, room_id: str) -> Phrase:
        """A phrase that names one room."""
        kind = self._noun_of_id[room_id]
        return Phrase(modifiers=[self._placeholder(room_id)], word=kind, stem=kind, senses={"room": kind})

    def _join_compound(self, first: Phrase, head: Phrase) -> bool:
        says_where = "room" in first.senses or ("object" in first.senses and head.senses.get("place") == "outside")
        return not says_where and super()._join_compound(first, head)

    def _ignore_noun_modifier(self, first: Phrase, head: Phrase) -> None:
        """Keep the first noun of a compound, such as "table" in "a table lamp", as an ordinary modifier."""
        first.modifiers.append(spaced(first.word))

    def parse_groups(self, tokens: list[str]) -> tuple[list[NounGroup], list[Phrase]]:
        """The noun groups of a clause, and the phrases for rooms and places that precede the first group."""
        phrases = self.chunk(tokens)
        report_skipped_verbs(phrases, self.omissions, self._catalogue)
        groups: list[NounGroup] = []
        loose_spaces: list[Phrase] = []
        owner = None
        joins: list[str] = []
        for phrase, following in zip(phrases, [*phrases[1:], None], strict=True):
            joins += phrase.joins
            if "room" in phrase.senses and following and _is_possessed(following):
                # As in "the bedroom's armchair".
                owner = phrase
                following.modifiers = phrase.modifiers + following.modifiers
                phrase.modifiers = [word for word in phrase.modifiers if word in self.ids]
                continue
            self._attach(ObjectPhrase(phrase, owner), joins, groups, loose_spaces)
            owner = None
            joins = []
        return groups, loose_spaces

    def _attach(self, noun: ObjectPhrase, joins: list[str], groups: list[NounGroup], loose: list[Phrase]) -> None:
        """Add a phrase to the last group, or start a new group with it."""
        phrase = noun.phrase
        group = groups[-1] if groups else None
        relation = _read_joins(joins, group)
        connectives = {vocab.CONNECTIVES.get(word) for word in joins}
        is_listed = "and" in connectives or "," in connectives
        is_object = "object" in phrase.senses or phrase.word in vocab.PRONOUNS
        is_space = not is_object or ("room" in phrase.senses and "in" in joins)
        if not phrase.word:
            self.reject(phrase.modifiers if relation in ("", "around") else [*phrase.modifiers, relation])
        elif group is None and is_space:
            loose.append(phrase)
        elif group is None:
            groups.append(NounGroup(noun))
        elif is_space and group.links and not (relation or is_listed or TO in phrase.modifiers):
            group.links[-1].target.room = phrase
        elif is_space:
            group.spaces.append(SpaceLink(relation, phrase))
        elif (relation or "in" in connectives) and not is_listed:
            group.links.append(ObjectLink(relation or "in", noun))
        elif "with" in connectives:
            groups.append(NounGroup(noun, carrier=group))
        else:
            carrier = None if "the" in phrase.modifiers else group.carrier
            groups.append(NounGroup(noun, carrier=carrier, is_joined=bool(joins)))

    def reject(self, words: list[str]) -> None:
        """Record words that are not understood, so that the edit is refused unless they are mere fillers."""
        self._parsed.ignore(*self._content_words(words))

    def pass_over(self, words: list[str], phrase: Phrase) -> None:
        """Record descriptive words as ignored. Numbers, quantifiers and words before the article refuse the edit."""
        article = max((index for index, word in enumerate(phrase.modifiers) if word in vocab.ARTICLES), default=0)
        for word in self._content_words(words):
            if word in phrase.modifiers[:article] or word in vocab.EDIT_QUANTIFIERS or word[0].isdigit():
                self._parsed.ignore(word)
            elif word not in self.passed_over:
                self.passed_over.append(word)

    def _content_words(self, words: list[str]) -> list[str]:
        return [word for word in words if word not in (FROM, TO, *vocab.ARTICLES, *vocab.EDIT_FILLERS, *self.ids)]


def _read_joins(joins: list[str], group: NounGroup | None) -> str:
    """Give the last group any position among some joins, and return the relation that they end in."""
    relation = ""
    for word in joins:
        if word in vocab.POSITIONS and group:
            group.position = word
        elif word in vocab.POSITIONS or vocab.CONNECTIVES.get(word) in ("or", "without") or word == "but":
            raise InputError(f'The offline coder does not understand "{spaced(word)}" there.')
        elif word == AWAY_FROM:
            return AWAY_FROM
        elif vocab.RELATIONS.get(word) in ("unknown", "opens", "surrounded"):
            raise InputError(f'The offline coder cannot place things "{spaced(word)}" others.')
        relation = vocab.RELATIONS.get(word, relation)
    return relation


def _is_possessed(phrase: Phrase) -> bool:
    """Whether a phrase's objects belong to the previous noun, as in "the hall's mirror" but not "the hall a mirror"."""
    has_determiner = any(word in (*vocab.ARTICLES, "more") for word in phrase.modifiers)
    is_counted = parse_amount(phrase.modifiers)[0] is not None
    return "object" in phrase.senses and not (phrase.joins or has_determiner or is_counted)
