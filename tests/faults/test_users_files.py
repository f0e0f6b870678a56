"""Every command that writes is run over a user's files, with every mix of --force and --resume, and loses none."""

import json
import random
import sys
from functools import cache, partial
from pathlib import Path

import pytest
import typer
import yaml
from PIL import Image

import simgen
from simgen.apps.cli.main import app
from simgen.apps.cli.main import run as command
from simgen.benchmark.critic_pairs import make_pair
from simgen.coder.tools import toolbox
from simgen.coder.tools.context import external_context
from simgen.core.files.ownership import LAYOUTS
from tests.curriculum.yards import yards
from tests.faults.jobs import write_grids
from tests.mesh_files import block
from tests.presets import small_preset

YARD = 'ground(random.uniform(5, 6), 5)\nplace("crate")\n'
FEW = "--episodes 2"
# By each command's name: its arguments, and the folder that it writes.
FOLDERS = {
    "generate": (f"generate yard {FEW} --workers 1 --out out", "out"),
    "build": (f"build small.py {FEW} --workers 1 --out out", "out"),
    "edit": ("edit pack add_a_barrel --workers 1 --out out", "out"),
    "import": (f"import grids {FEW} --out out", "out"),
    "export": ("export pack --format urdf --out out", "out"),
    "pack merge": ("pack merge pack pack --out out", "out"),
    "pack filter": ("pack filter pack --where episodes>0 --out out", "out"),
    "pack split": ("pack split pack --shares 1,0,1 --out out", "out"),
    "pack strip": ("pack strip pack --out out", "out"),
    "assets add": ("assets add cube.obj --name cube", "assets/meshes/cube"),
    "train": ("train pack --learner small.yaml --steps 64 --out out", "out"),
    "coevolve": ("coevolve yards.yaml --steps 64 --workers 1 --out out", "out"),
    "experiment": ("experiment study.yaml --workers 1 --out out", "out"),
    "demo": ("demo --steps 64 --workers 1 --out out", "out"),
    "benchmark coder": ("benchmark coder --arms offline --kinds text --limit 1 --out out", "out"),
    "benchmark critic": ("benchmark critic openai:m --pairs 1 --out out", "out"),
    "export onnx": ("export pretrained --format onnx --out out", "out"),
}
FILES = {
    "preview": ("preview pack --size 32x32 --out out.png", "out.png"),
    "gallery": ("gallery --out out.png", "out.png"),
    "eval": ("eval greedy pack --csv out.csv", "out.csv"),
    "eval gif": ("eval greedy pack --gif-episodes 1 --gif out.gif", "out.gif"),
    "pack strip zip": ("pack strip pack --out out.zip", "out.zip"),
    "blender render": ("blender render pack --out out.png", "out.png"),
    "blender save": ("blender save pack --out out.blend", "out.blend"),
    "blender convert": ("blender convert model.blend --out out.glb", "out.glb"),
}
SLOW = {
    "pack merge",
    "pack filter",
    "import",
    "benchmark coder",
    "train",
    "coevolve",
    "experiment",
    "demo",
    "benchmark critic",
    "export onnx",
    "eval gif",
}
MIXES = ((), ("--resume",), ("--force",), ("--force", "--resume"))
FAKE_BLENDER = """import json, pathlib, sys
pathlib.Path(json.load(open(sys.argv[-1]))["arguments"]["out"]).write_text("from Blender")
print('simgen:done ""')
"""


def commands(group=None, prefix=()):
    """The flags of every command, by its name."""
    group = group or typer.main.get_command(app)
    found = {}
    for name, each in group.commands.items():
        if hasattr(each, "commands"):
            found |= commands(each, (*prefix, name))
        else:
            found[" ".join((*prefix, name))] = {flag for parameter in each.params for flag in parameter.opts}
    return found


def cases(table):
    return [pytest.param(name, marks=[pytest.mark.slow] if name in SLOW else []) for name in table]


def words(line):
    return [word.replace("_", " ") for word in line.split()]


@pytest.fixture(scope="module")
def small_pack(tmp_path_factory):
    return simgen.build(
        simgen.Family(YARD), tmp_path_factory.mktemp("small") / "pack", count=2, sampling=simgen.Sampling(2)
    )


@pytest.fixture
def inputs(small_pack, server, monkeypatch):
    """All that the commands read, as small as can be."""
    Path("pack").symlink_to(small_pack.path)
    Path("small.py").write_text(YARD)
    write_grids("grids", 1)
    block((0, 0, 0), (1, 1, 1)).export("cube.obj")
    small_preset()
    suite = {"seed": 9, "worlds": 1, "episodes": 2, "groups": [{"name": "near", "family": "small.py"}]}
    Path("suite.yaml").write_text(yaml.safe_dump(suite))
    study = {"curriculum": yards(), "suite": "suite.yaml", "arms": {"a": {"teacher": "random"}}, "seeds": [1]}
    Path("study.yaml").write_text(yaml.safe_dump(study | {"steps": 64, "checkpoints": 1}))
    ladder = yards("ladder.yaml", levels=[{"family": "small.py", "path": [1.1, 3]}], worlds=2, teachers={})
    monkeypatch.setattr(simgen, "run_demo", partial(simgen.run_demo, curriculum=ladder))
    monkeypatch.setattr("simgen.apps.demo.held_out.TEST_WORLDS", 1)
    server.script["m"] = ["pass"]
    monkeypatch.setattr("simgen.benchmark.critic.make_pair", cache(make_pair))
    monkeypatch.setattr("simgen.coder.critic.questions._SIZE", (64, 48))
    monkeypatch.setattr("simgen.generation.gallery.render_gallery", lambda *_, **__: Image.new("RGB", (8, 8)))
    Path("model.blend").write_bytes(b"BLENDER")
    Path("blender").write_text(f"#!{sys.executable}\n{FAKE_BLENDER}")
    Path("blender").chmod(0o755)
    monkeypatch.setenv("SIMGEN_BLENDER", str(Path("blender").absolute()))


class User:
    """Saves files with unique contents at seeded places, and checks that each is still there."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.own = {}
        self.edited = []

    def save_in(self, out):
        folders = sorted(path for path in (out, *out.rglob("*")) if path.is_dir())
        for folder in (out, out / ".git", *self.random.choices(folders, k=3)):
            folder.mkdir(exist_ok=True)
            path = folder / f"mine{len(self.own)}{self.random.choice(['.md', '.json', '.py', '.safetensors', '.png'])}"
            self.own[path] = self.random.randbytes(16)
            path.write_bytes(self.own[path])

    def edit_in(self, out):
        """It leaves alone the records, whose damage would rightly stop a job."""
        editable = [path for path in sorted(out.rglob("*")) if path.suffix in (".py", ".html", ".md", ".urdf", ".jpg")]
        editable = [path for path in editable if path not in self.own]
        for path in self.random.sample(editable, min(2, len(editable))):
            with path.open("ab") as file:
                file.write(mark := f"\n# {self.random.random()}\n".encode())
            self.edited.append(mark)

    def check(self, out):
        assert {path: path.read_bytes() for path in self.own} == self.own
        everything = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
        assert [mark for mark in self.edited if mark not in everything] == []


def test_every_command_that_writes_is_covered():
    writing = {name for name, flags in commands().items() if flags & {"--out", "--force", "--resume"}}
    assert writing <= {*FOLDERS, *FILES}


@pytest.mark.parametrize("name", cases(FOLDERS))
def test_no_file_is_lost_from_a_folder(name, inputs, capsys):
    line, out = FOLDERS[name][0], Path(FOLDERS[name][1])
    flags = commands().get(name, {"--force"})
    assert command(words(line)) == 0, capsys.readouterr().err
    written = [path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()]
    (layout,) = (layout for layout in LAYOUTS.values() if layout.marks(out))
    assert [name for name in written if not layout.includes(name) and not name.startswith("replies/")] == []

    user, inode = User(name), out.stat().st_ino
    for mix in MIXES:
        user.save_in(out)
        user.edit_in(out)
        code = command([*words(line), *mix])
        assert code == (0 if len(mix) == 1 and mix[0] in flags else 2), capsys.readouterr().err
        user.check(out)
    assert out.stat().st_ino == inode
    assert not list(out.parent.glob(".*"))


@pytest.mark.parametrize("name", cases(FOLDERS))
def test_nor_from_a_folder_that_simgen_never_wrote(name, inputs):
    line, out = FOLDERS[name][0], Path(FOLDERS[name][1])
    out.mkdir(parents=True)
    user = User(name)
    user.save_in(out)
    for mix in MIXES:
        assert command([*words(line), *mix]) == 2
        user.check(out)


@pytest.mark.parametrize("name", cases(FILES))
def test_a_users_file_of_the_outputs_name_is_never_lost(name, inputs, capsys):
    line, out = FILES[name][0], Path(FILES[name][1])
    for mix in MIXES:
        out.write_bytes(mine := random.Random(f"{name} {mix}").randbytes(16))
        command([*words(line), *mix])
        assert mine in [path.read_bytes() for path in Path().glob("out.*")]
    for path in Path().glob("out.*"):
        path.unlink()
    assert command(words(line)) == 0, capsys.readouterr().err
    assert command([*words(line), "--force"]) == 0
    assert list(Path().glob("out.*")) == [out]


def test_nor_by_the_tool_that_writes_a_pack(tmp_path):
    bench = external_context(tmp_path, simgen.Body(), simgen.Sampling(2), tmp_path / "skills", True)
    toolbox.run_tool(bench, "run_program", json.dumps({"program": YARD}))
    toolbox.run_tool(bench, "write_pack", json.dumps({"out": "out", "count": 2}))
    user = User("write_pack")
    user.save_in(Path("out"))
    user.edit_in(Path("out"))
    toolbox.run_tool(bench, "write_pack", json.dumps({"out": "out", "force": True}))
    assert len(simgen.load_pack("out")) == 1
    user.check(Path("out"))
