"""The entry point: `blender --background --python main.py -- JOB.json` runs the job that the file describes."""

import importlib.util
import json
import pkgutil
import sys
import traceback
from pathlib import Path

# The folder may be a read-only part of an installed package.
sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from blender_scripts.messages import RefusedError, send_message  # noqa: E402

OLDEST = (3, 4)


def main() -> None:
    import bpy

    job = json.loads(Path(sys.argv[-1]).read_text(encoding="utf-8"))
    if bpy.app.version < OLDEST:
        send_message(
            "failed", f"Blender {bpy.app.version_string} is too old. Install {OLDEST[0]}.{OLDEST[1]} or later."
        )
    elif importlib.util.find_spec("numpy") is None:
        send_message("failed", "Blender's Python has no NumPy. On Debian or Ubuntu: sudo apt install python3-numpy")
    else:
        try:
            pkgutil.resolve_name(f"blender_scripts.{job['function']}")(**job["arguments"])
        except RefusedError as refusal:
            send_message("refused", str(refusal))
        except Exception as error:
            traceback.print_exc()
            send_message("crashed", f"{type(error).__name__}: {error}".strip().splitlines()[-1])
        else:
            send_message("done")


if __name__ == "__main__":
    main()
