import ast
import gc

import pytest

from simgen.scene.syntax import parse_code, parse_expression


def test_a_parse_survives_another_that_runs_in_the_middle_of_it():
    """The collector is where another thread gets its turn."""
    program, others = "place('crate', at=(1, 2))\n" * 2000, []

    def interrupt(phase, info):
        if not others:
            others.append(ast.parse("1"))

    gc.collect()
    gc.callbacks.append(interrupt)
    try:
        tree = parse_code(program)
    finally:
        gc.callbacks.remove(interrupt)
    assert len(tree.body) == 2000
    assert len(others) == 1


@pytest.mark.parametrize("text", ["", "a = 1", "1; 2", "1 +", "\0"])
def test_only_one_expression_is_an_expression(text):
    with pytest.raises(SyntaxError):
        parse_expression(text)
