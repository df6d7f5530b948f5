"""The sessions in journals and exports, as every command sees them.

pandas is imported only if there is an export, so that `note` and `withdraw` stay quick.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baserate.experiments.storage.file_search import Files, is_zip, search
from baserate.experiments.storage.find_sessions import Archive, load_sessions
from baserate.experiments.storage.journal import Journal
from baserate.experiments.storage.session_files import Stored
from baserate.support.errors import BaserateError
from baserate.support.progress import working

if TYPE_CHECKING:
    from baserate.analysis.dataset import Dataset


def read_sessions(
    files: Files, digest: Callable[[Journal], Any]
) -> tuple[Archive[Any], list[tuple[Path, "Dataset"]]]:
    """Return the sessions, and each exported data set that was made from tables, with its folder.

    `digest` takes from each journal what the caller needs. An export that cannot be read is added
    to `files.unsearched`.
    """
    exported: list[Stored[Any]] = []
    of_tables = []
    for folder in files.exports:
        from baserate.analysis.readers.sessions.exports import exported_sessions, read_export

        try:
            datasets = read_export(folder)
        except BaserateError as fault:
            files.unsearched[folder] = str(fault)
            continue
        for dataset in datasets:
            for path in dataset.sources:  # the search does not know each kind of task's table
                files.others.pop(path, None)
            if dataset.from_journals and dataset.study:
                exported += exported_sessions(folder, dataset)
            else:
                of_tables.append((folder, dataset))
    return load_sessions(files, digest, exported), of_tables


@contextmanager
def opened(files: Files) -> Iterator[Files]:
    """Delete any unzipped files on leaving, and name their zip in any error about them."""
    with closing(files):
        try:
            yield files
        except BaserateError as error:
            error.args = (files.shown(str(error)),)
            raise


@contextmanager
def sessions_in(data: Path, digest: Callable[[Journal], Any]) -> Iterator[Archive[Any]]:
    if not (data.is_dir() or is_zip(data)):
        raise BaserateError(f"{data}: there is no such data folder.")
    with opened(search(data)) as files:
        with working("Reading"):
            archive, _ = read_sessions(files, digest)
        yield archive
