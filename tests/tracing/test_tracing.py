"""Plans are drawn from geometry that is written out here, and the traced world is compared with that."""

import io
import logging
import random
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw, ImageOps
from shapely import Polygon, box

import simgen
from benchmarks.plan_drawing import STYLES, Hole, Plan, Style, draw_plan, draw_style
from benchmarks.tracing import case, compare, score
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.request import SceneRequest, read_picture
from simgen.core.errors import InputError
from simgen.rule_coder.parser.tokenize import Measurement
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.tracing.layout import make_layout
from simgen.tracing.program import assign_kinds
from simgen.tracing.request import find_scale, parse_plan_request
from simgen.tracing.tracer import trace_rooms
from simgen.world.navigation import Sampling

QUICK_STYLES = ("small", "double")
SLOW_STYLES = ("blueprint", "one pen", "leaves", "sketch", "photo", "hatched", "faint walls", "corner gaps")
FEW = Sampling(2)
# An L-shaped building of 92 m², with an L-shaped living room and a corridor.
FLAT = Plan(
    {
        "living_room": Polygon([(0, 0), (5, 0), (5, 9), (3, 9), (3, 5.5), (0, 5.5)]),
        "kitchen": box(0, 5.5, 3, 9),
        "hall": box(5, 3.8, 12, 5.4),
        "bedroom_1": box(5, 0, 8.5, 3.8),
        "bedroom_2": box(8.5, 0, 12, 3.8),
        "bathroom": box(5, 5.4, 7.55, 9),
    },
    [
        Hole((1.5, 5.5), 0, 0.9),
        Hole((5, 4.6), 90, 0.9),
        Hole((7.7, 3.8), 0, 0.9),
        Hole((10.5, 3.8), 0, 0.9),
        Hole((6.3, 5.4), 0, 0.9),
        Hole((2.5, 0), 0, 0.9),
    ],
    [Hole((0, 2.5), 90, 1.6), Hole((10.2, 0), 0, 1.4)],
)
PAIR = Plan({"a": box(0, 0, 5, 4), "b": box(5, 0, 9, 4)}, [Hole((5, 2), 90, 0.85)])


def png(plan, style=None):
    return read_picture(draw_plan(plan, style or Style(side=600)))


def written(request, picture):
    return RepairLoop(SceneRequest(request, picture), CoderConfig(sampling=FEW)).write(0)


def about(request):
    return parse_plan_request(request, load_catalogue(), load_room_kinds())


@pytest.fixture(scope="module")
def traced():
    return trace_rooms(png(FLAT))


@pytest.fixture(scope="module")
def attempt():
    request = "this plan, 12 m wide: two bedrooms, a piano in the living room and no sofa"
    return written(request, png(FLAT, draw_style("architect", random.Random(0))))


def style_case(style):
    if style in QUICK_STYLES:
        return style
    return pytest.param(style, marks=pytest.mark.slow if style in SLOW_STYLES else pytest.mark.long)


@pytest.mark.parametrize("style", [style_case(style) for style in STYLES])
def test_every_style_gives_the_rooms_and_doors_that_were_drawn(style):
    found = score(FLAT, png(FLAT, draw_style(style, random.Random(1))))
    assert found.rooms == (6, 6, 6)
    assert found.doors == (6, 6, 6)
    assert found.walls < 0.08


@pytest.mark.parametrize(
    ("style", "seed"),
    [
        pytest.param("slanted double", 6000, id="slanted hairlines that are not black", marks=pytest.mark.slow),
        pytest.param("photo", 6002, id="furniture blurred to the width of the walls", marks=pytest.mark.long),
        pytest.param("photo", 5004, id="dimension lines round the front door", marks=pytest.mark.slow),
        pytest.param("photo", 6000, id="a thick wall that ends in one out of line", marks=pytest.mark.slow),
        pytest.param("sketch photo", 6001, id="noise in the swing of a door", marks=pytest.mark.slow),
        pytest.param("coloured", 6005, id="fringes that pass for an arc", marks=pytest.mark.slow),
        pytest.param("coloured", 6003, id="a square pier between a door and a window"),
    ],
)
def test_misleading_ink_changes_no_room_or_door(style, seed):
    found = score(*case(style, seed))
    assert found.is_exact, found


@pytest.mark.long
def test_most_plans_of_the_families_are_traced_exactly():
    scores = [score(*case(style, seed)) for style in STYLES for seed in (200, 201, 202)]
    assert all(each.is_marked for each in scores if each.loses_a_room)
    found, true, traced = np.sum([each.rooms for each in scores], axis=0)
    assert found > 0.85 * max(true, traced)


def test_the_world_has_the_drawn_walls_doors_and_windows(attempt):
    world = attempt.best.world
    found = compare(FLAT, [Polygon(room.outline) for room in world.rooms], [door.centre for door in world.doors])
    assert found.is_exact
    assert found.walls < 0.03
    assert [door.centre for door in world.doors if door.closed] == [pytest.approx((2.5, 0), abs=0.1)]
    windows = sorted((*window.centre, window.width) for window in world.windows)
    assert np.allclose(windows, [(0, 2.5, 1.6), (10.2, 0, 1.4)], atol=0.11)


def test_rooms_get_the_kinds_that_a_person_would_give_and_what_was_asked_for(attempt):
    world = attempt.best.world
    for name in ("living_room", "hall"):
        (room,) = (room for room in world.rooms if Polygon(room.outline).contains(FLAT.rooms[name].point_on_surface()))
        assert room.kind == name
    assert sorted(room.kind for room in world.rooms) == sorted(name.rstrip("_12") for name in FLAT.rooms)
    (piano,) = (item for item in world.objects if item.category == "piano")
    assert FLAT.rooms["living_room"].contains(shapely.Point(piano.position[:2]))
    categories = [item.category for item in world.objects]
    assert categories.count("bed") + categories.count("single_bed") == 2
    assert not any("sofa" in category for category in categories)


def test_labels_are_not_read_and_so_are_unmet(attempt, traced):
    assert traced.marked_rooms == 0
    report = attempt.best.world.report
    assert report.checks["request"] == "partial"
    (entry,) = report.unmet
    assert "labels or symbols in 6 rooms" in entry


def test_what_the_words_ask_of_a_plan_in_vain_is_unmet():
    world = written("9 m wide, with a red desk and a rug", png(PAIR)).best.world
    assert world.report.unmet == ('"red" in "a red desk" (ignored)', '"a rug" (ignored)')


@pytest.mark.parametrize(("words", "entry"), [("an L-shaped flat", "L-shaped"), ("a rectangular flat", "rectangular")])
def test_a_shape_that_is_asked_of_a_plan_is_ignored_and_so_unmet(words, entry):
    parsed, _ = about(words)
    assert parsed.ignored == [entry]


def test_seeds_furnish_the_same_walls_differently(attempt):
    first, second = attempt.best.world, attempt.family.attempt(7, sampling=FEW).world
    assert [room.outline for room in first.rooms] == [room.outline for room in second.rooms]
    beds = ({item.position for item in world.objects if "bed" in item.category} for world in (first, second))
    assert next(beds) != next(beds)


def test_the_request_check_holds_a_world_to_the_picture(attempt):
    family = attempt.family
    spoiled = family.program.replace("door(bathroom, hall,", "door(bathroom, hall, closed=True,")
    assert spoiled != family.program
    report = simgen.Family(spoiled, expectation=family.expectation).attempt(0, sampling=FEW).report
    assert any(each.check == "request" and "bathroom and hall" in each.message for each in report.errors)


@pytest.mark.parametrize(
    ("request_", "size"),
    [
        ("16 m wide", (16, 12)),
        ("this floor plan is 18 m deep", (24, 18)),
        ("two bedrooms and a study, 24 m wide", (24, 18)),
        ("a flat 10 by 13 m", (13, 10)),
        ("16 m wide and 11 m deep", (16, 11)),
        ("an office of 368 m²", (24, 18)),
        ("Turn my sketch into a building 16 m from left to right.", (16, 12)),
        ("40 ft wide", (12.2, 9.15)),
        ("", (12 * 0.85 / 0.9, 9 * 0.85 / 0.9)),
    ],
)
def test_the_scale_is_the_requests_or_else_the_doors(traced, request_, size):
    reading, measure = about(request_)
    scale = find_scale(traced, measure, request_)
    assert make_layout(traced, scale.metres).size == pytest.approx(size, rel=0.03 if measure is None else 0.01)
    assert ("request" if request_ else "doorways") in scale.source
    assert not reading.ignored


@pytest.mark.parametrize("request_", ["this plan", "trace my sketch", "furnish the floor plan", "like in this picture"])
def test_words_about_the_picture_are_understood(request_):
    reading, measure = about(request_)
    assert reading.ignored == []
    assert reading.objects == []
    assert reading.rooms == []
    assert measure is None


def test_what_only_the_outdoors_can_hold_is_ignored():
    reading, _ = about("a flat with a garden, and a bench next to an oak")
    assert [mention.name for mention in reading.objects] == ["bench"]
    assert {"oak", "garden"} <= set(reading.ignored)


def test_an_office_has_no_rooms_of_a_home(traced):
    layout = make_layout(traced, find_scale(traced, Measurement("", (16.0,)), "wide").metres)
    kinds = [space.kind for space in assign_kinds(layout, about("an office")[0], load_room_kinds())]
    assert {"open_office", "hall", "office"} <= set(kinds)
    assert not {"bedroom", "living_room", "bathroom"} & set(kinds)


def test_a_request_that_the_picture_cannot_meet_is_refused(traced):
    with pytest.raises(InputError, match="names 7 rooms, and the picture shows 6"):
        assign_kinds(make_layout(traced, (0.013, 0.013)), about("seven bedrooms")[0], load_room_kinds())
    with pytest.raises(InputError, match=r"would be 1 by 0\.7"):
        find_scale(traced, about("1 m wide")[1], "1 m wide")


def test_a_sealed_room_gets_a_door_and_a_warning(caplog):
    with caplog.at_level(logging.WARNING):
        attempt = written("an empty flat, 9 m wide", png(Plan(PAIR.rooms, [])))
    (door,) = attempt.best.world.doors
    assert door.centre[0] == pytest.approx(5, abs=0.06)
    assert "sealed off" in caplog.text
    assert "# Not in the drawing." in attempt.family.program


def test_rooms_too_small_for_their_furniture_get_less():
    world = written("a kitchen and a living room, 5 m wide", png(PAIR)).best.world
    assert sorted(room.kind for room in world.rooms) == ["kitchen", "living_room"]
    assert any(not item.is_wall for item in world.objects)


@pytest.mark.slow
def test_slanted_walls_become_steps_that_keep_their_rooms_and_doors(caplog):
    plan = Plan(
        {"a": Polygon([(0, 0), (10, 0), (10, 2), (0, 5)]), "b": Polygon([(0, 5), (10, 2), (10, 7), (8, 9), (0, 9)])},
        [Hole((5, 3.5), -16.7, 0.9)],
    )
    with caplog.at_level(logging.WARNING):
        world = written("an empty flat, 10 m wide", png(plan)).best.world
    rooms = sorted((Polygon(room.outline) for room in world.rooms), key=lambda room: room.area)
    for room, drawn in zip(rooms, plan.rooms.values(), strict=True):
        assert room.area == pytest.approx(drawn.area, rel=0.02)
        assert shapely.hausdorff_distance(room, drawn) < 0.45
    (door,) = world.doors
    assert door.centre == pytest.approx((5, 3.5), abs=0.15)
    assert len(door.rooms) == 2
    assert "slanted walls became steps" in caplog.text


def test_a_curved_wall_keeps_its_room():
    rounded = box(5, 0, 8, 5) | shapely.Point(8, 2.5).buffer(2.5)
    plan = Plan({"a": box(0, 0, 5, 5), "b": rounded}, [Hole((5, 2), 90, 0.85)])
    assert score(plan, png(plan)).rooms == (2, 2, 2)


def test_a_room_round_others_is_cut_in_two():
    core = box(5, 4, 11, 8)
    plan = Plan({"round": box(0, 0, 16, 12) - core, "core": core}, [Hole((8, 4), 0, 0.9), Hole((2, 0), 0, 0.9)])
    world = written("an empty office, 16 m wide", png(plan)).best.world
    areas = [Polygon(room.outline).area for room in world.rooms]
    assert (len(areas), min(areas), sum(areas)) == pytest.approx((3, 24, 192), rel=0.02)


def cropped(image):
    return image.crop(ImageOps.invert(image).getbbox())


def as_jpeg(image):
    image.save(stored := io.BytesIO(), "JPEG")
    return stored.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        cropped,
        pytest.param(lambda image: as_jpeg(cropped(image)), marks=pytest.mark.slow),
        pytest.param(lambda image: image.rotate(25, 2, True, fillcolor="white"), marks=pytest.mark.slow),
        pytest.param(lambda image: ImageOps.expand(image, (0, 400), "black"), marks=pytest.mark.slow),
    ],
    ids=["cropped to the walls", "cropped and compressed", "turned", "between black bars"],
)
def test_the_framing_does_not_matter(change):
    assert score(PAIR, read_picture(change(draw_plan(PAIR, Style(side=500))))).is_exact


@pytest.mark.slow
def test_black_walls_are_found_on_textured_floors():
    drawing = np.asarray(draw_plan(FLAT, Style(side=500)))
    tiles = np.random.default_rng(0).integers(90, 256, (len(drawing) // 8 + 1, 63, 1), np.uint8)
    floor = tiles.repeat(8, axis=0).repeat(8, axis=1)[: len(drawing), :500]
    assert score(FLAT, read_picture(Image.fromarray(np.minimum(drawing, floor)))).is_exact


@pytest.mark.parametrize(
    ("thickness", "margin"),
    [(1, 20), pytest.param(24, 30, marks=pytest.mark.slow), pytest.param(16, 0, marks=pytest.mark.slow)],
)
def test_lines_of_any_thickness_are_walls(thickness, margin):
    image = Image.new("L", (300 + 2 * margin, 200 + 2 * margin), 255)
    pen, middle = ImageDraw.Draw(image), margin + 150
    pen.rectangle((margin, margin, margin + 299, margin + 199), outline=0, width=thickness)
    for top, bottom in ((0, 80), (120, 199)):
        pen.line((middle, margin + top, middle, margin + bottom), 0, thickness)
    traced = trace_rooms(read_picture(image))
    assert [room.area for room in traced.rooms] == pytest.approx([traced.rooms[0].area] * 2, rel=0.03)
    assert len(traced.doors) == 1


def scribble():
    image, rng = Image.new("RGB", (400, 300), "white"), random.Random(0)
    ImageDraw.Draw(image).line([(rng.uniform(0, 400), rng.uniform(0, 300)) for _ in range(25)], "black", 2)
    return image


def writing():
    image = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(image).text((20, 20), "Two bedrooms and a hall, please.\n" * 12, "black", font_size=18)
    return image


@pytest.mark.parametrize(
    "picture",
    [
        lambda: Image.new("RGB", (200, 200), "white"),
        lambda: Image.effect_noise((200, 200), 60),
        lambda: Path(__file__).parents[2] / "docs/gallery.jpg",
        pytest.param(scribble, marks=pytest.mark.long),
        pytest.param(writing, marks=pytest.mark.long),
    ],
    ids=["blank", "noise", "views", "scribble", "writing"],
)
@pytest.mark.slow
def test_what_is_no_plan_is_sent_to_a_vision_model(picture):
    with pytest.raises(InputError, match="vision model with `model=`"):
        RepairLoop(SceneRequest("a flat", read_picture(picture())))


def test_an_occupancy_map_is_sent_to_the_importer():
    cells = np.full((100, 100), 205, np.uint8)
    cells[10:90, 10:90], cells[12:88, 12:88] = 0, 254
    with pytest.raises(InputError, match="simgen import"):
        trace_rooms(read_picture(Image.fromarray(cells)))
