"""Reading the rooms, objects, counts and sizes out of a request."""

import re
from dataclasses import dataclass, field

from simgen.coder.offline.words import ARTICLES, HOMES, count_in, size_in, split
from simgen.scene.catalogue import Catalogue
from simgen.scene.room_kinds import RoomKind

SETTINGS = {
    **dict.fromkeys(HOMES, "home"),
    **dict.fromkeys(("yard", "courtyard", "field", "arena", "ground", "square", "outdoor", "lot"), "yard"),
    **dict.fromkeys(("park", "garden"), "park"),
    **dict.fromkeys(("forest", "woodland"), "forest"),
    **dict.fromkeys(("warehouse", "depot"), "warehouse"),
    **dict.fromkeys(("maze", "labyrinth"), "maze"),
    **dict.fromkeys(("obstacle_field", "obstacle_course"), "course"),
}
EMPTY, FURNISHED, CLUTTERED = 0, 1, 2

_SCALES = {"tiny": 0.8, "small": 0.9, "large": 1.4, "big": 1.4, "spacious": 1.4, "huge": 2.0}
_FILLS = {
    **dict.fromkeys(("empty", "bare", "unfurnished"), EMPTY),
    **dict.fromkeys(("cluttered", "messy", "crowded"), CLUTTERED),
    "furnished": FURNISHED,
}
_FILLER = "of that which has have having is are there it its i want need make build create generate me please"
_QUIET = {*_FILLER.split(), "world", "scene", "environment", "exactly", "also", "open", "containing", "for", "single"}
_BREAKS = {",", ".", ";", "and", "or", "nor", "plus", "but", "with", "without", "in", "inside"}
_EACH = {"each", "every"}
_IRREGULAR = {"bookshelves": "bookshelf", "shelves": "shelf"}


@dataclass(eq=False)
class Mention:
    """So many of one `role` (setting, room or object) and name. The count is `exact` if the request gave it.

    Objects may be `within` some rooms, and then perhaps that many in `each`. A mention that only `refers`,
    as in "in the bedroom", stands for all the rooms of its kind.
    """

    role: str
    name: str
    word: str = ""
    count: int = 1
    exact: bool = False
    refers: bool = False
    within: "Mention | None" = None
    each: bool = False
    scale: float = 1.0
    fill: int | None = None
    size_word: str | None = None


@dataclass
class Reading:
    """`whole` is the setting, with the adjectives that describe all of the world. Its name may be empty."""

    whole: Mention = field(default_factory=lambda: Mention("setting", ""))
    size: tuple[float, float] | None = None
    rooms: list[Mention] = field(default_factory=list)
    objects: list[Mention] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


class Reader:
    """Goes through the words once. Numbers and adjectives wait for the next noun in their phrase."""

    def __init__(self, catalogue: Catalogue, room_kinds: dict[str, RoomKind]) -> None:
        self._nouns = {word: ("object", name) for word, name in catalogue.names.items()}
        self._nouns |= {word: ("room", name) for name, kind in room_kinds.items() for word in (name, *kind.synonyms)}
        self._nouns |= {word: ("setting", name) for word, name in SETTINGS.items()}
        self._mentions: list[Mention] = []
        self._ignored: list[str] = []
        # The words since the last noun or break, the breaks since the last noun, and what a "with" opened.
        self._waiting: list[str] = []
        self._joins: list[str] = []
        self._holder: Mention | None = None
        self._each = False
        self._sentence_start = 0

    def read(self, request: str) -> Reading:
        words = split(request)
        while words:
            words = words[self._take(words) :]
        self._end_phrase()
        return self._sum_up()

    def _take(self, words: list[str]) -> int:
        """Deal with the next word or compound noun, and say how many words that was."""
        if (noun := self._noun(words)) is None:
            if words[0] in _BREAKS:
                self._break(words[0])
            elif words[0] not in _QUIET:
                self._waiting.append(words[0])
            return 1
        taken, role, name, plural = noun
        following = self._noun(words[taken:])
        if following and not plural and role != "setting" and following[1] == "object":
            # In "two bedroom lamps" the first noun only describes the second.
            self._ignored += words[:taken]
        elif following and role == following[1] == "setting" and (words[0] == "flat" or name == "yard"):
            self._ignored += words[:taken]
        else:
            self._add(Mention(role, name, " ".join(words[:taken])), plural)
        return taken

    def _noun(self, words: list[str]) -> tuple[int, str, str, bool] | None:
        for taken in range(min(3, len(words)), 0, -1):
            word = "_".join(words[:taken])
            singulars = (word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
            for form in (word, _IRREGULAR.get(word, word), *singulars):
                if form in self._nouns:
                    return taken, *self._nouns[form], form != word
        return None

    def _break(self, word: str) -> None:
        last = self._mentions[-1] if self._mentions else None
        if word in ("with", "without") and last is not None:
            each = "each" in self._waiting
            self._waiting = [waiting for waiting in self._waiting if waiting != "each"]
            if last.role != "object" or each:
                self._holder, self._each = last, each
        if word in (".", ";"):
            self._holder, self._sentence_start = None, len(self._mentions)
        self._end_phrase()
        self._joins.append(word)

    def _end_phrase(self) -> None:
        """Words with no noun after them describe the last one, as in "a maze 9 by 9", or are ignored."""
        self._describe(self._mentions[-1] if self._mentions else Mention("object", ""), self._waiting)
        self._waiting = []

    def _describe(self, mention: Mention, words: list[str]) -> None:
        for word in words:
            if mention.role != "object" and word in _FILLS:
                mention.fill = _FILLS[word]
            elif mention.role != "object" and word in _SCALES:
                mention.scale = _SCALES[word]
            elif mention.role != "object" and size_in(word) and mention.size_word is None:
                mention.size_word = word
            elif word not in ARTICLES:
                self._ignored.append(word)

    def _add(self, mention: Mention, plural: bool) -> None:
        said, joins = self._waiting, self._joins
        self._waiting, self._joins = [], []
        number, exact, rest = count_in(said, plural)
        mention.count, mention.exact = (3 if plural else 1, not plural) if number is None else (number, exact)
        if number is None and self._is_denied(joins, said):
            mention.count, mention.exact = 0, True
        locates = mention.role != "object" and joins[-1:] in (["in"], ["inside"])
        each = locates and bool(_EACH & set(said))
        mention.refers = each or ("the" in said and number is None)
        self._describe(mention, [word for word in rest if not (each and word in _EACH)])
        if mention.role == "object":
            self._put_in_holder(mention)
        elif locates and len(joins) == 1 and self._mentions and self._mentions[-1].role == "object":
            # "A table and chairs in the kitchen" places the objects before it that are not placed yet.
            last = self._mentions[-1]
            for earlier in reversed(self._mentions[self._sentence_start :]):
                if earlier.role != "object" or (earlier is not last and (earlier.within or not earlier.count)):
                    break
                earlier.within, earlier.each = mention, each
            self._holder = None
        else:
            first = self._mentions[0] if len(self._mentions) == 1 else None
            if first and (first.name, first.count, mention.role, joins) == ("office", 1, "room", ["with"]):
                # In "an office with a kitchen", the office is the building.
                first.role, first.name = "setting", ""
            self._holder, self._each = (mention if locates else None), each
        self._mentions.append(mention)

    def _is_denied(self, joins: list[str], said: list[str]) -> bool:
        """Whether a noun comes after "without", or carries on a list of things that are not wanted."""
        if "without" in joins:
            return True
        after_denial = bool(self._mentions) and self._mentions[-1].count == 0 and bool(joins)
        return after_denial and (joins[-1] in ("or", "nor") or (joins[-1] in (",", "and") and not said))

    def _put_in_holder(self, mention: Mention) -> None:
        holder = self._holder
        if holder is not None and holder.role == "object":
            # "Three tables, each with four chairs".
            mention.count, mention.exact = mention.count * holder.count, mention.exact and holder.exact
            mention.within, mention.each = holder.within, holder.each
        elif holder is not None and (holder.role == "room" or holder is not self._setting()):
            mention.within, mention.each = holder, self._each

    def _setting(self) -> Mention | None:
        """The first setting named. Open ground gives way to rooms, if there are any."""
        settings = [mention for mention in self._mentions if mention.role == "setting"]
        indoors = any(mention.role == "room" and mention.count for mention in self._mentions)
        return next((mention for mention in settings if mention.name in ("home", "") or not indoors), None)

    def _sum_up(self) -> Reading:
        reading = Reading(ignored=self._ignored)
        whole = reading.whole = self._setting() or reading.whole
        for mention in self._mentions:
            same = [m for m in self._mentions if (m.role, m.name) == (mention.role, mention.name)]
            # "The bedroom" adds one only if nothing else does.
            repeats = mention.refers and (mention is not same[0] or not all(m.refers for m in same))
            if mention.role == "setting":
                odd = mention.name != whole.name or (mention is not whole and not repeats) or mention.count != 1
                reading.ignored += [mention.word] * odd
            elif mention.within and mention.within.role == "setting" and mention.within.name != whole.name:
                reading.ignored.append(mention.word)
            elif not repeats:
                mention.exact &= not (mention.refers and mention.role == "room")
                (reading.rooms if mention.role == "room" else reading.objects).append(mention)
        if whole.name == "home" or len(reading.rooms) > 1:
            # There, "in every room" means the rooms that it has anyway.
            reading.rooms = [room for room in reading.rooms if not (room.refers and room.name == "room")]
        lone = reading.rooms[0] if [room.count for room in reading.rooms] == [1] and not whole.name else None
        sized = whole if whole.size_word or lone is None else lone
        reading.size = size_in(sized.size_word or "")
        reading.ignored += [m.size_word for m in self._mentions if m.size_word and m is not sized]
        reading.ignored = list(dict.fromkeys(reading.ignored))
        return reading
