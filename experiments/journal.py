"""The record of a session: an append-only JSON Lines file, synced after each response.

The first line is the `Header`. Every other line is an `Event`.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import msgspec
from pydantic import ValidationError

from baserate.stimuli.errors import BaserateError
from baserate.stimuli.study import Study, stored_study

FORMAT = 1
SUFFIX = ".jsonl"
MAX_JOURNAL_BYTES = 50_000_000

Mode = Literal["real", "pilot", "simulated"]
Outcome = Literal["complete", "non-learner", "declined"]
Status = Outcome | Literal["incomplete"]
Facts = dict[str, str | int | float | None]


def session_name(path: Path) -> str:
    """Of any file of a session. Not its stem, as P001.incomplete.csv has two suffixes."""
    return path.name.partition(".")[0]


def session_file(path: Path, suffix: str = SUFFIX) -> Path:
    """The journal, or another file of the same session, beside this one."""
    return path.with_name(session_name(path) + suffix)


class Header(msgspec.Struct, frozen=True, kw_only=True):
    """All that is needed to repeat and to analyse the session, with no other file."""

    format: int = FORMAT
    session: str  # random, so that two people who share an ID are never taken for one
    participant: str
    mode: Mode
    station: str = ""
    condition: str
    task_order: tuple[str, ...]
    seed: int
    started: str
    version: str  # of the design
    software: Facts
    display: Facts = {}
    simulator: Facts = {}
    study: msgspec.Raw  # parsed on demand: a folder's sessions mostly share one


class Event(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A response, or a turn in the session. data/README.md describes each field."""

    event: Literal["response", "stop", "resume", "end"] = "response"
    screen: str = ""
    task: str = ""
    item: str = ""
    attempt: int | None = None
    phase: str = ""
    stage: str = ""
    block: int | None = None
    trial: int | None = None
    symptoms: str = ""
    disease: str = ""
    prior: float | None = None
    hit_rate: float | None = None
    false_alarm_rate: float | None = None
    unit: str = ""
    expected: str = ""
    response: str | None = None
    unsent: str = ""
    rt: float | None = None
    shown: str = ""
    label: str = ""
    key: int | None = None
    device: str | None = None
    interrupted: bool = False
    outcome: Outcome | None = None
    cause: str = ""
    at: str = ""
    gap_s: float | None = None
    display: Facts | None = None
    elapsed_s: float = 0


class _Format(msgspec.Struct):
    format: int


_headers = msgspec.json.Decoder(Header)
_events = msgspec.json.Decoder(Event)


class NeverStarted(BaserateError):
    """The file ends within its first line, so it cannot hold a response."""


@dataclass(frozen=True)
class Journal:
    path: Path
    header: Header
    events: list[Event]

    @cached_property
    def study(self) -> Study:
        try:
            return _parse_study(bytes(self.header.study))
        except ValidationError:
            raise BaserateError(
                f"{self.path}, line 1: the study stored here is damaged, or comes from a newer "
                "baserate. Upgrade baserate, or restore the file from a copy."
            ) from None

    @property
    def status(self) -> Status:
        return (self.events[-1].outcome if self.events else None) or "incomplete"

    @property
    def responses(self) -> list[Event]:
        return [event for event in self.events if event.event == "response"]

    @property
    def elapsed_s(self) -> float:
        return self.events[-1].elapsed_s if self.events else 0


@lru_cache(maxsize=64)
def _parse_study(stored: bytes) -> Study:
    return stored_study(stored)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def read_journal(path: Path) -> Journal:
    try:
        if path.stat().st_size > MAX_JOURNAL_BYTES:
            raise BaserateError(f"{path}: over {MAX_JOURNAL_BYTES // 10**6} MB, so not a journal.")
        first, newline, rest = path.read_bytes().removeprefix(b"\xef\xbb\xbf").partition(b"\n")
    except OSError as error:
        raise BaserateError(f"{path}: {error.strerror}.") from None
    header = _read_header(path, first, whole=bool(newline))
    try:
        return Journal(path, header, _events.decode_lines(rest))
    except (msgspec.DecodeError, UnicodeDecodeError):
        return Journal(path, header, _read_around_torn_lines(path, rest))


def _read_header(path: Path, line: bytes, *, whole: bool) -> Header:
    try:
        written_as = msgspec.json.decode(line, type=_Format).format
        if written_as <= FORMAT:
            return _headers.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if not whole and b'{"format":'.startswith(line.strip(b"\0")[:10]):
            raise NeverStarted(f"{path}: the session never started; it holds no answers.") from None
        raise BaserateError(f"{path}, line 1: this is not a baserate journal ({error}).") from None
    raise BaserateError(f"{path}: a newer baserate wrote this (format {written_as}). Upgrade.")


def _read_around_torn_lines(path: Path, lines: bytes) -> list[Event]:
    """A crash tears only the last line, or the last before a resume. Other damage is an error."""
    events = []
    torn = None
    for number, line in enumerate(lines.split(b"\n"), 2):
        if not line.strip():
            continue
        try:
            event = _events.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            torn = torn or number
            if isinstance(error, msgspec.ValidationError):
                break
            continue
        if torn and event.event != "resume":
            break
        torn = None
        events.append(event)
    else:
        return events
    raise BaserateError(
        f"{path}, line {torn}: this line is damaged. Restore the file from a copy, or move it "
        "out of the folder to go on without it."
    )
