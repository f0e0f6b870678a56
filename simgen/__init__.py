"""simgen: from a sentence to checked worlds, Gymnasium environments and a curriculum.

The names in `__all__` are the public API, and every submodule is private. Each name is imported when
it is first used, so that `import simgen` stays quick and does not load torch.
"""

import importlib
from typing import TYPE_CHECKING

import gymnasium

from simgen.sim.parts import TASKS
from simgen.version import __version__

if TYPE_CHECKING:
    from simgen.coder.admission import add_skill
    from simgen.coder.batch.job import Batch
    from simgen.coder.edit.difference import Difference
    from simgen.coder.edit.job import Edit, edit
    from simgen.coder.generating import generate, generate_many, write_family
    from simgen.curriculum.archive import Archive, Entry
    from simgen.curriculum.coevolution import coevolve
    from simgen.curriculum.course import Course
    from simgen.curriculum.journal import Results
    from simgen.curriculum.orders import Order
    from simgen.curriculum.teachers.teacher import Teacher
    from simgen.demo.run import Demo, run_demo
    from simgen.errors import InputError, ModelError, SimgenError
    from simgen.experiments.running import run_experiment
    from simgen.experiments.statistics import Estimate
    from simgen.experiments.summary import Experiment, load_experiment
    from simgen.exports.policies import export_policy
    from simgen.exports.worlds import export_pack
    from simgen.formats.adding.add import AddedAsset, AddedAssets, add_asset, add_assets
    from simgen.formats.blender import convert_to_glb
    from simgen.formats.blender_world import render_cycles, save_blend
    from simgen.formats.maps.importing import import_maps
    from simgen.generation.building import build
    from simgen.generation.family import Family, RejectedError, Trial, list_families, load_family
    from simgen.generation.gallery import render_gallery, render_seeds
    from simgen.generation.verification import Verification, check
    from simgen.learn.evaluation import evaluate
    from simgen.learn.learner import Learner
    from simgen.learn.lookup import load_policy
    from simgen.learn.policy import Policy
    from simgen.learn.results import EpisodeResult, Evaluation
    from simgen.learn.run_evaluation import RunEvaluation
    from simgen.learn.runs import Run, load_run
    from simgen.learn.training import train
    from simgen.learn.watching import Outcome
    from simgen.llm.account import Budget
    from simgen.packs.pack import Pack, load_pack
    from simgen.packs.record import JobRecord, RequestOutcome, Spending
    from simgen.packs.splitting import split_pack
    from simgen.packs.tools import filter_pack, merge_packs, strip_pack
    from simgen.packs.writer import write_pack
    from simgen.render.preview import (
        render_eye_level,
        render_findings,
        render_preview,
        render_top,
        render_tour,
        viewpoints,
    )
    from simgen.scene.asset_list import AssetInfo, list_assets
    from simgen.scene.parameters import Parameter
    from simgen.sim.categories import category_id, category_name
    from simgen.sim.levels import Level
    from simgen.sim.robot import Camera, Drive, Lidar, Noise, Robot, load_robot
    from simgen.sim.sb3_env import make_sb3_env
    from simgen.sim.transition import Transition
    from simgen.skills.library import SkillLibrary, load_skills
    from simgen.skills.skill import Skill
    from simgen.world.body import Body
    from simgen.world.difficulty import Difficulty
    from simgen.world.episodes import Episode, Sampling
    from simgen.world.findings import Critique, Finding, Report
    from simgen.world.world import World

__all__ = [
    "AddedAsset",
    "AddedAssets",
    "Archive",
    "AssetInfo",
    "Batch",
    "Body",
    "Budget",
    "Camera",
    "Course",
    "Critique",
    "Demo",
    "Difference",
    "Difficulty",
    "Drive",
    "Edit",
    "Entry",
    "Episode",
    "EpisodeResult",
    "Estimate",
    "Evaluation",
    "Experiment",
    "Family",
    "Finding",
    "InputError",
    "JobRecord",
    "Learner",
    "Level",
    "Lidar",
    "ModelError",
    "Noise",
    "Order",
    "Outcome",
    "Pack",
    "Parameter",
    "Policy",
    "RejectedError",
    "Report",
    "RequestOutcome",
    "Results",
    "Robot",
    "Run",
    "RunEvaluation",
    "Sampling",
    "SimgenError",
    "Skill",
    "SkillLibrary",
    "Spending",
    "Teacher",
    "Transition",
    "Trial",
    "Verification",
    "World",
    "__version__",
    "add_asset",
    "add_assets",
    "add_skill",
    "build",
    "category_id",
    "category_name",
    "check",
    "coevolve",
    "convert_to_glb",
    "edit",
    "evaluate",
    "export_pack",
    "export_policy",
    "filter_pack",
    "generate",
    "generate_many",
    "import_maps",
    "list_assets",
    "list_families",
    "load_experiment",
    "load_family",
    "load_pack",
    "load_policy",
    "load_robot",
    "load_run",
    "load_skills",
    "make_sb3_env",
    "merge_packs",
    "render_cycles",
    "render_eye_level",
    "render_findings",
    "render_gallery",
    "render_preview",
    "render_seeds",
    "render_top",
    "render_tour",
    "run_demo",
    "run_experiment",
    "save_blend",
    "split_pack",
    "strip_pack",
    "train",
    "viewpoints",
    "write_family",
    "write_pack",
]

_MODULES = {
    "add_skill": "simgen.coder.admission",
    "Batch": "simgen.coder.batch.job",
    "Difference": "simgen.coder.edit.difference",
    "Edit": "simgen.coder.edit.job",
    "edit": "simgen.coder.edit.job",
    "generate": "simgen.coder.generating",
    "generate_many": "simgen.coder.generating",
    "write_family": "simgen.coder.generating",
    "Archive": "simgen.curriculum.archive",
    "Entry": "simgen.curriculum.archive",
    "coevolve": "simgen.curriculum.coevolution",
    "Course": "simgen.curriculum.course",
    "Results": "simgen.curriculum.journal",
    "Order": "simgen.curriculum.orders",
    "Teacher": "simgen.curriculum.teachers.teacher",
    "Demo": "simgen.demo.run",
    "run_demo": "simgen.demo.run",
    "InputError": "simgen.errors",
    "ModelError": "simgen.errors",
    "SimgenError": "simgen.errors",
    "run_experiment": "simgen.experiments.running",
    "Estimate": "simgen.experiments.statistics",
    "Experiment": "simgen.experiments.summary",
    "load_experiment": "simgen.experiments.summary",
    "export_policy": "simgen.exports.policies",
    "export_pack": "simgen.exports.worlds",
    "AddedAsset": "simgen.formats.adding.add",
    "AddedAssets": "simgen.formats.adding.add",
    "add_asset": "simgen.formats.adding.add",
    "add_assets": "simgen.formats.adding.add",
    "convert_to_glb": "simgen.formats.blender",
    "render_cycles": "simgen.formats.blender_world",
    "save_blend": "simgen.formats.blender_world",
    "import_maps": "simgen.formats.maps.importing",
    "Family": "simgen.generation.family",
    "RejectedError": "simgen.generation.family",
    "Trial": "simgen.generation.family",
    "list_families": "simgen.generation.family",
    "load_family": "simgen.generation.family",
    "render_gallery": "simgen.generation.gallery",
    "render_seeds": "simgen.generation.gallery",
    "build": "simgen.generation.building",
    "Verification": "simgen.generation.verification",
    "check": "simgen.generation.verification",
    "evaluate": "simgen.learn.evaluation",
    "Learner": "simgen.learn.learner",
    "load_policy": "simgen.learn.lookup",
    "Policy": "simgen.learn.policy",
    "EpisodeResult": "simgen.learn.results",
    "Evaluation": "simgen.learn.results",
    "RunEvaluation": "simgen.learn.run_evaluation",
    "Run": "simgen.learn.runs",
    "load_run": "simgen.learn.runs",
    "train": "simgen.learn.training",
    "Outcome": "simgen.learn.watching",
    "Budget": "simgen.llm.account",
    "Pack": "simgen.packs.pack",
    "load_pack": "simgen.packs.pack",
    "JobRecord": "simgen.packs.record",
    "RequestOutcome": "simgen.packs.record",
    "Spending": "simgen.packs.record",
    "split_pack": "simgen.packs.splitting",
    "filter_pack": "simgen.packs.tools",
    "merge_packs": "simgen.packs.tools",
    "strip_pack": "simgen.packs.tools",
    "write_pack": "simgen.packs.writer",
    "render_eye_level": "simgen.render.preview",
    "render_findings": "simgen.render.preview",
    "render_preview": "simgen.render.preview",
    "render_top": "simgen.render.preview",
    "render_tour": "simgen.render.preview",
    "viewpoints": "simgen.render.preview",
    "AssetInfo": "simgen.scene.asset_list",
    "list_assets": "simgen.scene.asset_list",
    "Parameter": "simgen.scene.parameters",
    "category_id": "simgen.sim.categories",
    "category_name": "simgen.sim.categories",
    "Level": "simgen.sim.levels",
    "Camera": "simgen.sim.robot",
    "Drive": "simgen.sim.robot",
    "Lidar": "simgen.sim.robot",
    "Noise": "simgen.sim.robot",
    "Robot": "simgen.sim.robot",
    "load_robot": "simgen.sim.robot",
    "make_sb3_env": "simgen.sim.sb3_env",
    "Transition": "simgen.sim.transition",
    "SkillLibrary": "simgen.skills.library",
    "load_skills": "simgen.skills.library",
    "Skill": "simgen.skills.skill",
    "Body": "simgen.world.body",
    "Difficulty": "simgen.world.difficulty",
    "Episode": "simgen.world.episodes",
    "Sampling": "simgen.world.episodes",
    "Critique": "simgen.world.findings",
    "Finding": "simgen.world.findings",
    "Report": "simgen.world.findings",
    "World": "simgen.world.world",
}

for _task in TASKS:
    gymnasium.register(
        f"simgen/{_task}-v0",
        entry_point="simgen.sim.single_env:NavEnv",
        vector_entry_point="simgen.sim.vector_env:NavVectorEnv",
        kwargs={"task": _task},
    )


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return getattr(importlib.import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'simgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
