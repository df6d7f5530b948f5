"""Finds out whose a journal is when it cannot be read."""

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
    certain: bool = False  # the line is whole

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
        code, participant, study, mode = (
            found[1] if (found := re.search(pattern, line)) else "" for pattern in patterns
        )
        return cls(code, participant, study, mode)

    def could_match(self, csv_file: SessionCsv, name: str) -> bool:
        """Whether a CSV with the journal's name can be of the same session."""
        same_id = loose_id(csv_file.participant) == loose_id(self.participant)
        if self.certain and not csv_file.session:
            return same_id and csv_file.study == self.study
        if self.code and csv_file.session:  # in a damaged line, one of its digits may have changed
            wrong = sum(a != b for a, b in zip(self.code, csv_file.session, strict=False))
            return wrong <= (0 if self.certain else 1)
        return same_id or loose_id(csv_file.participant) == loose_id(name)
