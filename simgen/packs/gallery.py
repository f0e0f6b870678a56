"""A pack's own page: every world with its request, coder and verdict. It needs no network, and runs no script."""

from html import escape
from pathlib import Path

from simgen.packs.format import FREE_SPACE, PREVIEW, PROGRAM, world_folder
from simgen.packs.pack import Pack, WorldMetadata, read_all_metadata
from simgen.render.pages import fill_page_template
from simgen.world.origin import ImportOrigin

_CODERS = {"import": "none: imported", "program": "none: a scene program"}


def gallery_page(pack: Pack) -> str:
    body, episodes = pack.body, sum(info.episodes for info in pack.info)
    summary = f"{_counted(episodes, 'episode')}, for a body of radius {body.radius:g} m and height {body.height:g} m."
    summary += f" It is incomplete: {pack.missing:,} more were asked for." * bool(pack.missing)
    if partial := sum(bool(info.unmet) for info in pack.info):
        summary += f" Partial, as they lack part of their request: {partial:,} of {len(pack):,}."
    cards = "\n".join(map(_card, read_all_metadata(pack)))
    return fill_page_template(
        Path(__file__).with_suffix(".html"), title=_counted(len(pack), "world"), summary=summary, cards=cards
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _card(label: WorldMetadata) -> str:
    info, report, folder = label.info, label.report, world_folder(Path(), label.info.id).as_posix()
    passed = [name for name, status in report.checks.items() if status == "passed"]
    verdict = f"passed {', '.join(passed)}. {report.critique or 'No critic.'}"
    if report.unmet:
        verdict = f"partial. It {verdict}"
    elif label.request and "request" not in passed:
        verdict = f"not checked against its request. It {verdict}"
    findings = [finding for finding in report.findings if finding.unmet is None]
    lines = {
        "Request": label.request,
        "Map": label.map and f"{label.map.file} ({label.map.format})",
        "Coder": _CODERS.get(label.coder, label.coder),
        "Verdict": verdict,
        "Unmet": "; ".join(report.unmet),
    }
    details = [
        ", ".join(f"{count} {name}" for name, count in (info.rooms | info.objects).items()),
        f"{_counted(info.episodes, 'episode')}{f': {info.difficulty}' * bool(info.difficulty)}",
        *map(str, findings),
    ]
    warnings = _counted(len(findings), "warning")
    file, link = (FREE_SPACE, "Free space") if isinstance(label.origin, ImportOrigin) else (PROGRAM, "Program")
    return (
        f'<figure><a href="{folder}/{PREVIEW}"><img loading="lazy" width="640" height="480" src="{folder}/{PREVIEW}" '
        f'alt="World {info.id}"></a><figcaption><b>{info.id}</b>'
        + "".join(f"<div><i>{name}</i> {escape(text)}</div>" for name, text in lines.items() if text)
        + f"<details><summary>Contents{f', and {warnings}' * bool(findings)}"
        + f"</summary>{''.join(f'<div>{escape(text)}</div>' for text in details)}"
        + f'<a href="{folder}/{file}">{link}</a></details></figcaption></figure>'
    )
