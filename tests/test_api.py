import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import simgen
from simgen.apps.cli.main import app


def test_every_public_name_resolves_and_is_documented():
    lazy = set(simgen._MODULES)
    assert lazy | {"__version__"} == set(simgen.__all__)
    for name in lazy:
        assert getattr(simgen, name).__name__ == name
        assert getattr(simgen, name).__doc__
    with pytest.raises(AttributeError):
        _ = simgen.nothing


def test_stepping_imports_neither_torch_nor_mujoco_nor_the_sandbox():
    code = (
        "import sys, gymnasium, simgen\n"
        "env = gymnasium.make('simgen/PointNav-v0'); env.reset(); env.step(0)\n"
        "print([name for name in ('torch', 'mujoco', 'pydantic_monty', 'pydantic_ai') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "simgen", "--help"]
    imported = {
        line.split()[-1] for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & {"numba", "torch", "scipy", "shapely", "mujoco", "pydantic", "pydantic_ai", "matplotlib"}


def flags_of(command):
    flags = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
    for subcommand in getattr(command, "commands", {}).values():
        flags |= flags_of(subcommand)
    return flags


def test_the_library_names_no_flag_of_the_command_line():
    # Blender has a --version too.
    flags = flags_of(typer.main.get_command(app)) - {"--version"}
    package = Path(simgen.__file__).parent
    named = []
    for path in package.rglob("*.py"):
        if path.is_relative_to(package / "apps"):
            continue
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found = flags.intersection(re.findall(r"--[a-z][a-z-]*", node.value))
                named += [f"{path.relative_to(package)}:{node.lineno} {flag}" for flag in found]
    assert named == []
