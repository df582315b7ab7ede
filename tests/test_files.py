import errno
import os
import sys

import pytest

from transportnn.errors import InputError
from transportnn.files import atomic_output, write_atomically


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "result.txt"
    path.write_bytes(b"earlier")
    return path


def test_missing_folders_are_made(tmp_path):
    write_atomically(tmp_path / "a" / "b" / "c.txt", b"new")
    assert (tmp_path / "a" / "b" / "c.txt").read_bytes() == b"new"


def test_an_interrupt_leaves_the_earlier_file_and_nothing_else(earlier):
    with pytest.raises(KeyboardInterrupt), atomic_output(earlier) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert list(earlier.parent.iterdir()) == [earlier]
    assert earlier.read_bytes() == b"earlier"


def test_a_full_disk_is_named_and_leaves_the_earlier_file(earlier, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"result\.txt: cannot write the file: No space left"):
        write_atomically(earlier, b"new")
    assert list(earlier.parent.iterdir()) == [earlier]
    assert earlier.read_bytes() == b"earlier"


def test_a_folder_is_not_replaced(earlier):
    with pytest.raises(InputError, match="cannot write"):
        write_atomically(earlier.parent, b"new")
    assert earlier.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege there.")
def test_a_link_keeps_pointing_at_the_file(earlier):
    link = earlier.with_name("latest.txt")
    link.symlink_to(earlier)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert earlier.read_bytes() == b"new"
