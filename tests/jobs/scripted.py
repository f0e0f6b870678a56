"""Small programs, and jobs against the scripted server."""

import re
from pathlib import Path

import simgen

YARD = "ground(8, 8)\nplace('table')\n"
OVERLAPPING = "ground(8, 8)\nplace('table', at=(4, 4))\nplace('sofa', at=(4, 4))\n"
KEY = "sk-made-up-for-a-test"
QUICK = {"model": "openai:coder", "sampling": simgen.Sampling(1), "skills": False, "tools": False}


def fenced(program):
    return f"```python\n{program}```"


def request_in(sent):
    return re.findall(r"^Request: (.*)", sent["messages"][1]["content"], re.MULTILINE)[-1]


def obliging(sent):
    """A yard with the thing that the request ends in."""
    return fenced(f"ground(8, 8)\nplace({request_in(sent).split()[-1]!r})\n")


def hashes(pack):
    return [info.hash for info in pack.info]


def files_holding(text):
    return [path for path in Path().rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
