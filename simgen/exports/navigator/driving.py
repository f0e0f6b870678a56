"""From a laser scan, odometry and a goal to the policy's inputs, and from its action to velocities."""

import json
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from .memory import Memory, Ways
from .route import Route
from .scans import resampled

# In metres. A goal that moves less than this, as one does when a localiser corrects itself, is the same goal.
_SAME_GOAL = 0.5


class Navigator:
    """Call `step` once every `period` seconds, and hold what it gives until the next.

    `folder` has `policy.onnx` and `policy.json`, and is by default the one that holds this package. `mount` is the
    lidar's (x, y, yaw) on the robot. The robot has `arrived` within `tolerance` metres of the goal.
    """

    def __init__(
        self,
        folder: "str | os.PathLike[str] | None" = None,
        *,
        mount: Sequence[float] = (0.0, 0.0, 0.0),
        tolerance: float = 0.5,
        seed: int = 0,
    ) -> None:
        home = Path(__file__).parent.parent if folder is None else Path(folder)
        self._about = about = json.loads((home / "policy.json").read_text(encoding="utf-8"))
        if about["task"] != "PointNav" or {"rgb", "depth", "semantic"} & set(about["sensors"]):
            raise ValueError("This adapter drives lidar policies to a point. Run this one with onnxruntime yourself.")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(home / "policy.onnx"), options, ["CPUExecutionProvider"])
        self._mount, self._tolerance, self._rng = tuple(mount), tolerance, np.random.default_rng(seed)
        self._drive, self._lidar = about["robot"]["drive"], about["robot"]["lidar"]
        self._angles = about["lidar"]["first_angle"] + about["lidar"]["spacing"] * np.arange(self._lidar["beams"])
        self.period: float = self._drive["period"]
        self.observation: dict[str, Any] = {}
        self._state: dict[str, Any] = {}
        self.reset()

    def reset(self) -> None:
        """Forget where the robot has been. A new goal does this too. Call it if the odometry jumps."""
        self._start: Any = None
        self.arrived = self._stopped = False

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
    ) -> tuple[float, float]:
        """The speed in m/s and the turn in rad/s. `pose` (x, y, yaw) and `goal` (x, y) are in the odometry's frame.

        It gives (0, 0) once it has arrived, and while the scan has no valid beam.
        """
        if len(pose) != 3 or len(goal) != 2 or not np.isfinite([*pose, *goal]).all():
            raise ValueError(f"pose must be (x, y, yaw) and goal (x, y), all finite, not {pose!r} and {goal!r}.")
        if self._start is None or math.dist(goal, self._goal) > _SAME_GOAL:
            self._begin(pose, goal)
        self.arrived = self._stopped or math.dist(pose[:2], goal) <= self._tolerance
        limits = range_min, range_max
        scan = resampled(ranges, angle_min, angle_increment, limits, self._mount, self._angles, self._lidar["range"])
        if self.arrived or scan is None:
            return 0.0, 0.0
        self.observation = self._observe(scan, (*self._local(pose), pose[2] - self._start[2]), self._local(goal))
        given = {name: np.asarray(value, np.float32)[None] for name, value in self.observation.items()}
        outputs = dict(zip(self._about["outputs"], self._session.run(None, given | self._state), strict=True))
        self._state = {name: outputs[f"next_{name}"] for name in self._state}
        return self._velocities({name: value[0] for name, value in outputs.items()})

    def _begin(self, pose: Sequence[float], goal: Sequence[float]) -> None:
        inputs, radius, reach = self._about["inputs"], self._about["robot"]["body"]["radius"], self._lidar["range"]
        self._start, self._last, self._stopped = tuple(pose), (0.0, 0.0, 0.0), False
        self._goal: tuple[float, ...] = tuple(goal)
        self._state = {
            name: np.zeros((1, *inputs[name]["shape"]), np.float32) for name in ("hidden", "cell") if name in inputs
        }
        makers = {
            "memory": lambda: Memory(self._angles, reach),
            "ways": lambda: Ways(self._angles, radius),
            "route": lambda: Route(self._angles, self._about["lidar"]["spacing"], reach, radius, self.period),
        }
        self._senses: dict[str, Any] = {name: make() for name, make in makers.items() if name in inputs}  # type: ignore[no-untyped-call]

    def _local(self, point: Sequence[float]) -> tuple[float, float]:
        """In the frame of the pose from which the robot set out."""
        x, y, yaw = self._start
        dx, dy = point[0] - x, point[1] - y
        return math.cos(yaw) * dx + math.sin(yaw) * dy, math.cos(yaw) * dy - math.sin(yaw) * dx

    def _observe(self, scan: Any, pose: tuple[float, float, float], goal: tuple[float, float]) -> dict[str, Any]:
        x, y, heading = pose
        bearing = math.atan2(goal[1] - y, goal[0] - x) - heading
        known = {
            "goal": (math.dist((x, y), goal), math.cos(bearing), math.sin(bearing)),
            "lidar": scan,
            "odometry": (x, y, math.cos(heading), math.sin(heading)),
            "velocity": self._motion(pose),
            **{name: sense.read(scan, pose, goal) for name, sense in self._senses.items()},
        }
        return {name: known[name] for name in self._about["inputs"] if name in known}

    def _motion(self, pose: tuple[float, float, float]) -> Any:
        """The arc since the last step, as shares of a whole step."""
        (dx, dy, turn), before, self._last = np.subtract(pose, self._last), self._last[2], pose
        turn = math.remainder(turn, math.tau)
        length = (dx * math.cos(before + turn / 2) + dy * math.sin(before + turn / 2)) / np.sinc(turn / math.tau)
        return np.clip(np.divide((length, turn), self._full_speeds) / self.period, -2, 2)

    @property
    def _full_speeds(self) -> tuple[float, float]:
        if self._about["actions"] == "continuous":
            return self._drive["speed"], math.radians(self._drive["turn_speed"])
        return self._about["step"]["metres"] / self.period, math.radians(self._about["step"]["degrees"]) / self.period

    def _velocities(self, outputs: dict[str, Any]) -> tuple[float, float]:
        action, (speed, turn) = outputs["action"], self._full_speeds
        if self._about["actions"] != "continuous":
            if self._about["draws"]:
                action = np.argmax(outputs["logits"] + self._rng.gumbel(size=len(outputs["logits"])))
            self.arrived = self._stopped = bool(action == 3)
            return ((speed, 0.0), (0.0, turn), (0.0, -turn), (0.0, 0.0))[int(action)]
        if self._about["draws"]:
            action = self._rng.normal(outputs["mean"], outputs["spread"]).clip(-1, 1)
        if action[0] < 0 and self._drive["reverse_speed"] is not None:
            speed = self._drive["reverse_speed"]
        return float(action[0] * speed), float(action[1] * turn)
