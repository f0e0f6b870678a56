"""Joining a request's phrases up: what is in which room, what stands by what, and which rooms connect."""

from dataclasses import replace
from itertools import takewhile

from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.describing import choose_meanings, describe, mention_of
from simgen.coder.offline.mentions import Link, Mention, Reading
from simgen.coder.offline.paraphrases import plainly
from simgen.coder.offline.phrases import EACH, Phrase, Phraser
from simgen.coder.offline.referring import resolve
from simgen.coder.offline.summing import sum_up
from simgen.coder.offline.words import amount_in, exactly, measure_in
from simgen.scene.catalogue import Catalogue
from simgen.scene.room_kinds import RoomKind

_WAYS = ("path", "road", "pavement")
_BELOW = ("under", "beneath", "below")
_LONGEST_OBJECT = 3.0


def read(request: str, catalogue: Catalogue, room_kinds: dict[str, RoomKind]) -> Reading:
    reading = Reading()
    phrases = Phraser(catalogue, room_kinds, reading).phrases(plainly(request))
    reader, whole = _Reader(reading, catalogue), choose_meanings(phrases)
    resolve(phrases)
    for phrase, after in zip(phrases, [*phrases[1:], None], strict=True):
        if (mention := reader.take(phrase, after)) is not None and phrase is whole:
            mention.measure = mention.measure or reading.whole.measure
            reading.whole = mention
    reading.ignore(reader.position)
    sum_up(reading, reader.mentions, room_kinds)
    return reading


def is_small(category: str, catalogue: Catalogue) -> bool:
    """Whether it belongs on a table more than on the floor."""
    design = catalogue.designs[category]
    depth, width, height = design.size()
    return depth * width < 0.18 and height < 0.46 and not (design.mount or design.against)


def _is_target(mention: Mention, among: list[Mention]) -> bool:
    return any(other.link and other.link.target is mention for other in among)


def _goes_on(after: Phrase | None) -> bool:
    """Whether the noun before a phrase starts a clause of its own."""
    return after is not None and bool(after.joins) and after.joins[0] not in (",", ".", "and")


def _is_vast(words: list[str]) -> bool:
    """Whether they give a size that is more likely a room's than an object's."""
    measures = filter(None, map(measure_in, words))
    return any(each.area or (len(each.sides) > 1 and min(each.sides[:2]) >= _LONGEST_OBJECT) for each in measures)


class _Reader:
    """Goes through the phrases once. The `holder` is the room, and the `carrier` the object, that a "with" opened.

    `ahead` is a relation that came before its subject, as in "on the desk is a lamp".
    """

    def __init__(self, reading: Reading, catalogue: Catalogue) -> None:
        self.mentions: list[Mention] = []
        self._reading, self._catalogue = reading, catalogue
        self._sentence: list[Mention] = []
        self._clause: list[Mention] = []
        self._holder: Mention | None = None
        self._carrier: Mention | None = None
        self._ahead: Link | None = None
        self._each = self._carries_each = self._last_is_each = False
        self.position = ""

    def take(self, phrase: Phrase, after: Phrase | None) -> Mention | None:
        relation = self._follow(phrase)
        joins = [known.BREAKS[word] for word in phrase.joins if word in known.BREAKS]
        if not phrase.meanings:
            self._take_nounless(phrase, relation, after)
            return None
        if "nothing_else" in phrase.said:
            phrase.said.remove("nothing_else")
            self._empty()
        mention, last = mention_of(phrase, self._reading), self._last()
        each, meaning = bool(set(EACH) & set(phrase.said)), known.RELATIONS.get(relation)
        if not mention.numbered and self._is_denied(joins, phrase.said):
            mention.amount, mention.refers, mention.fill = exactly(0), False, 0.0 if mention.role == "knob" else None
        elif "or" in joins:
            self._reading.ignore("or")
        if self._is_ahead(phrase, mention, meaning, after):
            self._ahead = Link("along" if mention.role == "place" else str(meaning), mention, relation, each)
            mention.within = self._holder if mention.role == "object" and not mention.refers else None
        elif mention.role == "object":
            self._take_object(mention, relation, each, joins)
        elif mention.role in ("room", "setting") and meaning == "opens" and (room := self._subject_room(mention)):
            self._take_door(room, mention)
        elif last and last.role == "object" and (joins == ["in"] or relation) and mention.role != "knob":
            self._locate(mention, relation, each)
        elif last and last.role == mention.role == "room" and meaning == "beside":
            self._reading.doors.append((last, mention))
        else:
            opens_clause = relation in ("on", "at") and (last is None or bool(joins))
            self._reading.ignore(relation * (not opens_clause))
            doors = self._reading.doors
            if doors and doors[-1][1] is last and mention.role == "room" and joins in (["and"], [","]):
                # "The hall leads to the kitchen and the study", but not "and the study has a desk".
                doors += [(doors[-1][0], mention)] * (mention.refers and not _goes_on(after))
            self._take_space(mention, phrase, opens_clause or joins[-1:] == ["in"], each)
        self._last_is_each = each and not relation
        self._sentence.append(mention)
        self._clause.append(mention)
        self.mentions.append(mention)
        return mention

    def _last(self) -> Mention | None:
        return self._sentence[-1] if self._sentence else None

    def _plural(self, *roles: str) -> Mention | None:
        """What "each" or "them" stands for."""
        found = (
            m for m in reversed(self.mentions) if m.role in roles and m.count and (m.word != m.stem or m.count > 1)
        )
        return next(found, None)

    def _is_ahead(self, phrase: Phrase, mention: Mention, meaning: str | None, after: Phrase | None) -> bool:
        if meaning in (None, "unknown", "opens", "surrounded") or after is None or "object" not in after.meanings:
            return False
        is_way = mention.role == "place" and mention.name in _WAYS
        if not (is_way or mention.role == "object"):
            return False
        return after.joins in ([], [","]) if self._last() is None else not after.joins and len(phrase.joins) > 1

    def _subject_room(self, other: Mention) -> Mention | None:
        """The room that opens into another. In "a kitchen with a table, opening into", it is not the last noun."""
        rooms = (mention for mention in reversed(self._sentence or self.mentions) if mention.role == "room")
        last = self._last()
        return self._holder if last and last.role == "object" and self._holder else next(rooms, None)

    def _take_door(self, room: Mention, other: Mention) -> None:
        """In "two bedrooms and a bathroom off a hall", they all are."""
        self._reading.doors.append((room, other))
        for earlier in reversed(self._sentence if other.name == "hall" else []):
            if earlier.role == "room" and earlier is not room and earlier.name != "hall" and not earlier.link:
                self._reading.doors.append((earlier, other))
            elif earlier is not room:
                break
        self._holder = self._carrier = None

    def _empty(self) -> None:
        places = (m for m in reversed(self.mentions) if m.role in ("room", "setting"))
        if (place := self._holder or next(places, None)) is not None:
            place.fill = 0.0

    def _follow(self, phrase: Phrase) -> str:
        """Act on the words between two nouns, and give the relation that they end in."""
        joins, relation = phrase.joins, ""
        for index, word in enumerate(joins):
            self._reading.ignore(relation)
            relation, last, meaning = word * (word in known.RELATIONS), self._last(), known.BREAKS.get(word)
            if word == "either_side" and last and last.role == "object" and last.count == 1:
                last.amount, last.numbered = exactly(2), True
            if word in known.POSITIONS:
                is_closed = index + 1 < len(joins) and joins[index + 1] not in (",", "in") and "." not in joins[:index]
                is_closed |= not (phrase.word or phrase.said) or (joins[index + 1 :] == ["in"] and "and" not in joins)
                is_closed |= joins[index + 1 : index + 2] == [","] and "and" not in joins[:index]
                self._take_position(word, is_closed or not {",", "and", "with"} & set(joins[:index]))
            elif meaning == ".":
                self._holder, self._carrier, self._ahead, self._sentence, self._clause = None, None, None, [], []
            elif meaning in ("with", "without") or (word == "where" and last and last.role != "object"):
                self._open("each" in joins[:index], "," in joins[:index] and meaning == "without")
            elif meaning == "and" and joins[index - 1 : index] == [","]:
                self._end_clause()
        return relation

    def _take_position(self, word: str, looks_back: bool) -> None:
        last = self._last()
        if last and last.role == "object" and looks_back:
            for mention in self._listed(last):
                self._put(mention, word)
        elif last is None or not looks_back:
            self._reading.ignore(self.position)
            self.position = word
        else:
            self._reading.ignore(word)

    def _open(self, each: bool, is_aside: bool) -> None:
        """What follows a "with" belongs to the noun before it."""
        owner = (self._plural("room", "object") if each else None) or self._last()
        if owner and owner.name in _WAYS:
            # In "a truck on the road with cones around it", the cones are the truck's.
            owner = next((m for m in reversed(self._sentence) if m.link and m.link.target.name == owner.name), owner)
        if owner is None or (is_aside and owner.role == "object"):
            return
        each, self._clause, self._ahead = each or self._last_is_each, [], None
        if owner.role == "object":
            self._carrier, self._carries_each = owner, each
        else:
            self._holder, self._carrier, self._each = owner, None, each

    def _end_clause(self) -> None:
        """A comma before "and" ends a list of three or more. After one thing, it goes back to the list around."""
        if sum(not _is_target(mention, self._clause) for mention in self._clause) == 1:
            if self._carrier is None and self._each:
                self._holder, self._each = None, False
            self._carrier = self._ahead = None
        self._clause = []

    def _put(self, mention: Mention, word: str) -> None:
        link = mention.link
        if link and link.target.role == "object" and link.relation in ("on", "with"):
            # In "a table with a lamp in the corner", it is the table that stands there.
            is_carried = link.words or mention.name in known.SEATS or is_small(mention.name, self._catalogue)
            if is_carried and not link.target.position:
                mention = link.target
            elif not link.words:
                mention.link = None
        mention.position = known.POSITIONS[word]
        if word == "in_each_corner":
            mention.amount, mention.numbered = mention.amount.times(4 if mention.count < 4 else 1), True

    def _listed(self, last: Mention, small: bool = False) -> list[Mention]:
        """What a relation is about: both in "benches and lamps along the path", or "a cup and a book on the desk"."""
        found = [last]
        for earlier in reversed(self._sentence[:-1]):
            if earlier.role != "object" or earlier.position or earlier.link or earlier.refers or not earlier.count:
                break
            bare = all(mention.word != mention.stem and not mention.numbered for mention in (earlier, last))
            if (
                _is_target(earlier, self._sentence)
                or earlier not in self._clause
                or not (bare or (small and is_small(earlier.name, self._catalogue)))
            ):
                break
            found.append(earlier)
        return found

    def _take_nounless(self, phrase: Phrase, relation: str, after: Phrase | None) -> None:
        """A pronoun, or words that describe the last noun, as in "a maze 9 by 9" and "four chairs each"."""
        last, said, meaning = self._last(), phrase.said, known.RELATIONS.get(relation, "unknown")
        if meaning not in ("unknown", "opens", "surrounded") and said in ([], ["each"], ["all"]):
            if after and not after.joins and (last is None or len(phrase.joins) > 1) and "object" in after.meanings:
                if target := self._meant(phrase, None):
                    self._ahead = Link(meaning, target, relation, bool(said))
                    return
            elif last and last.role == "object" and self._relate_back(phrase, last, meaning, relation):
                return
        if meaning == "opens" and phrase.word == "them" and last and last.role == "room":
            self._reading.doors.append((Mention("room", "room", "rooms", refers=True), last))
            return
        if meaning == "opens" and phrase.word == "it" and last and last.role == "room":
            if other := next((m for m in reversed(self.mentions) if m.role == "room" and m is not last), None):
                self._reading.doors.append((last, other))
                return
        if (
            relation == "between"
            and phrase.word == "them"
            and last
            and (pair := self._meant(phrase, last))
            and pair.link is None
            and last.role == "object"
        ):
            in_line = self._catalogue.designs[pair.name].against and "sofa" not in pair.name
            last.link, pair.link, pair.mutual = None, Link("beside" if in_line else "around", last, relation), None
            return
        self._reading.ignore(relation, phrase.word * bool(relation))
        amount, rest = amount_in(said, True)
        if "nothing_else" in said:
            self._empty()
        elif last and said == ["each"] and not phrase.joins and last.role == "object":
            self._spread(last)
        elif said in (["each"], ["all"]):
            self._sentence += [several] if (several := self._plural("room", "object")) else []
        elif last and amount and not rest and not last.numbered and phrase.joins in ([], ["with"]):
            last.amount, last.numbered, self._carrier = amount, True, None
        elif rest and (amount or said[0] in ("a", "an")) and not (measure_in(said[-1]) or said[-1] in known.GROUNDS):
            # These words describe a noun that is unknown.
            self._reading.ignore(*(word for word in said if word not in ("a", "an")))
        else:
            describe(self._described(phrase, after), [word for word in said if word != "the"], self._reading)

    def _described(self, phrase: Phrase, after: Phrase | None) -> Mention:
        """In "a flat with two bedrooms, 12 by 8 m", the size is the flat's."""
        last = self._last()
        if last and last.role == "object" and not _is_vast(phrase.said):
            return last
        goes_on = last and last.role == "room" and len(self._sentence) > 2 and after and after.joins[-1:] == ["with"]
        if last and last.role != "object" and ("," not in phrase.joins or goes_on):
            return last
        places = [m for role in ("setting", "room", "place") for m in self.mentions if m.role == role]
        is_room = last and last.role == "room" and places[0].role != "setting"
        return last if last and (is_room or not places) else places[0] if places else self._reading.whole

    def _meant(self, pronoun: Phrase, subject: Mention | None) -> Mention | None:
        """In "a table in front of the sofa and a vase on it", it is the table."""
        objects = [m for m in self.mentions if m.role == "object" and m.count and m is not subject]
        is_plural = pronoun.word == "them" or bool(pronoun.said)
        fitting = [m for m in objects if (m.word != m.stem or m.count > 1) == is_plural and not m.part] or objects
        if self._carrier and self._carrier is not subject:
            return self._carrier
        large = [m for m in fitting if not is_small(m.name, self._catalogue)] or fitting
        held = [m for m in large if not (m.link and not m.link.words)] or large
        targets = [
            m.link.target
            for m in objects
            if m.link and m.link.words and m.link.relation != "on" and m.name not in known.SEATS
        ]
        return next((m for m in reversed(held) if m not in targets), held[-1] if held else None)

    def _relate_back(self, pronoun: Phrase, last: Mention, meaning: str, relation: str) -> bool:
        if pronoun.word == "each_other":
            others = [m for m in self._clause[-2:-1] if m.role == "object" and last.count == 1]
            if others:
                last.link = Link(meaning, others[0], relation)
            last.mutual = meaning if last.count > 1 and meaning in ("beside", "facing", "near") else None
            return bool(others or last.mutual)
        way = next((m for m in reversed(self.mentions) if m.role == "place" and m.name in _WAYS), None)
        if way and (meaning == "along" or self._holder is way):
            last.link = Link("along", way, relation)
            return True
        subjects = self._listed(last, meaning == "on")
        if pronoun.said and not any(_is_target(m, self._clause) for m in self._clause):
            # "Four benches, a stool and a laptop at each" gives both to each.
            subjects += takewhile(
                lambda m: (
                    m.role == "object"
                    and m.word == m.stem
                    and m.count == 1
                    and not (m.position or (m.link and m.link.words))
                ),
                self._clause[-2::-1] if last in self._clause else [],
            )
        if (target := self._meant(pronoun, last)) is None:
            return False
        subjects += [
            m
            for m in self._clause
            if meaning == "on"
            and m.link
            and not m.link.words
            and m.link.target is target
            and is_small(m.name, self._catalogue)
        ]
        for mention in (mention for mention in subjects if mention is not target):
            each = bool(pronoun.said or (mention.link and mention.link.each))
            mention.link = self._link(mention, meaning, target, relation, each)
        return True

    def _link(self, subject: Mention, meaning: str, target: Mention, words: str, each: bool) -> Link:
        """A laptop "at" a desk is on it, and a chair "on" each desk is at it."""
        if words == "at" and is_small(subject.name, self._catalogue):
            meaning, words = "on", "on"
        elif meaning == "on" and subject.name in known.SEATS and target.name in known.TABLES:
            meaning, words = "around", "at"
        return Link("beside" if meaning == "along" else meaning, target, words, each)

    def _spread(self, last: Mention) -> None:
        """A closing "each", as in "two offices with a desk and a chair each", is about the whole list."""
        if last.link and last.link.words:
            last.link = replace(last.link, each=True)
        for mention in (mention for mention in self._clause if mention.role == "object"):
            if self._carrier and self._carrier.count > 1 and mention.link:
                mention.link = replace(mention.link, each=True)
            elif mention.within and not (mention is last and last.link and last.link.each):
                mention.each = True
        if not (last.link or last.within) and (several := self._plural("room")):
            last.within, last.each = several, True
        self._carrier = None

    def _take_object(self, mention: Mention, relation: str, each: bool, joins: list[str]) -> None:
        last, holder, meaning = self._last(), self._holder, known.RELATIONS.get(relation)
        if holder and (holder.role != "setting" or holder is not self._first_setting()):
            mention.within, mention.each = holder, self._each
            if not mention.count and not holder.refers and "," in joins:
                # In "a flat with a study with a desk, and no TV", the flat has none.
                mention.part = 1
        if holder and holder.name in _WAYS:
            mention.within = None
            mention.link = Link("along", holder) if mention.count else None
        if self.position:
            self._put(mention, self.position)
            self.position = ""
        subjects = self._listed(last, meaning == "on") if last and last.role == "object" else []
        if subjects and meaning not in ("on", "surrounded") and relation:
            subjects = [self._standing(subject, mention) for subject in subjects]
        if last and last.role == "place" and last.name in _WAYS and meaning == "surrounded":
            mention.link = self._ahead = Link("along", last, relation)
        elif subjects and meaning == "surrounded":
            mention.link = Link("beside" if relation == "flanked_by" else "around", subjects[0], relation)
        elif subjects and relation in _BELOW and self._catalogue.designs[mention.name].mount is not None:
            mention.link = Link("above", subjects[0], relation)
        elif subjects and relation == "between" and mention.count > 1:
            in_line = self._catalogue.designs[mention.name].against and "sofa" not in mention.name
            mention.link = Link("beside" if in_line else "around", subjects[0], relation)
        elif subjects and relation in ("behind", "between"):
            self._reading.ignore(relation)
            subjects[0].link = subjects[0].link or Link("near", mention)
        elif subjects and meaning not in (None, "unknown", "opens"):
            for subject in subjects:
                subject.link = self._link(subject, str(meaning), mention, relation, each)
        elif subjects and joins == ["in"] and each:
            subjects[0].link = Link("with", mention, each=True)
        elif relation or (subjects and joins == ["in"]):
            self._reading.ignore(relation or f"in {mention.word}")
        elif self._ahead and mention.count and self._follows_ahead(mention, joins):
            mention.link = self._ahead
        elif self._carrier and mention.count:
            self._carry(mention, self._carrier, "with" in joins)

    def _standing(self, subject: Mention, target: Mention) -> Mention:
        """In "a desk with a lamp on it, next to the bed", it is the desk that stands there."""
        link = subject.link
        if link and link.target.role == "object" and link.target.link is None and link.target.name != target.name:
            is_carried = link.relation == "on" or (link.relation == "with" and is_small(subject.name, self._catalogue))
            return link.target if is_carried else subject
        return subject

    def _follows_ahead(self, mention: Mention, joins: list[str]) -> bool:
        assert self._ahead is not None
        is_first = not any(other.link is self._ahead for other in self.mentions)
        is_alike = is_small(mention.name, self._catalogue) or (self._ahead.relation == "along" and mention.count > 1)
        return is_first or (is_alike and "with" not in joins)

    def _carry(self, mention: Mention, carrier: Mention, is_first: bool) -> None:
        if not (is_first or mention.name in known.SEATS or is_small(mention.name, self._catalogue)):
            self._carrier = None
            return
        mention.link = Link("with", carrier, each=self._carries_each)
        mention.within, mention.each = carrier.within, carrier.each and not self._carries_each

    def _first_setting(self) -> Mention | None:
        return next((mention for mention in self.mentions if mention.role == "setting"), None)

    def _locate(self, space: Mention, relation: str, each: bool) -> None:
        """ "A table and chairs in the kitchen" places the objects before it that are not placed yet."""
        last, meaning = self._sentence[-1], known.RELATIONS.get(relation)
        is_way = space.name in _WAYS or space.stem == "street"
        if is_way or (space.role == "place" and meaning in ("along", "around", "beside", "near")):
            way = Mention("place", "road", space.word, refers=True) if space.stem == "street" else space
            for subject in self._listed(last):
                subject.link = Link("along", way, relation or "in")
            return
        if meaning not in (None, "on") and relation != "at":
            self._reading.ignore(f"{relation} {space.word}")
            return
        for earlier in reversed(self._sentence if space.role != "setting" else []):
            related = earlier is last or (earlier.link is not None and earlier.link.target is last)
            is_indoors = (
                space.name == "outside"
                and self._catalogue.designs.get(earlier.name) is not None
                and self._catalogue.designs[earlier.name].against
            )
            is_placed = (
                earlier.within
                or (earlier.link and earlier.link.words)
                or any(m.link and m.link.words and m.link.target is earlier for m in self._sentence)
            )
            if earlier.role != "object" or (
                not related and (is_placed or not earlier.count or is_indoors or earlier not in self._clause)
            ):
                break
            earlier.within, earlier.each = space, each
        self._carrier = None
        self._holder = self._holder if space.role == "setting" or (space.refers and space.name == "room") else None

    def _take_space(self, mention: Mention, phrase: Phrase, locates: bool, each: bool) -> None:
        if "suite" in mention.stem or "ensuite" in phrase.said:
            self._take_en_suite(mention)
            return
        self._holder, self._carrier, self._each = (mention if locates else None), None, each
        self._ahead = None

    def _take_en_suite(self, mention: Mention) -> None:
        """The link of a bathroom is to the bedroom that it opens off."""
        if mention.name == "bedroom":
            bathroom = Mention("room", "bathroom", "en-suite", amount=mention.amount, link=Link("opens", mention))
            self.mentions.append(bathroom)
            self._holder = None
        elif self._holder and self._holder.name == "bedroom":
            mention.link = Link("opens", self._holder)
            mention.amount = mention.amount.times(self._holder.count if self._each else 1)
        else:
            mention.link = Link("opens", Mention("room", "bedroom", refers=True))

    def _is_denied(self, joins: list[str], said: list[str]) -> bool:
        """Whether a noun comes after "without", or carries on a list of things that are not wanted."""
        if "without" in joins:
            return True
        after_denial = bool(self._sentence) and self._sentence[-1].count == 0 and bool(joins)
        return after_denial and (joins[-1] == "or" or (joins[-1] in (",", "and") and not said))
