import json
import struct

import numpy as np
import pytest
import shapely

from simgen.apps.studio.scenery import encode_scenery, navigation_overlays
from tests.scenes import attempt, world


def read(content):
    (length,) = struct.unpack_from("<I", content)
    head = json.loads(content[4 : 4 + length])
    corners = np.frombuffer(content, "<f4", 9 * head["triangles"], 4 + length).reshape(-1, 3, 3)
    assert len(content) == 4 + length + corners.nbytes + 3 * head["triangles"]
    return head, {item["id"]: corners[item["triangles"][0] :][: item["triangles"][1]] for item in head["objects"]}


def covered(flat):
    return shapely.area(shapely.polygons(np.reshape(flat, (-1, 3, 2)))).sum()


def test_each_object_has_its_own_triangles_where_it_stands():
    built = world("ground(12, 8)\nbox('a', size=(2, 1, 0.5), at=(3, 4), yaw=90)\nbox('b', size=(1, 1, 1), at=(9, 2))")
    head, triangles = read(encode_scenery(built, cut=False))
    extents = [[each.min(axis=(0, 1)), each.max(axis=(0, 1))] for each in triangles.values()]
    assert np.allclose(extents, [[(2.5, 3, 0), (3.5, 5, 0.5)], [(8.5, 1.5, 0), (9.5, 2.5, 1)]], atol=1e-5)
    assert [item["line"] for item in head["objects"]] == [2, 3]


def test_walls_are_lowered_unless_they_are_wanted_whole(divided):
    tops = [read(encode_scenery(divided, cut))[1]["wall_1"][..., 2].max() for cut in (True, False)]
    assert tops == pytest.approx([1, 2.5])


def test_the_route_is_the_shortest(divided):
    (episode,) = navigation_overlays(divided)["episodes"]
    length = shapely.LineString(episode["route"]).length
    assert length == pytest.approx(divided.episodes[0].length, abs=0.01)
    assert 2 * np.hypot(5, 4) < length < 2 * np.hypot(5, 4) + 0.4


def test_a_world_that_failed_shows_what_is_cut_off():
    found = navigation_overlays(
        attempt("ground(8, 4)\nwall((5, 0), (5, 4), thickness=0.1)\nepisode((1, 1), (7, 1))").world
    )
    areas = [(side - 0.05 - 0.36) * (4 - 0.36) for side in (5, 3)]
    assert [covered(found["free"]), covered(found["cut_off"])] == pytest.approx(areas, abs=0.02)
    assert found["episodes"][0]["route"] == []
