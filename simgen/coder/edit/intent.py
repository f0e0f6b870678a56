"""What an edit asks for, as the rule coder parses it or as a model states it."""

from dataclasses import dataclass, field
from typing import Literal

from simgen.world.assets import Vec2
from simgen.world.origin import Expectation


@dataclass(frozen=True)
class ObjectChange:
    """A change that is asked of some objects.

    Attributes:
        verb: What is to be done.
        name: The category to add, or what the request calls the objects.
        least: The fewest objects to change.
        most: The most objects to change, or None for no limit.
        pool: The ids of the objects that may be removed, moved or resized for it.
        rooms: The ids of the rooms where the objects may end up. Empty for anywhere.
        relation: The relation that the objects must have after the edit, such as "on" or "wall".
        other: The category that the relation is to, if it needs one.
        at: The position that they must have after the edit, in metres.
        by: The offset by which they must move, in metres.
        turned: The angle by which they must turn, either way, in degrees.
        sizes: For an object's id and an axis, the least and the greatest ratio of its new size to its old one.
            The axis -1 stands for the volume.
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
    """A coder's reading of an edit, against which the edited world is checked.

    Attributes:
        lines: The scene code that makes the edit, if the rule coder wrote it.
        wants: The changes to objects.
        expected: What must hold of the world as a whole, such as its rooms or the time of day.
        builds: Whether the edit builds rooms or walls, so that walls may change and other objects appear.
        spared: The ids of the objects and rooms that the edit says to keep as they are.
        ignored: The words that had no effect.
        notes: The choices that were made where the words left them open.
        unmet: A phrase for each other part of the edit that the coder leaves out.
        is_complete: Whether this covers all that the edit asks for.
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
        """What the user should know of how the edit was read."""
        remarks = list(dict.fromkeys(self.notes))
        if self.ignored:
            remarks.insert(0, f"The offline coder is rule-based. It ignored these words: {', '.join(self.ignored)}.")
        return remarks
