"""Small maps to import, the real ones where they are at hand, and what is blocked in a world."""

import os
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

import simgen
from simgen.apps.cli.main import run
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import ShortestPaths, WorldGeometry

FREE, UNKNOWN, OCCUPIED = 254, 205, 0
HEADER = {"image": "map.pgm", "resolution": 0.1, "origin": [-3.0, 2.0, 0.0], "negate": 0}
HEADER |= {"occupied_thresh": 0.65, "free_thresh": 0.196}
FEW = simgen.Sampling(4, (3, 30))


def real(name):
    folder = Path(os.environ.get("SIMGEN_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not (folder / name).exists():
        pytest.skip(f"the real file {name} is not in {folder}")
    return folder / name


def two_rooms():
    """12 x 7 m in cells of 0.1, rows from the top. A door 1 m wide is near the top, and a patch is unknown."""
    pixels = np.full((70, 120), UNKNOWN, np.uint8)
    pixels[4:66, 4:116] = OCCUPIED
    pixels[5:65, 5:115] = FREE
    pixels[5:65, 60:62] = OCCUPIED
    pixels[12:22, 60:62] = FREE
    pixels[50:65, 100:115] = UNKNOWN
    return pixels


def ros_map(folder=".", pixels=None, **changes):
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    Image.fromarray(two_rooms() if pixels is None else pixels).save(folder / "map.pgm")
    lines = [f"{key}: {value}\n" for key, value in (HEADER | changes).items() if value is not None]
    (folder / "map.yaml").write_text("".join(lines), encoding="utf-8")
    return folder / "map.yaml"


def imported(files, **options):
    return simgen.import_maps(files, "imported", **{"sampling": FEW, "force": True, **options})[0]


def refusal(files, **options):
    """The message, once it is known that nothing was left behind."""
    before = set(Path().iterdir())
    with pytest.raises(simgen.InputError) as caught:
        simgen.import_maps(files, "refused", **{"sampling": FEW, **options})
    assert set(Path().iterdir()) == before
    return str(caught.value)


def is_free(world, x, y):
    floor = FreeSpace(world).floor
    shapely.prepare(floor)
    return shapely.contains_xy(floor, x, y)


def distances(world, episodes):
    nav_data = WorldGeometry(world).nav_data
    return np.array([ShortestPaths(nav_data, episode.goal).distance(*episode.start[:2]) for episode in episodes])


def command(*words):
    return run([str(word) for word in words])
