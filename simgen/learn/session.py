"""Training that keeps a run folder up to date. Importing this module imports torch."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from simgen.errors import SimgenError
from simgen.files.reading import to_data
from simgen.files.writing import write_file, write_json
from simgen.jobs.progress import Progress
from simgen.learn import runs
from simgen.learn.ppo import Learner, Played
from simgen.learn.preset import Preset
from simgen.sim.sb3_env import PointNavVecEnv
from simgen.sim.simulator import simulator_of
from simgen.version import __version__

_CHECKPOINT_SECONDS = 30.0
_ROUNDS_SHOWN = 10


class Session:
    """A learner and the record of its rounds."""

    def __init__(self, env: PointNavVecEnv, preset: Preset, seed: int, steps: int, source: dict[str, Any]) -> None:
        self.learner = Learner(env, preset, seed, steps)
        interface = simulator_of(env).interface
        self._record = runs.Record(
            f"simgen-{runs.KIND}", runs.VERSION, __version__, seed, steps, interface, preset, source
        )
        self._history: list[runs.Round] = []
        self._began = self._saved = time.monotonic()

    def save(self, folder: Path) -> None:
        try:
            write_file(folder / runs.WEIGHTS, self.learner.weights())
            write_file(folder / runs.OPTIMISER, self.learner.optimiser_state())
            write_json(folder / runs.HEAD, to_data(replace(self._record, history=tuple(self._history))))
        except OSError as error:
            raise SimgenError(f"Could not save the run in {folder}: {error.strerror}.") from error
        self._saved = time.monotonic()

    @contextmanager
    def saving(self, folder: Path) -> Iterator[None]:
        """Save at the end of a block, however it ends, so that Ctrl-C loses no training."""
        try:
            yield
        finally:
            self.save(folder)

    def train_round(self, folder: Path, progress: Progress, level: int | None = None) -> list[Played]:
        played = self.learner.train_round()
        success = fmean(episode.success for episode in played) if played else None
        spl = fmean(episode.spl for episode in played) if played else None
        seconds = round(time.monotonic() - self._began, 2)
        self._history.append(runs.Round(self.learner.steps, seconds, len(played), success, spl, level))
        if time.monotonic() - self._saved > _CHECKPOINT_SECONDS:
            self.save(folder)
        recent = self._history[-_ROUNDS_SHOWN:]
        episodes = sum(past.episodes for past in recent)
        notes = [] if level is None else [f"level {level}"]
        if episodes:
            notes.append(f"success {sum((past.success or 0) * past.episodes for past in recent) / episodes:.0%}")
        planned = self._record.planned_steps
        progress("Training", min(self.learner.steps, planned), planned, ", ".join(notes))
        return played
