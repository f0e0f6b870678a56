"""Reading the rooms, objects, counts and sizes out of a request."""

import re
from dataclasses import dataclass, field

from simgen.scene.catalogue import Catalogue
from simgen.scene.room_kinds import RoomKind

SETTINGS = {
    **dict.fromkeys(("flat", "apartment", "house", "home", "bungalow", "cottage"), "home"),
    **dict.fromkeys(("yard", "courtyard", "field", "arena", "ground", "square", "outdoor", "lot"), "yard"),
    **dict.fromkeys(("park", "garden"), "park"),
    **dict.fromkeys(("forest", "woodland"), "forest"),
    **dict.fromkeys(("warehouse", "depot"), "warehouse"),
    **dict.fromkeys(("maze", "labyrinth"), "maze"),
    **dict.fromkeys(("obstacle_field", "obstacle_course"), "course"),
}

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
_NUMBERS |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
_NUMBERS |= {"a": 1, "an": 1, "another": 1, "single": 1, "pair": 2, "couple": 2, "no": 0}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_VAGUE = {"few": 3, "some": 3, "several": 4, "many": 8, "lots": 8}
_SCALES = {"tiny": 0.8, "small": 0.9, "large": 1.4, "big": 1.4, "spacious": 1.4, "huge": 2.0}
_FILLS = {"empty": 0, "bare": 0, "unfurnished": 0, "furnished": 1, "cluttered": 2, "messy": 2, "crowded": 2}
_FILLER = "the of that which has have having is are there it its i want need make build create generate me please"
_QUIET = {*_FILLER.split(), "world", "scene", "environment", "exactly", "also", "open", "containing", "for"}
_BREAKS = {",", ".", ";", "and", "plus", "but", "with", "without", "in", "inside"}
_METRES = r"\s*(?:m|metres?|meters?)\b"
_SIZE = re.compile(
    rf"(\d+(?:\.\d+)?)(?:{_METRES})?[\s-]*(?:x|\u00d7|by)[\s-]*(\d+(?:\.\d+)?)(?:{_METRES}|\b(?!\s*(?:cm|mm|ft|feet|foot)))"
)
_MEASURE = re.compile(rf"{_SIZE.pattern}|\d+(?:\.\d+)?(?:{_METRES}|\s*(?:cm|mm|ft|feet|foot|square \w+)\b)")
_IRREGULAR = {"bookshelves": "bookshelf", "shelves": "shelf"}


@dataclass
class Mention:
    """So many rooms or objects of one kind. The count is `exact` if the request gave a number.

    Objects may be in `room`, a kind of room, and then perhaps that many in `each` room of the kind.
    """

    name: str
    count: int
    exact: bool
    room: str | None = None
    each: bool = False
    scale: float = 1.0


@dataclass
class Reading:
    """`fill` is 0 for empty, 1 for furnished and 2 for cluttered."""

    setting: str | None = None
    setting_word: str = ""
    size: tuple[float, float] | None = None
    scale: float = 1.0
    fill: int = 1
    rooms: list[Mention] = field(default_factory=list)
    objects: list[Mention] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


class Reader:
    """Goes through the words once. Numbers and adjectives wait for the next noun in their phrase."""

    def __init__(self, catalogue: Catalogue, room_kinds: dict[str, RoomKind]) -> None:
        self._nouns = {word: ("object", name) for word, name in catalogue.names.items()}
        self._nouns |= {word: ("room", name) for name, kind in room_kinds.items() for word in (name, *kind.synonyms)}
        self._nouns |= {word: ("setting", name) for word, name in SETTINGS.items()}
        self._reading = Reading()
        self._waiting: list[str] = []
        self._unplaced: list[Mention] = []
        self._last_room: str | None = None
        self._inside: tuple[str | None, bool] = (None, False)
        self._opener = ""

    def read(self, request: str) -> Reading:
        text = request.lower()
        if (size := _SIZE.search(text)) and _is_of_the_whole(text[: size.start()]):
            self._reading.size = float(size[1]), float(size[2])
            text = f"{text[: size.start()]} {text[size.end() :]}"
        # Any other measurement becomes one word, so that it is ignored whole and not taken for a count.
        text = _MEASURE.sub(lambda found: f" {found[0].replace(' ', '')} ", text)
        words = re.findall(r"\d\w*(?:[.,]\d\w*)*|\w+|[,.;]", text)
        while words:
            words = words[self._take(words) :]
        self._end_phrase()
        rooms = self._reading.rooms
        if len(rooms) > 1 and re.match(r"[^,]*?\ban?\b(?: \w+)? office with\b", text) and rooms[0].name == "office":
            # In "an office with a kitchen", the office is the building.
            del rooms[0]
        self._reading.ignored = list(dict.fromkeys(self._reading.ignored))
        return self._reading

    def _take(self, words: list[str]) -> int:
        """Deal with the next word or compound noun, and say how many words that was."""
        if (noun := self._noun(words)) is not None:
            taken, role, name, plural = noun
            following = self._noun(words[taken:])
            if role == "object" and words[0] == "bed" and following and following[1] == "setting":
                role, name = "room", "bedroom"
            elif role != "setting" and following and following[1] == "object" and not plural:
                # In "two bedroom lamps" the first noun only describes the second.
                self._reading.ignored += words[:taken]
                return taken
            self._mention(role, name, plural, " ".join(words[:taken]))
            return taken
        if words[0] in _BREAKS:
            self._break(words[0])
        elif words[0] not in _QUIET or words[0] == "the":
            self._waiting.append(words[0])
        return 1

    def _noun(self, words: list[str]) -> tuple[int, str, str, bool] | None:
        for taken in range(min(3, len(words)), 0, -1):
            word = "_".join(words[:taken])
            singulars = (word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
            for form in (word, _IRREGULAR.get(word, word), *singulars):
                if form in self._nouns:
                    return taken, *self._nouns[form], form != word
        return None

    def _break(self, word: str) -> None:
        each = "each" in self._waiting and word == "with"
        self._waiting = [waiting for waiting in self._waiting if not (each and waiting == "each")]
        self._end_phrase()
        if word in ("with", "without") and self._last_room:
            self._inside = (self._last_room, each)
        if word in (".", ";"):
            self._inside, self._unplaced = (None, False), []
        if word != ",":
            self._last_room = None
        if not (word == "and" and self._opener == "without"):
            self._opener = word

    def _end_phrase(self) -> None:
        """Adjectives with no noun after them describe the whole. Whatever else is left is ignored."""
        for word in self._waiting:
            if word in _FILLS:
                self._reading.fill = _FILLS[word]
            elif word not in ("a", "an", "the"):
                self._reading.ignored.append(word)
        self._waiting = []

    def _mention(self, role: str, name: str, plural: bool, noun: str) -> None:
        said, reading = self._waiting, self._reading
        count, exact, rest = _count(said, plural)
        if self._opener == "without":
            count, exact = 0, True
        scale = next((_SCALES[word] for word in rest if word in _SCALES), 1.0)
        locating = role == "room" and self._opener in ("in", "inside")
        used = {*(_SCALES if role != "object" else ()), *(("each", "every") if locating else ())}
        self._waiting = [word for word in rest if word not in used]
        self._end_phrase()
        if role == "setting":
            if reading.setting not in (None, "yard", name):
                reading.ignored.append(noun)
            else:
                reading.setting, reading.setting_word, reading.scale = name, noun, scale
                reading.ignored += [word for word in said if word not in rest and count > 1]
            self._last_room, self._inside = None, (None, False)
        elif role == "object":
            if "the" not in said or all(known.name != name for known in reading.objects):
                reading.objects.append(Mention(name, count, exact, *self._inside))
                self._unplaced.append(reading.objects[-1])
            self._last_room = None
        else:
            each = locating and bool({"each", "every"} & set(said))
            if not ("the" in said or each) or all(known.name != name for known in reading.rooms):
                reading.rooms.append(Mention(name, count, exact and not each, scale=scale))
            for mention in self._unplaced if locating else ():
                mention.room, mention.each = name, each
            self._last_room, self._inside, self._unplaced = (
                name,
                (name if locating and not self._unplaced else None, False),
                [],
            )


def _is_of_the_whole(before: str) -> bool:
    """A size that comes after "with" is some object's or room's, not the world's."""
    return re.search(r"\bwith\b", before) is None


def _count(words: list[str], plural: bool) -> tuple[int, bool, list[str]]:
    """The count that some words give, whether it is exact, and the words that had no part in it."""
    count, exact, rest = None, True, []
    for position, word in enumerate(words):
        if re.fullmatch(r"[0-9]{1,9}|[0-9]{1,3},[0-9]{3}", word):
            count = int(word.replace(",", ""))
        elif word in _MULTIPLES:
            count = _MULTIPLES[word] // 2 if "half" in words else (count or 1) * _MULTIPLES[word]
        elif word in _VAGUE:
            count, exact = _VAGUE[word], False
        elif word in ("a", "an", "single"):
            count = 1 if count is None and not plural else count
        elif word in _NUMBERS:
            continues = position > 0 and words[position - 1] in (*_TENS.split(), "hundred", "thousand")
            count = _NUMBERS[word] + ((count or 0) if continues else 0)
        else:
            rest.append(word)
    return (count, exact, rest) if count is not None else (3 if plural else 1, not plural, rest)
