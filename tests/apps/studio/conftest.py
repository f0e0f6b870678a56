import os
import shutil
from pathlib import Path

import pytest

import simgen
from simgen.apps.studio.task import StudioConfig
from simgen.apps.studio.workspace import StudioWorkspace
from tests.apps.studio.running import BROWSER_FLAGS, Studio


@pytest.fixture
def workspace():
    with (made := StudioWorkspace(Path("workspace"))).opened():
        yield made


@pytest.fixture
def setup(workspace):
    return StudioConfig.confined(workspace, simgen.Robot(), simgen.Sampling(3), {})


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with Studio(tmp_path_factory.mktemp("workspace"), "--episodes", "4") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which(os.environ.get("SIMGEN_TEST_CHROMIUM", "chromium"))
    if program is None and not os.environ.get("SIMGEN_TESTS_NEED_PROGRAMS"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=BROWSER_FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A test fails if a script on its page does."""
    from playwright.sync_api import expect

    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.set_default_timeout(180_000)
    expect.set_options(timeout=180_000)
    opened = context.new_page()
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("console", lambda said: said.type == "error" and "load resource" not in said.text and faults.append(said))
    yield opened
    context.close()
    assert not faults
