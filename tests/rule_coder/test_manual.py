"""The examples in the tables of docs/rule-coder.md do what the page says."""

import re
from pathlib import Path

import pytest

import simgen
from simgen.rule_coder.edit.parse import parse_edit
from simgen.rule_coder.request import RequestWriter
from tests.edited import HOME, YARD, base

PAGE = (Path(__file__).parents[2] / "docs" / "rule-coder.md").read_text(encoding="utf-8")


def table_rows(*headers):
    """The rows of the tables whose first column has one of some headers."""
    tables = [re.search(rf"^\| {header} \|.*\n.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)[1] for header in headers]
    return "".join(tables).splitlines()


def examples(*headers):
    return [example for row in table_rows(*headers) for example in re.findall(r'"([^"]+)"', row)]


@pytest.mark.parametrize("request_text", examples("Family", "It reads"))
def test_a_request_has_nothing_unmet(request_text):
    assert RequestWriter(request_text).write().expectation.unmet == ()


@pytest.mark.parametrize("change", examples("Change"))
def test_an_edit_has_nothing_unmet(change):
    is_outdoors = re.search("rock|shed|fountain|bush|ground|bench_", change)
    intent = parse_edit(change, base(YARD if is_outdoors else HOME))
    assert intent.unmet == []
    assert intent.ignored == []


@pytest.mark.parametrize("row", table_rows("Cause"), ids=lambda row: row.split(" | ")[1])
def test_a_request_gives_the_entry_that_is_shown(row):
    request_text, entry = re.search(r'\| "(.+)" \| `(.+)` \|', row).groups()
    assert RequestWriter(request_text).write().expectation.unmet == (entry,)


@pytest.mark.parametrize("request_text", examples("Request"))
def test_a_request_is_refused(request_text):
    with pytest.raises(simgen.InputError, match="`model=`"):
        RequestWriter(request_text)


@pytest.mark.parametrize("change", examples("Edit"))
def test_an_edit_is_refused(change):
    with pytest.raises(simgen.InputError):
        parse_edit(change, base(HOME))
