"""The Create and Browse screens in a real browser."""

import re
import threading
from contextlib import contextmanager

import pytest

import simgen
from simgen.world.origin import Expectation
from tests.apps.studio.pages import build, button, expect, shows
from tests.apps.studio.running import Studio
from tests.coder.test_critic import GOOD, OVERLAPPING

pytestmark = pytest.mark.slow

YARD = "a 6 by 6 m yard with a crate"
COUNTS = """ground(9, 9)
for name in ("crate", "barrel", "cone"):
    place(name, count=param(name, 1, low=0, high=5))
"""


def open_draft(page, studio, program):
    """Show a draft whose second version has that program."""
    draft = studio.do("describe", request=YARD)["task"]["draft"]
    studio.do("rewrite", draft=draft, version=1, program=program)
    page.goto(f"{studio.url}#create?draft={draft}")
    expect(page.get_by_role("heading", name="Version 2", exact=True)).to_be_visible()
    return draft


@contextmanager
def unanswered(page, route):
    """The page hears nothing from one of the server's routes until the block ends."""
    held, pattern = [], re.compile(rf"/_/{route}\?")
    is_holding = True
    page.route(pattern, lambda request: held.append(request) if is_holding else request.fallback())
    yield
    is_holding = False
    for request in held:
        request.fallback()


@contextmanager
def still_building(page, studio, draft):
    """A job that starts in the block seems to run until the block ends, though its version arrives."""
    last_job = studio.get("draft", id=draft).get("last_job")
    is_building = True

    def answer(request):
        unfinished = {"last_job": last_job} if is_building else {}
        request.fulfill(json=studio.get("draft", id=draft) | unfinished)

    page.route(re.compile(r"/_/draft\?"), answer)
    with unanswered(page, "jobs"):
        yield
        is_building = False


def turn(page, name, value):
    page.get_by_role("slider", name=name).fill(str(value))


def current(page):
    return page.get_by_label("Versions").locator("[aria-current=true]")


def test_parameters_that_are_turned_while_a_world_is_built_all_reach_the_next(page, studio):
    draft = open_draft(page, studio, COUNTS)
    page.get_by_role("tab", name="Parameters").click()
    with still_building(page, studio, draft):
        with unanswered(page, "draft"):
            turn(page, "crate", 2)
            expect(page.get_by_role("status").first).to_be_visible()
            turn(page, "barrel", 3)
        expect(current(page)).to_contain_text("crate = 2")
        turn(page, "cone", 4)
    expect(current(page)).to_contain_text("cone = 4")
    assert studio.get("draft", id=draft)["versions"][-1]["values"] == {"crate": 2, "barrel": 3, "cone": 4}

    expect(page.get_by_role("status")).to_have_count(0)
    with still_building(page, studio, draft):
        turn(page, "crate", 5)
        expect(page.get_by_role("status").first).to_be_visible()
        turn(page, "seed", 7)
        page.get_by_role("link", name="Browse").click()
    page.reload()
    page.get_by_role("link", name="Create").first.click()
    expect(current(page)).to_contain_text("seed = 7")
    assert studio.get("draft", id=draft)["versions"][-1]["values"] == {"crate": 5, "barrel": 3, "cone": 4}


def test_the_time_control_shows_and_changes_the_time_that_an_edit_set(page, studio):
    build(page, studio, YARD)
    by_day = shows(page, 1)
    page.get_by_label("Change").fill("make it night")
    page.keyboard.press("Enter")
    at_night = shows(page, 2)
    page.get_by_role("tab", name="Parameters").click()
    expect(page.get_by_label("time")).to_have_value("night")
    page.get_by_label("time").select_option("any")
    by_day_again = shows(page, 3)
    assert abs(by_day_again - by_day).mean() < abs(by_day_again - at_night).mean() / 5


def test_a_finding_marks_its_own_line_after_lines_are_added(page, studio):
    open_draft(page, studio, OVERLAPPING)
    ground, table, sofa = OVERLAPPING.splitlines()
    finding = page.get_by_label("Findings").get_by_role("button").first
    expect(finding).to_contain_text("line 3")
    edited_sofa = f"{sofa}  # mine"
    page.get_by_label("Scene code").fill("\n".join(["# a", ground, "x = 1", table, "y = 2", edited_sofa, "z = 3"]))
    finding.click()
    for _ in ("as typed", "after a reload"):
        expect(page.locator(".cm-line.chosen")).to_have_text(edited_sofa)
        expect(finding).to_contain_text("line 6")
        expect(page.locator(".marked")).to_contain_text("sofa_1, from line 6")
        page.reload()
    page.get_by_label("Scene code").fill("\n".join([ground, table, "x = 1"]))
    expect(page.locator(".cm-line.chosen")).to_have_count(0)
    button(page, "Revert").click()
    expect(page.locator(".cm-line.chosen")).to_have_text(sofa)


def test_saving_says_how_few_of_the_worlds_differ(page, studio):
    open_draft(page, studio, "ground(6, 6)")
    button(page, "Save as a pack").click()
    page.get_by_label("Worlds").fill("3")
    button(page, "Save").click()
    expect(page.locator("main").get_by_text("Only 1 of the 3 worlds differ")).to_be_visible()
    page.get_by_role("link", name="Browse them").click()
    expect(page.locator(".gallery").get_by_text("Only 1 of the 3 worlds differ")).to_be_visible()


def test_a_models_retries_are_shown_while_the_user_waits(page, server):
    seen = threading.Event()
    server.script["coder"] = [429, lambda _: seen.wait(200) and f"```python\n{GOOD}```"]
    with Studio("work", "--model", "openai:coder", "--no-tools") as studio:
        build(page, studio, "a table")
        try:
            expect(page.locator("main").get_by_text("Trying again")).to_be_visible()
        finally:
            seen.set()


def test_the_assets_can_be_searched_by_a_plural(page, studio):
    page.goto(f"{studio.url}#browse?shelf=assets")
    page.get_by_label("Search").fill("chairs")
    assets = page.get_by_role("list", name="Assets")
    expect(assets.get_by_text("barrel", exact=True)).to_have_count(0)
    expect(assets.get_by_text("chair", exact=True)).to_be_visible()


def test_a_refused_request_is_explained_and_stays_to_be_reworded(page, studio):
    request = "a zorblax habitat"
    with pytest.raises(simgen.InputError) as refusal:
        simgen.generate(request, "refused")
    build(page, studio, request)
    expect(page.locator("main").get_by_role("alert")).to_have_text(str(refusal.value).replace("`model=`", "--model"))
    expect(page.get_by_label("Request")).to_have_value(request)


def test_a_partial_world_says_what_it_lacks_as_text(page, studio):
    unmet = ("barn (ignored)", "<b id=made>silo</b> (ignored)")
    world = simgen.Family(GOOD, request="a barn and a silo", expectation=Expectation(unmet=unmet)).build()
    simgen.write_pack([world], studio.workspace / "farm")
    page.goto(f"{studio.url}#browse")
    page.get_by_role("link", name=re.compile("farm 1 world, 1 partial")).click()
    for screen in ("Browse", "Create"):
        expect(page.get_by_label("Checks")).to_contain_text("request: partial")
        expect(page.get_by_label("Unmet").get_by_role("listitem")).to_have_text(unmet)
        expect(page.locator(".badge.partial")).to_have_text("Partial")
        assert page.locator("#made").count() == 0
        if screen == "Browse":
            button(page, "Edit a copy").click()
            expect(page.get_by_label("Versions")).to_contain_text("partial")
