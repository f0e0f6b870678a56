"""Numbers and poses in SDF."""

from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from simgen.formats.companions import shown
from simgen.formats.maps.found import MapError
from simgen.kernel import Floats

_DEEPEST = 100


def numbers(parent: Element | None, tag: str, usual: tuple[float, ...], counts: tuple[int, ...] = ()) -> Floats:
    """The numbers in a child element: as many as are `usual`, or one of `counts`."""
    text = (parent.findtext(tag) if parent is not None else None) or ""
    try:
        values = np.array(text.split() or usual, np.float64)
    except ValueError:
        values = np.empty(0)
    if len(values) not in (counts or (len(usual),)) or not (np.abs(values) < 1e9).all():
        raise MapError(f"has {shown(text.strip())} in <{tag}>, which takes {len(usual)} finite numbers.")
    return values


def is_true(text: str | None) -> bool:
    return (text or "").strip().lower() in ("1", "true")


def own_pose(element: Element) -> Floats:
    """The matrix (4, 4) of an element's <pose>, in whatever frame that is given in."""
    pose, matrix = element.find("pose"), np.eye(4)
    if pose is None:
        return matrix
    if pose.get("rotation_format") == "quat_xyzw":
        values = numbers(element, "pose", (0, 0, 0, 0, 0, 0, 1))
        if not values[3:].any():
            raise MapError("has a <pose> whose quaternion is zero.")
        turn = Rotation.from_quat(values[3:])
    else:
        values = numbers(element, "pose", (0,) * 6)
        turn = Rotation.from_euler("xyz", values[3:], degrees=is_true(pose.get("degrees")))
    matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), values[:3]
    return matrix


class Scope:
    """The named frames of one world or model, whose own pose in the world is `matrix`."""

    def __init__(self, element: Element, matrix: Floats) -> None:
        self.matrix = matrix
        self._named = {child.get("name") or child.findtext("name"): child for child in element}

    def pose_of(self, element: Element, parent: Floats | None = None, depth: int = 0) -> Floats:
        """In the world. Unless it names another frame, a pose is in its `parent`'s, or else in the scope's."""
        pose = element.find("pose")
        name = (pose is not None and (pose.get("relative_to") or pose.get("frame"))) or element.get("attached_to")
        name = name or (element.findtext("child") if element.tag == "joint" else None)
        if name in ("world", "__model__"):
            parent = self.matrix
        elif name:
            if name not in self._named or depth > _DEEPEST:
                raise MapError(
                    f"has a pose relative to {shown(name)}, which is no frame beside it, or depends on itself. "
                    "Give the pose in its parent's frame."
                )
            parent = self.pose_of(self._named[name], depth=depth + 1)
        return np.asarray((self.matrix if parent is None else parent) @ own_pose(element))
