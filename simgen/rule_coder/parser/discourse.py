"""Where the reading of a request has got to, and what the words between two nouns do to that."""

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.mentions import Mention, MentionLink, ParsedRequest
from simgen.rule_coder.parser.tokenize import exactly
from simgen.scene.assets.catalogue import Catalogue

_VERBS = ("has", "have", "contains", "contain", "holds", "hold", "includes", "features")
_SMALL_PLACES = ("clearing", "playground", "plaza", "loading")


def is_small(category: str, catalogue: Catalogue) -> bool:
    """Whether it belongs on a table more than on the floor."""
    design = catalogue.designs[category]
    depth, width, height = design.size()
    return depth * width < 0.18 and height < 0.46 and not (design.mount or design.against)


def is_target(mention: Mention, among: list[Mention]) -> bool:
    return any(other.link and other.link.target is mention for other in among)


class Discourse:
    """The `holder` is the room, and the `carrier` the object, that a "with" opened.

    `ahead` is a relation that came before its subject, as in "on the desk is a lamp". `unknown` is the last phrase,
    if that named a thing which is not built.
    """

    def __init__(self, reading: ParsedRequest, catalogue: Catalogue) -> None:
        self.mentions: list[Mention] = []
        self.reading, self.catalogue = reading, catalogue
        self.sentence: list[Mention] = []
        self.clause: list[Mention] = []
        self.holder: Mention | None = None
        self.carrier: Mention | None = None
        self.ahead: MentionLink | None = None
        self.each = self.carries_each = self.last_is_each = self._is_listed = self.denies = False
        self.position = ""
        self.unknown = ""

    def last(self) -> Mention | None:
        return self.sentence[-1] if self.sentence else None

    def ignore_relation(self, relation: str, target: str = "") -> None:
        """Record that the last noun is not put in a relation to some `target`, which is a phrase."""
        last = self.last()
        subject = last.text if last else ""
        self.reading.ignore(relation, about=f"{subject} {relation.replace('_', ' ')} {target}".strip())

    def plural(self, *roles: str) -> Mention | None:
        """What "each" or "them" stands for."""
        found = (
            m for m in reversed(self.mentions) if m.role in roles and m.count and (m.word != m.stem or m.count > 1)
        )
        return next(found, None)

    def first_setting(self) -> Mention | None:
        return next((mention for mention in self.mentions if mention.role == "setting"), None)

    def follow(self, phrase: Phrase) -> str:
        """Act on the words between two nouns, and give the relation that they end in."""
        joins, relation = self._without_placing_of_unknown(phrase), ""
        for index, word in enumerate(joins):
            self.ignore_relation(relation)
            relation, last, meaning = word * (word in known.RELATIONS), self.last(), known.BREAKS.get(word)
            if word == "either_side" and last and last.role == "object" and last.count == 1:
                last.amount, last.numbered = exactly(2), True
            if word in known.POSITIONS:
                is_closed = index + 1 < len(joins) and joins[index + 1] not in (",", "in") and "." not in joins[:index]
                is_closed |= not (phrase.word or phrase.said) or (joins[index + 1 :] == ["in"] and "and" not in joins)
                is_closed |= joins[index + 1 : index + 2] == [","] and "and" not in joins[:index]
                self._take_position(word, is_closed or not {",", "and", "with"} & set(joins[:index]))
            elif meaning == ".":
                self.holder, self.carrier, self.ahead, self.sentence, self.clause = None, None, None, [], []
            elif meaning in ("with", "without") or (word == "where" and last and last.role != "object"):
                self._open(
                    "each" in joins[:index],
                    meaning == "without",
                    "," in joins[:index],
                    word in _VERBS and bool({"and", "but"} & set(joins[:index])),
                )
            elif meaning == "and" and joins[index - 1 : index] == [","]:
                self._end_clause()
            elif meaning == "," and self._is_listed and self.holder and self.holder.name in _SMALL_PLACES:
                self.holder = None
        self._is_listed = "and" in joins
        return relation

    def _without_placing_of_unknown(self, phrase: Phrase) -> list[str]:
        """In "a table and a rug in the middle", it is not the table that is in the middle."""
        joins = list(phrase.joins)
        while self.unknown and joins and (joins[0] in known.POSITIONS or joins[0] in known.RELATIONS):
            self.reading.ignore(joins.pop(0), about=self.unknown)
        self.unknown = ""
        return joins

    def _take_position(self, word: str, looks_back: bool) -> None:
        last = self.last()
        if last and last.role == "object" and looks_back:
            for mention in self.listed(last):
                self.put(mention, word)
        elif last is None or not looks_back:
            self.reading.ignore(self.position)
            self.position = word
        else:
            self.reading.ignore(word, about=last.text)

    def _open(self, each: bool, denies: bool, is_aside: bool, goes_on: bool) -> None:
        """What follows a "with" belongs to the noun before it."""
        owner = (self.plural("room", "object") if each else None) or self.last()
        if owner and owner.role == "setting" and self.mentions[1:] == [owner]:
            # In "a canteen in a factory, with six tables", they are the canteen's.
            first = self.mentions[0]
            owner = first if first.role == "room" and not first.numbered else owner
        if goes_on and owner and (doors := self.reading.doors) and doors[-1][1] is owner:
            # In "the laundry opens off the kitchen and has a sink", the laundry has.
            owner = doors[-1][0]
        elif goes_on and self.holder and not each:
            owner, each = self.holder, self.each
        if owner and owner.name in known.WAYS:
            # In "a truck on the road with cones around it", the cones are the truck's.
            owner = next((m for m in reversed(self.sentence) if m.link and m.link.target.name == owner.name), owner)
        if owner is None or (denies and owner.role == "object"):
            self.clause = [] if is_aside else self.clause
            return
        each, self.clause, self.ahead = each or self.last_is_each, [], None
        if owner.role == "object":
            self.carrier, self.carries_each = owner, each
        else:
            # "The bedrooms have two beds" does not share two out among them.
            is_several = owner.refers and owner.word != owner.stem and owner.part != 1
            self.holder, self.carrier, self.each = owner, None, each or is_several

    def _end_clause(self) -> None:
        """A comma before "and" ends a list of three or more. After one thing, it goes back to the list around."""
        if sum(not is_target(mention, self.clause) for mention in self.clause) == 1:
            if self.carrier is None and self.each and not (self.holder and self.holder.refers):
                self.holder, self.each = None, False
            self.carrier = self.ahead = None
        self.clause = []

    def put(self, mention: Mention, word: str) -> None:
        link = mention.link
        if link and link.target.role == "object" and link.relation in ("on", "with"):
            # In "a table with a lamp in the corner", it is the table that stands there.
            is_carried = link.words or mention.name in known.SEATS or is_small(mention.name, self.catalogue)
            if is_carried and not link.target.position:
                mention = link.target
            elif not link.words:
                mention.link = None
        mention.position = known.POSITIONS[word]
        if word == "in_each_corner":
            mention.amount, mention.numbered = mention.amount.times(4 if mention.count < 4 else 1), True

    def listed(self, last: Mention, small: bool = False) -> list[Mention]:
        """What a relation is about: both in "benches and lamps along the path", or "a cup and a book on the desk"."""
        found = [last]
        for earlier in reversed(self.sentence[:-1]):
            if earlier.role != "object" or earlier.position or earlier.link or earlier.refers or not earlier.count:
                break
            bare = all(mention.word != mention.stem and not mention.numbered for mention in (earlier, last))
            if (
                is_target(earlier, self.sentence)
                or earlier not in self.clause
                or not (bare or (small and is_small(earlier.name, self.catalogue)))
            ):
                break
            found.append(earlier)
        return found

    def empty(self) -> None:
        places = (m for m in reversed(self.mentions) if m.role in ("room", "setting"))
        if (place := self.holder or next(places, None)) is not None:
            place.fill = 0.0

    def link(self, subject: Mention, meaning: str, target: Mention, words: str, each: bool) -> MentionLink:
        """A laptop "at" a desk is on it, and a chair "on" each desk is at it."""
        if words == "at" and is_small(subject.name, self.catalogue):
            meaning, words = "on", "on"
        elif meaning == "on" and subject.name in known.SEATS and target.name in known.TABLES:
            meaning, words = "around", "at"
        return MentionLink("beside" if meaning == "along" else meaning, target, words, each)

    def between(self, pair: Mention, middle: Mention) -> MentionLink:
        """Two beds with a nightstand between them are beside it, and two sofas face their table."""
        in_line = self.catalogue.designs[pair.name].against and "sofa" not in pair.name
        return MentionLink("beside" if in_line else "around", middle, "between")
