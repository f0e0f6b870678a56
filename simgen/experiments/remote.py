"""Trials on a cluster: each takes its files along, trains in its node's scratch folder, and sends its run back."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from simgen.core.files.archives import RemoteFile, unzip_bytes
from simgen.core.files.output import OutputFolder, stage_folder
from simgen.core.files.ownership import RUN, infer_owned_files
from simgen.core.parallel.node import scratch_folder
from simgen.core.parallel.pool import Pool
from simgen.experiments import trial
from simgen.experiments.examining import node_pool
from simgen.experiments.results import TrialResult, run_folder
from simgen.learn import runs
from simgen.packs.pack import WORLD_FILES
from simgen.skills.library import default_skill_folder

_Model = TypeVar("_Model", bound=BaseModel)


@dataclass(frozen=True)
class _Posting:
    """`begun` is its run, if that was stopped on the way. `skills` is the user's folder of learned ones."""

    work: trial.TrialSpec
    begun: RemoteFile | None
    skills: RemoteFile


def carry_out_all(waiting: Sequence[trial.TrialSpec], pool: Pool) -> Iterator[TrialResult]:
    """The results in order. Each one's run is in its place by then."""
    for work, (result, zip_bytes) in zip(waiting, pool.map(_carry_out, map(_posting, waiting)), strict=True):
        with stage_folder(OutputFolder(_folder(work), runs.KIND, force=True, is_claimed=True)) as staging:
            unzip_bytes(zip_bytes, staging)
        yield result


def _folder(work: trial.TrialSpec) -> Path:
    return run_folder(work.experiment, work.arm, work.syllabus.seed)


def _posting(work: trial.TrialSpec) -> _Posting:
    spec = work.syllabus.curriculum
    sources = {key: tuple(map(_with_remote_files, getattr(spec, key))) for key in ("levels", "space")}
    syllabus = replace(work.syllabus, curriculum=_with_remote_files(spec).model_copy(update=sources))
    suite = work.suite.model_copy(update={"groups": tuple(map(_with_remote_files, work.suite.groups))})
    # A copy of the skills would learn for nobody.
    coder: Any = {**work.coder, "learn": False}
    if isinstance(coder.get("skills"), str | os.PathLike):
        coder["skills"] = RemoteFile(Path(coder["skills"]).expanduser().absolute())
    moved = replace(work, syllabus=syllabus, suite=suite, coder=coder, beacon=None)
    # A user's own files in the run's folder stay at home.
    run_files = tuple(infer_owned_files(_folder(work), RUN))
    begun = RemoteFile(_folder(work), run_files) if run_files else None
    return _Posting(moved, begun, RemoteFile(default_skill_folder()))


def _with_remote_files(part: _Model) -> _Model:
    """With each file that it names by a path. Those that it names from the library come with every task.

    Of a pack only the worlds go, and not its transcripts or input pictures.
    """
    names = {key: getattr(part, key, None) for key in ("family", "base", "robot")}
    paths = {key: Path(name).absolute() for key, name in names.items() if name}
    found = {key: path for key, path in paths.items() if path.is_file() or (key == "base" and path.is_dir())}
    return part.model_copy(update={key: RemoteFile(path, WORLD_FILES) for key, path in found.items()})


def _carry_out(posting: _Posting) -> tuple[TrialResult, bytes]:
    """If its worker dies and it comes to the same node again, it goes on from its last round."""
    os.environ["SIMGEN_SKILLS"] = os.fspath(posting.skills)
    work = replace(posting.work, experiment=scratch_folder(), pool=node_pool())
    if posting.begun is not None and not _folder(work).exists():
        unzip_bytes(RemoteFile(Path(posting.begun)).zip_bytes(), _folder(work))
    result, zip_bytes = trial.run_trial(work), RemoteFile(_folder(work)).zip_bytes()
    shutil.rmtree(_folder(work))
    return result, zip_bytes
