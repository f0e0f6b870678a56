"""The commands for assets."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simgen.apps.cli import options
from simgen.apps.cli.display import messages, print_json, progress_display, results, with_flags
from simgen.core.files.library import roots

if TYPE_CHECKING:
    from simgen.formats.asset_import.importer import AddedAsset, AddedAssets

app = typer.Typer(no_args_is_help=True, help="List the assets that scenes can place, and add your own meshes.")


@app.command()
def add(
    mesh: Annotated[Path, typer.Argument(help="A GLB, glTF, OBJ, STL, PLY, DAE, FBX or .blend file, or a folder.")],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Its name in place(). For a folder, a prefix to the files' names."),
    ] = None,
    height: Annotated[
        float | None, options.choice("METRES", "Its real height. The other sides keep their proportions.")
    ] = None,
    unit: Annotated[str | None, options.choice("U", "The file's unit: m, mm, cm, in or ft.", "m")] = None,
    scale: Annotated[float | None, options.choice("FACTOR", "Metres for each unit of the file.")] = None,
    up: Annotated[
        str | None, options.choice("AXIS", "The file's up: x, y, z, -x, -y or -z.", "y; z for STL and PLY")
    ] = None,
    front: Annotated[
        str | None, options.choice("AXIS", "The file's axis that it faces.", "z if y is up, else -y")
    ] = None,
    mass: Annotated[float | None, options.choice("KG", "Its mass.", "from its volume")] = None,
    library: Annotated[Path, options.choice("DIR", "It goes into DIR/assets/meshes.", "the current folder")] = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace an added asset of the same name.")] = False,
    as_json: options.Json = False,
) -> None:
    """Make a mesh, or each mesh in a folder, into an asset that scenes can place."""
    from simgen.formats.asset_import.importer import AddedAssets, add_asset, add_assets

    settings: dict[str, Any] = {"height": height, "unit": unit, "scale": scale, "up": up, "front": front, "mass": mass}
    with progress_display() as progress:
        settings |= {"library": library, "force": force, "progress": progress}
        if mesh.is_dir():
            result = add_assets(mesh, name, **settings)
        else:
            result = AddedAssets((add_asset(mesh, name, **settings),), refused={})
    for cause in result.refused.values():
        messages.print(f"Refused: {cause}", style="red")
    if not as_json:
        _print_added(result)
    elif mesh.is_dir():
        refused = [{"file": str(path), "error": with_flags(cause)} for path, cause in result.refused.items()]
        print_json({"ok": not refused, "assets": [_as_json(each) for each in result.assets], "refused": refused})
    else:
        print_json({"ok": True, **_as_json(result.assets[0])})
    if result.assets and library.resolve() not in roots():
        messages.print(f"To use this library, work in {library}, or set SIMGEN_PATH={library.resolve()}")
    if result.refused:
        raise typer.Exit(1)


@app.command("list")
def list_all(
    word: Annotated[str, typer.Argument(help="Show only the assets with this in a name or a synonym.")] = "",
    mine: Annotated[bool, typer.Option("--mine", help="Leave out the built-in assets.")] = False,
    library: Annotated[Path | None, options.choice("DIR", "A library to look in as well.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the built-in assets and your own, with their usual depth, width and height."""
    from simgen.scene.assets.catalogue import list_assets, normalize_name

    found = [each for each in list_assets(library) if normalize_name(word) in " ".join((each.name, *each.synonyms))]
    if mine:
        found = [each for each in found if each.origin != "built-in"]
    if as_json:
        print_json({"assets": [asdict(each) for each in found]})
    elif not found:
        messages.print("There are no such assets. `simgen assets add MESH` makes one from a mesh file.")
    else:
        width = max(len(each.name) for each in found)
        for each in found:
            size = " x ".join(f"{side:5.2f}" for side in each.size)
            results.print(f"{each.name:{width}}  {size} m  {each.origin:8}  {', '.join(each.synonyms)}".rstrip())


def _print_added(result: "AddedAssets") -> None:
    for added in result.assets:
        depth, width, height = (f"{side:.3g}" for side in added.size)
        triangles = " / ".join(f"{count:,}" for count in added.triangles)
        results.print(
            f"{added.name}: {depth} m deep, {width} wide, {height} high; {added.mass:g} kg; up {added.up}, "
            f"front {added.front}; hulls {added.hulls}; triangles {triangles}"
        )
    if result.assets:
        total = len(result.assets) + len(result.refused)
        results.print(f'Added {len(result.assets)} of {total}. In scene code: place("{result.assets[0].name}")')


def _as_json(added: "AddedAsset") -> dict[str, object]:
    warnings = [with_flags(warning) for warning in added.warnings]
    return {**asdict(added), "source": str(added.source), "folder": str(added.folder), "warnings": warnings}
