from collections import Counter, defaultdict

import pytest
from lab import DIAGNOSIS, Scripted, sit, study_file

from baserate.experiments.session.dry_run import always_correct, always_wrong, times_out

BLOCK = {
    **{(f"I{n}+PC{n}", f"C{n}"): 3 for n in (1, 2, 3)},
    **{(f"I{n}+PR{n}", f"R{n}"): 1 for n in (1, 2, 3)},
}


def trials(journal, phase):
    return [event for event in journal.responses if event.data.get("phase") == phase]


def erring_in(*blocks):
    def manner(trial):
        wrong = trial.data.get("block") in blocks and trial.data["trial"] % 12 == 1
        return always_wrong(trial) if wrong else always_correct(trial)

    return manner


@pytest.mark.parametrize(("errors", "blocks"), [((), 2), ((1,), 3), ((2,), 4), ((1, 3, 5), 7)])
def test_training_ends_after_two_errorless_blocks_in_a_row(tmp_path, errors, blocks):
    journal = sit(tmp_path, "medin-edelson", person=Scripted(erring_in(*errors)))
    training = trials(journal, "training")
    assert (len(training), journal.status) == (12 * blocks, "complete")
    for start in range(0, len(training), 12):
        assert (
            Counter((e.data["symptoms"], e.data["disease"]) for e in training[start : start + 12])
            == BLOCK
        )


def test_someone_who_reaches_the_cap_is_thanked_and_skips_the_transfer(tmp_path):
    person = Scripted(always_wrong)
    journal = sit(tmp_path, "medin-edelson", person=person)
    assert (len(trials(journal, "training")), journal.status) == (300, "non-learner")
    assert not trials(journal, "transfer")
    assert "Thank you" in person.screens[-1].text


def test_meeting_the_criterion_in_the_last_block_counts(tmp_path):
    journal = sit(tmp_path, "medin-edelson", person=Scripted(erring_in(*range(24))))
    assert (len(trials(journal, "training")), journal.status) == (300, "complete")


def test_in_dome_and_wills_everyone_goes_on_and_a_timeout_is_no_answer(tmp_path):
    person = Scripted(times_out)
    journal = sit(tmp_path, "dome-wills-2025", person=person)
    assert (len(trials(journal, "training")), len(trials(journal, "transfer"))) == (40, 72)
    assert journal.status == "non-learner"
    assert {event.response for event in trials(journal, "transfer")} == {None}
    assert person.saw("feedback")[-1].correct is None


def test_feedback_follows_each_training_trial_and_no_transfer_trial(tmp_path):
    person = Scripted(erring_in(1))
    sit(tmp_path, "medin-edelson", person=person)
    feedback = person.saw("feedback")
    assert [screen.deadline_s for screen in feedback] == [2] + [1] * 35
    assert {trial.data["phase"] for trial in person.did("feedback")} == {"training"}
    first = person.did("trial")[0]
    names = dict(zip(first.codes, first.screen.options, strict=True))
    assert feedback[0].question == f"Wrong. It is {names[first.data['disease']]}."


def test_a_seed_fixes_the_session_and_seeds_vary_it(tmp_path):
    def met(seed):
        person = Scripted()
        sit(tmp_path, "medin-edelson", person=person, seed=seed)
        return [(trial.screen, trial.data, trial.codes) for trial in person.did("trial")]

    assert met(1) == met(1)
    firsts = [met(seed)[0] for seed in range(40)]
    assert {codes[0] for _, _, codes in firsts} == {"C1", "C2", "C3", "R1", "R2", "R3"}
    assert len({data["symptoms"] for _, data, _ in firsts}) > 3
    assert len({screen.options[codes.index("R1")] for screen, _, codes in firsts}) > 6


def test_a_code_keeps_its_name_and_key_while_positions_vary(tmp_path):
    journal = sit(tmp_path, "kruschke-1996", seed=3)
    orders, keys = defaultdict(set), defaultdict(set)
    for event in trials(journal, "training"):
        orders[event.data["symptoms"]].add(tuple(event.shown.split(" + ")))
        keys[event.response].add((event.key, event.label))
    assert all(len(seen) == 2 and len({*map(frozenset, seen)}) == 1 for seen in orders.values())
    assert sorted(key for [(key, _)] in keys.values()) == [1, 2, 3, 4]


def test_phases_have_their_own_base_rates_and_breaks_fall_between_trials(tmp_path):
    later = """
    [tasks.d.training.reversed]
    cases = [{symptoms="I+PC", disease="C", per_block=1},
             {symptoms="I+PR", disease="R", per_block=3}]
    blocks = 1
    """
    text = DIAGNOSIS.replace("pairs = 1", "pairs = 1\nbreak_every = 4") + later
    journal = sit(tmp_path, study_file(tmp_path, text))
    rows = [event.data for event in trials(journal, "training")]
    rare = Counter((row["stage"], row["block"]) for row in rows if row["disease"] == "R1")
    assert rare == {("main", 1): 1, ("main", 2): 1, ("reversed", 3): 3}
    order = "".join(e.screen[0] for e in journal.responses if e.screen in ("trial", "break"))
    assert order == "ttttbttttbtttt" + "tt"


def test_two_diagnosis_tasks_share_no_name(tmp_path):
    study = study_file(tmp_path, DIAGNOSIS + DIAGNOSIS.replace("tasks.d", "tasks.e"))
    names = defaultdict(set)
    for event in trials(sit(tmp_path, study), "training"):
        names[event.task] |= {event.label, *event.shown.split(" + ")}
    assert len(names["d"]) == len(names["e"]) == 5 and not names["d"] & names["e"]
