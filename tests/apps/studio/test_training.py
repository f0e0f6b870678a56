"""The tasks of the Train screen, run in this process."""

import pytest

import simgen
from simgen.apps.studio.task import TaskContext
from simgen.apps.studio.train import TrainTask
from simgen.core.parallel.progress import no_progress
from tests.presets import small_preset


def test_resuming_follows_the_budget_that_the_command_line_has_since_given(setup, varied):
    def stop_at_128(task, done, total, note):
        if done >= 128:
            raise KeyboardInterrupt

    pack = simgen.write_pack(varied[:1], setup.workspace.root / "pack")
    out = setup.workspace.root / "runs" / "mine"
    simgen.train(pack, out, steps=64, learner=small_preset(), seed=3)
    with pytest.raises(KeyboardInterrupt):
        simgen.train(pack, out, steps=256, resume=True, progress=stop_at_128)
    assert simgen.load_run(out).steps == 128
    TrainTask(kind="train", name="mine", pack="pack", steps=64, resume=True).run(TaskContext(setup, no_progress))
    assert simgen.load_run(out).steps == 256
