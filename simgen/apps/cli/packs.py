"""The commands that make packs out of packs."""

from pathlib import Path
from typing import Annotated

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.display import print_json, progress_display, results
from simgen.apps.cli.worlds import pack_summary
from simgen.core.text import pluralize

app = typer.Typer(no_args_is_help=True, help="Merge, filter, split and share packs.")

_Pack = Annotated[Path, typer.Argument(help="A pack: a folder or a zip file.")]
_Out = Annotated[Path, typer.Option(metavar="PACK", help="The folder to write, or a file that ends in .zip.")]


@app.command()
def merge(
    packs: Annotated[list[Path], typer.Argument(help="Packs for the same body.")],
    out: _Out,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Join packs. A world that comes again with the same episodes is left out."""
    opened = [simgen.load_pack(pack) for pack in packs]
    with progress_display() as progress:
        merged = simgen.merge_packs(opened, out, force=force, progress=progress)
    _announce(merged, out, sum(map(len, opened)), as_json)


@app.command("filter")
def filter_worlds(
    pack: _Pack,
    out: _Out,
    where: Annotated[
        list[str],
        typer.Option(metavar="CONDITION", help="Such as 'detour_ratio>1.2', 'objects.chair>=4' or 'request~kitchen'."),
    ],
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Keep the worlds that meet every condition."""
    from simgen.packs.conditions import matching_indices
    from simgen.packs.pack import without_damaged

    source = simgen.load_pack(pack)
    with progress_display() as progress:
        intact = without_damaged(source)
        kept = simgen.filter_pack(intact, out, matching_indices(intact, where), force=force, progress=progress)
    _announce(kept, out, len(source), as_json)


@app.command()
def split(
    pack: _Pack,
    out: options.Out,
    shares: Annotated[str, typer.Option(metavar="A,B,C", help="For train, validation and test.")] = "80,10,10",
    by: Annotated[str, typer.Option(metavar="WHAT", help="What no two sets share: world, request or map.")] = "world",
    seed: options.Seed = 0,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Split a pack into sets for training, validation and testing."""
    with progress_display() as progress:
        sizes = options.parse_numbers("--shares", shares) or ()
        parts = simgen.split_pack(pack, out, sizes, by=by, seed=seed, force=force, progress=progress)
    if as_json:
        print_json({name: pack_summary(part) for name, part in parts.items()})
        return
    total = sum(map(len, parts.values()))
    for name, part in parts.items():
        _announce(part, out / name, total, as_json=False)


@app.command()
def strip(pack: _Pack, out: _Out, force: options.Force = False, as_json: options.Json = False) -> None:
    """Write a copy to share, with no transcripts or input pictures."""
    source = simgen.load_pack(pack)
    with progress_display() as progress:
        stripped = simgen.strip_pack(source, out, force=force, progress=progress)
    _announce(stripped, out, len(source), as_json)


def _announce(pack: "simgen.Pack", out: Path, total: int, as_json: bool) -> None:
    if as_json:
        print_json(pack_summary(pack))
    else:
        results.print(f"Wrote {len(pack):,} of {pluralize(total, 'world')} to {out}")
