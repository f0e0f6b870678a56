"""`simgen generate --image` from end to end, offline and with a scripted vision model."""

import base64
import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from shapely import Polygon, box

import simgen
from benchmarks.plan_drawing import Hole, Plan, Style, draw_plan
from benchmarks.tracing import compare
from simgen.apps.cli.main import run
from tests.model_server import Fail

PAIR = Plan({"a": box(0, 0, 5, 4), "b": box(5, 0, 9, 4)}, [Hole((5, 2), 90, 0.85)])
TWO_CRATES = (
    '```python\nground(6, 5)\nbox("crate", size=(1, 1, 1), at=(2, 2))\nbox("crate", size=(1, 1, 1), at=({}, 2))\n```'
)


@pytest.fixture
def drawing():
    image = draw_plan(PAIR, Style(side=400))
    image.save("plan.webp", lossless=True)
    return image


def generate(*arguments):
    return run(["generate", *arguments, "--image", "plan.webp", "--out", "pack", "--episodes", "2", "--workers", "1"])


def pictures_in(messages):
    parts = [part for message in messages if isinstance(message["content"], list) for part in message["content"]]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def test_a_plan_becomes_a_pack_that_keeps_the_picture(drawing):
    assert generate("a kitchen and a bedroom, 9 m wide", "--count", "2") == 0
    worlds = list(simgen.load_pack("pack"))
    assert len(worlds) == 2
    for world in worlds:
        rooms = [Polygon(room.outline) for room in world.rooms]
        assert compare(PAIR, rooms, [door.centre for door in world.doors]).is_exact
        assert sorted(room.kind for room in world.rooms) == ["bedroom", "kitchen"]
    (kept,) = Path("pack").rglob("image.png")
    assert np.array_equal(Image.open(io.BytesIO(kept.read_bytes())), drawing)


@pytest.mark.parametrize("tools", [[], ["--no-tools"]], ids=["offered tools", "plain"])
def test_a_vision_model_sees_the_picture_in_every_round(server, drawing, tools):
    server.script["eyes"] = [
        lambda request: TWO_CRATES.format(4 if "overlaps" in json.dumps(request["messages"][2:]) else 2.4)
    ]
    assert generate("--model", "openai:eyes", "--no-learn", *tools) == 0
    (world,) = simgen.load_pack("pack")
    assert [item.position[0] for item in world.objects] == [2, 4]
    assert len(server.requests) >= 2
    for messages in server.asked("eyes"):
        assert np.array_equal(pictures_in(messages)[0], drawing)


def test_a_model_that_cannot_see_is_not_asked_to_guess(server, drawing, capsys):
    refusal = Fail(400, "This model does not support image input")
    server.script["blind"] = [lambda request: refusal if pictures_in(request["messages"]) else TWO_CRATES.format(4)]
    assert generate("--model", "openai:blind") == 1
    assert "does not support image input" in " ".join(capsys.readouterr().err.split())
    assert not list(Path("pack").rglob("world.json"))
