"""What a teacher asks the coder for.

Why a world was ordered, and how a child differs from its parent, in words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simgen.world.origin import ParameterValue


@dataclass(frozen=True)
class Order:
    """One new world, from the program of a `source` with a `seed`, `parameters`, and `edits` added to it as lines.

    A child names its `parent` in the archive. A model, if there is one, rewrites the parent's code to meet the
    child's `request`, in place of its edits. `program` is code that a model has written, in place of the source's.
    The world enters training after `delay` more rounds, in which it can be built beside the learner.
    """

    source: int
    seed: int
    parameters: dict[str, ParameterValue] = field(default_factory=dict)
    edits: tuple[str, ...] = ()
    parent: int | None = None
    request: str | None = None
    program: str | None = field(default=None, repr=False)
    delay: int = 0


# What each teacher's rule is, for the orders that carry no request of their own.
_FOUNDERS = {
    "fixed": "This teacher only ever asks for the level {name}.",
    "ladder": "The learner had climbed to the level {name}.",
    "accel": "A fresh random {name}, for later worlds to be edited from.",
    "frontier": "A fresh random {name}, to widen what there is to breed from.",
}
_RANDOM = "A random {name} from the curriculum's space."


def source_names(curriculum: Mapping[str, Any]) -> list[str]:
    """By number, from the curriculum as a run stores it."""
    sources = (*curriculum["levels"], *curriculum.get("space", ()))
    return [each.get("name") or each.get("request") or Path(each.get("family") or "map").stem for each in sources]


def describe_reason(order: Order, teacher: str, names: Sequence[str]) -> str:
    """The teacher's own request if it wrote one, and otherwise the rule that it followed."""
    if order.request:
        return order.request
    if order.parent is not None:
        return "A random change to a world that the teacher chose to breed from."
    name = f'"{names[order.source]}"'
    return f"Your teacher asked for {name}." if ":" in teacher else _FOUNDERS.get(teacher, _RANDOM).format(name=name)


def describe_changes(child: Order, parent: Order) -> list[str]:
    """The parameters that were turned, and the lines of code that are new."""
    turned = {name: value for name, value in child.parameters.items() if parent.parameters.get(name) != value}
    lines = [f"{name} = {round(value, 2) if isinstance(value, float) else value}" for name, value in turned.items()]
    known = (*(parent.program or "").splitlines(), *parent.edits)
    return lines + [line for line in (*(child.program or "").splitlines(), *child.edits) if line not in known]
