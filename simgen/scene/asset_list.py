"""What the catalogue holds, for people to read."""

import os
from dataclasses import dataclass
from pathlib import Path

from simgen.errors import InputError
from simgen.scene.catalogue import built_in_catalogue, load_catalogue
from simgen.scene.mesh_designs import MeshDesign
from simgen.world.assets import Vec3


@dataclass(frozen=True)
class AssetInfo:
    """An asset that `place` knows: its usual depth, width and height in metres, and its mass in kg.

    `origin` is "built-in", "design" for one of the user's YAML designs, or "mesh".
    """

    name: str
    size: Vec3
    mass: float
    synonyms: tuple[str, ...]
    origin: str


def list_assets(library: str | os.PathLike[str] | None = None) -> list[AssetInfo]:
    """The built-in assets and the user's, by name. `library` is a folder to look in before the usual ones."""
    if library is not None and not Path(library).is_dir():
        raise InputError(f"There is no folder {library}. Give the one that `simgen assets add --library` was given.")
    built_in, found = built_in_catalogue().designs, []
    for name, design in sorted(load_catalogue(*([] if library is None else [Path(library)])).designs.items()):
        origin = "mesh" if isinstance(design, MeshDesign) else "built-in" if design is built_in.get(name) else "design"
        found.append(AssetInfo(name, design.size(), design.mass, design.synonyms, origin))
    return found
