"""The offline coder as the loop sees it."""

import logging
import textwrap

from simgen.coder.attempt import Attempt
from simgen.coder.offline.furnishing import expectation, plan_spaces
from simgen.coder.offline.reading import Reader
from simgen.coder.offline.writing import write_program
from simgen.errors import InputError, printable
from simgen.generation.family import Family
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.calls.building import MAX_ROOMS
from simgen.scene.catalogue import load_catalogue
from simgen.scene.draft import MAX_OBJECTS
from simgen.scene.room_kinds import load_room_kinds

OFFLINE = "offline"

_MORE_ROOM = 1.35
_log = logging.getLogger(__name__)


class OfflineCoder:
    """It reads one request by rule. It repairs by making more room, or in a given size by furnishing less."""

    def __init__(self, request: str) -> None:
        self._catalogue, self._kinds = load_catalogue(), load_room_kinds()
        reading = self._reading = Reader(self._catalogue, self._kinds).read(request)
        if not (reading.whole.name or reading.rooms or reading.objects):
            raise InputError(
                f"The offline coder is rule-based, and understood nothing of {request[:200]!r}. Name a place "
                "(flat, house, yard, park, warehouse, maze), rooms (kitchen, bedroom) or objects (table, crate), "
                "or choose a language model with --model."
            )
        if reading.size is not None and not all(2 <= side <= MAX_EXTENT for side in reading.size):
            raise InputError(f"A world's sides must be 2 to {MAX_EXTENT:g} m long. Ask for another size.")
        if (
            sum(room.count for room in reading.rooms) >= MAX_ROOMS
            or sum(o.count for o in reading.objects) > MAX_OBJECTS
        ):
            raise InputError(f"A world holds under {MAX_ROOMS} rooms and up to {MAX_OBJECTS} objects. Ask for fewer.")
        if reading.ignored:
            _log.warning("The offline coder is rule-based. It ignored these words: %s.", ", ".join(reading.ignored))
        else:
            _log.info("The offline coder is rule-based: it reads rooms, objects, counts and sizes.")

    def write(self, request: str, best: Attempt | None, round_number: int) -> Family:
        notes = [f"Request: {request}", "Written by simgen's rule-based offline coder."]
        if self._reading.ignored:
            notes.append(f"Words that it ignored: {', '.join(self._reading.ignored)}.")
        header = "".join(f"# {line}\n" for note in notes for line in textwrap.wrap(printable(note), 110))
        cramped = self._reading.size is not None and round_number > 0
        spaces = plan_spaces(self._reading, self._kinds, max(0, 3 - round_number) if cramped else None)
        body = write_program(self._reading, spaces, self._catalogue, _MORE_ROOM**round_number)
        return Family(
            f"{header}\n{body}", "The offline coder's program", request, OFFLINE, expectation(self._reading, spaces)
        )
