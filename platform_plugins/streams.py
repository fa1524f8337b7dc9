"""Standard output and error that may be closed at any time, and cost no result."""

import errno
import io
import os
import sys
from typing import Any

_NO_READER = (errno.EPIPE, errno.EIO, errno.EBADF)  # EIO comes from a terminal that hung up


class _Outliving(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Results that a full disk refuses are an error. A message that nobody reads is not.
            if self.fileno() == 1 and error.errno not in _NO_READER:
                raise
            return len(data)


def outlive_readers() -> None:
    """From now on, whatever this process writes to a closed stream is dropped."""
    # A descriptor that was closed from the start would otherwise go to the next file opened.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for descriptor, name in [(1, "stdout"), (2, "stderr")]:
        stream = getattr(sys, name)
        if stream is getattr(sys, f"__{name}__"):  # a caller's own replacement stays
            if stream:
                stream.flush()
            lasting = io.TextIOWrapper(
                io.BufferedWriter(_Outliving(descriptor, "w", closefd=False)),
                encoding=stream.encoding if stream else None,
                errors="backslashreplace",  # a terminal's encoding may lack a name's letters
                line_buffering=True,
            )
            setattr(sys, name, lasting)
