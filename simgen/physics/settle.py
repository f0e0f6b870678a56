"""Letting a world stand under gravity in MuJoCo, to see what moves."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from simgen.core.kernel import Floats
from simgen.physics.mujoco_world import TIMESTEP, suppress_mujoco_warnings

SETTLE_SECONDS = 2.0

_CHECK_SECONDS = 0.1
# In m/s and rad/s. A box balanced a millimetre past an edge turns faster than this by the first check.
_REST_SPEED = 1e-3


@dataclass(frozen=True)
class SettleResult:
    """The metres by which each object's centre of mass `moved`, and the degrees by which it `tilted`."""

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
    """Return whether every point of every object stays `within` so many metres. It ends as soon as one does not."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    positions = data.geom_xpos.copy()
    rotations = data.geom_xmat.copy()

    def is_in_place() -> bool:
        mujoco.mj_kinematics(model, data)
        # A turn moves a point at unit distance by at most the change in its matrix's norm, over the root of 2.
        swung = np.linalg.norm(data.geom_xmat - rotations, axis=1) * model.geom_rbound / math.sqrt(2)
        return bool((np.linalg.norm(data.geom_xpos - positions, axis=1) + swung).max() < within)

    return _simulate(model, data, is_in_place)


def _simulate(model: Any, data: Any, should_continue: Callable[[], bool]) -> bool:
    """Return whether the time ran out or all came to rest, with no failure in MuJoCo and `should_continue` true."""
    checks = round(SETTLE_SECONDS / _CHECK_SECONDS) if model.nv else 0
    try:
        with suppress_mujoco_warnings():
            for _ in range(checks):
                mujoco.mj_step(model, data, nstep=round(_CHECK_SECONDS / TIMESTEP))
                if not should_continue():
                    return False
                if np.abs(data.qvel).max() < _REST_SPEED:
                    break
    except mujoco.FatalError:
        return False
    return not data.warning.number.any()
