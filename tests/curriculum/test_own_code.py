"""A user's teacher and learner, named by their import paths."""

import numpy as np
import pytest

import simgen
from tests.curriculum.yards import episodes, yards


class Second(simgen.Teacher):
    class Settings(simgen.Teacher.Settings):
        episode: int = 0

    def weights(self):
        return (self.archive.levels == (1, self.settings.episode)).all(axis=1)


class Forward(simgen.Policy):
    def attach(self, env, seed):
        return lambda observations: np.zeros(env.num_envs, int)


class Counter(simgen.Learner):
    rounds = 0

    def train_round(self, spent):
        if not hasattr(self, "seen"):
            self.seen = self.env.reset()
        for _ in range(30):
            self.env.step(np.zeros(self.env.num_envs, int))
        self.rounds += 1

    def policy(self):
        return Forward()

    def dump(self, whole):
        return str(self.rounds).encode()

    def load(self, file):
        self.rounds = int(file.read_text())


def test_a_teacher_of_ones_own_decides_what_is_played_and_must_be_named_again_to_resume():
    name = f"{__name__}:Second"
    simgen.coevolve(yards(teachers={name: {"episode": 2}}), "run", teacher=name, steps=256)
    assert {(each["world"], each["episode"]) for each in episodes("run")} == {(1, 2)}
    with pytest.raises(simgen.InputError, match="name it again with `teacher=`"):
        simgen.coevolve("yards.yaml", "run", resume=True)


@pytest.mark.slow
@pytest.mark.parametrize("teacher", ["frontier", "plr", "sfl"])
def test_a_learner_of_ones_own_works_with_the_teachers_and_is_resumed(teacher):
    name = f"{__name__}:Counter"
    simgen.coevolve(yards(), "run", teacher=teacher, learner=name, steps=4000)
    run = simgen.coevolve("yards.yaml", "run", learner=name, resume=True, steps=8000)
    assert (run.path / "policy.bin").read_text() == str(len(run.history)) == "5"
    assert len(episodes("run")) > 300


@pytest.mark.parametrize(
    ("method", "answer", "words"),
    [
        ("weights", [1], "a number for each of the 15 levels"),
        ("weights", [0] * 15, "at least one must be above 0"),
        ("weights", [np.nan] * 15, "finite"),
        ("probes", [15], "rows of the archive"),
        ("orders", [], "at least one world"),
        ("orders", ["a maze"], "simgen.Order"),
        ("orders", [simgen.Order(1, 0)], "source must be from 0 to 0"),
    ],
)
def test_a_teachers_mistake_is_explained(monkeypatch, method, answer, words):
    monkeypatch.setattr(Second, method, lambda *_: answer)
    with pytest.raises(simgen.InputError, match=f"Second is at fault.*{words}"):
        simgen.coevolve(yards(), "run", teacher=f"{__name__}:Second")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"teacher": "fronteer"}, "'frontier'"),
        ({"teacher": "nowhere:Teacher"}, "Cannot load the teacher"),
        ({"teacher": f"{__name__}:Counter"}, "subclass of simgen.Teacher"),
        ({"learner": "simgen:Learner"}, "Write its dump, load, policy, train_round"),
    ],
)
def test_what_is_no_teacher_or_learner_is_refused(options, words):
    with pytest.raises(simgen.InputError, match=words):
        simgen.coevolve(yards(), "run", **options)
