"""Small files of the kinds that real ones were misread by. Most hold a room whose inside is 7.8 x 5.8 m."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest

import simgen
from simgen.nav.free_space import FreeSpace
from simgen.render.maps import reachable_floor
from tests.maps import command, imported, is_free, refusal

CASES = Path(__file__).parent / "cases"
ROOM = 7.8 * 5.8


def reachable_area(world):
    return reachable_floor(world, FreeSpace(world)).area


def ends(world):
    return np.array([end for episode in world.episodes for end in (episode.start[:2], episode.goal)])


@pytest.mark.parametrize(
    "file",
    [
        "dropped_box/room.world",
        "file_uri_package_root/shop/worlds/shop.world",
        "mesh_floor/hall.world",
        "model_caches/worlds/classic.world",
        "model_caches/worlds/fuel.sdf",
    ],
)
def test_a_room_with_a_crate_of_one_square_metre(file, monkeypatch):
    monkeypatch.setenv("HOME", str(CASES / "model_caches" / "home"))
    world = imported(CASES / file)
    assert reachable_area(world) == pytest.approx(ROOM - 1, abs=0.1)
    assert (np.abs(ends(world)) < (3.9, 2.9)).all()


def test_a_fuel_model_is_found_where_the_resource_path_names_its_cache(monkeypatch):
    cache = CASES / "model_caches/home/.gz/fuel/fuel.gazebosim.org/someone/models"
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", str(cache))
    assert imported(CASES / "model_caches/worlds/fuel.sdf").object_counts["crate"] == 1


def test_a_collada_mesh_with_line_strips_keeps_its_faces():
    world = imported(CASES / "dae_linestrips/room.world")
    assert reachable_area(world) == pytest.approx(ROOM - 4, abs=0.1)
    assert not is_free(world, [0, 0], [0, 2]).any()


def test_one_refusal_names_every_missing_model():
    message = refusal(CASES / "many_missing/room.world")
    assert "'model://desk', 'model://bin', 'model://stool', which are missing" in message


def test_names_give_categories_and_a_wall_is_no_goal():
    world = imported(CASES / "objectnav_names/room.world", sampling=simgen.Sampling(12))
    assert world.object_counts == {"chair": 2, "floor_lamp": 1, "sofa": 1, "wall": 5}
    env = gymnasium.make("simgen/ObjectNav-v0", pack=[world])
    goals = {int(env.reset(options={"world": 0, "episode": number})[0]["goal"]) for number in range(12)}
    assert {simgen.category_name(goal) for goal in goals} <= {"chair", "floor_lamp", "sofa"}
    assert env.reset(options={"world": 0, "goal": "chair"})[0]["goal"] == simgen.category_id("chair")


def test_episodes_stay_in_a_house_whose_door_is_open(capsys):
    assert command("import", CASES / "open_front_door/house.world", "--out", "pack") == 0
    assert "100 episodes, in the space within its outer walls: 45.3 m²" in capsys.readouterr().err
    assert (np.abs(ends(simgen.load_pack("pack")[0])) < (3.9, 3.15)).all()


def test_episodes_stay_in_the_mapped_room():
    world = imported(CASES / "unknown_outside/map.yaml")
    assert reachable_area(world) == pytest.approx(32.3, abs=0.1)
    assert ((ends(world) > (3, 3)) & (ends(world) < (10, 8))).all()


def test_a_glb_with_z_up_is_stood_up():
    assert reachable_area(imported(CASES / "z_up_glb/flat.glb")) == pytest.approx(ROOM - 1, abs=0.1)


def test_the_far_floor_of_a_scan_from_one_place_is_free():
    world = imported(CASES / "single_station_scan/room.ply")
    assert is_free(world, [5, 6, 6.8], [0, 0, 0]).all()


def test_a_sofa_with_one_tall_arm_that_faces_the_right_way_gets_no_warning(capsys):
    assert command("assets", "add", CASES / "curved_sofa_front/chaise_sofa.glb", "--library", "library") == 0
    assert "wrong way" not in capsys.readouterr().err


def test_variations_and_objectnav_stay_in_a_house_whose_door_is_open():
    base = simgen.import_maps(CASES / "open_front_door/house.world", "base", sampling=simgen.Sampling(4))
    (world,) = simgen.generate("two chairs", "furnished", base=base, sampling=simgen.Sampling(20))
    assert (np.abs(ends(world)) < (3.9, 3.15)).all()
    env = gymnasium.make("simgen/ObjectNav-v0", pack=[world])
    starts = [env.reset(options={"world": 0, "episode": number})[1]["position"] for number in range(20)]
    assert (np.abs(starts) < (3.9, 3.15)).all()


@pytest.mark.long
def test_many_scenarios_show_progress_and_the_oracle_finishes_them():
    calls = []
    files = [CASES / "many_scenarios" / name for name in ("rooms.map", "rooms.scen")]
    world = imported(files, progress=lambda *call: calls.append(call[:3]))
    assert [done for task, done, total in calls if task == "Checking episodes"] == list(range(1, 101))
    assert simgen.evaluate("oracle", [world]).success == 1
