"""The category of an SDF model, from its name."""

import re

import numpy as np

from simgen.formats.maps.sdf_models import SdfModel
from simgen.scene.assets.catalogue import built_in_catalogue

_PUBLISHER = re.compile(r"^aws_robomaker_[a-z]+_")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Words after the noun that only tell one such thing from another.
_VARIANTS = frozenset(
    re.findall(
        r"\w+",
        """clone copy model static collision new old left right front back north south east west inner outer top bottom
        small medium large big tall short long open closed black white grey gray red green blue yellow brown wood
        wooden metal""",
    )
)
_PREPOSITIONS = frozenset({"at", "behind", "beside", "between", "by", "for", "in", "near", "on", "under", "with"})
_STRUCTURES = {
    "floor": "floor",
    "ground": "floor",
    "ceiling": "ceiling",
    "roof": "ceiling",
    "door": "door",
    "window": "window",
    "column": "pillar",
    **dict.fromkeys(("house", "building", "room", "maze", "arena"), "walls"),
}
_BUILDING_SIDE = 4.0
"""A static model of an unknown kind that is this many metres across in both directions is a building."""


def category_of(model: SdfModel) -> str:
    """The built-in category that the name ends with, so that `ChairA_01` is a chair. Otherwise the name's own words.

    Walls and buildings get categories that are never a goal in ObjectNav.
    """
    words = _words(model.name)
    if words[-1] in _STRUCTURES:
        return _STRUCTURES[words[-1]]
    catalogue = built_in_catalogue()
    for start in range(len(words)):
        noun = "_".join(words[start:])
        # In the catalogue a box is a crate, and in Gazebo it is only a shape.
        if noun != "box" and "wall" not in words[-1] and (category := catalogue.find(noun)) is not None:
            return category
    if _names_a_wall(model.name):
        return "wall" if model.fixed and len(model.solids) <= 1 else "walls"
    # Gazebo's Building Editor makes one model of links called Wall_0, Wall_1 and so on.
    if 2 * sum(map(_names_a_wall, model.links)) > len(model.links) or _is_building(model):
        return "walls"
    return "_".join(words)


def _words(name: str) -> list[str]:
    """The words of a name up to its noun."""
    words = [word.lower() for word in _WORD.findall(_PUBLISHER.sub("", name))]
    # What follows a preposition, and a room's name after a noun, say where the thing is.
    for index, word in enumerate(words[1:], 1):
        if word in _PREPOSITIONS or (words[index + 1 :] == ["room"] and len(words) > 2):
            words = words[:index]
            break
    while len(words) > 1 and (len(words[-1]) == 1 or words[-1] in _VARIANTS):
        words.pop()
    return words or ["model"]


def _names_a_wall(name: str) -> bool:
    return any(re.search(r"^walls?|walls?$", word) and not word.startswith("wallet") for word in _words(name))


def _is_building(model: SdfModel) -> bool:
    shapes = model.shapes()
    if not (model.fixed and shapes):
        return False
    points = np.concatenate(shapes).reshape(-1, 3)
    return bool(np.ptp(points[:, :2], axis=0).min() >= _BUILDING_SIDE)
