"""`render_mode="rgb_array"`: each slot on the map of its world."""

from typing import Any

from simgen.errors import InputError, unknown
from simgen.kernel import Bytes
from simgen.render.maps import MapFrames
from simgen.sim.simulator import Simulator

METADATA = {"render_modes": ["rgb_array"], "render_fps": 10}


def checked_render_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, "rgb_array"):
        raise InputError(unknown("render_mode", render_mode, ["rgb_array"]))
    return render_mode


class Frames:
    """It keeps the maps of the worlds that are in play."""

    def __init__(self) -> None:
        self._maps: dict[int, MapFrames] = {}

    def draw(self, sim: Simulator) -> list[Bytes]:
        rows: Any = sim.slots[["world", "x", "y", "yaw", "goal_x", "goal_y"]].tolist()
        worlds = {row[0] for row in rows}
        self._maps = {world: self._maps.get(world) or MapFrames(sim.atlas.world(world)) for world in worlds}
        return [self._maps[row[0]].frame(row[1:4], row[4:]) for row in rows]
