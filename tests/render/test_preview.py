import hashlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy import ndimage

import simgen
from simgen.render.pictures import (
    render_eye_level,
    render_findings,
    render_preview,
    render_top,
    render_tour,
    viewpoints,
)
from simgen.render.preview import views
from simgen.render.preview.pipeline import render_view
from simgen.world.findings import Finding
from simgen.world.materials import Finish
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Region, Room
from tests.scenes import world
from tests.sets import colour_at, set_of, strongly, thing, walled_room


def test_a_preview_has_east_on_the_right_and_north_at_the_top():
    built = world("""
        ground(10, 10)
        box("west", (1, 1, 1), (1, 5), colour="#ff0000")
        box("east", (1, 1, 1), (9, 5), colour="#00ff00")
        box("north", (1, 1, 1), (5, 9), colour="#0000ff")
    """)
    pixels = np.array(simgen.render_preview(built, 320, 200)).astype(int)
    assert pixels.shape == (200, 320, 3)
    west, east, north = (np.argwhere(2 * pixels[..., c] - pixels.sum(axis=2) > 100).mean(axis=0) for c in range(3))
    assert west[1] < north[1] < east[1]
    assert north[0] < min(west[0], east[0])


def square(x0, y0, x1, y1):
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def test_regions_lie_in_order_with_their_holes_and_a_lawn_lies_under_an_l_shaped_room():
    red, green, blue = (Finish("plain", colour) for colour in ("#ff0000", "#00ff00", "#0000ff"))
    regions = (
        Region("lawn", "lawn", square(0, 0, 10, 10), green),
        Region("road", "road", square(0, 0, 10, 4), red, holes=(square(1, 1, 3, 3),)),
        Region("line", "marking", square(5, 0, 6, 4), blue),
        Region("rug", "rug", square(1, 5.5, 2, 6.5), red),
        Region("empty", "path", ((1, 1), (2, 2), (3, 3)), red),
    )
    room = Room("room", "hall", ((0, 5), (8, 5), (8, 7), (3, 7), (3, 10), (0, 10)), floor=blue)
    expected = {(8, 2): 0, (2, 2): 1, (5.5, 2): 2, (7, 6): 2, (2, 9): 2, (6, 9): 1, (1.5, 6): 0}
    for view in (views.top_view, views.overview):
        shot = view(set_of(regions=regions, rooms=(room,)), 200, 200)
        picture = render_view(shot, 4)
        assert {at: colour_at(picture, shot.camera, (*at, 0)).argmax() for at in expected} == expected


def test_the_overview_cuts_near_walls_and_drops_what_would_hang_in_the_air():
    built = walled_room(
        thing("far_picture", (1, 0.04, 0.6), (3, 5.93, 1.4), fixed=True),
        thing("near_shelf", (1, 0.3, 0.04), (3, 0.2, 1.4), fixed=True),
        thing("near_vase", (0.1, 0.1, 0.2), (3, 0.2, 1.44)),
        thing("ceiling_lamp", (0.4, 0.4, 0.3), (3, 3, 2.2), fixed=True),
        thing("low_beam", (2, 0.2, 0.2), (3, 2, 0.7), fixed=True),
        thing("cupboard", (1, 0.5, 1.2), (1, 0.3)),
        thing("radio", (0.3, 0.2, 0.2), (1, 0.3, 1.2), fixed=True),
    )
    shown = {item.id: item.asset.size[2] for item in views.overview(built, 64, 48).objects}
    assert [shown[f"wall_{n}"] for n in (1, 2, 3, 4)] == pytest.approx([1, 2.5, 2.5, 1])
    assert {item.id for item in built.objects} - set(shown) == {"near_shelf", "near_vase", "ceiling_lamp"}


@pytest.mark.parametrize("size", [(10, 10), (200, 200), (60, 4), (8, 40)])
def test_a_world_of_any_size_fills_the_picture_and_none_of_it_is_cut_off(size):
    tower = thing("tower", (size[1] / 4, size[1] / 4, size[1] / 2), (size[0] / 2, size[1] * 0.8), "#ff0000")
    for render in (render_preview, render_top):
        rows, columns = np.nonzero(
            strongly(render(set_of(tower, size=size, ground=Finish("plain", "#ff0000")), 200, 150), 0)
        )
        assert 0 < rows.min() < rows.max() < 149
        assert 0 < columns.min() < columns.max() < 199
        assert max(np.ptp(rows) / 150, np.ptp(columns) / 200) > 0.9


def test_viewpoints_are_in_free_space_and_show_the_furniture():
    sofa, table = thing("sofa", (2, 0.9, 0.8), (1.2, 5.4), "#ff0000"), thing("table", (1, 1, 0.7), (1, 3.8), "#ff0000")
    built = walled_room(sofa, table, thing("pillar", (1.5, 1.5, 2.5), (4, 2)))
    poses = viewpoints(built, 3)
    assert len(set(poses)) == 3
    solid = shapely.union_all([shapely.Polygon(bounding_rectangle(item)) for item in built.objects])
    assert all(solid.distance(shapely.Point(x, y)) > 0.2 and 0 < x < 6 and 0 < y < 6 for x, y, _ in poses)
    assert strongly(render_eye_level(built, 80, 60), 0).mean() > 0.04


def test_findings_are_marked_at_their_objects_or_places_and_listed():
    built = set_of(thing("crate", (1, 1, 1), (2, 8)), thing("other", (1, 1, 1), (8, 8)))
    findings = [
        Finding("overlap", "crate overlaps", ("crate",)),
        Finding("navigation", "blocked", ("gone",), at=(7, 3)),
    ]
    picture = render_findings(built, 500, 500, findings=findings)
    red = strongly(picture, 0)
    # The map has 48 pixels to the metre and a margin of 10.
    places = np.array([(10 + 48 * (10 - y), 10 + 48 * x) for x, y in ((2, 8), (7, 3))])
    assert red[tuple(places.T)].all()
    assert np.linalg.norm(np.argwhere(red[:500])[:, None] - places, axis=2).min(axis=1).max() < 45
    assert ndimage.label(ndimage.binary_fill_holes(red[500:]))[1] == 2
    assert not strongly(render_findings(built, 500, 500), 0).any()
    assert render_findings(built, 500, 500, findings=findings * 200).height < 1000


def test_objects_that_overlap_both_keep_their_outlines():
    built = set_of(thing("a", (4, 4, 1), (4, 5)), thing("b", (4, 4, 1), (7, 5)))
    picture = render_findings(built, 500, 500, findings=[Finding("overlap", "they overlap", ("a", "b"), at=(1, 1))])
    red = np.asarray(picture)[250, :, 1] < 70
    assert ndimage.label(red)[1] == 4


def test_an_empty_world_can_be_drawn_every_way():
    assert render_tour(set_of(size=(0.5, 0.5)), 32, 24).width > 3 * 32


@pytest.mark.slow
def test_another_process_draws_the_same_pictures(pack):
    code = (
        "import hashlib, sys, simgen; from simgen.render.pictures import render_tour;"
        "print(hashlib.sha256(render_tour(simgen.load_pack(sys.argv[1])[0], 160, 120).tobytes()).hexdigest())"
    )
    expected = hashlib.sha256(render_tour(pack[0], 160, 120).tobytes()).hexdigest()
    environment = {**os.environ, "PYTHONHASHSEED": "7", "PYTHONPATH": str(Path(simgen.__file__).parent.parent)}
    assert (
        subprocess.check_output([sys.executable, "-c", code, pack.path], env=environment, text=True).strip() == expected
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"width": 4}, "at least 8"),
        ({"height": 9000}, "at most 4096"),
        ({"pose": (1, 2)}, "A pose is"),
        ({"pose": (11, 2, 0)}, "x from 0 to 10"),
        ({"pose": (1, 2, float("nan"))}, "yaw in degrees"),
    ],
)
def test_bad_arguments_are_refused(arguments, words):
    with pytest.raises(simgen.InputError, match=words):
        render_eye_level(set_of(), **arguments)
