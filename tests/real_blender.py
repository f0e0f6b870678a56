"""Running a test's own code in the installed Blender, by another route than the one under test."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from simgen.core.errors import SimgenError
from simgen.formats.blender import find_blender


def require_blender():
    """Skip where Blender is absent, unless this is a run that must have it."""
    try:
        return find_blender()
    except SimgenError as error:
        if os.environ.get("SIMGEN_TESTS_NEED_PROGRAMS"):
            raise
        pytest.skip(str(error))


def in_blender(code, folder):
    """Run `code` in an empty scene and in `folder`, and give what it leaves in `result`."""
    program, answer = require_blender(), Path(folder) / "answer.json"
    lines = [
        "import bpy, json, os",
        "here, result = os.getcwd() + '/', None",
        "bpy.ops.wm.read_factory_settings(use_empty=True)",
        code,
        f"open({str(answer)!r}, 'w').write(json.dumps(result))",
    ]
    (script := Path(folder) / "script.py").write_text("\n".join(lines))
    done = subprocess.run(
        [program, "--background", "--factory-startup", "--python-exit-code", "1", "--python", script],
        env={"PATH": f"{program.parent}{os.pathsep}{os.defpath}", "HOME": str(folder)},
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(answer.read_text())
