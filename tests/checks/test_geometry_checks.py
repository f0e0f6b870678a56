"""Overlap, support, stability and bounds."""

import random
import re

import pytest
import shapely
import shapely.affinity

from tests.scenes import attempt, failed, only_error

GROUND = "ground(8, 8)\n"


@pytest.mark.parametrize(
    "code",
    [
        "place('table', at=(4, 4))\nplace('chair', at=(3.6, 4))",
        "place('table', at=(4, 4))\nbox('bag', (0.4, 0.4, 0.4), (4, 4))\nbox('book', (0.2, 0.2, 0.03), (4, 4, 0.75))",
        "place('barrel', at=(4, 4))\nplace('barrel', at=(4.45, 4.45))",
        "place('traffic_cone', at=(4, 4))\nbox('a', (0.2, 0.2, 0.4), (4.29, 4))\n"
        "box('b', (0.36, 0.2, 0.05), (4.26, 4, 0.4))",
        "box('a', (1, 1, 1), (4, 4))\nbox('b', (1, 1, 1), (5, 4))",
        "wall((0, 0), (8, 0))\nwall((0, 0), (0, 8))\nwall((4, 0), (4, 4))\nwall((2, 2), (6, 2))\nwall((6, 6), (8, 8))",
        "wall((4, 1), (4, 7))\nbox('shelf', (0.3, 1, 0.04), (4.2, 4, 1.2), fixed=True)\n"
        "box('jar', (0.1, 0.1, 0.1), (4.2, 4, 1.24))",
        "box('a', (0.3, 0.3, 1), (3, 4))\nbox('b', (0.3, 0.3, 1), (5, 4))\nbox('lintel', (2.3, 0.3, 0.2), (4, 4, 1))",
        "for level in range(6):\n    box('a', (0.5, 0.5, 0.3), (4, 4, 0.3 * level))",
        "box('a', (1, 1, 1), (4, 4))\nbox('b', (1, 1, 0.2), (4.45, 4, 1))",
        "box('light', (0.4, 0.4, 0.05), (4, 4))\nbox('heavy', (1.5, 1.5, 1), (4, 4, 0.05))",
        "box('pole', (0.05, 0.05, 2), (4, 4))\nbox('coin', (0.02, 0.02, 0.002), (2, 2))",
    ],
    ids=[
        "tucked",
        "under",
        "round",
        "cone",
        "touching",
        "walls",
        "shelf",
        "bridge",
        "tower",
        "overhang",
        "heavy",
        "thin",
    ],
)
def test_sound_scenes_pass(code):
    report = attempt(GROUND + code).report
    assert report.findings == ()
    assert report.checks["stability"] == "passed"


def test_an_overlap_names_both_objects_the_later_line_and_the_depth():
    trial = attempt(GROUND + "box('a', (1, 1, 1), (4, 4))\nbox('b', (1, 1, 1), (4.95, 4))")
    (finding,) = trial.report.errors
    assert finding.check == "overlap"
    assert finding.objects == ("b_1", "a_1")
    assert finding.line == 3
    assert "0.050 m" in finding.message
    assert trial.report.checks["stability"] == "not_run"


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("place('table', at=(4, 4))\nplace('chair', at=(4, 4))", 3),
        ("box('a', (1, 1, 1), (4, 4))\nwall((4, 1), (4, 7))", 2),
        ("box('a', (2, 2, 2), (4, 4))\nbox('b', (0.2, 0.2, 0.2), (4, 4, 0.5))", 3),
        ("box('a', (1, 1, 1), (4, 4))\nbox('a', (1, 1, 1), (4, 4))", 3),
        ("place('barrel', at=(4, 4))\nplace('barrel', at=(4, 4))", 3),
        ("place('plant', at=(4, 4))\nplace('plant', at=(4, 4))", 3),
        ("place('traffic_cone', at=(4, 4))\nplace('traffic_cone', at=(4, 4))", 3),
        ("box('a', (1, 1, 1), (4, 4, -0.2))", 2),
    ],
)
def test_overlaps_are_found(code, line):
    assert only_error(GROUND + code, "overlap").line == line


def test_overlap_agrees_with_plane_geometry_for_turned_boxes():
    rng = random.Random(1)
    lines, expected = ["ground(100, 8)"], set()
    for pair in range(24):
        shapes = []
        for name in "ab":
            (w, d), x, y, yaw = (
                (rng.uniform(0.3, 1.2) for _ in "wd"),
                rng.uniform(1, 3) + 4 * pair,
                rng.uniform(3.5, 4.5),
                rng.uniform(0, 180),
            )
            lines.append(f"box('{name}{pair}', ({w}, {d}, 1), ({x}, {y}), {yaw})")
            shapes.append(shapely.affinity.rotate(shapely.box(x - w / 2, y - d / 2, x + w / 2, y + d / 2), yaw))
        if shapes[0].buffer(-0.005).intersects(shapes[1].buffer(-0.005)):
            expected.add((f"b{pair}_1", f"a{pair}_1"))
    assert 5 < len(expected) < 19
    assert {f.objects for f in attempt("\n".join(lines)).report.errors if f.check == "overlap"} == expected


def test_a_floating_object_is_told_its_gap_and_the_right_height():
    finding = only_error(GROUND + "place('table', at=(4, 4))\nbox('book', (0.2, 0.2, 0.03), (4, 4, 0.78))", "support")
    assert finding.objects == ("book_1",)
    assert finding.line == 3
    assert "floats 0.030 m above table_1. Set its height to 0.75" in finding.message


@pytest.mark.parametrize(
    "code",
    [
        "box('a', (1, 1, 1), (4, 4, 2), fixed=True)",
        "wall((4, 1), (4, 7))\nbox('a', (0.3, 1, 0.04), (4.2, 4, 1.2))",
        "box('a', (1, 1, 1), (4, 4, 1))\nbox('b', (1, 1, 1), (4, 4, 2))",
    ],
    ids=["fixed to nothing", "beside a wall but loose", "on something that floats"],
)
def test_unsupported_objects_are_found(code):
    trial = attempt(GROUND + code)
    assert failed(trial) == {"support"}
    assert len(trial.report.errors) == code.count("box")


@pytest.mark.parametrize("beyond", [0.005, 0.05, 0.3])
def test_a_box_with_its_middle_past_the_edge_topples(beyond):
    finding = only_error(
        GROUND + f"box('a', (1, 1, 1), (4, 4))\nbox('b', (1, 1, 0.2), ({4.5 + beyond}, 4, 1))", "stability"
    )
    assert finding.objects == ("b_1",)
    assert finding.line == 3


def test_a_stack_topples_as_a_whole_though_each_box_is_over_the_last():
    code = "for level in range(4):\n    box('a', (1, 1, 0.2), (3 + 0.35 * level, 4, 0.2 * level))"
    assert failed(attempt(GROUND + code)) == {"stability"}


@pytest.mark.parametrize(
    ("code", "beyond"),
    [
        ("box('a', (1, 1, 1), (7.7, 4))", "0.20"),
        ("box('a', (1, 1, 1), (0.6, 4), 45)", "0.11"),
        ("wall((4, 4), (4, 9))", "1.00"),
        ("wall((4, 6), (4, 8.9), thickness=2)", "0.90"),
    ],
)
def test_what_leaves_the_ground_is_found(code, beyond):
    assert f"reaches {beyond} m" in only_error(GROUND + code, "bounds").message


def test_separate_faults_are_all_found_at_once():
    trial = attempt("""
        ground(12, 12)
        box("a", (1, 1, 1), (2, 2)); box("b", (1, 1, 1), (2.5, 2))
        box("c", (1, 1, 1), (5, 2, 0.5))
        box("d", (1, 1, 1), (8, 2)); box("e", (1, 1, 0.2), (8.7, 2, 1))
        box("f", (1, 1, 1), (12, 8))
    """)
    assert [(f.check, f.line) for f in trial.report.errors] == [
        ("overlap", 2),
        ("support", 3),
        ("stability", 4),
        ("bounds", 5),
    ]


@pytest.mark.slow
def test_a_heap_of_objects_in_one_place_is_a_finding_and_not_a_hang():
    report = attempt(GROUND + "for _ in range(1500):\n    box('a', (1, 1, 1), (4, 4))").report
    assert [report.checks[name] for name in ("overlap", "support", "stability")] == ["failed", "not_run", "not_run"]
    assert len(report.findings) <= 1500


@pytest.mark.parametrize("at", [(4.05, 4), (4.5, 4.2), (3.7, 3.4)])
def test_following_an_overlaps_remedy_mends_it(at):
    code = GROUND + "place('table', at=(4, 4))\nplace('table', at={}, yaw=25)"
    advice = re.search(r"At (\(.*?\))", only_error(code.format(at), "overlap").message)[1]
    assert attempt(code.format(advice)).report.ok


def test_one_toppling_box_is_found_among_hundreds():
    code = """
        ground(40, 40)
        for n in range(150):
            x, y = 2 + n % 13 * 3, 2 + n // 13 * 3
            box("base", (1, 1, 1), (x, y))
            box("top", (1, 1, 0.2), (x + (0.6 if n == 140 else 0.3), y, 1))
    """
    assert only_error(code, "stability").objects == ("top_141",)


@pytest.mark.parametrize(("height", "warnings"), [(2.5, 1), (4, 0)])
def test_an_object_that_reaches_through_a_ceiling_gets_a_warning(height, warnings):
    report = attempt(f"room('den', size=(5, 5), height={height})\nbox('mast', (1, 1, 4), at=(2, 2))").report
    assert [(each.severity, each.line, "1.50 m" in each.message) for each in report.findings] == [
        ("warning", 2, True)
    ] * warnings
