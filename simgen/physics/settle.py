"""Letting a world stand under gravity, to see what moves."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from simgen.core.kernel import Floats
from simgen.physics.mujoco_world import TIMESTEP, suppress_mujoco_warnings

SETTLE_SECONDS = 2.0

_LOOK_EVERY = 0.1
# In m/s and rad/s. A box balanced a millimetre past an edge turns faster than this within one look.
_AT_REST = 1e-3


@dataclass(frozen=True)
class SettleResult:
    """For each object, how far its centre of mass moved (m) and how far it tilted (degrees)."""

    moved: Floats
    tilted: Floats


def settle(model: Any) -> SettleResult | None:
    """Simulate for `SETTLE_SECONDS`, or until all is at rest. None if MuJoCo could not carry the simulation through."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    before = data.xipos[1:].copy()
    if not _simulate(model, data, lambda: True):
        return None
    mujoco.mj_kinematics(model, data)
    upright = np.clip(data.xmat[1:, 8], -1, 1)
    return SettleResult(np.linalg.norm(data.xipos[1:] - before, axis=1), np.degrees(np.arccos(upright)))


def stays_in_place(model: Any, within: float) -> bool:
    """Whether no point of any object strays that many metres. The simulation ends as soon as one does."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    places, turns = data.geom_xpos.copy(), data.geom_xmat.copy()

    def has_not_strayed() -> bool:
        mujoco.mj_kinematics(model, data)
        # A turn moves a point at unit distance by at most the change in its matrix's norm, over the root of 2.
        swung = np.linalg.norm(data.geom_xmat - turns, axis=1) * model.geom_rbound / math.sqrt(2)
        return bool((np.linalg.norm(data.geom_xpos - places, axis=1) + swung).max() < within)

    return _simulate(model, data, has_not_strayed)


def _simulate(model: Any, data: Any, go_on: Callable[[], bool]) -> bool:
    """Whether the time ran out or all came to rest, with no failure in MuJoCo and no objection from `go_on`."""
    try:
        with suppress_mujoco_warnings():
            for _ in range(round(SETTLE_SECONDS / _LOOK_EVERY) if model.nv else 0):
                mujoco.mj_step(model, data, nstep=round(_LOOK_EVERY / TIMESTEP))
                if not go_on():
                    return False
                if np.abs(data.qvel).max() < _AT_REST:
                    break
    except mujoco.FatalError:
        return False
    return not data.warning.number.any()
