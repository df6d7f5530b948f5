"""Does for a path what a Unix shell would, since on Windows and in Python it arrives as typed."""

import glob
import os
from pathlib import Path


def expand_home(path: str | os.PathLike[str]) -> Path:
    """`~`, and `~name` if there is such a user. `~draft.csv` is a file's name."""
    # Windows would take any name for a user's, and pathlib fails on one that it does not know.
    if os.name == "nt" and Path(path).parts[:1] != ("~",):
        return Path(path)
    return Path(os.path.expanduser(path))  # noqa: PTH111


def expand_wildcards(path: Path) -> list[Path]:
    """`*`, `?` and `**`. Hidden files and folders are left out, as are Excel's lock files."""
    pattern = str(path).replace("[", "[[]")  # a bracket is part of a name
    # Path.glob would match hidden folders, such as a recycle bin.
    found = set(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207
    # A closing ** matches each folder and also all that is in it, which must not be read twice.
    outermost = (match for match in found if found.isdisjoint(match.parents))
    return sorted(match for match in outermost if not match.name.startswith("~$"))
