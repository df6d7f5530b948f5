"""Writes files safely, on systems and network drives that differ in what they allow."""

import os
import sys
import uuid
from contextlib import suppress
from pathlib import Path

RESERVE_BYTES = 256_000


def check_writable(folder: Path) -> None:
    """Make the folder if need be, and raise `OSError` unless a new file can be written in it.

    This avoids `tempfile`, which on Windows answers a refusal by trying two billion other names.
    """
    folder.mkdir(parents=True, exist_ok=True)
    probe = folder / f".{uuid.uuid4().hex[:8]}.part"
    try:
        probe.write_bytes(b"\n")
    finally:
        with suppress(OSError):
            probe.unlink()


def sync_file(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # A Mac's fsync leaves the data in the drive's cache. Network drives refuse the full one.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make a new file's name survive a power cut, where the system and the drive allow it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_whole(path: Path, content: bytes, *, sync: bool = True) -> None:
    """Whatever happens meanwhile, the file holds either all of this or what it held before."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            if sync:
                file.flush()
                sync_file(file.fileno())  # or a power cut could leave it empty for good
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def drafts_of(paths: list[Path]) -> list[Path]:
    """The temporary files that `write_whole` left for these paths, if it was killed."""
    drafts = {folder: [*folder.glob(".*.part")] for folder in {path.parent for path in paths}}
    return [d for path in paths for d in drafts[path.parent] if d.name.startswith(f".{path.name}.")]


def _reserve(folder: Path) -> Path:
    return folder / ".locks" / ".reserve"


def keep_reserve(folder: Path) -> None:
    """Set some space aside, so that one more response can be saved when the disk fills."""
    path = _reserve(folder)
    with suppress(OSError):
        if not path.exists():
            path.write_bytes(os.urandom(RESERVE_BYTES))  # zeros might be compressed to nothing


def free_reserve(folder: Path) -> None:
    with suppress(OSError):
        _reserve(folder).unlink()
