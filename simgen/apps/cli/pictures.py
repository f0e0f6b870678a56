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

_Replace = Annotated[bool, typer.Option("--force", help="Replace the file --out if it exists.")]


class ViewChoice(StrEnum):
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

    view = view or (ViewChoice.EYE if at else ViewChoice.SHEET if count else None)
    _refuse_strays(view, {"--at": at, "--count": count, "--size": size, "--hour": hour})
    if hour is not None and not 0 <= hour <= 24:
        raise InputError(f"--hour must be from 0 to 24, not {hour:g}.")
    pixels = _size(size or ("640x480" if view is ViewChoice.ALL else "1280x960"))
    if out is not None:
        check_picture_file(out, force)
    source, parameters, failed = pack_or_family(target), options.parse_settings(settings), False
    if isinstance(source, simgen.Pack) and (seed or parameters):
        raise InputError("--seed and --set apply to a scene program. Choose one of a pack's worlds with --world.")
    if isinstance(source, simgen.Family) and world is not None:
        raise InputError("--world applies to a pack. Choose one of a program's worlds with --seed.")
    with progress_display() as progress:
        if view is not ViewChoice.SHEET:
            shown = _world(source, world or 0, seed, parameters)
            shown = shown if hour is None else replace(shown, ambience=replace(shown.ambience, hour=hour))
            failed = bool(shown.report.errors)
            view = view or (ViewChoice.FINDINGS if failed else ViewChoice.OVERVIEW)
        out = out or Path(f"{source.name if isinstance(source, simgen.Family) else source.source.stem}-{view}.png")
        check_picture_file(out, force)
        if view is not ViewChoice.SHEET:
            picture = _picture(shown, view, pixels, at)
        elif isinstance(source, simgen.Pack):
            picture = source.render_sheet(count or 12, first=world or 0)
        else:
            from simgen.generation.gallery import render_seeds

            picture = render_seeds(source, count or 12, seed=seed, parameters=parameters, progress=progress)
    save_picture(picture, out)
    results.print(f"Wrote {out}")
    raise typer.Exit(int(failed))


@app.command()
def gallery(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .jpg, .webp or .png file.")],
    seed: options.Seed = 0,
    size: Annotated[str, typer.Option(metavar="WxH", help="Of each picture, in pixels.")] = "400x300",
    force: _Replace = False,
) -> None:
    """Draw every built-in family on one sheet."""
    from simgen.generation.gallery import render_gallery
    from simgen.render.images import check_picture_file, save_picture

    check_picture_file(out, force)
    with progress_display() as progress:
        save_picture(render_gallery(*_size(size), seed=seed, progress=progress), out)
    results.print(f"Wrote {out}")


def _refuse_strays(view: ViewChoice | None, given: dict[str, object]) -> None:
    single = view is not ViewChoice.SHEET
    suits = {"--at": view is ViewChoice.EYE, "--count": not single, "--size": single, "--hour": single}
    for flag, value in given.items():
        if value is not None and not suits[flag]:
            raise InputError(f"{flag} does not apply to --view {view}. Leave out one of the two.")


def _size(text: str) -> tuple[int, int]:
    from simgen.render.pictures import samples_per_pixel

    samples_per_pixel(*(size := options.parse_size(text)))
    return size


def _world(source: "simgen.Pack | simgen.Family", index: int, seed: int, parameters: dict[str, str]) -> "simgen.World":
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


def _picture(world: "simgen.World", view: ViewChoice, size: tuple[int, int], at: str | None) -> "Image.Image":
    from simgen.render import pictures as views

    if at is not None:
        return views.render_eye_level(world, *size, pose=options.parse_pose(at))
    match view:
        case ViewChoice.TOP:
            return views.render_top(world, *size)
        case ViewChoice.EYE:
            return views.render_eye_level(world, *size)
        case ViewChoice.FINDINGS:
            return views.render_findings(world, *size)
        case ViewChoice.ALL:
            return views.render_tour(world, *size)
    return views.render_preview(world, *size)
