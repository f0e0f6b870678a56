"""The Train and Play screens in a real browser."""

import re

import numpy as np
import pytest

import simgen
from tests.apps.studio.pages import button, drawn, expect
from tests.apps.studio.running import Studio
from tests.presets import small_preset
from tests.scenes import world

pytestmark = pytest.mark.slow


@pytest.mark.long
def test_a_run_from_the_command_line_drives_in_its_own_pack_with_its_latest_checkpoint(page, studio):
    def train(steps):
        simgen.train(pack, studio.workspace / "outside", steps=steps, learner=small_preset(), resume=True)

    pack = simgen.write_pack([world("ground(6, 7)")], studio.workspace / "seen")
    simgen.write_pack([world("ground(7, 6)")], studio.workspace / "newer")
    train(64)
    page.goto(f"{studio.url}#train?run=outside")
    page.get_by_role("link", name="Watch it drive").click()
    expect(page.get_by_label("Pack", exact=True)).to_have_value("seen")
    checkpoint = page.get_by_label("Checkpoint")
    expect(checkpoint).to_have_text("outside at step 64, in a world that it was trained in")
    train(128)
    button(page, "Next episode").click()
    expect(checkpoint).to_contain_text("at step 128")
    page.get_by_role("link", name="Train").click()
    train(192)
    page.get_by_role("link", name="Watch it drive").click()
    expect(checkpoint).to_contain_text("at step 192")


def test_resume_goes_on_with_a_run_that_the_command_line_has_extended(page, studio):
    def stop_at_128(task, done, total, note):
        if done >= 128:
            raise KeyboardInterrupt

    (learners := studio.workspace / "agents" / "learners").mkdir(parents=True)
    small_preset(file=learners / "small.yaml")
    pack = simgen.write_pack([world("ground(6, 6)")], studio.workspace / "empty")
    assert studio.do("train", name="extended", pack="empty", learner="small", steps=64)["status"] == "done"
    with pytest.raises(KeyboardInterrupt):
        simgen.train(pack, studio.workspace / "runs" / "extended", steps=256, resume=True, progress=stop_at_128)
    page.goto(f"{studio.url}#train?run=runs/extended")
    button(page, "Resume").click()
    expect(page.locator(".run .badge")).to_have_text("finished")
    assert simgen.load_run(studio.workspace / "runs" / "extended").steps == 256
    success = simgen.load_run(studio.workspace / "runs" / "extended").evaluation.success
    expect(page.get_by_label("Evaluation")).to_contain_text(f"Final evaluation. Success {success:.1%}")
    expect(page.get_by_label("Success")).to_contain_text(f"{success:.0%} at 256")


@pytest.mark.long
def test_play_goes_on_once_the_server_is_back(page):
    simgen.write_pack([world("ground(6, 6)")], "work/empty")
    standing = page.get_by_label("Standing")
    with Studio("work") as studio:
        page.goto(f"{studio.url}#play?pack=empty")
        expect(standing).to_contain_text("Step 0")
    with page.expect_event("requestfailed", lambda request: "/_/play" in request.url):
        page.keyboard.press("a")
    expect(page.get_by_role("alert").first).to_contain_text("Studio is not answering")
    with Studio("work", port=studio.port):
        expect(page.get_by_role("alert")).to_have_count(0)
        page.keyboard.down("a")
        expect(standing).to_contain_text(re.compile("Step [1-9]"))


def test_the_goal_is_not_drawn_beyond_a_wall(page, studio):
    """The wall runs up the middle of the view from above, with the goal on its right."""
    program = "ground(6, 6)\nstyle(time='noon', ground='concrete')\nwall((3, 0), (3, 5))\nepisode((5, 5), (3.4, 2))"
    simgen.write_pack([world(program)], studio.workspace / "walled")
    page.goto(f"{studio.url}#play?pack=walled")
    expect(page.get_by_label("Standing")).to_contain_text("Step 0")
    button(page, "From above").click()
    red, green, blue = np.moveaxis(drawn(page), 2, 0)
    left, right = np.array_split(green - np.maximum(red, blue) > 15, 2, axis=1)
    assert right.sum() > 1000
    assert left.sum() == 0


def test_a_driver_with_another_body_has_episodes_to_choose_from(page, studio):
    program = "ground(8, 6)\nwall((4, 0), (4, 2.7))\nwall((4, 3.3), (4, 6))\n"
    program += "episode((1, 3), (7, 3))\nepisode((1, 1), (2.5, 5))"
    simgen.write_pack([world(program)], studio.workspace / "gap")
    open_ground = world("ground(6, 6)", body=simgen.Body(radius=0.4))
    simgen.train(open_ground, studio.workspace / "wide", steps=64, learner=small_preset())
    page.goto(f"{studio.url}#play?pack=gap&episode=0")
    episodes = page.get_by_label("Episode", exact=True).locator("option")
    expect(episodes).to_have_text(["0", "1"])
    page.get_by_label("Driver").select_option("/wide")
    expect(episodes).to_have_text(["1"])
    expect(page.get_by_label("3D view")).to_contain_text("It can play 1 of the 2 episodes.")
