"""The measures of difficulty against hand calculations."""

import json
import math
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import shapely
from typer.testing import CliRunner

import simgen
from simgen.apps.cli.main import app
from simgen.nav.difficulty import measure_difficulty
from simgen.nav.episodes import sample_episodes
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import build_nav_data
from simgen.world.navigation import Difficulty
from tests.large_worlds import forest, furnished
from tests.scenes import DIVIDED, attempt, world


def measured(code, **options):
    return world(code, **options).difficulty


def about(area):
    """The tips of corners are out of reach."""
    return pytest.approx(area - 0.2, abs=0.2)


def with_gaps(*gaps):
    """A wall across a 12 x 8 m ground, open between some pairs of y."""
    ends = [0, *(y for gap in gaps for y in gap), 8]
    return "ground(12, 8)\n" + "".join(
        f"wall((7, {a}), (7, {b}))\n" for a, b in zip(ends[::2], ends[1::2], strict=True)
    )


def sampled(built):
    space = FreeSpace(built)
    nav_data = build_nav_data(space)
    episodes = sample_episodes(nav_data, space.regions_with_margin[0], simgen.Sampling(10), 0).episodes
    return measure_difficulty(space, nav_data, episodes), space, episodes


@pytest.mark.parametrize(("width", "depth"), [(12, 8), (5, 5), (30, 4.5)])
def test_an_empty_room_is_as_easy_as_can_be(width, depth):
    found = measured(f"ground({width}, {depth})\nepisode((0.3, 0.3), (3.3, 4.3))")
    assert found == Difficulty(1, pytest.approx(depth, abs=0.02), 0, 5, 0, 0, about(width * depth))


def test_the_way_round_a_wall(divided):
    to_corner = math.hypot(4.95, 4)
    arc = math.atan2(4, 4.95) + math.asin(0.18 / to_corner)
    length = 2 * (math.sqrt(to_corner**2 - 0.18**2) + 0.18 * arc) + 0.1
    found = divided.difficulty
    assert (found.path_length, found.detour_ratio) == pytest.approx((length, length / 10), rel=0.002)
    assert found.turning == pytest.approx(2 * math.degrees(arc), abs=0.3)
    assert found.narrowest_gap == 3
    assert found.dead_ends == 2
    assert found.clutter == 0.005
    assert found.reachable_area == about(95.5)


@pytest.mark.parametrize("width", [0.37, 0.5, 0.83, 2])
def test_the_narrowest_gap_is_the_door(width):
    assert measured(with_gaps((3, 3 + width)) + "episode((1, 1), (11, 7))").narrowest_gap == width


def test_a_gap_counts_only_if_an_episode_cannot_avoid_it():
    two_doors = with_gaps((1, 1.5), (6, 7.2))
    assert measured(two_doors + "episode((6, 1.25), (8, 1.25))").narrowest_gap == 1.2
    assert measured(with_gaps((3, 3.5)) + "episode((1, 1), (5, 7))").narrowest_gap > 6.9


@pytest.mark.parametrize("make", [lambda: forest(14, 36), furnished], ids=["forest", "flat"])
def test_the_narrowest_gap_is_the_widest_disc_that_shapely_finds_a_way_for(make):
    found, space, episodes = sampled(make())
    ends = shapely.points([(episode.start[:2], episode.goal) for episode in episodes])

    def all_joined(width):
        """Each end belongs to the nearest part of the floor that is left for a disc of that width."""
        parts = shapely.get_parts(space.floor.buffer(-width / 2))
        nearest = shapely.distance(parts[:, None, None], ends).argmin(axis=0)
        return (nearest[:, 0] == nearest[:, 1]).all()

    assert all_joined(found.narrowest_gap - 0.02)
    assert not all_joined(found.narrowest_gap + 0.02)


def perfect_maze(seed, side, cell):
    """Scene code for a random spanning tree of cells, and the number of cells that have one opening."""
    rng, trail, opened = np.random.default_rng(seed), [(0, 0)], []
    left = {(x, y) for x in range(side) for y in range(side)}
    between = [((x, y), other) for x, y in sorted(left) for other in ((x + 1, y), (x, y + 1)) if other in left]
    left.remove((0, 0))
    while left:
        x, y = here = trail[rng.integers(len(trail))]
        if (there := [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)][rng.integers(4)]) in left:
            left.remove(there)
            trail.append(there)
            opened.append(tuple(sorted((here, there))))
    walls = [(b, (a[0] + 1, a[1] + 1)) for a, b in between if (a, b) not in opened]
    code = "".join(f"wall(({x * cell}, {y * cell}), ({u * cell}, {v * cell}))\n" for (x, y), (u, v) in walls)
    openings = Counter(end for pair in opened for end in pair)
    return f"ground({side * cell}, {side * cell})\n{code}", list(openings.values()).count(1)


@pytest.mark.parametrize(("seed", "cell"), [(0, 2), (1, 2), (2, 1.8), (3, 3)])
def test_a_mazes_dead_ends_are_its_cells_with_one_opening(seed, cell):
    code, expected = perfect_maze(seed, 6, cell)
    found = measured(code, sampling=simgen.Sampling(10))
    assert found.dead_ends == expected > 5
    assert found.narrowest_gap == pytest.approx(cell - 0.1, abs=0.011)


TRAP = "ground(16, 16)\nwall((6, 6), (6, {end}))\nwall((9, 6), (9, {end}))\nwall((6, 6), (9, 6))\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (TRAP.format(end=10), 1),
        (TRAP.format(end=7.5), 0),
        (TRAP.format(end=10) + "box('crate', (0.5, 0.5, 0.5), (7.5, 7.5))", 1),
        ("ground(16, 16)\nwall((6, 6), (6, 10))\nwall((9, 6), (9, 10))", 0),
        (TRAP.format(end=10) + "wall((6, 10), (7.3, 10))\nwall((7.6, 10), (9, 10))", 0),
        ("ground(8, 8)\nbox('bed', (2, 1.6, 0.5), (1, 1.6))", 0),
    ],
    ids=["deep", "shallow", "with a crate inside", "open at both ends", "too tight to enter", "beside a bed"],
)
def test_what_is_a_dead_end(code, expected):
    assert measured(code).dead_ends == expected


def test_furniture_does_not_add_dead_ends():
    full = furnished()
    # Without the doors between them, the three rooms at the back each have one way in.
    shut = [replace(item, position=(item.position[0], 6.75, 0.0)) for item in full.objects if item.position[1] == 8.1]
    full = replace(full, objects=(*full.objects, *shut))
    bare = replace(full, objects=tuple(item for item in full.objects if item.is_wall))
    assert sampled(bare)[0].dead_ends == sampled(full)[0].dead_ends == 3


def test_clutter_and_area_leave_out_what_is_overhead_or_out_of_reach():
    found = measured("""
        ground(10, 10)
        box("block", (2, 5, 1), (5, 5))
        box("beam", (3, 1, 0.2), (5.5, 5, 1), fixed=True)
        wall((9, 0), (9, 10), thickness=0.2)
    """)
    assert found.clutter == 0.12
    assert found.reachable_area == about(79)


def test_a_world_that_cannot_be_navigated_has_no_measures():
    assert attempt("ground(12, 8)\nwall((7, 0), (7, 8))\nepisode((1, 1), (11, 7))").world.difficulty is None


def test_an_episode_that_starts_at_its_goal_is_no_detour():
    assert measured("ground(5, 5)\nepisode((2, 2), (2, 2))").detour_ratio == 1


def test_the_measures_are_stored_and_shown_and_leave_the_hash_alone(divided):
    assert replace(divided, difficulty=None).hash == divided.hash
    pack = simgen.write_pack([divided], "pack")
    assert pack[0].difficulty == pack.info[0].difficulty == divided.difficulty
    Path("scene.py").write_text(DIVIDED)

    def run(*words):
        return CliRunner().invoke(app, words).stdout

    for words in (("info", "pack"), ("verify", "pack"), ("verify", "scene.py")):
        assert "narrowest gap 3.00 m, 2 dead ends," in run(*words)
    assert json.loads(run("info", "pack", "--json"))["worlds"][0]["difficulty"] == asdict(divided.difficulty)
    assert json.loads(run("verify", "pack", "--json"))["difficulty"] == {"0000": asdict(divided.difficulty)}
    old = str(Path(__file__).parents[1] / "stored" / "1" / "pack")
    assert json.loads(run("info", old, "--json"))["worlds"][0]["difficulty"] is None
    assert "episodes" in run("info", old)
    assert "difficulty" not in run("info", old)
    assert "detour ratio" in run("verify", old)


def test_the_page_names_every_measure_and_its_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "generating.md").read_text()
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert all(f"| `{name}` |" in page for name in asdict(names["difficulty"]))


@pytest.mark.parametrize("radius", [0.02, 0.18, 1.5])
def test_a_hair_thin_pole_divides_a_gap_for_any_body(radius):
    code = "ground(16, 9)\nbox('pole', (0.002, 0.002, 1), (8, 4), fixed=True)\nepisode((3, 4.5), (13, 4.5))"
    assert measured(code, body=simgen.Body(radius)).narrowest_gap == pytest.approx(5, abs=0.011)
