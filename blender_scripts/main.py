"""The way in: `blender --background --python main.py -- JOB.json` runs the job that the file describes."""

import importlib.util
import json
import sys
import traceback
from pathlib import Path

# The folder may be a read-only part of an installed package.
sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from blender_scripts.messages import RefusedError, tell  # noqa: E402

OLDEST = (3, 4)


def main() -> None:
    import bpy

    job = json.loads(Path(sys.argv[-1]).read_text(encoding="utf-8"))
    if bpy.app.version < OLDEST:
        tell("failed", f"Blender {bpy.app.version_string} is too old. Install {OLDEST[0]}.{OLDEST[1]} or later.")
    elif importlib.util.find_spec("numpy") is None:
        tell("failed", "Blender's Python has no NumPy. On Debian or Ubuntu: sudo apt install python3-numpy")
    else:
        try:
            importlib.import_module(f"blender_scripts.{job['script']}").run(**job["arguments"])
        except RefusedError as refusal:
            tell("refused", str(refusal))
        except Exception as error:
            traceback.print_exc()
            tell("crashed", f"{type(error).__name__}: {error}".strip().splitlines()[-1])
        else:
            tell("done")


if __name__ == "__main__":
    main()
