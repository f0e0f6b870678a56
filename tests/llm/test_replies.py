from pathlib import Path

import pytest

from simgen.llm.parsing import extract_program, strip_reasoning

PROGRAM = 'ground(8, 8)\nfor x in (2, 4):\n    box("crate", size=(1, 1, 1),\n        at=(x, 2))\n\nplace("tree")\n'
DRAFT = 'ground(9, 9)\nplace("tree")\nplace("bench")\nplace("bin")\nplace("rock")\nplace("bush")\n'
INDENTED = "".join(f"   {line}\n" for line in PROGRAM.splitlines())


def fenced(code, language="python"):
    return f"```{language}\n{code}```\n"


REPLIES = {
    "bare": PROGRAM,
    "prose": f"Sure!\n{fenced(PROGRAM)}Enjoy.",
    "prose and no fence": f"Sure! Here is the program:\n\n{PROGRAM}\nIt has two crates (and a tree).\n- Enjoy!",
    "prose and no fence, indented": f"Here it is:\n\n{INDENTED}\nThat is all.",
    "prose between lines": PROGRAM.replace("for x", "Then we add the crates:\nfor x"),
    "only a closing fence": f"{PROGRAM}```\nThis makes a yard.",
    "fence after a sentence": f"Here: {fenced(PROGRAM, 'Python')}",
    "fence glued to the code": f"```py\n{PROGRAM.rstrip()}```",
    "tildes and a title": f'~~~python title="scene.py"\n{PROGRAM}~~~',
    "fence in a list": f"1. Write this:\n   ```python\n{INDENTED}   ```\n2. Run it.",
    "windows": fenced(PROGRAM).replace("\n", "\r\n"),
    "a longer draft first": f"{fenced(DRAFT)}Wait, that has no crates. Final:\n{fenced(PROGRAM)}",
    "a draft left open": f"```python\n{DRAFT}{fenced(PROGRAM)}",
    "a snippet after": f"{fenced(PROGRAM)}For more room:\n{fenced('ground(20, 20)' + chr(10))}",
    "an addition after": f"{fenced(PROGRAM)}You could add:\n" + fenced('place("bin")\nplace("rock")\n'),
    "usage after": fenced(PROGRAM) + fenced("import simgen\n" + "pack = simgen.build('a.py', 'a')\n" * 9),
    "shell and output": fenced("simgen build a.py\n", "bash") + fenced(PROGRAM) + fenced("All is well\n" * 20, ""),
    "an abridged one after": fenced(PROGRAM) + fenced('ground(8, 8)\n# ...\nplace("bin")\nplace("rock")\n'),
    "a cut one after": f'{fenced(PROGRAM)}Or:\n```python\nground(9, 9)\nplace("bin")\nplace("ro',
    "another example after": f"{fenced(PROGRAM)}\nRequest: a park\n\n{fenced(DRAFT)}",
    "the request repeated": f"Request: a yard\n\n{fenced(PROGRAM)}",
    "thinking": f"<think>{fenced(DRAFT)}</think>{PROGRAM}",
    "thinking with no opening tag": f"Let me see.\n{fenced(DRAFT * 2)}</think>\n{fenced(PROGRAM)}",
    "thinking in brackets": f"[THINK]{fenced(DRAFT * 2)}[/THINK]{fenced(PROGRAM)}",
    "cut after the last line": f"```python\n{PROGRAM}",
}


@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
def test_the_program_is_found(reply):
    assert extract_program(reply) == PROGRAM


def test_a_program_given_in_steps_is_joined():
    steps = ["ground(8, 8)\n", 'table = place("table")\n', 'place("chair", around=table)\n']
    assert extract_program("Next:\n".join(map(fenced, steps))) == "".join(steps)


@pytest.mark.parametrize("reply", ["```ground(8, 8)```", "Use ```python ground(8, 8)``` for that."])
def test_a_fence_on_one_line(reply):
    assert extract_program(reply) == "ground(8, 8)\n"


@pytest.mark.parametrize("reply", ["", " \n", "```python\n```", "```python", f"<think>Perhaps\n{fenced(DRAFT)}"])
def test_an_empty_reply_and_unfinished_thoughts_hold_no_program(reply):
    assert extract_program(reply).strip() == ""


@pytest.mark.parametrize("code", ['ground(8, 8)\nplace("tr\n', "ground(8, 8\nfurnish()\n", "I cannot do that.\n"])
def test_mistakes_are_left_for_the_checks_to_report(code):
    assert extract_program(code) == extract_program(fenced(code)) == code


def test_every_built_in_program_comes_out_of_prose_unchanged():
    programs = [path.read_text() for path in (Path(__file__).parents[2] / "assets" / "families").glob("*.py")]
    assert len(programs) >= 10
    for program in programs:
        assert extract_program(f"Here it is.\n{fenced(program)}Done.") == program
        assert extract_program(program) == program
        assert program.endswith(found := extract_program(f"Here it is.\n\n{program}\nI hope that helps."))
        assert all(line[:1] in '#"' for line in program.removesuffix(found).splitlines())


def test_thoughts_are_left_out_even_if_a_tag_is_missing():
    assert strip_reasoning("a</think>b") == "b"
    assert strip_reasoning("a<think>b") == "a"
    assert strip_reasoning("a<thinking>b</thinking>c") == "ac"
