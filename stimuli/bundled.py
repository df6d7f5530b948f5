"""The bundled studies. Listing them only reads their files, so it needs no slow import."""

import tomllib
from pathlib import Path
from typing import NamedTuple

STUDIES = Path(__file__).with_name("studies")
# The CSV files of release 0.2.0 hold only these versions, and not the study itself.
VERSIONS_IN_0_2 = {
    ("battery", "en"): "13e1f804",
    ("cab", "en"): "30484d40",
    ("casscells", "en"): "998bf958",
    ("casscells", "de"): "dc499ee3",
    ("casscells", "es"): "19c2ce11",
    ("cosmides-tooby", "en"): "9049744d",
    ("description-experience", "en"): "a1f063da",
    ("dome-wills-2023", "en"): "6f4667eb",
    ("dome-wills-2025", "en"): "4e0d0b28",
    ("gluck-bower", "en"): "19b119e2",
    ("kruschke-1996", "en"): "06619e7e",
    ("kruschke-2001", "en"): "802c604a",
    ("lawyers-engineers", "en"): "4090c481",
    ("mammography", "en"): "5c0b6abf",
    ("medin-edelson", "en"): "dfec6722",
    ("medin-edelson", "de"): "4240773b",
    ("medin-edelson", "es"): "bb74472c",
    ("medin-edelson-ratios", "en"): "80836ff8",
    ("shared-cue-control", "en"): "0432370b",
    ("stengard-grid", "en"): "5496ac8c",
    ("three-hypotheses", "en"): "7c291359",
}


class Listing(NamedTuple):
    name: str
    title: str
    question: str
    citation: str
    minutes: int


def bundled_studies() -> list[str]:
    return sorted(path.stem for path in STUDIES.glob("*.toml"))


def listings() -> list[Listing]:
    files = (STUDIES / f"{name}.toml" for name in bundled_studies())
    studies = (tomllib.loads(file.read_text("utf-8")) for file in files)
    return [Listing(*(study[key] for key in Listing._fields)) for study in studies]
