"""Admission, versions, merging, the folder, the file format and the commands."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import simgen
from simgen import Skill, add_skill, load_skills
from simgen.apps.cli.main import run
from simgen.coder.skill_learning.validation import SEEDS, store_skill, validate_skill
from simgen.core.files.library import BUILT_IN
from simgen.scene.sandbox import run_program
from simgen.skills.library import default_skill_folder
from simgen.skills.skill import from_markdown, read_skill
from simgen.skills.store import SkillStore
from tests.skills.samples import CRATES, KENNEL, install

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored" / "skills-1"


def learned():
    library = load_skills()
    return {skill.name: skill.version for skill in library if library.source(skill.name) == "learned"}


@pytest.mark.parametrize("path", sorted((BUILT_IN / "agents" / "skills").glob("*.md")), ids=lambda path: path.stem)
def test_each_built_in_skill_passes_admission_and_is_found_by_its_request(path):
    skill = read_skill(path)
    validate_skill(skill, ())
    assert load_skills().search(skill.request)[0] == skill


def test_a_skill_that_fails_on_one_seed_is_refused():
    draws = [run_program("param('x', random.random())", seed, {}).values["x"] for seed in SEEDS]
    example = f"ground(8, 8)\nplace('crate', at=(4, 4, 1 if random.random() == {draws[-1]!r} else 0))"
    assert [simgen.check(simgen.Family(example), seed=seed).ok for seed in SEEDS[:2]] == [True, True]
    with pytest.raises(simgen.RejectedError, match=rf"(?s)Seed {SEEDS[-1]} of the example of lucky.*floats"):
        add_skill(Skill("lucky", "A crate.", "Hope.", example))
    assert not default_skill_folder().exists()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"example": "ground(6, 6)"}, "never uses its crates"),
        ({"example": CRATES.code + CRATES.example}, "never uses its crates"),
        ({"code": CRATES.code + KENNEL.code}, "never uses its kennel"),
        ({"code": CRATES.code + "def untested(): 1 / 0"}, "never uses its untested"),
        ({"code": CRATES.code + KENNEL.code.replace("kennel", "table")}, "catalogue already has a table"),
        ({"code": "def place(x): pass"}, r"cannot define place\(\)"),
        ({"code": "x = 1"}, "offers nothing"),
        ({"code": "def ("}, "not valid Python"),
        ({"code": "x = " + "-" * 15_000 + "1"}, "not valid Python"),
        ({"name": "../crates"}, "skill's name"),
        ({"advice": " "}, "has no advice"),
        ({"advice": "So:\n## Code\n```\ndef crates(n): pass\n```", "code": ""}, "ends in a section"),
    ],
)
def test_a_skill_must_be_well_formed_and_show_all_that_it_offers(changes, words):
    with pytest.raises(simgen.InputError, match=words):
        add_skill(replace(CRATES, **changes))


def test_a_new_version_keeps_the_old_one_and_may_not_break_its_callers():
    add_skill(CRATES)
    assert add_skill(CRATES, by="another").version == 1
    add_skill(Skill("depot", "A depot.", "Call it.", "depot()", "def depot():\n    ground(8, 8)\n    crates(1)"))
    second = add_skill(replace(CRATES, code=CRATES.code.replace('"crate"', '"barrel"')))
    library = load_skills()
    assert library.versions("crates") == [1, 2]
    assert library.get("crates", 1) == CRATES
    assert library.get("crates") == second
    with pytest.raises(simgen.RejectedError, match="would break the skill depot"):
        add_skill(replace(CRATES, code="def crates(n, m):\n    place('crate')", example="ground(5, 5)\ncrates(1, 1)"))
    with pytest.raises(simgen.InputError, match="crates already offers crates"):
        add_skill(replace(CRATES, name="boxes"))
    assert learned() == {"crates": 2, "depot": 1}


def test_duplicates_are_merged_and_a_namesake_is_not():
    library = load_skills()
    advice = Skill("apart", "Crates overlap.", "Leave out coordinates, and the solver decides.", "ground(5, 5)")
    for skill in (replace(CRATES, failures=("overlap: a",)), advice):
        store_skill(skill, library, revises=False)
    twin = replace(CRATES, name="twin", advice="Other.", code=f"# Again.\n{CRATES.code}", failures=("bounds: b",))
    merged = store_skill(twin, library, revises=False)
    assert merged.name == "crates"
    assert merged.advice == CRATES.advice
    assert merged.failures == ("overlap: a", "bounds: b")
    reworded = replace(advice, name="again", advice="The solver decides: leave out coordinates!", example="ground(6,6)")
    assert store_skill(reworded, library, revises=False) == advice
    store_skill(Skill("apart", "Trees.", "Plant birches thinly.", "ground(7, 7)"), library, revises=False)
    assert learned() == {"apart": 1, "apart_2": 1, "crates": 2}


def test_threads_and_processes_lose_no_write():
    code = (
        "import sys, pathlib\nfrom simgen.skills.store import SkillStore\n"
        "store = SkillStore(pathlib.Path(sys.argv[1]))\n"
        "print(flush=True)\nfor _ in range(40):\n    with store.changing() as ledger:\n"
        "        ledger.recurrence('kind').requests += 1"
    )

    def count(_):
        with SkillStore(default_skill_folder()).changing() as ledger:
            ledger.recurrence("kind").requests += 1

    with subprocess.Popen(
        [sys.executable, "-c", code, default_skill_folder()], stdout=subprocess.PIPE, cwd=ROOT
    ) as other:
        other.stdout.readline()
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(count, range(40)))
    assert SkillStore(default_skill_folder()).ledger().failures["kind"].requests == 80


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: text[: len(text) - 30], "needs `## Example`"),
        (lambda text: "Just notes.", "is not a skill"),
        (lambda text: text.replace("format: 1", "format: 2\nnovelty: 1"), "skill format 2.*Upgrade simgen"),
        (lambda text: text.replace("description", "descripton"), "the nearest is 'description'"),
        (lambda text: text.replace("version: 1", "version: 1: 2"), "line 4 is not valid YAML"),
        (lambda text: text.replace("name: crates", "name: other"), "Rename it to other.md"),
    ],
)
def test_a_damaged_skill_is_named_left_out_and_never_overwritten(spoil, words, caplog):
    path = install(KENNEL) / "crates.md"
    path.write_text(damaged := spoil(CRATES.markdown))
    assert learned() == {"kennel": 1}
    assert re.search(words, caplog.text)
    with pytest.raises(simgen.InputError, match="would be lost"):
        store_skill(CRATES, load_skills(), revises=True)
    assert path.read_text() == damaged


def test_a_damaged_ledger_is_set_aside_and_a_newer_one_is_left_alone(caplog):
    ledger = install(CRATES) / "ledger.json"
    ledger.write_text("{")
    assert load_skills().search(CRATES.request) == [CRATES]
    assert "scores are not used" in caplog.text
    load_skills().remove("maze")
    assert ledger.with_suffix(".damaged").read_text() == "{"
    ledger.write_text(newer := '{"format": "simgen-ledger", "version": 2}')
    assert load_skills().search(CRATES.request) == [CRATES]
    with pytest.raises(simgen.InputError, match="Upgrade simgen"):
        load_skills().remove("crates")
    assert ledger.read_text() == newer
    assert learned() == {"crates": 1}


def test_awkward_text_survives_the_file_and_cannot_drive_a_terminal():
    advice = "Déjà vu:\n\n---\n## Example\n```python\nnot this\n```\nmore \x1b[2J\n```"
    skill = Skill("odd", "yes: no\n---", advice, "x = '''\n```\n## Code\n'''", "def f():\n\treturn '````'", "# 1")
    assert from_markdown(skill.markdown, Path("odd.md")) == skill
    assert "\x1b" not in skill.markdown


def test_your_own_skill_hides_a_built_in_one_and_is_never_deleted():
    mine = install(replace(CRATES, name="maze"), folder=Path("agents/skills"))
    library = load_skills()
    assert library.source("maze") == "yours"
    assert library.get("maze").code == CRATES.code
    assert library.source("pen") == "built-in"
    library.remove("maze")
    assert (mine / "maze.md").exists()
    assert library.search(CRATES.request) == []
    library.restore("maze")
    assert [skill.name for skill in library.search(CRATES.request)] == ["maze"]


def test_the_commands(capsys):
    def answer(*arguments, code=0):
        assert run(["skills", *arguments]) == code
        return capsys.readouterr().out

    Path("new.md").write_text(CRATES.markdown)
    assert "crates, version 1" in answer("add", "new.md", "--skills", "mine")
    Path("new.md").write_text(replace(CRATES, advice="Better.").markdown)
    assert json.loads(answer("--json", "--skills", "mine", "add", "new.md"))["versions"] == [1, 2]
    assert "crates" not in answer()
    listed = {each["name"]: each for each in json.loads(answer("--skills", "mine", "--json"))["skills"]}
    assert listed["crates"]["source"] == "learned"
    assert listed["crates"]["signatures"] == ["`crates(n)` Adds n crates."]
    assert [line.split()[0] for line in answer("list", "a hedge labyrinth").splitlines()] == ["Name", "maze"]
    assert answer("show", "crates", "--version", "1", "--skills", "mine") == CRATES.markdown
    assert "Did you mean 'crates'" in answer("show", "crate", "--skills", "mine", "--json", code=2)
    assert "no version 3" in answer("show", "crates", "--version", "3", "--skills", "mine", "--json", code=2)
    assert answer("remove", "crates", "--skills", "mine") == "Deleted crates.\n"
    assert list(Path("mine").rglob("*.md")) == []
    answer("remove", "maze")
    assert "(retired)" in answer()
    answer("restore", "maze")
    assert "(retired)" not in answer()
    Path("new.md").write_text(replace(CRATES, example="ground(2, 2)\ncrates(40)").markdown)
    assert json.loads(answer("add", "new.md", "--json", code=1))["findings"][0]["line"] == 2


def test_the_manual_s_skill_can_be_added_found_and_called():
    page = (ROOT / "docs" / "models.md").read_text()
    Path("slalom.md").write_text(page.split("````markdown\n")[1].split("````")[0])
    library = simgen.load_skills("my-skills")
    skill = simgen.add_skill("slalom.md", library)
    assert library.search("a slalom") == [skill]
    world = simgen.Family("ground(12, 6)\nslalom((2, 3), 4)", skills=library.code()).build()
    assert world.object_counts == {"traffic_cone": 4}


def test_a_stored_folder_and_pack_of_format_1_still_serve():
    library = load_skills(STORED / "folder")
    skill = library.get("crates")
    assert skill.version == 2
    assert skill.code == CRATES.code
    assert skill.failures == ("overlap: _ overlaps _ by _ m",)
    assert library.get("crates", 1) == CRATES
    assert str(library.scores()["crates"].shown) == "1 of 2"
    assert bool(library.scores()["maze"].retired)
    (world,) = simgen.load_pack(STORED / "pack")
    again = simgen.load_family(STORED / "pack/worlds/0000/scene.py").build(sampling=simgen.Sampling(2))
    assert again.origin.skills == world.origin.skills == (skill.callable,)
    assert again.object_counts == world.object_counts == {"crate": 2}
