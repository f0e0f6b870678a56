"""The navigator that learns rules, with a scripted model."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import simgen
from simgen.learn.rule_learner import Rulebook, describe_observation, parse_move, parse_rules
from tests.curriculum.yards import episodes, yards
from tests.presets import small_preset
from tests.scenes import world

RULE = "Always go in the direction of the goal."


def teachable(request):
    """It goes the wrong way until it has been given the rule, which it finds when it is asked to reflect."""
    texts = [json.dumps(message["content"]) for message in request["messages"]]
    if len(texts) == 1:
        return f"Here are some:\n- {RULE}"
    return f"Move: {re.search(r'away, ([a-z-]+)', texts[1])[1]}. Rules: 1" if RULE in texts[0] else "Move: back"


def rules_preset(**changes):
    Path("rules.yaml").write_text(
        json.dumps({"kind": "rules", "sensors": ["lidar"], "num_envs": 2, "rollout_steps": 45, **changes})
    )
    return "rules.yaml"


@pytest.mark.slow
def test_a_rule_learned_from_a_failure_is_stored_and_raises_the_score(server):
    server.script["pilot"] = [teachable]
    yard = world("ground(12, 12)\nepisode((3, 6, 0), (7, 6))\nepisode((6, 3, 180), (6, 8))")
    options = {"learner": rules_preset(), "learner_model": "openai:pilot", "max_steps": 40}
    run = simgen.train([yard], "run", steps=180, **options)
    assert list(json.loads(Path("run/policy.json").read_text())["rules"]) == [RULE]
    reflection = next(talk for talk in server.asked("pilot") if len(talk) == 1)[0]["content"]
    assert re.search(r"The goal is [\d.]+ m away.* Move: back", reflection)
    assert simgen.evaluate(run.policy(0), [yard]).success == 0
    assert simgen.evaluate("run", [yard]).success == 1
    Path("run/policy.json").write_text(Path("run/policy.json").read_text().replace(RULE, RULE[1:]))
    with pytest.raises(simgen.InputError, match=r"policy\.json does not match its checksum"):
        simgen.evaluate("run", [yard])


@pytest.mark.parametrize(
    "teacher", ["frontier", *(pytest.param(name, marks=pytest.mark.long) for name in ("ladder", "accel", "sfl"))]
)
@pytest.mark.slow
def test_it_learns_with_a_teacher(server, teacher):
    server.script["pilot"] = [teachable]
    simgen.coevolve(yards(), "run", teacher=teacher, learner=rules_preset(), learner_model="openai:pilot", steps=360)
    won = [each["success"] for each in episodes("run")]
    assert not won[0]
    assert np.mean(won[2:]) > 0.5


def test_a_vision_model_is_shown_the_camera(server, divided):
    server.script["pilot"] = ["left"]
    preset = rules_preset(sensors=["rgb"], rollout_steps=2)
    simgen.train([divided], "run", steps=1, learner=preset, learner_model="openai:pilot", max_steps=4)
    assert [part["type"] for part in server.asked("pilot")[0][1]["content"]].count("image_url") == 1


def test_only_this_learner_takes_a_model(divided):
    with pytest.raises(simgen.InputError, match='`learner="rules"`'):
        simgen.train([divided], "run", learner=small_preset(), learner_model="openai:pilot")


def test_the_list_is_bounded_and_a_rule_unused_for_twenty_episodes_goes():
    book = Rulebook()
    book.add(["a", "b", "c"], 3)
    book.end_episode(20)
    book.use([1, 9])
    book.add(["C", "d"], 3)
    assert list(book.rules) == ["a", "c", "d"]
    for _ in range(19):
        book.end_episode(20)
    book.use([2])
    assert len(book.rules) == 3
    book.end_episode(20)
    assert book.listing == "1. c"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Move: ahead-left. Rules: 2, 5", ("ahead-left", [2, 5])),
        ("The left is blocked, so by rule #3: **Move:** Back Right", ("back-right", [3])),
        ("<think>left? rule 1</think>Go forward 2 m", ("ahead", [])),
        ("Left, by rule 1? It is blocked.</think>Go right", ("right", [])),
        ("[THINK]Left, by rule 1?[/THINK]Go right", ("right", [])),
        ("I cannot say.", (None, [])),
    ],
)
def test_reading_a_move(reply, expected):
    assert parse_move(reply) == expected


def test_reading_rules_skips_chatter_and_one_that_was_cut_short():
    reply = "Sure, here they are:\n1. Turn left at a wall.\n2) ok\n* Back out of dead ends.\n3. When the goal is beh"
    assert parse_rules(reply, truncated=True) == ["Turn left at a wall.", "Back out of dead ends."]


def test_a_situation_in_words():
    seen = {"goal": np.array([4.26, 0.0, -1.0]), "lidar": np.array([1.0, 2, 3, 4])}
    words = "The goal is 4.3 m away, right. Metres of room: ahead 1.0, left 2.0, back 3.0, right 4.0."
    assert describe_observation(seen, np.radians([0, 90, 180, 270])) == words
