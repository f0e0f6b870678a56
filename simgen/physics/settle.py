"""Letting a world stand under gravity, to see what moves."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from simgen.kernel import Floats
from simgen.physics.mujoco_world import TIMESTEP

SECONDS = 2.0

_LOOK_EVERY = 0.1
# In m/s and rad/s. A box balanced a millimetre past an edge turns faster than this within one look.
_AT_REST = 1e-3


@dataclass(frozen=True)
class Settling:
    """For each object, how far its centre of mass moved (m) and how far it tilted (degrees)."""

    moved: Floats
    tilted: Floats


def settle(model: Any) -> Settling | None:
    """Simulate for `SECONDS`, or until all is at rest. None if MuJoCo could not carry the simulation through."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    before = data.xipos[1:].copy()
    # MuJoCo would otherwise print its warnings and write them to a file in the current folder.
    handler = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda _: None)
    try:
        for _ in range(round(SECONDS / _LOOK_EVERY) if model.nv else 0):
            mujoco.mj_step(model, data, nstep=round(_LOOK_EVERY / TIMESTEP))
            if np.abs(data.qvel).max() < _AT_REST:
                break
    except mujoco.FatalError:
        return None
    finally:
        mujoco.set_mju_user_warning(handler)
    if data.warning.number.any():
        return None
    mujoco.mj_kinematics(model, data)
    upright = np.clip(data.xmat[1:, 8], -1, 1)
    return Settling(np.linalg.norm(data.xipos[1:] - before, axis=1), np.degrees(np.arccos(upright)))
