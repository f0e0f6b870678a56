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
    "edit": ["edit", "yards", "add a barrel"],
    "import": ["import", "grids", "--episodes", "3"],
    "export": ["export", "yards", "--format", "urdf"],
}


def job(name, out, *more):
    Path("yard.py").write_text(YARD)
    if name in ("edit", "export") and not Path("yards").exists():
        simgen.build("yard.py", "yards", count=12, sampling=simgen.Sampling(3))
    if name == "import":
        write_grids("grids", 12)
    return [*JOBS[name], "--out", str(out), *more]


def alone(name, out):
    """A job in one process."""
    return job(name, out, *(() if name in ("import", "export") else ("--workers", "1")))


def write_grids(folder, count):
    Path(folder).mkdir(exist_ok=True)
    for number in range(count):
        rows = "".join("".join(".@"[6 * y + x == number] for x in range(6)) + "\n" for y in range(6))
        Path(folder, f"{number}.map").write_text(f"type octile\nheight 6\nwidth 6\nmap\n{rows}")


def hidden():
    return [path.name for path in Path().glob(".*")]


def content(pack):
    """Every file but the job's own record, which has its id and its timings."""
    files = {path.relative_to(pack): path for path in Path(pack).rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if name.parts[0] != "job"}


def require_sound(pack, whole):
    """Whatever is there at any moment is a pack, of the first few worlds, or a whole export."""
    if Path(pack, "export.json").exists():
        assert content(pack) == content(whole)
    elif Path(pack).exists():
        worlds = list(simgen.load_pack(pack))
        assert worlds == simgen.load_pack(whole)[: len(worlds)]
        assert len(worlds) + json.loads(Path(pack, "manifest.json").read_text()).get("missing", 0) == 12
