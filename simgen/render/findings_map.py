"""A world's findings, numbered on its top view, with a legend beneath."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from simgen.render.images import BACKGROUND_COLOUR, NOTE_COLOUR, TEXT_COLOUR, load_font, wrap_text
from simgen.render.preview.pipeline import render_view
from simgen.render.preview.projection import PreviewCamera, project
from simgen.render.preview.views import top_view
from simgen.world.assets import Vec2
from simgen.world.findings import Finding
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import World

_COLOURS = {"error": "#dc2626", "warning": "#d97706"}
_MAX_LISTED, _MAX_MARKED = 12, 99
# Pillow does not anti-alias, so marks are drawn this many times larger and then reduced.
_ZOOM = 2


def draw_findings(world: World, findings: Sequence[Finding], width: int, height: int, samples: int) -> Image.Image:
    """Draw a map of `width` by `height` pixels and the legend below it. Errors come before warnings."""
    findings = sorted(findings, key=lambda finding: finding.severity != "error")
    view = top_view(replace(world, ambience=replace(world.ambience, hour=13.5, fog=0.0)), width, height)
    # An object that a finding names must show, even if the cutaway removed it.
    missing = {name for finding in findings for name in finding.objects} - {item.id for item in view.objects}
    view = replace(view, objects=(*view.objects, *(item for item in world.objects if item.id in missing)))
    plan = render_view(view, samples)
    if findings:
        plan = Image.blend(plan, Image.new("RGB", plan.size, BACKGROUND_COLOUR), 0.15)
    font_size = max(11, round(width / 64))
    marks = _draw_marks(world, findings[:_MAX_MARKED], view.camera, font_size)
    plan.paste(marks, mask=marks)
    legend = _draw_legend(findings, width, font_size)
    page = Image.new("RGB", (width, height + legend.height))
    page.paste(plan)
    page.paste(legend, (0, height))
    return page


def _draw_marks(world: World, findings: Sequence[Finding], camera: PreviewCamera, font_size: int) -> Image.Image:
    """A transparent layer with the findings' objects outlined, a numbered badge for each, and a scale bar."""
    layer = Image.new("RGBA", (camera.width * _ZOOM, camera.height * _ZOOM))
    draw = ImageDraw.Draw(layer)
    radius = 0.85 * font_size * _ZOOM
    objects = {item.id: bounding_rectangle(item) for item in world.objects}
    places = {room.id: np.array(room.outline) for room in world.rooms}
    places |= {region.id: np.array(region.outline) for region in world.regions}
    places |= {door.id: np.array([door.centre]) for door in world.doors}

    def to_pixel(point: Sequence[float]) -> Vec2:
        x, y, _ = project(camera, (float(point[0]), float(point[1]), 0.0))
        return min(max(x, 0), camera.width) * _ZOOM, min(max(y, 0), camera.height) * _ZOOM

    targets = {}
    outlines = []
    for number, finding in reversed(list(enumerate(findings, 1))):
        colour = _COLOURS[finding.severity]
        shapes = [objects[name] for name in finding.objects if name in objects]
        for shape in shapes:
            corners = [to_pixel(corner) for corner in shape]
            draw.polygon(corners, fill=colour + "38")
            outlines.append((corners, colour))
        shapes = shapes or [places[name] for name in finding.objects if name in places]
        if finding.at is not None:
            targets[number] = to_pixel(finding.at)
        elif shapes:
            # The smallest object locates the finding best, such as a chair and not the long wall that it hits.
            smallest = min(shapes, key=lambda shape: np.ptp(shape, axis=0).max())
            targets[number] = to_pixel(smallest.mean(axis=0))
    # The outlines come last, as a fill would erase the outline of an overlapping object.
    for corners, colour in outlines:
        draw.polygon(corners, outline=colour, width=2 * _ZOOM)
    badges: dict[int, Vec2] = {}
    for number, target in sorted(targets.items()):
        colour = _COLOURS[findings[number - 1].severity]
        badges[number] = _badge_position(target, [*badges.values(), *targets.values()], radius, layer.size)
        draw.line([target, badges[number]], colour, 2 * _ZOOM)
        draw.circle(target, 0.4 * radius, colour, "white", _ZOOM)
    for number, at in badges.items():
        _draw_badge(draw, at, number, _COLOURS[findings[number - 1].severity], font_size * _ZOOM)
    _draw_scale_bar(draw, camera, font_size * _ZOOM)
    return layer.reduce(_ZOOM)


def _badge_position(target: Vec2, taken: Sequence[Vec2], radius: float, size: tuple[int, int]) -> Vec2:
    """The nearest place for a badge that is in the picture and covers no other mark."""
    for step in range(96):
        angle = -math.pi / 4 + step * math.pi / 4
        distance = radius * (2.6 + step // 8 * 1.2)
        x, y = target[0] + distance * math.cos(angle), target[1] + distance * math.sin(angle)
        inside = radius <= x <= size[0] - radius and radius <= y <= size[1] - radius
        if inside and all(math.dist((x, y), other) > 2.1 * radius for other in taken):
            return x, y
    return target


def _draw_badge(draw: ImageDraw.ImageDraw, at: Vec2, number: int, colour: str, size: int) -> None:
    draw.circle(at, 0.85 * size, colour, "white", max(1, size // 10))
    draw.text(at, str(number), "white", load_font(round(0.9 * size), bold=True), "mm")


def _draw_scale_bar(draw: ImageDraw.ImageDraw, camera: PreviewCamera, size: int) -> None:
    """Draw a bar of 1, 2 or 5 times a power of ten metres, up to a sixth of the picture's width."""
    longest = camera.width / camera.focal / 6
    power = 10.0 ** math.floor(math.log10(longest))
    metres = max(step * power for step in (1, 2, 5) if step * power <= longest * 1.001)
    label = f"{metres:g} m"
    end = size + metres * camera.focal * _ZOOM
    y = camera.height * _ZOOM - size
    right = end + size + load_font(size).getlength(label)
    draw.rounded_rectangle((size / 2, y - 0.75 * size, right, y + 0.75 * size), size / 3, BACKGROUND_COLOUR + "d8")
    draw.line([(size, y), (end, y)], TEXT_COLOUR, 2 * _ZOOM)
    draw.text((end + size / 2, y), label, TEXT_COLOUR, load_font(size), "lm")


def _draw_legend(findings: Sequence[Finding], width: int, size: int) -> Image.Image:
    entries = [wrap_text(str(finding), size, width - 4 * size, max_lines=4) for finding in findings[:_MAX_LISTED]]
    note = ""
    if not findings:
        note = "No findings."
    elif len(findings) > _MAX_LISTED:
        note = f"and {len(findings) - _MAX_LISTED} more"
    line_height = round(1.35 * size)
    gap = round(0.6 * size)
    height = sum(len(lines) * line_height + gap for lines in entries) + 2 * size
    if note:
        height += line_height
    legend = Image.new("RGB", (width * _ZOOM, height * _ZOOM), BACKGROUND_COLOUR)
    draw = ImageDraw.Draw(legend)
    font = load_font(size * _ZOOM)
    y = size + line_height // 2
    for number, (finding, lines) in enumerate(zip(findings, entries, strict=False), 1):
        _draw_badge(draw, (1.6 * size * _ZOOM, y * _ZOOM), number, _COLOURS[finding.severity], size * _ZOOM)
        for line in lines:
            draw.text((3 * size * _ZOOM, y * _ZOOM), line, TEXT_COLOUR, font, "lm")
            y += line_height
        y += gap
    draw.text((size * _ZOOM, y * _ZOOM), note, NOTE_COLOUR, font, "lm")
    return legend.reduce(_ZOOM)
