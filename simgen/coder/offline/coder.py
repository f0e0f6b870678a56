"""The offline coder as the loop sees it."""

import logging
import math
import textwrap

from simgen.coder.attempt import Task
from simgen.coder.brief import OFFLINE
from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.borrowing import Borrower, family_of
from simgen.coder.offline.building import Builder
from simgen.coder.offline.expecting import expectation
from simgen.coder.offline.ground import SMALL_VERSIONS, plan_ground
from simgen.coder.offline.mentions import Mention, Reading
from simgen.coder.offline.plan import Plan
from simgen.coder.offline.reading import read
from simgen.coder.offline.spaces import rooms_for
from simgen.coder.offline.standing_in import stand_in_lines
from simgen.errors import InputError, printable
from simgen.generation.family import Family
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.calls.building import MAX_ROOMS
from simgen.scene.catalogue import load_catalogue
from simgen.scene.draft import MAX_OBJECTS
from simgen.scene.room_kinds import load_room_kinds

_TOO_MANY = f"A world holds under {MAX_ROOMS} rooms and up to {MAX_OBJECTS} objects. Ask for fewer."
_MORE_ROOM = 1.35
_ONE_ROOM = {"warehouse": "warehouse_floor", "supermarket": "shop_floor", "factory": "workshop"}
_SQUEEZE = 0.9
"""A family is used down to this share of the least size that it declares."""
_log = logging.getLogger(__name__)


class OfflineCoder:
    """It reads one request by rule. It repairs by making more room, or in a given size by furnishing less."""

    def __init__(self, request: str) -> None:
        self._catalogue, self._kinds = load_catalogue(), load_room_kinds()
        self._request = request
        self._first, ignored = self._compose(request, 0)
        if ignored:
            _log.warning("The offline coder is rule-based. It ignored these words: %s.", ", ".join(ignored))
        else:
            _log.info("The offline coder is rule-based: it reads places, rooms, objects, counts, sizes and relations.")

    def write(self, task: Task) -> Family:
        return self._compose(self._request, len(task.attempts))[0] if task.attempts else self._first

    def _compose(self, request: str, round_number: int) -> tuple[Family, list[str]]:
        """Planning takes out of the reading whatever it cannot do, so each round reads afresh."""
        reading = read(request, self._catalogue, self._kinds)
        _refuse_the_unreasonable(request, reading)
        plan = self._plan(reading, round_number)
        if sum(batch.total for space in plan.spaces for batch in space.batches) > MAX_OBJECTS:
            raise InputError(_TOO_MANY)
        for place in reading.places:
            if bool(place.count) != any(place.name in space.places for space in plan.spaces):
                reading.ignore(place.word)
        boxes = stand_in_lines(reading, plan.spaces)
        notes = [f"Request: {request}", "Written by simgen's rule-based offline coder."]
        if reading.ignored:
            notes.append(f"Words that it ignored: {', '.join(reading.ignored)}.")
        header = "".join(f"# {line}\n" for note in notes for line in textwrap.wrap(printable(note), 110))
        expected = expectation(reading, plan, self._catalogue)
        return Family(
            f"{header}\n{plan.program}{boxes}", "The offline coder's program", request, OFFLINE, expected
        ), reading.ignored

    def _plan(self, reading: Reading, round_number: int) -> Plan:
        whole, roominess = reading.whole, _MORE_ROOM**round_number
        if _suits_a_family(reading):
            _forget_the_floor_plan(reading)
            return Borrower(reading, self._catalogue, self._kinds).plan(roominess)
        reading.ignore(*(knob.word for knob in reading.knobs))
        if whole.name in _ONE_ROOM:
            reading.rooms.insert(0, Mention("room", _ONE_ROOM[whole.name]))
        if whole.name == "studio" and not any(mention.name.endswith("bed") for mention in reading.objects):
            reading.objects += [Mention("object", "bed")] * (whole.fill != 0)
        if rooms := rooms_for(reading, self._kinds):
            if len(rooms) > MAX_ROOMS:
                raise InputError(_TOO_MANY)
            return Builder(reading, rooms, self._catalogue).plan(roominess, round_number)
        _forget_the_floor_plan(reading)
        return plan_ground(reading, self._catalogue, roominess)


def _forget_the_floor_plan(reading: Reading) -> None:
    shape, doors = reading.whole.shape, (f"{a.word} to {b.word}" for a, b in reading.doors)
    reading.ignore(f"{shape}-shaped" * (shape in ("L", "U")), *doors)
    reading.whole.shape, reading.doors = None, []


def _suits_a_family(reading: Reading) -> bool:
    """A home or an office is written room by room as soon as the request says anything of its layout or contents."""
    whole = reading.whole
    if whole.name in ("", "yard", "studio", "factory"):
        return False
    if whole.name in (*known.HOMES, "office"):
        gardens = [place for place in reading.places if whole.name != "house" or not place.count or place.scale != 1]
        said = (reading.rooms, reading.objects, reading.doors, gardens, whole.measure, whole.shape, whole.fill == 0)
        return not any(said)
    side = min(reading.size) if reading.size else math.sqrt(reading.area or math.inf)
    if whole.name in (*SMALL_VERSIONS, *_ONE_ROOM) and (size := family_of(reading).parameters.get("size")):
        return side >= _SQUEEZE * (size.low or 0)
    return True


def _refuse_the_unreasonable(request: str, reading: Reading) -> None:
    if not (reading.whole.name or reading.rooms or reading.objects):
        raise InputError(
            f"The offline coder is rule-based, and understood nothing of {request[:200]!r}. Name a place (flat, house, "
            "office, warehouse, supermarket, city, park, forest, maze, obstacle course, yard), rooms (kitchen, "
            "bedroom) or objects (table, crate), or choose a language model with --model."
        )
    sides = reading.size or (math.sqrt(reading.area or 4),)
    if not all(2 <= side <= MAX_EXTENT for side in sides):
        raise InputError(f"A world's sides must be 2 to {MAX_EXTENT:g} m long. Ask for another size.")
    rooms, objects = (sum(mention.count for mention in mentions) for mentions in (reading.rooms, reading.objects))
    if rooms >= MAX_ROOMS or objects > MAX_OBJECTS:
        raise InputError(_TOO_MANY)
