"""What the offline coder makes of a request."""

from dataclasses import dataclass, field
from typing import Literal

from simgen.rule_coder.parser.tokenize import Amount, Measurement

Role = Literal["setting", "room", "object", "place", "knob"]


@dataclass(eq=False)
class Mention:
    """Some rooms or objects, the setting, a place in it such as a path, or a knob of it such as the traffic.

    Objects may be `within` some rooms or a place, and then perhaps that many in `each`. A mention that only `refers`,
    as in "the bedroom", stands for what is there anyway. `stem` is the singular of its `word`.
    One with a `part` stands for only so many of those, and for rooms its `share` says which. `mutual` is the relation
    of some objects to each other. A denial after a comma `is_aside`, and may be about more than its room.
    `text` is its phrase in the request, such as "two red chairs".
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
        """Whether one more, among the usual furniture, would go against the request."""
        return self.amount.most is not None


@dataclass(frozen=True)
class MentionLink:
    """A relation to a `target`, or to `each` of them. With no `words` it is only implied, as by "with".

    One that is `turned` was asked for the other way round. One that `is_to_some` of its target, as in "two
    desks, one with a lamp", is not repeated for the rest.
    """

    relation: str
    target: Mention
    words: str = ""
    each: bool = False
    turned: bool = False
    is_to_some: bool = False

    @property
    def measured(self) -> str:
        """The relation to hold a world to. Stools at a counter are not around it, since they are all on one side."""
        is_one_sided = self.words == "at" and self.target.name.endswith(("counter", "workbench", "desk"))
        return "near" if is_one_sided or (self.words == "between" and self.relation == "around") else self.relation


@dataclass(frozen=True)
class Requirement:
    """Something that the request says of some objects: a `link`, a `position`, a `mutual` relation or a `least` number.

    It is recorded when it is read, so that it can be reported if a later step loses it.
    """

    subject: Mention
    link: MentionLink | None = None
    position: str | None = None
    mutual: str | None = None
    least: int = 0


@dataclass
class ParsedRequest:
    """`whole` is the setting, with the adjectives that describe all of the world. Its name may be empty.

    `style` holds arguments of `style()`, and `species` is the tree in "a pine forest". A building that
    `is_complete` has no rooms but those named.

    `ignored` are the words that had no effect, and `ignored_in` has them by the phrase that they are about.
    `stand_ins` says, for a phrase, what was built in its place.
    """

    whole: Mention = field(default_factory=lambda: Mention("setting", ""))
    rooms: list[Mention] = field(default_factory=list)
    objects: list[Mention] = field(default_factory=list)
    places: list[Mention] = field(default_factory=list)
    knobs: list[Mention] = field(default_factory=list)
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
        """The width and depth of the whole, if the request gives them. One side is that of a square."""
        sides = self.whole.measure.sides if self.whole.measure else ()
        return (sides[0], sides[min(1, len(sides) - 1)]) if sides else None

    @property
    def area(self) -> float | None:
        return self.whole.measure.area if self.whole.measure else None

    def ignore(self, *words: str, about: str = "") -> None:
        """Record words that have no effect, and the phrase that they are `about`. Empty words are skipped."""
        for word in (word.replace("_", " ").strip() for word in words if word):
            if word not in self.ignored:
                self.ignored.append(word)
            in_phrase = self.ignored_in.setdefault(about, [])
            if word not in in_phrase:
                in_phrase.append(word)

    def drop(self, mention: Mention) -> None:
        """Record that a mention is not built at all."""
        self.ignore(mention.word, about=mention.text)
