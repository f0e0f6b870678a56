"""Grounding: which of a world's objects and rooms the phrases of a change refer to."""

import math
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import TypeVar

import shapely

from simgen.checks.request.top_down import TopDownView
from simgen.core.errors import InputError
from simgen.core.text import join_limited
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.edit.groups import EVERYTHING, EditChunker, NounGroup, ObjectLink, ObjectPhrase
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.mentions import spaced
from simgen.rule_coder.parser.tokenize import parse_amount
from simgen.rule_coder.program.codegen import RawCode
from simgen.scene.assets.catalogue import is_a
from simgen.scene.incremental.keep import find_support
from simgen.world.world import SceneObject, World

_T = TypeVar("_T")
_Score = Callable[[SceneObject], float]

_NEAR = 1.5
"""One object is near another if the gap between them is at most this, in metres."""
_SELECTING_RELATIONS = ("on", "in", "near", "beside", "around", "above", "facing", "along")
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_SUPERLATIVES: dict[str, _Score] = {
    "tallest": lambda item: item.asset.size[2],
    "shortest": lambda item: -max(item.asset.size),
    "longest": lambda item: max(item.asset.size[:2]),
    "largest": lambda item: math.prod(item.asset.size),
    "biggest": lambda item: math.prod(item.asset.size),
    "smallest": lambda item: -math.prod(item.asset.size),
    "northernmost": lambda item: item.position[1],
    "southernmost": lambda item: -item.position[1],
    "easternmost": lambda item: item.position[0],
    "westernmost": lambda item: -item.position[0],
}
# The sign of the distance or the area in the score to maximise.
_DISTANCE_SIGNS = {"nearest": -1, "farthest": 1}
_AREA_SIGNS = dict.fromkeys(("large", "larger", "largest", "big", "bigger", "biggest"), 1)
_AREA_SIGNS |= dict.fromkeys(("small", "smaller", "smallest"), -1)
_MAX_LISTED = 30


@dataclass(frozen=True)
class EditObject:
    """An existing `item` of the world, or an object that the change adds. For the latter, `name` is a variable."""

    name: str
    category: str
    room: str | None
    item: SceneObject | None = None


@dataclass(frozen=True)
class ObjectSelection:
    """The objects that were `chosen`, and the `pool` of equally valid matches that they were chosen from."""

    chosen: list[EditObject]
    pool: list[EditObject]

    @staticmethod
    def of(*things: EditObject) -> "ObjectSelection":
        return ObjectSelection(list(things), list(things))

    @staticmethod
    def union(selections: list["ObjectSelection"]) -> "ObjectSelection":
        chosen = [thing for selection in selections for thing in selection.chosen]
        return ObjectSelection(chosen, [thing for selection in selections for thing in selection.pool])

    @property
    def rooms(self) -> tuple[str, ...]:
        """The ids of the rooms that the pool is in."""
        return tuple(sorted({thing.room for thing in self.pool if thing.room}))


class ObjectSelector:
    """A resolver of phrases to objects and rooms, which tracks the world's objects as a change alters them.

    Attributes:
        objects: The objects that exist after the clauses so far.
        latest: The objects that "it" and "them" refer to.
        spared: The ids of the objects and rooms that the change says to keep.
        notes: Messages about how ambiguous phrases were resolved.
    """

    def __init__(self, world: World, chunker: EditChunker) -> None:
        self._world = world
        self._chunker = chunker
        self._geometry = TopDownView(world)
        self.objects = [
            EditObject(item.id, item.category, self._geometry.room_of(item), item) for item in world.objects
        ]
        self.latest: list[EditObject] = []
        self.spared: set[str] = set()
        self.notes: list[str] = []

    def remove(self, things: list[EditObject]) -> None:
        self.objects = [thing for thing in self.objects if thing not in things]

    def has(self, phrase: Phrase, rooms: list[str]) -> bool:
        """Whether a phrase matches any object in `rooms`, or in the whole world if `rooms` is empty."""
        candidates = self._in_rooms(rooms) if rooms else self.objects
        return phrase.word in vocab.PRONOUNS or bool(_match_category(phrase, candidates))

    def rooms_of(self, group: NounGroup) -> list[str]:
        """The ids of all the rooms that a group's prepositional phrases name."""
        return [room for space in group.spaces if space.is_room for room in self.select_rooms(space.phrase)]

    def standing_on(self, supports: list[EditObject]) -> list[EditObject]:
        return [thing for thing in self.objects if any(self._is_related(thing, "on", other) for other in supports)]

    def select_rooms(self, phrase: Phrase, one: bool = False) -> list[str]:
        """The ids of the rooms that a phrase names. With `one`, a singular ("the bedroom") gives only the first."""
        rooms = self._world.rooms
        kind = phrase.senses.get("room")
        named = self._chunker.ids_in(phrase)
        found = [room.id for room in rooms if room.id in named]
        found = found or [room.id for room in rooms if kind in (room.kind, "room")]
        if not found and kind in ("office", "study"):
            found = [room.id for room in rooms if room.kind in ("office", "study")]
        if not found:
            kinds = ", ".join(self._world.room_counts) or "none"
            raise InputError(f"There is no {spaced(phrase.stem)} in this world. Its rooms are: {kinds}.")
        found = _pick_ordinal(found, phrase)
        found = [name for name in found if name not in self.spared] or found
        if sign := _look_up(phrase, _AREA_SIGNS):
            areas = {room.id: shapely.Polygon(room.outline).area for room in rooms}
            found = [max(found, key=lambda name: sign * areas[name])]
        self._chunker.reject(phrase.without((*vocab.EACH, *_ORDINALS, *_AREA_SIGNS, "both")).modifiers)
        if one and len(found) > 1 and not (phrase.is_plural or phrase.has_each or "both" in phrase.modifiers):
            self._note_choice(phrase, len(found), found[0])
            return found[:1]
        return found

    def select(
        self,
        noun: ObjectPhrase,
        *,
        link: ObjectLink | None = None,
        skip_spared: bool = False,
        not_in_room: str | None = None,
        prefer_room: str | None = None,
        prefer_tables: bool = False,
    ) -> ObjectSelection:
        """The objects that a phrase means. If too many match, preferred ones are chosen first, and then the largest.

        Args:
            noun: The phrase for the objects, with the phrase for their room.
            link: A relation that the objects have now, such as "on the desk" or "nearest the door".
            skip_spared: Whether to leave out the objects that the change says to keep.
            not_in_room: A room that the objects are to be moved to, and so are not in yet.
            prefer_room: The id of a room whose objects come first.
            prefer_tables: Whether tables come first.
        """
        phrase = noun.phrase
        if exceptions := vocab.EDIT_EXCEPTIONS.intersection(phrase.modifiers):
            raise InputError(f'The offline coder does not understand "{min(exceptions)}". Name the objects themselves.')
        if phrase.word in vocab.PRONOUNS:
            latest = [thing for thing in self.latest if thing in self.objects]
            if not latest:
                raise InputError(f'It is not clear what "{spaced(phrase.word)}" is. Name the object.')
            return ObjectSelection.of(*latest)
        room = noun.room
        if skip_spared and room and "room" in room.senses and {"each", "every"}.intersection(room.modifiers):
            return self._select_in_each(self.select_rooms(room), phrase, link)

        candidates = self._objects_in(room)
        where = f"the {spaced(room.word)}" if room else "this world"
        score = _look_up(phrase, _SUPERLATIVES)
        if link and (sign := _look_up(link.target.phrase, _DISTANCE_SIGNS)):
            landmark = ObjectPhrase(link.target.phrase.without(_DISTANCE_SIGNS), link.target.room)
            score = self._distance_score(self.select(landmark).pool, sign)
        elif link:
            candidates = self._filter_related(candidates, link)
            where += f" {'on' if link.relation == 'in' else link.relation} the {spaced(link.target.phrase.word)}"
        pool = self._find_pool(phrase, candidates, where)
        if skip_spared:
            pool = [thing for thing in pool if thing.name not in self.spared]
        if not pool:
            raise InputError(f"The change says both to keep the {spaced(phrase.word)} and to change it. Choose one.")
        if not_in_room:
            pool = [thing for thing in pool if thing.room != not_in_room]
        if not pool:
            raise InputError(
                f"The {spaced(phrase.stem)} is in {not_in_room} already. Say where in it, if it is to move."
            )
        if score is not None:
            pool = _best(pool, phrase, score)
            phrase = phrase.without(_SUPERLATIVES)
        return self._choose(pool, phrase, prefer_room, prefer_tables)

    def _select_in_each(self, rooms: list[str], phrase: Phrase, link: ObjectLink | None) -> ObjectSelection:
        """Select as in "a lamp from each bedroom", from the rooms that have one."""
        chosen_rooms = [room for room in rooms if self.has(phrase, [room])] or rooms
        nouns = [ObjectPhrase(phrase, self._chunker.room_phrase(room)) for room in chosen_rooms]
        return ObjectSelection.union([self.select(noun, link=link, skip_spared=True) for noun in nouns])

    def _in_rooms(self, rooms: Container[str | None]) -> list[EditObject]:
        return [thing for thing in self.objects if thing.room in rooms]

    def _objects_in(self, space: Phrase | None) -> list[EditObject]:
        if space is None:
            return self.objects
        if "room" in space.senses:
            return self._in_rooms(self.select_rooms(space))
        self._chunker.reject(space.modifiers)
        place = space.senses.get("place")
        if place is None:
            return self.objects
        if place == "outside":
            return self._in_rooms([None])
        # Things are "on" a path or a road if they stand by it.
        reach = _NEAR if place in ("path", "road") else 0.0
        regions = self._geometry.regions(place)
        bases = {thing.name: self._geometry.base(thing.item) for thing in self.objects if thing.item}
        inside = {name for name, base in bases.items() if any(region.distance(base) <= reach for region in regions)}
        return [thing for thing in self.objects if thing.name in inside]

    def _filter_related(self, candidates: list[EditObject], link: ObjectLink) -> list[EditObject]:
        if link.relation not in _SELECTING_RELATIONS:
            raise InputError(
                f'The offline coder cannot choose things "{spaced(link.relation)}" others. Give their ids.'
            )
        others = self.select(link.target).pool
        return [thing for thing in candidates if any(self._is_related(thing, link.relation, other) for other in others)]

    def _is_related(self, thing: EditObject, relation: str, other: EditObject) -> bool:
        if thing.item is None or other.item is None or thing is other or thing.room != other.room:
            return False
        if relation in ("on", "in"):
            return find_support(thing.item, [other.item]) is not None
        return bool(self._geometry.base(thing.item).distance(self._geometry.base(other.item)) <= _NEAR)

    def _distance_score(self, landmarks: list[EditObject], sign: int) -> _Score:
        bases = [self._geometry.base(landmark.item) for landmark in landmarks if landmark.item]
        return lambda item: sign * min((self._geometry.base(item).distance(base) for base in bases), default=0.0)

    def _find_pool(self, phrase: Phrase, candidates: list[EditObject], where: str) -> list[EditObject]:
        """The candidates that have a phrase's id, or else its category."""
        ids = self._chunker.ids_in(phrase)
        pool = [thing for thing in candidates if thing.name in ids] or _match_category(phrase, candidates)
        if not pool:
            categories = sorted({thing.category for thing in candidates} - {"wall"})
            available = join_limited(categories, _MAX_LISTED) or "nothing"
            raise InputError(f"There is no {spaced(phrase.stem)} in {where}. There is: {available}.")
        pool = _pick_ordinal(pool, phrase)
        room, _, head = phrase.stem.rpartition("_")
        if len(pool) > 1 and room and any(thing.category == head and not _is_in_kind(thing, room) for thing in pool):
            self.notes.append(f'It took "{spaced(phrase.word)}" for any {head}. For only some, name their room.')
        return pool

    def _choose(self, pool: list[EditObject], phrase: Phrase, room: str | None, prefer_tables: bool) -> ObjectSelection:
        """Choose from a pool the number of objects that the phrase asks for."""
        amount, rest = parse_amount(phrase.without(_ORDINALS).modifiers)
        unread = [word for word in rest if word not in (*vocab.EACH, "half", "percent")]
        if len(pool) == 1:
            # "The red sofa" can only be the one sofa that there is.
            self._chunker.pass_over(unread, phrase)
        else:
            self._chunker.reject(unread)
        count = amount.count if amount else 0
        if amount is None and "half" in rest:
            count = max(1, len(pool) // 2)
        if "percent" in rest:
            count = max(1, round(len(pool) * count / 100))
        if count > len(pool) and amount and amount.most:
            raise InputError(f"The change is for {count} of {spaced(phrase.stem)}, and there are only {len(pool)}.")
        if amount and not count:
            raise InputError(f"The change is for none of the {spaced(phrase.word)}, so it changes nothing.")
        if not count and (phrase.is_plural or phrase.has_each or phrase.category == EVERYTHING):
            return ObjectSelection(pool, pool)

        def rank(thing: EditObject) -> tuple[bool, bool, bool, float]:
            area = math.prod(thing.item.asset.size[:2]) if thing.item else 0.0
            is_old = thing.item is not None
            return prefer_tables and thing.category not in vocab.TABLES, is_old, thing.room != room, -area

        chosen = sorted(pool, key=rank)[: count or 1]
        if len(pool) > 1 and not count and "the" in rest and chosen[0].item:
            self._note_choice(phrase, len(pool), chosen[0].name)
        return ObjectSelection(chosen, pool)

    def _note_choice(self, phrase: Phrase, count: int, chosen: str) -> None:
        self.notes.append(
            f"There are {count} of {spaced(phrase.stem)}, and it took {chosen}. For another, give its id."
        )

    def to_code(self, things: list[EditObject]) -> object:
        """The scene code argument for some objects. Categories are preferred to ids, since they suit any seed."""
        if len(things) == 1 and things[0].item is None:
            return RawCode(things[0].name)
        if any(thing.item is None for thing in things):
            lists = (f"[{thing.name!r}]" if thing.item else f"find({thing.name})" for thing in things)
            return RawCode(" + ".join(lists))
        categories = sorted({thing.category for thing in things})
        are_all = sum(thing.category in categories for thing in self.objects) == len(things)
        names = categories if are_all else [thing.name for thing in things]
        return names[0] if len(names) == 1 else names


def _look_up(phrase: Phrase, table: dict[str, _T]) -> _T | None:
    """The entry of a table for the first of a phrase's modifiers that has one."""
    return next((table[word] for word in phrase.modifiers if word in table), None)


def _pick_ordinal(options: list[_T], phrase: Phrase) -> list[_T]:
    """The one option that a word such as "second" picks, or all if there is no such word."""
    ordinal = next((word for word in phrase.modifiers if word in _ORDINALS), None)
    if ordinal is None:
        return options
    if phrase.has_each or phrase.is_plural:
        raise InputError(f'The offline coder understands "{ordinal}" only of one thing. Give their ids.')
    if _ORDINALS[ordinal] >= len(options):
        raise InputError(f"There is no {ordinal} {spaced(phrase.stem)} in this world.")
    return [options[_ORDINALS[ordinal]]]


def _best(pool: list[EditObject], phrase: Phrase, score: _Score) -> list[EditObject]:
    """The highest-scoring objects of a pool, in the number that the phrase asks for."""
    amount, _ = parse_amount(phrase.modifiers)
    if phrase.is_plural and amount is None:
        raise InputError(f'Say how many of the {spaced(phrase.word)}, as in "the two largest".')
    ranked = sorted(pool, key=lambda thing: -score(thing.item) if thing.item else math.inf)
    return ranked[: amount.count if amount else 1]


def _is_in_kind(thing: EditObject, room_kind: str) -> bool:
    return (thing.room or "").startswith(room_kind)


def _match_category(phrase: Phrase, things: list[EditObject]) -> list[EditObject]:
    """The things that a noun names. "The table" is a dining table only where there is no plain one."""
    name = phrase.category
    if name == EVERYTHING:
        return [thing for thing in things if thing.category != "wall"]
    local = {names[phrase.stem] for names in vocab.LOCAL_NAMES.values() if phrase.stem in names}
    alike = [
        each
        for each in things
        if is_a(each.category, name) or is_a(each.category, phrase.stem) or each.category in local
    ]
    exact = [thing for thing in things if thing.category == name]
    if phrase.is_plural or phrase.has_each:
        # "The tables" are all kinds of table.
        exact = [thing for thing in alike if name == "tree" or thing.category.split("_")[-1] == name.split("_")[-1]]
    found = exact or alike
    room, _, head = phrase.stem.rpartition("_")
    if not room or phrase.stem == name:
        return found
    # "The kitchen table" is a table in the kitchen, whereas "the office chairs" are all of that category.
    in_room = [thing for thing in things if _is_in_kind(thing, room)]
    return (
        [each for each in in_room if each in found] or [each for each in in_room if is_a(each.category, head)] or found
    )
