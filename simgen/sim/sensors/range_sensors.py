"""The `lidar` sensor, and the `memory`, `ways` and `route` that are made from it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np
from gymnasium import spaces

from simgen.core.kernel import Floats32, Ints, kernel
from simgen.sim.context import SimContext
from simgen.sim.noise import LIDAR, normal
from simgen.sim.robot import Robot
from simgen.sim.scene_cache import size_of
from simgen.sim.sensors import lidar, memory, route, ways
from simgen.sim.sensors.base import Observations, Sensor
from simgen.sim.sensors.lidar_outline import (
    LidarOutline,
    boundary_lines,
    moved_lines,
    outline_of,
    standing_lines,
    static_outline,
)
from simgen.sim.state import EnvStates, ObjectPoses
from simgen.world.world import World

_SIZES = {"memory": memory.SIZE, "ways": ways.SIZE}


class _Disturbed(NamedTuple):
    """The world of a slot in which things were pushed: the outline of what `still` stands, and of what has `moved`."""

    serial: int
    world: World
    object_poses: ObjectPoses
    still: LidarOutline
    moved: LidarOutline


class RangeSensors(Sensor):
    descriptions: ClassVar[Mapping[str, str]] = {
        "lidar": "Metres, counter-clockwise from lidar.first_angle, lidar.spacing apart. No return is the lidar's range.",
        "memory": "Three grids of 7 x 7 round the robot: near visits, far visits and lidar hits.",
        "ways": "For 24 headings: how far the body could drive, then three measures of how worn that ground is.",
        "route": "Metres ahead and to the left of the points (3, 6, 10, 16, 25, 40) cells along the mapped way, then its length.",
    }

    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        super().__init__(context, names)
        self._lidar = context.robot.lidar
        self._fan = lidar.lidar_beams(self._lidar)
        self._outlines = context.scene_cache.add_buffer(partial(static_outline, height=self._lidar.height))
        self._memory = memory.blank_memory(len(context.states) if "memory" in names else 0)
        self._wear = ways.blank_wear(len(context.states) if "ways" in names else 0)
        radius, period = context.robot.body.radius, context.robot.drive.period
        self._guides = route.blank_guides(len(context.states), radius, period) if "route" in names else None
        self._shares = ways.beam_shares(self._fan.directions)
        self._disturbed: dict[int, _Disturbed] = {}
        if context.options.engine != "fast":
            context.scene_cache.keep_worlds()

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        if name == "route":
            return spaces.Box(-route.MOST, route.MOST, (route.SIZE,), np.float32)
        most, size = (robot.lidar.range, robot.lidar.beams) if name == "lidar" else (1.0, _SIZES[name])
        return spaces.Box(0.0, most, (size,), np.float32)

    @staticmethod
    def state_bytes(name: str, robot: Robot) -> int:
        if name == "lidar":
            return 0
        scan = robot.lidar.beams * np.dtype(np.float32).itemsize
        if name == "route":
            return scan + route.STATE_BYTES
        return scan + size_of(memory.blank_memory(1) if name == "memory" else ways.blank_wear(1))

    def read(self, env_ids: Ints, out: Observations) -> None:
        states, reach, noise = self.context.states, float(self._lidar.range), self.context.robot.noise.lidar
        ranges = out["lidar"] if "lidar" in out else np.empty((len(states), self._lidar.beams), np.float32)
        lidar.scan(self._outlines.items, states, *self._fan, reach, ranges, env_ids)
        if self.context.options.engine != "fast":
            self._scan_disturbed(env_ids, ranges)
        if noise:
            _blur(states, float(noise), np.float32(reach), ranges, env_ids)
        if "memory" in out:
            memory.remember(
                states, *self._memory, self._fan.directions, np.float32(reach), ranges, out["memory"], env_ids
            )
        if "ways" in out:
            radius = np.float32(self.context.robot.body.radius)
            ways.survey(states, *self._wear, self._shares, radius, ranges, out["ways"], env_ids)
        if self._guides is not None:
            route.guide(states, self._guides, self._fan.first, self._fan.spacing, reach, ranges, out["route"], env_ids)

    def _scan_disturbed(self, env_ids: Ints, ranges: Floats32) -> None:
        for index in env_ids.tolist():
            if (object_poses := self.context.object_poses[index]) is None:
                self._disturbed.pop(index, None)
                continue
            now = self._disturbed[index] = self._updated(index, object_poses)
            scans = [
                lidar.scan_one(outline, self.context.states, index, *self._fan, float(self._lidar.range))
                for outline in (now.still, now.moved)
            ]
            ranges[index] = np.minimum(*scans)

    def _updated(self, index: int, object_poses: ObjectPoses) -> _Disturbed:
        slot, height, last = self.context.states[index], self._lidar.height, self._disturbed.get(index)
        last = last if last and last.serial == slot["serial"] else None
        if last and last.object_poses is object_poses:
            return last
        world, pushed = (
            last.world if last else self.context.scene_cache.world_at(slot["cache_index"]),
            object_poses.objects.tolist(),
        )
        if last and last.object_poses.objects.tolist() == pushed:
            still = last.still
        else:
            standing = (item for number, item in enumerate(world.objects) if number not in pushed)
            lines = [line for item in standing for line in standing_lines(world, item, height)]
            still = outline_of(lines + boundary_lines(world, height))
        assets = (world.objects[number].asset for number in pushed)
        pieces = (moved_lines(world, *each, height) for each in zip(assets, object_poses.frames, strict=True))
        moved = outline_of(line for piece in pieces for line in piece)
        return _Disturbed(int(slot["serial"]), world, object_poses, still, moved)


@kernel
def _blur(states: EnvStates, deviation: float, reach: np.float32, ranges: Floats32, env_ids: Ints) -> None:
    """A beam that hit nothing stays at the lidar's range."""
    for index in env_ids:
        for beam in range(ranges.shape[1]):
            error = deviation * normal(states[index], LIDAR)
            if ranges[index, beam] < reach:
                ranges[index, beam] = min(max(ranges[index, beam] + error, 0.0), reach)
