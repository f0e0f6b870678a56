"""What a teacher asks the coder for."""

from dataclasses import dataclass, field

from simgen.world.parameters import ParameterValue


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
