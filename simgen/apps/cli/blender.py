"""The commands that run Blender."""

from pathlib import Path
from typing import Annotated

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.display import print_json, progress_display, results

app = typer.Typer(no_args_is_help=True, help="Render worlds, save them and convert assets with Blender.")

_Pack = Annotated[Path, typer.Argument(help="A pack.")]
_World = Annotated[int, typer.Option(min=0, metavar="N", help="Which of the pack's worlds, counted from 0.")]
_TimeLimit = Annotated[float, typer.Option(metavar="SECONDS", help="Stop Blender after this long.")]


@app.command()
def render(
    pack: _Pack,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .png or .jpg file to write.")],
    world: _World = 0,
    view: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="overview, top, eye, or whole, with no wall cut.", show_default="overview"),
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="X,Y,YAW", help="Where to stand for --view eye.")] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="The width and the height in pixels.")] = "1280x960",
    samples: Annotated[int, typer.Option(min=1, metavar="N", help="Light paths a pixel: more give less noise.")] = 64,
    threads: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Threads to render with.", show_default="one a core")
    ] = None,
    time_limit: _TimeLimit = 3600,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Render a world with Cycles."""
    with progress_display() as progress:
        simgen.render_cycles(
            _load_world(pack, world),
            out,
            view=view or ("eye" if at else "overview"),
            pose=options.parse_pose(at) if at else None,
            size=options.parse_size(size),
            samples=samples,
            threads=threads,
            force=force,
            time_limit=time_limit,
            progress=progress,
        )
    _print_result(out, as_json)


@app.command()
def save(
    pack: _Pack,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .blend file to write.")],
    world: _World = 0,
    time_limit: _TimeLimit = 600,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Save a world as a .blend file, with its materials, light and cameras."""
    with progress_display():
        simgen.save_blend(_load_world(pack, world), out, force=force, time_limit=time_limit)
    _print_result(out, as_json)


@app.command()
def convert(
    file: Annotated[Path, typer.Argument(help="An .fbx or .blend file.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .glb file to write.")],
    time_limit: _TimeLimit = 600,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Convert an FBX or .blend file to GLB, in metres and with its modifiers applied."""
    with progress_display():
        simgen.convert_to_glb(file, out, force=force, time_limit=time_limit)
    _print_result(out, as_json)


def _load_world(pack: Path, number: int) -> "simgen.World":
    from simgen.packs.operations import require_indices

    worlds = simgen.load_pack(pack)
    require_indices(worlds, [number])
    return worlds[number]


def _print_result(out: Path, as_json: bool) -> None:
    if as_json:
        print_json({"file": str(out.absolute())})
    else:
        results.print(f"Wrote {out}")
