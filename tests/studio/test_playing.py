import base64
import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import simgen
from simgen.studio.places import Place
from simgen.studio.playing import Move, Playground
from tests.presets import small_preset
from tests.scenes import world


@pytest.fixture
def play(workspace, setup, pack):
    shutil.copytree(pack.path, workspace.root / "varied")
    facing_a_wall = world("ground(12, 8)\nwall((6, 0), (6, 5), thickness=0.1)\nepisode((2, 2, 0), (11, 1))")
    simgen.write_pack([facing_a_wall], workspace.root / "wall")
    ground = Playground(setup)
    return lambda name, **move: ground.play(Move(place=Place(pack=name), **move))


def pixels(url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def test_the_keys_move_the_agent_and_its_senses_follow(play):
    before, after = play("wall"), play("wall", steps=4, action=(1, 0))
    assert (after["pose"], after["walked"]) == (pytest.approx((3, 2, 0)), pytest.approx(1))
    for state, metres in ((before, 3.95), (after, 2.95)):
        assert state["lidar"]["ranges"][0] == pytest.approx(metres, abs=1e-3)
        assert pixels(state["depth"])[90, 120] == round(255 * 2 / (2 + metres))
    assert (pixels(before["rgb"]) != pixels(after["rgb"])).any()
    assert play("wall", steps=6, action=(0, 1))["pose"] == pytest.approx((3, 2, 90))


def test_asking_again_changes_nothing_and_a_restart_does(play):
    bumped = play("wall", steps=20, action=(1, 0))
    assert (bumped["collisions"], bumped["collided"]) == (5, True)
    assert play("wall") == bumped
    assert play("wall", restart=True)["path"] == [[2, 2]]


@pytest.mark.parametrize("driver", ["oracle", "pretrained"])
def test_a_policy_drives_as_it_does_when_it_is_scored(play, pack, driver):
    one = replace(pack[0], episodes=pack[0].episodes[3:4])
    (scored,) = simgen.evaluate(driver, [one]).results
    while not (state := play("varied", driver=driver, episode=3, steps=7))["outcome"]:
        pass
    assert (state["outcome"], state["steps"], state["spl"]) == (
        "success",
        len(scored.path) - 1,
        pytest.approx(scored.spl),
    )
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
    ground = Playground(replace(setup, robot=robot))
    beams = [
        len(ground.play(Move(place=Place(pack=name)))["lidar"]["ranges"]) for name in ("small", "built-in: starter")
    ]
    assert beams == [360, 64]
