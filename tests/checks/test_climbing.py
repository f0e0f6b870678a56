"""Slopes, steps, stairs and storeys, none of which the robot can climb."""

import pytest

from tests.scenes import attempt, only_error

HILLSIDE = """ground(20, 20)
place(asset("hillside", [part("wedge", (16, 20, 1))], fixed=True), at=(12, 10), yaw=180)
"""
UPSTAIRS = """room("living_room", size=(5, 5), corner=(0, 0))
box("upper_floor", (5, 5, .2), at=(2.5, 2.5, 2.5), yaw=0, fixed=True)
place("bed", at=(2.5, 2.5, 2.7))
"""
RAMP = """ground(14, 3)
place(asset("ramp", [part("wedge", (5, 3, .1))], fixed=True), at=(4.5, 1.5), yaw=180)
place("ramp", at=(9.5, 1.5), yaw=0)
episode((1, 1.5), (13, 1.5))
"""
STAIRS = """ground(12, 6)
for n in range(5): box("slab", (0.3, 1, 0.2 * n + 0.2), at=(4.65 + 0.3 * n, 3), fixed=True)
box("block", (6, 6, 1), at=(9, 3), fixed=True)
"""
ROOMS = "a, b = room('hall', size=(4, 4)), room('den', size=(4, 4), corner=(4, 0)); door(a, b, at=(4, 2))\n"


@pytest.mark.parametrize(
    "code",
    [
        HILLSIDE,
        HILLSIDE.replace("hillside", "vineyard"),
        HILLSIDE + "episode((1, 1), (15, 10))",
        "ground(10, 10)\nplace(asset('knoll', [part('cone', (9, 9, 1.5))], fixed=True), at=(5, 5))",
        "ground(10, 10)\nplace(asset('bank', [part('wedge', (10, 10, 1))], fixed=True), at=(5, 5))",
        UPSTAIRS,
        UPSTAIRS.replace("upper_floor", "slab"),
        UPSTAIRS.rpartition("place")[0],
        RAMP,
        RAMP.replace("ramp", "hump"),
        RAMP.replace("(5, 3, .1)", "(5, 2.5, .1)"),
        STAIRS,
        "ground(12, 6)\nbox('terrace', (8, 6, 0.8), at=(8, 3), fixed=True)",
        "ground(12, 3)\nbox('sill', (0.2, 3, 0.1), at=(6, 1.5), fixed=True)",
        ROOMS + "box('threshold', (0.1, 0.88, 0.05), at=(4, 2), fixed=True)",
        "ground(10, 6)\nregion('river', size=(2, 6), corner=(4, 0))\nbox('bridge', (3, 1.5, 0.15), at=(5, 3))",
    ],
    ids=[
        *("hillside", "unnamed slope", "goal on a slope", "cone", "all a slope"),
        *("upstairs", "furnished slab", "bare storey", "ramp", "unnamed ramp", "ramp with narrow sides"),
        *("stairs", "terrace", "step", "threshold", "high bridge"),
    ],
)
def test_the_finding_says_that_the_robot_cannot_climb(code):
    finding = only_error(code, "navigation")
    assert "robot cannot climb" in finding.message
    assert "gap" not in finding.message


def test_the_finding_measures_the_ground_that_is_lost():
    finding = only_error(HILLSIDE, "navigation")
    assert finding.objects == ("hillside_1",)
    assert finding.line == 2
    assert finding.message.startswith(f"{(16 - 0.36) * (20 - 0.36):.0f} m² on hillside_1 (80% ")


def test_a_stage_in_a_large_square_is_a_warning():
    (finding,) = attempt("ground(20, 20)\nbox('stage', (8, 5, 0.9), at=(10, 16))").report.findings
    assert finding.severity == "warning"
    assert "cannot climb" in finding.message


@pytest.mark.parametrize(
    "code",
    [
        "box('barn', (7, 7, 4), at=(5, 5), fixed=True)",
        "box('block', (7, 7, 0.8), at=(5, 5))",
        "box('big_table', (4, 3, 0.75), at=(5, 5))\nplace('lamp', on='big_table')",
        "box('plinth', (6, 6, 0.2), at=(5, 5))\nbox('barn', (5.8, 5.8, 3), at=(5, 5, 0.2))",
        "box('post', (0.3, 0.3, 2.5), at=(5, 5), fixed=True)\nbox('roof', (8, 8, 0.1), at=(5, 5, 2.5), fixed=True)",
        "box('floor', (8, 8, 0.02), at=(5, 5), fixed=True)",
        "box('step', (1, 1, 0.2), at=(5, 5))",
        "place('gazebo', at=(5, 5))",
    ],
)
def test_roofs_tables_and_small_steps_are_not_lost_ground(code):
    assert attempt("ground(10, 10)\n" + code).report.findings == ()
