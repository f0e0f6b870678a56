"""`render_mode="rgb_array"`: each slot on the map of its world, and beside it what its camera sees."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.error import ResetNeeded

from simgen.core.errors import InputError, unknown
from simgen.core.kernel import Bytes
from simgen.sim.registry import CAMERA_SENSORS
from simgen.sim.simulator import Simulator
from simgen.world.world import World

if TYPE_CHECKING:
    from simgen.render.maps import MapRenderer
    from simgen.sim.sensors.cameras import VideoCamera

METADATA = {"render_modes": ["rgb_array"], "render_fps": 10}


def checked_render_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, "rgb_array"):
        raise InputError(unknown("render_mode", render_mode, ["rgb_array"]))
    return render_mode


class _Backdrop:
    """What is drawn of one world, each part when it is first asked for."""

    def __init__(self, world: World) -> None:
        self._world = world

    @cached_property
    def map(self) -> "MapRenderer":
        from simgen.render.maps import MapRenderer

        return MapRenderer(self._world)

    @cached_property
    def viewfinder(self) -> "VideoCamera":
        from simgen.sim.sensors.cameras import VideoCamera

        return VideoCamera(self._world)


class FrameRenderer:
    """Frames of one simulator. It keeps what it needs of the worlds that are in play."""

    def __init__(self) -> None:
        self._backdrops: dict[int, _Backdrop] = {}

    def draw(self, sim: Simulator) -> list[Bytes]:
        """A frame for each slot: its map, and with a camera among the sensors its view as well."""
        has_camera = any(name in CAMERA_SENSORS for name in sim.options.sensors)
        return [(self.view_beside_map if has_camera else self.map)(sim, slot) for slot in range(len(sim.states))]

    def map(self, sim: Simulator, slot: int) -> Bytes:
        """512 pixels square."""
        x, y, yaw, *goal = sim.states[["x", "y", "yaw", "goal_x", "goal_y"]][slot].tolist()
        return self._backdrop(sim, slot).map.frame((x, y, yaw), (goal[0], goal[1]))

    def view_beside_map(self, sim: Simulator, slot: int) -> Bytes:
        """What the robot's camera would show in colour, as high as the map on its right. It needs no camera sensor."""
        plan = self.map(sim, slot)
        return np.hstack([self._backdrop(sim, slot).viewfinder.view(sim.context, slot, len(plan)), plan])

    def _backdrop(self, sim: Simulator, slot: int) -> _Backdrop:
        if (place := int(sim.states["cache_index"][slot])) < 0:
            raise ResetNeeded("Call reset() before render().")
        if (key := sim.scene_cache.loading_at(place)) not in self._backdrops:
            in_play = {sim.scene_cache.loading_at(each) for each in sim.states["cache_index"].tolist() if each >= 0}
            self._backdrops = {kept: backdrop for kept, backdrop in self._backdrops.items() if kept in in_play}
            self._backdrops[key] = _Backdrop(sim.scene_cache.world_at(place))
        return self._backdrops[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return FrameRenderer, ()
