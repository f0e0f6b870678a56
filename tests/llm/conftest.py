import pytest

from simgen.llm.account import Account


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait between tries, which are noted and not slept."""
    noted = []
    monkeypatch.setattr(Account, "wait", lambda self, seconds: noted.append(seconds))
    return noted
