"""Which of a world's objects and rooms the words of a change mean."""

import math
from dataclasses import dataclass
from typing import TypeVar

from simgen.coder.edit.groups import EVERYTHING, Grouper, Noun
from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.lines import Code
from simgen.coder.offline.phrases import EACH, PRONOUNS, Phrase
from simgen.coder.offline.words import amount_in
from simgen.errors import InputError
from simgen.scene.catalogue import is_a
from simgen.scene.keeping import support_of
from simgen.verify.request.survey import Survey
from simgen.world.world import SceneObject, World

_BY = 1.5
"""A thing is by another if the gap between them is at most this, in metres."""
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_EXCEPTIONS = ("except", "not", "apart", "other", "than", "unless", "besides", "excluding")
_LISTED = 30
_T = TypeVar("_T")


@dataclass(frozen=True)
class Thing:
    """An object of the world, or else what the change has added so far, whose `name` is then a variable."""

    name: str
    category: str
    room: str | None
    item: SceneObject | None = None


@dataclass(frozen=True)
class Choice:
    """The things that were `chosen`, of a `pool` of which any would have done."""

    chosen: list[Thing]
    pool: list[Thing]


class Stock:
    """`things` follow the change as it is read. `notes` tell of choices that the words left open."""

    def __init__(self, world: World, grouper: Grouper) -> None:
        self._world, self._grouper, self._survey = world, grouper, Survey(world)
        self.things = [Thing(o.id, o.category, self._survey.room_of(o), o) for o in world.objects]
        self.notes: list[str] = []
        self.latest: list[Thing] = []

    def rooms(self, phrase: Phrase, one: bool = False) -> list[str]:
        """All the rooms of a kind, or the `one` that "the bedroom" means."""
        kind, said = phrase.meanings.get("room"), phrase.said
        named = [room.id for room in self._world.rooms if room.id in map(self._grouper.ids.get, said)]
        found = named or [room.id for room in self._world.rooms if kind in (room.kind, "room")]
        if not found and {kind, *(room.kind for room in self._world.rooms)} >= {"office", "study"}:
            found = [room.id for room in self._world.rooms if room.kind in ("office", "study")]
        if not found:
            kinds = ", ".join(self._world.room_counts) or "none"
            raise InputError(f"There is no {_spoken(phrase.stem)} in this world. Its rooms are: {kinds}.")
        found = self._nth(found, phrase)
        self._grouper.ignore([word for word in said if word not in (*EACH, *_ORDINALS)])
        if one and len(found) > 1 and not (phrase.is_plural or set(EACH) & set(said)):
            self.notes.append(f"There are {len(found)} of {_spoken(phrase.stem)}, and it took {found[0]}.")
            return found[:1]
        return found

    def _nth(self, options: list[_T], phrase: Phrase) -> list[_T]:
        for word in (word for word in phrase.said if word in _ORDINALS):
            if _ORDINALS[word] >= len(options):
                raise InputError(f"There is no {word} {_spoken(phrase.stem)} in this world.")
            return [options[_ORDINALS[word]]]
        return options

    def has(self, phrase: Phrase) -> bool:
        return phrase.word in PRONOUNS or bool(_meant(phrase, self.things))

    def choose(
        self, noun: Noun, by: tuple[str, Noun] | None = None, near: str | None = None, seats: bool = False
    ) -> Choice:
        """The things that a noun means, perhaps only those `by` some others.

        Where it means one of several, that is one in the room `near`, one that takes `seats`, or the largest.
        """
        phrase = noun.phrase
        if wrong := set(_EXCEPTIONS) & set(phrase.said):
            raise InputError(f'The offline coder does not understand "{min(wrong)}". Name the objects themselves.')
        if phrase.word in PRONOUNS:
            if not (latest := [thing for thing in self.latest if thing in self.things]):
                raise InputError(f'It is not clear what "{_spoken(phrase.word)}" is. Name the object.')
            return Choice(latest, latest)
        ids = {self._grouper.ids.get(word) for word in phrase.said}
        rooms = self.rooms(noun.room) if noun.room and "room" in noun.room.meanings else None
        there = [thing for thing in self.things if rooms is None or thing.room in rooms]
        if noun.room and noun.room.meanings.get("place") == "outside":
            there = [thing for thing in there if thing.room is None]
        elif noun.room and rooms is None and "place" in noun.room.meanings:
            there = [thing for thing in there if self._is_in(thing, noun.room.meanings["place"])]
        where = f"the {_spoken(noun.room.word)}" if noun.room else "this world"
        if by is not None:
            others = self.choose(by[1]).pool
            there = [thing for thing in there if any(self._is_by(thing, by[0], other) for other in others)]
            where = f"{where} {by[0].replace('in', 'on', by[0] == 'in')} the {_spoken(by[1].phrase.word)}"
        if not (pool := [thing for thing in there if thing.name in ids] or _meant(phrase, there)):
            categories = sorted({thing.category for thing in there} - {"wall"})
            held = ", ".join(categories[:_LISTED]) + ", ..." * (len(categories) > _LISTED) or "nothing"
            raise InputError(f"There is no {_spoken(phrase.stem)} in {where}. There is: {held}.")
        return self._some(self._nth(pool, phrase), phrase, near, seats)

    def _some(self, pool: list[Thing], phrase: Phrase, near: str | None, seats: bool) -> Choice:
        amount, rest = amount_in([word for word in phrase.said if word not in _ORDINALS], True)
        self._grouper.ignore([word for word in rest if word not in (*EACH, "half")])
        count = amount.count if amount else max(1, len(pool) // 2) if "half" in rest else 0
        if count > len(pool) and amount and amount.most:
            raise InputError(f"The change is for {count} of {_spoken(phrase.stem)}, and there are only {len(pool)}.")
        if not count and (
            phrase.is_plural or set(EACH) & set(rest) or phrase.meanings["object"] == EVERYTHING or amount
        ):
            return Choice(pool, pool)

        def rank(thing: Thing) -> tuple[bool, bool, bool, float]:
            area = math.prod(thing.item.asset.size[:2]) if thing.item else 0.0
            return seats and thing.category not in known.TABLES, thing.item is not None, thing.room != near, -area

        chosen = sorted(pool, key=rank)[: count or 1]
        if len(pool) > 1 and not count and "the" in rest and chosen[0].item:
            self.notes.append(f"There are {len(pool)} of {_spoken(phrase.stem)}, and it took {chosen[0].name}.")
        return Choice(chosen, pool)

    def _is_in(self, thing: Thing, place: str) -> bool:
        item, reach = thing.item, _BY * (place in ("path", "road"))
        return item is not None and any(
            r.distance(self._survey.base(item)) <= reach for r in self._survey.regions(place)
        )

    def _is_by(self, thing: Thing, relation: str, other: Thing) -> bool:
        if thing.item is None or other.item is None or thing is other or thing.room != other.room:
            return False
        if relation in ("on", "in"):
            return support_of(thing.item, [other.item]) is not None
        return bool(self._survey.base(thing.item).distance(self._survey.base(other.item)) <= _BY)

    def code(self, things: list[Thing]) -> object:
        """Scene code's way to name some things: by their category if that says as much, for any seed."""
        if any(thing.item is None for thing in things):
            return Code(things[0].name) if len(things) == 1 else Code(" + ".join(map(_listed, things)))
        categories = sorted({thing.category for thing in things})
        alike = [thing for thing in self.things if thing.category in categories]
        names = categories if len(alike) == len(things) else [thing.name for thing in things]
        return names[0] if len(names) == 1 else names


def _listed(thing: Thing) -> str:
    return f"find({thing.name})" if thing.item is None else f"[{thing.name!r}]"


def _spoken(word: str) -> str:
    return word.replace("_", " ")


def _meant(phrase: Phrase, things: list[Thing]) -> list[Thing]:
    """ "The table" is a dining table only where there is no plain one, and "the tables" are all of them."""
    name = phrase.meanings.get("object", "")
    if name == EVERYTHING:
        return [thing for thing in things if thing.category != "wall"]
    local = {names[phrase.stem] for names in known.LOCAL_NAMES.values() if phrase.stem in names}
    exact = [thing for thing in things if thing.category == name]
    kin = [t for t in things if is_a(t.category, name) or is_a(t.category, phrase.stem) or t.category in local]
    if phrase.is_plural or set(EACH) & set(phrase.said):
        exact = [thing for thing in kin if name == "tree" or thing.category.split("_")[-1] == name.split("_")[-1]]
    return exact or kin
