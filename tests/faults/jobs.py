"""The jobs that the fault tests disturb, and what it means for two packs to be equal."""

import json
from pathlib import Path

import simgen

YARD = """ground(random.uniform(6, 8), 6)
place("crate", count=3)
if random.random() < 0.2:
    box("over_the_edge", (1, 1, 1), at=(0, 0))
"""
JOBS = {
    "generate": ["generate", "a 7 by 6 m yard with three crates", "--count", "12", "--episodes", "3"],
    "build": ["build", "yard.py", "--count", "12", "--episodes", "3"],
}


def job(name, out, *more):
    Path("yard.py").write_text(YARD)
    return [*JOBS[name], "--out", str(out), *more]


def content(pack):
    """Every file but the job's own record, which has its id and its timings."""
    files = {path.relative_to(pack): path for path in Path(pack).rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if name.parts[0] != "job"}


def require_sound(pack, whole):
    """Whatever is there at any moment is a pack, of the first few worlds."""
    if Path(pack).exists():
        worlds = list(simgen.load_pack(pack))
        assert worlds == simgen.load_pack(whole)[: len(worlds)]
        assert len(worlds) + json.loads(Path(pack, "manifest.json").read_text()).get("missing", 0) == 12
