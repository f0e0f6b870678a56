"""The co-evolution loop: the learner's success decides when the coder is asked for harder worlds."""

import logging
import os
from pathlib import Path

from simgen.coder.brief import OFFLINE, Brief, Terms
from simgen.coder.loop import Commission
from simgen.curriculum.ladder import Ladder
from simgen.curriculum.spec import load_curriculum
from simgen.errors import InputError, require_whole, unknown
from simgen.files.writing import check_destination, staged_folder
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress, renamed, silent
from simgen.learn import runs
from simgen.learn.preset import load_preset
from simgen.packs.pack import Pack
from simgen.packs.writer import write_previewed
from simgen.seeds import derive_seed
from simgen.sim.control import simulator_of

TEACHERS = {"ladder": Ladder}

_log = logging.getLogger(__name__)


def level_pack(run: Path, level: int) -> Path:
    return run / "levels" / str(level)


def coevolve(
    curriculum: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    teacher: str = "ladder",
    steps: int | None = None,
    seed: int = 0,
    model: str = OFFLINE,
    critic: str | None = None,
    workers: int = 1,
    force: bool = False,
    progress: Progress = silent,
) -> runs.Run:
    """Train up a curriculum, given by name or path. Each level's checked worlds are kept in `out/levels/N`."""
    spec, folder = load_curriculum(curriculum), Path(out)
    preset, steps = load_preset(spec.learner), spec.steps if steps is None else steps
    require_whole("steps", steps, 1)
    require_whole("seed", seed, 0)
    if teacher not in TEACHERS:
        raise InputError(unknown("teacher", teacher, TEACHERS))
    check_destination(folder, runs.KIND, runs.HEAD, force)
    # Made now, so that a request which the coder refuses shows before the training and not an hour into it.
    commissions = [
        Commission(Brief(rung.request), Terms(model, critic, sampling=rung.sampling(spec.episodes)))
        for rung in spec.levels
    ]
    ladder = TEACHERS[teacher]([rung.threshold for rung in spec.levels], spec.window, spec.replay)
    source = {"curriculum": spec.model_dump(mode="json"), "teacher": teacher, "model": model, "critic": critic}

    with Pool(workers) as pool:

        def commission(level: int, run: Path) -> Pack:
            shown = renamed(progress, f"Level {level} {spec.levels[level].name}".strip())
            worlds = commissions[level].worlds(spec.worlds, derive_seed(seed, "level", level), pool, shown)
            return write_previewed(worlds, level_pack(run, level), force=False)

        with staged_folder(folder, runs.KIND, runs.HEAD, force) as staging:
            first = list(commission(0, staging))
            # Torch takes seconds to import, so it waits until the arguments are known to be good.
            from simgen.learn.ppo import training_env
            from simgen.learn.session import Session

            env = training_env(first, preset)
            session = Session(env, preset, int(seed), int(steps), source)
            session.save(staging)
        ladder.promote(range(len(first)))
        slots = simulator_of(env).slots
        with session.saving(folder):
            while not session.learner.finished:
                if ladder.wants_next_level:
                    _log.info("Level %d was mastered after %s steps.", ladder.level, f"{session.learner.steps:,}")
                    ladder.promote(env.add_worlds(commission(ladder.level + 1, folder)))
                env.set_world_weights(ladder.weights())
                played = session.train_round(folder, progress, ladder.level)
                running = [(serial, world, None) for serial, world in slots[["serial", "world"]].tolist()]
                ladder.observe([*((each.serial, each.world, each.success) for each in played), *running])
    return runs.Run(folder)
