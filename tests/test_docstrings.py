"""Every public name has a docstring with its arguments, what it returns, and an example that runs."""

import doctest
import inspect
import re

import pytest

import simgen

NAMES = sorted(set(simgen.__all__) - {"__version__"})


def section(docstring, *titles):
    """The text under the given Google-style headings."""
    pattern = rf"^(?:{'|'.join(titles)}):\n(.*?)(?=^\S|\Z)"
    return "\n".join(re.findall(pattern, docstring, re.MULTILINE | re.DOTALL))


@pytest.mark.parametrize("name", NAMES)
def test_the_docstring_has_the_arguments_and_the_result(name):
    public = getattr(simgen, name)
    docstring = inspect.getdoc(public)
    assert ">>> import simgen" in section(docstring, "Example")
    if inspect.isfunction(public):
        signature = inspect.signature(public)
        described = re.findall(r"^    \**(\w+):", section(docstring, "Args"), re.MULTILINE)
        assert described == list(signature.parameters)
        if signature.return_annotation is not None:
            assert section(docstring, "Returns")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_example_runs(name):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for example in doctest.DocTestFinder().find(getattr(simgen, name), globs={}):
        runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0
