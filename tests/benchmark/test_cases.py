from collections import Counter

import pytest
import yaml

from simgen.benchmark.cases import SAMPLING, is_valid, load_cases
from simgen.core.errors import InputError
from simgen.core.files.library import BUILT_IN
from simgen.generation.builder import Recipe
from simgen.generation.family import Family

SPLITS = ("learning", "test")
CASES = [case for split in SPLITS for case in load_cases(split)]


@pytest.mark.parametrize("split", SPLITS)
def test_the_splits_are_of_like_make_up(split):
    cases = load_cases(split)
    assert Counter(case.kind for case in cases) == {"text": 24, "edit": 6, "image": 4}
    assert Counter(case.level for case in cases if case.kind == "text") == {"easy": 8, "medium": 8, "hard": 8}


def test_no_request_is_repeated_or_is_one_that_a_coder_was_shown():
    requests = [case.request.lower() for case in CASES]
    tuned = yaml.safe_load((BUILT_IN / "benchmarks/requests.yaml").read_text(encoding="utf-8"))
    shown = "\n".join(path.read_text(encoding="utf-8") for path in (BUILT_IN / "agents").rglob("*.md")).lower()
    assert len(set(requests)) == len(requests)
    assert not set(requests) & set(tuned)
    assert not [case.id for case in load_cases("test") if case.request.lower() in shown]


def test_a_limit_covers_the_levels_evenly():
    assert Counter(case.level for case in load_cases("test", ("text",), 6)) == {"easy": 2, "medium": 2, "hard": 2}


def test_a_missing_picture_or_split_is_named(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("a: {level: easy, request: this, facts: [bent], reference: '', image: gone.png}")
    with pytest.raises(InputError, match=r"a: there is no picture .*gone\.png"):
        load_cases(str(path))
    with pytest.raises(InputError, match="learning"):
        load_cases("lerning")


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_the_reference_meets_its_facts_and_a_world_that_ignores_the_request_does_not(case):
    recipe = Recipe(Family(case.reference), case.seed, sampling=SAMPLING)
    trial = next((trial for trial in map(recipe.attempt, range(4)) if trial.report.ok), None) or recipe.attempt(0)
    assert is_valid(trial.world), trial.report.errors
    assert case.untrue(trial.world) == ()
    assert case.untrue(case.scene_request.edited_world or Family('room("room")').build(sampling=SAMPLING))
    assert len(case.reference.splitlines()) <= 12
