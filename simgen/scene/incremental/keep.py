"""Solving a draft while its program still runs, so that the rest of the program can change the result."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import shapely

from simgen.scene.appearance import shape_of
from simgen.scene.assemble import solve
from simgen.scene.incremental.annexes import extended
from simgen.scene.incremental.displacement import displacements
from simgen.scene.solver import placement
from simgen.scene.spec import AssetSpec, ObjectSpec, SceneSpec
from simgen.world.assets import Asset, Vec3
from simgen.world.navigation import Body
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import SceneObject

_RESTING = 0.02


@dataclass(frozen=True)
class Solving:
    """What a run needs to solve for a `body`. `rerun` runs an earlier program, and `depth` counts such runs."""

    body: Body
    rerun: Callable[[str, "Solving"], SceneSpec]
    deadline: float = field(default_factory=lambda: time.monotonic() + placement.MAX_SECONDS)
    depth: int = 0


def keep_all(draft: SceneSpec, seed: int, solving: Solving) -> None:
    """Solve the draft, and leave in it one order for each object, which keeps that exactly as it came out."""
    is_built = draft.building is not None and extended(draft, draft.building, seed) is draft.building
    if is_built and all(order.kept for order in draft.objects.values()):
        return
    solved = solve(draft, seed, solving.body, solving.deadline)
    draft.building = solved.building
    draft.warnings += displacements(solved.orders, solved.objects)
    for order in draft.objects.values():
        draft.first_orders.setdefault(order.id, order)
    for region in draft.regions.values():
        draft.regions[region.id] = replace(region, shape=shape_of(region, solved.building, solved.objects), under=None)
    floors = {room: shapely.Polygon(outline) for room, outline in solved.building.rooms.items()}
    items = [item for item in solved.objects if item.id in solved.orders]
    draft.objects.clear()
    for item in items:
        order = solved.orders[item.id]
        if order.kept is None:
            room = next((room for room, floor in floors.items() if floor.covers(shapely.Point(item.position))), None)
            order = _kept(order, item, room, items)
        draft.objects[item.id] = order


def _kept(order: ObjectSpec, item: SceneObject, room: str | None, others: list[SceneObject]) -> ObjectSpec:
    """Of its relations, it keeps those that would make it follow another object."""
    relation, anchor = (order.relation, order.anchor) if order.relation in ("on", "around") else (None, None)
    if order.at is not None and order.item.mount is None and (under := find_support(item, others)):
        relation, anchor = "on", under.id
    return ObjectSpec(
        item.id,
        made_as(order, item.asset),
        item.line,
        item.fixed,
        item.position,
        item.yaw,
        room,
        against=order.against,
        relation=relation,
        anchor=anchor,
        distance=order.distance if relation else None,
        kept=item,
    )


def made_as(order: ObjectSpec, asset: Asset, by: Vec3 = (1, 1, 1)) -> AssetSpec:
    """An item that is this asset wherever it goes. The asset is the order's, rescaled `by` so much."""
    original = order.item.rescale

    def rescale(_: ObjectSpec, more: Vec3) -> Asset:
        assert original is not None
        return original(order, (by[0] * more[0], by[1] * more[1], by[2] * more[2]))

    return replace(order.item, make=lambda _: asset, rescale=rescale)


def find_support(item: SceneObject, others: list[SceneObject]) -> SceneObject | None:
    """What an object stands on, if that is not the floor."""
    x, y, z = item.position
    for other in others if z > _RESTING else ():
        is_level = other.position[2] < z and any(
            abs(other.position[2] + p.top - z) < _RESTING for p in other.asset.parts
        )
        if is_level and not other.is_wall and shapely.contains_xy(shapely.polygons(bounding_rectangle(other)), x, y):
            return other
    return None
