"""From a laser scan, odometry and a goal to the policy's inputs, and from its action to velocities."""

import cmath
import json
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from .memory import MemoryInput, Pose, WaysInput
from .route import RouteInput
from .scans import Scan, is_clear_to, may_drive

SENSORS = frozenset({"lidar", "memory", "ways", "route", "odometry", "velocity"})
"""The sensors whose readings the adapter can make from a scan and a pose."""

# In metres. A goal that moves less than this, as one does when a localiser corrects itself, is the same goal.
_SAME_GOAL = 0.5
# In metres. A goal further off than this is in another frame than the pose.
_MAX_GOAL_DISTANCE = 10_000.0
# In metres. The pose has jumped if it moved this much further than the robot can drive in `_MISSED_STEPS`.
_JUMP = 1.0
_MISSED_STEPS = 5
# In seconds.
_MAX_SCAN_AGE = 0.5
_STOP_ACTION = 3


class Navigator:
    """An exported policy that drives a robot. Call `step` once every `period` seconds, and hold what it returns.

    It keeps the inputs `memory`, `ways` and `route` itself. Planning runs in Python, so a step that makes a new plan
    through a large building can be slow. Have the robot's base stop when commands stop coming.

    Args:
        folder: Where `policy.onnx` and `policy.json` are. By default the folder that holds this package.
        mount: The lidar's x, y and yaw on the robot.
        tolerance: How near the goal the robot must come, in metres.
        max_speed: The cap on commands in m/s. Speed and turn are slowed alike, so the arc is the policy's. A discrete
            policy gets a longer `period` instead.
        max_turn: The cap on commands in rad/s.
        zero_is_no_return: Whether the lidar gives 0 where nothing is in range. By default only if `range_min` is 0.
        seed: The seed of a stochastic policy's actions.

    Attributes:
        period: The seconds between calls of `step`.
        observation: The policy's last inputs.
        status: Why the last command was given. All but the first two of these give (0, 0).

            - "driving": it is the policy's command, capped.
            - "blocked": only the turn is given, as the policy would drive without valid coverage. Around the direction
              of travel, the scan must cover all of ±30 degrees and three quarters of ±60, with no `-inf` within ±80.
            - "arrived": the goal is within `tolerance`, with no wall or gap narrower than the body between.
            - "invalid scan": half of the beams or more are discarded or `-inf`. With `zero_is_no_return`, also if
              under a fifth are valid and not 0.
            - "stale scan": `scan_age` is over 0.5 s.
            - "invalid output": the network gave a value that is not finite.
            - "gave up": a policy with a stop action stopped away from the goal. It lasts until the next goal.
    """

    def __init__(
        self,
        folder: "str | os.PathLike[str] | None" = None,
        *,
        mount: Sequence[float] = (0.0, 0.0, 0.0),
        tolerance: float = 0.5,
        max_speed: float = 0.5,
        max_turn: float = 1.5,
        zero_is_no_return: "bool | None" = None,
        seed: int = 0,
    ) -> None:
        if len(mount) != 3 or not np.isfinite(mount).all():
            raise ValueError(f"mount must be (x, y, yaw), all finite, not {mount!r}.")
        for name, value in (("max_speed", max_speed), ("max_turn", max_turn)):
            if not value > 0:
                raise ValueError(f"{name} must be more than 0, not {value!r}.")
        if not 0 <= tolerance < math.inf:
            raise ValueError(f"tolerance must be a finite distance in metres, not {tolerance!r}.")
        policy_folder = Path(__file__).parent.parent if folder is None else Path(folder)
        spec = json.loads((policy_folder / "policy.json").read_text(encoding="utf-8"))
        if spec["task"] != "PointNav" or not SENSORS.issuperset(spec["sensors"]):
            raise ValueError(
                f"This adapter drives to a point, with the sensors {', '.join(sorted(SENSORS))}. "
                "Run this policy with onnxruntime yourself."
            )
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(policy_folder / "policy.onnx"), options, ["CPUExecutionProvider"]
        )
        self._spec = spec
        self._mount = tuple(mount)
        self._tolerance = tolerance
        self._max_speed = max_speed
        self._max_turn = max_turn
        self._zero_is_no_return = zero_is_no_return
        self._rng = np.random.default_rng(seed)
        self._drive = spec["robot"]["drive"]
        self._lidar = spec["robot"]["lidar"]
        self._radius = spec["robot"]["body"]["radius"]
        self._angles = spec["lidar"]["first_angle"] + spec["lidar"]["spacing"] * np.arange(self._lidar["beams"])
        self.period: float = self._drive["period"]
        if spec["actions"] != "continuous":
            # A discrete move has a fixed size, so a slower one takes longer.
            move = spec["step"]
            self.period = max(self.period, move["metres"] / max_speed, math.radians(move["degrees"]) / max_turn)
        self.observation: dict[str, Any] = {}
        self._state: dict[str, Any] = {}
        self.reset()

    @property
    def arrived(self) -> bool:
        """Whether the last step found the robot at its goal."""
        return self.status == "arrived"

    def reset(self) -> None:
        """Forget where the robot has been. This also happens when the goal moves by over 0.5 m, or the pose jumps."""
        self._start: Any = None
        self.status = "driving"

    def step(
        self,
        ranges: Sequence[float],
        angle_min: float,
        angle_increment: float,
        pose: Sequence[float],
        goal: Sequence[float],
        *,
        range_min: float = 0.0,
        range_max: float = math.inf,
        scan_age: float = 0.0,
    ) -> tuple[float, float]:
        """Return the speed in m/s and the turn in rad/s, to send as `linear.x` and `angular.z`.

        Args:
            ranges: The scan in metres, with any number of beams in either direction. `inf` or a range past `range_max`
                is no return, and `-inf` is something too close to measure. NaN or a range under `range_min` or 2 cm is
                discarded, and replaced by a valid beam within about 3 degrees. Set beams that hit the robot to NaN.
            angle_min: The first beam's angle. For a lidar that is upside down, negate this and `angle_increment`.
            angle_increment: The angle from each beam to the next.
            pose: The robot's x, y and yaw, in a frame that does not jump, such as `odom`.
            goal: The goal's x and y, in the same frame.
            range_min: The lidar's least range.
            range_max: The lidar's greatest range.
            scan_age: The seconds since the scan was taken.

        Raises:
            ValueError: If the pose or the goal is not finite, the goal is over 10 km away, `range_max` is not above
                `range_min`, or the scan covers less than the policy's lidar.
        """
        self.status = "driving"
        _check_pose_and_goal(pose, goal)
        scan = Scan(
            ranges,
            angle_min,
            angle_increment,
            range_min=range_min,
            range_max=range_max,
            mount=self._mount,
            zero_is_no_return=range_min == 0 if self._zero_is_no_return is None else self._zero_is_no_return,
        )
        scan.require_coverage(self._angles)
        if self._start is None or math.dist(goal, self._goal) > _SAME_GOAL or self._has_jumped(pose):
            self._begin(pose, goal)
        local_pose = (*self._to_start_frame(pose), pose[2] - self._start[2])
        velocity = self._measure_velocity(local_pose)
        if not abs(scan_age) <= _MAX_SCAN_AGE:
            return self._halt("stale scan")
        if not scan.is_usable:
            return self._halt("invalid scan")
        to_goal = complex(goal[0] - pose[0], goal[1] - pose[1]) * cmath.exp(-1j * pose[2])
        if abs(to_goal) <= self._tolerance and is_clear_to(scan, to_goal, self._radius):
            return self._halt("arrived")
        if not self._stopped:
            # The policy has never seen anything inside its own body.
            beams = np.maximum(scan.resample(self._angles, self._lidar["range"]), np.float32(self._radius))
            self.observation = self._observe(beams, local_pose, self._to_start_frame(goal), velocity)
            outputs = self._run_network()
            if not all(np.isfinite(value).all() for value in outputs.values()):
                self.reset()
                return self._halt("invalid output")
            speed, turn = self._choose_command(outputs)
        if self._stopped:
            near = abs(to_goal) < self._spec.get("success_distance", self._tolerance)
            return self._halt("arrived" if near and is_clear_to(scan, to_goal, self._radius) else "gave up")
        return self._limit_command(speed, turn, scan)

    def _halt(self, status: str) -> tuple[float, float]:
        self.status = status
        return 0.0, 0.0

    def _has_jumped(self, pose: Sequence[float]) -> bool:
        max_distance = _JUMP + _MISSED_STEPS * self.period * min(self._max_speed, self._full_speeds[0])
        return math.dist(self._to_start_frame(pose), self._last_pose[:2]) > max_distance

    def _run_network(self) -> dict[str, Any]:
        inputs = {name: np.asarray(value, np.float32)[None] for name, value in self.observation.items()}
        outputs = dict(zip(self._spec["outputs"], self._session.run(None, inputs | self._state), strict=True))
        self._state = {name: outputs[f"next_{name}"] for name in self._state}
        return {name: value[0] for name, value in outputs.items()}

    def _limit_command(self, speed: float, turn: float, scan: Scan) -> tuple[float, float]:
        """Apply the caps to the policy's command, and zero its speed if the scan does not cover that direction."""
        if speed and not may_drive(scan, speed > 0, math.radians(self._lidar["arc"])):
            self.status = "blocked"
            speed = 0.0
        # Both are slowed alike, so that the robot drives the arc which the policy chose.
        slowdown = max(1.0, abs(speed) / self._max_speed, abs(turn) / self._max_turn)
        return (
            float(np.clip(speed / slowdown, -self._max_speed, self._max_speed)),
            float(np.clip(turn / slowdown, -self._max_turn, self._max_turn)),
        )

    def _begin(self, pose: Sequence[float], goal: Sequence[float]) -> None:
        """Start an episode, whose frame is that of this pose."""
        inputs = self._spec["inputs"]
        max_range = self._lidar["range"]
        self._start = tuple(pose)
        self._goal: tuple[float, ...] = tuple(goal)
        self._last_pose = (0.0, 0.0, 0.0)
        self._stopped = False
        self._state = {
            name: np.zeros((1, *inputs[name]["shape"]), np.float32) for name in ("hidden", "cell") if name in inputs
        }
        self._derived_inputs: dict[str, MemoryInput | WaysInput | RouteInput] = {}
        if "memory" in inputs:
            self._derived_inputs["memory"] = MemoryInput(self._angles, max_range)
        if "ways" in inputs:
            self._derived_inputs["ways"] = WaysInput(self._angles, self._radius)
        if "route" in inputs:
            spacing = self._spec["lidar"]["spacing"]
            self._derived_inputs["route"] = RouteInput(
                self._angles, spacing, max_range, self._radius, self._drive["period"]
            )

    def _to_start_frame(self, point: Sequence[float]) -> tuple[float, float]:
        x, y, yaw = self._start
        dx, dy = point[0] - x, point[1] - y
        return math.cos(yaw) * dx + math.sin(yaw) * dy, math.cos(yaw) * dy - math.sin(yaw) * dx

    def _observe(self, scan: Any, pose: Pose, goal: tuple[float, float], velocity: Any) -> dict[str, Any]:
        x, y, heading = pose
        bearing = math.atan2(goal[1] - y, goal[0] - x) - heading
        available = {
            "goal": (math.dist((x, y), goal), math.cos(bearing), math.sin(bearing)),
            "lidar": scan,
            "odometry": (x, y, math.cos(heading), math.sin(heading)),
            "velocity": velocity,
            **{name: source.read(scan, pose, goal) for name, source in self._derived_inputs.items()},
        }
        return {name: available[name] for name in self._spec["inputs"] if name in available}

    def _measure_velocity(self, pose: Pose) -> Any:
        """Record a pose. Return the length and turn of the arc from the previous pose, as fractions of a full step."""
        dx, dy, turn = np.subtract(pose, self._last_pose)
        turn = math.remainder(turn, math.tau)
        chord_heading = self._last_pose[2] + turn / 2
        self._last_pose = pose
        length = (dx * math.cos(chord_heading) + dy * math.sin(chord_heading)) / np.sinc(turn / math.tau)
        return np.clip(np.divide((length, turn), self._full_speeds) / self.period, -2, 2)

    @property
    def _full_speeds(self) -> tuple[float, float]:
        """The m/s and rad/s of the policy's largest actions."""
        if self._spec["actions"] == "continuous":
            return self._drive["speed"], math.radians(self._drive["turn_speed"])
        return self._spec["step"]["metres"] / self.period, math.radians(self._spec["step"]["degrees"]) / self.period

    def _choose_command(self, outputs: dict[str, Any]) -> tuple[float, float]:
        """Choose an action from the network's outputs, and convert it to m/s and rad/s."""
        action = outputs["action"]
        speed, turn = self._full_speeds
        if self._spec["actions"] != "continuous":
            if self._spec["draws"]:
                action = np.argmax(outputs["logits"] + self._rng.gumbel(size=len(outputs["logits"])))
            self._stopped = bool(action == _STOP_ACTION)
            return ((speed, 0.0), (0.0, turn), (0.0, -turn), (0.0, 0.0))[int(action)]
        if self._spec["draws"]:
            action = self._rng.normal(outputs["mean"], outputs["spread"]).clip(-1, 1)
        if action[0] < 0 and self._drive["reverse_speed"] is not None:
            speed = self._drive["reverse_speed"]
        return float(action[0] * speed), float(action[1] * turn)


def _check_pose_and_goal(pose: Sequence[float], goal: Sequence[float]) -> None:
    if len(pose) != 3 or len(goal) != 2 or not np.isfinite([*pose, *goal]).all():
        raise ValueError(f"pose must be (x, y, yaw) and goal (x, y), all finite, not {pose!r} and {goal!r}.")
    if math.dist(pose[:2], goal) > _MAX_GOAL_DISTANCE:
        raise ValueError(f"The goal {goal!r} is over 10 km from the pose {pose!r}. Give both in one frame, in metres.")
