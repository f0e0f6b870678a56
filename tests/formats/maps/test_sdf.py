import codecs
import math
from pathlib import Path

import numpy as np
import pytest
import trimesh

import simgen
from simgen.world.outlines import to_world
from simgen.world.surfaces import asset_triangles
from tests.maps import imported, is_free, refusal

BOX = "<box><size>2 1 1</size></box>"
GROUND = "<include><uri>model://sun</uri></include><include><uri>model://ground_plane</uri></include>"


def model(name, shape=BOX, pose="<pose>0 0 0.5 0 0 0</pose>", link="", collision="", more="<static>true</static>"):
    solid = f"<collision name='c'>{collision}<geometry>{shape}</geometry></collision>"
    return f"<model name='{name}'>{more}{pose}<link name='link'>{link}{solid}</link></model>"


def write(*parts, name="test.world"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    text = f"<?xml version='1.0'?>\n<sdf version='1.9'><world name='w'>{GROUND}\n{''.join(parts)}\n</world></sdf>\n"
    Path(name).write_text(text)
    return name


def extent(item):
    points = to_world(item, asset_triangles(item.asset).corners).reshape(-1, 3)
    return pytest.approx([*points.min(axis=0), *points.max(axis=0)], abs=0.012)


def test_the_poses_of_model_link_and_collision_are_composed():
    turned = model(
        "crate_1",
        pose=f"<pose>3 4 0 0 0 {math.pi / 2}</pose>",
        link="<pose>1 0 0.25 0 0 0</pose>",
        collision="<pose>0 0.5 0.25 0 0 0</pose>",
    )
    (item,) = imported(write(turned)).objects
    assert (item.id, item.category, item.fixed, item.yaw) == ("crate_1", "crate", True, 90)
    assert extent(item) == [2, 4, 0, 3, 6, 1]


@pytest.mark.parametrize(
    ("shape", "pose", "expected"),
    [
        ("<cylinder><radius>0.5</radius><length>2</length></cylinder>", "", [-0.5, -0.5, 0, 0.5, 0.5, 1]),
        (
            "<cylinder><radius>0.5</radius><length>4</length></cylinder>",
            "<pose degrees='true'>0 0 0.5 0 90 0</pose>",
            [-2, -0.5, 0, 2, 0.5, 1],
        ),
        (BOX, "<pose rotation_format='quat_xyzw'>0 0 0.5 0 0 0.7071068 0.7071068</pose>", [-0.5, -1, 0, 0.5, 1, 1]),
        ("<sphere><radius>0.5</radius></sphere>", "<pose>1 0 0.5 0 0 0</pose>", [0.5, -0.5, 0, 1.5, 0.5, 1]),
        (
            "<ellipsoid><radii>0.5 0.2 0.3</radii></ellipsoid>",
            "<pose>0 0 0.3 0 0 0</pose>",
            [-0.5, -0.2, 0, 0.5, 0.2, 0.6],
        ),
        (
            "<capsule><radius>0.2</radius><length>1</length></capsule>",
            "<pose>0 0 0.7 0 0 0</pose>",
            [-0.2, -0.2, 0, 0.2, 0.2, 1.4],
        ),
        (
            "<polyline><point>0 0</point><point>2 0</point><point>0 1</point><height>0.6</height></polyline>",
            "",
            [0, 0, 0, 2, 1, 0.6],
        ),
        (BOX, "<pose relative_to='shelf'>0 0 0.5 0 0 0</pose>", [4, 1.5, 0, 6, 2.5, 1]),
    ],
)
def test_each_shape_lies_where_the_file_has_it(shape, pose, expected):
    world = imported(write("<frame name='shelf'><pose>5 2 0 0 0 0</pose></frame>", model("thing", shape, pose)))
    assert extent(world.objects[0]) == expected


def test_a_saved_state_moves_its_models_and_adds_none():
    state = "<state><model name='a'><pose>5 1 0.5 0 0 0</pose><scale>1 2 1</scale></model></state>"
    (item,) = imported(write(model("a"), state)).objects
    assert extent(item) == [4, 0, 0, 6, 2, 1]


def test_the_ground_grows_to_cover_the_start_and_the_goal():
    world = imported(write(model("a")), start=(-9, 0, 45), goal=(0, 14))
    assert world.bounds == (-11, -2, 2, 16)
    assert world.episodes[0].start == (-9, 0, 45)
    assert world.episodes[0].length == pytest.approx(math.hypot(9, 14), abs=1e-3)


def test_overlapping_and_floating_models_are_only_warned_of():
    lamp = model("lamp", pose="<pose>4 0 2 0 0 0</pose>", link="<gravity>false</gravity>", more="")
    world = imported(write(model("a"), model("b"), lamp))
    assert {"overlap", "support"} <= {each.check for each in world.report.findings}
    assert not world.report.errors
    assert [item.fixed for item in world.objects] == [True, True, False]
    assert simgen.check(world).ok


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae"])
def test_an_included_model_brings_its_mesh(suffix):
    (folder := Path("sim/models/arch/meshes")).mkdir(parents=True)
    parts = [((100, 100, 1500), (x, 0, 750)) for x in (-1000, 1000)] + [((2100, 100, 100), (0, 0, 1550))]
    boxes = [trimesh.creation.box(size).apply_translation(at) for size, at in parts]
    trimesh.util.concatenate(boxes).export(folder / f"arch.{suffix}")
    mesh = f"<mesh><uri>model://arch/meshes/arch.{suffix}</uri><scale>0.001 0.001 0.001</scale></mesh>"
    folder.with_name("model.config").write_text("<model><sdf version='1.9'>arch.sdf</sdf></model>")
    folder.with_name("arch.sdf").write_text(f"<sdf>{model('arch', mesh, '')}</sdf>")
    include = "<include><uri>model://arch</uri><name>gate</name><pose>2 3 0 0 0 1.5707963</pose></include>"
    write(include, name="sim/worlds/yard.sdf")
    (world,) = simgen.import_maps("sim", "pack", start=(0, 3), goal=(4, 3))
    assert is_free(world, [2, 2, 2, 2.08, 2], [2, 4, 3, 2, 2.08]).tolist() == [0, 0, 1, 1, 1]
    assert world.episodes[0].length == 4
    assert max(item.position[2] + item.asset.size[2] for item in world.objects) == pytest.approx(1.6, abs=0.01)


def test_a_world_saved_on_windows_is_the_same():
    clean = imported(write(model("a")))
    Path("Mon Entrepôt.WORLD").write_bytes(
        codecs.BOM_UTF8 + b"\r\n" + Path("test.world").read_bytes().replace(b"\n", b"\r\n")
    )
    assert imported("Mon Entrepôt.WORLD").hash == clean.hash


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (model("hill", "<heightmap><uri>hill.png</uri></heightmap>"), "<heightmap>, which is not supported"),
        (model("slope", "<plane><normal>1 0 1</normal></plane>", ""), "<plane> in 'slope'"),
        (model("a", "<mesh><uri>lost.stl</uri></mesh>"), "'lost.stl', which is missing"),
        (model("a", "<box><size>1 nan 1</size></box>"), "'1 nan 1' in <size>"),
        (model("a", "<box><size>1 0 1</size></box>"), "not above zero"),
        (model("a", pose="<pose relative_to='a'/>"), "depends on itself"),
        ("<include><uri>https://models.invalid/1.0/o/models/Cafe</uri></include>", "never fetched"),
        ("<population name='p'/>", "<population>"),
        ("<model>" * 200 + "</model>" * 200, "past the limit of 100 deep"),
        ("<model><link></model>", "line 3 is not valid XML"),
    ],
    ids=range(10),
)
def test_what_cannot_be_imported_is_named(part, cause):
    message = refusal(write(part))
    assert "test.world" in message
    assert cause in message


def test_entities_endless_includes_and_cut_files_are_refused():
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    Path("bomb.sdf").write_text(f'<!DOCTYPE sdf [<!ENTITY e0 "ha">{laughs}]><sdf>&e12;</sdf>')
    assert "declares an XML entity" in refusal("bomb.sdf")
    Path("self.sdf").write_text("<sdf><model name='m'><include><uri>self.sdf</uri></include></model></sdf>")
    assert "includes itself" in refusal("self.sdf")
    Path("cut.world").write_text(Path(write(model("a"))).read_text()[:-40])
    assert "cut.world, line 3 is cut short" in refusal("cut.world")
    assert np.ptp(imported(write()).bounds) == 10


def room(z=0.0):
    poses = [(2, 0, 0), (2, 3, 0), (0, 1.5, math.pi / 2), (4, 1.5, math.pi / 2)]
    shape = "<box><size>4 0.1 1</size></box>"
    return [
        model(f"wall_{n}", shape, f"<pose>{x} {y} {z + 0.5} 0 0 {yaw}</pose>") for n, (x, y, yaw) in enumerate(poses)
    ]


@pytest.mark.parametrize(
    ("floor", "z"),
    [
        ("", 0),
        (model("floor", "<box><size>4.5 3.5 0.1</size></box>", "<pose>2 1.5 0 0 0 0</pose>"), 0.05),
        (model("land", "<box><size>100 100 1</size></box>", ""), 0.5),
        (model("ground", "<plane/>", "<pose>0 0 -2 0 0 0</pose>"), -2),
    ],
    ids=["none", "slab", "land", "sunken"],
)
def test_episodes_are_inside_a_closed_room_whatever_its_floor_is(floor, z):
    world = imported(write("<!-- ---- walls ---- -->", floor, *room(z)))
    assert [(item.position[2], item.asset.size[2]) for item in world.objects] == [(0, 1)] * 4
    assert all(0 < each.start[0] < 4 and 0 < each.start[1] < 3 for each in world.episodes)


def test_a_watertight_mesh_is_solid():
    trimesh.creation.box((8, 6, 3)).apply_translation((0, 0, 1.5)).export("block.stl")
    world = imported(write(model("block", "<mesh><uri>block.stl</uri></mesh>", "")))
    assert is_free(world, [0, 3.9, 4.1], [0, 0, 0]).tolist() == [0, 0, 1]


def test_frames_of_included_models_and_saved_links():
    (folder := Path("models/Office Table")).mkdir(parents=True)
    corner = "<frame name='corner'><pose>1 0.5 0 0 0 0</pose></frame><static>true</static>"
    (folder / "new.sdf").write_text(f"<!-- licence -->\n<?xml version='1.0'?><sdf>{model('table', more=corner)}</sdf>")
    (folder / "model.config").write_text(
        "<model><sdf version='1.10'>new.sdf</sdf><sdf version='1.4'>old.sdf</sdf></model>"
    )
    uri = "<uri>https://models.invalid/1.0/owner/models/Office%20Table/2</uri>"
    world = imported(
        write(
            f"<include>{uri}<placement_frame>corner</placement_frame><pose>5 5 0.5 0 0 0</pose></include>",
            model("beside", pose="<pose relative_to='table::corner'>2 0 0 0 0 0</pose>"),
            model("door"),
            "<state><model name='door'><link name='link'><pose>-6 0 0.5 0 0 0</pose></link></model></state>",
        )
    )
    assert [item.position for item in world.objects] == [(4, 4.5, 0), (7, 5, 0), (-6, 0, 0)]
