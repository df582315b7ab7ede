import errno
import os

import pytest
from made_up_studies import contents

from transportnn.errors import InputError
from transportnn.report.folder import write_folder
from transportnn.report.ownership import Owner

RIVER = Owner(content="first", source="a/river.yaml")
FILES = {"report.md": b"old", "figure.png": b"old"}


@pytest.mark.parametrize("again", [RIVER, Owner("edited", RIVER.source), Owner(RIVER.content, "moved")])
def test_a_rerun_replaces_its_own_files_and_keeps_the_users(again, tmp_path):
    folder = write_folder(tmp_path, "river", RIVER, FILES)
    (folder / "notes.txt").write_bytes(b"mine")
    assert write_folder(tmp_path, "river", again, {"report.md": b"new"}) == folder
    assert {file.name: file.read_bytes() for file in folder.glob("[!.]*")} == {
        "report.md": b"new",
        "notes.txt": b"mine",
    }


def test_a_rerun_by_another_path_changes_no_byte(tmp_path):
    before = contents(write_folder(tmp_path, "river", RIVER, FILES))
    assert contents(write_folder(tmp_path, "river", Owner(RIVER.content, "moved"), FILES)) == before


def test_another_problem_of_the_same_name_gets_a_folder_of_its_own_and_keeps_it(tmp_path):
    first = write_folder(tmp_path, "river", RIVER, FILES)
    before, other = contents(first), Owner("second", "b/river.yaml")
    assert [write_folder(tmp_path, "river", other, FILES).name for _ in range(2)] == ["river-2"] * 2
    assert contents(first) == before


def test_a_users_file_in_the_way_is_not_overwritten(tmp_path):
    (tmp_path / "river").mkdir()
    (tmp_path / "river/report.md").write_bytes(b"mine")
    assert write_folder(tmp_path, "river", RIVER, FILES).name == "river-2"
    assert (tmp_path / "river/report.md").read_bytes() == b"mine"


def test_a_name_of_dots_stays_inside(tmp_path):
    assert write_folder(tmp_path / "out", "..", RIVER, FILES).resolve().parent == tmp_path / "out"


@pytest.mark.parametrize(
    ("fault", "seen"),
    [(OSError(errno.ENOSPC, "No space"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_fault_while_writing_leaves_the_earlier_report_whole(fault, seen, tmp_path, monkeypatch):
    write_folder(tmp_path, "river", RIVER, FILES)
    before, written = contents(tmp_path), []

    def fail_on_the_second_file(descriptor):
        if written:
            raise fault
        written.append(descriptor)

    monkeypatch.setattr(os, "fsync", fail_on_the_second_file)
    with pytest.raises(seen):
        write_folder(tmp_path, "river", RIVER, dict.fromkeys(FILES, b"new"))
    assert contents(tmp_path) == before
