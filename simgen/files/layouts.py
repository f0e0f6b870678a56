"""The kinds of folder that simgen writes, and the paths that it may write in each. docs/formats.md describes them."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from simgen.files.writing import is_marked

OWNED_FILES = ".simgen-files.json"
"""The record of the files that simgen wrote in a folder."""
SETTINGS_DIGEST = ".inputs"
"""The digest of the settings of the job that filled a folder."""
PRIVATE = "job"
"""The subfolder of a pack that holds transcripts and input pictures."""


@dataclass(frozen=True)
class FolderLayout:
    """A kind of folder: the `head` file that marks it, and regular expressions for the paths of its other files.

    A folder that `grows` is written in place for as long as its job runs. Any other is written whole.
    """

    kind: str
    head: str
    patterns: tuple[str, ...]
    grows: bool = False

    @cached_property
    def pattern(self) -> str:
        names = map(re.escape, (self.head, OWNED_FILES, SETTINGS_DIGEST))
        return f"(?:{'|'.join([*names, *self.patterns])})"

    def includes(self, name: str) -> bool:
        """Whether simgen may write a file of that path from the folder."""
        return re.fullmatch(self.pattern, name) is not None

    def marks(self, folder: Path) -> bool:
        """Whether a folder is of this kind, even if it is damaged."""
        return is_marked(folder / self.head, self.kind)


_SHARED = r"meshes/[0-9a-f]{16}\.safetensors|bases/[0-9a-f]{16}\.json"
_PROGRAM = r"scene\.py|skills/[a-z]\w*\.py"
_POLICY = r"\.(?:safetensors|json|bin)"

PACK = FolderLayout(
    "pack",
    "manifest.json",
    (
        r"contact-sheet\.jpg|index\.html",
        _SHARED,
        rf"worlds/\d{{4,}}/(?:world\.json|preview\.png|free-space\.png|{_PROGRAM})",
        rf"{PRIVATE}/(?:job\.json|\.gitignore|{re.escape(OWNED_FILES)})",
        rf"{PRIVATE}/[0-9a-f]{{12}}/(?:(?:journal|transcript|replies)\.jsonl|(?:image|overlay)\.png|rejected\.py)",
    ),
)
_POOL = rf"(?:{_SHARED}|worlds/(?:[0-9a-f]{{24}}|\.[0-9a-f]{{32}})/(?:world\.json|info\.json|{_PROGRAM}))"
RUN = FolderLayout(
    "run",
    "run.json",
    (
        rf"(?:policy|optimiser|(?:checkpoints|snapshots)/\d+){_POLICY}",
        r"progress\.csv|tensorboard/events\.out\.tfevents\.\d+\.simgen",
        r"(?:rounds|transcript)\.jsonl|programs\.json",
        rf"(?:archive|levels/\d+)/{PACK.pattern}",
        rf"\.pool/{_POOL}",
    ),
    grows=True,
)
_OTHERS = (
    FolderLayout("split", "split.json", (rf"(?:train|validation|test)/{PACK.pattern}",)),
    FolderLayout(
        "export",
        "export.json",
        (
            r"\d{4,}/(?:world\.(?:glb|xml|urdf|ply|blend)|map\.(?:yaml|pgm)|(?:episodes|labels)\.json|meshes/\d+\.obj)",
            r"policy\.(?:onnx|json)|navigator/(?:__init__|driving|memory|route|safety|scans|sketch)\.py",
        ),
    ),
    FolderLayout("asset", "asset.json", (r"parts\.json|mesh\.safetensors",)),
    FolderLayout("demo", "demo.json", (r"report\.html", rf"run/{RUN.pattern}", rf"test/{PACK.pattern}")),
    FolderLayout(
        "experiment",
        "experiment.json",
        (r"report\.html|results\.csv", rf"runs/[\w-]+/\d+/{RUN.pattern}", rf"pool/{_POOL}"),
        grows=True,
    ),
    FolderLayout("benchmark", "benchmark.json", (r"results\.jsonl|table\.md",), grows=True),
    FolderLayout("critic-benchmark", "result.json", (r"\d{3,}-\w+-(?:good|spoiled)\.jpg",), grows=True),
)
LAYOUTS = {layout.kind: layout for layout in (PACK, RUN, *_OTHERS)}
