import codecs
import json
import math
import struct
import unicodedata
import zlib
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from PIL import Image

import simgen
from tests.maps import FREE, OCCUPIED, UNKNOWN, command, imported, is_free, refusal, ros_map, two_rooms


def centres(shape, origin=(-3, 2, 0), cell=0.1):
    rows, columns = np.indices(shape)
    points = complex(*origin[:2]) + cell * (columns + 0.5 + 1j * (shape[0] - rows - 0.5)) * np.exp(1j * origin[2])
    return points.real, points.imag


@pytest.mark.parametrize("origin", [[-3, 2, 0], [40.5, -7.25, 0.6], [0, 0, -math.pi / 2]])
def test_every_cell_is_where_map_server_puts_it(origin):
    pixels = two_rooms()
    pixels[np.random.default_rng(0).random(pixels.shape) < 0.004] = OCCUPIED
    world = imported(ros_map(pixels=pixels, origin=origin))
    np.testing.assert_array_equal(is_free(world, *centres(pixels.shape, origin)), pixels == FREE)
    assert all(3 <= episode.length <= 30 for episode in world.episodes)
    assert simgen.evaluate("oracle", [world]).success == 1


def test_the_way_through_the_door_has_the_length_worked_out_by_hand():
    # The door's lower edge is at y = 6.8, from x = 3 to 3.2. The path bends round it at the body's radius.
    world = imported(ros_map(), start=(1, 4), goal=(5.2, 4))
    tangent = math.sqrt(2**2 + 2.8**2 - 0.18**2)
    bend = 0.18 * (math.atan2(2.8, 2) + math.asin(0.18 / math.hypot(2, 2.8)))
    assert world.episodes[0].length == pytest.approx(2 * (tangent + bend) + 0.2, abs=0.01)
    assert world.episodes[0].start == (1, 4, 0)


def ascii_pgm(pixels):
    rows = "\r\n".join(" ".join(map(str, row)) for row in pixels)
    return codecs.BOM_UTF8 + f"P2\r\n# by hand\r\n120 70\r\n255\r\n{rows}\r\n\r\n".encode()


PICTURES = {
    "ascii.pgm": lambda path, pixels: path.write_bytes(ascii_pgm(pixels)),
    "crlf.pgm": lambda path, pixels: path.write_bytes(b"P5\r\n# saved\r\n120 70\r\n255\r\n" + pixels.tobytes()),
    "deep.pgm": lambda path, p: path.write_bytes(b"P5 120 70 65535\n" + (p.astype(int) * 257).astype(">u2").tobytes()),
    "deep.png": lambda path, pixels: Image.fromarray(pixels.astype(np.uint16) * 257).save(path),
    "shallow.png": lambda path, pixels: Image.fromarray(pixels.astype(np.uint16)).save(path),
    "shares.tif": lambda path, pixels: Image.fromarray(pixels.astype(np.float32) / 255).save(path),
    "alpha.png": lambda path, pixels: Image.fromarray(pixels).convert("RGBA").save(path),
    "grey alpha.png": lambda path, pixels: Image.fromarray(pixels).convert("LA").save(path),
    "palette.PNG": lambda path, pixels: Image.fromarray(pixels).convert("P").save(path),
    "étage 1.bmp": lambda path, pixels: Image.fromarray(pixels).save(path),
}


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.slow
def test_a_picture_in_any_form_gives_the_same_world(name):
    clean = imported(ros_map("clean"))
    file = ros_map("other", image=name)
    PICTURES[name](file.with_name(name), two_rooms())
    other = imported(file)
    assert other.hash == clean.hash
    assert other.episodes == clean.episodes


@pytest.mark.parametrize(
    "changes",
    [
        {"resolution": "1e-1", "free_thresh": "196e-3"},
        {"negate": "false", "mode": "Trinary", "comment": "an unknown key"},
        {"image": "/home/someone/maps/map.pgm"},
        {"image": r"C:\Users\someone\MAP.PGM"},
        {"image": "./map.pgm", "negate": None, "free_thresh": None},
        {"origin": "[-3, 2, -nan]", "resolution": "0.10"},
        {"image": "package://maps/map.pgm"},
    ],
)
def test_a_header_as_people_write_it_gives_the_same_world(changes):
    clean = imported(ros_map("clean"))
    file = ros_map(unicodedata.normalize("NFD", "mes données"), **changes)
    saved = file.with_name("MAP.YML")
    saved.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n")
    assert imported(saved).hash == clean.hash


def test_negated_and_raw_maps_are_read_by_their_own_rules():
    clean, pixels = imported(ros_map("clean")), two_rooms()
    assert imported(ros_map("negated", 255 - pixels, negate="true")).hash == clean.hash
    raw = np.select([pixels == FREE, pixels == OCCUPIED], [0, 100], 255).astype(np.uint8)
    assert imported(ros_map("raw", raw, mode="raw")).hash == clean.hash


def test_the_unknown_grey_stays_blocked_under_humbles_threshold_unless_it_is_freed(caplog):
    usual = imported(ros_map())
    assert not usual.report.findings
    world = imported(ros_map(free_thresh=0.25))
    assert world.hash == usual.hash
    area = (two_rooms() == UNKNOWN).sum() / 100
    assert f"{area:.1f} m² of the grey 205" in world.report.findings[0].message
    assert is_free(imported(ros_map(free_thresh=0.25), free_unknown=True), 7.7, 3.2)
    assert "`free_unknown=True`" in caplog.text


@pytest.mark.parametrize("mode", ["trinary", "scale"])
def test_a_half_transparent_pixel_is_unknown(mode):
    is_unknown = two_rooms() == UNKNOWN
    greys, opacity = np.where(is_unknown, 254, two_rooms()), np.where(is_unknown, 128, 255)
    Image.fromarray(np.dstack([greys, opacity]).astype(np.uint8)).save("clear.png")
    assert imported(ros_map(image="clear.png", mode=mode)).hash == imported(ros_map()).hash


def test_a_keep_out_mask_blocks_its_cells_in_its_own_frame():
    mask = np.full((10, 10), FREE, np.uint8)
    mask[:2, :4] = OCCUPIED
    world = imported(ros_map(), keep_out=ros_map("mask", mask, resolution=0.5, origin=[-2, 0, 0]))
    assert is_free(world, [-1.95, -0.05, 0.05, -1, -1], [4.05, 4.95, 4.5, 3.95, 5.05]).tolist() == [0, 0, 1, 1, 1]
    bare = np.full((70, 120), 255, np.uint8)
    bare[40:50, 10:30] = 0
    Image.fromarray(bare).save("bare.png")
    assert imported(ros_map(), keep_out="bare.png").hash == world.hash
    assert "is 10 x 10 pixels, and the map 120 x 70" in refusal("map.yaml", keep_out="mask/map.pgm")


def test_a_sealed_room_and_speckle_are_kept_and_no_cause_to_refuse():
    pixels = two_rooms()
    pixels[12:22, 60:62] = OCCUPIED
    pixels[np.random.default_rng(1).random(pixels.shape) < 0.01] = FREE
    pixels[5:65, 60:62] = OCCUPIED
    world = imported(ros_map(pixels=pixels))
    assert world.report.ok
    assert {episode.start[0] < 3 for episode in world.episodes} == {True}
    assert "For another, give `start=" in world.report.findings[0].message
    assert {episode.goal[0] > 3 for episode in imported("map.yaml", start=(6, 6)).episodes} == {True}
    assert "There is no way from (1, 4) to (6, 6)" in refusal("map.yaml", start=(1, 4), goal=(6, 6))


def test_a_planar_lidar_sees_where_the_picture_ends():
    world = imported(ros_map(pixels=np.full((50, 50), FREE, np.uint8), origin=[0, 0, 0]))
    env = gymnasium.make("simgen/PointNav-v0", pack=[world], sensors=("lidar",), lidar_height=0.3)
    seen, _ = env.reset(options={"start": (1, 2, 0), "goal": (4, 4)})
    assert seen["lidar"][::16] == pytest.approx([4, 3, 1, 2], abs=1e-3)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"image": "lost.pgm"}, "names the image 'lost.pgm', which is missing"),
        ({"resolution": None}, "resolution: Field required"),
        ({"resolution": 0}, "resolution"),
        ({"origin": "[0, .nan, 0]"}, "origin.1"),
        ({"origin": [5e5, 4e6, 0]}, "from its frame's origin"),
        ({"free_thresh": 0.9}, "free_thresh must not be above"),
        ({"free_thresh": 0.001}, "no free cell"),
        ({"mode": "scale", "free_thresh": 0, "occupied_thresh": 1}, "speed mask"),
        ({"resolution": 0.004}, "too small for the body"),
        ({"resolution": 0.01}, "has no path of 1.2 m"),
    ],
)
def test_a_bad_map_is_refused_with_its_name_and_the_cause(changes, cause):
    message = refusal(ros_map(**changes))
    assert "map.yaml" in message
    assert cause in message


@pytest.mark.parametrize("name", ["map.pgm", "map.png"])
@pytest.mark.parametrize("share", [0, 0.001, 0.6])
def test_a_picture_that_is_cut_short_is_refused(name, share):
    file = ros_map(image=name)
    Image.fromarray(two_rooms()).save(name)
    Path(name).write_bytes(Path(name).read_bytes()[: int(share * Path(name).stat().st_size)])
    assert name in refusal(file)


def test_a_header_that_is_cut_short_never_passes_in_silence(caplog):
    file = ros_map("maps")
    file.write_text(kept := file.read_text().partition("negate")[0])
    imported(file)
    assert "may be cut short. It is read with negate: 0, occupied_thresh: 0.65, free_thresh: 0.196" in caplog.text
    file.write_text(f"{kept}negate: 0\noccupied_thresh: 0.6")
    assert "map.yaml is cut short: it stops within a line, and has no free_thresh" in refusal(file)
    file.write_text("free_thresh: 0.196\nima")
    assert "map.yaml, line 2" in refusal([ros_map("whole"), "maps"])


def test_a_huge_picture_is_refused_by_its_header_alone():
    file = ros_map(image="huge.png")
    for side in (8000, 60_000):
        head = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
        chunks = struct.pack(">I", 13) + head + struct.pack(">II", zlib.crc32(head), 0) + b"IDAT"
        Path("huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
        assert "pixels" in refusal(file)


def test_a_map_that_is_all_noise_is_refused():
    pixels = np.where(np.indices((400, 400)).sum(axis=0) % 2, FREE, OCCUPIED).astype(np.uint8)
    assert "the limit is 60,000" in refusal(ros_map(pixels=pixels))


def test_a_folder_becomes_one_pack_and_one_bad_map_stops_it(capsys):
    ros_map("maps/floor 10"), ros_map("maps/floor 2", origin=[9, 9, 0])
    Path("maps/params.yaml").write_text("amcl: {particles: 5}\n")
    assert command("import", "maps", "--out", "pack", "--episodes", 3, "--json") == 0
    out, said = capsys.readouterr()
    assert [world["episodes"] for world in json.loads(out)["worlds"]] == [3, 3]
    assert "params.yaml" in said
    pack = simgen.load_pack("pack")
    assert pack[0].bounds[0] > 9 > pack[1].bounds[0]
    assert pack.preview(1).with_name("free-space.png").read_bytes().startswith(b"\x89PNG")
    assert simgen.check(pack).ok
    ros_map("maps/floor 3", image="lost.pgm")
    assert "`skip_refused=True`" in refusal("maps")
    assert command("import", "maps", "--out", "pack", "--force") == 2
    assert len(simgen.load_pack("pack")) == 2
    assert len(simgen.import_maps("maps", "rest", skip_refused=True)) == 2


def test_options_that_do_not_fit_are_refused():
    file = ros_map()
    assert "`cell_size=` is for" in refusal(file, cell_size=0.5)
    assert "`goal=` needs a `start=`" in refusal(file, goal=(1, 4))
    assert "is inside wall" in refusal(file, start=(3.1, 4), goal=(1, 4))
    assert "Import the YAML file" in refusal("map.pgm")
    assert "Cannot read nothing.yaml" in refusal("nothing.yaml")
    assert command("import", file, "--out", "pack", "--start", "1;4") == 2
