import json
import os

import pytest
from lab import Scripted, lines, sit

from baserate import BaserateError
from baserate.experiments.journal import NeverStarted, read_journal
from baserate.experiments.rehearsal import flawless


def test_each_response_is_synced_before_the_next_screen(tmp_path, monkeypatch):
    path = tmp_path / "casscells" / "P1.jsonl"
    synced, seen = [], []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(len(lines(path))))
    sit(tmp_path, "casscells", "P1", Scripted(lambda s: seen.append(synced[-1]) or flawless(s)))
    assert seen == [1, 2, 3, 4, 5]


def test_the_first_line_holds_the_study_the_seed_and_the_versions(tmp_path):
    header = lines(sit(tmp_path, "medin-edelson", "P1", seed=7).path)[0]
    assert (header["format"], header["seed"], header["participant"]) == (2, 7, "P1")
    assert header["study"]["conditions"]["all"]["tasks"]["diagnosis"]["pairs"] == 3
    assert {"baserate", "python"} <= header["software"].keys()


def test_a_journal_cut_anywhere_keeps_every_whole_line(tmp_path):
    journal = sit(tmp_path, "casscells", person=Scripted(lambda screen: flawless(screen) or "ü"))
    whole = journal.path.read_bytes()
    for cut in range(whole.index(b"\n") + 1, len(whole)):
        journal.path.write_bytes(whole[:cut])
        kept = whole[: cut + 1].count(b"\n") - 1
        assert read_journal(journal.path).events == journal.events[:kept]


def test_a_file_cut_in_its_first_line_never_started(tmp_path):
    path = sit(tmp_path, "casscells").path
    for cut in (200, 3, 0):
        path.write_bytes(path.read_bytes()[:cut])
        with pytest.raises(NeverStarted):
            read_journal(path)


@pytest.mark.parametrize("damage", [b'{"screen":"ans', b'{"rt":"fast"}', b"\xff\xfe"])
def test_damage_in_the_middle_is_an_error_with_its_line(tmp_path, damage):
    path = sit(tmp_path, "casscells", "P1").path
    rows = path.read_bytes().split(b"\n")
    path.write_bytes(b"\n".join([*rows[:3], damage, *rows[4:]]))
    with pytest.raises(BaserateError, match=r"P1\.jsonl, line 4: .*damaged"):
        read_journal(path)


def test_a_newer_format_and_a_foreign_file_are_told_apart(tmp_path):
    path = tmp_path / "x.jsonl"
    path.write_text(json.dumps({"format": 99}) + "\n")
    with pytest.raises(BaserateError, match=r"newer baserate .*99"):
        read_journal(path)
    path.write_text('{"trial": 1}\n')
    with pytest.raises(BaserateError, match="not a baserate journal"):
        read_journal(path)
