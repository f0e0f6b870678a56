"""The offline coder as the loop sees it."""

import logging
import textwrap
from collections import Counter

from simgen.coder.attempt import Attempt
from simgen.coder.offline.furnishing import plan_spaces
from simgen.coder.offline.reading import Reader
from simgen.coder.offline.writing import write_program
from simgen.errors import InputError
from simgen.generation.family import Family
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.catalogue import load_catalogue
from simgen.scene.room_kinds import load_room_kinds
from simgen.world.origin import Expectation

OFFLINE = "offline"

_MORE_ROOM = 1.35
_log = logging.getLogger(__name__)


class OfflineCoder:
    """It reads one request by rule. Its only repair is to make more room."""

    def __init__(self, request: str) -> None:
        self._catalogue, kinds = load_catalogue(), load_room_kinds()
        reading = self._reading = Reader(self._catalogue, kinds).read(request)
        if not (reading.setting or reading.rooms or reading.objects):
            raise InputError(
                f"The offline coder is rule-based, and understood nothing of {request[:200]!r}. Name a place "
                "(flat, house, yard, park, warehouse, maze), rooms (kitchen, bedroom) or objects (table, crate), "
                "or choose a language model with --model."
            )
        if reading.size is not None and not all(2 <= side <= MAX_EXTENT for side in reading.size):
            raise InputError(f"A world's sides must be 2 to {MAX_EXTENT:g} m long. Ask for another size.")
        self._spaces = plan_spaces(reading, kinds)
        if self._spaces[0].kind is not None and reading.setting not in (None, "home"):
            reading.ignored.append(reading.setting_word)
        if reading.ignored:
            _log.warning("The offline coder is rule-based. It ignored these words: %s.", ", ".join(reading.ignored))
        else:
            _log.info("The offline coder is rule-based: it reads rooms, objects, counts and sizes.")

    def write(self, request: str, best: Attempt | None, round_number: int) -> Family:
        notes = [f"Request: {request}", "Written by simgen's rule-based offline coder."]
        if self._reading.ignored:
            notes.append(f"Words that it ignored: {', '.join(self._reading.ignored)}.")
        printable = ["".join(c if c.isprintable() else " " for c in note) for note in notes]
        header = "".join(f"# {line}\n" for note in printable for line in textwrap.wrap(note, 110))
        body = write_program(self._reading, self._spaces, self._catalogue, _MORE_ROOM**round_number)
        return Family(f"{header}\n{body}", "The offline coder's program", request, OFFLINE, self._expectation())

    def _expectation(self) -> Expectation:
        """The counts that the request gave in so many words, taken from the reading and not from the plan."""
        rooms = Counter(space.kind for space in self._spaces)
        totals = []
        for mentions in (self._reading.rooms, self._reading.objects):
            total: Counter[str] = Counter()
            for mention in mentions:
                total[mention.name] += mention.count * (rooms[mention.room] if mention.each else 1)
            vague = {mention.name for mention in mentions if not mention.exact}
            totals.append({name: count for name, count in total.items() if name not in vague})
        return Expectation(*totals)
