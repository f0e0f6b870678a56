import math
import pickle
from collections import Counter
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import shapely

import simgen
from simgen.nav.distance_field import NO_HOP, nearest_viewpoint
from simgen.nav.free_space import FreeSpace
from simgen.nav.motion import FORWARD, LEFT, STOP
from simgen.sim.categories import STRUCTURES
from simgen.sim.envs import get_simulator
from simgen.sim.state import ObjectPoses
from tests.scenes import world
from tests.sets import set_of, thing

ID = "simgen/ObjectNav-v0"
CRATE = thing("crate", (0.4, 0.4, 0.5), (5.3, 2))
# From y = 0 to 6, with the crate 9 cm behind it.
THIN_WALL = thing("wall", (0.02, 6, 2.5), (5, 3), fixed=True)


def yard(*objects, size=(10, 10)):
    """Objects just as given, some in mid-air, in a world that counts as checked and has 20 PointNav episodes."""
    episodes = (simgen.Episode((0.5, 1.5, 0), (1.5, 1.5)),) * 20
    return set_of(*objects, size=size, episodes=episodes, report=simgen.Report().add("code"))


def started(built, start, goal="crate", **options):
    env = gymnasium.make(ID, pack=[built], **{"sensors": (), **options})
    return env, *env.reset(seed=0, options={"world": 0, "start": start, "goal": goal})


def distance(built, start, goal="crate", **options):
    return started(built, start, goal, **options)[2]["geodesic_distance"]


def steps_to_success(env, limit=12):
    """Drive straight on."""
    for count in range(1, limit + 1):
        *_, terminated, _, info = env.step(FORWARD)
        if terminated:
            assert info["is_success"]
            return count
    return None


def episode_specs(worlds, **options):
    sim = get_simulator(gymnasium.make(ID, pack=worlds, **options))
    return [sim.task.episode_specs(sim.scene_cache.load(index)) for index in range(len(worlds))]


@pytest.mark.parametrize(("reach", "steps"), [(1.0, 8), (0.4, 11), (2.0, 4)])
def test_reach_counts_from_the_objects_surface(reach, steps):
    env, _, info = started(yard(CRATE), (2.2, 2, 0), success_distance=reach)
    assert info["geodesic_distance"] == pytest.approx(5.1 - reach - 2.2, abs=0.025)
    assert steps_to_success(env) == steps


def test_the_rewards_add_up_to_the_distance_and_the_prize():
    env, _, first = started(yard(CRATE), (2.2, 2, 0))
    steps = [env.step(FORWARD) for _ in range(8)]
    assert sum(step[1] for step in steps) == pytest.approx(first["geodesic_distance"] - 0.08 + 2.5)
    assert steps[-1][4]["geodesic_distance"] == 0
    assert steps[-1][4]["spl"] == pytest.approx(1.9 / 2, abs=0.01)


def test_the_goal_is_the_semantic_sensors_id_and_says_nothing_else():
    env, observation, info = started(yard(CRATE), (2, 2, 0), sensors=("semantic",))
    assert observation["goal"] == info["category"] == simgen.category_id("crate") == observation["semantic"][37, 32]
    assert env.observation_space["goal"] == gymnasium.spaces.Discrete(4096)
    assert set(observation) == {"goal", "semantic"}
    assert env.step(LEFT)[0]["goal"] == observation["goal"]


def test_info_holds_only_numbers_and_the_task_knows_the_name():
    envs = gymnasium.make_vec(ID, 2, pack=[yard(thing("gadget", (0.4, 0.4, 0.5), (5, 2)))])
    assert {rows.dtype.kind for rows in envs.reset(seed=0)[1].values()} <= set("bif")
    assert get_simulator(envs).task.goal_name(1) == "gadget"


def test_nothing_is_reached_through_a_thin_wall():
    env, _, info = started(yard(CRATE, THIN_WALL), (4, 2, 0))
    assert steps_to_success(env) is None
    # To the wall's end, half round it, and down its far side until the crate's near corner is 1 m away.
    tangent, turn = math.sqrt(0.99**2 + 4**2 - 0.18**2), math.pi - math.atan2(0.99, 4) - math.asin(0.18 / 4.12)
    assert info["geodesic_distance"] == pytest.approx(tangent + 0.18 * turn + 0.02 + 2.8, abs=0.03)


def test_seeing_the_far_end_of_something_does_not_reach_its_near_end_through_a_wall():
    built = yard(thing("bench", (0.4, 8, 0.5), (5.3, 5)), THIN_WALL)
    # Of what shows beyond the wall's end, nothing is nearer than (5.1, 6).
    assert distance(built, (4.5, 4.8, 0), "bench") > math.hypot(0.6, 1.2) - 1
    assert distance(built, (4.5, 6.2, 0), "bench") == 0


@pytest.mark.parametrize(
    ("opening", "passes"),
    [
        ("door(at=(4, 2), width=1.8)", True),
        ("door(at=(4, 2), closed=True)", False),
        ("window(a, at=(4, 2), sill=0.3)", False),
    ],
)
def test_an_object_is_reached_through_an_open_door_but_not_a_closed_one_or_a_pane(opening, passes):
    built = world(f"""
        a, b = room("study", size=(4, 7)), room("hall", size=(4, 7), corner=(4, 0))
        door(at=(4, 6))
        {opening}
        box("crate", size=(0.4, 0.4, 1.2), at=(4.4, 2))
    """)
    env, _, info = started(built, (2.1, 2, 0))
    assert steps_to_success(env) == (5 if passes else None)
    assert (info["geodesic_distance"] > 6) != passes


def test_what_is_on_a_table_is_found_by_a_robot_that_is_tall_enough_to_see_it():
    top = thing("table", (1.6, 1.6, 0.04), (5, 5, 0.71), fixed=True)
    built = yard(top, thing("pillar", (1.4, 1.4, 0.71), (5, 5)), thing("mug", (0.1, 0.1, 0.1), (4.7, 5, 0.75)))
    assert distance(built, (1, 5, 0), "mug") == pytest.approx(4.65 - 1 - 1, abs=0.025)
    assert {spec.category for spec in episode_specs([built])[0]} == {*map(simgen.category_id, ("table", "mug"))}
    assert {spec.category for spec in episode_specs([built], robot="turtlebot")[0]} == {simgen.category_id("table")}
    with pytest.raises(simgen.InputError, match=r"no way .* see a mug within 1 m"):
        started(built, (1, 5, 0), "mug", robot="turtlebot")


def test_reach_shrinks_with_the_height_above_the_body():
    clock = thing("clock", (0.3, 0.3, 0.3), (5, 5, 1.5), fixed=True)
    assert distance(yard(clock), (1, 5, 0), "clock") == pytest.approx(3.85 - math.sqrt(1 - 0.6**2), abs=0.025)
    assert episode_specs([yard(replace(clock, position=(5, 5, 1.95)))]) == [()]


def test_what_is_shut_in_a_glass_case_is_never_a_goal():
    case = thing("case", (0.6, 0.6, 1), (5, 5), material="glass")
    (found,) = episode_specs([yard(case, thing("vase", (0.2, 0.2, 0.3), (5, 5, 0.5)))])
    assert {spec.category for spec in found} == {simgen.category_id("case")}


def test_any_instance_will_do_and_the_nearest_by_path_is_the_slots_goal():
    built = yard(CRATE, THIN_WALL, thing("crate_2", (0.4, 0.4, 0.5), (1, 2)))
    env, _, info = started(built, (4.6, 2, 180))
    assert info["geodesic_distance"] == pytest.approx(4.6 - 2.2, abs=0.025)
    assert get_simulator(env).states[["goal_x", "goal_y"]].tolist() == [(1, 2)]
    assert steps_to_success(env) == 10
    env.reset(options={"start": (8.2, 2, 180), "goal": simgen.category_id("crate")})
    assert get_simulator(env).states[["goal_x", "goal_y"]].tolist() == [(5.3, 2)]
    assert steps_to_success(env) == 7


def test_success_is_found_in_a_passage_that_only_just_fits_the_body():
    sides = [thing(f"wall_{y}", (10, 0.1, 2), (5, y / 100), fixed=True) for y in (176, 224)]
    assert distance(yard(thing("crate", (0.3, 0.3, 0.5), (8, 2)), *sides), (1, 2, 0)) == pytest.approx(5.85, abs=0.025)


@pytest.mark.parametrize(("steps", "success"), [(7, False), (8, True), (10, True)])
def test_with_a_stop_action_success_needs_it(steps, success):
    env, *_ = started(yard(CRATE), (2.2, 2, 0), stop_action=True)
    assert steps_to_success(env, steps) is None
    *_, terminated, _, info = env.step(STOP)
    assert (terminated, info["is_success"]) == (True, success)


def test_a_start_within_reach_is_a_success_with_a_route_of_no_length():
    env, _, info = started(yard(CRATE), (4.5, 2, 180))
    assert info["geodesic_distance"] == np.ptp(get_simulator(env).task.route(0), axis=0).max() == 0
    assert env.step(LEFT)[4]["spl"] == 1


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("crat", "Unknown category in world 0 'crat'. Did you mean 'crate'?"),
        ("sofa", "Choose from: crate"),
        (7, r"nothing with the category id 7. It has \d+ \(crate\)"),
        ((3, 4), "must be a category's name"),
        (True, "must be a category's name"),
    ],
)
def test_a_goal_that_is_not_there_is_refused(goal, message):
    with pytest.raises(simgen.InputError, match=message):
        started(yard(CRATE), (1, 1, 0), goal)


def test_two_names_with_one_id_are_one_goal():
    built = yard(thing("thing188x", (0.4, 0.4, 0.5), (3, 2)), thing("thing242x", (0.4, 0.4, 0.5), (8, 2)))
    for name in built.object_counts:
        info = started(built, (1, 2), name)[2]
        assert info["geodesic_distance"] == pytest.approx(0.8, abs=0.025)


def test_a_start_or_a_goal_alone_keeps_the_other():
    built = yard(CRATE, THIN_WALL)
    env, ((first, *_),) = gymnasium.make(ID, pack=[built]), episode_specs([built])
    assert env.reset(options={"start": (1, 1)})[1]["category"] == simgen.category_id("crate")
    info = env.reset(options={"goal": "wall"})[1]
    assert simgen.category_name(info["category"]) == "wall"
    assert tuple(info["position"]) == (first.start_x, first.start_y)
    with pytest.raises(simgen.InputError, match="inside crate"):
        env.reset(options={"start": (5.3, 2)})


def test_worlds_with_no_objects_are_passed_over():
    bare = [yard(THIN_WALL), yard()]
    envs = gymnasium.make_vec(ID, 8, pack=[*bare, yard(CRATE)])
    assert set(envs.reset(seed=0)[1]["world"]) == {2}
    with pytest.raises(simgen.InputError, match="episode of ObjectNav"):
        gymnasium.make(ID, pack=bare).reset()


def test_episodes_are_balanced_of_the_right_length_and_have_room_to_spare(varied):
    for built, found in zip(varied[:4], episode_specs(varied[:4]), strict=True):
        counts = Counter(spec.category for spec in found)
        assert len(found) == len(built.episodes)
        assert max(counts.values()) - min(counts.values()) <= 1
        assert len(counts) >= 3
        assert not set(counts) & set(map(simgen.category_id, STRUCTURES))
        env, space = gymnasium.make(ID, pack=[built]), FreeSpace(built)
        for spec in found:
            assert 3 <= env.reset(options={"episode": spec.episode})[1]["geodesic_distance"] <= 20
            assert shapely.distance(space.pieces, shapely.Point(spec[1:3])).min() > 0.22


def test_a_goal_beyond_a_gap_with_no_room_to_spare_gets_no_episodes():
    def count(gap):
        wall = thing("wall", (0.1, 10 - gap, 2), (7, 5 + gap / 2), fixed=True)
        return len(episode_specs([yard(wall, thing("crate", (0.4, 0.4, 0.4), (9, 8)))])[0])

    assert count(0.42) == 0
    assert count(0.5) == 20


def test_a_small_room_has_shorter_episodes():
    room = yard(thing("crate", (0.4, 0.4, 0.4), (0.3, 0.3)), size=(2, 2))
    result = simgen.evaluate("oracle", [room], task="ObjectNav")
    assert result.episodes == 20
    assert result.success == 1


def test_episodes_depend_on_the_world_alone(varied, pack):
    expected = episode_specs(varied[:2])
    assert episode_specs(varied[1::-1])[::-1] == expected == episode_specs(pack)[:2]
    assert episode_specs(varied[:2], sensors=("depth",), camera_height=2.0, fov=40, engine="mujoco") == expected
    assert expected[0] != expected[1]


def test_a_full_cache_and_pickling_change_nothing(varied):
    small, large = (gymnasium.make_vec(ID, 2, pack=varied[:4], max_steps=4, cache_mb=size) for size in (0.01, 100))
    small.reset(seed=1), large.reset(seed=1)
    for step in range(16):
        small = pickle.loads(pickle.dumps(small)) if step == 7 else small
        ours, theirs = (envs.step([FORWARD, FORWARD])[4] for envs in (small, large))
        np.testing.assert_equal(ours, theirs)
    assert get_simulator(small).scene_cache.bytes < get_simulator(large).scene_cache.bytes


def test_the_distance_that_steps_keep_up_is_the_one_found_afresh(varied):
    envs = gymnasium.make_vec(ID, 16, pack=varied[:4], sensors=(), sliding=True)
    envs.reset(seed=0)
    sim = get_simulator(envs)
    for actions in np.random.default_rng(0).choice(3, (120, 16), p=(0.7, 0.2, 0.1)):
        envs.step(actions)
        for state in sim.states[~sim.states["arrived"]]:
            distance_field = sim.task._static_goal(state["cache_index"], state["category"]).distance_field
            fresh, _ = nearest_viewpoint(
                sim.scene_cache.nav_buffer[state["cache_index"]].graph,
                distance_field,
                state["x"],
                state["y"],
                0.0,
                math.inf,
                NO_HOP,
            )
            assert state["distance"] == pytest.approx(fresh, abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [{}, {"stop_action": True}, {"robot": "turtlebot"}, {"robot": "jackal", "actions": "continuous"}],
    ids=str,
)
def test_the_oracle_always_succeeds(varied, options):
    result = simgen.evaluate("oracle", varied, task="ObjectNav", sensors=(), **options)
    assert result.episodes == 32
    assert result.success == 1
    assert result.spl > 0.9
    assert result.ndtw > 0.8


# A maze has nothing to find.
OTHER_FAMILIES = sorted(set(simgen.list_families()) - {"flat", "maze"})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["flat", *(pytest.param(name, marks=pytest.mark.long) for name in OTHER_FAMILIES)])
def test_the_oracle_succeeds_in_every_family(name):
    built = simgen.load_family(name).build(1)
    for robot in (None, "turtlebot", "jackal"):
        result = simgen.evaluate("oracle", [built], task="ObjectNav", sensors=(), robot=robot)
        assert result.episodes == len(built.episodes)
        assert result.success == 1


def shift(env, index, x, y):
    get_simulator(env).context.object_poses[0] = ObjectPoses(
        np.array([index]), np.column_stack([np.eye(3), (x, y, 0)])[None]
    )


def test_success_and_distance_go_by_where_an_instance_is_now():
    env, *_ = started(yard(CRATE), (2.2, 2, 90))
    shift(env, 0, 2.2, 6.3)
    assert env.step(FORWARD)[4]["geodesic_distance"] == pytest.approx(6.1 - 1 - 2.25, abs=0.025)
    assert steps_to_success(env) == 12
    assert get_simulator(env).states[["goal_x", "goal_y"]].tolist() == [(2.2, 6.3)]


def test_something_pushed_in_front_of_an_instance_hides_it():
    screen = thing("screen", (0.1, 3, 1.5), (8, 8))
    env, *_ = started(yard(CRATE, screen), (3.9, 2, 0))
    shift(env, 1, 4.9, 2)
    assert steps_to_success(env, 2) is None
    get_simulator(env).context.object_poses[0] = None
    assert env.step(LEFT)[4]["is_success"]


@pytest.mark.parametrize("engine", ["mujoco", "pybullet"])
def test_an_instance_that_the_robot_pushes_away_is_still_in_reach(engine):
    built = world('ground(10, 4)\nbox("carton", size=(0.3, 0.3, 0.2), at=(3, 2))')
    env, *_ = started(built, (1.5, 2, 0), "carton", engine=engine, stop_action=True)
    assert steps_to_success(env, 16) is None
    *_, info = env.step(STOP)
    assert info["position"][0] > 4.5
    assert info["is_success"]
    assert env.reset(options={"start": (1, 2), "goal": "carton"})[1]["geodesic_distance"] == pytest.approx(
        0.85, abs=0.025
    )
