"""A session that is cut short and resumed is the session that it would have been."""

import csv
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import PROBLEM, lines, study_file
from stand_in import STUDY, StandIn, fingerprint, kill_at_random, start, substance, visit

import baserate
from baserate import BaserateError
from baserate.experiments.storage.journal import read_journal


@pytest.fixture
def study(tmp_path):
    return study_file(tmp_path, STUDY, "mixed")


def leave(study, participant, after, **options):
    with pytest.raises(BaserateError, match=r"stopped \(escape\)"):
        visit(study, participant, StandIn(patience=after), **options)


def unbroken(study, data, seed):
    person = StandIn()
    return visit(study, "whole", person, data=data, seed=seed), person.screens


@given(
    seed=st.integers(0, 2**32),
    cuts=st.lists(st.tuples(st.integers(0, 15), st.integers(0, 500), st.booleans()), max_size=5),
)
def test_cut_at_any_byte_any_number_of_times(tmp_path_factory, seed, cuts):
    data = tmp_path_factory.mktemp("cuts")
    study, path = study_file(data, STUDY), data / "mixed" / "P1.jsonl"
    whole, screens = unbroken(study, data, seed)
    leave(study, "P1", 0, data=data, seed=seed)
    path.write_bytes(path.read_bytes().split(b"\n")[0])  # cut at the header's very end
    kept = 0
    for answers, lost_bytes, zeros in cuts:
        if kept + answers >= len(screens):
            break
        before = path.stat().st_size
        leave(study, "P1", answers, data=data, resume=True)
        written = path.read_bytes()
        left = written[: max(before, len(written) - lost_bytes)]
        new_lines = zip(left[before:].split(b"\n"), written[before:].split(b"\n"), strict=False)
        whole_responses = [a for a, b in new_lines if a == b and a.startswith(b'{"screen"')]
        # A power cut can leave zeros where data was to go.
        path.write_bytes(left + b"\0" * 9 if zeros and not left.endswith(b"}") else left)
        kept += len(whole_responses)
        assert substance(read_journal(path)) == substance(whole)[:kept]
    person = StandIn()
    visit(study, "P1", person, data=data, resume=True)
    assert person.screens == screens[kept:]
    assert substance(read_journal(path)) == substance(whole)
    assert read_journal(path).status == whole.status


def test_every_cut_of_a_response_a_stop_and_a_resume_line(tmp_path):
    study, path = study_file(tmp_path, PROBLEM), tmp_path / "mine" / "P1.jsonl"
    whole, _ = unbroken(study, tmp_path, 1)
    leave(study, "P1", 1, data=tmp_path, seed=1)
    leave(study, "P1", 1, data=tmp_path, resume=True)
    written = path.read_bytes()
    for cut in range(written.index(b'{"event":"stop"'), len(written)):
        path.write_bytes(written[:cut])
        path.with_suffix(".csv").unlink(missing_ok=True)  # of the round before
        visit(study, "P1", data=tmp_path, resume=True)
        assert substance(read_journal(path)) == substance(whole), cut


def test_real_kills_at_random_moments(study, tmp_path):
    whole, screens = unbroken(study, tmp_path, 5)
    path, rng, kept = tmp_path / "mixed" / "P1.jsonl", Random(0), 0
    for how in [["--seed", 5]] + [["--resume"]] * 5:
        process = start(study, "--participant", "P1", "--data", tmp_path, *how)
        shown, answered = kill_at_random(process, rng, 4)
        assert shown and shown == [fingerprint(s) for s in screens[kept : kept + len(shown)]]
        journal = read_journal(path)
        # Only a response that the kill overtook, before any next screen, may be missing.
        assert len(shown) - 1 <= len(journal.responses) - kept <= answered
        kept = len(journal.responses)
        if journal.status != "incomplete":  # on a busy machine the session can outrun the kill
            break
    else:
        visit(study, "P1", data=tmp_path, resume=True)
    assert substance(read_journal(path)) == substance(whole)


@pytest.mark.parametrize(
    "fate",
    [
        lambda path: path.write_text(STUDY.replace("pairs = 2", "pairs = 3")),
        lambda path: path.write_text("[[[ not TOML"),
        lambda path: path.write_bytes(b"\0\1\2" * 99),
        lambda path: path.unlink(),
    ],
    ids=["edited", "broken", "binary", "gone"],
)
def test_the_study_goes_on_as_it_was_run(study, tmp_path, fate):
    whole, _ = unbroken(study, tmp_path, 3)
    leave(study, "P1", 20, data=tmp_path, seed=3)
    fate(study)
    assert substance(visit(study, "P1", data=tmp_path, resume=True)) == substance(whole)


def test_a_session_under_another_name_or_mode_is_pointed_out(tmp_path):
    study = study_file(tmp_path, STUDY, "draft")
    leave(study, "P1", 2, data=tmp_path, pilot=True)
    study.unlink()
    with pytest.raises(
        BaserateError, match=r"baserate run mixed --data .* --pilot --resume --participant P1"
    ):
        visit(study, data=tmp_path, resume=True)
    assert visit("mixed", "P1", data=tmp_path, resume=True, pilot=True).status != "incomplete"


def test_the_gap_is_recorded_and_the_analysis_flags_it(tmp_path, monkeypatch):
    visit("casscells", "P1", data=tmp_path)
    earlier = (datetime.now(UTC) - timedelta(hours=5)).isoformat(timespec="seconds")
    monkeypatch.setattr("baserate.experiments.storage.folder.now", lambda: earlier)
    leave("casscells", "P2", 2, data=tmp_path)
    path = tmp_path / "casscells" / "P2.jsonl"
    visit("casscells", "P2", data=tmp_path, resume=True)
    [resume] = [line for line in lines(path) if line.get("event") == "resume"]
    assert resume["gap_s"] == pytest.approx(5 * 3600, abs=120)
    people = baserate.analyze(tmp_path).participants
    assert list(people["flags"]) == ["", "resumed after 5 h"]


def test_the_window_offers_an_unfinished_id_and_asks_again_after_a_wrong_one(tmp_path):
    visit("casscells", "done", data=tmp_path)
    leave("casscells", "Ann", 3, data=tmp_path)
    person = StandIn(ids=["nobody", "done", "../x", "ann"])
    journal = visit("casscells", None, person, data=tmp_path, resume=True)
    assert [screen.offered for screen in person.asked] == ["Ann", "", "", ""]
    assert person.asked[2].hint == "done is not waiting to be resumed."
    assert "Ann, begun 20" in person.asked[0].text and "done" not in person.asked[0].text
    assert (journal.header.participant, journal.status) == ("Ann", "complete")


def test_a_station_finds_its_own_session_however_its_label_is_written(tmp_path):
    leave("casscells", None, 1, data=tmp_path, station="A")
    leave("casscells", None, 1, data=tmp_path, station="B")
    assert visit("casscells", data=tmp_path, station="a", resume=True).path.stem == "A-P001"


def test_a_running_session_cannot_be_resumed_until_its_process_is_gone(tmp_path):
    with start("casscells", "--participant", "P1", "--data", tmp_path, gate=True) as process:
        print(file=process.stdin, flush=True)
        assert [process.stdout.readline()[:5] for _ in range(2)] == ["ready", "shown"]
        before = (tmp_path / "casscells" / "P1.jsonl").read_bytes()
        with pytest.raises(BaserateError, match="running in another window"):
            visit("casscells", "p1", data=tmp_path, resume=True)
        with pytest.raises(BaserateError, match="no unfinished session"):
            visit("casscells", data=tmp_path, resume=True)
        assert (tmp_path / "casscells" / "P1.jsonl").read_bytes() == before
        process.kill()
    assert visit("casscells", data=tmp_path, resume=True).status == "complete"


def test_a_finished_session_only_gets_the_csv_that_it_lacks(tmp_path):
    path = visit("casscells", "P1", data=tmp_path).path
    before = path.read_bytes()
    with pytest.raises(BaserateError, match="already finished"):
        visit("casscells", "P1", data=tmp_path, resume=True)
    path.with_suffix(".csv").unlink()
    visit("casscells", "P1", data=tmp_path, resume=True)
    rows = list(csv.DictReader(path.with_suffix(".csv").read_text("utf-8-sig").split("\n")))
    assert len(rows) == before.count(b'{"screen"') and path.read_bytes() == before


def test_a_changed_journal_is_left_alone(study, tmp_path):
    leave(study, "P1", 25, data=tmp_path, seed=1)
    path = tmp_path / "mixed" / "P1.jsonl"
    path.write_bytes(edited := path.read_bytes().replace(b'"seed":1,', b'"seed":2,'))
    with pytest.raises(BaserateError, match="line 1: this line is damaged"):
        visit(study, "P1", data=tmp_path, resume=True)
    assert path.read_bytes() == edited


def test_a_kill_within_the_first_line_has_a_remedy(tmp_path):
    (tmp_path / "casscells").mkdir()
    (tmp_path / "casscells" / "P1.jsonl").write_bytes(b'{"format":1,"sess')
    with pytest.raises(BaserateError, match=r"holds no answers\. Delete that file"):
        visit("casscells", "P1", data=tmp_path, resume=True)


def test_a_hint_from_another_study_names_only_the_person_asked_for(tmp_path):
    for name in ("P4", "P5", "P6"):
        leave("casscells", name, 1, data=tmp_path)
    with pytest.raises(BaserateError, match=r"run casscells .* --participant P5$"):
        visit("cab", "p5", data=tmp_path, resume=True)
    with pytest.raises(BaserateError, match=r"Unfinished: none\.$"):
        visit("cab", "P9", data=tmp_path, resume=True)
