"""`simgen doctor`: checks of the installation, each with a remedy."""

import importlib.metadata
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from simgen.coder.config import OFFLINE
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
_TIMEOUT_SECONDS = 60
# These load system libraries, so they may be installed and still not import.
_EXTRAS_TO_IMPORT = ("open3d", "pybullet")


@dataclass(frozen=True)
class Diagnosis:
    """One line of the report. "absent" means that an optional part is missing, and only "fault" is an error."""

    subject: str
    status: Literal["ok", "absent", "fault"]
    found: str
    remedy: str | None = None


def diagnose(model: str | None = None, ask: bool = False) -> Iterator[Diagnosis]:
    """Check each part of the installation. Nothing is sent anywhere, except to `ask` the `model` one short question."""
    system = f"{platform.system()} {platform.machine()}"
    yield Diagnosis("simgen", "ok", f"{__version__}, on Python {platform.python_version()} and {system}")
    yield _check_cores()
    yield _check_torch()
    yield _check_sandbox()
    yield _check_kernel_cache()
    yield _check_skills()
    yield from map(_check_extra, EXTRAS)
    yield _check_blender()
    if model is None or model == OFFLINE:
        yield _check_offline_coder()
    else:
        yield _check_model(model, ask)


def _check_cores() -> Diagnosis:
    cores = available_cores()
    total = os.cpu_count() or 1
    found = f"{cores} of the machine's {total}" if cores < total else str(cores)
    remedy = "With a second core, worlds are built while the learner trains." if cores == 1 else None
    return Diagnosis("cores", "ok", found, remedy)


def _check_torch() -> Diagnosis:
    if version := _installed_version("torch"):
        return Diagnosis("torch", "ok", version)
    return Diagnosis("torch", "fault", "not installed, so nothing can train", "Install its CPU build from pytorch.org.")


def _check_sandbox() -> Diagnosis:
    try:
        run_program("ground(4, 4)", 0, {})
    except (SimgenError, SceneError) as error:
        return Diagnosis("sandbox", "fault", "it cannot run scene code", str(error))
    return Diagnosis("sandbox", "ok", f"pydantic-monty {_installed_version('pydantic-monty')} runs scene code")


def _check_kernel_cache() -> Diagnosis:
    folder = cache_folder(geodesic)
    if folder is None:
        found = "no folder can be written, so every process compiles for a minute or more"
        return Diagnosis("kernel cache", "fault", found, "Set NUMBA_CACHE_DIR to a folder of your own.")
    if any(folder.glob("*.nbi")):
        return Diagnosis("kernel cache", "ok", f"in use, as in {folder}")
    remedy = "The first commands take a minute or two longer while they fill it. `simgen demo` does most of that."
    return Diagnosis("kernel cache", "absent", f"empty: {folder}", remedy)


def _check_skills() -> Diagnosis:
    folder = default_skill_folder()
    # Unlike `Path.exists`, this does not raise for a folder that may not be searched.
    existing = next(each for each in (folder, *folder.parents) if os.path.exists(each))  # noqa: PTH110
    if os.access(existing, os.W_OK):
        return Diagnosis("skills", "ok", str(folder))
    return Diagnosis("skills", "absent", f"{existing} cannot be written", "To let a model learn, set SIMGEN_SKILLS.")


def _check_extra(name: str) -> Diagnosis:
    packages, purpose = EXTRAS[name]
    versions = {package: _installed_version(package) for package in packages}
    if not all(versions.values()):
        remedy = f'For {purpose}, run in simgen\'s checkout: pip install ".[{name}]"'
        return Diagnosis(name, "absent", "not installed", remedy)
    found = ", ".join(f"{package} {version}" for package, version in versions.items())
    if name in _EXTRAS_TO_IMPORT:
        code, lines = _run([sys.executable, "-c", f"import {name}"])
        if code != 0:
            remedy = "Install the library that it names. On Debian: apt install libegl1 libgl1 libgomp1 libusb-1.0-0"
            return Diagnosis(name, "absent", f"{found}, which does not load: {lines[-1]}", remedy)
    return Diagnosis(name, "ok", found)


def _check_blender() -> Diagnosis:
    try:
        program = find_blender()
    except SimgenError as error:
        return Diagnosis("Blender", "absent", "not found", f"It is only for renders, .blend and FBX. {error}")
    code, lines = _run([str(program), "--version"])
    versions = [line.removeprefix("Blender ") for line in lines if line.startswith("Blender ")]
    if code != 0 or not versions:
        return Diagnosis("Blender", "absent", f"{program} does not run: {lines[-1]}", "Install it again.")
    return Diagnosis("Blender", "ok", f"{versions[0]} at {program}")


def _check_offline_coder() -> Diagnosis:
    found = "the offline coder, which needs nothing"
    if variables := [name for keys, url in PROVIDERS.values() for name in (*keys, url) if os.environ.get(name)]:
        found += f". These are set: {', '.join(variables)}"
    return Diagnosis("model", "ok", found, "To check another, pass --model PROVIDER:NAME, and --ask to call it once.")


def _check_model(name: str, ask: bool) -> Diagnosis:
    try:
        client = ModelClient(name, BudgetTracker(Budget(reply_tokens=16, minutes=1)))
        place = Endpoint.named(name).place
        if not ask:
            return Diagnosis("model", "ok", f"{place} is set up, and was not called", "Pass --ask to call it once.")
        client.ask([Message("user", "Reply with the word: ready")])
    except SimgenError as error:
        return Diagnosis("model", "fault", "not usable", str(error))
    return Diagnosis("model", "ok", f"{place} answered")


def _installed_version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _run(command: list[str]) -> tuple[int, list[str]]:
    """Run a program. Return its exit code, and at least one line of its output."""
    try:
        process = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return 1, [str(error)]
    lines = [printable(line) for line in (process.stdout + process.stderr).splitlines()]
    return process.returncode, lines or ["no message"]
