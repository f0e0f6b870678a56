"""Numbers and poses in SDF."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Floats
from simgen.formats.companions import shown
from simgen.formats.maps.map_data import MapError
from simgen.formats.maps.sdf_files import ModelFinder

_DEEPEST = 40
_MERGE_COST = 8
"""A merged include counts as this many steps of depth, since the search through them branches."""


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


def is_merged(element: Element) -> bool:
    """Whether it is an <include> whose contents belong to its parent, with no model of their own."""
    return element.tag == "include" and is_true(element.get("merge"))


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
    """The named frames of one world or model, whose own pose in the world is `matrix`. Its file lies in `folder`.

    `models` are its <model> and <include> elements, each with its name.
    """

    def __init__(self, element: Element, matrix: Floats, folder: Path, finder: ModelFinder) -> None:
        self.element, self.matrix, self.folder, self._finder = element, matrix, folder, finder
        self.models: list[tuple[str, Element]] = []
        self._inner: dict[Element, tuple[Element, Path]] = {}
        for child in element:
            uri = (child.findtext("uri") or "").strip()
            model, home = finder.model(uri, folder) if child.tag == "include" else (child, folder)
            if model is not None and model.tag == "model":
                self.models.append(((child.findtext("name") or "").strip() or model.get("name") or "model", child))
                self._inner[child] = model, home
        self._named = {child.get("name"): child for child in element} | dict(self.models)

    def within(self, child: Element, pose: Floats) -> "Scope":
        """The scope of one of its models, at a pose."""
        model, home = self._inner[child]
        return Scope(model, pose, home, self._finder)

    def pose_of(self, element: Element, parent: Floats | None = None, depth: int = 0) -> Floats:
        """In the world. Unless it names another frame, a pose is in its `parent`'s, or else in the scope's."""
        pose, inner = element.find("pose"), self._inner.get(element)
        if pose is None and inner is not None:
            return np.asarray(self.matrix @ own_pose(inner[0]))
        name = (pose is not None and (pose.get("relative_to") or pose.get("frame"))) or element.get("attached_to")
        name = name or (element.findtext("child") if element.tag == "joint" else None)
        matrix = (self._frame(name, depth + 1) if name else self.matrix if parent is None else parent) @ own_pose(
            element
        )
        if inner and (placed := (element.findtext("placement_frame") or "").strip() or inner[0].get("placement_frame")):
            matrix = matrix @ np.linalg.inv(self.within(element, np.eye(4))._frame(placed, depth + 1))
        return np.asarray(matrix)

    def _frame(self, name: str, depth: int) -> Floats:
        if name in ("world", "__model__"):
            return self.matrix
        first, _, rest = (name, "", "") if name in self._named else name.partition("::")
        if first not in self._named and (merged := self._merged_with(name, depth)) is not None:
            return self.within(merged, self.pose_of(merged, depth=depth))._frame(name, depth + 1)
        if (child := self._named.get(first)) is None or depth > _DEEPEST or (rest and child not in self._inner):
            raise MapError(
                f"has a pose relative to {shown(name)}, which is no frame beside it, or depends on itself. "
                "Give the pose in its parent's frame."
            )
        pose = self.pose_of(child, depth=depth)
        return self.within(child, pose)._frame(rest, depth + 1) if rest else pose

    def _merged_with(self, name: str, depth: int) -> Element | None:
        """The merged include that brings the frame of this name."""
        for _, child in self.models:
            if is_merged(child) and depth <= _DEEPEST:
                inner = self.within(child, np.eye(4))
                if name.partition("::")[0] in inner._named or inner._merged_with(name, depth + _MERGE_COST) is not None:
                    return child
        return None
