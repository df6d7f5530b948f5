"""JSON lines that end in a check: the CRC-32 of every byte of the file before the check's digits.

So the last line's check covers the whole file. The first check that fails shows where a line
was changed, lost, moved or brought in from another file. This detects accidents, not forgery.
"""

from codecs import BOM_UTF8
from collections.abc import Iterator
from zlib import crc32

CHECK_FIELD = b',"check":"'
_DIGITS = b'%08x"}'
_DIGITS_LENGTH = len(_DIGITS % 0)


def with_check(record: bytes, checksum: int = 0) -> bytes:
    """A JSON object as a whole line. `checksum` is that of the lines before it."""
    opening = record.removesuffix(b"}") + CHECK_FIELD
    return opening + _DIGITS % crc32(opening, checksum) + b"\n"


def has_check(line: bytes) -> bool:
    return line.endswith(CHECK_FIELD, 0, -_DIGITS_LENGTH)


def passes_check(lines: bytes, checksum: int = 0) -> bool:
    """Whether the last of these lines, given without its line feed, has the right check."""
    return lines.endswith(_DIGITS % crc32(lines[:-_DIGITS_LENGTH], checksum))


def numbered_lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    """The lines, without a byte-order mark, carriage returns or blank lines, which editors add."""
    for number, line in enumerate(content.removeprefix(BOM_UTF8).split(b"\n"), 1):
        if line.strip():
            yield number, line.rstrip(b"\r")


def checksum_of(content: bytes) -> int:
    return crc32(b"".join(line + b"\n" for _, line in numbered_lines(content)))
