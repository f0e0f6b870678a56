"""simgen replaces only the files that it wrote, and never a command's own input."""

import io
import itertools
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from PIL import Image

import simgen
from simgen.apps.cli.main import run as command
from simgen.core.files import publish
from simgen.core.files.output import InPlaceWriter, OutputFolder, stage_folder
from simgen.core.files.ownership import OWNED_FILES
from simgen.curriculum.spec import WorldSource
from simgen.experiments import remote
from tests.curriculum.yards import yards
from tests.faults.jobs import hidden, write_grids
from tests.presets import small_preset

STORED = Path(__file__).parents[1] / "stored"
YARD = 'ground(random.uniform(5, 6), 5)\nplace("crate")\n'
FEW = simgen.Sampling(2)


def save(path, text="mine"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return Path(path)


def files(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}


def build(out="p", count=1, **options):
    return simgen.build(simgen.Family(YARD), out, count=count, sampling=FEW, **options)


def generate(count=1, **options):
    return simgen.generate("a 6 by 6 m yard with a crate", "p", count=count, sampling=FEW, **options)


def test_a_resumed_job_leaves_notes_a_repository_and_an_edited_program_where_they_are():
    generate()
    mine = [save("p/NOTES.md"), save("p/.git/HEAD"), save("p/worlds/0000/notes.txt"), save("p/worlds/0000/scene.py")]
    assert len(generate(2, resume=True)) == 2
    assert [path.read_text() for path in mine] == ["mine"] * 4
    generate(force=True, seed=5)
    assert Path("p/worlds/0000/scene.py.kept").read_text() == "mine"
    assert not Path("p/worlds/0001").exists()


@pytest.mark.parametrize("job", [generate, build])
def test_a_file_saved_while_a_job_runs_is_kept(job):
    def progress(*_):
        save("p/NOTES.md")

    assert len(job(count=2, progress=progress)) == 2
    assert Path("p/NOTES.md").read_text() == "mine"


def test_so_is_each_of_a_stream_of_files_saved_while_a_pack_is_replaced(divided):
    simgen.write_pack([divided], "p")
    saved, is_over = [], threading.Event()

    def keep_saving():
        while not is_over.wait(0.002):
            saved.append(save(f"p/notes/{len(saved)}.txt"))

    saver = threading.Thread(target=keep_saving)
    saver.start()
    try:
        for _ in range(3):
            simgen.write_pack([divided], "p", force=True)
    finally:
        is_over.set()
        saver.join()
    assert saved
    assert [path for path in saved if path.read_text() != "mine"] == []


def test_what_is_saved_in_the_stand_in_reaches_the_folder(divided, varied, monkeypatch):
    simgen.write_pack(varied[:1], "p")
    save("p/NOTES.md", "first")
    swap, swaps = publish._swap, itertools.count()

    def swap_and_save(*arguments):
        swap(*arguments)
        if next(swaps) == 0:
            save("p/new/idea.txt")
            save("p/draft", "second").replace("p/NOTES.md")

    monkeypatch.setattr(publish, "_swap", swap_and_save)
    simgen.write_pack([divided], "p", force=True)
    assert Path("p/new/idea.txt").read_text() == "mine"
    assert Path("p/NOTES.md").read_text() == "second"


@pytest.mark.parametrize("system", ["usual", "no exchange", "no links"])
def test_a_shell_in_the_folder_stays_in_it(divided, varied, monkeypatch, system):
    def refuse(*_):
        raise PermissionError

    if system != "usual":
        monkeypatch.setattr(publish, "_try_exchange", lambda *_: False)
    if system == "no links":
        monkeypatch.setattr(os, "link", refuse)
    simgen.write_pack(varied[:2], "p")
    save("p/notes/a.txt")
    folders = ["p", "p/worlds/0000", "p/notes"]
    held = [os.open(folder, os.O_RDONLY) for folder in folders]
    assert list(simgen.write_pack([divided], "p", force=True)) == [divided]
    for descriptor, folder in zip(held, folders, strict=True):
        assert os.path.samestat(os.fstat(descriptor), Path(folder).stat()), folder
        os.close(descriptor)
    assert files("p/notes") == {"a.txt"}
    assert hidden() == []


def test_links_are_kept_and_never_written_through():
    build()
    outside = save("elsewhere/world.json")
    Path("p/link").symlink_to(outside.parent.absolute())
    Path("p/worlds/0001").symlink_to(outside.parent.absolute())
    Path("p/index.html").unlink()
    Path("p/index.html").symlink_to(outside.absolute())
    Path("alias").symlink_to("p")
    assert len(list(build("alias", 2, force=True))) == 2
    assert files("elsewhere") == {"world.json"}
    assert outside.read_text() == "mine"
    for link in ("alias", "p/link", "p/worlds/0001.kept", "p/index.html.kept"):
        assert Path(link).is_symlink(), link


def test_a_users_file_where_simgen_now_writes_is_kept_under_another_name(caplog):
    build()
    save("p/worlds/0001/preview.png")
    build(count=2, force=True)
    assert Path("p/worlds/0001/preview.png.kept").read_text() == "mine"
    assert "it is kept as preview.png.kept" in caplog.text
    save("p/worlds/0001/preview.png", "mine again")
    build(count=2, force=True)
    assert Path("p/worlds/0001/preview.png.kept-2").read_text() == "mine again"


@pytest.mark.parametrize("stored", ["1/pack", "2/pack", "3/pack", "3/checksummed/pack", "skills-1/pack"])
def test_of_an_earlier_versions_pack_only_its_own_files_are_replaced(stored, divided):
    shutil.copytree(STORED / stored, "p", copy_function=shutil.copyfile)
    mine = {"NOTES.md", "worlds/0000/notes.txt", "worlds/0000/skills/mine.py", "meshes/chair.obj"}
    for name in mine:
        save(Path("p", name))
    program = max(Path("p").glob("worlds/*/scene.py"))
    save(program)
    simgen.write_pack([divided], "p", force=True)
    simgen.write_pack([divided], "fresh")
    extra = files("p") - files("fresh")
    (edited,) = extra - mine
    assert mine < extra
    assert Path("p", edited).read_text() == "mine"


def test_so_too_of_its_export_where_a_file_was_edited_later():
    pack = build()
    simgen.export_pack(pack, "e", "mjcf")
    Path("e", OWNED_FILES).unlink()
    edited = save("e/0000/world.xml")
    os.utime(edited, (edited.stat().st_mtime + 3600,) * 2)
    simgen.export_pack(pack, "e", "glb", force=True)
    assert files("e/0000") == {"world.glb", "episodes.json", "world.xml"}


def test_an_output_within_an_output_that_was_carried_on_is_kept_whole():
    pack = build(count=2)
    simgen.split_pack(pack, "sets", (1, 0, 1))
    simgen.edit("sets/train", "add a barrel", "sets/train", force=True)
    simgen.split_pack(pack, "sets", (1, 0, 1), force=True)
    assert simgen.load_pack("sets/train.kept")[0].object_counts["barrel"] == 1
    assert "barrel" not in simgen.load_pack("sets/train")[0].object_counts


def test_a_program_and_a_map_that_lie_in_the_output_are_read_and_kept():
    build("e")
    program = save("e/mine.py", YARD)
    write_grids("e", 1)
    assert command(["build", "e/mine.py", "--out", "e", "--force", "--episodes", "2"]) == 0
    assert command(["import", "e/0.map", "--out", "e", "--force", "--episodes", "2"]) == 0
    assert program.read_text() == YARD
    assert Path("e/0.map").exists()


def test_an_input_that_simgen_wrote_is_not_replaced(capsys):
    build()
    before = files("p")
    for words in (["build", "p/worlds/0000/scene.py"], ["generate", "--image", "p/worlds/0000/preview.png"]):
        assert command([*words, "--out", "p", "--force"]) == 2
        assert "is being read" in capsys.readouterr().err
    assert files("p") == before


@pytest.mark.slow
def test_nor_is_a_runs_archive_and_a_run_within_a_pack_outlives_the_pack(capsys):
    simgen.coevolve(yards(), "c", steps=64)
    before = files("c")
    assert command(["train", "c/archive", "--out", "c", "--force", "--steps", "64"]) == 2
    assert "c/archive is being read" in capsys.readouterr().err
    with pytest.raises(simgen.InputError, match="is being read"):
        simgen.coevolve(yards(levels=[{"family": "c/archive/worlds/0000/scene.py"}]), "c", force=True)
    assert files("c") == before

    simgen.train(generate(), "p/run", steps=64, learner=small_preset())
    generate(2, resume=True)
    generate(force=True)
    assert simgen.load_run("p/run").policy()


@pytest.mark.slow
def test_a_resumed_run_keeps_a_users_checkpoint_and_edited_log(divided):
    simgen.train([divided], "run", steps=64, learner=small_preset())
    shutil.copy("run/policy.safetensors", "run/checkpoints/best.safetensors")
    save("run/progress.csv")
    simgen.train([divided], "run", steps=128, resume=True)
    assert Path("run/checkpoints/best.safetensors").exists()
    assert [path.read_text() for path in Path("run").rglob("*.kept*")] == ["mine"]


def test_a_job_that_writes_in_place_does_not_adopt_what_a_user_has_at_its_paths(divided):
    def run(**intent):
        with InPlaceWriter(OutputFolder(Path("run"), "run", **intent)) as writer:
            if writer.is_resumed:
                writer.reopen()
            else:
                with writer.begin() as folder:
                    save(folder / "run.json", '{"format": "simgen-run"}')

    run()
    save("run/policy.json")
    simgen.write_pack([divided], "run/archive")
    before = files("run")
    for intent in ("resume", "force", "force"):
        run(**{intent: True})
        assert files("run") == before


def test_a_zip_that_is_no_pack_is_refused_and_a_users_zip_of_a_pack_is_kept():
    pack = build()
    with zipfile.ZipFile("thesis.zip", "w") as archive:
        archive.writestr("chapter.tex", "mine")
    with pytest.raises(simgen.InputError, match="is not a pack"):
        simgen.strip_pack(pack, "thesis.zip", force=True)
    assert zipfile.ZipFile("thesis.zip").read("chapter.tex") == b"mine"

    save("p/NOTES.md")
    shutil.make_archive("backup", "zip", "p")
    simgen.strip_pack(pack, "backup.zip", force=True)
    assert zipfile.ZipFile("backup.zip.kept").read("NOTES.md") == b"mine"


def test_what_is_made_for_sharing_has_no_input_picture_or_transcript(server):
    server.script["m"] = [f"```python\n{YARD}```"]
    Image.new("RGB", (64, 64), "lime").save("photo.png")
    pack = simgen.generate("", "p", image="photo.png", model="openai:m", tools=False, skills=False, sampling=FEW)
    private = {"image.png", "transcript.jsonl"}
    assert private <= {Path(name).name for name in files("p")}

    shutil.copytree("p", "earlier")
    simgen.strip_pack(pack, "earlier", force=True)
    simgen.strip_pack(pack, "shared.zip")
    simgen.export_pack(pack, "export", "glb")
    subprocess.run(["git", "init", "--quiet", "p"], check=True)
    in_git = subprocess.check_output(["git", "-C", "p", "ls-files", "--others", "--exclude-standard"], text=True)
    assert "manifest.json" in in_git
    shared = [*files("earlier"), *files("export"), *zipfile.ZipFile("shared.zip").namelist(), *in_git.split()]
    assert not private & {Path(name).name for name in shared}


@pytest.mark.parametrize("exists", [False, True])
def test_files_are_synced_before_they_are_renamed_and_their_folder_after(monkeypatch, exists):
    if exists:
        build(seed=1)
    synced, unsynced_folders = set(), set()
    fsync, rename = os.fsync, os.replace

    def note_sync(descriptor):
        synced.add(os.fstat(descriptor).st_ino)
        unsynced_folders.discard(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    def check_rename(source, target):
        moved = [Path(source), *Path(source).rglob("*")]
        assert [path for path in moved if path.stat().st_ino not in synced] == []
        unsynced_folders.add(Path(target).parent.stat().st_ino)
        rename(source, target)

    monkeypatch.setattr(os, "fsync", note_sync)
    monkeypatch.setattr(os, "replace", check_rename)
    build(force=True)
    assert Path("p/worlds/0000/world.json").stat().st_ino in synced
    assert unsynced_folders == set()


@pytest.mark.slow
@pytest.mark.parametrize("can_exchange", [True, pytest.param(False, marks=pytest.mark.long)])
def test_a_kill_at_any_step_of_a_replacement_leaves_one_whole_version_and_the_users_files(can_exchange, monkeypatch):
    """A child process is killed before each of its changes to the disk in turn."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    head = '{"format": "simgen-pack"}'
    old = {"manifest.json": f"{head} ", "worlds/0000/world.json": "old", "worlds/0001/world.json": "old"}
    new = {"manifest.json": head, "worlds/0000/world.json": "new", "index.html": "new"}
    mine = {"NOTES.md": "mine", "worlds/0001/notes.txt": "mine"}

    def write(version):
        with stage_folder(OutputFolder(Path("p"), "pack", force=True)) as folder:
            for name, text in version.items():
                save(folder / name, text)

    def content():
        return {name: Path("p", name).read_text() for name in files("p") if not name.startswith(".")}

    def write_until(moment):
        changes = itertools.count()

        def die(event, _):
            if event in ("os.rename", "os.link", "os.remove", "os.rmdir", "os.mkdir") and next(changes) == moment:
                os._exit(9)

        if not can_exchange:
            publish._try_exchange = lambda *_: False
        sys.addaudithook(die)
        write(new)

    for moment in itertools.count():
        shutil.rmtree("p", ignore_errors=True)
        write(old)
        for name, text in mine.items():
            save(Path("p", name), text)
        if (child := os.fork()) == 0:
            try:
                write_until(moment)
                os._exit(0)
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, 9)
        if can_exchange or Path("p").exists():
            assert content() in (old | mine, new | mine), moment
        write(new)
        assert content() == new | mine, moment
        assert hidden() == []
        if code == 0:
            break
    assert moment > 30


def test_the_overlay_of_a_floor_plan_is_named_and_is_as_private_as_the_plan(monkeypatch, capsys):
    monkeypatch.setattr("simgen.rule_coder.coder.RuleCoder.overlay", lambda *_: b"rooms")
    assert command(["generate", "a yard", "--episodes", "2", "--out", "p"]) == 0
    (overlay,) = Path("p").glob("job/*/overlay.png")
    assert str(overlay) in capsys.readouterr().err
    assert overlay.name in Path("p/job/.gitignore").read_text().split()
    simgen.strip_pack(build("other"), "p", force=True)
    assert not Path("p/job").exists()


def test_a_pack_goes_to_a_cluster_without_its_transcripts():
    generate()
    save("p/job/0123456789ab/transcript.jsonl")
    carried = remote._with_remote_files(WorldSource(base="p")).base
    assert zipfile.ZipFile(io.BytesIO(carried.zip_bytes())).namelist() == ["manifest.json", "worlds/0000/world.json"]
