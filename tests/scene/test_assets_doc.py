"""docs/assets.md lists what the catalogue and its format hold, and its example works."""

import re
from pathlib import Path

import pytest
import yaml

import simgen
from simgen.scene.assets.designs import AssetDesign, PartDesign
from simgen.world.materials import MATERIALS
from tests.scenes import by_id, world
from tests.test_docs import ROOT, blocks

PAGE = "docs/assets.md"


def section(heading):
    return (ROOT / PAGE).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def names(text):
    return set(re.findall(r"`([\w.]+)`", text))


def rows(heading):
    """The names in each cell of a section's table."""
    lines = [line for line in section(heading).splitlines() if line.startswith("|")]
    return [[names(cell) for cell in line.strip("|").split("|")] for line in lines[2:]]


def test_each_category_is_listed_beside_its_file():
    listed = {file: categories for _, (file,), categories in rows("The catalogue")}
    files = (ROOT / "assets" / "catalogue").glob("*.yaml")
    assert listed == {path.name: set(yaml.safe_load(path.read_text())) for path in files}


@pytest.mark.parametrize(("heading", "model"), [("Fields of a design", AssetDesign), ("Fields of a part", PartDesign)])
def test_each_field_is_described(heading, model):
    assert {name for fields, _ in rows(heading) for name in fields} == set(model.model_fields)


def test_each_material_is_named():
    assert set(MATERIALS) <= names(section("Fields of a part"))


def test_the_example_builds_a_sound_world():
    Path("assets/catalogue").mkdir(parents=True)
    Path("assets/catalogue/mine.yaml").write_text(*blocks(PAGE, "yaml"))
    program = blocks(PAGE, "python")[0]
    assert simgen.Family(program).attempt().report.findings == ()
    objects = by_id(world(program))
    bench = objects["potting_bench_1"].asset
    assert bench.size == pytest.approx((0.6, 1.8, 1.3))
    assert sum(part.shape == "cylinder" for part in bench.parts) == 6
    assert objects["small_plant_1"].position[2] == pytest.approx(1.3 * 0.65 + 0.04, abs=0.002)
