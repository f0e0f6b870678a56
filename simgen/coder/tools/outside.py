"""The workbench of an agent that is not simgen's own."""

import os
from pathlib import Path

from simgen.coder.tools.workbench import ToolContext
from simgen.errors import InputError
from simgen.generation.family import Family
from simgen.generation.harvest import Recipe
from simgen.skills.library import SkillLibrary
from simgen.world.body import Body
from simgen.world.episodes import Sampling

_AUTHOR = "mcp"


def external_context(workspace: Path, body: Body, sampling: Sampling, skills: bool | Path, learn: bool) -> ToolContext:
    """`skills` is a folder, True for the usual one, or False for none."""
    workspace = workspace.expanduser().resolve()
    if not workspace.is_dir():
        raise InputError(f"The workspace {workspace} is not a folder. Make it, or choose another --workspace.")
    if not os.access(workspace, os.W_OK):
        raise InputError(f"The workspace {workspace} cannot be written, so no pack could be. Give another --workspace.")
    if isinstance(skills, Path) and skills.is_file():
        raise InputError(f"--skills takes a folder, and {skills} is a file. Choose another.")
    library = None if skills is False else SkillLibrary(None if skills is True else skills)

    def prepare(program: str, words: str) -> Recipe:
        request = words.strip().encode(errors="replace").decode() or None
        family = Family(program, "The program", request, _AUTHOR, skills=() if library is None else library.code())
        return Recipe(family, body=body, sampling=sampling)

    return ToolContext(prepare, _AUTHOR, library, learn, workspace=workspace)
