import os
import tempfile

import pytest

# The tests keep out of the user's own cache folder. Commands that they start inherit this.
_cache = tempfile.TemporaryDirectory(prefix="ruledsl-tests-")
os.environ["XDG_CACHE_HOME"] = _cache.name


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    """No output is wrapped, whatever the terminal, unless a test asks for that."""
    monkeypatch.setenv("COLUMNS", "1000")


@pytest.fixture(params=[40, 0], ids=["seldom", "often"])
def however_often(request, monkeypatch):
    """Once as usual, and once as if every shape of request had kept coming, and so had its own functions."""
    monkeypatch.setattr("ruledsl.compiler.shapes._FIRST_USES", request.param)


def pytest_unconfigure():
    _cache.cleanup()
