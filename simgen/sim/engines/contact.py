"""`engine="mujoco"` and `engine="pybullet"`."""

from functools import partial
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Bools, Floats, Ints
from simgen.sim.context import SimContext
from simgen.sim.engines.base import Engine
from simgen.sim.engines.controller import SPACING, ArcCommand, ArcResult, drive
from simgen.sim.engines.geometry import boxes_of, edges_near, follow, overlapping
from simgen.sim.engines.layout import DynamicState, layout_of
from simgen.sim.engines.solver import LocalScene, PhysicsSolver

# Metres round a loose object within which others join its scene.
_NEIGHBOURHOOD = 0.03
_AT_REST = (0.0, 0.0, 0.0)


class _Cast(NamedTuple):
    """Which edges of a layout's fence, which of its loose objects and which fixed parts are in a scene."""

    edges: Bools
    loose: Bools
    parts: Bools


class ContactEngine(Engine):
    """All that a slot carries from step to step is plain data. Each step loads it into a solver that all share.

    Only what lies near the arc, or near something that moves, is loaded. If the step then comes near anything
    else, it is simulated again with that too. So a step costs the same in a world of any size.
    """

    def __init__(self, context: SimContext, solver: PhysicsSolver) -> None:
        super().__init__(context)
        self.solver = solver
        self._layouts = context.scene_cache.add_buffer(partial(layout_of, force=context.robot.force))
        self._period = float(context.robot.drive.period) if context.options.actions == "continuous" else None
        # Each robot's velocity along x and y, and its load.
        self._carried = [_AT_REST] * len(context.states)
        self._disorders: dict[int, DynamicState] = {}

    def begin(self, env_ids: Ints) -> None:
        for index in env_ids.tolist():
            self._disorders[index] = DynamicState(self._layouts[self.context.states["cache_index"][index]])
            self._carried[index], self.context.object_poses[index] = _AT_REST, None

    def move(self, motions: Floats, env_ids: Ints) -> None:
        states, sliding = self.context.states, bool(self.context.options.sliding)
        for index in env_ids.tolist():
            slot, (length, turn), (vx, vy, load) = states[index], motions[index].tolist(), self._carried[index]
            if not (length or vx or vy or self._disorders[index].awake.any()):
                slot["covered"], slot["collided"], self._carried[index] = 0.0, False, _AT_REST
                continue
            puck, yaw = (float(slot["x"]), float(slot["y"]), vx, vy), float(slot["yaw"])
            order = ArcCommand(puck, yaw, length, turn, self._period, sliding, bool(slot["collided"]), load)
            outcome = self._simulate(index, order)
            slot["x"], slot["y"], vx, vy = outcome.puck
            slot["covered"], slot["collided"] = outcome.covered, outcome.touched
            self._carried[index] = vx, vy, outcome.load
            if outcome.blocked:
                slot["speed"] = 0.0
        # The body is round and its shell is slick, so nothing resists a turn.
        states["yaw"][env_ids] = (states["yaw"][env_ids] + motions[env_ids, 1]) % 360
        follow(self.context.scene_cache.nav_buffer.items, states, env_ids)

    def close(self) -> None:
        self.solver.close()

    def _simulate(self, index: int, order: ArcCommand) -> ArcResult:
        disorder, loading = (
            self._disorders[index],
            self.context.scene_cache.loading_at(self.context.states["cache_index"][index]),
        )
        layout, path = disorder.layout, order.path()
        swept = disorder.boxes[disorder.awake]
        cast = self._cast(disorder, path, swept, 2 * SPACING)
        while True:
            rows, parts = cast.loose.nonzero()[0], cast.parts.nonzero()[0]
            key = (loading, rows.tobytes(), parts.tobytes()) if len(rows) else None
            loose, fixed = tuple(layout.loose[row] for row in rows), layout.fixed_with(parts) if len(rows) else ()
            scene = LocalScene(layout.fence.segments[cast.edges], key, loose, fixed, disorder.states[rows])
            outcome = self.solver.run(partial(drive, self.solver, scene, order))
            if not (outcome.touched or order.touched or loose):
                return outcome
            boxes = np.array([boxes_of(layout.extents[rows], states) for states in (scene.states, *outcome.looks)])
            swept = np.hstack([boxes[..., :3].min(axis=0), boxes[..., 3:].max(axis=0)])
            met = self._cast(disorder, outcome.path, swept, SPACING / 2)
            if not any((new & ~old).any() for new, old in zip(met, cast, strict=True)):
                break
            wider = self._cast(disorder, outcome.path, swept, 2 * SPACING)
            cast = _Cast(*(new | old for new, old in zip(wider, cast, strict=True)))
        if loose:
            disorder.update(rows, outcome.looks[-1])
            self.context.object_poses[index] = disorder.object_poses
        return outcome

    def _cast(self, disorder: DynamicState, path: Floats, swept: Floats, margin: float) -> _Cast:
        """What comes within a margin of the robot on a path or of some boxes, and all that it leans on or bears."""
        layout, body = disorder.layout, self.context.robot.body
        reach = body.radius + margin
        loose = np.zeros(len(layout.loose), bool)
        loose[layout.owners[edges_near(layout.outlines, path, reach)]] = True
        if disorder.object_poses is not None:
            box = np.array([[*path.min(axis=0) - reach, body.clearance, *path.max(axis=0) + reach, body.height]])
            loose = np.where(disorder.away, overlapping(disorder.boxes, box, 0.0), loose)
        if len(swept):
            loose |= overlapping(disorder.boxes, swept, margin)
        parts = np.zeros(len(layout.parts), bool)
        if loose.any():
            while ((more := overlapping(disorder.boxes, disorder.boxes[loose], _NEIGHBOURHOOD)) != loose).any():
                loose = more
            parts = overlapping(layout.part_boxes, np.vstack([swept, disorder.boxes[loose]]), margin)
        return _Cast(edges_near(layout.fence, path, reach), loose, parts)
