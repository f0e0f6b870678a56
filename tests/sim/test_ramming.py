"""Whatever the engine, a robot at full speed never ends inside or beyond anything.

The judge is Shapely, and the pens' outlines are drawn here and not taken from simgen.
"""

import math
from functools import cache

import gymnasium
import numpy as np
import pytest
import shapely
from shapely import affinity

import simgen
from simgen.sim.envs import get_simulator
from simgen.sim.registry import ENGINES
from simgen.world.outlines import silhouette, slice_outline
from simgen.world.surfaces import part_triangles
from tests.solids import arena, block, thing

ID = "simgen/PointNav-v0"
TOLERANCE = {"fast": 1e-6, "mujoco": 1e-3, "pybullet": 1e-3}
LOOSE_TOLERANCE = 0.015
# Where a loose object wedges the robot against a wall, Bullet shares the overlap among all the contacts.
WEDGED_TOLERANCE = {"mujoco": 1e-3, "pybullet": 5e-3}
ROBOTS = {
    "default": simgen.Robot(),
    "jackal": simgen.load_robot("jackal"),
    "bolt": simgen.Robot(simgen.Body(0.1), 5, 2000, simgen.Drive(period=0.1, speed=20, turn_speed=360)),
}
THICKNESS = 0.02


def pens(width):
    """Closed pens round (6, 6), as walls (start, end, underside, top), and the points in each to aim at."""
    tip = [(9, 6), (4.5, 6.9), (4.5, 5.1)]
    square = [(4.8, 4.8), (7.2, 4.8), (7.2, 7.2), (4.8, 7.2)]
    half = (width - 0.004 + THICKNESS) / 2
    funnel = [
        (4.8, 4.8),
        (6.4, 4.8),
        (7, 6 - half),
        (9, 6 - half),
        (9, 6 + half),
        (7, 6 + half),
        (6.4, 7.2),
        (4.8, 7.2),
    ]
    # The last side is split by a gap 4 mm narrower than the body.
    slit = [(7.2, 6 + half), (7.2, 7.2), (4.8, 7.2), (4.8, 4.8), (7.2, 4.8), (7.2, 6 - half)]
    return {
        "square": (sides(square), square),
        "acute": (sides(tip), tip[:1]),
        "funnel": (sides(funnel), [(9, 6)]),
        "slit": (sides(slit)[:-1], [(9, 6)]),
    }


def sides(corners):
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


def wall(number, start, end, underside, top):
    (ax, ay), (bx, by) = start, end
    part = block(math.dist(start, end) + THICKNESS, THICKNESS, top - underside)
    yaw = math.degrees(math.atan2(by - ay, bx - ax))
    return thing(f"wall{number}", ((ax + bx) / 2, (ay + by) / 2, underside), part, yaw=yaw, fixed=True)


@cache
def course(body):
    """For each pen, at any angle: its world, its walls, its inside, and its targets.

    Some walls are a kerb or a lintel that overlaps the body's height by a millimetre.
    """
    heights = [(0, 2), (0, body.clearance + 0.001), (0, 2), (body.height - 0.001, 2)]
    found = []
    for number, (walls, targets) in enumerate(pens(2 * body.radius).values()):
        lines = affinity.rotate(shapely.MultiLineString(walls), 37 * number, (6, 6))
        aims = shapely.get_coordinates(affinity.rotate(shapely.MultiPoint(targets), 37 * number, (6, 6)))
        objects = [wall(n, *line.coords, *heights[(n + number) % 4]) for n, line in enumerate(lines.geoms)]
        solid = shapely.union_all(shapely.buffer(lines.geoms, THICKNESS / 2, cap_style="square"))
        inside = shapely.Polygon(shapely.get_coordinates(lines))
        found.append((arena(*objects), solid, inside, aims))
    return found


def ram(engine, robot, actions, sliding, seed, num_envs, steps):
    """Each robot turns towards a target and drives flat out, now and then at random. Gives each pen's positions."""
    pens, rng = course(robot.body), np.random.default_rng(seed)
    options = {"actions": actions, "sliding": sliding, "noise": {"actuation": 0.1}, "success_distance": 1e-9}
    worlds = [pen[0] for pen in pens]
    env = gymnasium.make_vec(ID, num_envs, pack=worlds, engine=engine, robot=robot, sensors=(), **options)
    aims = np.array([rng.choice(pens[env_id % 4][3]) for env_id in range(num_envs)])
    starts = 6 + rng.uniform(-0.1, 0.1, (num_envs, 2))
    yaws = np.degrees(np.arctan2(*(aims - starts).T[::-1])) + rng.uniform(-20, 20, num_envs)
    env.set_next_levels([{"world": n % 4, "start": (*starts[n], yaws[n]), "goal": (5.8, 6)} for n in range(num_envs)])
    path, bumps = [env.reset(seed=seed)[1]["position"]], 0
    for step in range(steps):
        error = np.degrees(np.arctan2(*(aims - path[-1]).T[::-1])) - get_simulator(env).states["yaw"]
        error, wild = (error + 180) % 360 - 180, (rng.random(num_envs) < 0.3) | (step % 20 > 13)
        if actions == "discrete":
            moves = np.where(wild, rng.choice([0, 0, 1, 2], num_envs), np.select([error > 25, error < -25], [1, 2]))
        else:
            turns = np.where(wild, rng.uniform(-1, 1, num_envs), error / 90)
            moves = np.column_stack([np.where(step % 20 > 16, -1.0, np.ones(num_envs)), turns])
        info = env.step(moves)[4]
        path.append(info["position"])
        bumps += info["collided"].sum()
    env.close()
    assert bumps > num_envs * steps / 8
    return [np.array(path)[:, first::4].reshape(-1, 2) for first in range(4)]


def deepest(robot, paths):
    depths = []
    for (_, solid, inside, _), path in zip(course(robot.body), paths, strict=True):
        assert shapely.contains_xy(inside, *path.T).all()
        depths.append(robot.body.radius - shapely.distance(solid, shapely.points(path)).min())
    assert min(depths) > -0.01, "a pen was never rammed"
    return max(depths)


@pytest.mark.parametrize("size", [(4, 30), pytest.param((12, 60), marks=pytest.mark.long)], ids=["quick", "long"])
@pytest.mark.parametrize("sliding", [False, True], ids=["stopping", "sliding"])
@pytest.mark.parametrize("actions", ["discrete", "continuous"])
@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.slow
def test_ramming_thin_walls_corners_and_narrow_gaps(engine, robot, actions, sliding, size):
    paths = ram(engine, ROBOTS[robot], actions, sliding, 0, *size)
    assert deepest(ROBOTS[robot], paths) < TOLERANCE[engine]


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("engine", ENGINES)
def test_the_edge_of_the_ground_stops_the_robot(engine, robot):
    radius = ROBOTS[robot].body.radius
    options = {"actions": "continuous", "sliding": True, "sensors": ()}
    env = gymnasium.make(ID, pack=[arena()], engine=engine, robot=ROBOTS[robot], **options)
    env.reset(options={"world": 0, "start": (11, 10.7, 35), "goal": (1, 1)})
    path = np.array([env.step(np.array([1, 0], np.float32))[4]["position"] for _ in range(25)])
    assert path.max() < 12 - radius + TOLERANCE[engine]
    assert path[-1] == pytest.approx([12 - radius] * 2, abs=2e-3)


@pytest.mark.parametrize(("spare", "passes"), [(0.006, True), (-0.006, False)])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_gap_is_passed_only_if_it_is_wider_than_the_body(engine, spare, passes):
    half = 0.18 + (spare + THICKNESS) / 2
    posts = wall(1, (6, 3), (6, 6 - half), 0, 2), wall(2, (6, 6 + half), (6, 9), 0, 2)
    env = gymnasium.make(ID, pack=[arena(*posts)], engine=engine, actions="continuous", sliding=True, sensors=())
    env.reset(options={"world": 0, "start": (5, 6, 0), "goal": (1, 1)})
    x, _ = [env.step(np.array([1, 0], np.float32)) for _ in range(12)][-1][4]["position"]
    assert x == pytest.approx(8) if passes else x < 6


def overlaps_among_furniture(engine, robot, world, num_envs, steps):
    """How deep each step of a fast random drive ends in something fixed, and in something loose wherever that now is.

    The last centimetre of the body's top and bottom does not count against loose things, which it may ride over.
    """
    options = {"actions": "continuous", "sliding": True, "sensors": ()}
    env = gymnasium.make_vec(ID, num_envs, pack=[world], engine=engine, robot=robot, **options)
    rng, body, context = np.random.default_rng(0), robot.body, get_simulator(env).context
    cuts = [silhouette(item, body.clearance, body.height) for item in world.objects if item.fixed]
    fixed = shapely.union_all([shapely.Polygon(ring) for rings in cuts for ring in rings])
    heights = body.clearance + 0.01, body.height - 0.01
    loose = {n: item for n, item in enumerate(world.objects) if not item.fixed}
    homes = {n: list(map(shapely.Polygon, silhouette(item, *heights))) for n, item in loose.items()}
    env.reset(seed=0)
    depths, pushed = [], set()
    for _ in range(steps):
        positions = env.step(rng.uniform((-0.5, -1), (2, 1), (num_envs, 2)))[4]["position"]
        for point, object_poses in zip(shapely.points(positions), context.object_poses, strict=True):
            now = dict(homes)
            for n, frame in zip(*object_poses or ((), ()), strict=True):
                solids = (part_triangles(part) @ frame[:, :3].T + frame[:, 3] for part in loose[n].asset.parts)
                now[n] = [shapely.Polygon(ring) for solid in solids if len(ring := slice_outline(solid, *heights))]
                pushed.add(n)
            nearest = shapely.distance([piece for pieces in now.values() for piece in pieces], point).min()
            depths.append((body.radius - fixed.distance(point), body.radius - nearest))
    return np.array(depths), pushed


@pytest.mark.parametrize("size", [(4, 40), pytest.param((12, 100), marks=pytest.mark.long)], ids=["quick", "long"])
@pytest.mark.parametrize("robot", ["default", "jackal"])
@pytest.mark.parametrize("engine", ["mujoco", "pybullet"])
def test_ramming_furniture_never_ends_inside_it(engine, robot, size, varied):
    depths, pushed = overlaps_among_furniture(engine, ROBOTS[robot], varied[0], *size)
    fixed, loose = depths.max(axis=0)
    assert pushed
    assert fixed < WEDGED_TOLERANCE[engine]
    assert -0.01 < loose < LOOSE_TOLERANCE
