import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from simgen.render.pictures import render_eye_level, render_preview, render_top
from simgen.render.preview import views
from simgen.render.preview.pipeline import render_view
from simgen.world.assets import MeshLod, make_mesh
from simgen.world.materials import MATERIALS, Finish
from tests.sets import colour_at, set_of, strongly, thing, walled_room


def from_above(world, size=400):
    shot = views.top_view(world, size, size)
    picture = render_view(shot, 4)
    return lambda x, y: colour_at(picture, shot.camera, (x, y, 0))


def levels(picture):
    return np.array(picture.convert("L"), dtype=float)


@pytest.mark.parametrize(("hour", "yaw", "height"), [(12, 90, 55), (9, 135, 44.5), (15, 45, 44.5)])
def test_a_shadow_points_away_from_the_sun_and_is_as_long_as_its_height_says(hour, yaw, height):
    colour = from_above(set_of(thing("post", (0.4, 0.4, 4), (5, 5), yaw=yaw), hour=hour))
    distances = np.arange(0.8, 4.8, 0.01)
    green = np.array(
        [colour(5 + d * math.cos(math.radians(yaw)), 5 + d * math.sin(math.radians(yaw)))[1] for d in distances]
    )
    assert green[0] < 0.8 * green[-1]
    end = distances[np.argmax(green > (green[0] + green[-1]) / 2)]
    assert end == pytest.approx(0.2 + 4 / math.tan(math.radians(height)), abs=0.06)


def test_open_ground_does_not_shade_itself_and_darkens_beside_a_box():
    colour = from_above(set_of(thing("box", (3, 1, 1), (5, 7))))
    open_ground = {tuple(colour(x, y)) for x in np.arange(1, 9, 0.13) for y in (1, 2.3, 4.1)}
    assert len(open_ground) == 1
    # At noon the south side is in full sun, so only the lost sky can darken it.
    assert colour(5, 6.42)[1] < colour(5, 4)[1] - 8


def test_every_material_looks_different_and_patterns_fade_with_distance():
    def wall(material, distance):
        world = set_of(
            thing("slab", (distance * 3, 0.2, distance * 2), (5, distance + 1), "#907860", material=material)
        )
        return np.array(render_eye_level(world, 96, 72, pose=(5, 1, 90)))[:36].astype(int)

    near = {material: wall(material, 1.5) for material in MATERIALS}
    for one in MATERIALS:
        assert all(np.abs(near[one] - near[other]).max() > 1 for other in MATERIALS if other != one), one
    assert wall("brick", 60)[..., 0].std() < near["brick"][..., 0].std() / 3


def test_tiles_are_40_cm():
    picture = levels(render_top(set_of(size=(4, 4), ground=Finish("tile", "#a0a0a0")), 500, 500))
    profile = picture[20:480, 40:460].mean(axis=0)
    joints = np.flatnonzero((profile[1:] < np.median(profile) - 8) & (profile[:-1] >= np.median(profile) - 8))
    assert np.diff(joints) == pytest.approx([0.4 * 480 / 4] * 8, abs=1)


def test_glass_shows_what_is_behind_it_and_lets_the_sun_through():
    def scene(material):
        return set_of(
            thing("pane", (4, 0.05, 3), (5, 3), "#c0dce8", material=material),
            thing("box", (1, 1, 2), (5, 7), "#ff0000"),
        )

    assert strongly(render_eye_level(scene("glass"), 80, 60, pose=(5, 1, 90)), 0).sum() > 50
    assert not strongly(render_eye_level(scene("plain"), 80, 60, pose=(5, 1, 90)), 0).any()
    assert from_above(scene("plain"))(5, 4.5)[1] + 20 < from_above(scene("glass"))(5, 4.5)[1]


def test_night_is_darker_but_legible_and_windows_and_lamps_light_up():
    tower = thing("tower", (8, 3, 9), (5, 8), material="windows")
    day, night = (levels(render_eye_level(set_of(tower, hour=hour), 160, 120, pose=(5, 0, 90))) for hour in (12, 23))
    assert 40 < np.median(night[100:]) < 0.6 * np.median(day[100:])
    assert (night[:60, 30:130] > day[:60, 30:130] + 60).mean() > 0.04
    lamp = thing("lamp", (0.4, 0.4, 0.2), (4, 10, 3), "#ffe0a0", material="glow")
    lit, unlit = (from_above(set_of(lamp, size=(20, 20), hour=hour)) for hour in (23, 12))
    assert lit(4, 9)[0] > lit(16, 9)[0] + 40
    assert abs(unlit(4, 8)[0] - unlit(16, 8)[0]) < 3


def test_fog_hides_far_things_more_than_near_ones():
    boxes = thing("near", (1, 1, 3), (3, 4), "#000000"), thing("far", (10, 1, 10), (15, 50), "#000000")
    clear, foggy = (
        levels(render_eye_level(set_of(*boxes, size=(30, 60), fog=fog), 160, 120, pose=(5, 0, 90))) for fog in (0, 0.8)
    )
    near, far = (60, 22), (60, 100)
    assert foggy[far] - clear[far] > foggy[near] - clear[near] + 40 > 40


@pytest.mark.parametrize("hour", [12, 23])
def test_a_room_is_bright_at_any_hour_and_has_a_ceiling_only_from_inside(hour):
    world = walled_room(thing("box", (1, 1, 1), (3, 3), "#ff0000"), hour=hour)
    inside = np.array(render_eye_level(world, 120, 90, pose=(0.5, 3, 0))).astype(int)
    assert np.median(inside) > 170
    # The sky is blue, by night too, and the ceiling is not.
    assert (inside[:4, 50:70, 0] >= inside[:4, 50:70, 2]).all()
    assert strongly(render_preview(world, 120, 90), 0).sum() > 50


def test_a_ball_is_shaded_smoothly():
    shot = views.top_view(set_of(thing("ball", (1.5, 1.5, 1.5), (5, 5), "#c0c0c0", "sphere")), 400, 400)
    # Across its sunny side, from the south up to its top. Facets would show as steps between flat runs.
    green = np.array(render_view(shot, 4))[178:222, 203, 1].astype(int)[::-1][4:28]
    assert np.ptp(green) > 10
    assert np.abs(np.diff(green, 2)).max() <= 3


def test_a_mesh_is_drawn_in_its_own_shape_and_colours_in_place_of_its_parts():
    cube = trimesh.creation.box((1, 1, 1)).apply_translation((0, 0, 0.5))
    colours = np.where(cube.face_normals[:, 2:] > 0.5, (255, 0, 0), (0, 0, 255))
    item = thing("mesh", (4, 2, 1), (5, 5), "#00ff00")
    asset = replace(
        item.asset, mesh=make_mesh([MeshLod(cube.vertices, cube.faces, colours)]), mesh_scale=(4.0, 2.0, 1.0)
    )
    world = set_of(replace(item, asset=asset))
    top = render_top(world, 250, 250)
    rows, columns = np.nonzero(strongly(top, 0))
    assert (np.ptp(columns) + 1, np.ptp(rows) + 1) == pytest.approx((4 * 24, 2 * 24), abs=2)
    assert not strongly(top, 1).any()
    assert strongly(render_preview(world, 250, 250), 2).sum() > 300


def test_no_sun_gets_into_a_room_without_windows():
    # The lamps are the same at these hours, and the sun is on different walls.
    morning, afternoon = (
        levels(render_eye_level(walled_room(hour=hour), 320, 240, pose=(1, 1, 45))) for hour in (10, 14.5)
    )
    assert np.abs(morning - afternoon).max() <= 1
