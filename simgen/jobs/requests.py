"""The requests of a job, from Python or from a file of text, CSV, YAML or JSON."""

import csv
import json
import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simgen.core.errors import InputError, nearest, printable, require_whole
from simgen.core.files.readers import parse_yaml, read_text
from simgen.core.seeds import derive_seed

Requests = str | os.PathLike[str] | Iterable[str | Mapping[str, object]]
_Row = tuple[str, object]
"""Where a row is, for messages, and what it holds."""

_COLUMNS = ("request", "id", "count", "seed", "image")
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_TITLE_LINES = 20
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*("|$)|\s*\[\s*("|$)')
_YAML_START = re.compile(r"---\s*$|requests:(\s|$)|\s*- +\{?\w+:\s")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobRequest:
    """A request for `count` worlds. `image` is anything that `read_picture` takes."""

    id: str
    request: str
    count: int
    seed: int
    image: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        require_whole("count", self.count, 1)
        require_whole("seed", self.seed, 0)
        if not isinstance(self.request, str) or not (self.request.strip() or self.image is not None):
            raise InputError('The request is empty. Describe a world, such as "a two-bedroom flat".')
        object.__setattr__(self, "request", self.request.strip().encode(errors="replace").decode())
        object.__setattr__(self, "count", int(self.count))
        object.__setattr__(self, "seed", int(self.seed))


def read_requests(requests: Requests, count: int = 1, seed: int = 0) -> list[JobRequest]:
    """The orders in a file or a list. `count` and `seed` serve the rows that have none of their own.

    A row's seed comes from its words and not from its place, so that rows can be added without changing the others.
    """
    require_whole("count", count, 1)
    require_whole("seed", seed, 0)
    if isinstance(requests, str | os.PathLike):
        source, beside, rows = str(requests), Path(requests).parent, _rows_in(Path(requests))
    elif isinstance(requests, Iterable) and not isinstance(requests, Mapping | bytes):
        source, beside, rows = "The list", Path(), ((f"Request {n}", row) for n, row in enumerate(requests, 1))
    else:
        raise InputError(f"requests must be the path of a file, or a list, not {type(requests).__name__}.")
    orders: list[JobRequest] = []
    places: dict[str, str] = {}
    repeats: dict[str, int] = {}
    ignored: dict[str, None] = {}
    for where, row in rows:
        try:
            cells = _cells(row)
            ignored |= dict.fromkeys(name for name in cells if name not in _COLUMNS)
            text, image = cells.get("request", ""), cells.get("image")
            if not isinstance(text, str):
                raise InputError(f"The request must be text, not {text!r}.")
            if not text and image is None:
                raise InputError(f'It has no "request", only {", ".join(cells) or "empty values"}. Add one.')
            text = " ".join(unicodedata.normalize("NFC", text).split())
            words = text.encode(errors="replace").decode()
            repeats[words] = repeats.get(words, -1) + 1
            order = JobRequest(
                printable(str(cells.get("id", len(orders) + 1))),
                text,
                _whole("count", cells.get("count", count)),
                _whole("seed", cells.get("seed", derive_seed(seed, "request", words, repeats[words]))),
                beside / os.path.expanduser(image.replace("\\", "/")) if isinstance(image, str) else image,  # noqa: PTH111
            )
            if "id" in cells and places.setdefault(order.id, where) != where:
                raise InputError(f"The id {order.id!r} is also that of {places[order.id]}. Give each its own.")
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        orders.append(order)
    if not orders:
        raise InputError(f"{source} has no requests. Give one on each line, such as: a two-bedroom flat")
    for name in ignored:
        hint = "".join(f" Did you mean {close!r}?" for close in nearest(name, _COLUMNS, 1, cutoff=0.6))
        _log.warning("%s has a column %r, which is ignored.%s", source, name[:60], hint)
    return orders


def _cells(row: object) -> dict[str, Any]:
    """Those that are not empty, by their column's name."""
    if isinstance(row, str):
        row = {"request": row}
    if not isinstance(row, Mapping):
        raise InputError(f'Give a request as text, or as {{"request": "a flat", "count": 3}}, not {row!r:.80}.')
    cells = {_column(name): value.strip() if isinstance(value, str) else value for name, value in row.items()}
    return {name: value for name, value in cells.items() if value is not None and (type(value), value) != (str, "")}


def _column(name: object) -> str:
    name = str(name).strip().lower()
    return name[:-1] if name[:-1] in _COLUMNS and name.endswith("s") else name


def _whole(name: str, value: Any) -> Any:
    """Spreadsheets write 3 as 3.0 or 3,00. With three zeros it might be a thousand, so that is left to be refused."""
    if isinstance(value, str) and (found := re.fullmatch(r"\+?(\d{1,30})([.,]00?)?", value)):
        return int(found[1])
    if isinstance(value, str):
        raise InputError(f"The {name} must be a whole number in plain digits, such as 1000, not {value[:40]!r}.")
    return int(value) if isinstance(value, float) and value.is_integer() and value < 2**53 else value


def _rows_in(path: Path) -> Iterator[_Row]:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a spreadsheet. Save it as CSV, and give that file.")
    text = read_text(path)
    lines = text.split("\n")
    meant = [(number, line) for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")]
    if not meant:
        return
    first_line = meant[0][1]
    if suffix in (".yaml", ".yml") or _YAML_START.match(first_line):
        yield from _listed_rows(path, parse_yaml(text, path, as_text=True))
        return
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON_START.match(first_line):
        yield from _json_rows(path, meant)
        return
    # Excel saves a table as .txt too, with tabs.
    is_table = suffix in (".csv", ".tsv") or any("\t" in line.strip() for _, line in meant)
    for number, line in meant[:_TITLE_LINES]:
        delimiter = _delimiter_of_header(line)
        # Below the first line of plain text, the one word "request" is no header.
        if delimiter == _NO_DELIMITER and not is_table and number != meant[0][0]:
            continue
        if delimiter is not None:
            yield from _table_rows(path, lines, number, delimiter)
            return
    if is_table or any(_column(cell.strip(' "')) in _COLUMNS for cell in re.split(f"[{_DELIMITERS}]", first_line)):
        raise InputError(
            f'{path} is a table, and has no header with a column "request". Start it with a line such as '
            "request,count. If it has only one request on each line, name it .txt and leave out any tabs."
        )
    yield from ((f"{path}, line {number}", line) for number, line in meant)


def _listed_rows(path: Path, document: object) -> Iterator[_Row]:
    """The items of a list, which may stand under the key `requests`."""
    if isinstance(document, dict) and list(document) == ["requests"]:
        document = document["requests"]
    if not isinstance(document, list):
        raise InputError(f"{path} is not a list of requests. Write each as `- a flat`, or as `- request: a flat`.")
    for number, item in enumerate(document, 1):
        yield f"{path}, item {number}", item


def _json_rows(path: Path, meant: list[tuple[int, str]]) -> Iterator[_Row]:
    """One value after another, each on a line or spread over several. An array stands for its items."""
    text, decoder, at = "\n".join(line for _, line in meant), json.JSONDecoder(), 0
    space, row = re.compile(r"[\s,]*"), 0
    while (start := space.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        row += text.count("\n", at, start)
        where = f"{path}, line {meant[row][0]}"
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            problem = getattr(error, "msg", "it is too large")
            raise InputError(f'{where} is not valid JSON: {problem}. Write it as {{"request": "a flat"}}.') from None
        row += text.count("\n", start, at)
        if isinstance(value, list) or (isinstance(value, dict) and isinstance(value.get("requests"), list)):
            yield from _listed_rows(path, value)
        else:
            yield where, value


def _delimiter_of_header(line: str) -> str | None:
    for delimiter in _DELIMITERS:
        if delimiter in line and "request" in (_column(cell.strip(' "')) for cell in line.split(delimiter)):
            return delimiter
    # With one column, a comma is part of the request.
    return _NO_DELIMITER if _column(line.strip(' "')) == "request" else None


def _table_rows(path: Path, lines: list[str], first: int, delimiter: str) -> Iterator[_Row]:
    texts = (f"{line.rstrip(' ')}\n" for line in lines[first - 1 :])
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = first
    try:
        header = [_column(name) for name in next(reader)]
        if twice := [name for name in _COLUMNS if header.count(name) > 1]:
            raise InputError(f"{path} has two columns called {twice[0]!r}. Remove one.")
        number = first + reader.line_num
        for cells in reader:
            where, number = f"{path}, line {number}", first + reader.line_num
            filled = [cell for cell in cells if cell.strip()]
            is_comment = bool(filled) and re.match(r"#(\s|$)" if len(filled) > 1 else "#", cells[0].strip())
            if not filled or is_comment or [_column(cell) for cell in cells] == header:
                continue
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{where} has {len(cells)} values, and the header has {len(header)}. "
                    f"Put double quotes around a request that holds a {delimiter!r}."
                )
            yield where, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"{path}, line {number} is not valid CSV: {error}. Check its quotes.") from None
