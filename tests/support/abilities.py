"""Marks that skip a test on a system that cannot do what it needs."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest


def _can_link(path):
    try:
        path.with_name("link").symlink_to(path)
    except OSError:
        return False
    return True


with TemporaryDirectory() as folder:
    (_file := Path(folder, "file")).touch()
    needs_links = pytest.mark.skipif(not _can_link(_file), reason="may not make symbolic links")
    needs_case = pytest.mark.skipif(_file.with_name("FILE").exists(), reason="needs a disk that tells A from a")

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs the named pipes or the permissions of POSIX")
