"""`render_mode="rgb_array"`: each environment on the map of its world, and its camera's view beside it.

The map shows pushed objects at their initial poses. In ObjectNav it marks the instance that the shortest path leads to.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.error import ResetNeeded

from simgen.core.kernel import Bytes
from simgen.sim.registry import uses_camera
from simgen.sim.simulator import Simulator
from simgen.world.world import World

if TYPE_CHECKING:
    from simgen.render.maps import MapRenderer
    from simgen.sim.sensors.cameras import VideoCamera


class _WorldRenderers:
    """The renderers of one world. Each is imported and built when it is first asked for."""

    def __init__(self, world: World) -> None:
        self._world = world

    @cached_property
    def map(self) -> "MapRenderer":
        from simgen.render.maps import MapRenderer

        return MapRenderer(self._world)

    @cached_property
    def camera(self) -> "VideoCamera":
        from simgen.sim.sensors.cameras import VideoCamera

        return VideoCamera(self._world)


class FrameRenderer:
    """A renderer of video frames for one simulator. It caches the renderers of the worlds that are in play."""

    def __init__(self) -> None:
        self._by_load_id: dict[int, _WorldRenderers] = {}

    def draw(self, sim: Simulator) -> list[Bytes]:
        """Return a frame for each environment: its map, and also its view if any sensor uses the camera."""
        draw_one = self.view_beside_map if uses_camera(sim.options.sensors) else self.map
        return [draw_one(sim, env_id) for env_id in range(len(sim.states))]

    def map(self, sim: Simulator, env_id: int) -> Bytes:
        """Return an environment's map, 512 pixels square."""
        state = sim.states[env_id]
        pose = state[["x", "y", "yaw"]].tolist()
        goal = state[["goal_x", "goal_y"]].tolist()
        return self._renderers(sim, env_id).map.frame(pose, goal)

    def view_beside_map(self, sim: Simulator, env_id: int) -> Bytes:
        """Return the robot's colour view with the map on its right, at one height. It needs no camera sensor."""
        top_down = self.map(sim, env_id)
        view = self._renderers(sim, env_id).camera.view(sim.context, env_id, len(top_down))
        return np.hstack([view, top_down])

    def _renderers(self, sim: Simulator, env_id: int) -> _WorldRenderers:
        cache = sim.scene_cache
        cache_index = int(sim.states["cache_index"][env_id])
        if cache_index < 0:
            raise ResetNeeded("Call reset() before render().")
        load_id = cache.load_id(cache_index)
        if load_id not in self._by_load_id:
            in_play = {cache.load_id(index) for index in sim.states["cache_index"].tolist() if index >= 0}
            self._by_load_id = {key: kept for key, kept in self._by_load_id.items() if key in in_play}
            self._by_load_id[load_id] = _WorldRenderers(cache.world_at(cache_index))
        return self._by_load_id[load_id]

    def __reduce__(self) -> tuple[Any, ...]:
        return FrameRenderer, ()
