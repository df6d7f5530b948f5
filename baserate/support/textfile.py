"""Reads a user's file as text, in whatever encoding it was saved."""

from dataclasses import dataclass
from pathlib import Path

import chardet

from baserate.support.errors import BaserateError

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16"]
# What else Excel and Notepad write: in western Europe and the Americas, Russia, China and Japan.
ENCODINGS = [*UNICODE, "cp1252", "cp1251", "gb18030", "cp932"]


@dataclass(frozen=True)
class Decoded:
    text: str  # with every line ending as a line feed
    encoding: str

    @property
    def is_unicode(self) -> bool:
        return self.encoding in UNICODE


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if not path.is_file():
            raise BaserateError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        if path.stat().st_size > max_bytes:
            raise BaserateError(f"{path} has more than the limit of {max_bytes:,} bytes.")
        return path.read_bytes()
    except OSError as error:
        raise BaserateError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path, max_bytes: int) -> str:
    return decode_file(path, max_bytes).text


def decode_file(path: Path, max_bytes: int, legacy: str | None = None) -> Decoded:
    """`legacy` is the encoding to use if the file is not Unicode. Without it, chardet guesses."""
    content = read_bytes(path, max_bytes)
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False
    )["encoding"]
    encoding = (found if found in UNICODE else legacy or found) or "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise BaserateError(
            f"{path}, line {line}: this is not text in {encoding}. Save the file as UTF-8."
        ) from None
    if "\0" in text:
        raise BaserateError(f"{path} is not text: it holds null bytes. Save it as UTF-8.")
    return Decoded(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding)
