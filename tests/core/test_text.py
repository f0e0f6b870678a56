"""Counts and shortened lists in messages."""

from simgen.core.text import join_limited, limit_lines, pluralize


def test_a_count_agrees_with_its_noun():
    assert [pluralize(count, "world") for count in (0, 1, 1200)] == ["0 worlds", "1 world", "1,200 worlds"]
    assert pluralize(2, "mesh", "meshes") == "2 meshes"


def test_a_long_list_ends_with_the_number_left_out():
    assert join_limited("abc", 3) == "a, b, c"
    assert join_limited("abcde", 3, "; ") == "a; b; c and 2 more"
    assert limit_lines("ab", 2) == ["a", "b"]
    assert limit_lines("abc", 2, prefix="- ") == ["- a", "- b", "- and 1 more"]
