"""A new check is one function and one entry in `WORLD_CHECKS`."""

import pytest

import simgen
from simgen.checks.context import CheckContext, CheckResult
from simgen.checks.runner import WORLD_CHECKS
from tests.scenes import attempt, only_error, world

LOW = "ground(8, 8)\nbox('crate', (1, 1, 1), at=(4, 4))"
TALL = "ground(8, 8)\nbox('mast', (1, 1, 5), at=(4, 4))"


def check_height(context: CheckContext) -> CheckResult:
    too_tall = [item for item in context.world.objects if item.asset.size[2] > 3]
    return CheckResult(
        [simgen.Finding("height", f"{item.id} is too tall.", (item.id,), item.line) for item in too_tall]
    )


@pytest.fixture
def register(monkeypatch):
    return lambda: monkeypatch.setitem(WORLD_CHECKS, "height", check_height)


def test_a_registered_check_judges_every_world_that_is_built(register):
    register()
    assert attempt(LOW).report.checks["height"] == "passed"
    assert only_error(TALL, "height").line == 2
    assert not attempt(TALL).report.ok


def test_its_status_is_stored_in_a_pack(register):
    register()
    simgen.write_pack([world(LOW)], "pack")
    assert simgen.load_pack("pack")[0].report.checks["height"] == "passed"


def test_a_pack_from_before_the_check_opens_unchanged_and_is_verified_with_it(register):
    built = world(TALL)
    simgen.write_pack([built], "pack")
    register()
    assert simgen.load_pack("pack")[0].report == built.report
    verification = simgen.check("pack")
    assert verification.checks["height"] == "failed"
    assert not verification.ok
