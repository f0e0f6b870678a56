"""A world's findings, numbered on its top view, with a legend beneath."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from simgen.render.images import BACKGROUND_COLOUR, FAINT_INK, INK, load_font, wrapped
from simgen.render.preview.pipeline import render_view
from simgen.render.preview.projection import PreviewCamera, project
from simgen.render.preview.views import top_view
from simgen.world.assets import Vec2
from simgen.world.findings import Finding
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import World

COLOURS = {"error": "#dc2626", "warning": "#d97706"}

_LISTED, _MARKED = 12, 99
# Pillow does not smooth what it draws, so marks are drawn larger and shrunk.
_ZOOM = 2


def draw_findings(world: World, findings: Sequence[Finding], width: int, height: int, samples: int) -> Image.Image:
    """The map takes `width` by `height`, and the legend adds rows below it. Errors come before warnings."""
    findings = sorted(findings, key=lambda finding: finding.severity != "error")
    shot = top_view(replace(world, ambience=replace(world.ambience, hour=13.5, fog=0.0)), width, height)
    # What a finding names must show, even if the cut took it away.
    missing = {name for finding in findings for name in finding.objects} - {item.id for item in shot.objects}
    shot = replace(shot, objects=(*shot.objects, *(item for item in world.objects if item.id in missing)))
    size = max(11, round(width / 64))
    plan = Image.blend(
        render_view(shot, samples), Image.new("RGB", (width, height), BACKGROUND_COLOUR), 0.15 if findings else 0
    )
    marks = _marks(world, findings[:_MARKED], shot.camera, size)
    plan.paste(marks, mask=marks)
    legend = _legend(findings, width, size)
    page = Image.new("RGB", (width, height + legend.height))
    page.paste(plan)
    page.paste(legend, (0, height))
    return page


def _marks(world: World, findings: Sequence[Finding], camera: PreviewCamera, size: int) -> Image.Image:
    layer = Image.new("RGBA", (camera.width * _ZOOM, camera.height * _ZOOM))
    pen, radius = ImageDraw.Draw(layer), 0.85 * size * _ZOOM
    outlines = {item.id: bounding_rectangle(item) for item in world.objects}
    others = {room.id: np.array(room.outline) for room in world.rooms}
    others |= {region.id: np.array(region.outline) for region in world.regions}
    others |= {door.id: np.array([door.centre]) for door in world.doors}

    def pixel(place: Sequence[float]) -> Vec2:
        x, y, _ = project(camera, (float(place[0]), float(place[1]), 0.0))
        return min(max(x, 0), camera.width) * _ZOOM, min(max(y, 0), camera.height) * _ZOOM

    targets, edges = {}, []
    for number, finding in reversed(list(enumerate(findings, 1))):
        colour = COLOURS[finding.severity]
        shapes = [outlines[name] for name in finding.objects if name in outlines]
        for shape in shapes:
            edges.append(([pixel(corner) for corner in shape], colour))
            pen.polygon(edges[-1][0], colour + "38")
        shapes = shapes or [others[name] for name in finding.objects if name in others]
        if finding.at is not None:
            targets[number] = pixel(finding.at)
        elif shapes:
            # Of a chair and a long wall, the chair says where to look.
            targets[number] = pixel(min(shapes, key=lambda shape: np.ptp(shape, axis=0).max()).mean(axis=0))
    # After every fill, which would rub out the outline of an object that it overlaps.
    for corners, colour in edges:
        pen.polygon(corners, None, colour, 2 * _ZOOM)
    badges: list[Vec2] = []
    for number, target in sorted(targets.items()):
        colour = COLOURS[findings[number - 1].severity]
        badges.append(_beside(target, [*badges, *targets.values()], radius, layer.size))
        pen.line([target, badges[-1]], colour, 2 * _ZOOM)
        pen.circle(target, 0.4 * radius, colour, "white", _ZOOM)
    for number, at in zip(sorted(targets), badges, strict=True):
        _badge(pen, at, number, COLOURS[findings[number - 1].severity], size * _ZOOM)
    _scale_bar(pen, camera, size * _ZOOM)
    return layer.reduce(_ZOOM)


def _beside(target: Vec2, taken: Sequence[Vec2], radius: float, size: tuple[int, int]) -> Vec2:
    """The nearest place for a badge that is in the picture and covers no other mark."""
    for step in range(96):
        angle, distance = -math.pi / 4 + step * math.pi / 4, radius * (2.6 + step // 8 * 1.2)
        x, y = target[0] + distance * math.cos(angle), target[1] + distance * math.sin(angle)
        inside = radius <= x <= size[0] - radius and radius <= y <= size[1] - radius
        if inside and all(math.dist((x, y), other) > 2.1 * radius for other in taken):
            return x, y
    return target


def _badge(pen: ImageDraw.ImageDraw, at: Vec2, number: int, colour: str, size: int) -> None:
    pen.circle(at, 0.85 * size, colour, "white", max(1, size // 10))
    pen.text(at, str(number), "white", load_font(round(0.9 * size), bold=True), "mm")


def _scale_bar(pen: ImageDraw.ImageDraw, camera: PreviewCamera, size: int) -> None:
    most = camera.width / camera.focal / 6
    power = 10.0 ** math.floor(math.log10(most))
    metres = max(step * power for step in (1, 2, 5) if step * power <= most * 1.001)
    label, end, y = f"{metres:g} m", size + metres * camera.focal * _ZOOM, camera.height * _ZOOM - size
    right = end + size + load_font(size).getlength(label)
    pen.rounded_rectangle((size / 2, y - 0.75 * size, right, y + 0.75 * size), size / 3, BACKGROUND_COLOUR + "d8")
    pen.line([(size, y), (end, y)], INK, 2 * _ZOOM)
    pen.text((end + size / 2, y), label, INK, load_font(size), "lm")


def _legend(findings: Sequence[Finding], width: int, size: int) -> Image.Image:
    entries = [wrapped(str(finding), size, width - 4 * size, 4) for finding in findings[:_LISTED]]
    more = len(findings) - _LISTED
    note = f"and {more} more" if more > 0 else "" if findings else "No findings."
    leading, gap = round(1.35 * size), round(0.6 * size)
    height = sum(len(lines) * leading + gap for lines in entries) + leading * bool(note) + 2 * size
    legend = Image.new("RGB", (width * _ZOOM, height * _ZOOM), BACKGROUND_COLOUR)
    pen, y = ImageDraw.Draw(legend), size + leading // 2
    for number, (finding, lines) in enumerate(zip(findings, entries, strict=False), 1):
        _badge(pen, (1.6 * size * _ZOOM, y * _ZOOM), number, COLOURS[finding.severity], size * _ZOOM)
        for line in lines:
            pen.text((3 * size * _ZOOM, y * _ZOOM), line, INK, load_font(size * _ZOOM), "lm")
            y += leading
        y += gap
    pen.text((size * _ZOOM, y * _ZOOM), note, FAINT_INK, load_font(size * _ZOOM), "lm")
    return legend.reduce(_ZOOM)
