"""What is asked of a coder."""

from dataclasses import dataclass, field
from typing import Literal

from simgen.errors import InputError
from simgen.world.world import World

FURNISH_REQUEST = "furnish it"
"""The request for a base, if none is given."""

RequestKind = Literal["text", "image", "edit"]


@dataclass(frozen=True)
class SceneRequest:
    """A request in words, perhaps with a PNG `image` to follow, or with a `base` world that it is a change to.

    It `has_program` if a job that is being resumed has already written one for it.
    """

    request: str
    image: bytes | None = field(default=None, repr=False)
    base: World | None = None
    has_program: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.request, str) or not (self.request.strip() or self.image):
            raise InputError('The request is empty. Describe a world, such as "a two-bedroom flat".')
        object.__setattr__(self, "request", self.request.strip().encode(errors="replace").decode())

    @property
    def kind(self) -> RequestKind:
        return "edit" if self.base is not None else "text" if self.image is None else "image"
