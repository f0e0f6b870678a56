"""simgen: from a sentence to checked worlds, Gymnasium environments and a curriculum.

The names in `__all__` are the public API, and every submodule is private. Each name is imported when
it is first used, so that `import simgen` stays quick and does not load torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from simgen.version import __version__

gymnasium.register(
    "simgen/PointNav-v0",
    entry_point="simgen.sim.single_env:PointNavEnv",
    vector_entry_point="simgen.sim.vector_env:PointNavVectorEnv",
)
