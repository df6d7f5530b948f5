"""A user's file as text."""

import re
from dataclasses import dataclass
from pathlib import Path

from baserate.stimuli.errors import BaserateError

# What Excel and Notepad write in western Europe and the Americas, Russia, China and Japan.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "gb18030", "cp932"]
_CELL_OR_WORD = re.compile(rb"[^\s,;]+")


@dataclass(frozen=True)
class Decoded:
    text: str  # with every line ending as a line feed
    encoding: str

    @property
    def is_unicode(self) -> bool:
        return self.encoding.lower().startswith("utf")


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
    """`legacy` is the encoding to use if the file is not valid UTF-8. Without it, chardet says."""
    content = read_bytes(path, max_bytes)
    encoding = "utf-8" if _is_utf8(content) else legacy or _detect(content)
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


def _is_utf8(content: bytes) -> bool:
    return b"\0" not in content and content.decode(errors="ignore").encode() == content


def _detect(content: bytes) -> str:
    # An accent here and there is too little for chardet, which takes `café` and `£5` for Cyrillic.
    if not re.search(rb"[\x80-\xff].?[\x80-\xff]", content):
        return "cp1252"

    import chardet  # slow to import, and most files are UTF-8

    # chardet weighs only the first 16 kB, and rules out Chinese and Japanese where a few characters
    # recur often, as a group's name does. So it is shown each word that is not ASCII, once.
    words = (word for word in dict.fromkeys(_CELL_OR_WORD.findall(content)) if not word.isascii())
    sample = content if b"\0" in content else b",".join([b"", *words, b""])
    found = chardet.detect(
        sample, include_encodings=ENCODINGS, compat_names=False, prefer_superset=False
    )
    return found["encoding"] or "utf-8"
