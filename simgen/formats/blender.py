"""Finding Blender, and running one of `blender_scripts` in it, out of process and within a time limit.

A file for Blender to write, which takes its place only when it is whole.

Converting FBX and .blend files to GLB, in Blender.
"""

import json
import logging
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from simgen.core.errors import CrashError, InputError, SimgenError, printable
from simgen.core.files.library import BUILT_IN
from simgen.core.files.output import stage_file

VARIABLE = "SIMGEN_BLENDER"

_HOW_TO_INSTALL = (
    "Install it from blender.org, or with `sudo apt install blender python3-numpy` or `brew install --cask blender`. "
    f"If it is not on PATH, set {VARIABLE} to the program."
)
_MESSAGE = re.compile(r'simgen:(warning|refused|failed|crashed|done) (".*")')
_log = logging.getLogger(__name__)


class RefusedError(InputError):
    """A script would not take its input."""


def find_blender() -> Path:
    """The program that `SIMGEN_BLENDER` names, else `blender` on PATH, else the one in its usual folder."""
    if named := os.environ.get(VARIABLE):
        if found := shutil.which(Path(named).expanduser()):
            return Path(found).absolute()
        raise SimgenError(f"{VARIABLE} is {named!r}, which is not a program. Set it to Blender's program, or unset it.")
    windows = Path(os.environ.get("PROGRAMFILES", "C:/Program Files")).glob("Blender Foundation/*/blender.exe")
    for place in ("blender", "/Applications/Blender.app/Contents/MacOS/Blender", *sorted(windows, reverse=True)):
        if found := shutil.which(str(place)):
            return Path(found).absolute()
    raise SimgenError(f"This needs Blender 3.4 or later, which was not found. {_HOW_TO_INSTALL}")


def run_script(
    script: str, arguments: Mapping[str, object], time_limit: float, watch: Callable[[str], None] = lambda _: None
) -> None:
    """Call `run(**arguments)` of a module in `blender_scripts`. `watch` is given each line that Blender prints."""
    if not 0 < time_limit <= threading.TIMEOUT_MAX:
        raise InputError(f"The time limit must be a number of seconds above 0, not {time_limit!r}.")
    program = find_blender()
    told: dict[str, str] = {}
    tail: deque[str] = deque(maxlen=3)

    def read(line: str) -> None:
        if message := _MESSAGE.fullmatch(line):
            kind, text = message[1], printable(json.loads(message[2]))
            told[kind] = text
            if kind == "warning":
                _log.warning("%s", text)
        elif line and line != "Blender quit":
            _log.debug("Blender: %s", line)
            tail.append(printable(line)[:200])
            watch(line)

    with tempfile.TemporaryDirectory(prefix="simgen-blender-") as scratch:
        job = Path(scratch) / "job.json"
        job.write_text(json.dumps({"script": script, "arguments": arguments}), encoding="utf-8")
        code = _run(program, job, time_limit, read)
    if "refused" in told:
        raise RefusedError(told["refused"])
    if "failed" in told:
        raise SimgenError(told["failed"])
    if "crashed" in told:
        raise CrashError(f"Blender stopped with an error. {told['crashed']}")
    if "done" not in told:
        raise CrashError(f"{program} ended early, with exit code {code}. Its last words: {' | '.join(tail) or 'none'}")


def _run(program: Path, job: Path, time_limit: float, read: Callable[[str], None]) -> int:
    # The user's add-ons and start-up file stay out, and so do scripts that a .blend file carries.
    flags = ["--background", "--factory-startup", "--disable-autoexec", "-noaudio", "--python-exit-code", "1"]
    command = [str(program), *flags, "--python", str(BUILT_IN / "blender_scripts" / "main.py"), "--", str(job)]
    late = threading.Event()
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=_environment(program, job.parent),
        encoding="utf-8",
        errors="replace",
    ) as process:

        def stop() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(time_limit, stop)
        timer.start()
        try:
            for line in process.stdout or ():
                read(line.strip())
            process.wait()
        finally:
            timer.cancel()
            process.kill()
    if late.is_set():
        raise SimgenError(f"Blender was stopped at the time limit of {time_limit:g} s. Raise it with --time-limit.")
    return process.returncode


def _environment(program: Path, scratch: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    # A distribution's Blender takes its library from the first Python on PATH, which must be the one beside it.
    path = os.pathsep.join([str(program.resolve().parent), os.environ.get("PATH", os.defpath)])
    return {**kept, "PATH": path, "TMPDIR": str(scratch), "TEMP": str(scratch)}


@contextmanager
def staged_output(out: Path, suffixes: tuple[str, ...], force: bool) -> Iterator[Path]:
    """Refuse an `out` that cannot be written or would be lost, else give a path in a hidden folder beside it."""
    if out.suffix.lower() not in suffixes:
        raise InputError(f"{out} must end in {' or '.join(suffixes)}. Choose another --out.")
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    if os.path.lexists(out) and not force:
        raise InputError(f"{out} already exists. Pass --force to replace it, or choose another --out.")
    with stage_file(out) as partial:
        yield partial
        if not partial.is_file():
            raise SimgenError(f"Blender did not write {out}. Check that the disk has room.")


TIME_LIMIT = 600.0

# A .blend file may be compressed with gzip or Zstandard.
_BLEND_STARTS = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")


def convert_to_glb(
    source: str | os.PathLike[str], out: str | os.PathLike[str], *, force: bool = False, time_limit: float = TIME_LIMIT
) -> None:
    """Write what a render of an FBX or .blend file would show as a GLB file, in metres and with glTF's y up.

    Modifiers, poses and instances become plain meshes. Scripts in the file are never run.
    """
    source = Path(source)
    _check_source(source)
    with staged_output(Path(out), (".glb",), force) as partial:
        try:
            run_script("convert", {"source": str(source.absolute()), "out": str(partial)}, time_limit)
        except RefusedError as refusal:
            raise InputError(f"Cannot convert {source}: {refusal}") from None
        except CrashError as crash:
            raise InputError(
                f"Cannot convert {source}: it may be damaged, or need a newer Blender. Export it again as GLB. {crash}"
            ) from None


def _check_source(source: Path) -> None:
    """Refuse what is plainly not FBX or .blend, which needs no Blender."""
    kind = source.suffix.lower()
    if kind not in (".fbx", ".blend"):
        raise InputError(f"Cannot convert {source}: only .fbx and .blend files are converted. Give one of those.")
    try:
        with source.open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{source} is only a Git LFS pointer. Fetch the file with `git lfs pull`.")
    if not (b"FBX" in start if kind == ".fbx" else start.startswith(_BLEND_STARTS)):
        cause = f"it is not a{'n FBX' if kind == '.fbx' else ' .blend'} file" if start else "it is empty"
        raise InputError(f"Cannot convert {source}: {cause}. Export or download it again.")
