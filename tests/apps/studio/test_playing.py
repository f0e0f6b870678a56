import base64
import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

import simgen
from simgen.apps.studio.drafts import WorldRef
from simgen.apps.studio.play import PlayerCache, PlayRequest
from tests.presets import small_preset
from tests.scenes import world


@pytest.fixture
def play(workspace, setup, pack):
    shutil.copytree(pack.path, workspace.root / "varied")
    facing_a_wall = world("ground(12, 8)\nwall((6, 0), (6, 5), thickness=0.1)\nepisode((2, 2, 0), (11, 1))")
    simgen.write_pack([facing_a_wall], workspace.root / "wall")
    ground = PlayerCache(setup)
    return lambda name, **move: ground.play(PlayRequest(place=WorldRef(pack=name), **move))


def pixels(url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def test_the_keys_move_the_agent_and_its_senses_follow(play):
    before, after = play("wall"), play("wall", steps=4, action=(1, 0))
    assert after["pose"] == pytest.approx((3, 2, 0))
    assert after["walked"] == pytest.approx(1)
    for state, metres in ((before, 3.95), (after, 2.95)):
        assert state["lidar"]["ranges"][0] == pytest.approx(metres, abs=1e-3)
        assert pixels(state["depth"])[90, 120] == round(255 * 2 / (2 + metres))
    assert (pixels(before["rgb"]) != pixels(after["rgb"])).any()
    assert play("wall", steps=6, action=(0, 1))["pose"] == pytest.approx((3, 2, 90))


def test_asking_again_changes_nothing_and_a_restart_does(play):
    bumped = play("wall", steps=20, action=(1, 0))
    assert bumped["collisions"] == 5
    assert bumped["collided"] is True
    assert play("wall") == bumped
    assert play("wall", restart=True)["path"] == [[2, 2]]


@pytest.mark.parametrize("driver", ["oracle", "pretrained"])
def test_a_policy_drives_as_it_does_when_it_is_scored(play, pack, driver):
    one = replace(pack[0], episodes=pack[0].episodes[3:4])
    (scored,) = simgen.evaluate(driver, [one]).results
    while not (state := play("varied", driver=driver, episode=3, steps=7))["outcome"]:
        pass
    assert state["outcome"] == "success"
    assert state["steps"] == len(scored.path) - 1
    assert state["spl"] == pytest.approx(scored.spl)
    assert np.allclose(state["route"], scored.route, atol=1e-3)
    assert np.allclose(state["path"][-1], scored.path[-1], atol=1e-3)


def test_a_policy_with_a_camera_is_shown_its_own_pixels(play, workspace, pack):
    simgen.train(pack[:1], workspace.root / "seeker", steps=64, learner=small_preset("objectnav"))
    state = play("varied", run="seeker", steps=3)
    assert pixels(state["depth"]).shape == pixels(state["rgb"]).shape[:2] != (180, 240)
    assert state["seeks"] in {*pack[0].object_counts, *(name.rpartition("_")[2] for name in pack[0].object_counts)}
    assert "rgb" not in state["senses"]


def test_no_driver_names_code(play):
    Path("evil.py").write_text("open('ran', 'w')\n")
    for move in ({"driver": "evil:act"}, {"run": "evil:act"}):
        with pytest.raises(simgen.InputError, match=r"Unknown driver|no run"):
            play("wall", **move)
    assert not Path("ran").exists()


def test_each_tab_has_an_agent_of_its_own(play):
    play("wall", tab="a", steps=2, action=(1, 0))
    assert [play("wall", tab=tab)["steps"] for tab in "ba"] == [0, 2]


def test_the_robot_that_was_chosen_plays_in_worlds_for_its_body(setup):
    robot = simgen.load_robot("turtlebot")
    simgen.write_pack([world("ground(6, 6)", body=robot.body)], setup.workspace.root / "small")
    ground = PlayerCache(replace(setup, robot=robot))
    beams = [
        len(ground.play(PlayRequest(place=WorldRef(pack=name)))["lidar"]["ranges"])
        for name in ("small", "built-in: starter")
    ]
    assert beams == [360, 64]


def test_a_run_that_has_trained_further_drives_with_its_latest_checkpoint(play, workspace, pack, monkeypatch):
    def train(steps):
        simgen.train(pack[:1], workspace.root / "run", steps=steps, learner=small_preset(), resume=True)

    loaded, load = [], simgen.Run.policy
    monkeypatch.setattr(simgen.Run, "policy", lambda run: loaded.append(run.steps) or load(run))
    train(64)
    play("varied", run="run", steps=1)
    train(128)
    assert play("varied", run="run", steps=1)["steps"] == 2
    assert loaded == [64]
    play("varied", run="run", episode=1, steps=1)
    assert loaded == [64, 128]
    train(192)
    opened_again = play("varied", run="run", episode=1)
    assert loaded == [64, 128, 192]
    assert opened_again["checkpoint"] == 192
    assert opened_again["steps"] == 0
    assert opened_again["trained_here"]
    assert not play("wall", run="run")["trained_here"]


def test_a_run_drives_under_the_options_that_it_was_trained_with(play, workspace, pack):
    simgen.train(pack[:1], workspace.root / "run", steps=64, learner=small_preset(), max_steps=7)
    assert play("varied", run="run")["limit"] == 7


def test_the_goals_region_is_where_an_episode_succeeds(workspace, play):
    behind_a_wall = world("ground(12, 8)\nwall((6, 0), (6, 5), thickness=0.1)\nepisode((2, 2, 0), (6.3, 4.6))")
    simgen.write_pack([behind_a_wall], workspace.root / "behind")
    state = play("behind")
    region = shapely.union_all(shapely.polygons(np.reshape(state["goal_region"], (-1, 3, 2))))
    assert state["goal"] == pytest.approx((6.3, 4.6))
    # The first is 0.6 m from the goal through the wall, and 1.5 m round its end.
    for outside in ((5.7, 4.6), (6.0, 4.6), (7.35, 4.6)):
        assert not region.contains(shapely.Point(outside))
    # The last is out of the goal's sight, and 0.8 m from it.
    for inside in ((7.25, 4.6), (6.3, 3.65), (6.0, 5.25)):
        assert region.contains(shapely.Point(inside))


@pytest.mark.parametrize(
    ("episodes", "notice"),
    [
        ("episode((1, 3), (7, 3))\nepisode((1, 1), (2.5, 5))", "It can play 1 of the 2 episodes."),
        ("episode((1, 3), (7, 3))", "so these were sampled for it."),
    ],
)
def test_a_driver_with_another_body_is_given_episodes_that_it_can_play(play, workspace, episodes, notice):
    narrow_gap = "ground(8, 6)\nwall((4, 0), (4, 2.7))\nwall((4, 3.3), (4, 6))\n"
    simgen.write_pack([world(narrow_gap + episodes)], workspace.root / "gap")
    wide = simgen.Robot(simgen.Body(radius=0.4))
    simgen.train(world("ground(6, 6)", body=wide.body), workspace.root / "wide", steps=64, learner=small_preset())
    assert play("gap", episode=0)["notice"] is None
    state = play("gap", run="wide", episode=0, steps=1)
    assert state["episode"] in state["episodes"]
    assert (state["path"][0][0] < 4) == (state["goal"][0] < 4)
    assert state["notice"].startswith("This driver's body is 0.8 m wide")
    assert state["notice"].endswith(notice)
