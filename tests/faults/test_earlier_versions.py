"""Jobs that an earlier version began can be carried on, and what a user added to them is kept."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

import simgen
from simgen.core.files.checksums import verify_checksum, with_checksum
from simgen.rule_coder import request as offline
from tests.experiments.test_running import stored, study
from tests.presets import small_preset

FEW = simgen.Sampling(2)


def refuse_every_request(monkeypatch):
    def refuse(*_):
        raise simgen.InputError("This version does not know the place.")

    monkeypatch.setattr(offline, "require_known_place", refuse)


def test_a_job_goes_on_with_its_program_although_its_request_is_now_refused(monkeypatch):
    simgen.generate("a 6 by 6 m yard with two crates", "pack", count=1, sampling=FEW)
    refuse_every_request(monkeypatch)
    pack = simgen.generate("a 6 by 6 m yard with two crates", "pack", count=2, sampling=FEW, resume=True)
    assert len(pack) == 2
    assert pack.missing == 0


@pytest.mark.slow
def test_a_run_goes_on_with_its_programs_although_their_requests_are_now_refused(monkeypatch, small_curriculum):
    options = {"teacher": "random", "learner": small_preset()}
    before = simgen.coevolve(small_curriculum(), "run", steps=128, **options).steps
    refuse_every_request(monkeypatch)
    assert simgen.coevolve(small_curriculum(), "run", steps=2 * before, resume=True, **options).steps > before


@pytest.mark.parametrize("way", ["force", "resume"])
def test_what_a_user_changed_in_a_run_with_no_record_is_kept(way, divided):
    pack, learner = simgen.write_pack([divided], "pack"), small_preset()
    simgen.train(pack, "run", steps=64, learner=learner)
    Path("run/.simgen-files.json").unlink()
    shutil.copy("run/policy.safetensors", "run/checkpoints/1.safetensors")
    copy = Path("run/checkpoints/1.safetensors").read_bytes()
    with Path("run/progress.csv").open("a") as table:
        table.write("# my note")
    for name in ("checkpoints/1.safetensors", "progress.csv"):
        os.utime(Path("run", name), (time.time() + 86_400,) * 2)
    simgen.train(pack, "run", steps=256, learner=learner, **{way: True})
    assert copy in [path.read_bytes() for path in Path("run/checkpoints").iterdir()]
    assert any(b"# my note" in path.read_bytes() for path in Path("run").glob("progress.csv*"))


@pytest.mark.slow
def test_an_experiment_that_gains_a_seed_does_not_mix_two_kinds_of_spl():
    arms = {"random": {"teacher": "random"}}
    simgen.run_experiment(study(arms=arms, seeds=[1]), "out")
    right = stored("out")["random", 1]["scores"]
    head = Path("out/experiment.json")
    record = verify_checksum(json.loads(head.read_text()), head)
    for result in record["results"]:
        del result["evaluated"], result["rescored"]
        for score in result["scores"]:
            score["spl"] = dict.fromkeys(score["spl"], 0.999)
    head.write_text(json.dumps(with_checksum(record)))
    simgen.run_experiment(study(arms=arms, seeds=[1, 2]), "out", resume=True)
    assert set(stored("out")) == {("random", 1), ("random", 2)}
    assert stored("out")["random", 1]["scores"] == right
