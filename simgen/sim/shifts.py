"""Where pushed objects are now. A `World` never changes, so sensors lay these over it."""

from typing import NamedTuple

from simgen.kernel import Floats, Ints


class ObjectPoses(NamedTuple):
    """The indices of the `objects` that have left their places, in rising order, and a row of `frames` for each.

    A frame (3, 4) takes a point p of the object's asset to `frame[:, :3] @ p + frame[:, 3]` in the world.
    An engine makes new `ObjectPoses` whenever something moves, so what is derived from one holds while it is the same one.
    """

    objects: Ints
    frames: Floats
