"""The requests of a job, from Python or from a file of text, CSV, YAML or JSON."""

import csv
import hashlib
import json
import logging
import os
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simgen.coder.request import SceneRequest, read_picture
from simgen.core.errors import InputError, nearest, printable, require_whole
from simgen.core.files.readers import parse_yaml, read_text
from simgen.core.seeds import derive_seed

Requests = str | os.PathLike[str] | Iterable[str | Mapping[str, object]]
_Row = tuple[str, object]
"""A row's location, for messages, and its content."""

_COLUMNS = ("request", "id", "count", "seed", "image")
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
"""The delimiter for a table with one column, in which a comma is part of the request."""
_MAX_LINES_BEFORE_HEADER = 20
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*("|$)|\s*\[\s*("|$)')
_JSON_SEPARATOR = re.compile(r"[\s,]*")
_YAML_START = re.compile(r"---\s*$|requests:(\s|$)|\s*- +\{?\w+:\s")
# Reading a picture changes the process's warning filters for a moment.
_picture_lock = threading.Lock()
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobRequest:
    """One request of a job, for `count` worlds. `image` is anything that `read_picture` takes."""

    id: str
    text: str
    count: int
    seed: int
    image: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        require_whole("count", self.count, 1)
        require_whole("seed", self.seed, 0)
        if not isinstance(self.text, str) or not (self.text.strip() or self.image is not None):
            raise InputError('The request is empty. Describe a world, such as "a two-bedroom flat".')
        object.__setattr__(self, "text", self.text.strip().encode(errors="replace").decode())
        object.__setattr__(self, "count", int(self.count))
        object.__setattr__(self, "seed", int(self.seed))

    def to_scene_request(self) -> SceneRequest:
        """Return what the coder is given. This reads the picture."""
        with _picture_lock:
            return SceneRequest(self.text, None if self.image is None else read_picture(self.image))

    def image_digest(self) -> str:
        """Return a digest of the image. An unreadable file is not an error yet: the request fails when it is run."""
        if self.image is None:
            return ""
        if not isinstance(self.image, str | os.PathLike):
            return hashlib.sha256(read_picture(self.image)).hexdigest()
        path = Path(self.image)
        with suppress(OSError, ValueError):
            if path.is_file():
                with path.open("rb") as file:
                    return hashlib.file_digest(file, "sha256").hexdigest()
        return "unreadable"


def read_requests(requests: Requests, count: int = 1, seed: int = 0) -> list[JobRequest]:
    """Return the requests in a file or a list. `count` and `seed` apply to rows that do not give their own.

    A row's seed depends on its text and not on its position, so that rows can be added without changing the others.
    """
    require_whole("count", count, 1)
    require_whole("seed", seed, 0)
    if isinstance(requests, str | os.PathLike):
        source = str(requests)
        parser = _RowParser(count, seed, image_folder=Path(requests).parent)
        rows = _read_rows(Path(requests))
    elif isinstance(requests, Iterable) and not isinstance(requests, Mapping | bytes):
        source = "The list"
        parser = _RowParser(count, seed, image_folder=Path())
        rows = ((f"Request {number}", row) for number, row in enumerate(requests, 1))
    else:
        raise InputError(f"requests must be the path of a file, or a list, not {type(requests).__name__}.")
    for where, row in rows:
        try:
            parser.add(row, where)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
    if not parser.requests:
        raise InputError(f"{source} has no requests. Give one on each line, such as: a two-bedroom flat")
    for name in parser.ignored_columns:
        close = nearest(name, _COLUMNS, 1, cutoff=0.6)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        _log.warning("%s has a column %r, which is ignored.%s", source, name[:60], hint)
    return parser.requests


class _RowParser:
    """A collector that turns rows into `requests`, and notes the columns that it does not know."""

    def __init__(self, count: int, seed: int, image_folder: Path) -> None:
        self.requests: list[JobRequest] = []
        self.ignored_columns: list[str] = []
        self._count = count
        self._seed = seed
        self._image_folder = image_folder
        self._rows_by_id: dict[str, str] = {}
        self._occurrences: Counter[str] = Counter()

    def add(self, row: object, where: str) -> None:
        cells = _filled_cells(row)
        self.ignored_columns += [name for name in cells if name not in (*_COLUMNS, *self.ignored_columns)]
        text = cells.get("request", "")
        image = cells.get("image")
        if not isinstance(text, str):
            raise InputError(f"The request must be text, not {text!r}.")
        if not text and image is None:
            raise InputError(f'It has no "request", only {", ".join(cells) or "empty values"}. Add one.')
        text = " ".join(unicodedata.normalize("NFC", text).split()).encode(errors="replace").decode()
        default_seed = derive_seed(self._seed, "request", text, self._occurrences[text])
        self._occurrences[text] += 1
        if isinstance(image, str):
            # Unlike `Path.expanduser`, this does not raise for an unknown user.
            image = self._image_folder / os.path.expanduser(image.replace("\\", "/"))  # noqa: PTH111
        request = JobRequest(
            id=printable(str(cells.get("id", len(self.requests) + 1))),
            text=text,
            count=_parse_whole("count", cells.get("count", self._count)),
            seed=_parse_whole("seed", cells.get("seed", default_seed)),
            image=image,
        )
        if "id" in cells:
            first_use = self._rows_by_id.setdefault(request.id, where)
            if first_use != where:
                raise InputError(f"The id {request.id!r} is also that of {first_use}. Give each its own.")
        self.requests.append(request)


def _filled_cells(row: object) -> dict[str, Any]:
    """Return the cells of a row that are not empty, by their column's name."""
    if isinstance(row, str):
        row = {"request": row}
    if not isinstance(row, Mapping):
        raise InputError(f'Give a request as text, or as {{"request": "a flat", "count": 3}}, not {row!r:.80}.')
    cells = {_column_name(name): value.strip() if isinstance(value, str) else value for name, value in row.items()}
    return {name: value for name, value in cells.items() if not _is_empty(value)}


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value)


def _column_name(heading: object) -> str:
    """Return a heading in lower case, and in the singular if that is a known column."""
    name = str(heading).strip().lower()
    return name.removesuffix("s") if name.removesuffix("s") in _COLUMNS else name


def _parse_whole(name: str, value: Any) -> Any:
    """Parse a whole number, allowing a spreadsheet's "3.0" or "3,00". "3,000" is ambiguous, and is refused."""
    if isinstance(value, str):
        found = re.fullmatch(r"\+?(\d{1,30})([.,]00?)?", value)
        if found is None:
            raise InputError(f"The {name} must be a whole number in plain digits, such as 1000, not {value[:40]!r}.")
        return int(found[1])
    if isinstance(value, float) and value.is_integer() and value < 2**53:
        return int(value)
    return value


def _read_rows(path: Path) -> Iterator[_Row]:
    """Yield the rows of a file, whose format is detected from its suffix and its first lines."""
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a spreadsheet. Save it as CSV, and give that file.")
    text = read_text(path)
    lines = text.split("\n")
    content = [(number, line) for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")]
    if not content:
        return
    first_number, first_line = content[0]
    if suffix in (".yaml", ".yml") or _YAML_START.match(first_line):
        yield from _list_rows(path, parse_yaml(text, path, as_text=True))
        return
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON_START.match(first_line):
        yield from _json_rows(path, content)
        return
    # Excel saves a table as .txt too, with tabs.
    is_table = suffix in (".csv", ".tsv") or any("\t" in line.strip() for _, line in content)
    for number, line in content[:_MAX_LINES_BEFORE_HEADER]:
        delimiter = _header_delimiter(line)
        # Below the first line of plain text, the single word "request" is not a header.
        if delimiter == _NO_DELIMITER and not is_table and number != first_number:
            continue
        if delimiter is not None:
            yield from _table_rows(path, lines, number, delimiter)
            return
    first_cells = re.split(f"[{_DELIMITERS}]", first_line)
    if is_table or any(_column_name(cell.strip(' "')) in _COLUMNS for cell in first_cells):
        raise InputError(
            f'{path} is a table, and has no header with a column "request". Start it with a line such as '
            "request,count. If it has only one request on each line, name it .txt and leave out any tabs."
        )
    yield from ((f"{path}, line {number}", line) for number, line in content)


def _list_rows(path: Path, document: object) -> Iterator[_Row]:
    """Yield the items of a list, which may be nested under the key `requests`."""
    if isinstance(document, dict) and list(document) == ["requests"]:
        document = document["requests"]
    if not isinstance(document, list):
        raise InputError(f"{path} is not a list of requests. Write each as `- a flat`, or as `- request: a flat`.")
    for number, item in enumerate(document, 1):
        yield f"{path}, item {number}", item


def _json_rows(path: Path, content: list[tuple[int, str]]) -> Iterator[_Row]:
    """Yield one JSON value after another, each on a line or spread over several. An array stands for its items."""
    text = "\n".join(line for _, line in content)
    decoder = json.JSONDecoder()
    position = 0
    line_index = 0
    while True:
        start = _JSON_SEPARATOR.match(text, position).end()  # type: ignore[union-attr]
        if start == len(text):
            return
        line_index += text.count("\n", position, start)
        where = f"{path}, line {content[line_index][0]}"
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            problem = getattr(error, "msg", "it is too large")
            raise InputError(f'{where} is not valid JSON: {problem}. Write it as {{"request": "a flat"}}.') from None
        line_index += text.count("\n", start, position)
        if isinstance(value, list) or (isinstance(value, dict) and isinstance(value.get("requests"), list)):
            yield from _list_rows(path, value)
        else:
            yield where, value


def _header_delimiter(line: str) -> str | None:
    """Return the delimiter of a table's header, or None if the line has no column "request"."""
    for delimiter in _DELIMITERS:
        if delimiter in line and "request" in (_column_name(cell.strip(' "')) for cell in line.split(delimiter)):
            return delimiter
    return _NO_DELIMITER if _column_name(line.strip(' "')) == "request" else None


def _table_rows(path: Path, lines: list[str], header_number: int, delimiter: str) -> Iterator[_Row]:
    """Yield the rows below the header, except comments, empty rows and repeats of the header."""
    texts = (f"{line.rstrip(' ')}\n" for line in lines[header_number - 1 :])
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = header_number
    try:
        header = [_column_name(name) for name in next(reader)]
        if repeated := [name for name in _COLUMNS if header.count(name) > 1]:
            raise InputError(f"{path} has two columns called {repeated[0]!r}. Remove one.")
        number = header_number + reader.line_num
        for cells in reader:
            where = f"{path}, line {number}"
            number = header_number + reader.line_num
            if _is_empty_or_comment(cells) or [_column_name(cell) for cell in cells] == header:
                continue
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{where} has {len(cells)} values, and the header has {len(header)}. "
                    f"Put double quotes around a request that holds a {delimiter!r}."
                )
            yield where, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"{path}, line {number} is not valid CSV: {error}. Check its quotes.") from None


def _is_empty_or_comment(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    if not filled:
        return True
    # In a row with other values, "#12" is an id.
    comment_start = r"#(\s|$)" if len(filled) > 1 else "#"
    return re.match(comment_start, cells[0].strip()) is not None
