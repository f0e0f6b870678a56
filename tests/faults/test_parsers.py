"""Seeded damage to a good file of each kind. A reader may refuse it, but never crashes, hangs or misreads it.

Where a format has no redundancy, such as a digit in a curriculum, a damaged file may be another good one. What is read
must then be what an independent reader finds, or at least be usable.
"""

import json
import os
import random
import re
import shutil
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
import trimesh
import yaml
from PIL import Image

import simgen
from simgen.core.files.library import BUILT_IN
from simgen.curriculum.spec import load_curriculum
from simgen.experiments.spec import resolve_experiment
from simgen.formats.meshes.registry import read_mesh
from simgen.jobs.requests import read_requests
from simgen.learn.presets import load_preset
from simgen.scene.assets.catalogue import load_catalogue
from simgen.skills.skill import read_skill
from tests.curriculum.yards import yards
from tests.experiments.test_running import study
from tests.maps import is_free, ros_map
from tests.scenes import world

# Raise it for a longer search.
ROUNDS = int(os.environ.get("SIMGEN_TEST_ROUNDS", "1"))
WILD = [
    b"-1",
    b"0",
    b"1e999",
    b"nan",
    b".nan",
    b"-inf",
    b"9" * 30,
    b"1e-320",
    b"null",
    b"true",
    b"[]",
    b"{}",
    b'""',
    b"x",
]
JUNK = [b"\0", b"\xff\xfe", b"\r", b"\t", b"\n\n", b'"', b"[", b"{", b"<", b"&", b":", b"#", b"\\", "é ".encode()]


def damaged(content, rng):
    at, lines = rng.randrange(len(content)), content.splitlines(keepends=True)
    line = rng.randrange(len(lines))
    word = rng.choice(
        list(re.finditer(rb"-?\d+\.?\d*" if rng.random() < 0.7 else rb"\w+", content)) or [re.match(b"", b"")]
    )
    wild = content[: word.start()] + rng.choice(WILD) + content[word.end() :]
    return rng.choice(
        [
            content[:at],
            content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :],
            content[:at] + content[at + rng.randint(1, 20) :],
            content[:at] + rng.choice(JUNK) + content[at:],
            content[:at] + bytes(len(content[at : at + 64])) + content[at + 64 :],
            b"".join(lines[:line] + lines[line + 1 :]),
            b"".join(lines[: line + 1] + lines[line:]),
            *[wild] * 3,
        ]
    )


@contextmanager
def within(seconds):
    """Of this process's own work, so that a busy machine is no hang."""

    def give_up(*_):
        pytest.fail("It hangs.")

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def readings(files, read, times):
    """What `read` gives for each damaged state that it does not refuse, while the file is in that state."""
    read()
    rng, refused = random.Random(Path(files[0]).name), 0
    for _ in range(times * ROUNDS):
        good = (path := Path(rng.choice(files))).read_bytes()
        path.write_bytes(bad := damaged(good, rng))
        try:
            with within(30):
                found = read()
        except simgen.SimgenError as error:
            assert len(str(error)) > 20
            refused += 1
        except Exception as error:
            first = next((n for n, pair in enumerate(zip(good, bad, strict=False)) if pair[0] != pair[1]), len(bad))
            raise AssertionError(f"{path}, at byte {first}: {bad[max(0, first - 60) : first + 60]}") from error
        else:
            yield found
        path.write_bytes(good)
    assert refused, "No damage was ever noticed."


def test_scene_code_builds_or_gets_findings():
    program = (BUILT_IN / "assets" / "families" / "obstacle_field.py").read_text()
    Path("outside.py").write_text(program)
    Path("inside.py").write_text(
        'a = room("kitchen", area=14)\nb = room("bedroom", area=11.5)\ndoor(a, b, width=0.9)\n'
        'table = place("table", room=a)\nplace("chair", around=table, count=2)\nbox("crate", (0.5, 0.4, 0.3), room=b)\n'
    )
    for name in ("outside.py", "inside.py"):

        def build(name=name):
            return simgen.load_family(name).build(sampling=simgen.Sampling(1))

        assert all(built.report.ok and built.episodes for built in readings([name], build, 30))


@pytest.mark.slow
def test_a_pack_is_read_as_it_was_written_or_not_at_all():
    original = [world("ground(6, 6)\nplace('table')\nwall((1, 1), (1, 4))")]
    simgen.write_pack(original, "pack")
    files = ["pack/manifest.json", "pack/worlds/0000/world.json"]
    assert all(found == original for found in readings(files, lambda: list(simgen.load_pack("pack")), 300))
    simgen.strip_pack("pack", "pack.zip")

    def unzip():
        # What was unzipped is remembered by the file's size and time.
        os.utime("pack.zip", ns=(0, random.getrandbits(48)))
        return list(simgen.load_pack("pack.zip"))

    assert all(found == original for found in readings(["pack.zip"], unzip, 60))


@pytest.mark.slow
def test_a_run_is_read_as_it_was_written_or_not_at_all():
    simgen.coevolve(yards(), "run", steps=128)

    def read():
        run = simgen.load_run("run")
        return run.history, run.policy().interface, [each.sum().item() for each in run.policy().network.parameters()]

    original = read()
    assert all(found == original for found in readings(["run/run.json", "run/policy.safetensors"], read, 100))


def agrees(read, written):
    """Whether all that a file gives is what was read from it."""
    if isinstance(written, dict):
        return all(
            any(agrees(name, key) and agrees(read[name], value) for name in read) for key, value in written.items()
        )
    if isinstance(written, list):
        return len(read) == len(written) and all(map(agrees, read, written))
    with suppress(ValueError, TypeError):
        if float(read) == float(written):
            return True
    return str(read).lower() == str(written).lower() or (read, written) == (None, "null")


@pytest.mark.parametrize(
    ("source", "read"),
    [
        ("curricula/indoor.yaml", lambda path: load_curriculum(path).model_dump()),
        ("agents/learners/explorer.yaml", lambda path: load_preset(path).model_dump()),
        ("agents/robots/jackal.yaml", lambda path: json.loads(json.dumps(simgen.load_robot(path), default=vars))),
    ],
    ids=["curriculum", "learner", "robot"],
)
def test_settings_are_what_pyyaml_finds(source, read):
    path = shutil.copy(BUILT_IN / source, "file.yaml")
    for found in readings([path], lambda: read(path), 150):
        # A tab after a key is taken on purpose, and PyYAML refuses it.
        # A file that is not UTF-8 is read as Windows-1252.
        text = Path(path).read_text("cp1252", errors="replace").replace("\t", " ")
        assert agrees(found, yaml.safe_load(text) or {}), text


def test_experiments_skills_requests_and_catalogues_are_usable_or_refused():
    assert all(
        each.arm_configs for each in readings([study(), "suite.yaml"], lambda: resolve_experiment("study.yaml"), 60)
    )
    shutil.copy(BUILT_IN / "agents" / "skills" / "ring.md", "ring.md")
    assert all(each.example for each in readings(["ring.md"], lambda: read_skill(Path("ring.md")), 100))
    Path("list.csv").write_text('id,request,count,seed\na,"a yard, with a crate",2,5\nb,a park,10,77\n')
    Path("list.jsonl").write_text('{"request": "a yard", "count": 2}\n{"request": "a park", "seed": 77}\n')
    for name in ("list.csv", "list.jsonl"):
        for orders in readings([name], lambda name=name: read_requests(name, 1, 0), 100):
            assert all(order.count > 0 and order.seed >= 0 and order.text.strip() for order in orders)
    (mine := Path("assets/catalogue/mine.yaml")).parent.mkdir(parents=True)
    parts = [
        {"shape": "cylinder", "size": ["d / 2", "w / 2", "h - 0.25"], "at": [0, "w * (i - 0.5)", 0], "repeat": [2]}
    ]
    mine.write_text(
        yaml.safe_dump({"totem": {"depth": [0.4, 0.6], "width": 0.5, "height": 1.2, "mass": 30, "parts": parts}})
    )

    def sizes():
        os.utime(mine, ns=(0, random.getrandbits(48)))
        return [
            design.make(design.size(), "#808080").size
            for name, design in load_catalogue().designs.items()
            if "tem" in name
        ]

    assert all(np.isfinite(found).all() for found in readings([mine], sizes, 60))


def importing(files, **options):
    return lambda: simgen.import_maps(files, "out", sampling=simgen.Sampling(1), force=True, **options)[0]


@pytest.mark.slow
def test_a_ros_map_is_what_pillow_and_pyyaml_find():
    pixels = np.full((24, 30), 254, np.uint8)
    pixels[8:16, 10:14] = 0
    for found in readings([ros_map(pixels=pixels, resolution=0.25), "map.pgm"], importing("map.yaml"), 40):
        head, greys = yaml.safe_load(Path("map.yaml").read_text().replace("\t", " ")), np.asarray(Image.open("map.pgm"))
        (x, y, yaw), cell = map(float, head["origin"]), float(head["resolution"])
        middle = (x + 1j * y) + np.exp(1j * yaw) * cell * (12 + 1j * (len(greys) - 12))
        if (greys[11:13, 11:13] == 0).all() and not head.get("negate") and float(head.get("free_thresh", 0)) < 1:
            assert not is_free(found, middle.real, middle.imag), head


@pytest.mark.slow
def test_a_grid_has_the_cells_that_its_text_shows():
    rows = ["......@...", "..@@..@...", "..@@......", "......@...", "..........", "T....@@..."]
    Path("a.map").write_text("type octile\nheight 6\nwidth 10\nmap\n" + "\n".join(rows) + "\n")
    Path("a.scen").write_text("version 1\n0\ta.map\t10\t6\t0\t0\t9\t4\t11.2\n0\ta.map\t10\t6\t1\t4\t8\t0\t9.8\n")
    for found in readings(["a.map", "a.scen"], importing("a.map", scenarios="a.scen"), 60):
        shown = Path("a.map").read_text().split()[-6:]
        assert [[is_free(found, x + 0.5, 5.5 - y) for x in range(10)] for y in range(6)] == [
            [cell in ".GS" for cell in row] for row in shown
        ]


@pytest.mark.slow
def test_a_gazebo_world_and_a_scan_give_a_valid_world_or_a_cause():
    shape = "<geometry><box><size>1 2 1.5</size></box></geometry>"
    model = (
        f"<model name='m'><static>true</static><pose>2 1 0.75 0 0 0.3</pose><link name='l'><collision name='c'>{shape}"
    )
    Path("w.sdf").write_text(
        f"<sdf version='1.7'>\n<world name='w'>\n{model}</collision></link></model>\n</world>\n</sdf>\n"
    )
    assert all(each.report.ok for each in readings(["w.sdf"], importing("w.sdf", start=(-2, 0), goal=(6, 2)), 50))
    floor = [(x / 10, y / 10, 0) for x in range(50) for y in range(40)]
    trimesh.PointCloud([*floor, *((2.5, y / 10, z / 10) for y in range(20) for z in range(12))]).export("scan.ply")
    assert all(each.report.ok for each in readings(["scan.ply"], importing("scan.ply"), 15))


@pytest.mark.parametrize(
    ("suffix", "options"),
    [("glb", {}), ("obj", {}), ("stl", {}), ("ply", {}), ("ply", {"encoding": "ascii"}), ("dae", {})],
)
def test_a_mesh_has_only_finite_triangles(suffix, options):
    trimesh.creation.box((1, 2, 3)).export(path := Path(f"box.{suffix}"), **options)
    for pieces in readings([path], lambda: read_mesh(path).pieces, 150):
        assert all(np.isfinite(piece.corners).all() for piece in pieces)
