"""Which of a world's objects and rooms the words of a change mean."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import shapely

from simgen.checks.request.geometry import WorldGeometry
from simgen.core.errors import InputError
from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.edit.groups import EVERYTHING, Grouper, Noun
from simgen.rule_coder.parser.chunk import EACH, PRONOUNS, Phrase
from simgen.rule_coder.parser.tokenize import parse_amount
from simgen.rule_coder.program.codegen import RawCode
from simgen.scene.assets.catalogue import is_a
from simgen.scene.incremental.keep import find_support
from simgen.world.world import SceneObject, World

_BY = 1.5
"""A thing is by another if the gap between them is at most this, in metres."""
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_EXCEPTIONS = ("except", "not", "apart", "other", "than", "unless", "besides", "excluding")
_MOST: dict[str, Callable[[SceneObject], float]] = {
    "tallest": lambda item: item.asset.size[2],
    "shortest": lambda item: -max(item.asset.size),
    "longest": lambda item: max(item.asset.size[:2]),
    **dict.fromkeys(("largest", "biggest"), lambda item: math.prod(item.asset.size)),
    "smallest": lambda item: -math.prod(item.asset.size),
    "northernmost": lambda item: item.position[1],
    "southernmost": lambda item: -item.position[1],
    "easternmost": lambda item: item.position[0],
    "westernmost": lambda item: -item.position[0],
}
_NEARNESS = {"nearest": -1, "farthest": 1}
_ROOM_SIZES = dict.fromkeys(("large", "larger", "largest", "big", "bigger", "biggest"), 1)
_ROOM_SIZES |= dict.fromkeys(("small", "smaller", "smallest"), -1)
_LISTED = 30
_ANOTHER = "For another, give its id."
_T = TypeVar("_T")


@dataclass(frozen=True)
class EditObject:
    """An object of the world, or else what the change has added so far, whose `name` is then a variable."""

    name: str
    category: str
    room: str | None
    item: SceneObject | None = None


@dataclass(frozen=True)
class ObjectSelection:
    """The things that were `chosen`, of a `pool` of which any would have done."""

    chosen: list[EditObject]
    pool: list[EditObject]


class ObjectSelector:
    """`things` follow the change as it is read. `notes` tell of choices that the words left open.

    `spared` are the names of those, and of the rooms, that the change says to keep.
    """

    def __init__(self, world: World, grouper: Grouper) -> None:
        self._world, self._grouper, self._survey = world, grouper, WorldGeometry(world)
        self.things = [EditObject(o.id, o.category, self._survey.room_of(o), o) for o in world.objects]
        self.notes: list[str] = []
        self.latest: list[EditObject] = []
        self.spared: set[str] = set()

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
        found = [name for name in found if name not in self.spared] or found
        if sign := next((_ROOM_SIZES[word] for word in said if word in _ROOM_SIZES), 0):
            areas = {room.id: shapely.Polygon(room.outline).area for room in self._world.rooms}
            found = [max(found, key=lambda name: sign * areas[name])]
        self._grouper.ignore([word for word in said if word not in (*EACH, *_ORDINALS, *_ROOM_SIZES, "both")])
        if one and len(found) > 1 and not (phrase.is_plural or {*EACH, "both"} & set(said)):
            self.notes.append(f"There are {len(found)} of {_spoken(phrase.stem)}, and it took {found[0]}. {_ANOTHER}")
            return found[:1]
        return found

    def _nth(self, options: list[_T], phrase: Phrase) -> list[_T]:
        for word in (word for word in phrase.said if word in _ORDINALS):
            if set(EACH) & set(phrase.said) or phrase.is_plural:
                raise InputError(f'The offline coder understands "{word}" only of one thing. Give their ids.')
            if _ORDINALS[word] >= len(options):
                raise InputError(f"There is no {word} {_spoken(phrase.stem)} in this world.")
            return [options[_ORDINALS[word]]]
        return options

    def has(self, phrase: Phrase) -> bool:
        return phrase.word in PRONOUNS or bool(_meant(phrase, self.things))

    def standing_on(self, others: list[EditObject]) -> list[EditObject]:
        return [thing for thing in self.things if any(self._is_by(thing, "on", other) for other in others)]

    def choose(
        self,
        noun: Noun,
        by: tuple[str, Noun] | None = None,
        near: str | None = None,
        seats: bool = False,
        spares: bool = False,
        bound_for: str | None = None,
    ) -> ObjectSelection:
        """The things that a noun means, perhaps only those `by` some others, and if it `spares` none to be kept.

        Where it means one of several, that is one in the room `near`, one that takes `seats`, or the largest.
        Things that are `bound_for` a room are not in it yet.
        """
        phrase = noun.phrase
        if wrong := set(_EXCEPTIONS) & set(phrase.said):
            raise InputError(f'The offline coder does not understand "{min(wrong)}". Name the objects themselves.')
        if phrase.word in PRONOUNS:
            if not (latest := [thing for thing in self.latest if thing in self.things]):
                raise InputError(f'It is not clear what "{_spoken(phrase.word)}" is. Name the object.')
            return ObjectSelection(latest, latest)
        if noun.room and "room" in noun.room.meanings and {"each", "every"} & set(noun.room.said) and spares:
            return self._in_each(self.rooms(noun.room), noun, by)
        ids = {self._grouper.ids.get(word) for word in phrase.said}
        rooms = self.rooms(noun.room) if noun.room and "room" in noun.room.meanings else None
        there = [thing for thing in self.things if rooms is None or thing.room in rooms]
        if noun.room and noun.room.meanings.get("place") == "outside":
            there = [thing for thing in there if thing.room is None]
        elif noun.room and rooms is None and "place" in noun.room.meanings:
            there = [thing for thing in there if self._is_in(thing, noun.room.meanings["place"])]
        if noun.room and rooms is None:
            self._grouper.ignore(noun.room.said)
        where = f"the {_spoken(noun.room.word)}" if noun.room else "this world"
        score = next((_MOST[word] for word in phrase.said if word in _MOST), None)
        if by is not None and (sign := next((_NEARNESS[w] for w in by[1].phrase.said if w in _NEARNESS), 0)):
            said = [word for word in by[1].phrase.said if word not in _NEARNESS]
            score = self._nearness(self.choose(replace(by[1], phrase=replace(by[1].phrase, said=said))).pool, sign)
        elif by is not None:
            if by[0] not in ("on", "in", "near", "beside", "around", "above", "facing", "along"):
                raise InputError(f'The offline coder cannot choose things "{_spoken(by[0])}" others. Give their ids.')
            others = self.choose(by[1]).pool
            there = [thing for thing in there if any(self._is_by(thing, by[0], other) for other in others)]
            where = f"{where} {by[0].replace('in', 'on', by[0] == 'in')} the {_spoken(by[1].phrase.word)}"
        if not (pool := [thing for thing in there if thing.name in ids] or _meant(phrase, there)):
            categories = sorted({thing.category for thing in there} - {"wall"})
            held = ", ".join(categories[:_LISTED]) + " and more" * (len(categories) > _LISTED) or "nothing"
            raise InputError(f"There is no {_spoken(phrase.stem)} in {where}. There is: {held}.")
        pool, (word, _, head) = self._nth(pool, phrase), phrase.stem.rpartition("_")
        if len(pool) > 1 and word and any(t.category == head and not (t.room or "").startswith(word) for t in pool):
            self.notes.append(f'It took "{_spoken(phrase.word)}" for any {head}. For only some, name their room.')
        if spares and not (pool := [thing for thing in pool if thing.name not in self.spared]):
            raise InputError(f"The change says both to keep the {_spoken(phrase.word)} and to change it. Choose one.")
        if bound_for and not (pool := [thing for thing in pool if thing.room != bound_for]):
            raise InputError(
                f"The {_spoken(phrase.stem)} is in {bound_for} already. Say where in it, if it is to move."
            )
        if score is None:
            return self._some(pool, phrase, near, seats)
        ranked = sorted(pool, key=lambda thing: -score(thing.item) if thing.item else math.inf)
        amount = parse_amount(phrase.said, True)[0]
        if phrase.is_plural and not amount:
            raise InputError(f'Say how many of the {_spoken(phrase.word)}, as in "the two largest".')
        best = ranked[: amount.count if amount else 1]
        return self._some(best, replace(phrase, said=[word for word in phrase.said if word not in _MOST]), near, seats)

    def _in_each(self, rooms: list[str], noun: Noun, by: tuple[str, Noun] | None) -> ObjectSelection:
        """As in "a lamp from each bedroom", of those that have one."""
        held = [room for room in rooms if _meant(noun.phrase, [t for t in self.things if t.room == room])] or rooms
        each = [self.choose(Noun(noun.phrase, self._grouper.room_phrase(room)), by, spares=True) for room in held]
        return ObjectSelection(
            [t for choice in each for t in choice.chosen], [t for choice in each for t in choice.pool]
        )

    def _nearness(self, others: list[EditObject], sign: int) -> Callable[[SceneObject], float]:
        bases = [self._survey.base(other.item) for other in others if other.item]
        return lambda item: sign * min((self._survey.base(item).distance(base) for base in bases), default=0.0)

    def _some(self, pool: list[EditObject], phrase: Phrase, near: str | None, seats: bool) -> ObjectSelection:
        amount, rest = parse_amount([word for word in phrase.said if word not in _ORDINALS], True)
        unread = [word for word in rest if word not in (*EACH, "half", "percent")]
        # "The red sofa" can only be the one sofa that there is.
        self._grouper.pass_over(unread, phrase) if len(pool) == 1 else self._grouper.ignore(unread)
        count = amount.count if amount else max(1, len(pool) // 2) if "half" in rest else 0
        count = max(1, round(len(pool) * count / 100)) if "percent" in rest else count
        if count > len(pool) and amount and amount.most:
            raise InputError(f"The change is for {count} of {_spoken(phrase.stem)}, and there are only {len(pool)}.")
        if amount and not count:
            raise InputError(f"The change is for none of the {_spoken(phrase.word)}, so it changes nothing.")
        is_plural = phrase.is_plural or phrase.meanings["object"] == EVERYTHING
        if not count and (is_plural or set(EACH) & set(rest)):
            return ObjectSelection(pool, pool)

        def rank(thing: EditObject) -> tuple[bool, bool, bool, float]:
            area = math.prod(thing.item.asset.size[:2]) if thing.item else 0.0
            return seats and thing.category not in known.TABLES, thing.item is not None, thing.room != near, -area

        chosen = sorted(pool, key=rank)[: count or 1]
        if len(pool) > 1 and not count and "the" in rest and chosen[0].item:
            self.notes.append(
                f"There are {len(pool)} of {_spoken(phrase.stem)}, and it took {chosen[0].name}. {_ANOTHER}"
            )
        return ObjectSelection(chosen, pool)

    def _is_in(self, thing: EditObject, place: str) -> bool:
        item, reach = thing.item, _BY * (place in ("path", "road"))
        return item is not None and any(
            r.distance(self._survey.base(item)) <= reach for r in self._survey.regions(place)
        )

    def _is_by(self, thing: EditObject, relation: str, other: EditObject) -> bool:
        if thing.item is None or other.item is None or thing is other or thing.room != other.room:
            return False
        if relation in ("on", "in"):
            return find_support(thing.item, [other.item]) is not None
        return bool(self._survey.base(thing.item).distance(self._survey.base(other.item)) <= _BY)

    def code(self, things: list[EditObject]) -> object:
        """Scene code's way to name some things: by their category if that says as much, for any seed."""
        if any(thing.item is None for thing in things):
            return RawCode(things[0].name) if len(things) == 1 else RawCode(" + ".join(map(_listed, things)))
        categories = sorted({thing.category for thing in things})
        alike = [thing for thing in self.things if thing.category in categories]
        names = categories if len(alike) == len(things) else [thing.name for thing in things]
        return names[0] if len(names) == 1 else names


def _listed(thing: EditObject) -> str:
    return f"find({thing.name})" if thing.item is None else f"[{thing.name!r}]"


def _spoken(word: str) -> str:
    return word.replace("_", " ")


def _meant(phrase: Phrase, things: list[EditObject]) -> list[EditObject]:
    """ "The table" is a dining table only where there is no plain one, and "the tables" are all of them."""
    name = phrase.meanings.get("object", "")
    if name == EVERYTHING:
        return [thing for thing in things if thing.category != "wall"]
    local = {names[phrase.stem] for names in known.LOCAL_NAMES.values() if phrase.stem in names}
    exact = [thing for thing in things if thing.category == name]
    kin = [t for t in things if is_a(t.category, name) or is_a(t.category, phrase.stem) or t.category in local]
    if phrase.is_plural or set(EACH) & set(phrase.said):
        exact = [thing for thing in kin if name == "tree" or thing.category.split("_")[-1] == name.split("_")[-1]]
    room, _, head = phrase.stem.rpartition("_")
    # "The kitchen table" is a table in the kitchen, and "the office chairs" are all of that category.
    there = [thing for thing in things if room and (thing.room or "").startswith(room)] * (phrase.stem != name)
    local_ones = [thing for thing in there if thing in (exact or kin)] or [t for t in there if is_a(t.category, head)]
    return local_ones or exact or kin
