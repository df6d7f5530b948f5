"""Makes and reads data folders, for tests of who is counted."""

import shutil
from pathlib import Path

from checkout import ROOT
from lab import Scripted

from baserate.analysis.readers.read import read_datasets as read
from baserate.experiments.session.dry_run import always_correct

RELEASE = ROOT / "tests" / "fixtures" / "release-0.2.0"


def answering(text, patience=None):
    return Scripted(
        lambda screen: text if screen.name == "answer" else always_correct(screen), patience
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def zipped(folder, path):
    return Path(shutil.make_archive(path.with_suffix(""), "zip", folder))


def counted(source, **options):
    """The answer of each finished session that is not excluded, which must be of one data set."""
    [dataset], _ = read(source, **options)
    people = dataset.participants.query("status == 'complete' and excluded == ''")
    answers = dataset.answers[dataset.answers["participant"].isin(people["participant"])]
    assert answers["participant"].is_unique
    return dict(zip(answers["participant"], answers["answer"], strict=True))


def told(source, **options):
    """All that is said about the input."""
    datasets, remarks = read(source, **options)
    return " ".join([*(warning for each in datasets for warning in each.warnings), *remarks])
