"""The engine with contact dynamics, which `engine="mujoco"` and `engine="pybullet"` share.

The robot is an upright cylinder that cannot tip. Light objects slide, topple and fall, and `collided` is true for any
contact, pushing included. At the end of a step the robot overlaps a fixed object by under 1 mm (under 5 mm in PyBullet
while a loose object wedges it there), and a loose one by under 15 mm. `tests/sim/test_ramming.py` holds those bounds.

Distances and rewards are measured in the world as it was built, from the anchor (see `Engine.move`). So progress counts
as negative while the robot drives through where a pushed object stood, and is paid back in one step on the far side.
"""

from functools import partial
from typing import ClassVar, NamedTuple, Self

import numpy as np

from simgen.core.kernel import Bools, Floats, Ints
from simgen.sim.context import SimContext
from simgen.sim.engines.base import Engine
from simgen.sim.engines.controller import PATH_SPACING, ArcCommand, ArcResult, follow_arc
from simgen.sim.engines.geometry import boxes_near, edges_near, update_anchors, world_boxes
from simgen.sim.engines.layout import DynamicState, build_layout
from simgen.sim.engines.solver import LocalScene, PhysicsSolver

# A selected loose object brings the others within this many metres into the scene.
_NEIGHBOUR_MARGIN = 0.03
# Geometry within `_LOAD_MARGIN` of a motion is loaded. A step is rerun if any other came within `_CONTACT_MARGIN`.
_LOAD_MARGIN = 2 * PATH_SPACING
_CONTACT_MARGIN = PATH_SPACING / 2


class _Momentum(NamedTuple):
    """The state that carries over to a robot's next step: its velocity, and the force that its current push takes."""

    vx: float = 0.0
    vy: float = 0.0
    load: float = 0.0


_AT_REST = _Momentum()


class _Selection(NamedTuple):
    """Masks of the static edges, loose objects and fixed parts of a layout that are in a scene."""

    edges: Bools
    loose: Bools
    parts: Bools

    def includes(self, other: Self) -> bool:
        return not any((theirs & ~ours).any() for ours, theirs in zip(self, other, strict=True))

    def union(self, other: Self) -> "_Selection":
        return _Selection(self.edges | other.edges, self.loose | other.loose, self.parts | other.parts)


class ContactEngine(Engine):
    """An engine that simulates each step of each environment in turn, in one solver that they all share.

    All that an environment carries from step to step is plain data, so rollouts repeat exactly in a batch of any size
    and after pickling. Only the geometry near the arc or near a moving object is loaded. If the step then comes near
    other geometry, it is simulated again with that geometry added. So a step costs the same in a world of any size.
    """

    solver_class: ClassVar[type[PhysicsSolver]]
    moves_objects = True
    # The body states and boxes of a furnished world's loose objects.
    state_bytes = 30_000

    def __init__(self, context: SimContext) -> None:
        super().__init__(context)
        robot = context.robot
        self.solver = self.solver_class(robot)
        self._layouts = context.scene_cache.add_buffer(partial(build_layout, force=robot.force))
        self._period = float(robot.drive.period) if context.options.actions == "continuous" else None
        self._momenta = [_AT_REST] * context.num_envs
        self._dynamic_states: dict[int, DynamicState] = {}

    def reset(self, env_ids: Ints) -> None:
        for env_id in env_ids.tolist():
            layout = self._layouts[self.context.states["cache_index"][env_id]]
            self._dynamic_states[env_id] = DynamicState(layout)
            self._momenta[env_id] = _AT_REST
            self.context.object_poses[env_id] = None

    def move(self, motions: Floats, env_ids: Ints) -> None:
        states = self.context.states
        for env_id in env_ids.tolist():
            self._move_one(env_id, *motions[env_id].tolist())
        # The body is round and its shell has no friction, so nothing resists a turn.
        states["yaw"][env_ids] = (states["yaw"][env_ids] + motions[env_ids, 1]) % 360
        update_anchors(self.context.scene_cache.nav_buffer.items, states, env_ids)

    def close(self) -> None:
        self.solver.close()

    def _move_one(self, env_id: int, length: float, turn: float) -> None:
        state = self.context.states[env_id]
        vx, vy, load = self._momenta[env_id]
        if not (length or vx or vy or self._dynamic_states[env_id].awake.any()):
            state["covered"] = 0.0
            state["collided"] = False
            self._momenta[env_id] = _AT_REST
            return
        command = ArcCommand(
            start=(float(state["x"]), float(state["y"]), vx, vy),
            yaw=float(state["yaw"]),
            length=length,
            turn=turn,
            period=self._period,
            sliding=bool(self.context.options.sliding),
            was_touching=bool(state["collided"]),
            load=load,
        )
        result = self._simulate(env_id, command)
        state["x"], state["y"], vx, vy = result.end
        state["covered"] = result.covered
        state["collided"] = result.touched
        if result.blocked:
            state["speed"] = 0.0
        self._momenta[env_id] = _Momentum(vx, vy, result.load)

    def _simulate(self, env_id: int, command: ArcCommand) -> ArcResult:
        """Simulate a step and store the result. The step is repeated in a larger scene if it nears omitted geometry."""
        dynamic = self._dynamic_states[env_id]
        selection = self._select(dynamic, command.path(), dynamic.boxes[dynamic.awake], _LOAD_MARGIN)
        while True:
            (rows,) = selection.loose.nonzero()
            scene = self._local_scene(env_id, selection, rows)
            result = self.solver.run(partial(follow_arc, self.solver, scene, command))
            if not (result.touched or command.was_touching or scene.loose):
                return result
            swept = _swept_boxes(dynamic.layout.extents[rows], [scene.body_states, *result.snapshots])
            if selection.includes(self._select(dynamic, result.path, swept, _CONTACT_MARGIN)):
                break
            selection = selection.union(self._select(dynamic, result.path, swept, _LOAD_MARGIN))
        if scene.loose:
            dynamic.update(rows, result.snapshots[-1])
            self.context.object_poses[env_id] = dynamic.object_poses
        return result

    def _local_scene(self, env_id: int, selection: _Selection, rows: Ints) -> LocalScene:
        """Return the scene of a selection, whose loose objects are `rows`."""
        dynamic = self._dynamic_states[env_id]
        layout = dynamic.layout
        static_edges = layout.static_edges.segments[selection.edges]
        if not len(rows):
            return LocalScene(static_edges, key=None, loose=(), fixed=(), body_states=dynamic.body_states[rows])
        (parts,) = selection.parts.nonzero()
        load_id = self.context.scene_cache.load_id(self.context.states["cache_index"][env_id])
        return LocalScene(
            static_edges,
            key=(load_id, rows.tobytes(), parts.tobytes()),
            loose=tuple(layout.loose[row] for row in rows),
            fixed=layout.fixed_with_parts(parts),
            body_states=dynamic.body_states[rows],
        )

    def _select(self, dynamic: DynamicState, path: Floats, swept: Floats, margin: float) -> _Selection:
        """Select the geometry within `margin` of the robot on `path` or of the `swept` boxes, and its neighbours."""
        layout = dynamic.layout
        body = self.context.robot.body
        reach = body.radius + margin
        loose = np.zeros(len(layout.loose), bool)
        loose[layout.edge_owners[edges_near(layout.loose_edges, path, reach)]] = True
        if dynamic.object_poses is not None:
            # The outlines no longer hold for displaced objects, so their bounding boxes are tested instead.
            robot_box = np.array([[*path.min(axis=0) - reach, body.clearance, *path.max(axis=0) + reach, body.height]])
            loose = np.where(dynamic.displaced, boxes_near(dynamic.boxes, robot_box, 0.0), loose)
        if len(swept):
            loose |= boxes_near(dynamic.boxes, swept, margin)
        parts = np.zeros(len(layout.fixed_parts), bool)
        if loose.any():
            loose = _with_neighbours(dynamic.boxes, loose)
            parts = boxes_near(layout.fixed_part_boxes, np.vstack([swept, dynamic.boxes[loose]]), margin)
        return _Selection(edges_near(layout.static_edges, path, reach), loose, parts)


def _swept_boxes(extents: Floats, snapshots: list[Floats]) -> Floats:
    """Return each object's bounding box over all the `snapshots` of body states."""
    boxes = np.array([world_boxes(extents, body_states) for body_states in snapshots])
    return np.hstack([boxes[..., :3].min(axis=0), boxes[..., 3:].max(axis=0)])


def _with_neighbours(boxes: Floats, selected: Bools) -> Bools:
    """Return the mask `selected`, extended to every box that a chain of neighbours links to it."""
    while True:
        grown = boxes_near(boxes, boxes[selected], _NEIGHBOUR_MARGIN)
        if not (grown != selected).any():
            return selected
        selected = grown
