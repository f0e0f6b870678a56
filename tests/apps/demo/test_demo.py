import json
import re
from pathlib import Path

import pytest

import simgen
from simgen.apps.demo.held_out import unseen_worlds
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import no_progress
from simgen.curriculum.spec import Curriculum
from tests.maps import imported, ros_map


@pytest.mark.slow
def test_the_report_stands_alone_and_its_figures_can_be_had_again(small_curriculum):
    demo = simgen.run_demo("out", curriculum=small_curriculum(), steps=50_000)
    page = demo.report.read_text()
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert page.count("data:image/png") == 2
    assert page.count("<svg") == 3
    assert "<rooms>" not in page
    assert "1 &lt;rooms&gt;" in page
    overall = demo.scores["trained"]["all"]
    assert overall == simgen.evaluate("out/run", "out/test").as_dict()
    assert f"<b>{overall['success']:.0%}</b>success on 100 episodes" in page
    assert json.loads(Path("out/demo.json").read_text())["scores"] == demo.scores
    trained_on = {info.hash for info in simgen.load_pack("out/run/archive").info}
    assert not trained_on & {info.hash for info in simgen.load_pack("out/test").info}


def test_the_unseen_worlds_of_a_level_with_a_base_stand_on_it(monkeypatch):
    monkeypatch.setattr("simgen.apps.demo.held_out.TEST_WORLDS", 1)
    base, spec = imported(ros_map()), Curriculum(levels=[{"base": "imported"}])
    with Pool(1) as pool:
        ((world, _),) = unseen_worlds(spec, 0, pool, no_progress)
    assert world.imported == base.objects


@pytest.mark.long
def test_the_demos_navigator_is_good_on_unseen_worlds():
    scores = simgen.run_demo("out", workers=2).scores
    assert [scores["trained"][group]["episodes"] for group in scores["trained"]] == [50] * 8 + [150, 400]
    assert scores["oracle"]["all"]["success"] == 1
    assert scores["trained"]["all"]["success"] >= 0.85
    assert scores["trained"]["multi-room"]["success"] >= scores["greedy"]["multi-room"]["success"] + 0.2
