"""Joining a request's phrases up: what is in which room, what stands by what, and which rooms connect."""

import re
from dataclasses import replace

from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.describing import choose_meanings, describe, mention_of
from simgen.coder.offline.mentions import Link, Mention, Reading
from simgen.coder.offline.phrases import ARTICLES, EACH, Phrase, Phraser
from simgen.coder.offline.summing import sum_up
from simgen.coder.offline.words import amount_in, exactly
from simgen.scene.catalogue import Catalogue
from simgen.scene.room_kinds import RoomKind


def read(request: str, catalogue: Catalogue, room_kinds: dict[str, RoomKind]) -> Reading:
    reading = Reading()
    phrases = Phraser(catalogue, room_kinds, reading).phrases(request)
    reader, whole = _Reader(reading, catalogue), choose_meanings(phrases)
    for phrase in phrases:
        if (mention := reader.take(phrase)) is not None and phrase is whole:
            reading.whole = mention
    reading.ignore(reader.position)
    sum_up(reading, reader.mentions, room_kinds)
    return reading


def is_small(category: str, catalogue: Catalogue) -> bool:
    """Whether it belongs on a table more than on the floor."""
    design = catalogue.designs[category]
    depth, width, height = design.size()
    return depth * width < 0.18 and height < 0.46 and not (design.mount or design.against)


class _Reader:
    """Goes through the phrases once. The `holder` is the room, and the `carrier` the object, that a "with" opened."""

    def __init__(self, reading: Reading, catalogue: Catalogue) -> None:
        self.mentions: list[Mention] = []
        self._reading, self._catalogue = reading, catalogue
        self._sentence: list[Mention] = []
        self._holder: Mention | None = None
        self._carrier: Mention | None = None
        self._each = self._carries_each = self._last_is_each = False
        self.position = ""

    def take(self, phrase: Phrase) -> Mention | None:
        relation = self._follow(phrase.joins)
        joins = [known.BREAKS[word] for word in phrase.joins if word in known.BREAKS]
        if not phrase.meanings:
            self._take_nounless(phrase, relation)
            return None
        mention, last = mention_of(phrase, self._reading), self._last()
        each = bool(set(EACH) & set(phrase.said))
        if not mention.numbered and self._is_denied(joins, phrase.said):
            mention.amount, mention.refers, mention.fill = exactly(0), False, 0.0 if mention.role == "knob" else None
        elif "or" in joins:
            self._reading.ignore("or")
        if mention.role == "object":
            self._take_object(mention, relation, each, joins)
        elif last and last.role == "object" and (joins == ["in"] or relation) and mention.role != "knob":
            self._locate(mention, relation, each)
        elif last and last.role == mention.role == "room" and known.RELATIONS.get(relation) in ("opens", "beside"):
            self._reading.doors.append((last, mention))
        else:
            opens_sentence = last is None and relation in ("on", "at")
            self._reading.ignore(relation * (not opens_sentence))
            self._take_space(mention, phrase, opens_sentence or joins[-1:] == ["in"], each)
        self._last_is_each = each and not relation
        self._sentence.append(mention)
        self.mentions.append(mention)
        return mention

    def _last(self) -> Mention | None:
        return self._sentence[-1] if self._sentence else None

    def _follow(self, joins: list[str]) -> str:
        """Act on the words between two nouns, and give the relation that they end in."""
        relation, each = "", "each" in joins or self._last_is_each
        for index, word in enumerate(joins):
            self._reading.ignore(relation)
            relation, last, meaning = word * (word in known.RELATIONS), self._last(), known.BREAKS.get(word)
            if word == "either_side" and last and last.role == "object" and last.count == 1:
                last.amount, last.numbered = exactly(2), True
            if word in known.POSITIONS and last and last.role == "object" and not {",", "and"} & set(joins[:index]):
                for mention in self._listed(last):
                    self._put(mention, word)
            elif word in known.POSITIONS:
                # It is about the next object, if no noun comes before it in its clause.
                waits = last is None or bool({",", "and", "with"} & set(joins[:index]))
                self._reading.ignore(self.position if waits else word)
                self.position = word * waits
            elif meaning == ".":
                self._holder, self._carrier, self._sentence = None, None, []
            elif meaning in ("with", "without") and last and last.role == "object":
                self._carrier, self._carries_each = last, each
            elif last and (meaning in ("with", "without") or (word == "where" and last.role != "object")):
                self._holder, self._carrier, self._each = last, None, each
        return relation

    def _put(self, mention: Mention, word: str) -> None:
        if mention.link and not mention.link.words:
            # In "a table with a lamp in the corner", it is the table that stands there.
            mention = mention.link.target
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
            is_target = any(mention.link and mention.link.target is earlier for mention in self._sentence)
            if is_target or not (bare or (small and is_small(earlier.name, self._catalogue))):
                break
            found.append(earlier)
        return found

    def _take_nounless(self, phrase: Phrase, relation: str) -> None:
        """A pronoun, or words that describe the last noun, as in "a maze 9 by 9" and "four chairs each"."""
        last, said = self._last(), phrase.said
        objects = [mention for mention in self._sentence if mention.role == "object"]
        meaning, bare = known.RELATIONS.get(relation, "unknown"), said in ([], ["each"])
        if last and objects[-1:] == [last] and meaning not in ("unknown", "opens", "along", "surrounded") and bare:
            if phrase.word == "each_other" and last.count == 2:
                last.amount = exactly(1)
                self.mentions.append(replace(last, link=Link(meaning, last, relation)))
                return
            # In "a table in front of the sofa and a vase on it", it is the table.
            targets = [mention.link.target for mention in objects if mention.link and mention.link.words]
            target = self._carrier or next((m for m in reversed(objects[:-1]) if m not in targets), None)
            if target and target is not last and phrase.word != "each_other":
                each = bool(said or (last.link and last.link.each))
                for mention in self._listed(last, meaning == "on"):
                    if mention is not target:
                        mention.link = Link(meaning, target, relation, each)
                return
        if self._take_stand_in(phrase):
            return
        self._reading.ignore(relation, phrase.word * bool(relation))
        if last and said == ["each"] and last.role == "object" and (last.link or last.within):
            last.link, last.each = last.link and replace(last.link, each=True), last.link is None
        else:
            # In "a flat with two bedrooms, 12 by 8 m", the size is the flat's.
            whole = next((m for m in self.mentions if m.role == "setting" and "," in phrase.joins), None)
            describe(whole or last or Mention("place", ""), said, self._reading)

    def _take_stand_in(self, phrase: Phrase) -> bool:
        """An unknown noun that is counted in a list of objects is an object too, as in "two pines and a kennel"."""
        last, (amount, rest) = self._last(), amount_in(phrase.said, True)
        words = [word for word in rest if word not in ARTICLES]
        is_listed = last and last.role == "object" and last.count and phrase.joins and set(phrase.joins) <= {",", "and"}
        if not (
            is_listed and not phrase.word and (amount or phrase.said[:1] in (["a"], ["an"])) and 0 < len(words) < 3
        ):
            return False
        amount = amount or exactly(1)
        noun = re.sub("(?<=ch|sh|ss)es$|(?<=x)es$|(?<!s)s$", "", words[-1]) if amount.count > 1 else words[-1]
        if not amount.count or noun in known.NOT_THINGS or not re.fullmatch("[a-z]{3,30}", "".join(words)):
            return False
        name = "_".join([*words[:-1], noun])
        stand_in = Mention("object", name, "_".join(words), name, amount, within=self._holder, each=self._each)
        self._reading.stand_ins.append(stand_in)
        self._reading.ignore(*words)
        return True

    def _take_object(self, mention: Mention, relation: str, each: bool, joins: list[str]) -> None:
        last, holder, meaning = self._last(), self._holder, known.RELATIONS.get(relation)
        if holder and (holder.role != "setting" or holder is not self._first_setting()):
            mention.within, mention.each = holder, self._each
        if self.position:
            self._put(mention, self.position)
            self.position = ""
        subjects = self._listed(last, meaning == "on") if last and last.role == "object" else []
        if subjects and meaning == "surrounded":
            mention.link = Link("around", subjects[0], relation)
        elif subjects and meaning not in (None, "unknown", "opens"):
            for subject in subjects:
                subject.link = Link("beside" if meaning == "along" else str(meaning), mention, relation, each)
        elif subjects and joins == ["in"] and each:
            subjects[0].link = Link("with", mention, each=True)
        elif relation or (subjects and joins == ["in"]):
            self._reading.ignore(relation or f"in {mention.word}")
        elif self._carrier and mention.count:
            if "with" in joins or mention.name in known.SEATS or is_small(mention.name, self._catalogue):
                mention.link = Link("with", self._carrier, each=self._carries_each)
                mention.within, mention.each = self._carrier.within, self._carrier.each and not self._carries_each
            else:
                self._carrier = None

    def _first_setting(self) -> Mention | None:
        return next((mention for mention in self.mentions if mention.role == "setting"), None)

    def _locate(self, space: Mention, relation: str, each: bool) -> None:
        """ "A table and chairs in the kitchen" places the objects before it that are not placed yet."""
        last, meaning = self._sentence[-1], known.RELATIONS.get(relation)
        is_way = space.name in ("path", "road", "pavement") or space.stem == "street"
        if is_way or (space.role == "place" and meaning in ("along", "around", "beside", "near")):
            way = Mention("place", "road", space.word, refers=True) if space.stem == "street" else space
            for subject in self._listed(last):
                subject.link = Link("along", way, relation or "in")
            return
        if meaning not in (None, "on"):
            self._reading.ignore(f"{relation} {space.word}")
            return
        for earlier in reversed(self._sentence if space.role != "setting" else []):
            related = earlier is last or (earlier.link is not None and earlier.link.target is last)
            if earlier.role != "object" or (not related and (earlier.within or not earlier.count)):
                break
            earlier.within, earlier.each = space, each
        self._holder = self._carrier = None

    def _take_space(self, mention: Mention, phrase: Phrase, locates: bool, each: bool) -> None:
        if "suite" in mention.stem or "ensuite" in phrase.said:
            self._take_en_suite(mention)
            return
        self._holder, self._carrier, self._each = (mention if locates else None), None, each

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
