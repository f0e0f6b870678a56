"""The parser's result: the things that a request mentions, and what it says of them."""

from dataclasses import dataclass, field
from typing import Literal

from simgen.rule_coder.parser.tokenize import Amount, Measurement

Role = Literal["setting", "room", "object", "place", "parameter"]

REST = -1
"""The value of `Mention.part` for "the others"."""


@dataclass(eq=False)
class Mention:
    """One noun phrase's meaning: the setting, rooms, objects, a place (a path), or a family's parameter (traffic).

    Attributes:
        name: The family, kind of room or place, asset category or parameter.
        word: The noun as it was written, and `stem` its singular.
        numbered: Whether the request gives a number.
        refers: Whether it is a definite reference to something that exists already, such as "the bedroom".
        within: The rooms or the place that the objects are in. With `each`, the `amount` is per room.
        scale: A factor on the usual size.
        fill: How full it is, from 0 to 1.
        position: A value of `vocabulary.POSITIONS`, such as "corner".
        link: Its relation to another mention.
        part: For a partitive such as "two of them", its number. For rooms, `share` is the slice of the group it means.
        mutual: The relation of the objects to each other.
        is_aside: Whether it is a negation after a comma (", no TV"), which may apply to the whole world.
        text: Its phrase in the request, such as "two red chairs".
    """

    role: Role
    name: str
    word: str = ""
    stem: str = ""
    amount: Amount = Amount(1, 1, None)  # noqa: RUF009
    numbered: bool = False
    refers: bool = False
    within: "Mention | None" = None
    each: bool = False
    scale: float = 1.0
    fill: float | None = None
    measure: Measurement | None = None
    shape: str | None = None
    position: str | None = None
    link: "MentionLink | None" = None
    part: int = 0
    share: slice | None = None
    mutual: str | None = None
    is_aside: bool = False
    text: str = ""

    @property
    def count(self) -> int:
        return self.amount.count

    @property
    def is_capped(self) -> bool:
        """Whether its amount has an upper limit, which the usual furniture must not exceed."""
        return self.amount.most is not None

    @property
    def is_plural(self) -> bool:
        return self.word != self.stem

    @property
    def is_bare_plural(self) -> bool:
        """Whether it is a plural with no number, such as "crates"."""
        return self.is_plural and not self.numbered

    @property
    def is_sized(self) -> bool:
        """Whether the request gives its size, by a measurement or by a word such as "large"."""
        return self.measure is not None or self.scale != 1

    @property
    def is_any_room(self) -> bool:
        """Whether it is "the room" or "every room", of no particular kind."""
        return self.refers and self.name == "room"

    @property
    def target(self) -> "Mention | None":
        return self.link.target if self.link else None

    @property
    def stated_link(self) -> "MentionLink | None":
        """Its link, if the request states it with a preposition."""
        return self.link if self.link and self.link.words else None


@dataclass(frozen=True)
class MentionLink:
    """A relation to a `target`, or to `each` of them.

    Attributes:
        words: The preposition. It is empty if the relation is only implied, as by "with".
        is_reversed: Whether the subject and the target are swapped relative to the request.
        is_to_some: Whether it applies to only some of the target's objects, as in "two desks, one with a lamp".
    """

    relation: str
    target: Mention
    words: str = ""
    each: bool = False
    is_reversed: bool = False
    is_to_some: bool = False

    @property
    def checked_relation(self) -> str:
        """The relation that the check tests. Stools at a counter are all on one side, so they are tested as "near"."""
        is_one_sided = self.words == "at" and self.target.name.endswith(("counter", "workbench", "desk"))
        if is_one_sided or (self.words == "between" and self.relation == "around"):
            return "near"
        return self.relation


@dataclass(frozen=True)
class Requirement:
    """One thing that the request says of some objects: a `link`, a `position`, a `mutual` relation or a `least` count.

    It is recorded when it is parsed, so that it can be reported if a later step loses it.
    """

    subject: Mention
    link: MentionLink | None = None
    position: str | None = None
    mutual: str | None = None
    least: int = 0


@dataclass
class ParsedRequest:
    """A request's mentions, grouped by role, and a record of the words that had no effect.

    Attributes:
        whole: The setting, with the adjectives that describe all of the world. Its name may be empty.
        doors: The pairs of rooms that are to be joined by a door.
        style: Arguments of `style()`.
        species: The tree in "a pine forest".
        is_complete: Whether the building has no rooms but those named.
        ignored: The words that had no effect. `ignored_in` groups them by the phrase that they are about.
        stand_ins: Maps a phrase to a description of the substitute that was built for it.
    """

    whole: Mention = field(default_factory=lambda: Mention("setting", ""))
    rooms: list[Mention] = field(default_factory=list)
    objects: list[Mention] = field(default_factory=list)
    places: list[Mention] = field(default_factory=list)
    parameters: list[Mention] = field(default_factory=list)
    doors: list[tuple[Mention, Mention]] = field(default_factory=list)
    style: dict[str, str | float] = field(default_factory=dict)
    species: str | None = None
    is_complete: bool = False
    ignored: list[str] = field(default_factory=list)
    ignored_in: dict[str, list[str]] = field(default_factory=dict)
    stand_ins: dict[str, str] = field(default_factory=dict)
    requirements: list[Requirement] = field(default_factory=list)

    @property
    def size(self) -> tuple[float, float] | None:
        """The world's width and depth in metres, if the request gives them. A single length means a square."""
        sides = self.whole.measure.sides if self.whole.measure else ()
        if not sides:
            return None
        return sides[0], sides[min(1, len(sides) - 1)]

    @property
    def area(self) -> float | None:
        """The world's area in square metres, if the request gives it."""
        return self.whole.measure.area if self.whole.measure else None

    @property
    def is_sized(self) -> bool:
        return bool(self.size or self.area)

    def links_to(self, target: Mention | None) -> list[tuple[Mention, MentionLink]]:
        """Each object that has a link to the `target`, with that link."""
        return [(other, other.link) for other in self.objects if other.link and other.link.target is target]

    def ignore(self, *words: str, about: str = "") -> None:
        """Record words that have no effect, and the phrase that they are `about`. Empty words are skipped."""
        for token in filter(None, words):
            word = spaced(token).strip()
            if word not in self.ignored:
                self.ignored.append(word)
            in_phrase = self.ignored_in.setdefault(about, [])
            if word not in in_phrase:
                in_phrase.append(word)

    def ignore_count(self, mention: Mention) -> None:
        """Record that a mention is built, but not in the requested number."""
        self.ignore(f"the number of {mention.word}", about=mention.text)

    def drop(self, mention: Mention) -> None:
        """Record that a mention is not built at all."""
        self.ignore(mention.word, about=mention.text)


def spaced(token: str) -> str:
    """A token or a name as ordinary words."""
    return token.replace("_", " ")
