"""IDs and conditions, when several computers run one study."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from lab import DIAGNOSIS, PROBLEM, Scripted, sit, study_file
from stand_in import StandIn, start, visit

from baserate import BaserateError
from baserate.experiments.session.dry_run import always_correct
from baserate.experiments.storage import folder
from baserate.experiments.storage.enrolment import enrol
from baserate.experiments.storage.journal import read_journal
from baserate.stimuli.loading import load_study

TWO = PROBLEM + "[conditions.a]\n[conditions.b]\n"
FOUR = TWO + "[conditions.c]\n[conditions.d]\n"


def race(commands):
    """Let all go at once, and keep each session running until all have begun or been refused."""
    with ExitStack() as stack:
        processes = [stack.enter_context(start(*command, gate=True)) for command in commands]
        assert all(process.stdout.readline() == "ready\n" for process in processes)
        for process in processes:
            print(file=process.stdin, flush=True)
        for process in processes:
            process.stdout.readline()
        errors = [process.communicate()[1] for process in processes]
        return [(p.returncode, error) for p, error in zip(processes, errors, strict=True)]


@pytest.mark.parametrize("ids", ["offered", "given"])
def test_eight_processes_at_once_get_distinct_ids_and_balanced_conditions(tmp_path, ids):
    study = study_file(tmp_path, TWO + "".join(f"[conditions.{name}]\n" for name in "cdefgh"))
    names = [f"P00{n}" for n in range(1, 9)]
    options = [["--participant", name] if ids == "given" else [] for name in names]
    assert race([[study, "--data", tmp_path, *own] for own in options]) == [(0, "")] * 8
    headers = [read_journal(path).header for path in sorted(tmp_path.glob("mine/*.jsonl"))]
    assert [header.participant for header in headers] == names
    assert sorted(header.condition for header in headers) == list("abcdefgh")


def test_threads_of_one_process_get_distinct_ids_and_balanced_conditions(tmp_path):
    study = load_study(study_file(tmp_path, FOUR))
    with ThreadPoolExecutor(12) as pool:
        headers = list(pool.map(lambda _: sit(tmp_path, study).header, range(12)))
    assert len({header.participant for header in headers}) == 12
    assert Counter(header.condition for header in headers) == dict.fromkeys("abcd", 3)


def test_of_ids_that_differ_in_case_one_wins_the_race(tmp_path):
    ends = race([["casscells", "--data", tmp_path, "--participant", p] for p in ["P01", "p01"] * 2])
    assert sorted(status for status, _ in ends) == [0, 1, 1, 1]
    assert all("already used" in error for status, error in ends if status)
    assert len(list(tmp_path.glob("casscells/*.jsonl"))) == 1


def test_an_id_taken_while_it_was_on_offer_is_asked_for_again(tmp_path):
    visit("casscells", "P001", data=tmp_path)
    person = StandIn(ids=["p001"])
    assert visit("casscells", None, person, data=tmp_path).header.participant == "P002"
    assert "already used" in person.asked[1].hint


@pytest.mark.parametrize("way", ["abandoned", "declined"])
def test_a_place_is_offered_again(tmp_path, way):
    study = study_file(tmp_path, 'consent = { pages = ["Hello."] }\n' + FOUR)
    filled = {sit(tmp_path, study).header.condition for _ in range(3)}
    [free] = set("abcd") - filled
    for _ in range(5):
        declining = Scripted(lambda s: "no" if s.name == "consent" else always_correct(s))
        person = Scripted(patience=3) if way == "abandoned" else declining
        assert sit(tmp_path, study, person=person).header.condition == free


def test_a_session_that_finishes_while_it_is_being_counted_keeps_its_place(tmp_path, monkeypatch):
    study = load_study(study_file(tmp_path, TWO))
    shared = folder.Folder(tmp_path, "mine")
    shared.prepare()
    with ExitStack() as running:
        session = running.enter_context(enrol(shared, study, None))

        def finish_first(path, is_running=folder.is_running):
            session.conduct(Scripted())
            running.close()
            return is_running(path)

        monkeypatch.setattr(folder, "is_running", finish_first)
        assert shared.places_taken(study, "").total() == 1


def test_stations_stay_balanced_on_their_own(tmp_path):
    study = study_file(tmp_path, TWO)
    for _ in range(3):
        visit(study, data=tmp_path, station="A", condition="a")
    headers = [visit(study, data=tmp_path, station="B").header for _ in range(4)]
    assert [header.participant for header in headers] == [f"B-P00{n}" for n in range(1, 5)]
    assert Counter(header.condition for header in headers) == {"a": 2, "b": 2}
    assert [visit(study, data=tmp_path, station="A").header.condition for _ in "123"] == ["b"] * 3


def test_pilots_and_an_earlier_design_take_no_place(tmp_path):
    for _ in range(2):
        sit(tmp_path, study_file(tmp_path, TWO.replace("blue", "green")), condition="a")
        sit(tmp_path, study_file(tmp_path, TWO), condition="a", mode="pilot")
    study = study_file(tmp_path, TWO)
    assert {sit(tmp_path, study).header.condition for _ in range(2)} == {"a", "b"}


def test_task_orders_are_counterbalanced_within_conditions_and_followed(tmp_path):
    study = study_file(tmp_path, 'task_order = "counterbalanced"\n' + DIAGNOSIS + TWO)
    met = Counter()
    for _ in range(8):
        journal = sit(tmp_path, study)
        order = "".join(dict.fromkeys(event.task for event in journal.responses))
        met[journal.header.condition, order] += 1
    assert met == {("a", "dq"): 2, ("a", "qd"): 2, ("b", "dq"): 2, ("b", "qd"): 2}


def test_the_window_takes_on_the_words_of_the_condition_that_is_drawn(tmp_path):
    study = study_file(tmp_path, TWO + 'text.stop_question = "Aufhören?"\n')
    sit(tmp_path, study, condition="a")
    person = StandIn(patience=0)
    with suppress(BaserateError):
        visit(study, None, person, data=tmp_path)
    assert person.words["stop_question"] == "Aufhören?"
