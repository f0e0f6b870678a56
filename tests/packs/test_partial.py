"""A world that lacks part of its request says so wherever it is shown."""

import json
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli.main import run
from simgen.packs.conditions import matching_indices
from simgen.world.origin import Expectation, ExpectedCount, ExpectedPlacement
from tests.jobs.scripted import fenced
from tests.statements import exactly, states

YARD = 'ground(7, 7)\nplace("crate", count=2)\nplace("barrel", middle=True)\n'
CRATES = Expectation(objects={"crate": 2})
LACKING = Expectation(objects={"crate": 2}, unmet=("<b>vineyard</b> (ignored)",))
ADVISED = Expectation(
    counts=(ExpectedCount("barrel", 1),), advice=Expectation(placings=(ExpectedPlacement("barrel", "corner"),))
)


def built(expectation):
    return simgen.Family(YARD, request="a yard", expectation=expectation).build(sampling=simgen.Sampling(1))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    worlds = [built(each) for each in (CRATES, LACKING, ADVISED)]
    return simgen.write_pack(worlds, tmp_path_factory.mktemp("partial") / "mixed").path


@pytest.fixture
def cli(capsys):
    def call(*words):
        code = run([str(word) for word in words])
        return code, capsys.readouterr().out

    return call


def test_info_lists_what_each_world_lacks(cli, mixed):
    passed, lacking, advised = json.loads(cli("info", mixed, "--json")[1])["worlds"]
    assert passed["unmet"] == []
    assert lacking["unmet"] == ["<b>vineyard</b> (ignored)"]
    assert advised["unmet"][0].startswith("1 of barrel in a corner")
    assert "partial. Unmet: <b>vineyard</b> (ignored)" in cli("info", mixed)[1]


def test_verify_reproduces_the_verdicts(cli, mixed):
    code, out = cli("verify", mixed, "--json")
    assert code == 0
    assert json.loads(out)["checks"]["request"] == "partial"
    assert json.loads(out)["unmet"] == {info.id: list(info.unmet) for info in simgen.load_pack(mixed).info}
    assert "0001: partial. Unmet: <b>vineyard</b> (ignored)" in cli("verify", mixed)[1]


def test_the_gallery_shows_what_is_unmet_as_text(mixed):
    page = (mixed / "index.html").read_text()
    assert page.count("<i>Verdict</i> partial.") == 2
    assert "<i>Unmet</i> &lt;b&gt;vineyard&lt;/b&gt; (ignored)" in page


@pytest.mark.parametrize(
    ("condition", "kept"), [("checks.request=passed", [0]), ("checks.request=partial", [1, 2]), ("unmet~corner", [2])]
)
def test_a_pack_can_be_filtered_by_verdict(mixed, condition, kept):
    whole = simgen.load_pack(mixed)
    filtered = simgen.filter_pack(mixed, "out", matching_indices(whole, [condition]))
    assert [info.unmet for info in filtered.info] == [whole.info[index].unmet for index in kept]


def test_generate_says_what_is_unmet_and_strict_rejects_it(cli, server):
    states(server, objects=[exactly(2, "crate")], cannot_build=["a slope"])
    server.script["coder"] = [fenced(YARD)]
    command = ["generate", "two crates on a slope", "--model", "openai:coder", "--no-tools", "--episodes", "1"]
    code, out = cli(*command, "--out", "lenient")
    assert code == 0
    assert "The world is partial. Unmet:\n- a slope" in out
    assert cli(*command, "--out", "strict", "--strict")[0] == 1
    assert not Path("strict").exists()


def test_strict_rejects_what_the_rule_based_coder_only_partly_understood():
    request = "a 7 by 7 m yard with two crates that hum"
    (world,) = simgen.generate(request, "lenient", sampling=simgen.Sampling(1))
    assert world.report.checks["request"] == "partial"
    with pytest.raises(simgen.RejectedError, match="hum"):
        simgen.generate(request, "strict", sampling=simgen.Sampling(1), strict=True)


@pytest.mark.parametrize("expectation", [LACKING, ADVISED], ids=["omission", "advice"])
def test_an_edit_does_not_make_a_partial_world_pass(expectation):
    (base,) = simgen.write_pack([built(expectation)], "in")
    (world,) = simgen.edit("in", "make it night", "out").pack
    assert world.report.checks["request"] == "partial"
    assert world.report.unmet == base.report.unmet
    assert simgen.check("out").reports["0000"].unmet == base.report.unmet
