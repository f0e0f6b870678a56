"""What the calls of one run of a program share: the draft, the ids given out, and the line being run."""

import random
from collections import Counter
from collections.abc import Callable, Iterable

from simgen.core.errors import InputError, unknown
from simgen.core.seeds import random_stream
from simgen.scene import arguments as check
from simgen.scene.assets.catalogue import normalize_name
from simgen.scene.assets.tables import finish_of, load_region_kinds, load_room_kinds
from simgen.scene.spec import GROUND, MAX_OBJECTS, OUTSIDE, TERRACE, SceneSpec
from simgen.world.materials import Finish


class Script:
    def __init__(self, seed: int) -> None:
        self.draft = SceneSpec()
        self.seed = seed
        self.line: int | None = None
        self.room_kinds = load_room_kinds()
        self.region_kinds = load_region_kinds()
        self._numbers: Counter[str] = Counter()

    def next_id(self, stem: str) -> str:
        while True:
            self._numbers[stem] += 1
            candidate = f"{stem}_{self._numbers[stem]}"
            if candidate not in self.draft.objects:
                return candidate

    def release(self, ids: Iterable[str]) -> None:
        """Let the latest numbers be given out again, now that their objects have left the world."""
        for stem, _, number in (name.rpartition("_") for name in ids):
            if str(self._numbers.get(stem)) == number:
                self._numbers[stem] -= 1

    def stream(self, *labels: str) -> random.Random:
        return random_stream(self.seed, *labels)

    def make_room_for(self, count: int) -> None:
        draft = self.draft
        if len(draft.objects) + len(draft.walls) + len(draft.doors) + len(draft.windows) + count > MAX_OBJECTS:
            raise InputError(f"A world may hold at most {MAX_OBJECTS} objects. Look for a loop that does not end.")

    def room_kind(self, word: str) -> str:
        name = normalize_name(word)
        return next((known for known, usual in self.room_kinds.items() if name in usual.synonyms), name)

    def refuse_wrong_sort(self, reference: object, wanted: str) -> None:
        """If a value is the id of something other than a `wanted` room, space or object, say what to do with it."""
        draft = self.draft
        if not isinstance(reference, str):
            return
        if wanted != "object" and reference in draft.objects:
            raise InputError(f"{reference} is an object. Relate things to it with on=, around=, beside= or near=.")
        if wanted == "object" and reference in draft.rooms:
            raise InputError(f"{reference} is a room, not an object. Use room=, perhaps with against= or middle=.")
        is_kind = wanted == "object" and any(region.kind == reference for region in draft.regions.values())
        is_kind = is_kind and not any(order.category == reference for order in draft.objects.values())
        if is_kind or (wanted != "space" and (reference in draft.regions or reference in (OUTSIDE, GROUND))):
            hint = " For a door to the outside, give one room." if wanted == "room" else ""
            raise InputError(f"{reference} is open ground. Place things there with within= or along=.{hint}")
        for orders in (draft.walls, draft.doors, draft.windows):
            if any(order.id == reference for order in orders):
                raise InputError(f'{reference} is part of the building. Give a point with at=, or against="wall".')

    def room_id(self, room: object) -> str:
        self.refuse_wrong_sort(room, "room")
        kinds = {known.id: known.kind for known in self.draft.rooms.values()}
        return resolve("room", "room()", room, kinds, self.room_kind)

    def each_room(self, reference: object) -> list[object]:
        """The rooms of a list, or of a kind of which there are several. Anything else stands for itself."""
        if isinstance(reference, list | tuple):
            return [self.room_id(room) for room in check.one_or_more("room", reference)]
        kind = self.room_kind(reference[:80]) if isinstance(reference, str) else None
        rooms: list[object] = [room.id for room in self.draft.rooms.values() if room.kind == kind]
        return rooms if len(rooms) > 1 and reference not in self.draft.rooms else [reference]

    def has_space(self, kind: str) -> bool:
        draft = self.draft
        return kind in {room.kind for room in draft.rooms.values()} | {each.kind for each in draft.regions.values()}

    def spaces(self, word: str, references: object) -> tuple[str, ...]:
        """The ids of rooms and regions that scene code means. A kind means all of that kind."""
        known = {room.id: room.kind for room in self.draft.rooms.values()}
        known |= {region.id: region.kind for region in self.draft.regions.values()}
        found: list[str] = []
        for reference in check.one_or_more(word, references):
            name = check.label(word, reference, longest=200)
            matches = [name] if name in known or name in (OUTSIDE, GROUND) else []
            kinds = (name, self.room_kind(name), name.removesuffix("s"))
            matches = matches or [space for space, kind in known.items() if kind in kinds]
            matches += [TERRACE] if name == TERRACE and self.draft.plan is not None else []
            if not matches:
                self.refuse_wrong_sort(name, "space")
                names = {OUTSIDE, GROUND, *known.values()} - {"marking"}
                raise InputError(f"{unknown(f'room or region for {word}=', name, names)} Make it before this line.")
            found += matches
        return tuple(dict.fromkeys(found))

    def finish(self, material: object, colour: object, kind: str = "") -> Finish | None:
        """The finish that a call gives, or else the usual one for a kind of region, if that has one."""
        usual = self.region_kinds.get(kind)
        if material is None and colour is None and usual is None:
            return None
        if material is not None:
            chosen = check.material("material", material)
            finish = finish_of(chosen, self.draft.style, self.stream(chosen))
        else:
            finish = Finish(usual.material, self.stream(kind).choice(usual.colours)) if usual else Finish("plain", "")
        return finish if colour is None else Finish(finish.material, check.colour(colour))


def resolve(what: str, maker: str, reference: object, kinds: dict[str, str], usual_name: Callable[[str], str]) -> str:
    """The id that scene code means: one that a call returned, or a kind of which there is just one."""
    if not isinstance(reference, str):
        raise InputError(f"The {what} must be one value that {maker} returned, not {check.shown(reference)}.")
    if reference in kinds:
        return reference
    name = usual_name(reference[:80])
    matches = [known for known, kind in kinds.items() if kind in (reference, name)]
    if len(matches) == 1:
        return matches[0]
    raise InputError(f"{unknown(what, reference, matches or kinds)} Pass the value that {maker} returned.")
