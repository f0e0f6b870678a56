"""Robot files, the drive, and other bodies."""

import logging
import math
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import shapely
from scipy.integrate import solve_ivp

import simgen
from simgen import Body, Drive, Robot
from simgen.nav.free_space import INFLATION_ERROR, FreeSpace
from tests.scenes import world
from tests.sim.playing import ID, started, true_pose


@pytest.fixture(scope="module")
def field():
    return world("ground(60, 60)")


def driving(built, drive, start=(30, 30, 0), goal=(1, 1), **options):
    return started(built, start, goal, robot=Robot(drive=drive), actions="continuous", **options)[0]


def test_a_steady_command_drives_the_circle_of_radius_v_over_omega(field):
    env = driving(field, Drive(period=0.5, speed=2, turn_speed=180))
    radius = 2 / math.pi
    for expected in ((30 + radius, 30 + radius, 90), (30, 30 + 2 * radius, 180), (30 - radius, 30 + radius, 270)):
        env.step([1, 1])
        assert true_pose(env) == pytest.approx(expected)


def test_acceleration_reverse_speed_and_latency_by_hand(field):
    env = driving(field, Drive(period=0.1, speed=1, reverse_speed=0.2, acceleration=2, latency=0.25))
    xs = [env.step([1, 0])[4]["position"][0] - 30 for _ in range(10)]
    # Nothing for 0.25 s, then t squared until 1 m/s is reached after 0.5 s.
    assert xs == pytest.approx([0, 0, 0.0025, 0.0225, 0.0625, 0.1225, 0.2025, 0.3, 0.4, 0.5])
    xs = [env.step([-1, 0])[4]["position"][0] for _ in range(12)]
    assert xs[-1] - xs[-2] == pytest.approx(-0.02)
    env.reset(options={"start": (30, 30, 0), "goal": (1, 1)})
    assert [env.step([0, 0])[4]["position"][0] for _ in range(5)] == [30] * 5


@pytest.mark.parametrize("name", ["turtlebot", "jackal"])
def test_a_preset_follows_the_unicycle_equations(field, name):
    drive = replace(simgen.load_robot(name).drive, latency=0.13)
    commands = np.random.default_rng(0).uniform(-1, 1, (8, 2)).repeat(5, axis=0)
    env = driving(field, drive)
    for command in commands:
        env.step(command)

    def rates(time, state):
        late = math.floor((time - drive.latency) / drive.period)
        wish = commands[late] * (drive.speed, drive.turn_speed) if late >= 0 else np.zeros(2)
        most = np.array([drive.acceleration, drive.turn_acceleration])
        heading = math.radians(state[2])
        change = np.clip((wish - state[3:]) * 2000, -most, most)
        return [state[3] * math.cos(heading), state[3] * math.sin(heading), state[4], *change]

    x, y, yaw = solve_ivp(rates, (0, len(commands) * drive.period), [30, 30, 0, 0, 0], max_step=0.001).y[:3, -1]
    pose = true_pose(env)
    assert math.dist(pose[:2], (x, y)) < 0.01 * drive.speed
    assert abs((pose[2] - yaw + 180) % 360 - 180) < 0.2


def test_a_crash_takes_the_speed(divided):
    env = driving(divided, Drive(period=0.1, speed=1, acceleration=1), start=(4, 1, 0), goal=(1, 7))
    while not env.step([1, 0])[4]["collided"]:
        pass
    assert env.step([-1, 0])[4]["position"][0] == pytest.approx(5.77 - 0.005)


def test_a_slow_robot_gets_the_time_to_drive_as_far(divided):
    env = driving(divided, Drive(period=0.1, speed=1.25, turn_speed=300), start=(1, 1, 0), goal=(4, 5))
    assert [env.step([0, 0])[3] for _ in range(1000)] == [False] * 999 + [True]


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
@pytest.mark.parametrize("name", ["turtlebot", "jackal"])
def test_the_oracle_finishes_with_a_preset(varied, name, actions):
    robot = simgen.load_robot(name)
    robot = replace(robot, drive=replace(robot.drive, latency=0.15))
    result = simgen.evaluate("oracle", varied[:3], robot=robot, actions=actions, sensors=())
    assert result.episodes >= 8
    assert result.success == 1
    assert result.spl > 0.9


GATE = """
ground(12, 6)
wall((6, 0), (6, 2.7)); wall((6, 3.3), (6, 6))
episode(start=(1, 3), goal=(11, 3))
episode(start=(1, 1), goal=(5, 5))
episode(start=(0.25, 1), goal=(5, 5))
episode(start=(7, 1), goal=(11, 5))
"""


def test_a_wider_body_gets_only_the_episodes_that_it_can_play(caplog):
    wide = Robot(Body(0.35))
    with caplog.at_level(logging.WARNING):
        envs = gymnasium.make_vec(ID, 32, pack=[gate := world(GATE)], robot=wide)
        info = envs.reset(seed=0)[1]
    assert "2 of 4" in caplog.text
    assert envs.episodes(0) == [1, 3] == sorted(set(info["episode_index"]))
    assert np.isfinite(info["geodesic_distance"]).all()
    with pytest.raises(simgen.InputError, match="It can play 1, 3"):
        envs.reset(options={"episode": 0})
    assert [result.episode for result in simgen.evaluate("oracle", [gate], robot=wide).results] == [1, 3]


def test_episodes_that_are_kept_have_room_to_spare_by_shapely(varied):
    body, dropped = Body(0.3, 0.5), 0
    envs = gymnasium.make_vec(ID, 1, pack=varied, robot=Robot(body))
    for index, built in enumerate(varied):
        space = FreeSpace(replace(built, body=body))
        solids = shapely.union_all([*space.pieces, space.ground.exterior])
        for spare, kept in ((0.05 - INFLATION_ERROR * 0.35, True), (0.06, False)):
            regions = shapely.get_parts(space.ground.difference(solids.buffer(body.radius + spare)))
            for number, episode in enumerate(built.episodes):
                if (number in envs.episodes(index)) == kept:
                    ends = shapely.MultiPoint([episode.start[:2], episode.goal])
                    assert shapely.covers(regions, ends).any() == kept
                    dropped += not kept
    assert dropped > 3


def test_a_low_body_takes_the_short_cut_under_a_table():
    built = world("ground(8, 6)\nplace('table', at=(4, 3))\nepisode(start=(4, 1), goal=(4, 5))")
    lengths = [gymnasium.make(ID, pack=[built], robot=r).reset()[1]["geodesic_distance"] for r in (None, "turtlebot")]
    assert lengths[0] > 4.1
    assert lengths[1] == pytest.approx(4)


def test_worlds_with_nothing_to_play_are_passed_over_or_refused(divided):
    narrow, wide = world(GATE[: GATE.index("episode(start=(1, 1)")]), Robot(Body(0.35))
    envs = gymnasium.make_vec(ID, 8, pack=[narrow, divided], robot=wide)
    envs.set_world_weights([1, 1e-6])
    assert envs.reset(seed=0)[1]["world"].tolist() == [1] * 8
    with pytest.raises(simgen.InputError, match="World 0 has no episode"):
        envs.set_next_levels([0], [0])
    envs.set_world_weights([1, 0])
    with pytest.raises(simgen.InputError, match="None of the worlds"):
        envs.reset()
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros(8, int))


def test_added_worlds_that_were_checked_for_another_body_are_checked_again(divided):
    envs = gymnasium.make_vec(ID, 1, pack=[world("ground(8, 8)", body=Body(0.35))])
    assert envs.episodes(envs.add_worlds([world(GATE)])[0]) == [1, 3]


def test_a_robot_file_sets_the_spaces_and_options_override_it(divided, tmp_path):
    (path := tmp_path / "mine.yaml").write_text("body: {radius: 0.2}\nlidar: {beams: 5, arc: 180, range: 4}\n")
    env, observation, _ = started(divided, (3, 1, 0), (1, 7), robot=path, fov=60, noise={"odometry": 0.1})
    assert observation["lidar"] == pytest.approx([1, 2**0.5, 2.95, 4, 4])
    assert env.observation_space["lidar"] == gymnasium.spaces.Box(0, 4, (5,))
    robot = env.unwrapped.robot
    assert robot.body == Body(0.2)
    assert robot.camera.fov == 60
    assert robot.noise == simgen.Noise(odometry=0.1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("drive: {sped: 1}", "drive.sped: unknown key; the nearest is 'speed'"),
        ("drive: {speed: -1}", "speed must be from"),
        ("drive: {speed: .nan}", "drive.speed"),
        ("lidar: {beams: 2.5}", "lidar.beams"),
        ("body: {radius: 18}", "radius must be 0.02 to 5 m"),
        ("body: {raduis: 0.2}", "nearest is 'radius'"),
        ("camera: {resolution: 64}", "camera.resolution"),
        ("", "expected keys with values"),
    ],
)
def test_a_bad_robot_file_is_refused(tmp_path, text, words):
    (path := tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(simgen.InputError, match=words):
        simgen.load_robot(path)


def test_an_unknown_preset_names_the_known_ones():
    with pytest.raises(simgen.InputError, match="Did you mean 'jackal'"):
        gymnasium.make(ID, robot="jakal")
