"""Jobs on a real file system that is too small for them. It is then made larger."""

import contextlib
import io
import random
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli.main import run as command
from tests.curriculum.yards import yards
from tests.faults.jobs import alone, content, require_sound
from tests.namespaces import run_apart
from tests.presets import small_preset

DISK = Path("disk")


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["one_pack", "skills", "runs", pytest.param("packs", marks=pytest.mark.long)])
def test_a_full_disk_damages_nothing(scenario):
    run_apart("tests.faults.test_full_disk", scenario)


def resize(size):
    """A new disk, or the same one with another size."""
    DISK.mkdir(exist_ok=True)
    options = f"size={size},remount" if DISK.is_mount() else f"size={size}"
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "none", DISK], check=True)


def used():
    return int(subprocess.check_output(["df", "--output=used", "-B1", DISK]).split()[1])


def fails(arguments):
    with contextlib.redirect_stderr(said := io.StringIO()):
        assert command(arguments) == 1, said.getvalue()
    assert "No space left on device" in said.getvalue(), said.getvalue()
    assert "Errno" not in said.getvalue(), said.getvalue()
    return said.getvalue()


def one_pack():
    fill_the_disk_during({"generate": 2})


def packs():
    fill_the_disk_during({"generate": 8, "build": 4, "edit": 2, "import": 2, "export": 2})


def fill_the_disk_during(trials_by_job):
    rng = random.Random(0)
    for name, times in trials_by_job.items():
        whole = f"whole-{name}"
        assert command(alone(name, whole)) == 0
        needed = sum(map(len, content(whole).values()))
        for trial in range(times):
            resize("1G")
            # The first has room for all but the last few files.
            resize(used() + (rng.randint(4096, needed) if trial else needed))
            arguments = alone(name, out := DISK / f"{name}{trial}")
            said = fails(arguments)
            assert trial or "--resume" in said
            require_sound(out, whole)
            resize("1G")
            assert command([*arguments, "--resume"]) == 0
            assert content(out) == content(whole)


def runs():
    rng, pack = random.Random(0), str(simgen.build("maze", "pack").path)
    for number, words in enumerate(
        [["train", pack, "--learner", small_preset()], ["coevolve", yards(), "--workers", "1"]] * 3
    ):
        resize("1G")
        arguments = [*words, "--out", str(out := DISK / str(number))]
        assert command([*arguments, "--steps", "128"]) == 0
        resize(used() + rng.randint(0, 700_000))
        fails([*arguments, "--steps", "1280", "--resume"])
        assert simgen.evaluate(out, pack).episodes == 20
        resize("1G")
        assert command([*arguments, "--steps", "1280", "--resume"]) == 0
        assert [each.steps for each in simgen.load_run(out).history] == list(range(64, 1281, 64))


def skills():
    resize("1G")
    library, first = simgen.load_skills(DISK / "skills"), replace(simgen.load_skills().get("ring"), name="mine")
    simgen.add_skill(first := replace(first, code="", example="ground(6, 6)\nplace('table')\n"), library)
    second = replace(first, advice="Longer advice. " * 200)
    for spare in range(0, 5 * 4096, 4096):
        resize(used() + spare)
        with contextlib.suppress(simgen.InputError):
            simgen.add_skill(second, library)
        assert spare or library.get("mine").advice == first.advice
        assert library.get("mine", 1).advice == first.advice
        assert library.get("mine").advice in (first.advice, second.advice)
        assert not list(DISK.rglob("*.partial"))
    assert library.get("mine").advice == second.advice
