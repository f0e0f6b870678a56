"""Scene programs call skills in the sandbox, and packs carry them."""

import json
import shutil
from pathlib import Path

import pytest

import simgen
from simgen.scene import sandbox
from simgen.scene.sandbox import run_program
from simgen.scene.spec import SceneError
from simgen.world.origin import SkillCode
from tests.skills.samples import CRATES, KENNEL, install

FEW = simgen.Sampling(2)


def run(program, **skills):
    return run_program(program, 0, {}, [SkillCode(name, 1, code) for name, code in skills.items()])


def failure(program, **skills):
    with pytest.raises(SceneError) as caught:
        run(program, **skills)
    return caught.value.finding


def test_a_function_takes_arguments_gives_values_and_is_laid_at_the_calling_line():
    code = "def pair(name, n=1):\n    return [place(name) for _ in range(n)], {'n': n}"
    draft = run("ground(6, 6)\n\nmade, about = pair('table', n=2)\nplace('mug', on=made[about['n'] - 1])", s=code)
    assert [(o.id, o.line, o.anchor) for o in draft.objects.values()] == [
        ("table_1", 3, None),
        ("table_2", 3, None),
        ("mug_1", 4, "table_2"),
    ]


def test_a_skill_and_a_program_share_no_names_and_no_random_numbers():
    code = "size = 2\ndef den():\n    random.random()\n    return room('study', area=size * 6)"
    program = "room = room('hall')\nsize = 3\n{}\nparam('drawn', random.random())\nparam('size', size)"
    draft = run(program.format("den()"), s=code)
    assert draft.rooms["study_1"].area == 12
    assert draft.values == run(program.format("")).values


def test_a_skill_cannot_shadow_the_language_the_catalogue_or_the_program():
    code = (
        "def ground(w, d):\n    fail()\ndef mine():\n    fail()\n"
        "asset('table', [part('box', (1, 1, 9))])\nasset('hut', [part('box', (1, 1, 9))])"
    )
    program = "def mine():\n    asset('hut', [part('box', (1, 1, 1))])\nmine()\nground(5, 4)\nplace(['table', 'hut'])"
    draft = run(program, s=code)
    assert draft.ground == (5, 4)
    assert draft.skills == []


def test_a_skill_that_is_not_used_is_not_run_and_not_recorded():
    program = "ground(6, 6)\nplace('crate', count=random.randint(1, 4))"
    skills = (SkillCode("endless", 1, "def f(): pass\nwhile True: pass"), SkillCode("broken", 1, "def ("))
    world = simgen.Family(program, skills=skills).build(sampling=FEW)
    assert world.hash == simgen.Family(program, skills=()).build(sampling=FEW).hash
    assert world.origin.skills == ()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("place('table', count=-1)", "place(): count"),
        ("1 / 0", "ZeroDivisionError"),
        ("open('notes.txt').read()", "cannot use files"),
        ("while True: pass", "time limit"),
        ("x = [0] * 10**9", "memory limit"),
        ("print('x' * 100_000)", "output limit"),
        ("other()", "in a circle"),
    ],
)
def test_what_goes_wrong_in_a_skill_points_at_the_program(body, words, monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 0.3)
    finding = failure("ground(6, 6)\nf()", s=f"\n\n\n\ndef f():\n    {body}", t="def other():\n    f()")
    assert finding.line == 2
    assert finding.message.startswith("In the skill s: ")
    assert words in finding.message


def test_a_program_and_its_skills_share_one_count_of_calls(monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_CALLS", 50)
    loop = "for _ in range(30): part('box', (1, 1, 1))"
    run("f()", s=f"def f():\n    {loop}")
    assert "scene calls" in failure(f"{loop}\nf()", s=f"def f():\n    {loop}").message


def test_loading_a_skill_cannot_put_anything_in_the_world():
    assert "only part() and asset()" in failure("ground(6, 6)\nf()", s="place('crate')\ndef f(): pass").message


@pytest.mark.parametrize("program", ["f(lambda: 1)", "x = f(f)", "g()()", "f(1, 2, 3)", "f(random)", "place(g())"])
def test_values_that_cannot_cross_between_sandboxes_give_a_finding(program):
    assert failure(program, s="def f(x):\n    x()\ndef g():\n    return lambda: 1").line == 1


def test_a_pack_carries_the_skills_that_it_used_and_builds_again_without_the_library():
    unused = simgen.Skill("spare", "Unused.", "Call it.", "spare()", "def spare(): pass")
    yard = simgen.Skill("yard", "A yard.", "Call it.", "yard()", "def yard():\n    crates(2)\n    place('kennel')")
    folder = install(CRATES, KENNEL, yard, unused)
    Path("scene.py").write_text("ground(9, 9)\nyard()\n")
    (world,) = simgen.build("scene.py", "pack", sampling=FEW)
    assert world.origin.skills == (yard.callable, CRATES.callable, KENNEL.callable)
    assert {path.stem for path in Path("pack/worlds/0000/skills").iterdir()} == {"yard", "crates", "kennel"}

    install(simgen.Skill("crates", "Changed.", "Call it.", "crates(1)", "def crates(n):\n    place('barrel')"))
    assert simgen.load_family("scene.py").build(sampling=FEW).hash != world.hash
    assert simgen.load_family("pack/worlds/0000/scene.py").build(sampling=FEW).hash == world.hash
    shutil.rmtree(folder)
    again = simgen.load_family("pack/worlds/0000/scene.py").build(sampling=FEW)
    assert again.hash == world.hash
    assert again.origin.skills == world.origin.skills
    assert simgen.check("pack").ok
    assert not folder.exists()
    assert "no call yard()" in simgen.check("scene.py").reports["scene"].errors[0].message

    stored = Path("pack/worlds/0000/world.json")
    data = json.loads(stored.read_text())
    data["origin"]["skills"][0]["name"] = "../yard"
    del data["checksum"]
    stored.write_text(json.dumps(data))
    with pytest.raises(simgen.InputError, match="skill's name"):
        simgen.load_pack("pack")[0]


def test_a_folder_of_other_python_beside_a_program_is_left_alone():
    Path("skills").mkdir()
    Path("skills/mine.py").write_text("def crates(n): pass\n")
    Path("scene.py").write_text("ground(6, 6)")
    assert "mine" not in [skill.name for skill in simgen.load_family("scene.py").skills]


@pytest.mark.slow
def test_workers_use_the_skills_that_the_family_was_made_with():
    folder = install(CRATES)
    family = simgen.Family("ground(9, 9)\ncrates(2)")
    shutil.rmtree(folder)
    pack = simgen.build(family, "pack", count=3, workers=2, sampling=FEW)
    assert [world.object_counts for world in pack] == [{"crate": 2}] * 3
