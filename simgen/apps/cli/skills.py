"""The commands for the skill library."""

from pathlib import Path
from typing import Annotated, Any

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.display import messages, print_json, progress_display, results
from simgen.core.errors import printable

app = typer.Typer(help="List, show, add and remove the coder's skills.")

_Name = Annotated[str, typer.Argument(help="A skill's name.")]
_Folder = Annotated[
    Path | None,
    typer.Option("--skills", metavar="FOLDER", help="The folder of learned skills.", show_default=".simgen/skills"),
]


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, folder: _Folder = None, as_json: options.Json = False) -> None:
    if context.invoked_subcommand is None:
        list_all("", folder, as_json)
    else:
        # Options may come before the subcommand as well as after it.
        context.default_map = {context.invoked_subcommand: {"folder": folder, "as_json": as_json}}


@app.command("list")
def list_all(
    request: Annotated[str, typer.Argument(help="Show only those that a coder would get for this request.")] = "",
    folder: _Folder = None,
    as_json: options.Json = False,
) -> None:
    """List the skills, with the rounds that were valid when each was shown and when it was withheld."""
    from simgen.skills.library import describe_skill

    with progress_display():
        library = simgen.load_skills(folder)
        found = library.search(request) if request else list(library)
        scores = library.scores()
    if as_json:
        listed = [describe_skill(library, skill, scores[skill.name]) for skill in found]
        print_json({"ok": True, "folder": str(library.folder), "skills": listed})
        return
    if not found:
        messages.print("No skill is relevant to that.")
        return
    rows = [["Name", "Version", "Source", "Shown", "Withheld", "Description"]]
    for skill in found:
        score = scores[skill.name]
        tallies = (str(tally) if tally.rounds else "-" for tally in (score.shown, score.withheld))
        about = f"(retired) {skill.description}" if score.retired else skill.description
        rows.append([skill.name, str(skill.version), library.source(skill.name), *tallies, about])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        results.print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    messages.print(f"Learned skills are in {library.folder}.")


@app.command()
def show(
    name: _Name,
    version: Annotated[int | None, typer.Option(min=1, metavar="N", help="An earlier version.")] = None,
    folder: _Folder = None,
    as_json: options.Json = False,
) -> None:
    """Print a skill's file. Its versions and its score go to standard error."""
    from simgen.skills.library import describe_skill

    with progress_display():
        library = simgen.load_skills(folder)
        skill = library.get(name, version)
        score = library.scores()[name]
    if as_json:
        print_json({"ok": True, **describe_skill(library, skill, score)})
        return
    results.file.write(skill.markdown)
    summary = (
        f"Versions: {', '.join(map(str, library.versions(name)))}. "
        f"Valid rounds: {score.shown} shown, {score.called} called, {score.withheld} withheld."
    )
    if score.retired:
        summary += f" Retired. {printable(score.retired)}"
    messages.print(summary)


@app.command()
def add(
    file: Annotated[Path, typer.Argument(help="A skill's Markdown file.")],
    folder: _Folder = None,
    as_json: options.Json = False,
) -> None:
    """Test a skill on several seeds, and save it with the learned ones."""
    from simgen.skills.library import describe_skill

    with progress_display():
        library = simgen.load_skills(folder)
        skill = simgen.add_skill(file, library)
    summary = f"The library has it as {skill.name}, version {skill.version}."
    _report(as_json, summary, describe_skill(library, skill, library.scores()[skill.name]))


@app.command()
def remove(name: _Name, folder: _Folder = None, as_json: options.Json = False) -> None:
    """Delete a learned skill, or retire any other. Packs that used it keep their copy."""
    with progress_display():
        library = simgen.load_skills(folder)
        deleted = library.source(name) == "learned"
        library.remove(name)
    retired = f"Retired {name}, and left its file. `simgen skills restore {name}` brings it back."
    _report(as_json, f"Deleted {name}." if deleted else retired, {"name": name, "deleted": deleted})


@app.command()
def restore(name: _Name, folder: _Folder = None, as_json: options.Json = False) -> None:
    """Put a retired skill back in use, with a fresh score."""
    with progress_display():
        simgen.load_skills(folder).restore(name)
    _report(as_json, f"{name} is in use, with a fresh score.", {"name": name})


def _report(as_json: bool, summary: str, data: dict[str, Any]) -> None:
    if as_json:
        print_json({"ok": True, **data})
    else:
        results.print(summary)
