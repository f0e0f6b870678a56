"""The files in which a world is handed to `blender_scripts/stage.py`."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np

from simgen.files.writing import write_json
from simgen.formats.blender_things import MATERIAL_NAMES
from simgen.formats.blender_views import BlenderView
from simgen.world.world import World

_Item = TypeVar("_Item")


@contextmanager
def staged_views(world: World, views: Sequence[BlenderView], samples: int) -> Iterator[Path]:
    """A temporary folder that describes some views of a world, and the things that they show."""
    things = _numbered(thing for view in views for members in view.collections.values() for thing in members)
    surfaces = _numbered(thing.surface for thing in things)
    stage = {
        "hash": world.hash,
        "fog": world.ambience.fog,
        "samples": samples,
        "materials": MATERIAL_NAMES,
        "meshes": [surface.name for surface in surfaces],
        "things": [{**vars(thing), "surface": surfaces[thing.surface]} for thing in things],
        "views": [
            {
                **vars(view),
                "camera": view.camera._asdict(),
                "light": view.light._asdict(),
                "collections": {name: [things[thing] for thing in held] for name, held in view.collections.items()},
            }
            for view in views
        ],
    }
    corners, colours, materials = map(np.concatenate, zip(*(surface.skin for surface in surfaces), strict=True))
    ends = np.cumsum([len(surface.skin.corners) for surface in surfaces])
    with tempfile.TemporaryDirectory(prefix="simgen-stage-") as folder:
        write_json(Path(folder) / "stage.json", stage, indent=None)
        np.savez(Path(folder) / "meshes.npz", corners=corners, colours=colours, materials=materials, ends=ends)
        yield Path(folder)


def _numbered(items: Iterable[_Item]) -> dict[_Item, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}
