"""Training a navigator on a fixed set of worlds."""

import logging
import os
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from simgen.files.growing import InPlaceWriter
from simgen.files.output import OutputFolder
from simgen.jobs.progress import Progress, no_progress
from simgen.learn import runs
from simgen.learn.learners import make_training_env, require_learner
from simgen.learn.plan import TrainConfig, source_of
from simgen.learn.session import Trainer
from simgen.packs.damage import without_damaged
from simgen.packs.pack import Pack
from simgen.sim.robot import RobotLike
from simgen.sim.sources import WorldsLike, resolve_worlds

_log = logging.getLogger(__name__)


def train(
    pack: WorldsLike,
    out: str | os.PathLike[str],
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    learner: str | os.PathLike[str] | None = None,
    learner_model: str | None = None,
    robot: RobotLike | None = None,
    task: str | None = None,
    engine: str | None = None,
    actions: str | None = None,
    resume: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
    **options: Any,
) -> runs.Run:
    """Train for `steps` or `minutes`, rounded up to whole rounds, and keep the result in the run folder `out`.

    `learner` is a preset's name or file, or the `module:Class` of your own `Learner`. `learner_model` is the model of
    one that keeps rules. `options` go to the environment. What is left out comes from the preset,
    and the seed is 0. With `resume`, it comes from the run in `out`, which goes on from its last checkpoint.
    A pack's damaged worlds are left out, with a warning.
    """
    named = {"robot": robot, "task": task, "engine": engine, "actions": actions}
    options |= {name: value for name, value in named.items() if value is not None}
    wishes, folder, worlds = (
        TrainConfig(learner, seed, steps, minutes, options, learner_model),
        Path(out),
        resolve_worlds(pack),
    )
    inputs = (worlds.source,) if isinstance(worlds, Pack) else ()
    with ExitStack() as stack:
        writer = stack.enter_context(InPlaceWriter(OutputFolder(folder, runs.KIND, force, resume, inputs)))
        record = runs.read_record(folder) if writer.is_resumed else None
        if record:
            plan = wishes.resuming(record, folder, worlds)
        else:
            plan = wishes.afresh(worlds)
            if resume:
                _log.info("%s has no checkpoint yet, so training starts from the beginning.", folder)
        progress("Training", 0, plan.steps or 1, "starting")
        require_learner(plan.preset)
        # A run is known by its whole pack, so that it can still be resumed when a world is damaged or remade.
        source = source_of(worlds)
        if isinstance(worlds, Pack):
            worlds = without_damaged(worlds)
        env = stack.enter_context(closing(make_training_env(worlds, plan.preset, **plan.options)))
        earlier = (folder, record) if record else None
        session = Trainer(env, plan.preset, plan.seed, plan.steps, source, plan.minutes, earlier=earlier)
        stack.enter_context(session.evaluating_on(worlds))
        if record:
            if session.spent >= 1:
                _log.info("%s has used its budget. To train it further, raise --steps or --minutes.", folder)
                return runs.Run(folder)
            _log.info("Resuming from step %s.", f"{session.steps:,}")
            writer.reopen()
        else:
            # A run that is being replaced stays until the new one has shown that it can train.
            with writer.begin() as staging, session.saving(staging):
                session.train_round(staging, progress)
        with session.saving(folder):
            while session.spent < 1:
                session.train_round(folder, progress)
    return runs.Run(folder)
