"""Random damage to a data folder with journals of both formats."""

import shutil
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from data_folders import RELEASE, answering, contents, read
from lab import sit
from stand_in import StandIn, visit

import baserate
from baserate import BaserateError
from baserate.experiments.session.dry_run import always_correct

# What each answered, or None. P002 and N2 are excluded.
ANSWERS = {
    "P001": "2",
    "P002": "95",
    "P003": "95",
    "P005": None,
    "N1": "11",
    "N2": "22",
    "N3": None,
}
HARMS = ["byte", "byte", "byte", "cut", "cut at a line", "empty", "copy", "rename", "delete"]


def make_folder(data):
    folder = Path(shutil.copytree(RELEASE / "data" / "casscells", data / "casscells"))
    for name in ("N1", "N2", "N3"):
        sit(data, "casscells", name, answering(ANSWERS[name], None if ANSWERS[name] else 2))
    baserate.exclude("N2", "asleep", data=data)
    return folder


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return make_folder(tmp_path_factory.mktemp("whole"))


def damage(folder, rng):
    """Harms up to three people, a file of each. Returns whose each file now is."""
    owners = {path: path.name.partition(".")[0] for path in sorted(folder.glob("[PN]*"))}
    for person in rng.sample(sorted(ANSWERS), rng.randint(1, 3)):
        path = rng.choice([path for path in owners if owners[path] == person])
        content, harm = path.read_bytes(), rng.choice(HARMS)
        # Most of a journal's bytes are its first line, and most of what matters is not.
        place = rng.randrange(rng.choice([0, max(0, len(content) - 900)]), len(content))
        if harm == "byte":
            byte = rng.choice([content[place] ^ 1, rng.randrange(256)])
            path.write_bytes(content[:place] + bytes([byte]) + content[place + 1 :])
        elif harm in ("cut", "cut at a line", "empty"):
            line_end = content.rfind(b"\n", 0, place) + 1
            path.write_bytes(content[: {"cut": place, "cut at a line": line_end}.get(harm, 0)])
        if harm in ("copy", "rename"):
            names = [f"{path.stem} - Copy{path.suffix}", f"{path.name}.bak", f"old/{path.name}"]
            new = folder / rng.choice([*names, f"file {len(owners)}-{place}{path.suffix}"])
            new.parent.mkdir(exist_ok=True)
            new.write_bytes(content)
            owners[new] = person
        if harm in ("rename", "delete"):
            path.unlink()
            del owners[path]
    return owners


def check(whole, tmp_path, seed, *, fully):
    rng = Random(seed)
    folder = Path(shutil.copytree(whole, tmp_path / "data" / "casscells"))
    owners, data = damage(folder, rng), folder.parent
    try:
        datasets, remarks = read(data)
    except BaserateError as error:  # format 1 has no check on the plan that it stores
        assert "different analysis plans" in str(error)
        datasets, remarks = read(data, study="casscells")
    said = " ".join([*(text for dataset in datasets for text in dataset.warnings), *remarks])
    people = [row for dataset in datasets for row in dataset.participants.itertuples()]
    answers = {row.participant: row.answer for d in datasets for row in d.answers.itertuples()}
    for person, answer in ANSWERS.items():
        own = [row for row in people if row.participant.partition(" ")[0] == person]
        named = person in said or any(p.name in said for p in owners if owners[p] == person)
        found = [(row.status, answers.get(row.participant)) for row in own]
        assert named or found == [("complete" if answer else "incomplete", answer)], person
        assert len(own) <= 1, person
        if person.startswith("N"):  # today's format lets no change through, named or not
            assert all(answers.get(row.participant) == answer for row in own)
            assert all(bool(row.excluded) == (person == "N2") for row in own)
    status = baserate.status(data)
    if len({dataset.study.name for dataset in datasets}) == len(status.conditions):
        assert sorted(status.sessions["participant"]) == sorted(row.participant for row in people)
    if fully:
        baserate.analyze(data, study="casscells")
        baserate.export(data, out=tmp_path / "export", study="casscells")

    gone = rng.choice(sorted(ANSWERS))
    before, deleted = contents(data), None
    with suppress(BaserateError):
        deleted = baserate.withdraw(gone, data=data, confirm=True)
    for path, person in owners.items():
        if person != gone or deleted is None:
            assert path.read_bytes() == before[path]
        elif path.exists() and gone.encode() in before[path]:
            assert path in deleted.left
    if deleted is not None:
        assert gone not in {*baserate.status(data).sessions["participant"]}
    with suppress(BaserateError):
        visit(
            "casscells", rng.choice(["P005", "N3"]), StandIn(always_correct), data=data, resume=True
        )


@pytest.mark.parametrize("seed", [*range(30), 52, 219, 300, 497])
def test_nobody_is_dropped_doubled_or_deleted_unannounced(whole, tmp_path, seed):
    check(whole, tmp_path, seed, fully=seed < 4)
