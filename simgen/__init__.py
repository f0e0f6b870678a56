"""simgen: from a sentence to checked worlds, Gymnasium environments and a curriculum.

The names in `__all__` are the public API, and every submodule is private. Each name is imported when
it is first used, so that `import simgen` stays quick and does not load torch.
"""

import importlib
from typing import TYPE_CHECKING

import gymnasium

from simgen.sim.registry import TASKS
from simgen.version import __version__

if TYPE_CHECKING:
    from simgen.apps.demo.run import Demo, run_demo
    from simgen.coder.edit.difference import Difference
    from simgen.coder.skill_learning.validation import add_skill
    from simgen.core.errors import InputError, ModelError, SimgenError
    from simgen.core.statistics import Estimate
    from simgen.curriculum.archive import Archive, Entry
    from simgen.curriculum.course import Course
    from simgen.curriculum.journal import Results
    from simgen.curriculum.loop import coevolve
    from simgen.curriculum.orders import Order
    from simgen.curriculum.teachers.base import Teacher
    from simgen.experiments.results import Experiment, load_experiment
    from simgen.experiments.runner import run_experiment
    from simgen.exports.policies import export_policy
    from simgen.exports.worlds import export_pack
    from simgen.formats.asset_import.importer import AddedAsset, AddedAssets, add_asset, add_assets
    from simgen.formats.blender import convert_to_glb
    from simgen.formats.blender_world import render_cycles, save_blend
    from simgen.formats.maps.importer import import_maps
    from simgen.generation.builder import build
    from simgen.generation.family import Family, RejectedError, Trial, list_families, load_family
    from simgen.generation.gallery import render_gallery, render_seeds
    from simgen.generation.verification import Verification, check
    from simgen.jobs.api import generate, generate_many, write_family
    from simgen.jobs.edit_job import Edit, edit
    from simgen.jobs.generation_job import Batch
    from simgen.learn.evaluation import evaluate
    from simgen.learn.learner import Learner
    from simgen.learn.lookup import load_policy
    from simgen.learn.monitor import Outcome
    from simgen.learn.policy import Policy
    from simgen.learn.results import EpisodeResult, Evaluation
    from simgen.learn.runs import Run, RunEvaluation, load_run
    from simgen.learn.trainer import train
    from simgen.llm.budget import Budget
    from simgen.packs.operations import filter_pack, merge_packs, split_pack, strip_pack
    from simgen.packs.pack import Pack, load_pack
    from simgen.packs.record import JobRecord, RequestOutcome, Spending
    from simgen.packs.writer import write_pack
    from simgen.render.pictures import (
        render_eye_level,
        render_findings,
        render_preview,
        render_top,
        render_tour,
        viewpoints,
    )
    from simgen.scene.assets.catalogue import AssetInfo, list_assets
    from simgen.scene.parameters import Parameter
    from simgen.sim.categories import category_id, category_name
    from simgen.sim.levels import Level
    from simgen.sim.robot import Camera, Drive, Lidar, Noise, Robot, load_robot
    from simgen.sim.sb3_env import make_sb3_env
    from simgen.sim.transition import Transition
    from simgen.skills.library import SkillLibrary, load_skills
    from simgen.skills.skill import Skill
    from simgen.world.findings import Critique, Finding, Report
    from simgen.world.navigation import Body, Difficulty, Episode, Sampling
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
    "add_skill": "simgen.coder.skill_learning.validation",
    "Batch": "simgen.jobs.generation_job",
    "Difference": "simgen.coder.edit.difference",
    "Edit": "simgen.jobs.edit_job",
    "edit": "simgen.jobs.edit_job",
    "generate": "simgen.jobs.api",
    "generate_many": "simgen.jobs.api",
    "write_family": "simgen.jobs.api",
    "Archive": "simgen.curriculum.archive",
    "Entry": "simgen.curriculum.archive",
    "coevolve": "simgen.curriculum.loop",
    "Course": "simgen.curriculum.course",
    "Results": "simgen.curriculum.journal",
    "Order": "simgen.curriculum.orders",
    "Teacher": "simgen.curriculum.teachers.base",
    "Demo": "simgen.apps.demo.run",
    "run_demo": "simgen.apps.demo.run",
    "InputError": "simgen.core.errors",
    "ModelError": "simgen.core.errors",
    "SimgenError": "simgen.core.errors",
    "run_experiment": "simgen.experiments.runner",
    "Estimate": "simgen.core.statistics",
    "Experiment": "simgen.experiments.results",
    "load_experiment": "simgen.experiments.results",
    "export_policy": "simgen.exports.policies",
    "export_pack": "simgen.exports.worlds",
    "AddedAsset": "simgen.formats.asset_import.importer",
    "AddedAssets": "simgen.formats.asset_import.importer",
    "add_asset": "simgen.formats.asset_import.importer",
    "add_assets": "simgen.formats.asset_import.importer",
    "convert_to_glb": "simgen.formats.blender",
    "render_cycles": "simgen.formats.blender_world",
    "save_blend": "simgen.formats.blender_world",
    "import_maps": "simgen.formats.maps.importer",
    "Family": "simgen.generation.family",
    "RejectedError": "simgen.generation.family",
    "Trial": "simgen.generation.family",
    "list_families": "simgen.generation.family",
    "load_family": "simgen.generation.family",
    "render_gallery": "simgen.generation.gallery",
    "render_seeds": "simgen.generation.gallery",
    "build": "simgen.generation.builder",
    "Verification": "simgen.generation.verification",
    "check": "simgen.generation.verification",
    "evaluate": "simgen.learn.evaluation",
    "Learner": "simgen.learn.learner",
    "load_policy": "simgen.learn.lookup",
    "Policy": "simgen.learn.policy",
    "EpisodeResult": "simgen.learn.results",
    "Evaluation": "simgen.learn.results",
    "RunEvaluation": "simgen.learn.runs",
    "Run": "simgen.learn.runs",
    "load_run": "simgen.learn.runs",
    "train": "simgen.learn.trainer",
    "Outcome": "simgen.learn.monitor",
    "Budget": "simgen.llm.budget",
    "Pack": "simgen.packs.pack",
    "load_pack": "simgen.packs.pack",
    "JobRecord": "simgen.packs.record",
    "RequestOutcome": "simgen.packs.record",
    "Spending": "simgen.packs.record",
    "split_pack": "simgen.packs.operations",
    "filter_pack": "simgen.packs.operations",
    "merge_packs": "simgen.packs.operations",
    "strip_pack": "simgen.packs.operations",
    "write_pack": "simgen.packs.writer",
    "render_eye_level": "simgen.render.pictures",
    "render_findings": "simgen.render.pictures",
    "render_preview": "simgen.render.pictures",
    "render_top": "simgen.render.pictures",
    "render_tour": "simgen.render.pictures",
    "viewpoints": "simgen.render.pictures",
    "AssetInfo": "simgen.scene.assets.catalogue",
    "list_assets": "simgen.scene.assets.catalogue",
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
    "Body": "simgen.world.navigation",
    "Difficulty": "simgen.world.navigation",
    "Episode": "simgen.world.navigation",
    "Sampling": "simgen.world.navigation",
    "Critique": "simgen.world.findings",
    "Finding": "simgen.world.findings",
    "Report": "simgen.world.findings",
    "World": "simgen.world.world",
}

for _task in TASKS:
    gymnasium.register(
        f"simgen/{_task}-v0",
        entry_point="simgen.sim.envs:NavEnv",
        vector_entry_point="simgen.sim.envs:NavVectorEnv",
        kwargs={"task": _task},
    )


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return getattr(importlib.import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'simgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
