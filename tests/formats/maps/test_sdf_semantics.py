"""What Gazebo makes of an SDF world: its floor, gravity, saved state, includes, search paths and names."""

import re
from pathlib import Path

import pytest
import trimesh

from simgen.formats.maps.map_data import MapOptions
from simgen.formats.maps.sdf.world import read_sdf
from simgen.world.navigation import DEFAULT_BODY
from tests.formats.maps.test_sdf import extent, model, room, write
from tests.maps import imported, is_free, refusal


def box(name, size, at, static=True, **more):
    shape = "<box><size>{} {} {}</size></box>".format(*size)
    pose = "<pose>{} {} {} 0 0 0</pose>".format(*at)
    return model(name, shape, pose, **{"more": f"<static>{static}</static>", **more})


def objects(*parts, name="test.world"):
    return {item.id: item for item in read_sdf(Path(write(*parts, name=name)), MapOptions(DEFAULT_BODY)).objects}


def save_model(folder, text, config="<model><sdf version='1.9'>model.sdf</sdf></model>", file="model.sdf"):
    Path(folder).mkdir(parents=True)
    Path(folder, file).write_text(f"<sdf version='1.9'>{text}</sdf>")
    Path(folder, "model.config").write_text(config)


def test_the_pose_of_the_included_ground_plane_is_the_floors_height():
    ground = "<include><uri>model://ground_plane</uri><pose>0 0 -0.4 0 0 0</pose></include>"
    Path("low.world").write_text(
        f"<sdf><world name='w'>{ground}{box('step', (1, 1, 0.3), (0, 0, -0.25))}</world></sdf>"
    )
    (step,) = read_sdf(Path("low.world"), MapOptions(DEFAULT_BODY)).objects
    assert extent(step) == [-0.5, -0.5, 0, 0.5, 0.5, 0.3]


@pytest.mark.slow
def test_neither_a_roof_nor_an_upper_storey_is_the_floor():
    upper = [box("deck", (12, 12, 0.2), (2, 1.5, 2.6))]
    upper += [box(f"rail_{x}", (0.1, 12, 1), (x, 1.5, 3.2)) for x in (-3.9, 7.9)]
    found = objects(*room(), *upper)
    assert found["wall_0"].position[2] == 0
    assert found["deck"].position[2] == 2.5


def walls(side, z=0.0):
    sizes = [(side, 0.1, 2), (side, 0.1, 2), (0.1, side, 2), (0.1, side, 2)]
    centres = [(side / 2, 0), (side / 2, side), (0, side / 2), (side, side / 2)]
    return [box(f"wall_{n}", size, (*at, z + 1)) for n, (size, at) in enumerate(zip(sizes, centres, strict=True))]


@pytest.mark.parametrize("height", [0.3, 1.0])
def test_the_tops_of_obstacles_are_no_floor_although_they_have_more_area_than_the_aisles(height, caplog):
    blocks = [box(f"block_{x}_{y}", (4.2, 4.2, height), (x, y, height / 2)) for x in (3.4, 8.6) for y in (3.4, 8.6)]
    world = imported(write(*walls(12), *blocks))
    assert is_free(world, [3.4, 6], [3.4, 6]).tolist() == [False, True]
    assert f"give `floor={height:g}`" in caplog.text


def test_a_table_with_things_on_it_is_no_floor():
    cans = [box(f"can_{x}_{y}", (0.1, 0.1, 0.1), (x, y, 1.05)) for x in (-1.1, 1.1) for y in (-0.9, 0.9)]
    assert objects(box("table", (2.5, 2, 1), (0, 0, 0.5)), *cans)["table"].asset.size == (2.5, 2, 1)


def test_the_raised_floor_of_a_house_in_a_garden_is_the_floor():
    trees = [box(f"tree_{x}_{y}", (0.4, 0.4, 3), (x, y, 1.5)) for x in (-5, 13) for y in (-5, 13)]
    assert is_free(imported(write(box("slab", (8, 8, 0.1), (4, 4, 0.05)), *walls(8), *trees)), 4, 4)


@pytest.mark.parametrize("faces", ["inwards", "outwards"])
def test_a_closed_mesh_with_furniture_within_it_is_a_room(faces):
    shell = trimesh.creation.box(bounds=[(0, 0, 0), (10, 8, 3)])
    if faces == "inwards":
        shell.invert()
    shell.export("shell.stl")
    world = imported(write(model("hall", "<mesh><uri>shell.stl</uri></mesh>", ""), box("desk", (1, 1, 1), (3, 3, 0.5))))
    assert is_free(world, [3, 6], [3, 3]).tolist() == [False, True]
    assert all(0 < episode.start[0] < 10 and 0 < episode.start[1] < 8 for episode in world.episodes)


def test_a_collada_mesh_may_instance_a_node_many_times_but_not_in_a_loop():
    trimesh.creation.box((0.3, 0.3, 1)).export("post.dae")
    text = Path("post.dae").read_text()
    geometry = re.search(r'<geometry id="([^"]+)"', text)[1]

    def save(part):
        posts = "".join(f"<node><translate>{x} 0 0</translate><instance_node url='#p'/></node>" for x in range(20))
        scenes = f"<library_visual_scenes><visual_scene id='s'>{posts}</visual_scene></library_visual_scenes>"
        tail = f"<library_nodes><node id='p'>{part}</node></library_nodes>{scenes}"
        tail += "<scene><instance_visual_scene url='#s'/></scene>"
        Path("posts.dae").write_text(re.sub(r"(?s)<library_visual_scenes>.*</scene>", tail, text))
        return write(model("posts", "<mesh><uri>posts.dae</uri></mesh>"))

    assert len(imported(save(f"<instance_geometry url='#{geometry}'/>")).objects) == 20
    assert "or a loop of them" in refusal(save("<instance_node url='#p'/>"))


def test_loose_models_fall_onto_what_is_under_them():
    found = objects(
        box("table", (2, 1, 0.7), (0, 0, 0.35)),
        box("upper", (0.2, 0.2, 0.2), (0, 0, 3), static=False),
        box("lower", (0.4, 0.4, 0.4), (0, 0, 2), static=False),
        box("beside", (1, 1, 1), (1.5, 0, 2), static=False),
    )
    heights = {name: item.position[2] for name, item in found.items()}
    assert heights == {"table": 0, "upper": 1.1, "lower": 0.7, "beside": 0}


def test_a_loose_mesh_falls_too():
    trimesh.creation.box((1, 1, 1)).export("crate.stl")
    crate = model("crate", "<mesh><uri>crate.stl</uri></mesh>", "<pose>0 0 4 0 0 0</pose>", more="")
    assert [extent(item) for item in objects(crate).values()] == [[-0.5, -0.5, 0, 0.5, 0.5, 1]]


@pytest.mark.parametrize(
    ("world", "more"),
    [
        ("", {"link": "<gravity>0</gravity>"}),
        ("", {"link": "<kinematic>true</kinematic>"}),
        ("", {"more": "<joint name='j' type='fixed'><parent>world</parent><child>link</child></joint>"}),
        ("<gravity>0 0 0</gravity>", {}),
    ],
    ids=["no gravity", "kinematic", "joint", "weightless world"],
)
def test_a_model_that_something_else_holds_up_stays(world, more):
    assert objects(world, box("sign", (1, 1, 1), (0, 0, 2), static=False, **more))["sign"].position[2] == 1.5


def test_the_static_of_an_include_overrides_the_models():
    save_model("models/crate", box("crate", (1, 1, 1), (0, 0, 0)))
    include = "<include><uri>model://crate</uri><static>false</static><pose>0 0 3 0 0 0</pose></include>"
    crate = objects(include)["crate"]
    assert not crate.fixed
    assert crate.position[2] == 0


def test_a_polyline_inside_another_is_a_hole():
    def square(half):
        points = "".join(f"<point>{half * x} {half * y}</point>" for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
        return f"<polyline>{points}<height>1</height></polyline>"

    world = imported(write(model("pen", square(3) + square(2.8) + square(0.5), "")))
    assert is_free(world, [0, 1.5, 2.9, 3.5], [0, 0, 0, 0]).tolist() == [False, True, False, True]


def test_a_state_of_sdformat_1_12_moves_inserts_and_deletes():
    state = f"""<state>
        <insertions>{model("new")}</insertions>
        <deletions><name>gone</name></deletions>
        <model_state name='moved'><pose>5 1 0.5 0 0 0</pose></model_state>
        <model_state name='new'><link_state name='link'><pose>-5 0 0.5 0 0 0</pose></link_state></model_state>
    </state>"""
    found = objects(model("moved"), model("gone"), state)
    assert {name: item.position for name, item in found.items()} == {"moved": (5, 1, 0), "new": (-5, 0, 0)}


def test_the_frames_of_a_merged_include_belong_to_its_parent():
    save_model("models/base", model("base", pose="", more="<frame name='side'><pose>0 2 0 0 0 0</pose></frame>"))
    include = "<include merge='true'><uri>model://base</uri><pose>1 0 0.5 0 0 0</pose></include>"
    cube = "<box><size>1 1 1</size></box>"
    whole = model("whole", cube, "<pose>10 0 0 0 0 0</pose>", link="<pose relative_to='side'/>", more=include)
    assert extent(objects(whole.replace("name='link'", "name='arm'"))["whole"]) == [10, -0.5, 0, 12, 2.5, 1]


def test_the_models_of_an_include_that_is_merged_into_the_world_are_the_worlds():
    pair = box("chair", (0.5, 0.5, 1), (1, 0, 0.5)) + box("crate", (1, 1, 1), (-1, 0, 3), static=False)
    save_model("models/pair", f"<model name='pair'>{pair}</model>")
    found = objects(
        "<include merge='true'><uri>model://pair</uri><pose>0 4 0 0 0 0</pose></include>",
        model("desk", pose="<pose relative_to='chair'>2 0 0 0 0 0</pose>"),
    )
    positions = {name: item.position for name, item in found.items()}
    assert positions == {"chair": (1, 4, 0), "crate": (-1, 4, 0), "desk": (3, 4, 0)}


@pytest.mark.parametrize(
    "config",
    [
        "<model><sdf version='1.6'>real.sdf</sdf><description>rail & curtain</description></model>",
        "<model><sdf version=1.6>real.sdf</sdf><email><me@example.org></email></model></model>",
        "<model><!-- <sdf version='2.0'>model.sdf</sdf> --><sdf version='1.6'>\n real.sdf\n</sdf></model>",
    ],
)
def test_a_model_config_need_not_be_strict_xml(config):
    save_model("models/curtain", model("curtain", more="<plugin name='rail & hooks &nbsp;'/>"), config, "real.sdf")
    Path("models/curtain/model.sdf").write_text(f"<sdf>{model('stale')}</sdf>")
    assert list(objects("<include><uri>model://curtain</uri></include>")) == ["curtain"]


@pytest.mark.parametrize(
    "uri",
    [
        "file://models/crate/crate.stl",
        "package://shop/models/crate/crate.stl",
        "model://crate/crate.stl",
        "crate.stl",
        "file:///home/someone/crate.stl",
    ],
)
def test_a_mesh_is_found_from_a_world_two_folders_into_its_package(uri):
    save_model("shop/models/crate", model("crate", f"<mesh><uri>{uri}</uri></mesh>"))
    trimesh.creation.box((1, 1, 1)).export("shop/models/crate/crate.stl")
    found = objects("<include><uri>model://crate</uri></include>", name="shop/worlds/small/small.world")
    assert [extent(item) for item in found.values()] == [[-0.5, -0.5, 0, 0.5, 0.5, 1]]


@pytest.mark.parametrize(("version", "width"), [("", 10), ("/tip", 10), ("/2", 2)])
def test_fuels_cache_gives_the_version_that_is_asked_for(monkeypatch, version, width):
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    for number in (2, 10):
        folder = f"home/.ignition/fuel/old.invalid/owner/models/big%20crate/{number}"
        save_model(folder, model("crate", "<mesh><uri>model://big_crate/crate.stl</uri></mesh>"))
        trimesh.creation.box((number, 1, 1)).export(f"{folder}/crate.stl")
    found = objects(f"<include><uri>https://models.invalid/1.0/Owner/models/Big Crate{version}</uri></include>")
    assert [extent(item) for item in found.values()] == [[-width / 2, -0.5, 0, width / 2, 0.5, 1]]


def test_missing_models_and_meshes_are_named_although_a_pose_refers_to_one():
    parts = [f"<include><uri>model://{name}</uri></include>" for name in ("desk", "bin")]
    parts += [model("a", "<mesh><uri>lost.stl</uri></mesh>"), model("b", pose="<pose relative_to='desk'/>")]
    assert "'model://desk', 'model://bin', 'lost.stl', which are missing" in refusal(write(*parts))


@pytest.mark.parametrize(
    ("name", "category"),
    [
        ("aws_robomaker_residential_ChairA_01_001", "chair"),
        ("aws_robomaker_warehouse_Bucket_01_020", "bucket"),
        ("aws_robomaker_warehouse_WallB_01_001", "wall"),
        ("CoffeeTable_01", "coffee_table"),
        ("cafe_table_clone_0", "cafe_table"),
        ("TV_02", "tv"),
        ("chair_red", "chair"),
        ("wall_cabinet_3", "wall_cabinet"),
        ("kitchen_wall_north", "wall"),
        ("wall_segment_2", "wall"),
        ("BedSheet", "bed_sheet"),
        ("turtlebot3_house", "walls"),
        ("unit_cylinder_7", "unit_cylinder"),
        ("unit_box", "unit_box"),
        ("wall_behind_sofa", "wall"),
        ("chair_living_room", "chair"),
        ("007", "model"),
    ],
)
def test_a_models_category_is_what_its_name_says(name, category):
    assert objects(model(name))[name].category == category


def test_a_tall_mesh_with_the_name_of_furniture_is_no_wall():
    trimesh.creation.box((1, 0.6, 2.2)).export("tall.stl")
    tall = model("Wardrobe_01", "<mesh><uri>tall.stl</uri></mesh>", "<pose>0 0 1.1 0 0 0</pose>")
    assert {item.category for item in objects(tall).values()} == {"wardrobe"}


def test_a_building_editors_model_is_walls_whatever_it_is_called():
    assert objects(model("my_lab").replace("name='link'", "name='Wall_0'"))["my_lab"].category == "walls"
