"""What `eval` measures, against hand calculations, and under which rules."""

import csv
import json
import math
import shlex
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import simgen
from simgen.nav.motion import FORWARD, LEFT, STOP
from tests.maps import command
from tests.presets import small_preset
from tests.scenes import world

STRAIGHT = "ground(12, 4)\nepisode((1, 2, 0), (5.1, 2))"
TRAINED_WITH = {"sliding": True, "end_on_collision": True, "success_distance": 0.5, "max_steps": 6}


def scripted(*actions):
    """A policy for one episode, which then turns on the spot."""
    waiting = list(actions)
    return lambda observation: waiting.pop(0) if waiting else LEFT


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    return simgen.write_pack([world(STRAIGHT)], tmp_path_factory.mktemp("straight") / "pack")


@pytest.fixture(scope="module")
def run(straight, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    learner = small_preset(file=folder / "small.yaml")
    return simgen.train(straight, folder / "run", learner=learner, steps=64, **TRAINED_WITH)


def eval_json(capsys, *arguments):
    assert command("eval", *map(str, arguments), "--json") == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("success_distance", [1.0, 0.3])
def test_spl_is_measured_to_the_goal_region(straight, success_distance):
    # Half a metre back, and then ahead until the first step that ends within the region.
    steps_ahead = math.ceil((4.6 - success_distance) / 0.25)
    policy = scripted(*[LEFT] * 12, FORWARD, FORWARD, *[LEFT] * 12, *[FORWARD] * steps_ahead)
    (result,) = simgen.evaluate(policy, straight, success_distance=success_distance).results
    expected = (4.1 - success_distance) / (0.5 + 0.25 * steps_ahead)
    assert result.success
    assert result.spl == pytest.approx(expected)
    assert result.soft_spl == pytest.approx(expected)
    assert result.shortest_to_region == pytest.approx(4.1 - success_distance)


def test_info_gives_the_same_spl_in_every_form_of_the_environment(straight):
    single = gymnasium.make("simgen/PointNav-v0", pack=straight)
    batch = gymnasium.make_vec("simgen/PointNav-v0", num_envs=1, pack=straight)
    sb3 = simgen.make_sb3_env(straight, 1)
    for env in (single, batch, sb3):
        env.reset()
    for _ in range(13):
        infos = single.step(FORWARD)[4], batch.step([FORWARD])[4], sb3.step(np.array([FORWARD]))[3][0]
    for info in infos:
        assert info["spl"] == pytest.approx(3.1 / 3.25)


def test_the_goal_region_does_not_reach_through_a_wall(divided):
    env = gymnasium.make("simgen/PointNav-v0", pack=[divided])
    _, info = env.reset(options={"start": (5.6, 1, 0), "goal": (6.4, 1)})
    act = simgen.load_policy("oracle").attach(env)
    positions = [info["position"]]
    while "spl" not in info:
        *_, info = env.step(act({"goal": np.zeros(3)}))
        positions.append(info["position"])
    walked = np.linalg.norm(np.diff(positions, axis=0), axis=1).sum()
    # Up to the wall's end, round its two corners at the body's radius, and down until 1 m is left.
    tangent = math.sqrt(0.35**2 + 4**2 - 0.18**2)
    arc = 0.18 * (math.atan2(4, 0.35) + math.asin(0.18 / math.hypot(0.35, 4)))
    assert info["spl"] * walked == pytest.approx(2 * (tangent + arc) + 0.1 - 1, abs=0.02)


def test_soft_spl_counts_progress_to_the_goal_region(straight):
    (result,) = simgen.evaluate(scripted(*[FORWARD] * 4), straight, max_steps=5).results
    assert result.soft_spl == pytest.approx(1 / 3.1)


def test_objectnavs_spl_is_measured_to_where_the_object_is_within_reach():
    yard = world("ground(12, 4)\nplace('crate', at=(9, 2), yaw=0, size=(1, 1, 0.6))")
    env = gymnasium.make("simgen/ObjectNav-v0", pack=[yard])
    _, info = env.reset(options={"start": (2.1, 2, 0), "goal": "crate"})
    while "spl" not in info:
        *_, info = env.step(FORWARD)
    assert info["spl"] == pytest.approx((8.5 - 1 - 2.1) / 5.5, abs=0.003)


def test_collisions_and_failures_are_counted():
    # The second episode meets the ground's edge on its way, and the third drives into it for good.
    episodes = "episode((1, 2, 0), (5.1, 2))\nepisode((1, 2, 180), (5.1, 2))\nepisode((1, 2, 180), (9, 2))"

    def turn_when_blocked_near_the_goal(observation):
        distance, cos, _ = observation["goal"]
        return LEFT if 4.9 < distance < 5 and cos < 0.99 else FORWARD

    scores = simgen.evaluate(turn_when_blocked_near_the_goal, [world(f"ground(12, 4)\n{episodes}")], max_steps=60)
    figures = scores.as_dict()
    assert figures["success"] == pytest.approx(2 / 3)
    assert figures["collision_free_success"] == pytest.approx(1 / 3)
    assert figures["failures"] == {"collided": 1}


def test_a_stop_and_a_terminate_function_are_failures_of_their_own(straight):
    assert simgen.evaluate(scripted(STOP), straight, stop_action=True).failures == {"stopped short": 1}
    scores = simgen.evaluate(scripted(), straight, terminate=lambda step: step.steps > 1)
    assert scores.failures == {"ended by terminate": 1}


def test_the_headline_says_what_was_measured(capsys):
    gap = "ground(12, 6)\nwall((6, 0), (6, 2.6))\nwall((6, 3.4), (6, 6))\nepisode((2, 3, 0), (10, 3))\n"
    simgen.write_pack([world(gap + "episode((1, 1, 0), (4, 5))")], "pack")
    Path("wide.yaml").write_text("body: {radius: 0.5}")
    assert command("eval", "oracle", "pack", "--robot", "wide.yaml") == 0
    lines = capsys.readouterr().out.splitlines()
    assert "1 left out" in lines[0]
    assert "without collisions 100.0%" in lines[1]
    assert lines[5].startswith("Protocol: standard (success is coming within 1 m of the goal, collisions are allowed")


def test_objectnav_counts_the_episodes_of_a_world_with_nothing_to_find():
    worlds = [world("ground(9, 9)\nplace('bench')"), world("ground(9, 9)")]
    scores = simgen.evaluate("oracle", worlds, task="ObjectNav")
    assert scores.episodes == 3
    assert scores.left_out == 3


def test_a_damaged_world_is_left_out_and_the_others_keep_their_indices(straight, divided):
    pack = simgen.write_pack([divided, straight[0]], "pack")
    (pack.path / "worlds" / pack.info[0].id / "world.json").write_text("{")
    scores = simgen.evaluate("oracle", "pack")
    assert [result.world for result in scores.results] == [1]
    assert scores.left_out == 1


def test_habitat_stops_a_policy_that_has_no_stop_action_and_says_so(straight, capsys):
    (result,) = simgen.evaluate(lambda observation: FORWARD, straight, protocol="habitat").results
    assert (result.success, result.steps) == (True, 16)
    assert result.spl == pytest.approx(3.9 / 4)
    figures = eval_json(capsys, "oracle", straight.path, "--protocol", "habitat")
    assert figures["protocol"] == "habitat"
    assert figures["success"] == 1
    assert "goal sensor read under 0.2 m" in figures["notes"][0]
    assert command("eval", "oracle", str(straight.path), "--protocol", "habitat") == 0
    assert "goal sensor read under 0.2 m" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("actions", "success"), [([FORWARD] * 16 + [STOP], 1), ([FORWARD] * 15 + [STOP], 0), ([FORWARD] * 20, 0)]
)
def test_habitat_leaves_stopping_to_a_policy_that_can(straight, actions, success):
    scores = simgen.evaluate(scripted(*actions), straight, protocol="habitat", stop_action=True, max_steps=30)
    assert scores.success == success
    assert scores.protocol.notes == ()


def test_habitats_stop_goes_by_the_goal_sensor_and_not_by_the_truth(straight):
    scores = simgen.evaluate("greedy", [straight[0]] * 40, protocol="habitat", noise={"odometry": 0.2})
    assert 0 < scores.failures["stopped short"] < 40
    for result in scores.results:
        assert result.success == (result.distance < 0.2)


def test_a_protocol_that_cannot_apply_is_refused(straight):
    with pytest.raises(simgen.InputError, match="Did you mean 'habitat'"):
        simgen.evaluate("oracle", straight, protocol="habitats")
    with pytest.raises(simgen.InputError, match="for PointNav"):
        simgen.evaluate("oracle", straight, protocol="habitat", task="ObjectNav")


def test_the_options_of_training_are_kept_and_named(run, straight, capsys):
    for policy in (run, run.path, run.policy(0)):
        scores = simgen.evaluate(policy, straight)
        assert scores.results[0].steps <= 6
        assert scores.protocol.kept == TRAINED_WITH
    assert eval_json(capsys, run.path, straight.path)["protocol"] == "custom"
    assert command("eval", str(run.path), str(straight.path)) == 0
    assert "sliding=True" in capsys.readouterr().out


def test_a_kept_end_on_collision_ends_episodes(run):
    against_the_edge = [world("ground(12, 4)\nepisode((0.2, 2, 180), (5, 2))")] * 8
    results = simgen.evaluate(run, against_the_edge, max_steps=40).results
    assert max(result.collisions for result in results) == 1


def test_the_caller_and_the_protocol_override_training_and_that_is_said(run, straight, capsys):
    figures = eval_json(capsys, run.path, straight.path, "--no-end-on-collision")
    assert figures["protocol_settings"]["end_on_collision"] is False
    assert figures["notes"] == ["Not kept: it was trained with end_on_collision=True, and scored with False."]
    figures = eval_json(capsys, run.path, straight.path, "--protocol", "standard")
    assert figures["protocol"] == "standard"
    assert len(figures["notes"]) == 4


def test_a_function_that_a_run_cannot_store_is_named(straight, caplog):
    def terminate(step):
        return step.steps > 2

    run = simgen.train(straight, "run", learner=small_preset(), steps=64, terminate=terminate, max_steps=5)
    assert "terminate function" in simgen.evaluate(run, straight).protocol.notes[0]
    assert "terminate function" in caplog.text
    assert simgen.evaluate(run, straight, terminate=terminate).protocol.notes == ()


def test_pretrained_is_scored_as_the_other_baselines_are_and_says_so(straight):
    protocol = simgen.evaluate("pretrained", straight).protocol
    assert protocol.name == "standard"
    assert "trained with success_distance=0.5" in protocol.notes[0]


@pytest.mark.parametrize("name", ["random", "oracle", "greedy", "pretrained"])
def test_a_run_with_a_built_in_policys_name_is_never_taken_for_it(run, straight, name, capsys):
    shutil.copytree(run.path, name)
    assert command("eval", name, str(straight.path)) == 2
    assert f"./{name} for the run, or builtin:{name}" in capsys.readouterr().err
    with pytest.raises(simgen.InputError, match="both a built-in policy and a run"):
        simgen.load_policy(name)
    assert simgen.evaluate(f"./{name}", straight).protocol.kept == TRAINED_WITH
    assert simgen.evaluate(Path(name), straight).protocol.kept == TRAINED_WITH
    assert simgen.evaluate(f"builtin:{name}", straight).protocol.kept == {}


@pytest.mark.parametrize("out", ["random", "my run; echo", "-x"])
def test_the_hint_after_training_scores_that_run(straight, out, capsys):
    learner = small_preset(environment={"max_steps": 4})
    assert command("train", str(straight.path), f"--out={out}", "--learner", learner, "--steps", "64") == 0
    _, _, policy, _ = shlex.split(capsys.readouterr().out.split("other worlds: ")[1])
    assert eval_json(capsys, policy, straight.path)["protocol_settings"]["kept"] == {"max_steps": 4}


def test_a_name_that_is_a_formula_stays_text_in_the_csv():
    path = np.zeros((2, 2))
    result = simgen.EpisodeResult(0, 0, True, 1.0, 1.0, 1.0, path, path, category="=1+1")
    simgen.Evaluation((result,)).write_csv("each.csv")
    (row,) = csv.DictReader(Path("each.csv").read_text().splitlines())
    assert row["category"] == "'=1+1"
