"""Adding mesh files to a library of assets."""

import logging
import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simgen.core.errors import InputError, SimgenError
from simgen.core.parallel.progress import Progress, no_progress
from simgen.formats.asset_import import naming, pose
from simgen.formats.asset_import.lod import build_lod_mesh
from simgen.formats.asset_import.options import AssetOptions
from simgen.formats.asset_import.solids import hex_colour, solid_parts, stands
from simgen.formats.meshes.model import MeshError
from simgen.formats.meshes.registry import find_meshes, read_mesh
from simgen.formats.triangles import triangle_areas
from simgen.scene.assets import mesh_designs
from simgen.scene.assets.catalogue import built_in_catalogue
from simgen.world.assets import Asset, Vec3
from simgen.world.hashing import round_canonical

log = logging.getLogger(__name__)

# In kg a cubic metre of hull, which suits furniture: most of it is hollow or stuffed.
_DENSITY = 100.0
_STEPS = ("reading", "levels of detail", "convex hulls", "standing it up")


@dataclass(frozen=True)
class AddedAsset:
    """An asset made from `source` and stored in `folder`. `size` is its depth, width and height in metres.

    `up` and `front` are the file's axes that were taken for those. `triangles` has a count for each level of detail.
    A `fixed` asset is held in place, and a `surface` is a top that things can be put on.
    """

    name: str
    size: Vec3
    mass: float
    hulls: int
    triangles: tuple[int, ...]
    fixed: bool
    surface: bool
    up: str
    front: str
    source: Path
    folder: Path
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class AddedAssets:
    """What became of a folder: the `assets`, and for each file that was `refused`, why."""

    assets: tuple[AddedAsset, ...]
    refused: dict[Path, str]


def add_asset(
    mesh: str | os.PathLike[str],
    name: str | None = None,
    *,
    height: float | None = None,
    unit: str | None = None,
    scale: float | None = None,
    up: str | None = None,
    front: str | None = None,
    mass: float | None = None,
    library: str | os.PathLike[str] = ".",
    force: bool = False,
    progress: Progress = no_progress,
) -> AddedAsset:
    """Make a GLB, glTF, OBJ, STL, PLY, COLLADA, FBX or .blend file into an asset that `place(name)` finds.

    One of `height` (metres), `unit` and `scale` may set its size. `up` and `front` name axes of the file, such as
    "y" or "-z". `library` is the current folder or one in `SIMGEN_PATH`. `force` replaces an asset of that name.
    """
    path, options = Path(mesh), AssetOptions(height, unit, scale, up, front, mass)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Use add_assets for that.")
    name = naming.names_for([path])[0] if name is None else naming.checked(name)
    return _add(path, name, options, Path(library), force, progress)


def add_assets(
    folder: str | os.PathLike[str],
    prefix: str | None = None,
    *,
    library: str | os.PathLike[str] = ".",
    force: bool = False,
    progress: Progress = no_progress,
    **shape: float | str | None,
) -> AddedAssets:
    """Add every mesh in a folder and below it, named after its file. A file that is refused does not stop the rest.

    The other arguments are those of `add_asset`, and apply to each file.
    """
    options = AssetOptions(**shape)  # type: ignore[arg-type]
    if not Path(folder).is_dir():
        raise InputError(f"There is no folder {folder}. For one file, use add_asset.")
    mesh_designs.check_library(Path(library))
    paths, added, refused = find_meshes(Path(folder)), [], {}
    names = naming.names_for(paths, None if prefix is None else naming.checked(prefix))
    for done, (path, name) in enumerate(zip(paths, names, strict=True)):
        progress("Meshes", done, len(paths), path.name)
        try:
            added.append(_add(path, name, options, Path(library), force, no_progress))
        except SimgenError as error:
            refused[path] = str(error)
    progress("Meshes", len(paths), len(paths), "")
    return AddedAssets(tuple(added), refused)


def _add(path: Path, name: str, options: AssetOptions, library: Path, force: bool, progress: Progress) -> AddedAsset:
    output = mesh_designs.asset_output(library, name, force)
    progress(path.name, 0, len(_STEPS), _STEPS[0])
    try:
        model = read_mesh(path)
        pieces, size = pose.posed(model, options)
    except MeshError as error:
        raise InputError(f"{path} {error}") from None
    namesake = naming.namesake(name, path.stem)
    warnings = [*model.warnings, *pose.doubts(size, model, options, namesake)]
    progress(path.name, 1, len(_STEPS), _STEPS[1])
    mesh = build_lod_mesh(pieces)
    progress(path.name, 2, len(_STEPS), _STEPS[2])
    look = mesh.levels[0]
    corners = look.vertices[look.faces].astype(np.float64)
    warnings += pose.wrong_way_round(corners, model, options, namesake)
    parts, volume = solid_parts(look, size)
    progress(path.name, 3, len(_STEPS), _STEPS[3])

    # An asset that takes a built-in one's name takes its habits too, so that the families still furnish with it.
    hidden = built_in_catalogue().designs.get(name)
    habits = {} if hidden is None else hidden.model_dump(include=set(mesh_designs.PLACEMENT_FIELDS))
    mass = _DENSITY * volume if hidden is None else hidden.mass * min(1.0, math.prod(size) / math.prod(hidden.size()))
    asset = Asset(parts, options.mass or max(0.01, round(mass, 2)), mesh)
    x, y, z = map(round_canonical, asset.size)
    if hidden is not None:
        warnings.append(f"It takes the place of the built-in {name}, in the built-in families too.")
    if size.min() < 0.5 * min(x, y, z):
        warnings.append(f"It is flat, so it is given a thickness of {min(x, y, z):g} m.")
    if not habits.get("fixed") and not stands(asset):
        habits["fixed"] = True
        warnings.append("It does not stand by itself, so it is fixed in place. If it is the wrong way up, pass --up.")
    colour = hex_colour(np.average(look.colours, axis=0, weights=triangle_areas(corners)))
    mesh_designs.write_design(output, asset, (x, y, z), colour, path.name, habits)
    for warning in warnings:
        log.warning("%s: %s", name, warning)
    progress(path.name, len(_STEPS), len(_STEPS), "")
    hulls, triangles = sum(part.shape == "hull" for part in parts), tuple(len(level.faces) for level in mesh.levels)
    fixed, surface = bool(habits.get("fixed")), any(part.surface for part in parts)
    up, front = pose.axes(model, options)
    return AddedAsset(
        name, (x, y, z), asset.mass, hulls, triangles, fixed, surface, up, front, path, output.path, tuple(warnings)
    )
