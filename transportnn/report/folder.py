"""A report's folder, which is written whole or not at all."""

import os
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from transportnn.errors import InputError
from transportnn.files import write_atomically
from transportnn.network.network import Network
from transportnn.report.ownership import Owner, free_path
from transportnn.study.record import as_json, read_json

MANIFEST_FILE = ".transportnn.json"

Files = Mapping[str, bytes | Network]


@dataclass(frozen=True)
class _Manifest:
    """Whose report a folder holds, and which of its files belong to it. Any other is the user's."""

    owner: Owner
    files: tuple[str, ...]


def write_folder(out: Path, name: str, owner: Owner, files: Files) -> Path:
    """The folder in ``out`` that now holds ``files``, in place of the owner's earlier report."""
    try:
        folder = free_path(out, name, "", lambda path: _may_take(path, owner, files))
        if (earlier := _manifest(folder)) and earlier.owner.content == owner.content:
            owner = earlier.owner  # So that a rerun by another path changes no byte.
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".transportnn-", dir=out) as drafts:
            draft = Path(drafts, folder.name)
            for file, content in {**files, MANIFEST_FILE: as_json(_Manifest(owner, tuple(files)))}.items():
                if isinstance(content, Network):
                    content.save(draft / file)
                else:
                    write_atomically(draft / file, content)
            # Ctrl-C interrupts only the main thread, which then waits for this one to finish.
            with ThreadPoolExecutor(1) as undisturbed:
                undisturbed.submit(_move_in, draft, folder).result()
    except OSError as error:
        raise InputError(f"{out}: cannot write the report {name}: {error.strerror or error}.") from None
    return folder


def _may_take(folder: Path, owner: Owner, files: Collection[str]) -> bool:
    manifest = _manifest(folder)
    if not folder.is_dir() or (manifest and not owner.is_same(manifest.owner)):
        return False
    ours = (*manifest.files, MANIFEST_FILE) if manifest else ()
    return not any(os.path.lexists(folder / file) for file in (*files, MANIFEST_FILE) if file not in ours)


def _move_in(draft: Path, folder: Path) -> None:
    """Only renames and deletes, which take an instant and no room on the disk."""
    if not folder.exists():
        draft.rename(folder)
        return
    earlier = _manifest(folder)
    fresh = sorted(file.name for file in draft.iterdir())
    for name in fresh:
        (draft / name).replace(folder / name)
    for file in list(folder.iterdir()):
        if earlier and file.name in earlier.files and file.name not in fresh:
            file.unlink()


def _manifest(folder: Path) -> _Manifest | None:
    try:
        return read_json(folder / MANIFEST_FILE, _Manifest)
    except InputError:
        return None
