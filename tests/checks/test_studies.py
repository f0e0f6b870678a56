"""Small, seeded runs of the fault study and of the second engine's."""

import random
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import fault_geometry, fault_passages, faults, second_engine
from simgen.checks import runner
from simgen.checks.context import CheckResult
from tests.scenes import world
from tests.solids import block, thing, yard


@pytest.mark.parametrize("task", faults.fault_tasks(7, ["maze", "obstacle_field"], seed=1), ids=lambda task: task[0])
def test_a_fault_of_each_kind_is_found_and_is_missed_without_its_check(task, monkeypatch):
    found = faults.search(task)
    assert found.found, found.story
    for name in faults.KINDS[task[0]][1]:
        monkeypatch.setitem(runner.WORLD_CHECKS, name, lambda _: CheckResult(complete=False))
    missed = faults.search(task)
    assert not missed.found
    assert missed.story.splitlines()[0] == found.story.splitlines()[0]


def test_an_error_on_the_wrong_line_does_not_count(monkeypatch):
    check = runner.WORLD_CHECKS["bounds"]
    monkeypatch.setitem(
        runner.WORLD_CHECKS, "bounds", lambda s: CheckResult([replace(f, line=f.line + 1) for f in check(s).findings])
    )
    result = faults.search(("out of bounds", "maze", 1, 0))
    assert result.rejected
    assert not result.found


def test_the_studys_own_depths_are_those_worked_out_by_hand():
    fixed, turned = thing("a", (5, 5, 0), block(1, 1, 1)), thing("b", (6.5, 5, 0), block(1, 1, 1), yaw=45)
    shifts = np.array([(0, 0, 0), (-0.35, 0, 0), (-0.35, 0, 0.97)])
    depths = fault_geometry.depths(turned, yard(fixed), shifts)
    assert depths == pytest.approx([-0.02, 0.5**0.5 - 0.65, 0.03], abs=1e-6)


def test_a_way_that_stays_open_is_no_real_fault():
    way = fault_passages._pen(world("ground(20, 20)"), random.Random(1), with_door=True)
    code = "\n".join(["ground(20, 20)", *way.lines])
    beams = [thing("beam", (*way.centre, z), block(way.width, 0.1, 0.1), yaw=way.yaw) for z in (0.895, 0.905)]
    pen = world(code)
    assert [way.fault().is_real(replace(pen, objects=(*pen.objects, beam)), beam) for beam in beams] == [True, False]


@pytest.mark.slow
def test_faults_are_found_in_furnished_worlds_and_untouched_ones_get_no_error():
    results = [faults.search(task) for task in faults.fault_tasks(21, ["flat"], seed=2)]
    assert [result.story for result in results if not result.found] == []
    assert [faults.control(("flat", 2, number)).errors for number in range(5)] == [()] * 5


def test_a_flat_stands_still_in_pybullet():
    result = second_engine.simulate(("flat", 0, 0))
    assert result.loose > 10
    assert result.movers == ()
