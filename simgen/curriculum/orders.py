"""Orders, by which a teacher asks for worlds, and their descriptions for Studio and for reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simgen.world.origin import ParameterValue


@dataclass(frozen=True)
class Order:
    """A teacher's request for one new world. The methods of `Course` make the usual ones.

    Attributes:
        source: The number of the curriculum's source whose program builds it.
        seed: The world's seed. If that gives no valid world, seven others are tried.
        parameters: Values for the program's parameters.
        edits: Lines of scene code to add to the end of the program.
        parent: For a child, the index of its parent in the archive.
        request: How a child is to differ from its parent, in words. If the coder is a model, it rewrites the parent's
            program to meet this, and `edits` are not used.
        program: Code that a model has written, in place of the source's.
        delay: The rounds after which the world enters training. Meanwhile it is built in the background.

    Example:
        >>> import simgen
        >>> order = simgen.Order(source=0, seed=7, parameters={"clutter": 0.5}, edits=('place("pillar")',))
        >>> order.parent, order.delay
        (None, 0)
    """

    source: int
    seed: int
    parameters: dict[str, ParameterValue] = field(default_factory=dict)
    edits: tuple[str, ...] = ()
    parent: int | None = None
    request: str | None = None
    program: str | None = field(default=None, repr=False)
    delay: int = 0


def source_names(curriculum: Mapping[str, Any]) -> list[str]:
    """The name of each source, by number, from the curriculum as a run stores it."""
    sources = (*curriculum["levels"], *curriculum.get("space", ()))
    return [each.get("name") or each.get("request") or Path(each.get("family") or "map").stem for each in sources]


def describe_reason(order: Order, teacher: str, names: Sequence[str]) -> str:
    """Why a world was ordered: the teacher's own request if it wrote one, and otherwise the rule that it followed."""
    # Teachers import this module.
    from simgen.curriculum.teachers import TEACHERS
    from simgen.curriculum.teachers.lookup import teacher_class

    if order.request:
        return order.request
    if order.parent is not None:
        return "A random change to a world that the teacher chose to breed from."
    name = f'"{names[order.source]}"'
    # A user's teacher is never imported just because a stored run names it.
    if teacher not in TEACHERS:
        return f"Your teacher asked for {name}."
    return teacher_class(teacher).order_reason.format(name=name)


def describe_changes(child: Order, parent: Order) -> list[str]:
    """How a child differs from its parent: the parameters that changed, and the lines of code that are new."""
    changed_parameters = [
        f"{name} = {round(value, 2) if isinstance(value, float) else value}"
        for name, value in child.parameters.items()
        if parent.parameters.get(name) != value
    ]
    return changed_parameters + [line for line in _code_lines(child) if line not in _code_lines(parent)]


def _code_lines(order: Order) -> list[str]:
    return [*(order.program or "").splitlines(), *order.edits]
