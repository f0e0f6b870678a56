"""What this installation can do, and what to do about whatever it cannot."""

import importlib.metadata
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from simgen.core.errors import SimgenError, printable
from simgen.core.kernel import cache_folder
from simgen.core.parallel.pool import available_cores
from simgen.formats.blender import find_blender
from simgen.llm.budget import Budget, BudgetTracker
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from simgen.llm.providers import PROVIDERS, Endpoint
from simgen.nav.geodesic import geodesic
from simgen.scene.sandbox import run_program
from simgen.scene.spec import SceneError
from simgen.skills.library import default_skill_folder
from simgen.version import __version__

# Each extra's packages, and what it is for.
EXTRAS = {
    "studio": (("starlette", "uvicorn"), "simgen studio"),
    "onnx": (("onnx", "onnxruntime", "onnxscript"), "exporting policies"),
    "open3d": (("open3d",), "importing PCD scans"),
    "pybullet": (("pybullet",), "the second physics engine"),
    "mcp": (("mcp",), "simgen mcp"),
    "ray": (("ray",), "--ray"),
}
_SECONDS = 60


@dataclass(frozen=True)
class Observation:
    """What is `absent` is optional, and only a `fault` stops anything that was asked for."""

    subject: str
    status: Literal["ok", "absent", "fault"]
    found: str
    remedy: str | None = None


def examine(model: str | None = None, ask: bool = False) -> Iterator[Observation]:
    """Nothing is sent anywhere, unless it is to `ask` the `model` one short question."""
    system = f"{platform.system()} {platform.machine()}"
    yield Observation("simgen", "ok", f"{__version__}, on Python {platform.python_version()} and {system}")
    yield _cores()
    yield _torch()
    yield _sandbox()
    yield _kernels()
    yield _skills()
    yield from map(_extra, EXTRAS)
    yield _blender()
    yield _no_model() if model in (None, "offline") else _model(str(model), ask)


def _cores() -> Observation:
    cores, every = available_cores(), os.cpu_count() or 1
    found = f"{cores}" + f" of the machine's {every}" * (cores < every)
    remedy = "With a second core, worlds are built while the learner trains." if cores == 1 else None
    return Observation("cores", "ok", found, remedy)


def _version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _torch() -> Observation:
    if version := _version("torch"):
        return Observation("torch", "ok", version)
    return Observation(
        "torch", "fault", "not installed, so nothing can train", "Install its CPU build from pytorch.org."
    )


def _sandbox() -> Observation:
    try:
        run_program("ground(4, 4)", 0, {})
    except (SimgenError, SceneError) as error:
        return Observation("sandbox", "fault", "it cannot run scene code", str(error))
    return Observation("sandbox", "ok", f"pydantic-monty {_version('pydantic-monty')} runs scene code")


def _kernels() -> Observation:
    if (folder := cache_folder(geodesic)) is None:
        found = "no folder can be written, so every process compiles for a minute or more"
        return Observation("kernel cache", "fault", found, "Set NUMBA_CACHE_DIR to a folder of your own.")
    if any(folder.glob("*.nbi")):
        return Observation("kernel cache", "ok", f"in use, as in {folder}")
    remedy = "The first commands take a minute or two longer while they fill it. `simgen demo` does most of that."
    return Observation("kernel cache", "absent", f"empty: {folder}", remedy)


def _skills() -> Observation:
    folder = default_skill_folder()
    if os.access(nearest := next(each for each in (folder, *folder.parents) if os.path.exists(each)), os.W_OK):  # noqa: PTH110
        return Observation("skills", "ok", str(folder))
    return Observation("skills", "absent", f"{nearest} cannot be written", "To let a model learn, set SIMGEN_SKILLS.")


def _extra(name: str) -> Observation:
    """Each is imported in a process of its own, as one that lacks a system library may fail only then."""
    packages, purpose = EXTRAS[name]
    versions = {package: _version(package) for package in packages}
    if not all(versions.values()):
        return Observation(
            name, "absent", "not installed", f'For {purpose}, run in simgen\'s checkout: pip install ".[{name}]"'
        )
    found = ", ".join(f"{package} {version}" for package, version in versions.items())
    if name in ("open3d", "pybullet") and (failure := _output([sys.executable, "-c", f"import {name}"]))[0]:
        remedy = "Install the library that it names. On Debian: apt install libegl1 libgl1 libgomp1 libusb-1.0-0"
        return Observation(name, "absent", f"{found}, which does not load: {failure[1][-1]}", remedy)
    return Observation(name, "ok", found)


def _blender() -> Observation:
    try:
        program = find_blender()
    except SimgenError as error:
        return Observation("Blender", "absent", "not found", f"It is only for renders, .blend and FBX. {error}")
    code, lines = _output([str(program), "--version"])
    if code or not (version := next((line for line in lines if line.startswith("Blender ")), None)):
        return Observation("Blender", "absent", f"{program} does not run: {lines[-1]}", "Install it again.")
    return Observation("Blender", "ok", f"{version.removeprefix('Blender ')} at {program}")


def _output(command: list[str]) -> tuple[int, list[str]]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return 1, [str(error)]
    return done.returncode, [printable(line) for line in (done.stdout + done.stderr).splitlines()] or ["no message"]


def _no_model() -> Observation:
    variables = [name for keys, url in PROVIDERS.values() for name in (*keys, url) if os.environ.get(name)]
    found = "the offline coder, which needs nothing" + f". These are set: {', '.join(variables)}" * bool(variables)
    return Observation("model", "ok", found, "To check another, pass --model PROVIDER:NAME, and --ask to call it once.")


def _model(name: str, ask: bool) -> Observation:
    try:
        client, place = ModelClient(name, BudgetTracker(Budget(reply_tokens=16, minutes=1))), Endpoint.named(name).place
        if not ask:
            return Observation("model", "ok", f"{place} is set up, and was not called", "Pass --ask to call it once.")
        client.ask([Message("user", "Reply with the word: ready")])
    except SimgenError as error:
        return Observation("model", "fault", "not usable", str(error))
    return Observation("model", "ok", f"{place} answered")
