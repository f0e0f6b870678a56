"""A curriculum and a learner so small that a whole run takes a second or two."""

import json
from pathlib import Path

import yaml

from tests.presets import small_preset

YARD = """size = param("size", 7.0, low=6, high=12)
clutter = param("clutter", 0.5, low=0, high=1)
ground(size, size)
place("crate", count=1 + round(2 * clutter))
"""
EARLY = {"opening": 2, "delay": 1}


def yards(file="yards.yaml", max_steps=20, **changes):
    """Rounds have 64 steps, 8 in each slot, and so most episodes last for several."""
    Path("yard.py").write_text(YARD)
    source = {"family": "yard.py", "set": {"size": [6, 9], "clutter": [0, 1]}, "path": [1.1, 3]}
    teachers = dict.fromkeys(("fixed", "random", "plr", "accel"), EARLY)
    teachers["frontier"] = EARLY | {"fresh": 0, "floor": 0}
    teachers["sfl"] = EARLY | {"phases": 1, "candidates": 3, "repeats": 2}
    spec = {"levels": [source], "worlds": 5, "episodes": 3, "edits": 1, "steps": 768, "teachers": teachers}
    spec |= {"learner": small_preset(), "environment": {"max_steps": max_steps}}
    Path(file).write_text(yaml.safe_dump(spec | changes))
    return file


def pages(run):
    """The journal, without the clock's part in it."""
    lines = Path(run, "rounds.jsonl").read_text().splitlines()
    return [
        {key: value for key, value in json.loads(line).items() if key not in ("waited", "checksum")} for line in lines
    ]


def episodes(run, kind="played"):
    return [each for page in pages(run) for each in page.get("results", {}).get(kind, ())]


def entered(run):
    return [each["order"] for page in pages(run) for each in page.get("arrivals", ()) if "order" in each]
