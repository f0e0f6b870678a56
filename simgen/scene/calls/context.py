"""The state that the scene calls of one run share, and the lookup of the ids, kinds and names that programs pass."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable

from simgen.core.errors import InputError, nearest, unknown
from simgen.core.seeds import random_stream
from simgen.scene import arguments as validate
from simgen.scene.assets.catalogue import is_a, load_catalogue, normalize_name, singular_candidates
from simgen.scene.assets.designs import AssetDesign
from simgen.scene.assets.tables import choose_finish, load_region_kinds, load_room_kinds
from simgen.scene.spec import GROUND, MAX_OBJECTS, OUTSIDE, TERRACE, ObjectSpec, SceneSpec
from simgen.world.materials import Finish

_MAX_LISTED = 12


class CallContext:
    """The `scene` that a program is building, with its tables, its random streams and its counters for ids.

    A "space" is a room, a region, `OUTSIDE` or `GROUND`.

    Attributes:
        line: The line of the program that made the current call.
        own_designs: The designs that the program and its skills have defined with `asset()`.
    """

    def __init__(self, seed: int) -> None:
        self.scene = SceneSpec()
        self.seed = seed
        self.line: int | None = None
        self.room_kinds = load_room_kinds()
        self.region_kinds = load_region_kinds()
        self.catalogue = load_catalogue()
        self.own_designs: dict[str, AssetDesign] = {}
        self._last_number: Counter[str] = Counter()

    def stream(self, *labels: str) -> random.Random:
        return random_stream(self.seed, *labels)

    def next_id(self, stem: str) -> str:
        """The next unused id of the form `stem_1`, `stem_2` and so on."""
        while True:
            self._last_number[stem] += 1
            candidate = f"{stem}_{self._last_number[stem]}"
            if candidate not in self.scene.objects:
                return candidate

    def release_ids(self, ids: Iterable[str]) -> None:
        """Let the latest ids be given out again, now that their objects have left the scene."""
        for name in ids:
            stem, _, number = name.rpartition("_")
            if str(self._last_number.get(stem)) == number:
                self._last_number[stem] -= 1

    def require_capacity(self, count: int) -> None:
        """Raise `InputError` unless the scene can take `count` more objects."""
        scene = self.scene
        if len(scene.objects) + len(scene.walls) + len(scene.doors) + len(scene.windows) + count > MAX_OBJECTS:
            raise InputError(f"A world may hold at most {MAX_OBJECTS} objects. Look for a loop that does not end.")

    def finish(self, material: object = None, colour: object = None, kind: str = "") -> Finish | None:
        """The finish that a call's arguments give, or else the default for a `kind` of region, if that has one."""
        default = self.region_kinds.get(kind)
        if material is not None:
            chosen = validate.material("material", material)
            finish = choose_finish(chosen, self.scene.style, self.stream(chosen))
        elif default is not None:
            finish = Finish(default.material, self.stream(kind).choice(default.colours))
        elif colour is not None:
            finish = Finish("plain", "")
        else:
            return None
        return finish if colour is None else Finish(finish.material, validate.colour(colour))

    def category_of(self, word: str) -> str:
        """The category of asset that a word means, or the word itself if it means none."""
        name = normalize_name(word)
        if name in self.own_designs:
            return name
        return self.catalogue.find(name) or word

    def find_design(self, word: str) -> tuple[str, AssetDesign]:
        """The category that a word means, and its design. Raises `InputError` if there is none."""
        name = normalize_name(word)
        if name in self.own_designs:
            return name, self.own_designs[name]
        category = self.catalogue.category(word)
        return category, self.catalogue.designs[category]

    def room_kind_of(self, word: str) -> str:
        """The kind of room that a word means. Any word is a kind."""
        name = normalize_name(word)
        return next((kind for kind, defaults in self.room_kinds.items() if name in defaults.synonyms), name)

    def find_room(self, reference: object) -> str:
        """The id of the one room that an id or a kind refers to."""
        self._refuse_object(reference)
        self._refuse_open_ground(reference, hint=" For a door to the outside, give one room.")
        self._refuse_building_part(reference)
        kinds = {room.id: room.kind for room in self.scene.rooms.values()}
        return _find_unique("room", "room()", reference, kinds, self.room_kind_of)

    def expand_rooms(self, reference: object) -> list[object]:
        """The room ids for a list of rooms, or for a kind with several rooms. Any other value is wrapped in a list."""
        if isinstance(reference, list | tuple):
            return [self.find_room(room) for room in validate.one_or_more("room", reference)]
        if not isinstance(reference, str) or reference in self.scene.rooms:
            return [reference]
        kind = self.room_kind_of(reference[:80])
        rooms: list[object] = [room.id for room in self.scene.rooms.values() if room.kind == kind]
        return rooms if len(rooms) > 1 else [reference]

    def space_kinds(self) -> dict[str, str]:
        """The kind of each room and region, by id."""
        kinds = {room.id: room.kind for room in self.scene.rooms.values()}
        return kinds | {region.id: region.kind for region in self.scene.regions.values()}

    def find_spaces(self, keyword: str, references: object) -> tuple[str, ...]:
        """The ids of the spaces that an argument refers to. A kind refers to every space of that kind."""
        kinds = self.space_kinds()
        spaces: list[str] = []
        for reference in validate.one_or_more(keyword, references):
            name = validate.label(keyword, reference, max_length=200)
            if name in kinds or name in (OUTSIDE, GROUND):
                matches = [name]
            else:
                forms = (name, self.room_kind_of(name), name.removesuffix("s"))
                matches = [space for space, kind in kinds.items() if kind in forms]
            if name == TERRACE and self.scene.plan is not None:
                matches.append(TERRACE)
            if not matches:
                self._refuse_object(name)
                self._refuse_building_part(name)
                valid = {OUTSIDE, GROUND, *kinds.values()} - {"marking"}
                raise InputError(f"{unknown(f'room or region for {keyword}=', name, valid)} Make it before this line.")
            spaces += matches
        return tuple(dict.fromkeys(spaces))

    def find_anchor(self, keyword: str, reference: object, room: str | None) -> ObjectSpec:
        """The one object that an id or a category refers to. After `keep()`, a category means the first of its kind."""
        objects = self.scene.objects
        if isinstance(reference, str) and reference in objects:
            return objects[reference]
        if self.scene.building is not None:
            return objects[self.select_objects(reference, room)[0]]
        self._refuse_non_object(reference)
        categories = self._categories_in(room)
        name = _find_unique(f"object for {keyword}=", "place() or box()", reference, categories, self.category_of)
        return objects[name]

    def expand_category(self, reference: object, room: str | None) -> object:
        """The ids of a category's objects, if `reference` names a category with several. Otherwise `reference`."""
        if not isinstance(reference, str) or reference in self.scene.objects:
            return reference
        forms = (reference, self.category_of(reference[:80]))
        ids = [name for name, category in self._categories_in(room).items() if category in forms]
        return ids if len(ids) > 1 else reference

    def _categories_in(self, room: str | None) -> dict[str, str]:
        """The category of each object that may end up in a room, by id. With no room, that is every object."""
        specs = self.scene.objects.values()
        return {spec.id: spec.category for spec in specs if room is None or spec.room in (None, room)}

    def select_objects(self, what: object, room: object = None) -> list[str]:
        """The ids of the objects that `what` and `room` select, as in `find()`. Raises `InputError` if none match."""
        rooms = None if room is None else self.find_spaces("room", room)
        if rooms is not None and any(name not in self.scene.rooms for name in rooms):
            raise InputError("room= takes a room, a list of rooms or a kind of room.")
        present = {name: spec.category for name, spec in self.scene.objects.items() if not rooms or spec.room in rooms}
        where = "the world" if rooms is None else " or ".join(rooms[:3])
        if what is None:
            if not present:
                raise InputError(f"There is nothing in {where}.")
            return list(present)
        words = [validate.label("what", each, max_length=200) for each in validate.one_or_more("what", what)]
        if ids := [name for word in words for name in self._match_objects(word, present)]:
            return list(dict.fromkeys(ids))
        word = words[0]
        if word == "wall" or word.endswith("_wall"):
            raise InputError("A room's walls cannot be changed, and one that wall() made can only be removed.")
        self._refuse_non_object(word)
        listed = sorted(set(present.values()))
        if len(listed) > _MAX_LISTED:
            listed = nearest(normalize_name(word), listed, _MAX_LISTED, cutoff=0)
        raise InputError(f"There is no {word[:60]} in {where}, which has: {', '.join(listed) or 'nothing'}.")

    def _match_objects(self, word: str, categories: dict[str, str]) -> list[str]:
        """The ids that a word matches, tried as an id, a pattern's template, a category, then a parent category."""
        if word in categories:
            return [word]
        if copies := [name for name in categories if re.fullmatch(rf"{re.escape(word)}(\.\d+)+", name)]:
            return copies
        stems = singular_candidates(normalize_name(word))
        forms = [word, *stems, *map(self.category_of, stems)]
        for form in forms:
            if ids := [name for name, category in categories.items() if category == form]:
                return ids
        for form in forms:
            if ids := [name for name, category in categories.items() if is_a(category, form)]:
                return ids
        return []

    # Each method below raises an error that explains a mix-up of ids, such as a room passed where an object is wanted.

    def _refuse_non_object(self, reference: object) -> None:
        scene = self.scene
        if isinstance(reference, str) and reference in scene.rooms:
            raise InputError(f"{reference} is a room, not an object. Use room=, perhaps with against= or middle=.")
        is_region_kind = any(region.kind == reference for region in scene.regions.values())
        if is_region_kind and not any(spec.category == reference for spec in scene.objects.values()):
            raise InputError(_open_ground_message(reference))
        self._refuse_open_ground(reference)
        self._refuse_building_part(reference)

    def _refuse_object(self, reference: object) -> None:
        if isinstance(reference, str) and reference in self.scene.objects:
            raise InputError(f"{reference} is an object. Relate things to it with on=, around=, beside= or near=.")

    def _refuse_open_ground(self, reference: object, hint: str = "") -> None:
        if isinstance(reference, str) and (reference in self.scene.regions or reference in (OUTSIDE, GROUND)):
            raise InputError(_open_ground_message(reference) + hint)

    def _refuse_building_part(self, reference: object) -> None:
        for specs in (self.scene.walls, self.scene.doors, self.scene.windows):
            if any(spec.id == reference for spec in specs):
                raise InputError(f'{reference} is part of the building. Give a point with at=, or against="wall".')


def _open_ground_message(reference: object) -> str:
    return f"{reference} is open ground. Place things there with within= or along=."


def _find_unique(what: str, maker: str, reference: object, kinds: dict[str, str], kind_of: Callable[[str], str]) -> str:
    """The id that a reference means: an id that the call `maker` returned, or a kind with exactly one member."""
    if not isinstance(reference, str):
        raise InputError(f"The {what} must be one value that {maker} returned, not {validate.describe(reference)}.")
    if reference in kinds:
        return reference
    forms = (reference, kind_of(reference[:80]))
    matches = [name for name, kind in kinds.items() if kind in forms]
    if len(matches) == 1:
        return matches[0]
    raise InputError(f"{unknown(what, reference, matches or kinds)} Pass the value that {maker} returned.")
