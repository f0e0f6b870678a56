"""The reference covers the language, its examples run, and the manual holds the same text.

Run this file as a script to bring docs/scene-language.md up to date.
"""

import re
import textwrap
from pathlib import Path

import pytest

import simgen
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.calls import placement_args
from simgen.scene.language import CALLS
from simgen.scene.reference import TOPICS, compact_reference, describe_call, reference
from tests.maps import imported, ros_map

MANUAL = Path(__file__).parents[2] / "docs" / "scene-language.md"
BLOCK = re.compile(r"(<!-- reference: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def refreshed(page):
    def block(match):
        paragraphs = TOPICS[match[2]]().split("\n\n")
        wrapped = [text if text[0] == "|" else textwrap.fill(text, 120, break_on_hyphens=False) for text in paragraphs]
        return match[1] + "\n" + "\n\n".join(wrapped) + "\n\n" + match[3]

    return BLOCK.sub(block, page)


def test_the_manual_is_up_to_date():
    page = MANUAL.read_text()
    assert {topic for _, topic, _ in BLOCK.findall(page)} == set(TOPICS) - {"assets"}
    assert page == refreshed(page), "Run: python tests/scene/test_reference.py"


@pytest.mark.parametrize("name", CALLS)
def test_a_call_tells_of_each_argument_and_its_example_runs(name):
    call = describe_call(name)
    assert re.fullmatch(r"[A-Z][^.]+\.", call.summary)
    assert set(call.parameters.parameters) - {"self"} <= set(re.findall(r"`(\w+)[`=]", call.details))
    assert f"{name}(" in call.example
    base = imported(ros_map()) if name == "name_rooms" else None
    assert simgen.Family(call.example).attempt(base=base, sampling=simgen.Sampling(1)).report.ok
    assert call.signature() in reference()


def test_each_word_that_placement_reads_is_described():
    source = "".join(path.read_text() for path in Path(placement_args.__file__).parent.glob("*.py"))
    read = set(re.findall(r'where(?:\.get\(|\[)"(\w+)"', source)) | set(placement_args.RELATIONS)
    assert len(read) > 20
    assert read - {"width"} <= set(re.findall(r"^\| `(\w+)=", reference("where"), re.MULTILINE))


def test_signatures_show_the_defaults_of_the_code():
    assert describe_call("road").signature() == "road(points, *, width=7, pavement=2, curved=False)"


def test_it_lists_the_users_own_tables_too():
    Path("assets").mkdir()
    Path("assets/rooms.yaml").write_text("sauna: {area: [4, 6]}")
    assert "sauna" in reference("rooms")
    assert set(load_catalogue().designs) <= set(re.findall(r"\w+", reference("assets")))


def test_a_call_or_an_argument_can_be_looked_up():
    assert "count=4" in reference("place()")
    assert "`clumps=n`" in reference("Place")
    assert reference("around=") == reference("where")
    with pytest.raises(simgen.InputError, match=r"furnish.*The topics are: basics"):
        reference("furnishing")


def test_the_compact_form_is_short_and_takes_more_calls():
    text = compact_reference()
    assert "- `room(kind, area=None)` Add a room" in text
    assert len(text) < 1700
    assert "road(" not in text
    assert "road(points" in compact_reference("road")


if __name__ == "__main__":
    MANUAL.write_text(refreshed(MANUAL.read_text()))
