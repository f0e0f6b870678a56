"""Studio in a real browser."""

import csv
import functools
import http.server
import io
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import simgen
from tests.apps.studio.pages import build, button, code, differing, drawn, expect, marked, orbit, run_code, shows
from tests.apps.studio.running import Studio, until
from tests.coder.test_critic import GOOD, OVERLAPPING, verdict
from tests.curriculum.yards import yards

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=document.title='ran'><b id=made>bold</b>"


def curve(page, title):
    return [tuple(map(float, each.split())) for each in re.findall(r"[ML]([^MLh]+)", line(page, title))]


def line(page, title):
    return page.get_by_label(title).locator(".curve").get_attribute("d")


@pytest.mark.long
def test_from_a_request_to_a_trained_navigator(page):
    with Studio("work") as studio:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        build(page, studio, "a two-bedroom flat with a dining table")
        first = shows(page, 1)
        assert len(np.unique(first.reshape(-1, 3) // 16, axis=0)) > 40
        orbit(page)
        assert differing(first, turned := drawn(page)) > 0.1

        page.get_by_label("Change").fill("add three barrels")
        page.keyboard.press("Enter")
        assert 0 < differing(turned, shows(page, 2)) < 0.1
        expect(page.get_by_label("Versions")).to_contain_text("3 added")

        button(page, "Save as a pack").click()
        page.get_by_label("Name").fill("flats")
        page.get_by_label("Worlds").fill("3")
        button(page, "Save").click()
        page.get_by_role("link", name="Browse them").click()
        expect(page.get_by_label("Worlds").locator("img")).to_have_count(3)
        pack = simgen.load_pack("work/packs/flats")
        assert [each.objects["barrel"] for each in pack.info] == [3] * 3
        page.get_by_label("Worlds").get_by_role("link").nth(1).click()
        expect(page.get_by_label("3D view")).to_contain_text(f"{len(pack[1].objects)} objects")
        for overlay in ("Free space", "Episodes"):
            before = drawn(page)
            button(page, overlay).click()
            assert differing(before, drawn(page)) > 0.01
            button(page, overlay).click()

        page.get_by_role("link", name="Walk in it").click()
        standing = page.get_by_label("Standing")
        expect(standing).to_contain_text(f"Step 00.0 m driven{pack[1].episodes[0].length:.1f} m to go")
        senses = [page.get_by_alt_text("RGB"), page.get_by_alt_text("Depth"), page.get_by_label("Lidar")]
        before = [each.evaluate("(each) => each.outerHTML") for each in senses]
        page.keyboard.press("a")
        expect(standing).to_contain_text("Step 10.0 m driven")
        assert all(each.evaluate("(each) => each.outerHTML") != was for each, was in zip(senses, before, strict=True))
        page.keyboard.down("ArrowUp")
        expect(standing).to_contain_text(re.compile(r"Step [5-9]"))
        page.keyboard.up("ArrowUp")
        expect(standing).not_to_contain_text(re.compile(r"Step \d+?0\.0 m driven"))
        page.get_by_label("Driver").select_option("oracle")
        expect(standing).to_contain_text(f"Arrived, SPL {simgen.evaluate('oracle', [pack[1]]).results[0].spl:.2f}")

        page.get_by_role("link", name="Train").click()
        expect(page.get_by_label("Pack", exact=True)).to_have_value("packs/flats")
        page.get_by_label("Steps").fill("100000000")
        button(page, "Start").click()
        early = until(lambda: len(points := curve(page, "Reward")) > 2 and points)
        until(lambda: len(curve(page, "Reward")) > len(early) and len(curve(page, "Success")) > 5)
        button(page, "Stop").click()
        expect(button(page, "Resume")).to_be_visible()
        with Path("work/runs/flats/progress.csv").open() as table:
            logged = [float(row["success"]) for row in csv.DictReader(table) if row["success"]]
        until(lambda: len(curve(page, "Success")) == len(logged), seconds=20)
        drawn_rates = [1 - y / 100 for _, y in curve(page, "Success")]
        assert drawn_rates == pytest.approx(logged, abs=1e-6)
        expect(page.get_by_label("Evaluation")).to_contain_text(f"Latest evaluation. Success {logged[-1]:.1%}")
        assert len(set(drawn_rates)) > 3
        page.get_by_role("link", name="Watch it drive").click()
        expect(standing).to_contain_text(re.compile(r"Step [1-9]"))
    assert all(url.startswith((studio.url, "data:")) for url in asked)


@pytest.mark.long
def test_findings_point_at_objects_and_lines_and_sliders_build_again(page, studio):
    build(page, studio, "a 6 by 6 m yard with a crate")
    shows(page, 1)
    run_code(page, OVERLAPPING + "place('barrel', at=(0.7, 0.7))\n")
    assert marked(shows(page, 2)) == 0
    page.get_by_label("Findings").get_by_role("button").first.click()
    assert marked(drawn(page)) > 300
    expect(page.locator(".marked")).to_have_text(re.compile(r"^table_1.*sofa_1, from line 3$"))
    expect(page.locator(".cm-line.chosen")).to_contain_text("sofa")

    run_code(page, "n = param('crates', 2, low=0, high=9)\nground(8, 8)\nplace('crate', count=n)\n")
    shows(page, 3)
    page.get_by_role("tab", name="Parameters").click()
    page.get_by_role("slider", name="crates").fill("7")
    page.get_by_role("slider", name="seed").fill("5")
    page.get_by_role("tab", name="Code").click()
    expect(page.get_by_label("Versions").locator("[aria-current=true]")).to_contain_text("seed = 5")
    latest = studio.get("draft", id=re.search(r"draft=(\w+)", page.url)[1])["versions"][-1]
    assert latest["hash"] == simgen.Family(latest["program"]).build(5, {"crates": 7}).hash
    page.get_by_role("tab", name="Parameters").click()
    page.get_by_label("seed, as a number").fill("123456789012")
    page.get_by_label("seed, as a number").blur()
    expect(page.get_by_label("Versions").locator("[aria-current=true]")).to_contain_text("seed = 123456789012")
    page.get_by_role("slider", name="seed").press("ArrowRight")
    expect(page.get_by_label("Versions").locator("[aria-current=true]")).to_contain_text("seed = 123456789013")
    page.get_by_role("tab", name="Code").click()
    page.get_by_label("Scene code").fill("ground(3, 3)")
    expect(button(page, "Run or revert your code first")).to_be_disabled()
    page.get_by_label("Versions").get_by_role("link").nth(2).click()
    expect(page.get_by_label("Versions")).to_contain_text("has code that you have not run")
    page.get_by_role("tab", name="Parameters").click()
    expect(page.get_by_role("slider", name="crates")).to_have_value("2")
    expect(page.get_by_label("3D view")).to_contain_text("2 objects")


def test_a_floor_plan_can_be_dropped_in(page, studio):
    pen = ImageDraw.Draw(plan := Image.new("RGB", (900, 600), "white"))
    pen.rectangle((50, 50, 850, 550), outline="black", width=12)
    for wall in ((450, 50, 450, 250), (450, 340, 450, 550)):
        pen.line(wall, "black", 12)
    plan.save(content := io.BytesIO(), "PNG")
    page.goto(studio.url)
    carrying = (
        "(bytes) => { const d = new DataTransfer(); d.items.add(new File([new Uint8Array(bytes)], 'p')); return d }"
    )
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(carrying, list(content.getvalue()))})
    expect(page.get_by_alt_text("Your picture")).to_be_visible()
    button(page, "Build").click()
    shows(page, 1)
    assert code(page).count("room(") == 2


def test_a_reload_loses_nothing_and_nor_does_a_restart(page):
    with Studio("work") as studio:
        page.goto(studio.url)
        page.get_by_label("Request").fill("a 6 by 6 m yard with a crate")
        page.reload()
        button(page, "Build").click()
        page.wait_for_url(re.compile("draft="))
        page.reload()
        shows(page, 1)
        orbit(page)
        page.get_by_label("Change").fill("add a ben")
        page.get_by_label("Scene code").fill("ground(5, 5)")
        before = drawn(page)
        page.reload()
        assert differing(before, shows(page, 1)) < 0.001
        assert page.get_by_label("Change").input_value() == "add a ben"
        assert code(page) == "ground(5, 5)"
        page.get_by_role("link", name="Walk in it").click()
        expect(page.get_by_label("Standing")).to_contain_text("Step 0")
        page.keyboard.press("d")
        expect(page.get_by_label("Standing")).to_contain_text("Step 1")
        page.reload()
        expect(page.get_by_label("Standing")).to_contain_text("Step 1")
    expect(page.get_by_role("alert")).to_contain_text("Studio is not answering")
    with Studio("work", port=studio.port):
        expect(page.get_by_role("alert")).to_have_count(0)
        page.get_by_role("link", name="Create").click()
        shows(page, 1)
        assert code(page) == "ground(5, 5)"


def test_rounds_arrive_one_by_one_and_what_a_model_says_is_only_text(page, server):
    second = threading.Event()
    programs = f"ground(6, 6)\nraise ValueError({MARKUP!r})\n", f"{GOOD}# {MARKUP}\n"
    server.script["coder"] = [
        f"```python\n{programs[0]}```",
        lambda _: second.wait(200) and f"```python\n{programs[1]}```",
    ]
    server.script["critic"] = [verdict("fail", (1, 2, 3), f"table_1 {MARKUP}")]
    with Studio(
        "work", "--model", "openai:coder", "--critic", "openai:critic", "--no-tools", "--rounds", "2"
    ) as studio:
        build(page, studio, f"a table {MARKUP}")
        expect(page.get_by_label("Findings")).to_contain_text(MARKUP[:30])
        expect(page.get_by_role("status").first).to_contain_text("round 2")
        second.set()
        shows(page, 2)
        expect(page.locator(".critique")).to_contain_text("fail. prompt fidelity 1/10")
        for part in (page.get_by_label("Versions"), page.get_by_label("Findings"), page.get_by_label("Scene code")):
            expect(part).to_contain_text("onerror=document.title")
        expect(page.locator("main").get_by_role("alert")).to_contain_text("No valid world came of 2 rounds")
        assert (page.locator("#made, img[src=x]").count(), page.title()) == (0, "simgen Studio")


def test_what_a_pack_says_is_only_text_in_studio_and_in_its_own_gallery(page, studio):
    world = simgen.Family(f"{GOOD}# {MARKUP}\n", request=MARKUP, coder=MARKUP).build()
    pack = simgen.write_pack([world], studio.workspace / "<img src=x>")
    page.goto(f"{studio.url}#browse")
    page.get_by_role("link", name="<img src=x>").click()
    for _ in ("Studio", "gallery"):
        expect(page.locator("body")).to_contain_text(MARKUP)
        assert page.locator("#made, img[src=x]").count() == 0
        assert page.title() != "ran"
        page.goto((pack.path / "index.html").as_uri())


def test_a_page_of_another_origin_cannot_drive_it(browser, studio):
    Path("other").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory="other")
    tries = """async (url) => {
        const body = JSON.stringify({kind: "describe", request: "a yard"});
        const read = (asked) => asked.then((answer) => answer.text(), () => "");
        const frame = Object.assign(document.createElement("iframe"), {src: url});
        await new Promise((done) => { frame.onload = done; document.body.append(frame) });
        return [
            await read(fetch(url + "_/about")),
            await read(fetch(url + "_/start", {method: "POST", body, mode: "no-cors"})),
            await read(fetch(url + "_/start", {method: "POST", body, headers: {"x-simgen-studio": "1"}})),
        ];
    }"""
    before = studio.get("jobs")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other, browser.new_page() as page:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        for name in ("127.0.0.1", "other.test"):
            page.goto(f"http://{name}:{other.server_port}/")
            assert page.evaluate(tries, studio.url) == ["", "", ""]
            assert page.frames[1].get_by_text("Describe a world").count() == 0
        other.shutdown()
        assert page.goto(f"http://rebound.test:{studio.port}/").status == 403
    assert studio.get("jobs") == before


@pytest.mark.long
def test_a_city_can_be_orbited_while_a_job_runs(page):
    city = simgen.load_family("city").build(0, {"district": "residential", "size": 200})
    assert len(city.objects) > 2000
    simgen.write_pack([city], "work/city")
    with Studio("work") as studio:
        job = studio.post("start", kind="train", pack="built-in: starter", name="long", steps=10**9)
        page.goto(f"{studio.url}#browse?pack=city")
        expect(page.get_by_label("3D view")).to_contain_text(f"{len(city.objects):,} objects")
        until(lambda: studio.get("runs"))
        before = drawn(page)
        orbit(page)
        assert differing(before, drawn(page)) > 0.1
        for shelf, count in (("Assets", len(simgen.list_assets())), ("Skills", len(list(simgen.load_skills())))):
            page.goto(f"{studio.url}#browse")
            page.get_by_role("link", name=shelf).click()
            expect(page.get_by_role("list", name=shelf).get_by_role("listitem")).to_have_count(count)
        assert studio.job(job)["status"] == "running"


def test_a_run_from_the_command_line_appears_with_its_teachers_reasons_and_a_failed_one_with_its_cause(page):
    with Studio(".") as studio:
        page.goto(f"{studio.url}#train")
        command = [sys.executable, "-m", "simgen", "coevolve", yards(), "--out", "runs/mine", "--workers", "1"]
        with subprocess.Popen(command) as outside:
            page.get_by_role("link", name="runs/mine").click()
            expect(page.get_by_label("Newest worlds")).to_contain_text(
                re.compile("A child of world .* reached its goal")
            )
        assert outside.returncode == 0
        expect(page.get_by_label("Runs")).to_contain_text("finished")
        # Playwright's own wait_for_function polls with eval, which the page's security policy refuses.
        has_picture = "[...document.querySelectorAll('.newest img')].some((each) => each.naturalWidth)"
        until(lambda: page.evaluate(has_picture))
        page.get_by_role("link", name="New run").click()
        page.get_by_label("Learner").select_option("rules")
        button(page, "Start").click()
        expect(page.locator("main").get_by_role("alert")).to_contain_text("--learner-model")
