"""Water and pits stop the robot: in the checks, the solver, every engine, the lidar and the ROS map."""

import json
import math
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import shapely
from PIL import Image

import simgen
from simgen.exports.ros import write_ros
from simgen.nav.nav_data import ShortestPaths, WorldGeometry
from simgen.sim.sensors.lidar import boundary_lines, static_outline
from simgen.sim.worlds import LoadedWorld
from simgen.world.materials import Finish
from tests.scenes import all_of, attempt, footprint, land, only_error, world
from tests.sim.playing import ID

RIVER = 'ground(10, 6)\nregion("river", size=(2, 6), corner=(4, 0), material="water")\n'
TRENCH = 'ground(10, 6)\nregion("trench", size=(2, 6), corner=(4, 0), material="soil", colour="#1e140c")\n'
MARKED = 'ground(10, 6)\nregion("dig", size=(2, 6), corner=(4, 0), drivable=False)\n'
BRIDGE = 'region("bridge", size=(3, 1), corner=(3.5, 4.5))\n'
ACROSS = "episode((1, 3), (9, 3))\n"


def flooded(dry):
    """The world with its one region made of water, and its episodes and its report as they were."""
    return replace(dry, regions=(replace(dry.regions[0], finish=Finish("water", "#b9b4aa")),))


@pytest.mark.parametrize(("code", "name"), [(RIVER, "river_1"), (TRENCH, "trench_1"), (MARKED, "dig_1")])
def test_an_episode_across_a_hazard_fails_until_it_is_bridged(code, name):
    finding = only_error(code + ACROSS, "navigation")
    assert finding.objects == (name,)
    assert finding.line == 2
    assert "bridge" in finding.message
    # To the bridge's corner on a tangent, round it, and the same beyond its 2 m.
    slant, radius = math.hypot(3, 1.5), 0.18
    turn = math.atan2(1.5, 3) + math.asin(radius / slant)
    expected = 2 * (math.sqrt(slant**2 - radius**2) + radius * turn) + 2
    assert world(code + BRIDGE + ACROSS).episodes[0].length == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (RIVER + "episode((5, 3), (9, 3))", "is in river_1"),
        (RIVER + BRIDGE + "box('crate', (0.8, 0.8, 0.8), at=(5, 5))", "by crate_1"),
        ("ground(5, 5)\nstyle(ground='water')", "cannot drive on the water"),
        (
            "door(room('a', size=(4, 4)), room('b', size=(4, 4), corner=(4, 0)), at=(4, 2))\n"
            "region('pool', size=(1, 2), corner=(4.1, 1))",
            "door_1 is blocked by pool_1",
        ),
    ],
)
def test_other_faults_with_water_name_their_cause(code, words):
    assert words in only_error(code, "navigation").message


def test_a_far_bank_that_no_episode_needs_is_a_warning():
    trial = attempt(RIVER)
    assert [(finding.severity, finding.objects) for finding in trial.report.findings] == [("warning", ("river_1",))]


@pytest.mark.parametrize("seed", range(3))
def test_the_solver_and_the_episodes_keep_out_of_the_water(seed):
    code = """
        ground(24, 16)
        lake = region("lake", radius=4, at=(6, 8), wobble=0.4)
        path([(15, -1), (17, 8), (14, 17)], width=2, material="water")
        region("bridge", size=(6, 1.4), corner=(14, 7.3))
        east = region("east", size=(14, 16), corner=(10, 0))
        place("bench", along=lake, count=3)
        box("boat", (2, 1, 0.5), within=lake)
        place("barrel", within=east, count=25)
        place("crate", within="ground", count=10)
        place("traffic_cone", near="bench", count=2)
    """
    built = world(code, seed, sampling=simgen.Sampling(10))
    water = land(built, "lake", "path").difference(land(built, "bridge"))
    afloat = [item.id for item in built.objects if water.intersects(footprint(item).buffer(-0.001))]
    assert afloat == ["boat_1"]
    assert max(land(built, "lake").distance(footprint(bench)) for bench in all_of(built, "bench")) < 1
    assert built.report.findings == ()
    nav_data = WorldGeometry(built).nav_data
    for episode in built.episodes:
        assert water.distance(shapely.LineString(ShortestPaths(nav_data, episode.goal).path(*episode.start[:2]))) > 0.17


def test_a_pond_stops_a_robot_that_is_high_enough_to_drive_over_its_rim():
    code = "ground(14, 14)\nplace('pond', at=(7, 7))\nepisode((1, 7), (13, 7))"
    assert world(code, body=simgen.Body(0.3, 1.0, 0.4)).episodes[0].length > 12.5


@pytest.mark.parametrize("engine", ["fast", "mujoco", pytest.param("pybullet", marks=pytest.mark.slow)])
def test_the_bank_stops_the_robot_and_counts_as_a_collision(engine):
    env = gymnasium.make(ID, pack=[world(RIVER + BRIDGE + ACROSS)], engine=engine)
    observation, _ = env.reset(seed=0)
    assert observation["lidar"][0] == pytest.approx(3, abs=1e-3)
    for _ in range(16):
        *_, info = env.step(0)
    assert info["position"][0] == pytest.approx(4 - 0.18, abs=0.002)
    assert info["collided"]


def test_a_planar_lidar_passes_over_water_and_the_other_sees_it_after_a_push_too():
    built = world(RIVER + BRIDGE + ACROSS)
    assert np.isnan(static_outline(LoadedWorld(built, built.body), 0.2).points).all()
    banks = [shapely.LinearRing(line) for line in boundary_lines(built, None)[1:]]
    assert sum(shapely.Polygon(bank).area for bank in banks) == pytest.approx(10)
    assert not any(bank.is_ccw for bank in banks)


def test_the_oracle_takes_the_bridge():
    (result,) = simgen.evaluate("oracle", [world(RIVER + BRIDGE + ACROSS)]).results
    assert result.success
    assert result.collisions == 0
    # Straight across, it would be within 1 m of the goal after 7.25 m.
    assert result.walked > 7.7


def test_sampled_episodes_that_cross_water_get_one_finding_that_says_to_build_again():
    dry = world(RIVER.replace("water", "gravel"), sampling=simgen.Sampling(12))
    dry_land = [shapely.box(0, 0, 3.82, 6), shapely.box(6.18, 0, 10, 6)]
    trips = [shapely.MultiPoint([episode.start[:2], episode.goal]) for episode in dry.episodes]
    crossing = sum(not shapely.covers(dry_land, trip).any() for trip in trips)
    (finding,) = simgen.check(flooded(dry)).reports["world"].errors
    assert finding.message.startswith(f"{crossing} of the 12 stored episodes")
    assert "Build the world again" in finding.message


def test_the_ros_map_has_the_water_and_the_bridge(tmp_path):
    write_ros(world(RIVER + BRIDGE + ACROSS), tmp_path / "map.yaml", cell_size=0.1)
    occupied = np.array(Image.open(tmp_path / "map.pgm"))[::-1][1:-1, 1:-1] == 0
    expected = np.zeros((60, 100), bool)
    expected[:45, 40:60] = expected[55:, 40:60] = True
    assert (occupied == expected).all()


@pytest.mark.parametrize("counts_hazards", [False, True])
def test_a_stored_pack_with_episodes_across_water_opens_fails_verify_and_plays_the_rest(tmp_path, counts_hazards):
    dry = world(RIVER.replace("water", "gravel") + ACROSS + "episode((1, 1), (2, 5))")
    pack = simgen.write_pack([flooded(dry)], tmp_path / "pack")
    if not counts_hazards:
        manifest = json.loads((pack.path / "manifest.json").read_text())
        del manifest["worlds"][0]["hazards"], manifest["checksum"]
        (pack.path / "manifest.json").write_text(json.dumps(manifest))
        pack = simgen.load_pack(pack.path)
    assert len(pack[0].episodes) == 2
    assert [finding.objects for finding in simgen.check(pack).reports["0000"].errors] == [("river_1",)]
    assert [result.episode for result in simgen.evaluate("oracle", pack).results] == [1]
