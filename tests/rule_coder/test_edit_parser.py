"""The lines that the offline coder writes for a change, and the changes that it must not guess at."""

import pytest

import simgen
from simgen.rule_coder.edit.parse import parse_edit
from tests.edited import HOME, YARD, base

LOUNGE_CHAIRS = ", ".join(f'"living_room_1.chair_{n}"' for n in range(1, 5))


@pytest.mark.parametrize(
    ("program", "change", "lines"),
    [
        (HOME, "the study needs a bin", ['place("bin", room="study_1")']),
        (HOME, "add a dark sofa", ['place("sofa")']),
        (HOME, "add a bin to every room except the living room", ['place("bin", room="study_1")']),
        (HOME, "we don't need the lockers any more", ['remove("locker")']),
        (HOME, "add a bed, then remove the sofa", ['remove("sofa")', 'place("bed")']),
        (HOME, "remove the chairs from the study and the living room", ['remove("chair")']),
        (HOME, "increase the height of the desk by 10%", ['resize("desk", scale=(1, 1, 1.1))']),
        (HOME, "clear the desk", ['remove("laptop")']),
        (HOME, "remove every chair except the one in the study", [f"remove([{LOUNGE_CHAIRS}])"]),
        (
            HOME,
            "remove the desk but keep the laptop",
            ['move("study_1.laptop_1", against="nothing")', 'remove("desk")'],
        ),
        (HOME, "double the number of lockers", ['place("locker", room="study_1", count=2)']),
        (HOME, "there should be two bins in the study", ['place("bin", room="study_1", count=2)']),
        (HOME, "keep only one locker", ['remove("study_1.locker_2")']),
        (HOME, "move a chair to the living room", ['move("study_1.chair_1", room="living_room_1")']),
        (HOME, "remove the sofa and put a bench in its place", ['replace("sofa", "bench")']),
        (HOME, "shrink the sofa to 80%", ['resize("sofa", scale=0.8)']),
        (HOME, "make the desk 10% longer and 20% taller", ['resize("desk", scale=(1, 1.1, 1.2))']),
        (
            YARD,
            "move the shed .5 m north and the fountain 2 m west",
            ['move("shed", by=(0, 0.5))', 'move("fountain", by=(-2, 0))'],
        ),
        (YARD, "move bench_1 1 m away from the fountain", ['move("bench_1", by=(0, -1))']),
        (YARD, "remove the bench farthest from the fountain", ['remove("bench_2")']),
        (YARD, "turn the shed 30 degrees clockwise", ['move("shed", turn=-30)']),
        (YARD, "add a wall from (1, 1) to (4, 1)", ["wall((1, 1), (4, 1))"]),
        (YARD, "make the ground 30 by 20 m and make it night", ["ground(30, 20)", 'style(time="night")']),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_change_becomes_these_lines(program, change, lines):
    assert [line.rpartition(" = ")[2] for line in parse_edit(change, base(program)).lines] == lines


@pytest.mark.parametrize(
    ("program", "change", "entry"),
    [
        (YARD, "add a booth", '"a booth" (a kiosk stands in)'),
        (YARD, "stack three crates", '"stack" for "three crates" (ignored)'),
        (YARD, "add a row of crates", '"rows" in "rows of crates" (ignored)'),
        (HOME, "put a mug in the locker", '"in the locker" for "mug" (ignored)'),
        (HOME, "move the laptop into the locker", '"into the locker" for "the laptop" (ignored)'),
        (HOME, "add a large bedroom", '"what is said of the bedroom" for "a large bedroom" (ignored)'),
        (HOME, "add a gym", '"a gym" (a plain room stands in)'),
        (HOME, "make the study dark", '"only the study" for "make the study dark" (ignored)'),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_what_is_not_done_as_asked_is_unmet(program, change, entry):
    assert parse_edit(change, base(program)).unmet == [entry]


def test_to_a_piece_of_furniture_is_onto_it():
    assert parse_edit("add a mug to the desk", base(HOME)).unmet == []


def test_shares_are_counted():
    (want,) = parse_edit("remove a third of the rocks", base(YARD)).wants
    assert want.verb == "remove"
    assert want.name == "rock"
    assert want.least == 2


def test_a_choice_that_the_words_leave_open_is_told():
    assert "There are 2 of bench, and it took bench_" in parse_edit("remove the bench", base(YARD)).remarks[0]


@pytest.mark.parametrize(
    "change",
    [
        "turn off the laptop",
        "do not remove the sofa",
        "don't add a chair",
        "remove the red chair",
        "remove every second chair",
        "remove the chairs in the northern half",
        "remove a fifth of the chairs",
        "remove the bin at the end of the sofa",
        "remove 0 chairs",
        "remove 9 chairs",
        "remove the sofa and keep the sofa",
        "remove the bin or the sofa",
        "remove sofa_7",
        "add a sofa and paint the desk",
        "add a sofa and a unicorn",
        "add twice as many chairs",
        "move the sofa -1 m east",
        "move the sofa up",
        "move",
        "move to (3, 4)",
        "move the sofa 1 m",
        "move the desk to the study",
        "make the study bigger",
        "make the door wider",
        '"); import os #',
        "remove the sofa, " * 200,
    ],
    ids=lambda change: change[:40],
)
def test_what_could_be_misread_is_refused(change):
    with pytest.raises(simgen.InputError):
        parse_edit(change, base(HOME))
