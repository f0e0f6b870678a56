import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import simgen
from simgen.apps.cli.main import run
from simgen.core.files.library import BUILT_IN
from simgen.formats.blender_world import render_cycles, save_blend
from simgen.world.assets import Asset, MeshLod, Part, make_mesh
from simgen.world.materials import MATERIALS, Ambience, Finish
from simgen.world.world import Region, Room, SceneObject
from tests.real_blender import in_blender, require_blender

pytestmark = pytest.mark.slow

PACK = simgen.load_pack(BUILT_IN / "assets" / "packs" / "starter")

READ_BACK = """
bpy.ops.wm.open_mainfile(filepath=here + "world.blend")

def described(item):
    points = [item.matrix_world @ vertex.co for vertex in item.data.vertices]
    return {
        "box": [[pick(point[axis] for point in points) for axis in range(3)] for pick in (min, max)],
        "area_facing_up": sum(face.area * face.normal.z for face in item.data.polygons),
        "mesh": item.data.name,
        "materials": [material.name for material in item.data.materials],
        "colour": [round(255 * level) for level in item.data.color_attributes[0].data[0].color_srgb[:3]],
        **{name: item.get(name) for name in ("id", "category")},
    }

result = {"active": bpy.context.scene.name}
for scene in bpy.data.scenes:
    scene.view_layers[0].update()
    result[scene.name] = {item.name: described(item) for item in scene.objects if item.type == "MESH"}
"""


def block(size, colour, material="plain"):
    return Asset((Part("box", size, (0, 0, size[2] / 2), colour, material=material),), 1.0)


def square(x0, y0, x1, y1):
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


@pytest.fixture(scope="module")
def yard():
    """8 by 6 m: a red box, two blue ones in the same place, and a green patch with a hole, under a black one."""
    require_blender()
    blue = block((1, 1, 0.5), "#2040ff")
    objects = (
        SceneObject("red", "crate", block((1, 1, 1), "#ff0000"), (6, 4, 0)),
        SceneObject("blue", "slab", blue, (6, 1, 0), fixed=True),
        SceneObject("twin", "slab", blue, (6, 1, 0), fixed=True),
    )
    regions = (
        Region("lawn", "lawn", square(0, 0, 4, 6), Finish("plain", "#00c000"), (square(1, 4, 2, 5),)),
        Region("path", "path", square(0, 1, 4, 2), Finish("plain", "#000000")),
    )
    return simgen.World(
        (0, 0, 8, 6), objects, PACK[0].origin, regions=regions, ambience=Ambience(12, 0, Finish("plain", "#c0c0c0"))
    )


def picture(world, **options):
    render_cycles(world, "out.png", size=(96, 72), samples=4, threads=1, force=True, **options)
    return np.asarray(Image.open("out.png"), dtype=float)


def middle_of_red(pixels):
    rows, columns = np.nonzero((pixels[..., 0] > 100) & (pixels[..., 0] > 2 * pixels[..., 1:].max(axis=2)))
    return (columns.min() + columns.max() + 1) / 2, (rows.min() + rows.max() + 1) / 2


def test_a_saved_world_has_each_object_in_its_place(yard, tmp_path):
    corners = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0, 0.5, 0), (0, 0, 1)])
    faces = np.array([(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)])
    mesh = make_mesh([MeshLod(corners, faces, np.full((4, 3), (10, 120, 200)))])
    swatches = tuple(Part("sphere", (0.2, 0.2, 0.2), (0, 0, 0.1), "#808080", material=name) for name in MATERIALS)
    more = (
        SceneObject("bench", "bench", block((2, 0.5, 0.4), "#804020", "wood"), (2, 3, 0.1), 90),
        SceneObject("spike", "statue", Asset(block((1, 1, 2), "#ffffff").parts, 1, mesh, (1, 1, 2)), (4, 3, 0)),
        SceneObject("swatches", "sample", Asset(swatches, 1), (1, 3, 0)),
        SceneObject("south", "wall", block((3, 0.1, 2.5), "#eeeeee"), (6.5, 2, 0), fixed=True),
    )
    world = replace(yard, objects=yard.objects + more, rooms=(Room("store", "store", square(5, 2, 8, 6)),))
    save_blend(replace(world, ambience=Ambience(22, 0.3)), "world.blend")
    saved = in_blender(READ_BACK, tmp_path)
    whole = saved[saved["active"]]

    assert {name: (found["id"], found["category"]) for name, found in whole.items() if found["id"]} == {
        item.id: (item.id, item.category) for item in world.objects
    }
    boxes = {
        "red": [(5.5, 3.5, 0), (6.5, 4.5, 1)],
        "twin": [(5.5, 0.5, 0), (6.5, 1.5, 0.5)],
        "bench": [(1.75, 2, 0.1), (2.25, 4, 0.5)],
        "spike": [(3.5, 2.5, 0), (4.5, 3.5, 2)],
        "south": [(5, 1.95, 0), (8, 2.05, 2.5)],
    }
    for name, box in boxes.items():
        np.testing.assert_allclose(whole[name]["box"], box, atol=1e-3, err_msg=name)
    assert whole["blue"]["mesh"] == whole["twin"]["mesh"] != whole["red"]["mesh"]
    assert whole["bench"]["colour"] == [128, 64, 32]
    assert whole["spike"]["colour"] == [10, 120, 200]
    assert whole["swatches"]["materials"] == list(MATERIALS)
    areas = {name: whole[name]["area_facing_up"] for name in ("ground", "lawn", "path", "store (floor)")}
    assert areas == pytest.approx({"ground": 13, "lawn": 19, "path": 4, "store (floor)": 12})
    assert "south" not in saved["top"]
    assert max(found["box"][1][2] for name, found in saved["top"].items() if "south" in name) == pytest.approx(1, 1e-3)
    assert saved["eye"]["store (ceiling)"]["area_facing_up"] == pytest.approx(-12)


def test_from_the_top_each_colour_is_where_the_plan_has_it(yard):
    steps = []
    pixels = picture(yard, view="top", progress=lambda task, done, total, note: steps.append(done))

    def at(x, y):
        # The 8 m fill 96% of the 96 pixels.
        column, row = int(48 + 11.52 * (x - 4)), int(36 - 11.52 * (y - 3))
        return pixels[row - 1 : row + 2, column - 1 : column + 2].mean(axis=(0, 1))

    assert middle_of_red(pixels) == pytest.approx((48 + 11.52 * 2, 36 - 11.52), abs=1)
    # By day, a level surface shows about its own colour: even two in one plane, which Cycles would draw black.
    places = {(6, 1): (32, 64, 255), (3, 3): (0, 192, 0), (1.5, 4.5): (192, 192, 192), (2, 1.5): (0, 0, 0)}
    for place, colour in places.items():
        np.testing.assert_allclose(at(*place), colour, atol=60, err_msg=str(place))
    assert steps == sorted(steps)
    assert {0, 4} < set(steps)


def test_at_eye_level_the_box_is_where_a_pinhole_puts_it_and_fog_and_night_dim_it(yard):
    # The red face, 1 m square, is 5 m ahead. The eye is 1.5 m up, 0.5 m to the right of its middle, and sees 76°.
    options, focal = {"view": "eye", "pose": (0.5, 3.5, 0)}, 48 / math.tan(math.radians(38))
    clear = picture(yard, **options)
    column, row = 48 - focal * 0.5 / 5, 72 * 0.57 + focal * (0.5 / 6 + 1.5 / 5) / 2
    assert middle_of_red(clear) == pytest.approx((column, row), abs=1)

    face = np.s_[int(row) - 2 : int(row) + 3, int(column) - 2 : int(column) + 3]
    foggy, night = (picture(replace(yard, ambience=Ambience(*state)), **options) for state in ((12, 1), (0, 0)))
    assert foggy[face][..., 2].mean() > clear[face][..., 2].mean() + 60
    assert night.mean() < 0.6 * clear.mean()


def test_the_commands_render_save_and_convert_a_pack(capsys):
    require_blender()
    chosen = [str(PACK.path), "--world", "1"]
    assert run(["blender", "render", *chosen, "--out", "new/a.jpg", "--size", "40x24", "--samples", "1"]) == 0
    with Image.open("new/a.jpg") as image:
        assert image.format == "JPEG"
        assert image.size == (40, 24)
    assert run(["blender", "save", *chosen, "--out", "new/a.blend"]) == 0
    capsys.readouterr()
    assert run(["blender", "convert", "new/a.blend", "--out", "new/a.glb", "--json"]) == 0
    glb = Path(json.loads(capsys.readouterr().out)["file"]).read_bytes()
    nodes = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])["nodes"]
    assert {item.id for item in PACK[1].objects} < {node["name"] for node in nodes}
    assert sorted(path.name for path in Path("new").iterdir()) == ["a.blend", "a.glb", "a.jpg"]
