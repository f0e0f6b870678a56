"""What the robot adapter commands when its inputs are bad, and when the policy asks for something unsafe."""

import json
import math

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import simgen
from simgen.core.files.readers import to_data
from simgen.exports.navigator import Navigator
from simgen.exports.navigator.scans import Scan
from simgen.sim.sensors.lidar import lidar_beams

FORWARDS, BACKWARDS = (1.0, 0.0), (-1.0, 0.0)
LIMITS = {"range_min": 0.1, "range_max": 30.0}
QUARTERS = np.arange(4) * math.pi / 2


class Robot:
    """An adapter round a policy that always takes one `action`, and scans with the beams of its robot."""

    def __init__(self, folder, action, robot="jackal", **options):
        described = simgen.load_robot(robot) if robot else simgen.Robot()
        self.fan = lidar_beams(described.lidar)
        self.bearings = self.fan.first + self.fan.spacing * np.arange(described.lidar.beams)
        constant = helper.make_node("Constant", [], ["action"], value=onnx.numpy_helper.from_array(np.array([action])))
        kind = TensorProto.DOUBLE if robot else TensorProto.INT64
        inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("goal", "lidar")]
        graph = helper.make_graph([constant], "fixed", inputs, [helper.make_tensor_value_info("action", kind, None)])
        onnx.save(
            helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)]), folder / "policy.onnx"
        )
        about = {
            "task": "PointNav",
            "sensors": ["lidar"],
            "actions": "continuous" if robot else "discrete",
            "inputs": {"goal": {}, "lidar": {}},
            "outputs": {"action": ""},
            "draws": False,
            "success_distance": 1.0,
            "step": {"metres": 0.25, "degrees": 15},
            "lidar": {"first_angle": self.fan.first, "spacing": self.fan.spacing},
            "robot": to_data(described),
        }
        (folder / "policy.json").write_text(json.dumps(about))
        self.navigator = Navigator(folder, **options)

    def scan(self, value=3.0, around=0, degrees=180):
        """Ranges of 3 m, but for `value` within so many `degrees` of a bearing."""
        offsets = np.abs((np.degrees(self.bearings) - around + 180) % 360 - 180)
        return np.where(offsets <= degrees, value, 3.0)

    def wall(self, ahead):
        cos = np.cos(self.bearings)
        return np.where(cos > ahead / 3, ahead / np.maximum(cos, 1e-9), 3.0)

    def step(self, ranges, pose=(0, 0, 0), goal=(5, 0), **options):
        return self.navigator.step(ranges, self.fan.first, self.fan.spacing, pose, goal, **{**LIMITS, **options})


@pytest.mark.parametrize("value", [math.nan, 0.0, 0.004, -1.0, -math.inf])
@pytest.mark.parametrize("valid_beams", [0, 1, 300])
def test_it_stops_on_a_scan_that_is_mostly_invalid(tmp_path, value, valid_beams):
    robot = Robot(tmp_path, (1.0, 1.0))
    ranges = np.full(720, value)
    ranges[np.random.default_rng(0).permutation(720)[:valid_beams]] = 3.0
    assert robot.step(ranges) == (0, 0)
    assert robot.step(robot.scan())[0] > 0


@pytest.mark.parametrize("value", [math.nan, 0.0, 0.004])
def test_it_stops_on_one_valid_beam_when_it_is_given_no_limits(tmp_path, value):
    assert Robot(tmp_path, FORWARDS).step([3.0] + [value] * 719, range_min=0, range_max=math.inf) == (0, 0)


@pytest.mark.parametrize("value", [math.inf, 31.0])
def test_no_return_is_open_ground(tmp_path, value):
    assert Robot(tmp_path, FORWARDS).step([value] * 720)[0] > 0


@pytest.mark.parametrize("value", [math.nan, 0.0, 0.05, -math.inf])
@pytest.mark.parametrize(("action", "bearing"), [(FORWARDS, 0), (FORWARDS, 25), (BACKWARDS, 180)])
def test_it_does_not_drive_into_an_invalid_sector_but_does_drive_away_from_one(tmp_path, value, action, bearing):
    robot = Robot(tmp_path, action, "turtlebot")
    assert robot.step(robot.scan(value, bearing, 10))[0] == 0
    assert robot.step(robot.scan(value, bearing + 180, 10))[0] == pytest.approx(0.22 * action[0])


def test_beams_that_are_masked_for_a_post_or_lost_here_and_there_do_not_stop_it(tmp_path):
    robot = Robot(tmp_path, FORWARDS)
    ranges = robot.scan(math.nan, 45, 6)
    ranges[::3] = math.nan
    assert robot.step(ranges)[0] > 0


def test_one_beam_that_is_too_close_stops_it(tmp_path):
    robot = Robot(tmp_path, FORWARDS)
    assert robot.step(robot.scan(-math.inf, 50, 0.2))[0] == 0


@pytest.mark.parametrize("range_min", [0.0, 0.1])
def test_a_reading_under_range_min_never_reaches_the_policy(tmp_path, range_min):
    robot = Robot(tmp_path, FORWARDS)
    robot.step(robot.scan(0.004, 0, 0.2), range_min=range_min)
    assert robot.navigator.observation["lidar"].min() == 3


def test_it_does_not_reverse_into_the_blind_sector_and_may_still_turn(tmp_path):
    robot = Robot(tmp_path, (-1.0, 0.25))
    assert robot.step(robot.scan()) == pytest.approx((0, math.radians(229.2) / 4))
    # A lidar that sees all round does not help a policy which is shown only 270 degrees of it.
    assert robot.navigator.step([3.0] * 360, 0, math.tau / 360, (0, 0, 0), (5, 0))[0] == 0


def test_speed_and_turn_are_capped_along_the_same_arc(tmp_path):
    robot = Robot(tmp_path, (1.0, 0.5))
    assert robot.step(robot.scan()) == pytest.approx((0.5, math.radians(229.2) / 8))
    assert Robot(tmp_path, (0.0, -1.0)).step(robot.scan()) == pytest.approx((0, -1.5))
    assert Robot(tmp_path, FORWARDS, max_speed=math.inf).step(robot.scan()) == (2, 0)


def test_a_capped_discrete_move_keeps_its_length(tmp_path):
    robot = Robot(tmp_path, 0, None)
    speed, _ = robot.step(robot.scan())
    assert speed == 0.5
    assert speed * robot.navigator.period == 0.25


@pytest.mark.parametrize("name", ["jackal", "turtlebot", None])
def test_it_does_not_arrive_through_a_wall(tmp_path, name):
    robot = Robot(tmp_path, FORWARDS if name else 0, name)
    robot.step(robot.wall(0.3), goal=(0.45, 0))
    assert not robot.navigator.arrived
    assert robot.step(robot.wall(0.6), goal=(0.45, 0)) == (0, 0)
    assert robot.navigator.arrived


def test_it_does_not_arrive_through_a_slit_or_where_it_cannot_see(tmp_path):
    robot = Robot(tmp_path, FORWARDS)
    slit = np.where(np.abs(robot.bearings) < 0.2, 3.0, robot.wall(0.3))
    cases = [(slit, (0.45, 0)), (robot.scan(math.nan, 0, 20), (0.45, 0)), (robot.scan(), (-0.45, 0))]
    for ranges, goal in [*cases, (robot.scan(math.nan), (0.45, 0))]:
        robot.step(ranges, goal=goal)
        assert not robot.navigator.arrived
    robot.step(robot.scan(), goal=(-0.2, 0))
    assert robot.navigator.arrived


def test_the_wall_is_found_from_a_turned_pose_and_a_lidar_off_the_centre(tmp_path):
    robot = Robot(tmp_path, FORWARDS, mount=(0.15, 0, 0))
    for wall, arrived in ((0.25, False), (0.35, True)):
        robot.step(robot.wall(wall), pose=(1, 1, math.pi / 2), goal=(1, 1.45))
        assert robot.navigator.arrived == arrived


def test_a_policy_that_stops_away_from_the_goal_has_not_arrived(tmp_path):
    robot = Robot(tmp_path, 3, None)
    for ranges, goal, arrived in [(robot.scan(), 5, False), (robot.wall(0.4), 0.9, False), (robot.scan(), 0.9, True)]:
        robot.navigator.reset()
        assert robot.step(ranges, goal=(goal, 0)) == (0, 0)
        assert robot.navigator.arrived == arrived


@pytest.mark.parametrize("age", [0.6, math.nan])
def test_it_stops_on_a_stale_scan(tmp_path, age):
    robot = Robot(tmp_path, FORWARDS)
    assert robot.step(robot.scan(), scan_age=age) == (0, 0)
    assert robot.navigator.status == "stale scan"


def test_it_stops_when_the_network_gives_no_number(tmp_path):
    robot = Robot(tmp_path, (math.nan, 0.0))
    assert robot.step(robot.scan()) == (0, 0)


def test_a_pose_that_jumps_begins_the_map_again(tmp_path, monkeypatch):
    robot = Robot(tmp_path, FORWARDS)
    begun_at = []
    begin = robot.navigator._begin
    monkeypatch.setattr(robot.navigator, "_begin", lambda pose, goal: (begun_at.append(pose[0]), begin(pose, goal)))
    for x in (0, 0.05, 0.5, 3):
        robot.step(robot.scan(), pose=(x, 0, 0))
    assert begun_at == [0, 3]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"pose": (0, math.nan, 0)}, "all finite"),
        ({"goal": (5e5, 4e6)}, "one frame"),
        ({"range_max": 0.0}, "under range_max"),
        ({"range_min": math.nan}, "under range_max"),
    ],
)
def test_inputs_that_make_no_sense_are_refused(tmp_path, arguments, words):
    robot = Robot(tmp_path, FORWARDS)
    with pytest.raises(ValueError, match=words):
        robot.step(robot.scan(), **arguments)


@pytest.mark.parametrize("options", [{"max_speed": math.nan}, {"tolerance": math.inf}, {"mount": (0, 0)}], ids=str)
def test_settings_that_make_no_sense_are_refused(tmp_path, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Robot(tmp_path, FORWARDS, **options)


def test_a_lidar_that_gives_0_for_no_return_drives_into_the_open_but_not_into_what_is_close(tmp_path):
    robot = Robot(tmp_path, FORWARDS, "turtlebot", zero_is_no_return=True)
    assert robot.step(robot.scan(0.0, 0, 100))[0] > 0
    assert robot.step(np.minimum(robot.scan(0.0, 0, 20), robot.scan(0.11, 0, 30)))[0] == 0


def test_odd_ranges_mean_what_they_do_in_ros():
    def resampled(ranges):
        return Scan(ranges, 0, math.tau / 360, range_min=0.12, range_max=3.5).resample(QUARTERS, 3.5)

    ranges = np.full(360, 2.0)
    ranges[[0, 90, 180]] = np.inf, -np.inf, np.nan
    ranges[260:281] = 0
    assert resampled(ranges) == pytest.approx([3.5, 0.12, 2, 3.5])
    ranges[[259, 281]] = 0.13
    ranges[179:182] = 0.05
    assert resampled(ranges)[2:] == pytest.approx([2, 0.13])


def test_a_scan_is_seen_from_the_robots_centre_and_must_cover_the_policys_beams():
    ring = np.full(720, 2.0)
    found = Scan(ring, 0, math.tau / 720, mount=(0.5, 0, 1)).resample(QUARTERS, 9)
    assert found == pytest.approx([2.5, math.sqrt(3.75), 1.5, math.sqrt(3.75)], abs=0.01)
    for increment, cause in ((1, "radians"), (math.pi / 720, "covers less")):
        with pytest.raises(ValueError, match=cause):
            Scan(ring, 0, increment).require_coverage(QUARTERS)
