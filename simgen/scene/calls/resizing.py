"""Giving an object that has been built another size, where it stands."""

import math
from dataclasses import replace

from simgen.scene.incremental.displacement import Orders, let_go
from simgen.scene.incremental.keep import made_as
from simgen.scene.solver.boxes import bounding_boxes
from simgen.scene.solver.relations import relative, surfaces
from simgen.scene.spec import ObjectSpec, Pose
from simgen.world.assets import Asset, Vec3
from simgen.world.world import SceneObject


def rescale(objects: Orders, order: ObjectSpec, by: Vec3, line: int | None) -> None:
    """Its back stays to its wall. What stands on it or round it keeps its place, as near as can be."""
    item = order.kept
    assert item is not None and order.item.rescale is not None
    asset = order.item.rescale(order, by)
    let_go(objects, order.id)
    new = replace(objects[order.id], item=made_as(order, asset, by), line=line)
    if new.home is not None and new.against:
        new = replace(
            new,
            home=relative(item, bounding_boxes(asset).back - bounding_boxes(item.asset).back, 0, 0, item.position[2]),
        )
    elif new.relation == "on":
        # It may no longer lie wholly on the surface there.
        new = new if max(by[:2]) <= 1 else replace(new, offset=None)
    objects[order.id] = new
    for other in objects.values():
        if other.anchor == order.id and other.offset is not None:
            objects[other.id] = replace(other, offset=_rescaled_offset(other, other.offset, item, asset))


def _rescaled_offset(order: ObjectSpec, offset: Pose, anchor: SceneObject, asset: Asset) -> Pose | None:
    """Where a follower goes when its anchor becomes `asset`, or None if the solver must find it a new place."""
    x, y, z, yaw = offset
    (old_x, old_y, old_z), (new_x, new_y, new_z) = anchor.asset.size, asset.size
    if order.relation == "around":
        if bounding_boxes(anchor.asset).is_round and (reach := math.hypot(x, y)):
            return x * (grown := 1 + (new_x - old_x) / 2 / reach), y * grown, z, yaw
        is_at_an_end = abs(math.cos(math.radians(yaw))) < 0.7
        x = x * min(1, new_x / old_x) if is_at_an_end else x + math.copysign(1, x) * (new_x - old_x) / 2
        y = y + math.copysign(1, y) * (new_y - old_y) / 2 if is_at_an_end else y * min(1, new_y / old_y)
        return x, y, z, yaw
    tops = surfaces(replace(anchor, asset=asset))
    if not tops or new_x < old_x or new_y < old_y:
        return None
    return x, y, min((top.top for top in tops), key=lambda top: abs(top - z * new_z / old_z)), yaw
