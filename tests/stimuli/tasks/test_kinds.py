"""A new kind of task needs only its class and one entry in the table of kinds."""

import json
import pickle
import subprocess
import sys
from typing import Literal

import pytest
from lab import DIAGNOSIS, PROBLEM, study_file
from pydantic import ValidationError

from baserate import BaserateError
from baserate.stimuli.loading import load_study, load_to_run
from baserate.stimuli.schema import Count, Probability, SchemaError, in_condition
from baserate.stimuli.study import stored_study
from baserate.stimuli.tasks.base import Task
from baserate.stimuli.tasks.kinds import KINDS

TOY = '[tasks.coin]\nkind = "toy"\ntosses = 3\nheads = "1/3"\n'


class Toy(Task):
    kind: Literal["toy"]
    tosses: Count
    heads: Probability

    def version_entries(self, text):
        yield "tosses", self.tosses, self.heads


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "toy", Toy)
    return lambda text: load_to_run(study_file(tmp_path, text))


@pytest.mark.parametrize("others", ["", PROBLEM + DIAGNOSIS])
def test_a_new_kind_is_loaded_stored_and_read_back(load, others):
    study = load(TOY + others)
    stored = stored_study(study.as_json)
    assert stored.design("all").tasks["coin"] == Toy(kind="toy", tosses=3, heads="1/3")
    assert (stored.as_json, stored.version) == (study.as_json, study.version)


def test_a_new_kind_decides_its_version(load):
    assert load(TOY).version != load(TOY.replace("tosses = 3", "tosses = 4")).version
    assert load(TOY).version != load(TOY + "instructions = ['Call it.']").version
    assert load(TOY).version == load(TOY + "[text]\nquestionnaire_instructions = 'Hi'").version


def test_a_kind_must_say_what_its_version_covers():
    class Forgetful(Task):
        pass

    with pytest.raises(TypeError, match="version_entries"):
        Forgetful(kind="forgetful")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tosses = 3", "tosses = 0", r"line 3: tasks.coin.tosses: .*greater"),
        ("tosses", "toses", r"line 3: tasks.coin.toses: .*'tosses'"),
        ('"toy"', '"tyo"', r"""line 2: tasks.coin.kind: .*'tyo'\. Write .* or kind = "toy"\."""),
        ('"toy"', '["toy"]', r"line 2: tasks.coin.kind: there is no kind of task"),
        ('kind = "toy"\n', "", r"line 1: tasks.coin.kind: this is missing\. Write kind ="),
        (TOY, "tasks.coin = 3", r"line 1: tasks.coin: this must be a table"),
    ],
)
def test_a_mistake_in_a_task_is_named_with_its_line(load, old, new, message):
    with pytest.raises(BaserateError, match=message):
        load(TOY.replace(old, new))


def test_a_kind_may_have_rules_that_only_stop_a_run(load, tmp_path, monkeypatch):
    class Short(Toy):
        @classmethod
        def check_ready_to_run(cls, conditions):
            for name, design in conditions.items():
                with in_condition(name):
                    if design.tasks["coin"].tosses > 5:
                        raise SchemaError("too many.", "tasks", "coin", "tosses")

    monkeypatch.setitem(KINDS, "toy", Short)
    with pytest.raises(BaserateError, match=r"line 7: conditions.b.tasks.coin.tosses: too many"):
        load(TOY + "[conditions.a]\n[conditions.b]\ntasks.coin.tosses = 6")
    assert list(load_study(tmp_path / "mine.toml").conditions) == ["a", "b"]


def test_a_stored_task_of_an_unknown_kind_is_refused():
    stored = json.loads(load_study("cab").as_json)
    for design in stored["conditions"].values():
        for task in design["tasks"].values():
            task["kind"] = "toy"
    with pytest.raises(ValidationError, match="no kind of task called 'toy'"):
        stored_study(json.dumps(stored).encode())


def test_a_study_sent_to_another_process_is_stored_alike(tmp_path):
    study = load_study(study_file(tmp_path, PROBLEM + DIAGNOSIS))
    code = "import pickle, sys; sys.stdout.buffer.write(pickle.load(sys.stdin.buffer).as_json)"
    sent = pickle.dumps(study)
    assert subprocess.check_output([sys.executable, "-c", code], input=sent) == study.as_json
