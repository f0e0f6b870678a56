"""The tags by which a job's journal stores its events."""

import json
from pathlib import Path
from typing import get_args

from simgen.jobs import request_journal

STORED_FIELDS = {
    "began": ["request"],
    "drafted": ["family"],
    "adopted": ["family", "seed", "plain", "free", "repairs"],
    "missed": ["repairs"],
    "failed": ["line", "seed", "errors"],
    "made": ["line", "world"],
    "steadied": ["line"],
    "dropped": ["line"],
    "ended": ["seconds", "cause"],
    "withdrawn": [],
    "spending": ["model", "purpose", "cached", "calls", "input_tokens", "output_tokens", "seconds"],
}


def test_every_released_tag_still_names_an_event_with_its_fields():
    for tag, names in STORED_FIELDS.items():
        assert set(names) <= set(request_journal.EVENTS[tag].__dataclass_fields__), tag


def test_every_event_has_a_tag():
    assert set(request_journal.EVENTS.values()) == set(get_args(request_journal.Event))


def test_renaming_a_class_does_not_change_what_is_stored():
    started = request_journal.RequestStarted
    started.__name__ = "Renamed"
    try:
        request_journal.RequestJournal(Path(), lambda name: True).add(started("a yard"))
    finally:
        started.__name__ = "RequestStarted"
    assert json.loads(Path(request_journal.JOURNAL).read_text())["event"] == "began"
    assert request_journal.RequestJournal(Path(), lambda name: True).request == "a yard"
