"""Values, poses and frame semantics in SDF. A pose is a matrix (4, 4)."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Floats
from simgen.formats.companions import quote
from simgen.formats.maps.map_data import MapError
from simgen.formats.maps.sdf.resources import SdfResolver

_MAX_DEPTH = 40
_MERGE_DEPTH = 8
"""The depth that a merged include counts for. It is more than 1 because the search through includes branches."""


def child_text(parent: Element, tag: str) -> str:
    """Return the stripped text of a child element, which is empty if there is none."""
    return (parent.findtext(tag) or "").strip()


def read_numbers(parent: Element | None, tag: str, default: tuple[float, ...], counts: tuple[int, ...] = ()) -> Floats:
    """Return the numbers in a child element. There must be as many as in `default`, or one of `counts`."""
    text = "" if parent is None else child_text(parent, tag)
    try:
        values = np.array(text.split() or default, np.float64)
    except ValueError:
        values = np.empty(0)
    if len(values) not in (counts or (len(default),)) or not (np.abs(values) < 1e9).all():
        raise MapError(f"has {quote(text)} in <{tag}>, which takes {len(default)} finite numbers.")
    return values


def is_true(text: str | None) -> bool:
    return (text or "").strip().lower() in ("1", "true")


def is_merged(element: Element) -> bool:
    """Whether an element is an <include> whose contents belong to its parent, with no model of their own."""
    return element.tag == "include" and is_true(element.get("merge"))


def read_pose(element: Element) -> Floats:
    """Return an element's <pose>, in whatever frame that is given in."""
    matrix = np.eye(4)
    pose = element.find("pose")
    if pose is None:
        return matrix
    if pose.get("rotation_format") == "quat_xyzw":
        values = read_numbers(element, "pose", (0, 0, 0, 0, 0, 0, 1))
        if not values[3:].any():
            raise MapError("has a <pose> whose quaternion is zero.")
        rotation = Rotation.from_quat(values[3:])
    else:
        values = read_numbers(element, "pose", (0, 0, 0, 0, 0, 0))
        rotation = Rotation.from_euler("xyz", values[3:], degrees=is_true(pose.get("degrees")))
    matrix[:3, :3] = rotation.as_matrix()
    matrix[:3, 3] = values[:3]
    return matrix


def _reference_frame(element: Element) -> str | None:
    """Return the name of the frame that an element's pose is relative to, if it names one."""
    pose = element.find("pose")
    names = [] if pose is None else [pose.get("relative_to"), pose.get("frame")]
    names.append(element.get("attached_to"))
    if element.tag == "joint":
        names.append(element.findtext("child"))
    return next(filter(None, names), None)


class SdfScope:
    """The named frames of one world or model.

    Attributes:
        element: The <world> or <model>.
        pose: Its pose in the world.
        folder: The folder of its file.
        models: Its <model> and <include> elements, as (name, element) pairs.
    """

    def __init__(self, element: Element, pose: Floats, folder: Path, resolver: SdfResolver) -> None:
        self.element = element
        self.pose = pose
        self.folder = folder
        self.models: list[tuple[str, Element]] = []
        self._resolver = resolver
        self._definitions: dict[Element, tuple[Element, Path]] = {}
        for child in element:
            model: Element | None = child
            model_folder = folder
            if child.tag == "include":
                model, model_folder = resolver.find_model(child_text(child, "uri"), folder)
            if model is not None and model.tag == "model":
                self.models.append((child_text(child, "name") or model.get("name") or "model", child))
                self._definitions[child] = model, model_folder
        self._frames = {child.get("name"): child for child in element} | dict(self.models)

    def enter(self, child: Element, pose: Floats) -> "SdfScope":
        """Return the scope of one of its models, at a pose in the world."""
        model, folder = self._definitions[child]
        return SdfScope(model, pose, folder, self._resolver)

    def world_pose(self, element: Element, parent: Floats | None = None, depth: int = 0) -> Floats:
        """Return an element's pose in the world. Its <pose> is in the frame it names, else `parent`, else the scope."""
        model = self._definitions[element][0] if element in self._definitions else None
        if model is not None and element.find("pose") is None:
            return np.asarray(self.pose @ read_pose(model))
        reference = self.pose if parent is None else parent
        if name := _reference_frame(element):
            reference = self._frame_pose(name, depth + 1)
        pose = reference @ read_pose(element)
        if model is not None:
            placement_frame = child_text(element, "placement_frame") or model.get("placement_frame")
            if placement_frame:
                pose = pose @ np.linalg.inv(self.enter(element, np.eye(4))._frame_pose(placement_frame, depth + 1))
        return np.asarray(pose)

    def _frame_pose(self, name: str, depth: int) -> Floats:
        """Return the pose in the world of a frame, which may be nested as `model::link`."""
        if name in ("world", "__model__"):
            return self.pose
        first, _, rest = (name, "", "") if name in self._frames else name.partition("::")
        if first not in self._frames and (merged := self._merged_include_with(name, depth)) is not None:
            return self.enter(merged, self.world_pose(merged, depth=depth))._frame_pose(name, depth + 1)
        child = self._frames.get(first)
        if child is None or depth > _MAX_DEPTH or (rest and child not in self._definitions):
            raise MapError(
                f"has a pose relative to {quote(name)}, which is no frame beside it, or depends on itself. "
                "Give the pose in its parent's frame."
            )
        pose = self.world_pose(child, depth=depth)
        return self.enter(child, pose)._frame_pose(rest, depth + 1) if rest else pose

    def _merged_include_with(self, name: str, depth: int) -> Element | None:
        """Return the merged include that defines the frame `name`, if any."""
        if depth > _MAX_DEPTH:
            return None
        for _, child in self.models:
            if not is_merged(child):
                continue
            inner = self.enter(child, np.eye(4))
            if name.partition("::")[0] in inner._frames:
                return child
            if inner._merged_include_with(name, depth + _MERGE_DEPTH) is not None:
                return child
        return None
