import json
import shutil
import tempfile
from pathlib import Path

import pytest

import simgen
from simgen.apps.studio import workspace as workspaces
from simgen.apps.studio.server import _working_in
from simgen.apps.studio.task import StudioConfig
from simgen.apps.studio.workspace import STARTER, StudioWorkspace

STORED = Path(__file__).parents[2] / "stored" / "3"


def test_packs_and_runs_are_found_wherever_they_lie_and_nothing_else_is(workspace):
    root = workspace.root
    for place in ("packs/a", "deep/er/still/b", ".hidden/c", "env/lib/d", "one/two/three/four/e"):
        shutil.copytree(STORED / "pack", root / place)
    (root / "env" / "pyvenv.cfg").touch()
    shutil.copytree(STORED / "run", root / "runs" / "r")
    shutil.make_archive(root / "shared", "zip", root / "packs" / "a")
    shutil.make_archive(root / "other", "zip", STORED / "run" / "snapshots")
    (root / "broken.zip").write_text("no zip")
    (root / "site").mkdir()
    (root / "site" / "manifest.json").write_text(json.dumps({"name": "a web app"}))
    (root / "site" / "loop").symlink_to(root)
    found = workspace.contents()
    assert set(found.packs) == {"packs/a", "deep/er/still/b", "runs/r/archive", "shared.zip", STARTER}
    assert set(found.runs) == {"runs/r"}


@pytest.mark.parametrize("name", ["../outside", "packs/../../outside", "{outside}", ""])
def test_a_pack_outside_cannot_be_named(workspace, name):
    outside = shutil.copytree(STORED / "pack", Path("outside").absolute())
    with pytest.raises(simgen.InputError, match="has no pack"):
        workspace.pack(name.format(outside=outside))


@pytest.mark.parametrize(
    "name", ["", ".", "..", "../up", "a/b", "/abs", ".hidden", "~", "a\n", "a\0", "x" * 61, "a\\b", "a.zip"]
)
def test_a_name_is_one_plain_folder(workspace, name):
    with pytest.raises(simgen.InputError, match="not a usable name"):
        workspace.destination("packs", name)


def test_a_destination_is_new_and_inside(workspace):
    assert workspace.destination("packs", "Küche 2") == workspace.root / "packs" / "Küche 2"
    (workspace.root / "packs" / "taken").mkdir(parents=True)
    with pytest.raises(simgen.InputError, match="replaces nothing"):
        workspace.destination("packs", "taken")
    (elsewhere := Path("elsewhere").absolute()).mkdir()
    (workspace.root / "runs").symlink_to(elsewhere)
    with pytest.raises(simgen.InputError, match="leads out of the workspace"):
        workspace.destination("runs", "new")


def test_studios_own_folder_may_not_lead_outside():
    Path("elsewhere").mkdir()
    Path("work").mkdir()
    Path("work/.simgen-studio").symlink_to(Path("elsewhere").absolute())
    with pytest.raises(simgen.InputError, match="leads out"), StudioWorkspace("work").opened():
        pass
    assert not list(Path("elsewhere").iterdir())


def test_a_second_studio_is_refused(workspace):
    with pytest.raises(simgen.InputError, match="already open"), StudioWorkspace(workspace.root).opened():
        pass


def test_a_coder_learns_and_caches_only_inside(workspace, server, monkeypatch):
    def confined(**coding):
        return StudioConfig.confined(workspace, simgen.Robot(), simgen.Sampling(), {"model": "openai:coder", **coding})

    assert not confined().coder_config(simgen.Body()).learn
    assert confined(skills=workspace.root / "skills").coder_config(simgen.Body()).learn
    with pytest.raises(simgen.InputError, match="Choose a --cache in there"):
        confined(cache="replies")
    monkeypatch.delenv("SIMGEN_SKILLS")
    config = confined().coder_config(simgen.Body())
    assert config.skills == workspace.root / ".simgen" / "skills"
    assert config.learn


@pytest.mark.parametrize("name", ["_test", "__pycache__", "node_modules", "test_", "worlds"])
def test_a_pack_or_run_is_found_under_any_name_that_can_be_saved(workspace, name):
    pack = shutil.copytree(STORED / "pack", workspace.destination("packs", name))
    run = shutil.copytree(STORED / "run", workspace.destination("runs", name))
    assert workspace.pack(f"packs/{name}") == pack
    assert workspace.run(f"runs/{name}") == run


@pytest.mark.parametrize("workspace_is", ["crowded", "a pack", "a virtual environment"])
def test_what_studio_saves_is_found_in_any_workspace(workspace, workspace_is, monkeypatch):
    if workspace_is == "crowded":
        monkeypatch.setattr(workspaces, "_MOST_FOLDERS", 10)
        for number in range(20):
            (workspace.root / "data" / str(number)).mkdir(parents=True)
    elif workspace_is == "a pack":
        shutil.copytree(STORED / "pack", workspace.root, dirs_exist_ok=True)
    else:
        (workspace.root / "pyvenv.cfg").touch()
    pack = shutil.copytree(STORED / "pack", workspace.destination("packs", "mine"))
    assert workspace.pack("packs/mine") == pack


def test_what_the_commands_write_inside_a_pack_or_an_underscored_folder_is_found(workspace):
    shutil.copytree(STORED / "pack", workspace.root / "_old" / "p")
    shutil.copytree(STORED / "run", workspace.root / "_old" / "p" / "run")
    found = workspace.contents()
    assert "_old/p" in found.packs
    assert set(found.runs) == {"_old/p/run"}


def test_opening_and_closing_studio_keeps_the_users_files_in_its_folder():
    mine = [Path("work/.simgen-studio/.gitignore"), Path("work/.simgen-studio/temporary/notes.txt")]
    mine[1].parent.mkdir(parents=True)
    for path in mine:
        path.write_text("mine")
    with _working_in(StudioWorkspace("work")):
        scratch = Path(tempfile.mkdtemp())
    assert not scratch.exists()
    assert [path.read_text() for path in mine] == ["mine", "mine"]
