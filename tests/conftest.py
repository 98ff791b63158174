import os
import tempfile

# The tests keep out of the user's own cache folder. Commands that they start inherit this.
_cache = tempfile.TemporaryDirectory(prefix="ruledsl-tests-")
os.environ["XDG_CACHE_HOME"] = _cache.name


def pytest_unconfigure():
    _cache.cleanup()
