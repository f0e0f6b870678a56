"""No request gets from one job to the provider of another by way of a skill."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import platformdirs
import pytest

import simgen
from simgen.coder.tools.context import ToolContext
from simgen.coder.tools.knowledge import _SaveSkillArguments, _SearchSkillsArguments, save_skill, search_skills
from simgen.skills.privacy import without_request
from simgen.skills.skill import Provenance
from tests.skills.samples import CRATES, install
from tests.skills.test_learning import BROKEN, LESSON, REPAIRED, fenced, learned, write

SECRET = "a yard of Project Nightingale at Fenwick with a crate and a barrel"
STORED = Path(__file__).parent.parent / "stored" / "skills-1" / "folder"


@pytest.fixture
def user_folder(tmp_path, monkeypatch):
    """The skills in the user's data folder, with no SIMGEN_SKILLS set."""
    monkeypatch.delenv("SIMGEN_SKILLS")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home" / "data"))
    return platformdirs.user_data_path("simgen") / "skills"


def assert_keeps_the_secret(text):
    assert "Nightingale" not in text
    assert "Fenwick" not in text


def text_in(folder):
    return "".join(path.read_text() for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize("answer", ["No.", LESSON.replace("Never", f"In {SECRET}, never")], ids=["repair", "model"])
def test_a_new_skill_is_kept_in_the_project_and_holds_no_request(server, user_folder, answer):
    broken = BROKEN.replace("(4, 4))\n", "(4, 4))  # for Fenwick\n")
    repaired = f'"""{SECRET}"""\n# Nightingale\n{REPAIRED}'
    write(server, [fenced(broken), fenced(repaired), answer], SECRET)
    assert len(learned()) == 1
    assert not user_folder.exists()
    assert "ground(8, 8)" in text_in(".simgen/skills")
    assert_keeps_the_secret(text_in(".simgen/skills"))


def test_a_stored_skill_is_shown_without_its_request(server):
    example = f"# Fenwick's yard\n{CRATES.example}"
    advice = f"For {SECRET}.\n- Right: `crates(2)  # Nightingale`"
    install(replace(CRATES, request=SECRET, example=example, advice=advice, provenance=Provenance("repair", "a:b")))
    write(server, [fenced(CRATES.example)], "a yard with two crates")
    sent = json.dumps(server.requests, default=str)
    assert "crates(2)" in sent
    assert_keeps_the_secret(sent)
    assert simgen.load_skills().get("crates").request == SECRET


def test_the_tools_neither_keep_nor_tell_a_request():
    bench = ToolContext(make_recipe=None, author="a:b", library=simgen.load_skills(), request=SECRET)
    saving = _SaveSkillArguments(
        name="apart", description=f"For {SECRET}.", advice="Keep them apart.", example=REPAIRED
    )
    save_skill(bench, saving)
    assert_keeps_the_secret(text_in(bench.library.folder))
    install(replace(CRATES, request=SECRET, example=f"# {SECRET}\n{CRATES.example}"))
    found = search_skills(bench, _SearchSkillsArguments(query="crates")).text
    assert "crates(2)" in found
    assert_keeps_the_secret(found)


def test_skills_in_the_users_data_folder_open_whole_and_can_be_called(user_folder):
    shutil.copytree(STORED, user_folder)
    library = simgen.load_skills()
    assert library.get("crates").request == "a depot with two crates"
    assert library.get("crates", 1).version == 1
    assert library.scores()["maze"].retired == "You removed it."
    assert simgen.Family("ground(8, 8)\ncrates(2)").build(sampling=simgen.Sampling(1)).object_counts == {"crate": 2}
    library.restore("maze")
    assert [skill.name for skill in library.search("a maze")] == ["maze"]


def test_what_a_model_learned_in_another_project_is_not_shown(user_folder):
    install(replace(CRATES, provenance=Provenance("generalised", "a:b")), folder=user_folder)
    assert simgen.load_skills().get("crates").code == CRATES.code
    assert simgen.load_skills().search("crates") == []
    assert [skill.name for skill in simgen.load_skills(user_folder).search("crates")] == ["crates"]


def test_code_that_only_shares_the_requests_words_is_left_alone():
    example = "ground(8, 8, colour='#aa0000')\nplace('crate', at=(4, 4))\n"
    skill = replace(CRATES, example=example)
    assert without_request(skill, "ground 8 8, place crate at 4 4").example == example


@pytest.mark.parametrize("request_text", ["Acme lab (secret) 3 desks (new)", "秘密の研究所に机を三つ置く"])
def test_no_string_of_a_program_quotes_the_request(request_text):
    code = f'def crates(n):\n    """For {request_text}."""\n    return place("crate", count=n)\n'
    example = f'"""{request_text}"""\nprint("{request_text.replace(" ", "_")}")\n{CRATES.example}'
    skill = without_request(replace(CRATES, code=code, example=example), request_text)
    assert not any(part in skill.markdown for part in ("Acme", "secret", "研究所"))
    assert simgen.Family(skill.example, skills=(skill.callable,)).attempt(sampling=simgen.Sampling(1)).report.ok


def test_a_name_that_quotes_the_request_is_replaced():
    skill = replace(CRATES, name="project_nightingale_at_fenwick", request="")
    assert without_request(skill, SECRET).name == "lesson"
