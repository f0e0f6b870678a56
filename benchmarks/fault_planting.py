"""Planting a fault in a world: as scene code if the solver preserves it, or else by editing the built world."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import simgen
from benchmarks.samples import BLANK_LINES
from simgen.checks.runner import check_world
from simgen.scene.assemble import assemble
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.sandbox import run_program
from simgen.world.world import Door, SceneObject, World

EPISODES = 2


@dataclass(frozen=True)
class Fault:
    """A proposed fault: `lines` of scene code whose last line creates the culprit, or an existing object `moved`.

    `is_real` tests a world that contains the culprit. A `shared` fault involves two objects. The later line is blamed
    for it, so its lines go at the end of the program.
    """

    is_real: Callable[[World, SceneObject | Door], bool]
    lines: tuple[str, ...] = ()
    moved: SceneObject | None = None
    shared: bool = False


@dataclass(frozen=True)
class Planted:
    """A checked world with a real fault in it. `by_code` says that the program itself builds it."""

    world: World
    culprit: SceneObject | Door
    by_code: bool


def plant(fault: Fault, good: World, rng: random.Random) -> Planted | None:
    """Plant a fault, or return None if it is not real. The checks play no part in deciding that."""
    sampling = simgen.Sampling(EPISODES)
    if (moved := fault.moved) is not None:
        world = replace(good, objects=tuple(moved if item.id == moved.id else item for item in good.objects))
        if not fault.is_real(world, moved):
            return None
        return Planted(check_world(replace(world, episodes=_explicit_episodes(good)), sampling), moved, False)
    program = good.origin.program.splitlines()
    if fault.shared or rng.random() < 0.5:
        first_line = len(program) + 1
        program = [*program, *fault.lines]
    else:
        first_line = 1
        program = [*fault.lines, *program[len(fault.lines) :]]
        assert len(fault.lines) <= BLANK_LINES
    line = first_line + len(fault.lines) - 1
    edited = _with_code_added(good, "\n" * (first_line - 1) + "\n".join(fault.lines))
    if not fault.is_real(edited, _made_by(edited, line)):
        return None
    # The solver places other objects around those with fixed coordinates, which removes some faults.
    built = simgen.Family("\n".join(program)).attempt(good.origin.seed, good.origin.parameters, sampling=sampling).world
    if built is not None and fault.is_real(built, _made_by(built, line)):
        return Planted(built, _made_by(built, line), True)
    return Planted(check_world(edited, sampling), _made_by(edited, line), False)


def draw_call(
    good: World, rng: random.Random, sides: tuple[float, float], loose: bool = False
) -> tuple[str, SceneObject]:
    """Sample a box or asset whose longer side is in a range. Return the unfinished call, and the object at (0, 0)."""
    fitting = [
        name
        for name, design in sorted(load_catalogue().designs.items())
        if sides[0] <= max(design.size()[:2]) <= sides[1] and not (loose and design.fixed)
    ]
    if fitting and rng.random() < 0.75:
        call = f"place({rng.choice(fitting)!r}, name='planted'"
    else:
        size = rng.uniform(*sides) / 2, rng.uniform(*sides), rng.uniform(0.1, 1.0) * min(1.0, sides[1])
        call = f"box('thing', size={tuple(round(side, 3) for side in size)}, name='planted'"
    return call, _build_on_empty_ground(good, f"{call}, at=(0, 0, 0), yaw=0)").objects[0]


def finish_call(call: str, item: SceneObject) -> str:
    return f"{call}, at={tuple(round(float(value), 4) for value in item.position)}, yaw={item.yaw:.4f})"


def anywhere(world: World, rng: random.Random) -> tuple[float, float]:
    x0, y0, x1, y1 = world.bounds
    return round(rng.uniform(x0, x1), 3), round(rng.uniform(y0, y1), 3)


def _build_on_empty_ground(good: World, code: str) -> World:
    scene = run_program(f"{code}\nground({good.bounds[2]}, {good.bounds[3]})", good.origin.seed, {})
    return assemble(scene, good.origin, good.body)


def _with_code_added(good: World, code: str) -> World:
    added = _build_on_empty_ground(good, code)
    return replace(
        good,
        objects=(*good.objects, *(replace(item, id=f"added.{item.id}") for item in added.objects)),
        doors=(*good.doors, *(replace(door, id=f"added.{door.id}") for door in added.doors)),
        episodes=(*_explicit_episodes(good), *added.episodes),
    )


def _explicit_episodes(world: World) -> tuple[simgen.Episode, ...]:
    return tuple(episode for episode in world.episodes if not episode.sampled)


def _made_by(world: World, line: int) -> SceneObject | Door:
    (made,) = (each for each in (*world.objects, *world.doors) if each.line == line)
    return made
