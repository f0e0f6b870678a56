"""What a change asks for, as the rules read it or as a model states it."""

from dataclasses import dataclass, field
from typing import Literal

from simgen.world.assets import Vec2
from simgen.world.origin import Expectation


@dataclass(frozen=True)
class ObjectChange:
    """From `least` to `most` objects are added that are a `name`, or removed, moved or resized of those in `pool`.

    They end in one of `rooms`, `at` a point, moved `by` so much or `turned`, and in a `relation` to an `other`
    category. `sizes` are the least and the most for each side, as shares of what it was.
    """

    verb: Literal["add", "remove", "move", "resize"]
    name: str
    least: int
    most: int | None
    pool: frozenset[str] = frozenset()
    rooms: tuple[str, ...] = ()
    relation: str | None = None
    other: str | None = None
    at: Vec2 | None = None
    by: Vec2 | None = None
    turned: float | None = None
    sizes: dict[str, dict[int, Vec2]] = field(default_factory=dict)


@dataclass
class EditIntent:
    """The `lines` of scene code that make a change, and what must then hold: the `wants`, and `expected` of the world.

    `ignored` are the words that had no effect, and `notes` tell of choices that the words left open.
    `spared` are the ids of the objects and rooms that it says to keep as they are. `unmet` has a phrase for each
    other part of the change that the coder leaves out. Unless it `is_complete`, the change may ask for more than this.
    """

    lines: list[str] = field(default_factory=list)
    wants: list[ObjectChange] = field(default_factory=list)
    expected: Expectation = field(default_factory=Expectation)
    builds: bool = False
    spared: set[str] = field(default_factory=set)
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    is_complete: bool = True

    @property
    def remarks(self) -> list[str]:
        """What the user should know of how the change was read."""
        ignored = f"The offline coder is rule-based. It ignored these words: {', '.join(self.ignored)}."
        return [ignored] * bool(self.ignored) + list(dict.fromkeys(self.notes))
