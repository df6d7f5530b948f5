"""Finds out which session a journal belongs to when it cannot be read."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from baserate.experiments.storage.journal import Journal, journal_bytes, read_header
from baserate.experiments.storage.session_csv_check import SessionCsv, loose_id
from baserate.support.errors import BaserateError

SESSION_CODE = re.compile(rb'"session": ?"([0-9a-f]{32})"')


@dataclass
class HeaderClues:
    """What a damaged journal's first line still says."""

    code: str = ""
    participant: str = ""
    study: str = ""
    mode: str = ""
    started: str = ""
    intact: bool = False  # the first line is undamaged, so all of these are certain

    @classmethod
    def of(cls, path: Path) -> "HeaderClues":
        try:
            content = journal_bytes(path)
        except BaserateError:
            return cls()
        with suppress(BaserateError):
            header = read_header(path, content)
            study = Journal(path, header, []).study.name
            return cls(header.session, header.participant, study, header.mode, header.started, True)
        line = content.partition(b"\n")[0].decode(errors="replace")
        patterns = (
            r'"session":"([0-9a-f]{32})"',
            r'"participant":"([\w-]+)"',
            r'"study":\{"name":"([\w-]+)"',
            r'"mode":"(real|pilot|simulated)"',
        )
        matches = [re.search(pattern, line) for pattern in patterns]
        code, participant, study, mode = (match[1] if match else "" for match in matches)
        return cls(code, participant, study, mode)

    def could_match(self, csv: SessionCsv, name: str) -> bool:
        """Whether a CSV that has the journal's file name can be of the same session."""
        same_id = loose_id(csv.participant) == loose_id(self.participant)
        if self.intact and not csv.session:
            return same_id and csv.study == self.study
        if self.code and csv.session:  # in a damaged line, one of its digits may have changed
            wrong = sum(a != b for a, b in zip(self.code, csv.session, strict=False))
            return wrong <= (0 if self.intact else 1)
        return same_id or loose_id(csv.participant) == loose_id(name)
