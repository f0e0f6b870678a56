"""The commands for pictures."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.display import messages, progress_display, results
from simgen.core.errors import InputError

if TYPE_CHECKING:
    from PIL import Image

app = typer.Typer(no_args_is_help=True)

_FINDINGS_PRINTED = 12
_SHEET_COUNT = 12

_Replace = Annotated[bool, typer.Option("--force", help="Replace the file --out if it exists.")]


class ViewChoice(StrEnum):
    """A value of --view."""

    OVERVIEW = "overview"
    TOP = "top"
    EYE = "eye"
    FINDINGS = "findings"
    ALL = "all"
    SHEET = "sheet"


@app.command()
def preview(
    target: Annotated[str, typer.Argument(help="A scene program, a family's name or a pack.")],
    view: Annotated[
        ViewChoice | None,
        typer.Option(
            help="all is the overview, the top view and four at eye level. sheet is many worlds.",
            show_default="overview, or findings for a world that fails",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .png, .jpg or .webp file.", show_default="NAME-VIEW.png")
    ] = None,
    world: Annotated[int | None, typer.Option(min=0, metavar="N", help="Which of a pack's worlds, from 0.")] = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="In pixels.", show_default="1280x960, or 640x480 each for all")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="X,Y,YAW", help="Where to stand for --view eye.")] = None,
    hour: Annotated[float | None, typer.Option(metavar="H", help="Show it at another hour, 0 to 24.")] = None,
    count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many worlds for --view sheet.", show_default="12")
    ] = None,
    force: _Replace = False,
) -> None:
    """Draw a world, even one that fails its checks."""
    from simgen.generation.verification import pack_or_family
    from simgen.render.images import check_picture_file, save_picture

    if view is None and at:
        view = ViewChoice.EYE
    elif view is None and count:
        view = ViewChoice.SHEET
    _check_flags_apply(view, {"--at": at, "--count": count, "--size": size, "--hour": hour})
    if hour is not None and not 0 <= hour <= 24:
        raise InputError(f"--hour must be from 0 to 24, not {hour:g}.")
    pixels = _parse_size(size or ("640x480" if view is ViewChoice.ALL else "1280x960"))
    if out is not None:
        check_picture_file(out, force)
    source = pack_or_family(target)
    parameters = options.parse_settings(settings)
    if isinstance(source, simgen.Pack) and (seed or parameters):
        raise InputError("--seed and --set apply to a scene program. Choose one of a pack's worlds with --world.")
    if isinstance(source, simgen.Family) and world is not None:
        raise InputError("--world applies to a pack. Choose one of a program's worlds with --seed.")
    name = source.name if isinstance(source, simgen.Family) else source.source.stem

    failed = False
    with progress_display() as progress:
        if view is not ViewChoice.SHEET:
            shown = _load_world(source, world or 0, seed, parameters)
            if hour is not None:
                shown = replace(shown, ambience=replace(shown.ambience, hour=hour))
            failed = bool(shown.report.errors)
        if view is None:
            view = ViewChoice.FINDINGS if failed else ViewChoice.OVERVIEW
        out = out or Path(f"{name}-{view}.png")
        check_picture_file(out, force)
        if view is not ViewChoice.SHEET:
            picture = _draw_world(shown, view, pixels, at)
        elif isinstance(source, simgen.Pack):
            picture = source.render_sheet(count or _SHEET_COUNT, first=world or 0)
        else:
            picture = simgen.render_seeds(
                source, count or _SHEET_COUNT, seed=seed, parameters=parameters, progress=progress
            )
    save_picture(picture, out)
    results.print(f"Wrote {out}")
    raise typer.Exit(1 if failed else 0)


@app.command()
def gallery(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .jpg, .webp or .png file.")],
    seed: options.Seed = 0,
    size: Annotated[str, typer.Option(metavar="WxH", help="Of each picture, in pixels.")] = "400x300",
    force: _Replace = False,
) -> None:
    """Draw every built-in family on one sheet."""
    from simgen.render.images import check_picture_file, save_picture

    check_picture_file(out, force)
    with progress_display() as progress:
        save_picture(simgen.render_gallery(*_parse_size(size), seed=seed, progress=progress), out)
    results.print(f"Wrote {out}")


def _check_flags_apply(view: ViewChoice | None, given: dict[str, object]) -> None:
    is_sheet = view is ViewChoice.SHEET
    applies = {"--at": view is ViewChoice.EYE, "--count": is_sheet, "--size": not is_sheet, "--hour": not is_sheet}
    for flag, value in given.items():
        if value is not None and not applies[flag]:
            raise InputError(f"{flag} does not apply to --view {view}. Leave out one of the two.")


def _parse_size(text: str) -> tuple[int, int]:
    from simgen.render.pictures import samples_per_pixel

    size = options.parse_size(text)
    # This refuses a size that cannot be drawn, before any world is built.
    samples_per_pixel(*size)
    return size


def _load_world(
    source: "simgen.Pack | simgen.Family", index: int, seed: int, parameters: dict[str, str]
) -> "simgen.World":
    """Read a pack's world, or build a family's and print its findings."""
    from simgen.packs.operations import require_indices

    if isinstance(source, simgen.Pack):
        require_indices(source, [index])
        return source[index]
    trial = source.attempt(seed, parameters)
    if trial.world is None:
        raise simgen.RejectedError(f"{source.name} builds no world to draw.", source.program, trial.report)
    findings = sorted(trial.report.findings, key=lambda finding: finding.severity != "error")
    for number, finding in enumerate(findings[:_FINDINGS_PRINTED], 1):
        messages.print(f"{number}. {finding}")
    if len(findings) > _FINDINGS_PRINTED:
        messages.print(f"and {len(findings) - _FINDINGS_PRINTED} more, which `simgen verify` lists")
    return trial.world


def _draw_world(world: "simgen.World", view: ViewChoice, size: tuple[int, int], at: str | None) -> "Image.Image":
    if at is not None:
        return simgen.render_eye_level(world, *size, pose=options.parse_pose(at))
    match view:
        case ViewChoice.TOP:
            return simgen.render_top(world, *size)
        case ViewChoice.EYE:
            return simgen.render_eye_level(world, *size)
        case ViewChoice.FINDINGS:
            return simgen.render_findings(world, *size)
        case ViewChoice.ALL:
            return simgen.render_tour(world, *size)
    return simgen.render_preview(world, *size)
