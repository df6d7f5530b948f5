"""Studies and participants for tests that need no window."""

import json
from textwrap import dedent

from baserate.experiments.screens import Response, Stopped
from baserate.experiments.session.dry_run import always_correct
from baserate.experiments.storage.enrolment import enrol
from baserate.experiments.storage.folder import Folder
from baserate.experiments.storage.session_csv import write_session_csv
from baserate.stimuli.loading import load_study

PROBLEM = """
[tasks.q]
kind = "questionnaire"
[tasks.q.problems.cab]
prior = 0.15
hit_rate = 0.8
false_alarm_rate = 0.2
text = "{prior} of cabs are blue. A witness is right 80% of the time. Was it blue?"
"""

DIAGNOSIS = """
[tasks.d]
kind = "diagnosis"
pairs = 1
[tasks.d.training.main]
cases = [
    { symptoms = "I+PC", disease = "C", per_block = 3 },
    { symptoms = "I+PR", disease = "R", per_block = 1 },
]
blocks = 2
[tasks.d.transfer]
probes = ["I", "PC+PR"]
"""


def study_file(folder, text, name="mine"):
    path = folder / f"{name}.toml"
    path.write_text(dedent(text), encoding="utf-8")
    return path


class Scripted:
    """Answers as `manner` says, remembers each trial, and leaves after `patience` answers."""

    def __init__(self, manner=always_correct, patience=None):
        self.manner, self.patience, self.trials = manner, patience, []

    def respond(self, trial):
        if trial.recorded and self.patience is not None:
            if self.patience == 0:
                raise Stopped("escape")
            self.patience -= 1
        self.trials.append(trial)
        return Response(trial.value_for(self.manner(trial)), 0.5, "key")

    @property
    def screens(self):
        return [trial.screen for trial in self.trials]

    def did(self, name):
        return [trial for trial in self.trials if trial.name == name]

    def saw(self, name):
        return [trial.screen for trial in self.did(name)]


def sit(data, study, participant=None, person=None, *, mode="real", **options):
    """Run a session as `baserate run` does, but for the window. Returns its journal."""
    study = load_study(study)
    folder = Folder(data, study.name, mode)
    folder.prepare()
    with enrol(folder, study, participant, **options) as session:
        try:
            session.conduct(person or Scripted())
        except Stopped:
            pass
        finally:
            write_session_csv(session.journal)
    return session.journal


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
