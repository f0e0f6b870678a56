"""Trials on a cluster: each takes its files along, trains in its node's scratch folder, and sends its run back."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from simgen.core.files.archives import RemoteFile, unzip_bytes
from simgen.core.files.output import OutputFolder, stage_folder
from simgen.core.files.ownership import RUN, infer_owned_files
from simgen.core.parallel.node import scratch_folder
from simgen.core.parallel.pool import Pool
from simgen.experiments.results import TrialResult
from simgen.experiments.suite import node_cache_folder
from simgen.experiments.trial import TrialSpec, run_trial
from simgen.learn import runs
from simgen.packs.pack import WORLD_FILES
from simgen.skills.library import default_skill_folder

_Model = TypeVar("_Model", bound=BaseModel)


@dataclass(frozen=True)
class _RemoteTrial:
    """A trial with the folders that it needs on a node: its interrupted run, if any, and the learned skills."""

    spec: TrialSpec
    stopped_run: RemoteFile | None
    default_skills: RemoteFile
    coder_skills: RemoteFile | None


def run_remote_trials(specs: Sequence[TrialSpec], pool: Pool) -> Iterator[TrialResult]:
    """Yield the results in the order of `specs`, each after its run has been unzipped into the experiment's folder."""
    for spec, (result, zipped_run) in zip(specs, pool.map(_run_on_node, map(_prepare, specs)), strict=True):
        with stage_folder(OutputFolder(spec.run_folder, runs.KIND, force=True, is_claimed=True)) as staging:
            unzip_bytes(zipped_run, staging)
        yield result


def _prepare(spec: TrialSpec) -> _RemoteTrial:
    curriculum = spec.config.curriculum
    sources = {key: tuple(map(_with_remote_files, getattr(curriculum, key))) for key in ("levels", "space")}
    config = replace(spec.config, curriculum=_with_remote_files(curriculum).model_copy(update=sources))
    suite = spec.suite.model_copy(update={"groups": tuple(map(_with_remote_files, spec.suite.groups))})
    # A user's own files in the run's folder are not sent.
    run_files = tuple(infer_owned_files(spec.run_folder, RUN))
    return _RemoteTrial(
        spec=replace(spec, config=config, suite=suite, progress_file=None),
        stopped_run=RemoteFile(spec.run_folder, run_files) if run_files else None,
        default_skills=RemoteFile(default_skill_folder()),
        coder_skills=None if config.coder.skills is None else RemoteFile(config.coder.skills),
    )


def _with_remote_files(part: _Model) -> _Model:
    """A copy in which each local path is a `RemoteFile`. Files that are named from the library come with every task.

    Only the worlds of a pack are sent, and not its transcripts or input pictures.
    """
    changes = {}
    for key in ("family", "base", "robot"):
        if name := getattr(part, key, None):
            path = Path(name).absolute()
            if path.is_file() or (key == "base" and path.is_dir()):
                changes[key] = RemoteFile(path, WORLD_FILES)
    return part.model_copy(update=changes)


def _run_on_node(trial: _RemoteTrial) -> tuple[TrialResult, bytes]:
    """Run a trial, and zip its run. If it is retried on the same node, it goes on from its last round."""
    os.environ["SIMGEN_SKILLS"] = os.fspath(trial.default_skills)
    skills = None if trial.coder_skills is None else Path(trial.coder_skills)
    # The node has only a copy of the skills, so anything learned here would be lost.
    coder = replace(trial.spec.config.coder, skills=skills, learn=False)
    config = replace(trial.spec.config, coder=coder)
    spec = replace(trial.spec, config=config, experiment_folder=scratch_folder(), cache_folder=node_cache_folder())
    if trial.stopped_run is not None and not spec.run_folder.exists():
        unzip_bytes(RemoteFile(Path(trial.stopped_run)).zip_bytes(), spec.run_folder)
    result = run_trial(spec)
    zipped_run = RemoteFile(spec.run_folder).zip_bytes()
    shutil.rmtree(spec.run_folder)
    return result, zipped_run
