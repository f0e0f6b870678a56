"""Kinds of failure, relevance, and the rule that retires a skill."""

import random
from dataclasses import replace

import pytest
from scipy.stats import fisher_exact

import simgen
from simgen import Finding, Skill
from simgen.skills.retrieval import failure_kind, rank
from simgen.skills.store import SkillScore, Tally, chance_of_no_better
from simgen.world.origin import Expectation
from tests.skills.samples import CRATES, KENNEL


def finding(program, **counts):
    family = simgen.Family(f"ground(8, 8)\n{program}", expectation=Expectation(objects=counts))
    return family.attempt(sampling=simgen.Sampling(1)).report.errors[0]


def test_findings_are_of_one_kind_when_only_names_and_numbers_differ():
    pairs = [
        ("place('table', at=(4, 4))\nplace('sofa', at=(4, 4))", "place('bed', at=(3, 3))\nplace('chair', at=(3, 3))"),
        ("box('kite', size=(1, 1, 1), at=(2, 2, 1))", "place('crate', at=(5, 5, 2.5), name='top')"),
        ("place('table', at=(40, 4))", "place('dining_table', at=(4, -9))"),
        ("zzz(1)", "qqq_qqq()"),
        ("x = y", "x = other"),
    ]
    found = [(finding(a), finding(b)) for a, b in pairs]
    found.append((finding("place('chair')", chair=2), finding("place('street_lamp')", street_lamp=7)))
    found = [(a, replace(b, message=f"With seed 12 and size=3.5: {b.message}")) for a, b in found]
    assert [failure_kind(a) for a, _ in found] == [failure_kind(b) for _, b in found]
    assert len({failure_kind(a) for a, _ in found}) == len(found)


def test_only_relevant_skills_are_found_and_the_most_relevant_first():
    overlap = Finding("overlap", "a_1 overlaps b_1 by 0.2 m.")
    flat = Skill("flat", "Furniture.", "Advice.", "x", request="a flat with a kitchen and a sofa")
    clash = Skill("clash", "Clashes.", "Advice.", "x", request="a sofa in a park", failures=(failure_kind(overlap),))

    def names(query, *findings):
        return [skill.name for skill in rank([CRATES, KENNEL, flat, clash], query, findings)]

    assert names("a city with two cars in the rain") == names("") == names("a lobby with a sofa and a piano") == []
    assert names("a flat by the sea, for a painter") == ["flat"]
    assert names("two kitchens and three sofas") == ["flat"]
    assert names("a garden with roses, a pond and kennels") == ["kennel"]
    assert names("a garden with roses and a pond", Finding("code", "place(): Unknown asset 'kennel'.")) == ["kennel"]
    assert names("a city with two cars in the rain", overlap) == ["clash"]
    assert names("a flat with a kitchen and a sofa", overlap) == ["clash", "flat"]


@pytest.mark.parametrize("table", [(10, 2, 5, 4), (30, 30, 7, 0), (12, 0, 3, 3), (4, 0, 0, 0)])
def test_the_chance_is_fisher_s(table):
    shown, withheld = Tally(*table[:2]), Tally(*table[2:])
    counts = [[each.valid, each.rounds - each.valid] for each in (shown, withheld)]
    assert chance_of_no_better(shown, withheld) == pytest.approx(fisher_exact(counts, "less").pvalue)


def share_retired(with_it, without, skills=200):
    """Each is a function of the round's number, and gives its chance of being valid."""
    dice, retired = random.Random(0), 0
    for name in map(str, range(skills)):
        score = SkillScore()
        for number in range(160):
            use, chance = ("withheld", without) if score.withholds(name) else ("shown", with_it)
            score.count(use, dice.random() < chance(number))
        retired += bool(score.retired)
    return retired / skills


@pytest.mark.slow
def test_a_harmful_skill_is_retired_and_hard_requests_retire_almost_none():
    def harder(number):
        return 0.9 if number < 60 else 0.1

    shares = [
        share_retired(lambda _: 0.2, lambda _: 0.7),
        share_retired(lambda _: 0.5, lambda _: 0.5),
        share_retired(lambda _: 0.05, lambda _: 0.05),
        share_retired(harder, harder),
        share_retired(lambda _: 0.3, lambda _: 0.1),
    ]
    print(shares)  # noqa: T201 - shown with -s, for the manual
    assert shares[0] > 0.95
    assert max(shares[1:]) < 0.06
