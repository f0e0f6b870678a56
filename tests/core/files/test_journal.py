"""The journal that resumable jobs keep, and the test that their settings are the same."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from simgen import InputError
from simgen.core.files.journal import Journal, require_same_settings

PATH = Path("journal.jsonl")


@dataclass(frozen=True)
class Step:
    number: int
    note: str = ""


@dataclass(frozen=True)
class End:
    seconds: float


def test_a_line_that_a_kill_cut_short_is_skipped_by_readers_and_dropped_on_recovery():
    journal = Journal(PATH, Step)
    journal.append(Step(1), Step(2))
    with PATH.open("ab") as file:
        file.write(b'{"number":')
    content = PATH.read_bytes()
    assert list(journal.read()) == [Step(1), Step(2)]
    assert PATH.read_bytes() == content
    assert journal.recover() == [Step(1), Step(2)]
    journal.append(Step(3))
    assert list(journal.read()) == [Step(1), Step(2), Step(3)]


def test_it_is_read_and_truncated_up_to_a_checkpoint():
    journal = Journal(PATH, Step, omit_defaults=True)
    journal.append(Step(1), Step(2), Step(3))
    assert "note" not in PATH.read_text()
    assert list(journal.read(2)) == [Step(1), Step(2)]
    journal.truncate(1)
    with pytest.raises(InputError, match="is damaged: it has 1 of its 2 entries"):
        journal.read(2)


def test_entries_of_several_classes_are_told_apart_by_their_tags():
    Journal(PATH, {"step": Step, "end": End}).append(Step(1), End(2.5))
    assert list(Journal(PATH, {"step": Step, "end": End}).read()) == [Step(1), End(2.5)]
    with pytest.raises(InputError, match="damaged at line 2"):
        list(Journal(PATH, {"step": Step}).read())


def test_an_edited_line_is_refused():
    Journal(PATH, Step).append(Step(1))
    PATH.write_text(PATH.read_text().replace('"number":1', '"number":2'))
    with pytest.raises(InputError, match="does not match its checksum"):
        Journal(PATH, Step).recover()


def test_each_changed_setting_is_named_and_a_new_one_is_no_change():
    stored = {"seed": 0, "levels": list(range(100))}
    require_same_settings(stored, {**stored, "new": 1}, Path("run"))
    with pytest.raises(InputError, match="seed was 0, and is now 1; levels has changed"):
        require_same_settings(stored, {"seed": 1, "levels": []}, Path("run"))
