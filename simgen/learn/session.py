"""Training that keeps a run folder up to date."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simgen.errors import InputError, SimgenError
from simgen.files.checksums import sealed
from simgen.files.reading import to_data
from simgen.files.writing import write_file, write_json
from simgen.jobs.progress import Progress
from simgen.learn import runs
from simgen.learn.history import History
from simgen.learn.learners import make_learner
from simgen.learn.logs import Logs, round_figures
from simgen.learn.plan import rules_of
from simgen.learn.preset import AnyPreset, storable
from simgen.learn.watching import Diagnosis, Outcome, Watcher
from simgen.seeds import derive_seed
from simgen.sim.control import simulator_of
from simgen.version import __version__

if TYPE_CHECKING:
    from simgen.sim.sb3_env import NavVecEnv

_CHECKPOINT_SECONDS = 30.0
# After these rounds: close together while the policy changes fast, and then further and further apart.
_SNAPSHOT_ROUNDS = {2, 4, 8, *(share << power for share in (2, 3) for power in range(3, 40))}


class Session:
    """A learner, its budget and the record of its rounds. It may go on from the `record` of a run in a `folder`."""

    def __init__(
        self,
        env: "NavVecEnv",
        preset: AnyPreset,
        seed: int,
        steps: int | None,
        source: dict[str, Any],
        minutes: float | None = None,
        diagnose: Diagnosis | None = None,
        earlier: tuple[Path, runs.Record] | None = None,
    ) -> None:
        self._sim = simulator_of(env)
        self._watcher = Watcher(self._sim, diagnose)
        head = f"simgen-{runs.KIND}", runs.VERSION, __version__
        record = runs.Record(*head, seed, steps, self._sim.interface, storable(preset), source)
        self._record = replace(record, planned_minutes=minutes, environment=rules_of(self._sim.options))
        self._history = History(earlier[1].history if earlier else ())
        self._logs: Logs | None = None
        self.steps, self.seconds = (self.rounds[-1].steps, self.rounds[-1].seconds) if self.rounds else (0, 0.0)
        # A resumed run gets new episodes, and not those that it began with.
        again = (self.steps,) if self.steps else ()
        self.learner = make_learner(env, preset, derive_seed(seed, "resumed", *again) if again else seed)
        # SB3 seeds slot i with seed + i, so runs with neighbouring seeds would play the same episodes.
        env.seed(derive_seed(seed, "slots", *again))
        self._unsaved: dict[int, bytes] = {}
        if earlier:
            self.learner.load(runs.checkpoint_file(earlier[0], self.steps, preset.suffix))
            self._record = replace(self._record, snapshots=earlier[1].snapshots)
        else:
            self.keep_snapshot()
        self._saved = time.monotonic()
        self._began = self._saved - self.seconds

    @property
    def rounds(self) -> list[runs.Round]:
        return self._history.rounds

    @property
    def spent(self) -> float:
        """The share of the budget that is used."""
        return self._record.spent(self.steps, self.seconds)

    def keep_snapshot(self) -> None:
        if self.steps not in self._record.snapshots:
            self._unsaved[self.steps] = self.learner.dump(False)

    def save(self, folder: Path) -> None:
        """Each file is replaced in one step, and `run.json` last, so that it never names what is not there."""
        snapshots, suffix = (*self._record.snapshots, *self._unsaved), self._record.learner.suffix
        record = replace(self._record, history=tuple(self.rounds), snapshots=snapshots)
        checkpoint = runs.checkpoint_file(folder, record.history[-1].steps if record.history else 0, suffix)
        files = {runs.snapshot_file(folder, steps, suffix): state for steps, state in self._unsaved.items()}
        files[checkpoint] = self.learner.dump(True)
        files[runs.policy_file(folder, suffix)] = self.learner.dump(False)
        with writing(folder):
            for path, content in files.items():
                path.parent.mkdir(exist_ok=True)
                write_file(path, content)
            write_json(folder / runs.HEAD, sealed(to_data(record)), indent=None)
            for earlier in set(checkpoint.parent.glob(f"*{suffix}")) - {checkpoint}:
                earlier.unlink()
        self._record, self._unsaved, self._saved = record, {}, time.monotonic()

    @contextmanager
    def saving(self, folder: Path) -> Iterator[None]:
        """Save at the end of a block, so that Ctrl-C loses no training, unless the learner is ruined."""
        try:
            yield
        finally:
            if not self.learner.is_ruined:
                self.save(folder)

    def train_round(self, folder: Path, progress: Progress) -> None:
        """A round, and now and then a checkpoint."""
        self.play_round(folder)
        if time.monotonic() - self._saved > _CHECKPOINT_SECONDS:
            self.save(folder)
        self.report(progress)

    def play_round(self, folder: Path, level: int | None = None) -> list[Outcome]:
        """One round of the learner's, logged. Episodes run on across rounds, and each is given when it ends."""
        began, before = time.monotonic(), self.rounds[-1].steps if self.rounds else 0
        advantages = self.learner.train_round(self.spent)
        if not (taken := self._watcher.steps):
            raise InputError("The learner took no step in its round, so training would never end. Step its env.")
        played = self._watcher.collect(advantages)
        self.steps, self.seconds = self.steps + taken, round(time.monotonic() - self._began, 2)
        rate = round(taken / max(time.monotonic() - began, 1e-9))
        row = {"steps": self.steps, "seconds": self.seconds, "steps_per_second": rate, "level": level}
        with writing(folder):
            if self._logs is None:
                self._logs = Logs()
                self._logs.begin(folder, before)
            self._logs.add(folder, {**row, **round_figures(played, self.learner.figures)})
        self._history.add(self.steps, self.seconds, level, self._sim.started, played)
        if len(self.rounds) in _SNAPSHOT_ROUNDS:
            self.keep_snapshot()
        return played

    def report(self, progress: Progress, *notes: str) -> None:
        if (success := self._history.recent_success()) is not None:
            notes += (f"success {success:.0%}",)
        if (minutes := self._record.planned_minutes) is None:
            done, total = self.steps, self._record.planned_steps or 1
        else:
            total = math.ceil(60 * minutes)
            done, notes = int(self.spent * total), ("seconds", f"{self.steps:,} steps", *notes)
        progress("Training", min(done, total), total, ", ".join(notes))


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SimgenError(f"Could not save the run in {folder}: {error.strerror}.") from error
