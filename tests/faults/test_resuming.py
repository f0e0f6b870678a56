"""Edits, imports and exports that are interrupted between two worlds, and resumed."""

import json
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

import simgen
from simgen.core.files import output, publish
from tests.edited import YARD, base
from tests.faults.jobs import content, hidden, write_grids
from tests.model_server import Say
from tests.statements import states


def stop_after(count):
    def progress(task, done, total, note):
        if done == count:
            raise KeyboardInterrupt

    return progress


@pytest.fixture(scope="module")
def yards(tmp_path_factory):
    """The second has no shed."""
    worlds = [base(YARD, 1), base("ground(8, 8)\nplace('crate')"), base(YARD, 2), base(YARD, 3)]
    return simgen.write_pack(worlds, tmp_path_factory.mktemp("bases") / "yards").path


@pytest.fixture
def jobs(yards):
    write_grids("grids", 3)
    Path("grids/1.map").write_text("type octile\nheight 9\n")
    return {
        "edit": lambda out, change="remove the shed", **more: simgen.edit(yards, change, out, **more),
        "import": lambda out, **more: simgen.import_maps(
            "grids", out, sampling=simgen.Sampling(2), skip_refused=True, **more
        ),
        "export": lambda out, **more: simgen.export_pack(yards, out, "ros", **{"cell_size": 0.1, **more}),
    }


@pytest.mark.parametrize(
    ("name", "other", "left"),
    [
        ("edit", {"change": "remove the rocks"}, [3, 4]),
        ("import", {"seed": 1}, [2, 3]),
        ("export", {"cell_size": 0.2}, [3, 4]),
    ],
)
def test_only_the_rest_is_done_and_the_result_is_the_same(jobs, name, other, left, caplog):
    job, seen = jobs[name], []
    with pytest.raises(KeyboardInterrupt):
        job("out", progress=stop_after(2))
    assert "`resume=True`" in caplog.text
    assert not Path("out").exists()
    with pytest.raises(simgen.InputError, match="begun with other settings"):
        job("out", resume=True, **other)
    for _ in ("to finish it", "when it is finished"):
        job("out", resume=True, progress=lambda _, done, *more: seen.append(done))
    job("whole")
    assert seen == left
    assert content("out") == content("whole")
    assert hidden() == []
    with pytest.raises(simgen.InputError, match="already exists"):
        job("out", resume=True, **other)
    with pytest.raises(simgen.InputError, match="Leave one out"):
        job("out", resume=True, force=True)


def test_a_map_that_has_changed_is_noticed(jobs):
    with pytest.raises(KeyboardInterrupt):
        jobs["import"]("out", progress=stop_after(2))
    Path("grids/0.map").write_text(Path("grids/0.map").read_text().replace("@", "."))
    with pytest.raises(simgen.InputError, match="other settings or files"):
        jobs["import"]("out", resume=True)


@pytest.mark.parametrize("name", ["edit", "export"])
def test_so_are_other_episodes_in_the_same_world(name):
    def job(**more):
        if name == "edit":
            return simgen.edit("yard", "remove the shed", "out", **more)
        return simgen.export_pack("yard", "out", "glb", **more)

    simgen.write_pack([world := base(YARD)], "yard")
    job()
    simgen.write_pack([replace(world, episodes=world.episodes[::-1])], "yard", force=True)
    with pytest.raises(simgen.InputError, match="`force=True` in place of `resume=True`"):
        job(resume=True)


def test_a_mistake_on_resuming_loses_nothing(jobs):
    with pytest.raises(KeyboardInterrupt):
        jobs["edit"]("out", progress=stop_after(3))
    with pytest.raises(simgen.InputError, match="workers"):
        jobs["edit"]("out", resume=True, workers=0)
    seen = []
    jobs["edit"]("out", resume=True, progress=lambda _, done, *more: seen.append(done))
    assert seen == [4]


def test_a_fault_of_the_machine_is_not_held_against_a_world(jobs, monkeypatch):
    def broken(_):
        raise simgen.SimgenError("The sandbox could not be started.")

    def progress(*_):
        patch.setattr("simgen.coder.edit.editor.require_rebuilt", broken)

    with monkeypatch.context() as patch, pytest.raises(simgen.SimgenError, match="sandbox"):
        jobs["edit"]("out", progress=progress)
    assert list(jobs["edit"]("out", resume=True).differences) == ["0000", "0002", "0003"]


@pytest.mark.parametrize("has_exchanged", [False, True])
def test_an_edit_in_place_is_made_once_if_it_dies_as_it_publishes(monkeypatch, has_exchanged):
    exchange = publish._try_exchange

    def die(a, b):
        assert not has_exchanged or exchange(a, b)
        raise KeyboardInterrupt

    simgen.write_pack([base(YARD)], "yard")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(publish, "_try_exchange", die)
        patch.setattr(output.StagingArea, "_remove", lambda area: None)
        simgen.edit("yard", "add a tent", "yard", force=True)
    with pytest.raises(simgen.InputError, match="No edit of yard is unfinished") if has_exchanged else nullcontext():
        simgen.edit("yard", "add a tent", "yard", resume=True, progress=stop_after(1))
    assert simgen.load_pack("yard")[0].object_counts["tent"] == 1


def test_a_resumed_edit_tells_of_the_earlier_worlds_too(jobs):
    with pytest.raises(KeyboardInterrupt):
        jobs["edit"]("out", progress=stop_after(3))
    resumed, again, whole = jobs["edit"]("out", resume=True), jobs["edit"]("out", resume=True), jobs["edit"]("whole")
    assert list(whole.differences) == ["0000", "0002", "0003"]
    assert list(whole.failures) == ["0001"]
    assert resumed.differences == whole.differences
    assert resumed.failures == whole.failures
    assert again.differences == whole.differences
    assert list(again.failures) == ["0001"]


@pytest.mark.parametrize(("lines", "calls"), [('remove("shed")', 1), ('remove("shed_1")', 3)])
def test_no_model_is_paid_twice(server, jobs, lines, calls):
    """Lines with no id serve the program's other worlds."""
    states(server, remove=[{"name": "shed"}])
    server.script["coder"] = [Say(f"```python\n{lines}\n```", usage=(300, 20))]
    options = {"model": "openai:coder", "tools": False, "skills": False, "worlds": [0, 2, 3]}
    with pytest.raises(KeyboardInterrupt):
        jobs["edit"]("out", progress=stop_after(1), **options)
    result = jobs["edit"]("out", resume=True, **options)
    job = result.pack.job
    transcript = Path("out", job.outcomes[0].folder, "transcript.jsonl").read_text().splitlines()
    assert result.ok
    assert len(server.requests) == calls
    assert len(server.structured_requests) == 1
    assert job.tokens == 320 * calls + 100
    assert job.outcomes[0].rounds == calls
    assert [json.loads(line)["purpose"] for line in transcript] == ["expectations"] + ["coder"] * calls
    assert [result.pack[index].origin.coder for index in (0, 2, 3)] == ["openai:coder"] * 3


def test_an_export_outlasts_a_crash_of_blender(yards, monkeypatch):
    """The stand-in saves two worlds, and is then killed."""
    Path("blender").write_text(
        f"""#!{sys.executable}
import json, os, pathlib, sys
if len(list(pathlib.Path().glob(".out.partial/**/world.blend"))) == 2 and not os.path.exists("mended"):
    os.kill(os.getpid(), 9)
pathlib.Path(json.load(open(sys.argv[-1]))["arguments"]["out"]).write_text(str(os.path.exists("mended")))
print('simgen:done ""')
"""
    )
    Path("blender").chmod(0o755)
    monkeypatch.setenv("SIMGEN_BLENDER", str(Path("blender").absolute()))
    with pytest.raises(simgen.SimgenError, match="ended early"):
        simgen.export_pack(yards, "out", "blend")
    Path("mended").touch()
    files = simgen.export_pack(yards, "out", "blend", resume=True)
    assert [file.read_text() for file in files] == ["False", "False", "True", "True"]
