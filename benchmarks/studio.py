"""Studio's frame rate in a flat and in a city of over 2,000 objects, and its server's latency during a job.

It needs Chromium, which draws in software here, as on a machine with no GPU.

    python -m benchmarks.studio
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import simgen
from benchmarks.timing import machine
from tests.apps.studio.running import BROWSER_FLAGS, Studio, until

FRAMES = 20
QUESTIONS = 50
# Reading a pixel waits until the frame has been drawn.
DRAWN = """() => new Promise((done) => requestAnimationFrame(() => {
    const gl = document.querySelector("canvas").getContext("webgl2");
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    done();
}))"""


def orbit(page, url):
    began = time.perf_counter()
    page.goto(url)
    page.get_by_text("Drag to orbit").wait_for()
    page.evaluate(DRAWN)
    loaded = time.perf_counter()
    page.mouse.move(600, 360)
    page.mouse.down()
    for frame in range(1, FRAMES + 1):
        page.mouse.move(600 + 5 * frame, 360)
        page.evaluate(DRAWN)
    page.mouse.up()
    return f"shown after {loaded - began:.1f} s, then {FRAMES / (time.perf_counter() - loaded):.1f} frames a second"


def answering(studio):
    seconds = []
    for _ in range(QUESTIONS):
        began = time.perf_counter()
        studio.get("jobs")
        seconds.append(time.perf_counter() - began)
        time.sleep(0.05)
    return f"median {1e3 * statistics.median(seconds):.1f} ms, slowest {1e3 * max(seconds):.0f} ms"


def main():
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        settings = {"flat": {}, "city": {"district": "residential", "size": 200}}
        packs = {name: simgen.build(name, Path(folder, name), parameters=each) for name, each in settings.items()}
        with Studio(folder) as studio, sync_playwright() as playwright:
            studio.do("describe", request="a yard")
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)
            for name, pack in packs.items():
                with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
                    print(
                        f"{name}, {len(pack[0].objects):,} objects: {orbit(page, f'{studio.url}#browse?pack={name}')}"
                    )
            print(f"Answers when idle: {answering(studio)}")
            studio.post("start", kind="coevolve", curriculum="indoor", name="busy")
            until(lambda: studio.get("runs"))
            print(f"Answers during a co-evolution: {answering(studio)}")


if __name__ == "__main__":
    main()
