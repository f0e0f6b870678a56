"""Converting FBX and .blend files to GLB, in Blender."""

import os
from pathlib import Path

from simgen.errors import CrashError, InputError
from simgen.formats.blender_output import staged_output
from simgen.formats.blender_process import RefusedError, run_script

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
