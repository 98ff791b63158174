"""Standard output and standard error, which may be closed, full, or a pipe that nobody reads any more."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Windows reports a pipe with no reader as an invalid argument.
_READER_GONE = (errno.EPIPE, errno.EINVAL)


@contextmanager
def standard_streams() -> Iterator[None]:
    """Makes them ready for any text, and turns a failure to write into a message and exit status 1."""
    # Python gives None for a closed stream. Writing to the stand-in for the output fails, as it should.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write to a pipe or a file in a code page that lacks most of the world's letters.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.filename:  # A stream has no name, so this is some other fault.
            raise
        if error.errno not in _READER_GONE:
            with suppress(OSError):
                message = f"error[unwritable-file]: the output cannot be written: {error.strerror or error}"
                print(message, file=sys.stderr, flush=True)
        for stream in (sys.stdout, sys.stderr):  # Python would try what is left again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        sys.exit(1)
