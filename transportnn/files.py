"""Files that are written whole or not at all, and short messages where the system refuses."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from transportnn.errors import InputError


def write_atomically(path: str | Path, data: bytes) -> None:
    """Make ``data`` the content of ``path``, or leave ``path`` as it was."""
    with atomic_output(path) as file:
        file.write(data)


@contextmanager
def atomic_output(path: str | Path) -> Iterator[BinaryIO]:
    """A file that takes the place of ``path`` only when the block ends without an exception.

    Missing folders are made. A link keeps pointing at the file, and a device or pipe is written in place.
    """
    with _refusals(path, "write"):
        if Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".transportnn-{secrets.token_hex(8)}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())  # A full disk may say so only now.
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def standard_output() -> Iterator[BinaryIO]:
    """Standard output for bytes, with the messages of a file."""
    with _refusals("Standard output", "write"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Turn a failure to read ``path`` inside the block into an `InputError`."""
    with _refusals(path, "read"):
        yield


@contextmanager
def _refusals(path: str | Path, verb: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # A reader such as head has seen enough, which needs no message.
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot {verb} the file: {error.strerror or error}.") from None
