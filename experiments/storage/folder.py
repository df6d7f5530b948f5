"""The folder in which one study's sessions land, which several computers may share."""

import platform
import shutil
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from baserate.experiments.session.assignment import Assignment
from baserate.experiments.storage.ids import IdTaken, id_key, next_free_id
from baserate.experiments.storage.journal import (
    SUFFIX,
    Facts,
    Header,
    Journal,
    Mode,
    now,
    read_journal,
    session_name,
)
from baserate.experiments.storage.withdrawal_record import (
    WITHDRAWN,
    count_withdrawn,
    hashed,
    withdrawn_hashes,
)
from baserate.stimuli.study import Study
from baserate.support.disk import check_writable
from baserate.support.errors import BaserateError

MIN_FREE_BYTES = 20_000_000
LOCK_WAIT_S = 60
_PREFIXES: dict[Mode, str] = {"real": "P", "pilot": "pilot-", "simulated": "sim-"}


@dataclass(frozen=True)
class Folder:
    """`DATA/STUDY` for real sessions, and `DATA/STUDY/pilot` or `.../simulated` for the others."""

    data: Path
    study: str
    mode: Mode = "real"

    @property
    def path(self) -> Path:
        own = self.data / self.study
        return own if self.mode == "real" else own / self.mode

    def prepare(self) -> None:
        """Find out now, not at the first response, whether a session can be stored here."""
        try:
            check_writable(self.path)
            with self.locked():  # some shares cannot lock
                pass
            free = shutil.disk_usage(self.path).free
        except OSError as error:
            raise BaserateError(
                f"{self.path}: cannot store data here ({error.strerror}). Choose another --data."
            ) from None
        if free < MIN_FREE_BYTES:
            raise BaserateError(
                f"{self.path}: the disk has only {free / 1e6:.1f} MB free, and a session starts "
                f"only with {MIN_FREE_BYTES / 1e6:.0f} MB. Make room, or choose another --data."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from enrolling or withdrawing anyone meanwhile."""
        locks = self.path / ".locks"
        check_writable(locks)  # on Windows, a lock that cannot be made looks like one that is held
        try:
            with FileLock(locks / ".folder.lock", timeout=LOCK_WAIT_S):
                yield
        except Timeout:
            raise BaserateError(f"{self.path}: another baserate keeps this folder busy.") from None

    def journal_path(self, participant: str) -> Path:
        return self.path / f"{participant}{SUFFIX}"

    def used_ids(self) -> dict[str, str]:
        """Each ID that any file here is named for, by its key."""
        files = [path for path in self.path.glob("[!.]*.*") if path.name != WITHDRAWN]
        return {id_key(name): name for name in map(session_name, files)}

    def next_id(self, station: str = "") -> str:
        prefix = _PREFIXES[self.mode]
        return next_free_id(
            self.used_ids().values(),
            f"{station}-{prefix}" if station else prefix,
            withdrawn=count_withdrawn(self.path),
        )

    def refuse_used(self, participant: str) -> None:
        if used := self.used_ids().get(id_key(participant)):
            raise IdTaken(
                f"{self.journal_path(used)}: the ID {used} is already used. Give another or, "
                "if that session is unfinished, add --resume to go on with it."
            )

    def places_taken(self, study: Study, station: str) -> Counter[Assignment]:
        """This station's finished and running sessions of this version of the design."""
        places = {}  # by session, so that a copied journal takes no second place
        for journal in self.journals():
            header = journal.header
            design = journal.study.version, id_key(header.station), header.mode
            with suppress(BaserateError):
                if design == (study.version, id_key(station), self.mode) and _holds_place(journal):
                    places[header.session] = Assignment(header.condition, header.task_order)
        return Counter(places.values())

    def journals(self) -> Iterator[Journal]:
        """Those that can be read, of sessions that are not withdrawn."""
        withdrawn = withdrawn_hashes(self.path)
        for path in self.path.glob(f"[!.]*{SUFFIX}"):
            try:
                journal = read_journal(path)
            except BaserateError:  # `status` reports it, and it must not turn a participant away
                continue
            if hashed(journal.header.session) not in withdrawn:
                yield journal


def _holds_place(journal: Journal) -> bool:
    if journal.status == "incomplete":
        if is_running(journal.path):
            return True
        journal = read_journal(journal.path)  # it may have finished since it was read
    return journal.status not in ("incomplete", "declined")


def running_lock(journal: Path) -> FileLock:
    """Held while a session runs. The system lets go of it however the process ends."""
    return FileLock(journal.parent / ".locks" / f"{id_key(journal.stem)}.lock")


def is_running(journal: Path) -> bool:
    lock = running_lock(journal)
    if not Path(lock.lock_file).exists():
        return False
    try:
        with lock.acquire(blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # a read-only copy of the folder, in which nothing can be running
        return False


@cache
def _software() -> Facts:
    found: Facts = {"python": platform.python_version(), "system": platform.system()}
    for package in ("baserate", "psychopy", "pyglet"):
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def new_header(study: Study, mode: Mode, participant: str, place: Assignment, seed: int) -> Header:
    return Header(
        session=uuid.uuid4().hex,
        participant=participant,
        mode=mode,
        condition=place.condition,
        task_order=place.task_order,
        seed=seed,
        started=now(),
        version=study.version,
        software=_software(),
        study=msgspec.Raw(study.as_json),
    )
