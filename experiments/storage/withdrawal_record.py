"""The record of withdrawals, by which any copy of a withdrawn session is recognised and skipped.

Each line of `withdrawn.count` is one withdrawal: the study, the mode, and one-way hashes of what
identifies the session's files. It tells nothing about the person to anyone who lacks those files.
0.2.0 wrote a random line instead, which can only be counted.
"""

import hashlib
from pathlib import Path
from typing import NamedTuple

from baserate.support.disk import sync_file, sync_folder
from baserate.support.errors import BaserateError

WITHDRAWN = "withdrawn.count"
RETIRED = ".retired"  # an empty file that keeps a withdrawn serial number from being offered again


class Withdrawal(NamedTuple):
    study: str  # empty in a line from 0.2.0, as is the mode
    mode: str
    hashes: tuple[str, ...]  # the first identifies the withdrawal, if several lines record it


def hashed(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:16]


def read_withdrawals(path: Path) -> list[Withdrawal]:
    try:
        lines = path.read_text("utf-8-sig", "replace").split()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise BaserateError(
            f"{path}: {error.strerror}, so it is not known who withdrew their data."
        ) from None
    return [
        Withdrawal(parts[0], parts[1], (*parts[2:],))
        if len(parts) > 2
        else Withdrawal("", "", (line,))
        for line in lines
        for parts in [line.split(",")]
    ]


def record_withdrawal(folder: Path, withdrawal: Withdrawal) -> None:
    path = folder / WITHDRAWN
    if withdrawal in read_withdrawals(path):
        return
    line = ",".join([withdrawal.study, withdrawal.mode, *withdrawal.hashes]).encode() + b"\n"
    if path.exists() and path.read_bytes()[-1:].strip():
        line = b"\n" + line
    with path.open("ab", buffering=0) as file:
        file.write(line)
        sync_file(file.fileno())
    sync_folder(folder)


def count_withdrawn(folder: Path) -> int:
    return len({withdrawal.hashes[0] for withdrawal in read_withdrawals(folder / WITHDRAWN)})


def withdrawn_hashes(folder: Path) -> set[str]:
    return {each for line in read_withdrawals(folder / WITHDRAWN) for each in line.hashes}
