"""The nouns of a clause: what it is about, in which room, and by what."""

import copy
import re
from dataclasses import dataclass, field

from simgen.core.errors import InputError, unknown
from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.edit.clauses import FROM, TO
from simgen.rule_coder.parser.chunk import ARTICLES, PRONOUNS, Phrase, Phraser
from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.parser.tokenize import parse_amount
from simgen.rule_coder.unmet import note_skipped_verbs
from simgen.scene.assets.catalogue import Catalogue, normalize_name
from simgen.scene.assets.tables import load_room_kinds
from simgen.world.world import World

OPENINGS = ("door", "window")
EVERYTHING = "everything"
AWAY = "away_from"

_MARKS = (FROM, TO, *ARTICLES, "more", "extra", "additional", "new", "away", "out", "it", "instead", "bit")
_MANNERS = (
    "thanks",
    "thank",
    "you",
    "too",
    "well",
    "somewhere",
    "randomly",
    "completely",
    "entirely",
    "us",
    "my",
    "our",
)
_WEIGHTY = "twice thrice double triple times as enough not never same number half than fewer less except other others"
_ID = re.compile(r"\b(?:the )?([a-z]\w*(?:\.\w+)*)")


@dataclass
class Noun:
    """A phrase for objects, and the one for the `room` that they are in."""

    phrase: Phrase
    room: Phrase | None = None


@dataclass
class NounGroup:
    """One subject of a clause. `links` are its relations to objects, and `ways` to rooms and places.

    Its `carrier` is the group that it comes "with". One that `is_joined` is first, or follows a word such as "and".
    """

    subject: Noun
    links: list[tuple[str, Noun]] = field(default_factory=list)
    ways: list[tuple[str, Phrase]] = field(default_factory=list)
    position: str | None = None
    carrier: "NounGroup | None" = None
    is_joined: bool = True


class Grouper(Phraser):
    """It also knows the world's own categories, kinds of room and ids. `ids` holds those that words stand for.

    `passed_over` are words that describe a thing, and had no effect. `omissions` holds whatever else of the change is
    not done as asked, and is no cause to refuse it.
    """

    def __init__(self, world: World, catalogue: Catalogue, reading: ParsedRequest) -> None:
        own = {normalize_name(item.category): item.category for item in world.objects}
        wider = copy.copy(catalogue)
        wider.names = catalogue.names | own | {word: word for word in OPENINGS}
        wider.names |= dict.fromkeys((EVERYTHING, "furniture", "object", "thing"), EVERYTHING)
        super().__init__(wider, load_room_kinds(), reading)
        for room in world.rooms:
            self._nouns.setdefault(room.kind, {})["room"] = room.kind
        for region in world.regions:
            self._nouns.setdefault(region.kind, {})["place"] = region.kind
        self._nouns.setdefault("room", {})["room"] = "room"
        self._rooms = {room.id for room in world.rooms}
        self.ids: dict[str, str] = {}
        self.passed_over: list[str] = []
        self.omissions = ParsedRequest()
        self._catalogue = catalogue
        self._named = {item.id: normalize_name(item.category) for item in world.objects}
        self._named |= {room.id: room.kind for room in world.rooms}
        self._named |= {each.id: "door" for each in world.doors} | {each.id: "window" for each in world.windows}

    def without_ids(self, change: str) -> str:
        """The change with a plain word and a noun for each id, which nothing later will take apart."""
        lowered = {name.lower(): name for name in self._named}

        def stand_in(found: re.Match[str]) -> str:
            if (name := lowered.get(found[1])) is None or found[1] in self._nouns:
                if re.search(r"_\d+($|\.)", found[1]):
                    raise InputError(unknown("id", found[1], self._named))
                return found[0]
            self.ids[word := f"id{len(self.ids)}q"] = name
            return f"the {word} {self._named[name]}"

        change = change.lower()
        for name in (name for name in self._rooms if re.fullmatch(r"\w+_\d+", name)):
            # As in "office 2", and not in "give the office 2 desks".
            spoken = re.escape(name.lower().replace("_", " "))
            change = re.sub(rf"\b{spoken}\b(?= *($|[,;!]|\.(?!\d)|(and|to|into|with)\b))", name.lower(), change)
        return _ID.sub(stand_in, change)

    def _describes(self, first: Phrase, head: Phrase) -> bool:
        ignored = list(self._reading.ignored)
        is_where = "object" in first.meanings and head.meanings.get("place") == "outside"
        describes = "room" not in first.meanings and not is_where and super()._describes(first, head)
        # As "table" in "a table lamp", it is one more word for the thing.
        first.said += [word for word in self._reading.ignored if word not in ignored]
        self._reading.ignored[:] = ignored
        return describes

    def room_phrase(self, room: str) -> Phrase:
        self.ids[word := f"id{len(self.ids)}q"] = room
        return Phrase([], [word], self._named[room], self._named[room], {"room": self._named[room]})

    def groups(self, words: list[str]) -> tuple[list[NounGroup], list[tuple[str, Phrase]]]:
        """The groups, and the rooms and places that belong to none."""
        groups: list[NounGroup] = []
        loose: list[tuple[str, Phrase]] = []
        phrases, owner, joins = self.phrases(" ".join(words)), None, list[str]()
        note_skipped_verbs(phrases, self.omissions, self._catalogue)
        for phrase, following in zip(phrases, [*phrases[1:], None], strict=True):
            joins, group = joins + phrase.joins, groups[-1] if groups else None
            is_object = "object" in phrase.meanings or phrase.word in PRONOUNS
            is_space = not is_object or ("room" in phrase.meanings and "in" in joins)
            if "room" in phrase.meanings and following and _runs_on(following):
                # As in "the bedroom's armchair".
                owner, following.said = phrase, [*phrase.said, *following.said]
                phrase.said = [word for word in phrase.said if word in self.ids]
                continue
            relation = self._relation(joins, group)
            breaks, joins = {known.BREAKS.get(word) for word in joins}, []
            is_listed = bool(breaks & {"and", ","})
            if not phrase.word:
                self.ignore([*phrase.said, *[relation] * (relation not in ("", "around"))])
            elif is_space and group and group.links and not relation and TO not in phrase.said and not is_listed:
                group.links[-1][1].room = phrase
            elif is_space:
                (group.ways if group else loose).append((relation, phrase))
            elif group and (relation or "in" in breaks) and not is_listed:
                group.links.append((relation or "in", Noun(phrase, owner)))
            else:
                carrier = group and (group if "with" in breaks else group.carrier if "the" not in phrase.said else None)
                groups.append(NounGroup(Noun(phrase, owner), carrier=carrier, is_joined=bool(breaks) or not groups))
            owner = None
        return groups, loose

    def _relation(self, joins: list[str], group: NounGroup | None) -> str:
        relation = ""
        for word in joins:
            if word in known.POSITIONS and group:
                group.position = word
            elif word in known.POSITIONS or known.BREAKS.get(word) in ("or", "without") or word == "but":
                raise InputError(f'The offline coder does not understand "{word.replace("_", " ")}" there.')
            elif word == AWAY:
                return AWAY
            elif known.RELATIONS.get(word) in ("unknown", "opens", "surrounded"):
                raise InputError(f'The offline coder cannot place things "{word.replace("_", " ")}" others.')
            relation = known.RELATIONS.get(word, relation)
        return relation

    def ignore(self, words: list[str]) -> None:
        self._reading.ignore(*self._telling(words))

    def pass_over(self, words: list[str], phrase: Phrase) -> None:
        """Words that stand before a phrase's article, or that speak of numbers, are more than description."""
        start = max((at for at, word in enumerate(phrase.said) if word in ARTICLES), default=0)
        for word in self._telling(words):
            if word in phrase.said[:start] or word in _WEIGHTY.split() or word[0].isdigit():
                self._reading.ignore(word)
            elif word not in self.passed_over:
                self.passed_over.append(word)

    def _telling(self, words: list[str]) -> list[str]:
        return [word for word in words if word not in (*_MARKS, *_MANNERS, *self.ids)]


def _runs_on(phrase: Phrase) -> bool:
    """Whether it is an object that belongs to the noun before, unlike that of "give the hall a mirror"."""
    stands_alone = phrase.joins or set(ARTICLES) & set(phrase.said) or parse_amount(phrase.said, True)[0]
    return "object" in phrase.meanings and not stands_alone and "more" not in phrase.said
