"""A pack's HTML gallery: every world with its request, coder and verdict. It needs no network, and runs no script."""

from html import escape
from pathlib import Path

from simgen.core.text import pluralize
from simgen.packs.format import FREE_SPACE, PREVIEW, PROGRAM, world_folder
from simgen.packs.pack import Pack, WorldMetadata, read_all_metadata
from simgen.render.pages import fill_page_template
from simgen.world.origin import ImportOrigin

_NO_CODER = {"import": "none: imported", "program": "none: a scene program"}


def gallery_page(pack: Pack) -> str:
    """Return the HTML of a pack's `index.html`."""
    episodes = pluralize(sum(info.episodes for info in pack.info), "episode")
    summary = f"{episodes}, for a body of radius {pack.body.radius:g} m and height {pack.body.height:g} m."
    if pack.missing:
        summary += f" It is incomplete: {pack.missing:,} more were asked for."
    if partial := sum(bool(info.unmet) for info in pack.info):
        summary += f" Partial, as they lack part of their request: {partial:,} of {len(pack):,}."
    cards = "\n".join(map(_card, read_all_metadata(pack)))
    template = Path(__file__).with_suffix(".html")
    return fill_page_template(template, title=pluralize(len(pack), "world"), summary=summary, cards=cards)


def _card(world: WorldMetadata) -> str:
    folder = world_folder(Path(), world.info.id).as_posix()
    facts = {
        "Request": world.request,
        "Map": f"{world.map.file} ({world.map.format})" if world.map else None,
        "Coder": _NO_CODER.get(world.coder, world.coder),
        "Verdict": _verdict(world),
        "Unmet": "; ".join(world.report.unmet),
    }
    rows = "".join(f"<div><i>{name}</i> {escape(text)}</div>" for name, text in facts.items() if text)
    return (
        f'<figure><a href="{folder}/{PREVIEW}"><img loading="lazy" width="640" height="480" src="{folder}/{PREVIEW}" '
        f'alt="World {world.info.id}"></a><figcaption><b>{world.info.id}</b>{rows}{_details(world, folder)}'
        "</figcaption></figure>"
    )


def _verdict(world: WorldMetadata) -> str:
    report = world.report
    passed = [name for name, status in report.checks.items() if status == "passed"]
    verdict = f"passed {', '.join(passed)}. {report.critique or 'No critic.'}"
    if report.unmet:
        return f"partial. It {verdict}"
    if world.request and "request" not in passed:
        return f"not checked against its request. It {verdict}"
    return verdict


def _details(world: WorldMetadata, folder: str) -> str:
    """Return the collapsible part of a card: the world's contents, its warnings, and a link to its source."""
    info = world.info
    contents = ", ".join(f"{count} {name}" for name, count in (info.rooms | info.objects).items())
    episodes = pluralize(info.episodes, "episode")
    if info.difficulty:
        episodes += f": {info.difficulty}"
    warnings = [str(finding) for finding in world.report.findings if finding.unmet is None]
    title = f"Contents, and {pluralize(len(warnings), 'warning')}" if warnings else "Contents"
    rows = "".join(f"<div>{escape(text)}</div>" for text in (contents, episodes, *warnings))
    if isinstance(world.origin, ImportOrigin):
        link = f'<a href="{folder}/{FREE_SPACE}">Free space</a>'
    else:
        link = f'<a href="{folder}/{PROGRAM}">Program</a>'
    return f"<details><summary>{title}</summary>{rows}{link}</details>"
