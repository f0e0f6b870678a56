"""The CPU time to import Moving AI scenarios: for a whole file, and for each further scenario.

The maps are made here, 512 cells a side like the published ones, with 2,000 scenarios between random free cells.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import simgen
from benchmarks.timing import machine

SIDE = 512
FEW = 100
MANY = 2_000


def rooms(size: int, rng: np.random.Generator) -> np.ndarray:
    """Square rooms with a door of one cell in each wall. True is free."""
    free = np.ones((SIDE, SIDE), bool)
    free[::size] = free[:, ::size] = False
    for line in range(size, SIDE, size):
        for start in range(0, SIDE, size):
            free[line, start + rng.integers(1, size)] = True
            free[start + rng.integers(1, size), line] = True
    return free


def import_seconds(free: np.ndarray, count: int, folder: Path) -> float:
    rows = "".join("".join(row) + "\n" for row in np.where(free, ".", "@"))
    (folder / "grid.map").write_text(f"type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n{rows}")
    cells = np.random.default_rng(0).choice(np.argwhere(free.T), (count, 2)).reshape(count, 4)
    lines = ["\t".join(map(str, (0, "grid.map", SIDE, SIDE, *ends, 0))) + "\n" for ends in cells]
    (folder / "grid.scen").write_text("version 1\n" + "".join(lines))
    began = time.process_time()
    simgen.import_maps([folder / "grid.map", folder / "grid.scen"], folder / "pack", force=True)
    return time.process_time() - began


def main() -> None:
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        import_seconds(rooms(256, np.random.default_rng(0)), 2, Path(folder))
        for size in (64, 32):
            free = rooms(size, np.random.default_rng(0))
            few, many = (import_seconds(free, count, Path(folder)) for count in (FEW, MANY))
            each = 1000 * (many - few) / (MANY - FEW)
            print(f"Rooms of {size}: {few:.1f} s for {FEW}, {many:.1f} s for {MANY:,}, {each:.1f} ms each")


if __name__ == "__main__":
    main()
