"""Does for a path what a Unix shell would, since on Windows and in Python it arrives as typed."""

import glob
from os import PathLike
from pathlib import Path


def expand_home(path: str | PathLike[str]) -> Path:
    """Only a ~ that stands alone is the home folder: `~draft.csv` is a file's name."""
    path = Path(path)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def expand_wildcards(path: Path) -> list[Path]:
    """`*`, `?` and `**`. Hidden files and folders are left out, as are Excel's lock files."""
    pattern = str(path).replace("[", "[[]")  # a bracket is part of a name
    # Path.glob would match hidden folders, such as a recycle bin.
    found = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
    return sorted(match for match in found if not match.name.startswith("~$"))
