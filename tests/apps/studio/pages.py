"""Using Studio's page in a browser."""

import io

import numpy as np
import pytest
from PIL import Image

expect = pytest.importorskip("playwright.sync_api").expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def shows(page, version):
    """Wait until a version's world is drawn."""
    expect(page.get_by_role("heading", name=f"Version {version}", exact=True)).to_be_visible()
    return drawn(page)


def drawn(page):
    expect(page.get_by_label("3D view")).to_have_attribute("aria-busy", "false")
    expect(page.get_by_text("Drag to orbit")).to_be_visible()
    page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(() => setTimeout(done)), 200))")
    return np.asarray(Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB"), int)[50:-130]


def differing(a, b):
    return (np.abs(a - b).max(axis=2) > 12).mean()


def marked(picture):
    """The pixels in the colour of a highlight."""
    return (np.abs(picture - (230, 0, 122)).max(axis=2) < 40).sum()


def orbit(page):
    box = page.locator("canvas").bounding_box()
    page.mouse.move(x := box["x"] + box["width"] / 2, y := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(x + 150, y - 30, steps=3)
    page.mouse.up()


def build(page, studio, request):
    page.goto(studio.url)
    page.get_by_label("Request").fill(request)
    button(page, "Build").click()


def run_code(page, code):
    page.get_by_label("Scene code").fill(code)
    button(page, "Run").click()


def code(page):
    return "\n".join(page.locator(".cm-line").all_text_contents()).strip()
