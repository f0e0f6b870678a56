import pytest

from simgen.scene import sandbox
from simgen.scene.spec import SceneError
from tests.scenes import attempt, only_error, world


@pytest.fixture(autouse=True)
def short_limit(monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 0.9)


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("while True:\n    pass", 2, "time limit"),
        pytest.param(
            "def spin():\n    n = 0\n    while n >= 0:\n        n += 1\nspin()", 4, "time limit", marks=pytest.mark.slow
        ),
        pytest.param(
            "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
            2,
            "time limit",
            marks=pytest.mark.slow,
        ),
        ("hoard = []\nwhile True:\n    hoard.append('x' * 100000)", 3, "memory limit"),
        ("x = [0] * 10**10", 2, "memory limit"),
        pytest.param("while True:\n    print('x' * 1000)", 2, "output limit", marks=pytest.mark.slow),
        ("def f():\n    f()\nf()", 3, "RecursionError"),
        ("while True:\n    box('crate', (1, 1, 1), count=1000)", 3, "at most 5000 objects"),
        ("x = 1\nopen('secret.txt').read()", 3, "cannot use files"),
        ("import os\nos.listdir('.')", 3, "cannot use files"),
        ("import numpy", 2, "not in the sandbox"),
        ("x = (", 2, "not valid Python"),
        ("x = 1 / 0", 2, "ZeroDivisionError"),
        ("'é' * 99\nplase('table')", 3, "Did you mean place()?"),
        ("place('table', room=kitchen)", 2, "'kitchen' is not defined"),
        ("list(map(lambda name: place(name), ['table']))", 2, "for loop"),
        ("raise ValueError('\\x1b[2J' + 'a' * 10**6)", 2, "ValueError"),
    ],
)
def test_a_program_that_misbehaves_gets_a_code_finding_with_its_line(code, line, words):
    finding = only_error(f"ground(8, 8)\n{code}", "code")
    assert finding.line == line
    assert words in finding.message
    assert finding.message.isprintable()
    assert len(finding.message) < 400


def test_a_loop_of_scene_calls_is_stopped_by_the_deadline(monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_TOTAL_SECONDS", 0.3)
    finding = only_error("while True:\n    param('a', 1)", "code")
    assert finding.line == 2
    assert "does not end" in finding.message


def test_no_file_is_written(tmp_path):
    only_error(f"open({str(tmp_path / 'made.txt')!r}, 'w').write('x')", "code")
    assert list(tmp_path.iterdir()) == []


def test_the_other_checks_are_not_run_when_the_code_fails():
    checks = attempt("x = (").report.checks
    assert checks.pop("code") == "failed"
    assert set(checks.values()) == {"not_run"}


def test_scene_code_cannot_catch_its_own_mistakes():
    assert only_error("ground(8, 8)\ntry:\n    place('nope')\nexcept Exception:\n    pass", "code").line == 3


def test_random_follows_the_seed_and_the_clock_and_prints_change_nothing(capfd):
    code = "import time\ntime.sleep(99)\nprint('hi')\nground(8 + random.random() + time.time() % 1, math.tau)"
    assert world(code, 1).bounds == world(code, 1).bounds != world(code, 2).bounds
    assert capfd.readouterr() == ("", "")


@pytest.mark.slow
def test_the_line_of_an_endless_loop_is_found_on_a_base():
    with pytest.raises(SceneError, match="time limit") as caught:
        sandbox.run_program('name_rooms(["study"])\nwhile True:\n    pass', 0, {}, base_room_areas=[12.0])
    assert caught.value.finding.line == 2
