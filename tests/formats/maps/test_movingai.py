import codecs
import math
import unicodedata
from pathlib import Path

import numpy as np
import pytest

import simgen
from tests.maps import imported, is_free, refusal

ROWS = ["......T", ".@@@@..", "....@..", "@...@.G"]
MAP = "type octile\nheight 4\nwidth 7\nmap\n" + "\n".join(ROWS) + "\n"
SCEN = "version 1\n0\tyard.map\t7\t4\t3\t3\t5\t3\t12.41421356\n0\tyard.map\t7\t4\t0\t0\t1\t0\t1\n"


@pytest.fixture(autouse=True)
def files(isolated):
    Path("yard.map").write_text(MAP)
    Path("yard.scen").write_text(SCEN)


@pytest.mark.parametrize("cell", [1, 0.5])
def test_cells_and_scenarios_are_counted_from_the_top(cell):
    world = imported("yard.map", scenarios="yard.scen", cell_size=cell)
    y, x = np.indices((4, 7))
    assert is_free(world, (x + 0.5) * cell, (4 - y - 0.5) * cell).tolist() == [[c in ".G" for c in row] for row in ROWS]
    long, short = world.episodes
    assert long.start == (3.5 * cell, 0.5 * cell, 0)
    assert long.goal == (5.5 * cell, 0.5 * cell)
    assert cell * (math.hypot(2.5, 1.5) + 1 + 4 + math.hypot(0.5, 2.5)) < long.length < 12.42 * cell
    assert short.length == cell
    assert simgen.evaluate("oracle", [world]).success == 1


def test_files_saved_on_windows_under_other_names_give_the_same_world():
    clean = imported("yard.map", scenarios="yard.scen")
    for name, text in (("la côur.MAP", MAP), ("la côur.SCEN", SCEN.replace("\t", " "))):
        Path(name).write_bytes(codecs.BOM_UTF8 + (text + "\n\n").replace("\n", "\r\n").encode())
    assert imported(["la côur.MAP", "la côur.SCEN"]).hash == clean.hash
    Path("yard.txt").write_text(MAP)
    assert imported("yard.txt", scenarios="yard.scen").hash == clean.hash


def test_an_accent_may_be_stored_apart_from_its_letter():
    Path("yard.map").rename(unicodedata.normalize("NFD", "café.map"))
    Path("yard.scen").write_text(SCEN.replace("yard", "café"), encoding="utf-8")
    assert [each.sampled for each in imported(".", scenarios=".").episodes] == [False, False]


def test_each_map_gets_its_own_scenarios():
    Path("open.map").write_text(MAP.replace("@", "."))
    pack = simgen.import_maps(".", "pack", scenarios=".", sampling=simgen.Sampling(3, (3, 30)))
    assert [(world.origin.file, [e.sampled for e in world.episodes]) for world in pack] == [
        ("open.map", [True] * 3),
        ("yard.map", [False] * 2),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("yard.map", MAP[:-4], "yard.map is cut short: it has 4 cells in row 3"),
        ("yard.map", MAP[:-8], "yard.map is cut short: it has 3 rows"),
        ("yard.map", MAP[:20], "yard.map is not a whole Moving AI map"),
        ("yard.map", MAP.replace("G", "?"), "'?' in row 3"),
        ("yard.map", MAP.replace("height 4\nwidth 7", "height 90000\nwidth 90000"), "the limit is"),
        ("yard.scen", SCEN[:-6], "yard.scen, line 3 is cut short"),
        ("yard.scen", (SCEN.splitlines(True)[1] * 4)[:-4], "yard.scen is cut short: line 4"),
        ("yard.scen", "version 1\n", "yard.scen has 0 scenarios"),
        ("yard.scen", SCEN.replace("\t7\t4", "\t8\t4"), "another size"),
        ("yard.scen", SCEN.replace("\t0\t0\t1\t0", "\t0\t0\t1\t1"), "yard.scen, line 3 cannot be played"),
    ],
)
def test_a_bad_file_is_refused_and_no_scenario_is_dropped(name, text, cause):
    Path(name).write_text(text)
    assert cause in refusal("yard.map", scenarios="yard.scen")
