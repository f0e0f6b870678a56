"""The commands that import maps, and export worlds and policies."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.display import print_json, progress_display, results
from simgen.apps.cli.worlds import pack_summary
from simgen.core.errors import InputError
from simgen.core.text import join_limited, pluralize
from simgen.world.navigation import IMPORT_SAMPLING


def import_maps(
    files: Annotated[
        list[Path],
        typer.Argument(help="ROS maps, Moving AI maps, SDF worlds, meshes, point clouds, or folders of them."),
    ],
    out: options.Out,
    scenarios: Annotated[
        list[Path] | None,
        typer.Option(metavar="F", help="A .scen file, a folder of them, or an exported episodes.json."),
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="X,Y[,YAW]", help="An episode's start. Alone, it says where to sample them.")
    ] = None,
    goal: Annotated[str | None, typer.Option(metavar="X,Y", help="That episode's goal.")] = None,
    cell_size: Annotated[
        float | None, options.choice("METRES", "The side of a cell.", "1 for Moving AI, 0.05 for meshes and scans")
    ] = None,
    keep_out: Annotated[
        Path | None, typer.Option(metavar="F", help="A ROS mask, or a picture that is dark where to keep out.")
    ] = None,
    unit: Annotated[str | None, options.choice("U", "A mesh's or scan's unit: m, cm, mm, in or ft.", "m")] = None,
    up: Annotated[str | None, options.choice("AXIS", "Its axis that points up.", "the format's")] = None,
    floor: Annotated[float | None, options.choice("METRES", "The height of its floor.", "the lowest wide one")] = None,
    free_unknown: Annotated[
        bool, typer.Option("--free-unknown", help="Take a ROS map's unknown grey for free space.")
    ] = False,
    episodes: options.Episodes = IMPORT_SAMPLING.count,
    seed: options.Seed = 0,
    robot: options.Robot = None,
    skip_refused: Annotated[bool, typer.Option("--skip-refused", help="Go on when a file is refused.")] = False,
    force: options.Force = False,
    resume: options.ResumeWorlds = False,
    as_json: options.Json = False,
) -> None:
    """Turn maps, worlds and scans made elsewhere into a pack."""
    with progress_display() as progress:
        pack = simgen.import_maps(
            files,
            out,
            scenarios=scenarios or (),
            start=options.parse_numbers("--start", start),
            goal=options.parse_numbers("--goal", goal),
            cell_size=cell_size,
            keep_out=keep_out,
            unit=unit,
            up=up,
            floor=floor,
            free_unknown=free_unknown,
            body=options.body_for(robot),
            sampling=replace(IMPORT_SAMPLING, count=episodes),
            seed=seed,
            skip_refused=skip_refused,
            force=force,
            resume=resume,
            progress=progress,
        )
    if as_json:
        print_json(pack_summary(pack))
    else:
        picture = out / pack.preview(0).relative_to(pack.path).with_name("free-space.png")
        results.print(f"Wrote {pluralize(len(pack), 'world')} to {out}. Check the free space in {picture}")


def export(
    source: Annotated[str, typer.Argument(help="A pack, or for onnx a run or pretrained.")],
    out: options.Out,
    kind: Annotated[str, typer.Option("--format", metavar="NAME", help="glb, mjcf, urdf, ros, ply, blend or onnx.")],
    worlds: Annotated[
        list[int] | None, typer.Option("--world", min=0, metavar="N", help="Only this world.", show_default="all")
    ] = None,
    cell_size: Annotated[
        float | None, options.choice("METRES", "A ROS map's cells, or the spacing of points.", "0.02, and 0.04")
    ] = None,
    robot: Annotated[str | None, typer.Option(metavar="R", help="Which pretrained: turtlebot or jackal.")] = None,
    force: options.Force = False,
    resume: options.ResumeWorlds = False,
    as_json: options.Json = False,
) -> None:
    """Write a pack's worlds and episodes, or a policy, for other programs."""
    kind = kind.lower()
    if _is_policy(source, kind):
        _refuse_flags({"--world": bool(worlds), "--cell-size": cell_size is not None, "--resume": resume}, "a pack")
    else:
        _refuse_flags({"--robot": robot is not None}, "pretrained")
    with progress_display() as progress:
        if kind == "onnx":
            files = [simgen.export_policy(source, out, robot=robot, force=force)]
        else:
            files = simgen.export_pack(
                source,
                out,
                kind,
                worlds=worlds or None,
                cell_size=cell_size,
                force=force,
                resume=resume,
                progress=progress,
            )
    if as_json:
        print_json({"format": kind, "files": list(map(str, files))})
    else:
        beside = "a description of its inputs" if kind == "onnx" else "episodes"
        results.print(f"Wrote {join_limited(files, 1)}, with {beside}.")


def _is_policy(source: str, kind: str) -> bool:
    """Whether `source` is a policy. Raises `InputError` if it cannot be exported in the format `kind`."""
    is_pack = Path(source, "manifest.json").is_file()
    is_built_in = source == "builtin:pretrained" or (source == "pretrained" and not is_pack)
    is_policy = is_built_in or Path(source, "run.json").is_file()
    if is_policy and kind != "onnx":
        raise InputError(f"{source} is a policy, which is exported with --format onnx. For worlds, give a pack.")
    if is_pack and not is_policy and kind == "onnx":
        raise InputError(f"{source} is a pack, and onnx is for a policy. Give a run, or another --format.")
    return is_policy


def _refuse_flags(is_given: dict[str, bool], only_for: str) -> None:
    for flag, given in is_given.items():
        if given:
            raise InputError(f"{flag} is only for exporting {only_for}. Leave it out.")
