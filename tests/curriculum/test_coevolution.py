from pathlib import Path

import pytest

import simgen
from simgen.curriculum.spec import load_curriculum
from simgen.learn.ppo import Learner


def test_a_promotion_asks_the_coder_and_only_checked_worlds_are_played(server, small_curriculum, monkeypatch):
    floating = "ground(9, 9)\nbox('a', (1, 1, 1), (4, 4, 2))"
    server.script["coder"] = ["ground(6, 6)\nplace('crate')", floating, "place('chair', room=[room('a'), room('b')])"]
    rounds, train_round = [], Learner.train_round
    monkeypatch.setattr(Learner, "train_round", lambda self: rounds.append(train_round(self)) or rounds[-1])
    run = simgen.coevolve(small_curriculum(), "run", steps=80_000, model="openai:coder")
    requests = [messages[1]["content"].splitlines()[0] for messages in server.asked("coder")]
    assert requests == ["Request: a 6 by 6 m yard with a crate", *["Request: two rooms with a chair"] * 2]
    assert list(run.promotions) == [1]
    for record, played in zip(run.history, rounds, strict=True):
        assert record.level == 1 or all(episode.world < 3 for episode in played)
    assert {episode.world for played in rounds for episode in played} == set(range(6))
    harder = simgen.load_pack("run/levels/1")
    assert simgen.check(harder).ok
    assert all(len(world.rooms) == 2 and all(2 <= e.length <= 5 for e in world.episodes) for world in harder)


def test_a_level_that_cannot_be_built_stops_the_run_and_keeps_the_policy(server, small_curriculum):
    server.script["coder"] = ["ground(6, 6)\nplace('crate')", "nonsense("]
    with pytest.raises(simgen.RejectedError):
        simgen.coevolve(small_curriculum(), "run", steps=80_000, model="openai:coder")
    assert simgen.load_run("run").steps > 0


def test_the_built_in_ladder_has_eight_levels_of_different_structure():
    levels = load_curriculum("ladder").levels
    worlds = [simgen.generate(rung.request, f"out{n}", sampling=rung.sampling(5))[0] for n, rung in enumerate(levels)]
    assert [len(world.rooms) for world in worlds] == [0, 0, 0, 0, 3, 5, 9, 0]
    assert ["partition" in worlds[2].object_counts, "dead_end" in worlds[3].object_counts] == [True, True]
    assert worlds[7].object_counts["wall"] > 10


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "levels:\n  - request: a maze\n    treshold: 0.5",
            "levels.0.treshold: unknown key; the nearest is 'threshold'",
        ),
        ("levels:\n  - request: a maze\n    threshold: 80", "levels.0.threshold"),
        ("levels:\n  - request: a maze\n    path: [9, 3]", "low < high"),
        ("levels:\n  - request: a maze\n  - request: a sense of dread", "understood nothing"),
        ("levels:\n  - request: a maze\n  - request: 9999 crates", "Ask for fewer"),
        ("levels: []", "at least 1"),
        ("levels: [{request: a maze}]\nsteps: 1\nsteps: 2", "line 3.*given twice"),
        ("levels: [{request: a maze}]\nlearner: huge", "Unknown learner preset"),
        ("levels: [", "not valid YAML"),
        ("", "expected keys"),
    ],
)
def test_a_bad_curriculum_is_explained_before_anything_is_written(text, words):
    Path("bad.yaml").write_text(text)
    with pytest.raises(simgen.InputError, match=words):
        simgen.coevolve("bad.yaml", "run")
    assert not Path("run").exists()
