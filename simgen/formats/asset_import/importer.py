"""Adding mesh files to a library of assets."""

import itertools
import logging
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simgen.core.errors import InputError, SimgenError
from simgen.core.kernel import Floats
from simgen.core.parallel.progress import Progress, no_progress
from simgen.formats.asset_import import pose
from simgen.formats.asset_import.lod import build_lod_mesh
from simgen.formats.asset_import.parts import is_stable, make_parts
from simgen.formats.asset_import.pose import AssetOptions
from simgen.formats.meshes.model import MeshError
from simgen.formats.meshes.registry import find_meshes, read_mesh
from simgen.formats.textures import to_hex
from simgen.formats.triangles import triangle_areas
from simgen.scene.assets import mesh_designs
from simgen.scene.assets.catalogue import built_in_catalogue, normalize_name
from simgen.scene.assets.designs import AssetDesign
from simgen.world.assets import Asset, Vec3
from simgen.world.hashing import round_canonical

_DENSITY = 100.0
"""In kg per cubic metre of hull. It suits furniture, which is mostly hollow or upholstered."""
_MAX_NAME_LENGTH = 40
_STEPS = ("reading", "levels of detail", "convex hulls", "standing it up")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AddedAsset:
    """An asset that was made from a mesh file and stored in a library.

    Attributes:
        name: Its name in `place()`.
        size: Its depth, width and height, in metres.
        mass: In kg.
        hulls: The number of convex hulls that it collides with.
        triangles: The number of triangles in each level of detail, finest first.
        fixed: Whether it is held in place. An asset that would fall over is fixed.
        surface: Whether it has a top that things can be placed on.
        up: The file's axis that was taken to point up, such as "y".
        front: The file's axis that it was taken to face.
        source: The mesh file.
        folder: Where the asset is stored.
        warnings: What was left out of the file, and what looks wrong about its size or direction.

    Example:
        >>> import simgen
        >>> with open("wedge.obj", "w") as file:
        ...     print("v 0 0 0", "v 1 0 0", "v 0 1 0", "v 0 0 1", sep="\\n", file=file)
        ...     print("f 1 3 2", "f 1 2 4", "f 1 4 3", "f 2 3 4", sep="\\n", file=file)
        >>> added = simgen.add_asset("wedge.obj")
        >>> added.name, added.up, added.triangles
        ('wedge', 'y', (4,))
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
    """The result of adding a folder of meshes.

    Attributes:
        assets: The assets that were added.
        refused: For each file that was not added, the reason.

    Example:
        >>> import simgen
        >>> from pathlib import Path
        >>> Path("downloads").mkdir()
        >>> Path("downloads/lamp.glb").touch()
        >>> result = simgen.add_assets("downloads")
        >>> [path.name for path in result.refused]
        ['lamp.glb']
    """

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
    """Make a mesh file into an asset that `place(name)` finds.

    At most one of `height`, `unit` and `scale` may be given. With none, one unit of the file is a metre, and the size
    is checked. A mesh under 2 cm or over 30 m (20 m for OBJ, STL and PLY, which have no unit) is refused. There is a
    warning if it is over 1.3 times too high or too low for a built-in asset with a similar name, or has no unit and is
    over 4 m long.

    The asset is moved to stand on its origin and face +x. A seat or a bed that is tall on the wrong side gets a warning
    that names the `front` to use. An asset that falls over in MuJoCo is fixed in place, with a warning. An asset with a
    built-in name replaces the built-in one in every scene, and inherits its synonyms, its mass and how it is placed.

    Args:
        mesh: A GLB, glTF, OBJ, STL, PLY, COLLADA, FBX or .blend file. The last two need Blender.
        name: Its name in `place()`. By default it comes from the file: `loungeSofa.glb` gives `lounge_sofa`.
        height: Its real height, in metres. The other sides keep their proportions.
        unit: The file's unit: "m", "cm", "mm", "in" or "ft".
        scale: The metres in one unit of the file.
        up: The file's axis that points up, such as "y" or "-z". By default "y", or "z" for STL and PLY.
        front: The file's axis that the model faces. By default "z" if y is up, and otherwise "-y".
        mass: In kg. By default 100 kg for each cubic metre of its convex hulls.
        library: The asset goes into `assets/meshes` in this folder. Scenes search the current folder and those in
            `SIMGEN_PATH`.
        force: Whether to replace an added asset of the same name.
        progress: Called with the steps as they are done.

    Returns:
        The asset's name, size and folder, with any warnings.

    Raises:
        InputError: If the file is damaged or has no surface, its size is implausible, or the name is taken.

    Example:
        >>> import simgen
        >>> with open("wedge.obj", "w") as file:
        ...     print("v 0 0 0", "v 1 0 0", "v 0 1 0", "v 0 0 1", sep="\\n", file=file)
        ...     print("f 1 3 2", "f 1 2 4", "f 1 4 3", "f 2 3 4", sep="\\n", file=file)
        >>> simgen.add_asset("wedge.obj", "doorstop", height=0.1).size
        (0.1, 0.1, 0.1)
    """
    path = Path(mesh)
    options = AssetOptions(height=height, unit=unit, scale=scale, up=up, front=front, mass=mass)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Use add_assets for that.")
    name = _names_from_files([path])[0] if name is None else _validate_name(name)
    return _add(path, name, options, Path(library), force=force, progress=progress)


def add_assets(
    folder: str | os.PathLike[str],
    prefix: str | None = None,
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
) -> AddedAssets:
    """Add every mesh in a folder and below it, named after its file. A file that is refused does not stop the rest.

    Args:
        folder: The folder of mesh files.
        prefix: A word to put before each name.
        height: The real height of every mesh, in metres.
        unit: The unit of every file: "m", "cm", "mm", "in" or "ft".
        scale: The metres in one unit of every file.
        up: The axis that points up in every file, as for `add_asset`.
        front: The axis that every model faces, as for `add_asset`.
        mass: The mass of every asset, in kg.
        library: The assets go into `assets/meshes` in this folder.
        force: Whether to replace added assets of the same names.
        progress: Called with the files as they are done.

    Returns:
        The assets that were added, and the reason for each file that was not.

    Raises:
        InputError: If there is no such folder, it holds no meshes, or an option is not valid.

    Example:
        >>> import simgen
        >>> from pathlib import Path
        >>> Path("kit").mkdir()
        >>> with open("kit/wedge.obj", "w") as file:
        ...     print("v 0 0 0", "v 1 0 0", "v 0 1 0", "v 0 0 1", sep="\\n", file=file)
        ...     print("f 1 3 2", "f 1 2 4", "f 1 4 3", "f 2 3 4", sep="\\n", file=file)
        >>> [asset.name for asset in simgen.add_assets("kit", "toy", unit="ft").assets]
        ['toy_wedge']
    """
    options = AssetOptions(height=height, unit=unit, scale=scale, up=up, front=front, mass=mass)
    if not Path(folder).is_dir():
        raise InputError(f"There is no folder {folder}. For one file, use add_asset.")
    mesh_designs.check_library(Path(library))
    paths = find_meshes(Path(folder))
    names = _names_from_files(paths, None if prefix is None else _validate_name(prefix))
    added = []
    refused = {}
    for done, (path, name) in enumerate(zip(paths, names, strict=True)):
        progress("Meshes", done, len(paths), path.name)
        try:
            added.append(_add(path, name, options, Path(library), force=force, progress=no_progress))
        except SimgenError as error:
            refused[path] = str(error)
    progress("Meshes", len(paths), len(paths), "")
    return AddedAssets(tuple(added), refused)


def _add(path: Path, name: str, options: AssetOptions, library: Path, *, force: bool, progress: Progress) -> AddedAsset:
    def begin(step: str) -> None:
        progress(path.name, _STEPS.index(step), len(_STEPS), step)

    output = mesh_designs.asset_output(library, name, force)
    begin("reading")
    try:
        model = read_mesh(path)
        pieces, size = pose.to_asset_frame(model, options)
    except MeshError as error:
        raise InputError(f"{path} {error}") from None

    begin("levels of detail")
    mesh = build_lod_mesh(pieces)
    finest = mesh.levels[0]
    corners = finest.vertices[finest.faces].astype(np.float64)
    similar = _find_similar_built_in(name, path.stem)
    warnings = list(model.warnings)
    warnings += pose.size_warnings(size, model, options, similar)
    warnings += pose.direction_warnings(corners, model, options, similar)

    begin("convex hulls")
    parts, volume = make_parts(finest, size)

    begin("standing it up")
    # An asset that replaces a built-in one inherits how it is placed, so that the families still furnish with it.
    replaced = built_in_catalogue().designs.get(name)
    placement = {} if replaced is None else replaced.model_dump(include=set(mesh_designs.PLACEMENT_FIELDS))
    asset = Asset(parts, options.mass or _estimate_mass(volume, size, replaced), mesh)
    x, y, z = map(round_canonical, asset.size)
    if replaced is not None:
        warnings.append(f"It takes the place of the built-in {name}, in the built-in families too.")
    if size.min() < 0.5 * min(x, y, z):
        warnings.append(f"It is flat, so it is given a thickness of {min(x, y, z):g} m.")
    if not placement.get("fixed") and not is_stable(asset):
        placement["fixed"] = True
        warnings.append("It does not stand by itself, so it is fixed in place. If it is the wrong way up, pass `up=`.")

    colour = to_hex(np.average(finest.colours, axis=0, weights=triangle_areas(corners)))
    mesh_designs.write_design(output, asset, (x, y, z), colour, path.name, placement)
    for warning in warnings:
        _log.warning("%s: %s", name, warning)
    progress(path.name, len(_STEPS), len(_STEPS), "")
    up, front = pose.choose_axes(model, options)
    return AddedAsset(
        name=name,
        size=(x, y, z),
        mass=asset.mass,
        hulls=sum(part.shape == "hull" for part in parts),
        triangles=tuple(len(level.faces) for level in mesh.levels),
        fixed=bool(placement.get("fixed")),
        surface=any(part.surface for part in parts),
        up=up,
        front=front,
        source=path,
        folder=output.path,
        warnings=tuple(warnings),
    )


def _estimate_mass(volume: float, size: Floats, replaced: AssetDesign | None) -> float:
    """Return a mass in kg: from the `replaced` built-in asset if there is one, or else from the hulls' volume."""
    mass = _DENSITY * volume
    if replaced is not None:
        mass = replaced.mass * min(1.0, math.prod(size) / math.prod(replaced.size()))
    return max(0.01, round(mass, 2))


def _validate_name(name: str) -> str:
    """Return `name` as scene code will spell it."""
    if not isinstance(name, str) or not re.fullmatch(
        rf"[a-z][a-z0-9_]{{0,{_MAX_NAME_LENGTH - 1}}}", normalize_name(name)
    ):
        raise InputError(
            f"{name!r} cannot name an asset. Give `name=` a letter from a to z, "
            f"then letters, digits and underscores, {_MAX_NAME_LENGTH} at most."
        )
    return normalize_name(name)


def _split_words(text: str) -> list[str]:
    """Split snake case, camel case or plain text into lower-case words."""
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", text).lower())


def _names_from_files(paths: Sequence[Path], prefix: str | None = None) -> list[str]:
    """Return a different name for each file: `loungeSofa.glb` gives `lounge_sofa`, or else `lounge_sofa_glb`."""
    names: dict[str, None] = {}
    for path in paths:
        # Downloads often come as a folder with a descriptive name and a `scene.gltf` in it.
        stem = path.absolute().parent.name if path.stem.lower() in ("scene", "model", "mesh") else path.stem
        words = _split_words(stem)
        if prefix:
            words.insert(0, prefix)
        if not words or not words[0][0].isalpha():
            words.insert(0, "mesh")
        name = "_".join(words)[: _MAX_NAME_LENGTH - 10].rstrip("_")
        with_suffix = "_".join([name, *_split_words(path.suffix)])
        numbered = (f"{with_suffix}_{number}" for number in itertools.count(2))
        names[next(each for each in itertools.chain([name, with_suffix], numbered) if each not in names)] = None
    return list(names)


def _find_similar_built_in(*texts: str) -> tuple[str, AssetDesign] | None:
    """Return the built-in asset named in the first of `texts` that names any. The longest run of words wins."""
    catalogue = built_in_catalogue()
    for text in texts:
        words = [word.rstrip("0123456789") for word in _split_words(text)]
        for length in range(len(words), 0, -1):
            for start in reversed(range(len(words) - length + 1)):
                run = words[start : start + length]
                category = catalogue.names.get("_".join(run)) or catalogue.names.get("_".join(run[::-1]))
                if category:
                    return category, catalogue.designs[category]
    return None
