import codecs
from pathlib import Path

import pytest

import simgen
from simgen.core.files.readers import parse_yaml
from simgen.curriculum.spec import load_curriculum
from tests.scenes import DIVIDED

CURRICULUM = (
    "levels:\n  - family: cour.PY\n    set: {clutter: [0.01, 0.5]}\nenvironment: {step_penalty: 0.02, sliding: true}\n"
)


def as_windows_saves(text):
    return codecs.BOM_UTF8 + (text + "\n\n").replace("\n", "\r\n").encode()


def test_curricula_and_programs_as_people_save_them_are_the_same():
    (folder := Path("mes études")).mkdir()
    (folder / "cour.PY").write_bytes(as_windows_saves(DIVIDED))
    (folder / "clean.yaml").write_text(CURRICULUM)
    (folder / "Étude 1.YAML").write_bytes(as_windows_saves(CURRICULUM.replace("0.01", "1e-2").replace("0.02", "2E-2")))
    assert load_curriculum(folder / "Étude 1.YAML") == load_curriculum(folder / "clean.yaml")
    assert simgen.load_family(folder / "cour.PY").build().hash == simgen.Family(DIVIDED).build().hash


def test_a_few_aliases_are_fine():
    assert parse_yaml("a: &x {b: 1}\nc: *x\nd: {<<: *x, e: 2}", Path("f")) == {
        "a": {"b": 1},
        "c": {"b": 1},
        "d": {"b": 1, "e": 2},
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "aliases written out",
        ),
        ("a0: &a0 {k: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)), "aliases"),
        ("a: &a [*a]", "aliases"),
        ("[" * 5000, "50 deep"),
        ("a: " + "x" * (2 << 20), "limit of 1 MB"),
    ],
    ids=range(5),
)
def test_yaml_past_a_limit_is_refused(text, cause):
    with pytest.raises(simgen.InputError, match=rf"big\.yaml.*{cause}"):
        parse_yaml(text, Path("big.yaml"))
