"""Running Blender as a separate program, and converting FBX and .blend files to GLB with it.

The program is the one that `SIMGEN_BLENDER` names, else `blender` on PATH, else the one in its usual folder on macOS or
Windows. It must be version 3.4 or later. The user's add-ons and start-up file are not loaded, and Blender's own output
goes to the `simgen` logger at the level DEBUG. The code that runs inside it is in `blender_scripts/`.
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

TIME_LIMIT = 600.0

_PROGRAM_VARIABLE = "SIMGEN_BLENDER"
_HOW_TO_INSTALL = (
    "Install it from blender.org, or with `sudo apt install blender python3-numpy` or `brew install --cask blender`. "
    f"If it is not on PATH, set {_PROGRAM_VARIABLE} to the program."
)
_MESSAGE = re.compile(r'simgen:(warning|refused|failed|crashed|done) (".*")')
# A .blend file may be compressed with gzip or Zstandard.
_BLEND_SIGNATURES = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")
_log = logging.getLogger(__name__)


class BlenderRefusedError(InputError):
    """The error for an input that a script in Blender refused."""


def convert_to_glb(
    source: str | os.PathLike[str], out: str | os.PathLike[str], *, force: bool = False, time_limit: float = TIME_LIMIT
) -> None:
    """Convert the rendered geometry of an FBX or .blend file to GLB, in metres and with glTF's y up.

    Modifiers, poses, instances, curves and text become plain meshes. Hidden objects, cameras, lights and animation are
    left out. Base colours and image textures are kept, and procedural textures are not baked. Scripts in the file are
    never run, but Blender is not sandboxed, so convert only files that you would open.

    Args:
        source: An .fbx or .blend file. FBX written as text needs Blender 4.5 or later.
        out: The .glb file to write.
        force: Whether to replace `out` if it exists.
        time_limit: The seconds after which Blender is stopped.

    Raises:
        InputError: If the file is damaged, has no visible mesh, or links to a library that is missing.
        SimgenError: If Blender is missing or runs out of time.

    Example:
        >>> import simgen
        >>> simgen.save_blend(simgen.Family('ground(6, 4)\\nplace("sofa")').build(), "room.blend")
        >>> simgen.convert_to_glb("room.blend", "room.glb")
    """
    source = Path(source)
    _check_source(source)
    with stage_blender_output(Path(out), (".glb",), force) as partial:
        try:
            run_script("convert:convert", {"source": str(source.absolute()), "out": str(partial)}, time_limit)
        except BlenderRefusedError as refusal:
            raise InputError(f"Cannot convert {source}: {refusal}") from None
        except CrashError as crash:
            raise InputError(
                f"Cannot convert {source}: it may be damaged, or need a newer Blender. Export it again as GLB. {crash}"
            ) from None


def _check_source(source: Path) -> None:
    """Refuse a file that is plainly not FBX or .blend, without starting Blender."""
    suffix = source.suffix.lower()
    if suffix not in (".fbx", ".blend"):
        raise InputError(f"Cannot convert {source}: only .fbx and .blend files are converted. Give one of those.")
    try:
        with source.open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{source} is only a Git LFS pointer. Fetch the file with `git lfs pull`.")
    if not start:
        cause = "it is empty"
    elif suffix == ".fbx" and b"FBX" not in start:
        cause = "it is not an FBX file"
    elif suffix == ".blend" and not start.startswith(_BLEND_SIGNATURES):
        cause = "it is not a .blend file"
    else:
        return
    raise InputError(f"Cannot convert {source}: {cause}. Export or download it again.")


@contextmanager
def stage_blender_output(out: Path, suffixes: tuple[str, ...], force: bool) -> Iterator[Path]:
    """Check `out`, and yield a temporary path for Blender to write. The file is renamed to `out` on success."""
    if out.suffix.lower() not in suffixes:
        raise InputError(f"{out} must end in {' or '.join(suffixes)}. Choose another `out=`.")
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give `out=` the name of a file.")
    if os.path.lexists(out) and not force:
        raise InputError(f"{out} already exists. Pass `force=True` to replace it, or choose another `out=`.")
    with stage_file(out) as partial:
        yield partial
        if not partial.is_file():
            raise SimgenError(f"Blender did not write {out}. Check that the disk has room.")


def find_blender() -> Path:
    """Return the path of Blender's program."""
    if named := os.environ.get(_PROGRAM_VARIABLE):
        if found := shutil.which(Path(named).expanduser()):
            return Path(found).absolute()
        raise SimgenError(
            f"{_PROGRAM_VARIABLE} is {named!r}, which is not a program. Set it to Blender's program, or unset it."
        )
    windows = Path(os.environ.get("PROGRAMFILES", "C:/Program Files")).glob("Blender Foundation/*/blender.exe")
    for candidate in ("blender", "/Applications/Blender.app/Contents/MacOS/Blender", *sorted(windows, reverse=True)):
        if found := shutil.which(str(candidate)):
            return Path(found).absolute()
    raise SimgenError(f"This needs Blender 3.4 or later, which was not found. {_HOW_TO_INSTALL}")


def run_script(
    function: str, arguments: Mapping[str, object], time_limit: float, on_line: Callable[[str], None] = lambda _: None
) -> None:
    """Call a function of `blender_scripts`, named as "module:function". `on_line` gets each line of the output."""
    if not 0 < time_limit <= threading.TIMEOUT_MAX:
        raise InputError(f"The time limit must be a number of seconds above 0, not {time_limit!r}.")
    program = find_blender()
    messages: dict[str, str] = {}
    last_lines: deque[str] = deque(maxlen=3)

    def read_line(line: str) -> None:
        if message := _MESSAGE.fullmatch(line):
            kind = message[1]
            messages[kind] = printable(json.loads(message[2]))
            if kind == "warning":
                _log.warning("%s", messages[kind])
        elif line and line != "Blender quit":
            _log.debug("Blender: %s", line)
            last_lines.append(printable(line)[:200])
            on_line(line)

    with tempfile.TemporaryDirectory(prefix="simgen-blender-") as scratch:
        job = Path(scratch) / "job.json"
        job.write_text(json.dumps({"function": function, "arguments": arguments}), encoding="utf-8")
        code = _run_job(program, job, time_limit, read_line)
    if "refused" in messages:
        raise BlenderRefusedError(messages["refused"])
    if "failed" in messages:
        raise SimgenError(messages["failed"])
    if "crashed" in messages:
        raise CrashError(f"Blender stopped with an error. {messages['crashed']}")
    if "done" not in messages:
        output = " | ".join(last_lines) or "none"
        raise CrashError(f"{program} ended early, with exit code {code}. Its last words: {output}")


def _run_job(program: Path, job: Path, time_limit: float, read_line: Callable[[str], None]) -> int:
    """Run Blender on a job file, and return its exit code."""
    # Load neither the user's add-ons and start-up file, nor scripts that are embedded in a .blend file.
    flags = ["--background", "--factory-startup", "--disable-autoexec", "-noaudio", "--python-exit-code", "1"]
    command = [str(program), *flags, "--python", str(BUILT_IN / "blender_scripts" / "main.py"), "--", str(job)]
    timed_out = threading.Event()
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
            timed_out.set()
            process.kill()

        timer = threading.Timer(time_limit, stop)
        timer.start()
        try:
            for line in process.stdout or ():
                read_line(line.strip())
            process.wait()
        finally:
            timer.cancel()
            process.kill()
    if timed_out.is_set():
        raise SimgenError(f"Blender was stopped at the time limit of {time_limit:g} s. Raise it with `time_limit=`.")
    return process.returncode


def _environment(program: Path, scratch: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    # A Linux distribution's Blender uses the library of the first Python on PATH, so Blender's own folder goes first.
    path = os.pathsep.join([str(program.resolve().parent), os.environ.get("PATH", os.defpath)])
    return {**inherited, "PATH": path, "TMPDIR": str(scratch), "TEMP": str(scratch)}
