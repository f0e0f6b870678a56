import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
import yaml

import simgen
from simgen.generation.family import base_map_with_doors
from simgen.nav.free_space import FreeSpace
from simgen.world.outlines import bounding_rectangle
from tests.maps import FREE, OCCUPIED, command, distances, real, ros_map
from tests.presets import small_preset
from tests.scenes import attempt

FEW, TURN, CORNER = simgen.Sampling(4), 0.4, complex(-30, 12)
# In the map's own axes: three rooms over a corridor, each with a door 0.9 m wide.
ROOMS, DOORS = (
    [(0.5, 2.6, 4.5, 7.6), (4.7, 2.6, 10.7, 7.6), (10.9, 2.6, 17.5, 7.6)],
    [(2.45, 2.5), (6.45, 2.5), (15.45, 2.5)],
)


def placed(x, y):
    point = CORNER + complex(x, y) * np.exp(1j * TURN)
    return point.real, point.imag


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    pixels = np.full((80, 180), OCCUPIED, np.uint8)
    for box in [*ROOMS, (0.5, 0.7, 17.5, 2.4), *((x - 0.45, 2.3, x + 0.45, 2.7) for x, _ in DOORS)]:
        x0, y0, x1, y1 = (round(10 * value) for value in box)
        pixels[y0:y1, x0:x1] = FREE
    folder = tmp_path_factory.mktemp("base")
    file = ros_map(folder, pixels[::-1], origin=[CORNER.real, CORNER.imag, TURN])
    return simgen.import_maps(file, folder / "pack", sampling=FEW)


def test_the_rooms_doors_and_direction_of_a_turned_map_are_found(base):
    found = base_map_with_doors(base[0], base.body)
    assert found.frame.yaw == pytest.approx(math.degrees(TURN), abs=0.2)
    rooms = [shapely.transform(room, found.frame.to_map) for room in found.rooms]
    assert len(rooms) == 3
    for x0, y0, x1, y1 in ROOMS:
        true = shapely.Polygon([placed(*corner) for corner in ((x0, y0), (x1, y0), (x1, y1), (x0, y1))])
        assert max(true.intersection(room).area / true.union(room).area for room in rooms) > 0.85
    assert len(found.doors) == 3
    for door in DOORS:
        nearest = min(found.doors, key=lambda each: math.dist(each.centre, placed(*door)))
        assert math.dist(nearest.centre, placed(*door)) < 0.2
        assert nearest.width == pytest.approx(0.9, abs=0.15)


@pytest.mark.slow
def test_variations_keep_the_walls_the_frame_and_the_doorways(base):
    assert command("generate", "--base", base.path, "--count", 6, "--episodes", 4, "--out", "made") == 0
    made, bare = simgen.load_pack("made"), base[0]
    assert len({each.hash for each in made}) == 6
    assert simgen.check(made).ok
    through = [simgen.Episode((*placed(x, 2.1), 0), placed(x, 2.9)) for x, _ in DOORS]
    floor = FreeSpace(bare).floor.buffer(1e-3)
    for each in made:
        assert each.bounds == bare.bounds
        assert each.objects[: len(bare.objects)] == bare.objects
        added = each.objects[len(bare.objects) :]
        assert len(added) > 5
        assert all(floor.covers(shapely.Point(item.position)) for item in added)
        assert distances(each, through) == pytest.approx([0.8] * 3)
    assert simgen.evaluate("oracle", made).success == 1
    assert len(list(Path("made/bases").iterdir())) == 1
    assert "wall_1" not in Path("made/worlds/0000/world.json").read_text()


def test_a_request_sets_the_use_and_the_counts_and_furniture_is_square_to_the_walls(base):
    (made,) = simgen.generate("a flat with a bedroom, a kitchen and exactly 3 barrels", "made", base=base, sampling=FEW)
    assert {"bedroom", "kitchen"} <= set(made.room_counts)
    assert made.object_counts["barrel"] == 3
    assert made.report.checks["request"] == "passed"
    (bed,) = (item for item in made.objects if item.category == "bed")
    assert abs(math.remainder(bed.yaw - math.degrees(TURN), 90)) < 2
    (crates,) = simgen.generate("7 crates", "crates", base=base, sampling=FEW)
    assert [item.category for item in crates.objects[len(base[0].objects) :]] == ["crate"] * 7
    with pytest.raises(simgen.InputError, match="understood nothing"):
        simgen.generate("a sonnet", "none", base=base)


@pytest.mark.slow
def test_a_pack_can_be_built_again_resumed_and_moved(base):
    first = simgen.generate("", "made", base=base, count=2, sampling=FEW)
    again = simgen.build("made/worlds/0000/scene.py", "again", base=base.path, count=2, sampling=FEW, workers=2)
    assert again.info == first.info
    assert simgen.generate("", "made", base=base, count=3, sampling=FEW, resume=True).info[:2] == first.info
    other = simgen.import_maps(ros_map(), "other", sampling=FEW)
    with pytest.raises(simgen.InputError, match="`base=` was"):
        simgen.generate("", "made", base=other, count=4, sampling=FEW, resume=True)
    shutil.move("made", "moved")
    assert simgen.load_pack("moved")[1].hash == again[1].hash
    with pytest.raises(simgen.InputError, match="with `base=`"):
        simgen.edit("moved", "add a plant", "edited")


def test_a_program_gives_coordinates_in_the_maps_frame_and_is_held_to_the_checks(base):
    x, y = (round(value, 2) for value in placed(7, 5))
    made = attempt(
        f"table = place('table', at=({x}, {y}), yaw=10)\nplace('chair', around=table, count=2)", base=base[0]
    ).world
    table, *chairs = made.objects[len(base[0].objects) :]
    assert (table.position, table.yaw) == ((x, y, 0), 10)
    assert made.report.ok
    assert all(
        shapely.Polygon(bounding_rectangle(table)).distance(shapely.Point(chair.position)) < 0.5 for chair in chairs
    )
    blocked = attempt(f"box('crate', size=(0.5, 0.5, 1), at={tuple(map(float, placed(*DOORS[0])))})", base=base[0])
    assert "is blocked by crate_1" in blocked.report.errors[0].message
    in_wall = attempt(f"box('crate', size=(0.5, 0.5, 1), at={tuple(map(float, placed(4.6, 5)))})", base=base[0])
    assert in_wall.report.checks["overlap"] == "failed"
    assert "keeps its own walls" in attempt("room('kitchen')", base=base[0]).report.errors[0].message
    assert "`base=PACK`" in attempt("name_rooms(['office'])").report.errors[0].message


def test_a_model_is_told_of_the_base_and_repairs_its_program(base, server):
    server.script["test"] = [
        "```python\nroom('office')\n```",
        "```python\nname_rooms(['office'])\nplace('desk', count=2)\n```",
    ]
    (made,) = simgen.generate("two desks", "made", base=base, model="openai:test", sampling=FEW)
    assert made.object_counts["desk"] == 2
    assert made.room_counts == {"office": 3}
    asked = json.dumps(server.requests)
    assert "imported from a map" in asked
    assert "keeps its own walls" in asked


def test_only_imports_are_bases_and_none_is_replaced(base, pack):
    with pytest.raises(simgen.InputError, match="which is being read"):
        simgen.generate("", base.path, base=base, force=True)
    with pytest.raises(simgen.InputError, match="which is being read"):
        simgen.build("flat", base.path, base=base, force=True)
    pack = simgen.merge_packs([base, pack], "mixed")
    with pytest.raises(simgen.InputError, match="simgen import"):
        simgen.generate("", "made", base=pack)


def test_a_curriculum_trains_on_a_base(base):
    shutil.copytree(base.path, "study/site")
    levels = [{"base": "site", "set": {"use": ["office", "clutter"], "clutter": [0.2, 0.8]}}]
    Path("study/site.yaml").write_text(yaml.safe_dump({"levels": levels, "worlds": 3, "episodes": 3}))
    simgen.coevolve("study/site.yaml", "run", learner=small_preset(), steps=128, teacher="random")
    archive = simgen.load_pack("run/archive")
    assert len(archive) >= 2
    assert all(each.imported == base[0].objects != each.objects for each in archive)
    assert simgen.coevolve("study/site.yaml", "run", resume=True, steps=192).steps == 192


@pytest.mark.long
def test_willow_garage_is_furnished_and_shared_free_space_is_the_true_one():
    maps = simgen.import_maps(real("ros_maps/willow_garage"), "willow", sampling=FEW)
    made = simgen.generate("", "made", base=maps, count=3, sampling=FEW)
    assert all(len(each.rooms) > 10 and len(each.objects) > len(maps[0].objects) + 60 for each in made)
    alone = replace(made[0], origin=replace(made[0].origin, base=None))
    assert distances(alone, alone.episodes) == pytest.approx([each.length for each in alone.episodes], abs=2e-3)
