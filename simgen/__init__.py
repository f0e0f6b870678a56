"""simgen: from a sentence to checked worlds, Gymnasium environments and a curriculum.

The names in `__all__` are the public API, and every submodule is private. Each name is imported when
it is first used, so that `import simgen` stays quick and does not load torch.
"""

import importlib
from typing import TYPE_CHECKING

import gymnasium

from simgen.version import __version__

if TYPE_CHECKING:
    from simgen.coder.loop import generate, write_family
    from simgen.curriculum.coevolution import coevolve
    from simgen.demo.run import Demo, run_demo
    from simgen.errors import InputError, ModelError, SimgenError
    from simgen.generation.family import Family, RejectedError, Trial, list_families, load_family
    from simgen.generation.harvest import build
    from simgen.generation.verification import Verification, check
    from simgen.learn.evaluation import EpisodeResult, Evaluation, evaluate
    from simgen.learn.lookup import load_policy
    from simgen.learn.policy import Policy
    from simgen.learn.runs import Run, load_run
    from simgen.learn.training import train
    from simgen.packs.pack import Pack, load_pack
    from simgen.packs.writer import write_pack
    from simgen.render.preview import render_preview
    from simgen.scene.parameters import Parameter
    from simgen.sim.levels import Level
    from simgen.sim.sb3_env import make_sb3_env
    from simgen.world.body import Body
    from simgen.world.episodes import Episode, Sampling
    from simgen.world.findings import Finding, Report
    from simgen.world.world import World

__all__ = [
    "Body",
    "Demo",
    "Episode",
    "EpisodeResult",
    "Evaluation",
    "Family",
    "Finding",
    "InputError",
    "Level",
    "ModelError",
    "Pack",
    "Parameter",
    "Policy",
    "RejectedError",
    "Report",
    "Run",
    "Sampling",
    "SimgenError",
    "Trial",
    "Verification",
    "World",
    "__version__",
    "build",
    "check",
    "coevolve",
    "evaluate",
    "generate",
    "list_families",
    "load_family",
    "load_pack",
    "load_policy",
    "load_run",
    "make_sb3_env",
    "render_preview",
    "run_demo",
    "train",
    "write_family",
    "write_pack",
]

_MODULES = {
    "coder.loop": ("generate", "write_family"),
    "curriculum.coevolution": ("coevolve",),
    "demo.run": ("Demo", "run_demo"),
    "errors": ("InputError", "ModelError", "SimgenError"),
    "generation.family": ("Family", "RejectedError", "Trial", "list_families", "load_family"),
    "generation.harvest": ("build",),
    "generation.verification": ("Verification", "check"),
    "learn.evaluation": ("EpisodeResult", "Evaluation", "evaluate"),
    "learn.lookup": ("load_policy",),
    "learn.policy": ("Policy",),
    "learn.runs": ("Run", "load_run"),
    "learn.training": ("train",),
    "packs.pack": ("Pack", "load_pack"),
    "packs.writer": ("write_pack",),
    "render.preview": ("render_preview",),
    "scene.parameters": ("Parameter",),
    "sim.levels": ("Level",),
    "sim.sb3_env": ("make_sb3_env",),
    "world.body": ("Body",),
    "world.episodes": ("Episode", "Sampling"),
    "world.findings": ("Finding", "Report"),
    "world.world": ("World",),
}

gymnasium.register(
    "simgen/PointNav-v0",
    entry_point="simgen.sim.single_env:PointNavEnv",
    vector_entry_point="simgen.sim.vector_env:PointNavVectorEnv",
)


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"simgen.{module}"), name)
    raise AttributeError(f"module 'simgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
