"""The diagnosis task's screens, with the names and keys drawn for one participant."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from baserate.experiments.screens import Blank, Choice, Feedback, Option, Procedure, Row, Screen
from baserate.experiments.tasks.word_problems.problem_screens import answer_screen
from baserate.stimuli.shuffle import shuffled
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.diagnosis.phases import Patient
from baserate.stimuli.tasks.diagnosis.settings import Ratings


class Clinic:
    def __init__(
        self, design: Design, name: str, rng: Random, names: dict[str, Iterator[str]]
    ) -> None:
        """`names` holds the shuffled pools, which tasks share so that none repeats a name."""
        task = design.diagnoses[name]
        self._design, self._name, self._task, self._rng = design, name, task, rng
        self._symptoms = {code: next(names["symptoms"]) for code in task.symptoms}
        self._diseases = {code: next(names["diseases"]) for code in task.diseases}
        self._options = tuple(
            Option(code, self._diseases[code]) for code in shuffled(task.diseases, rng)
        )

    def case(self, patient: Patient, phase: str, trial: int, **place: str | int) -> Choice:
        """A patient to diagnose, with the symptoms in a new random order."""
        codes = shuffled(patient.symptoms.split("+"), self._rng)
        return Choice(
            name="trial",
            row={"task": self._name, "phase": phase, "trial": trial, **place, **patient._asdict()},
            heading=self._design.text["patient_heading"],
            cues=tuple(self._symptoms[code] for code in codes),
            question=self._design.text["diagnosis_question"],
            options=self._options,
            footer=self._design.text["press_digit"],
            deadline_s=self._task.deadline_s,
        )

    def feedback(self, case: Choice, chosen: str | None) -> Feedback:
        """The verdict on a choice. At transfer there is no right answer, only "too slow"."""
        disease = str(case.row["disease"]) or None
        if disease is None:
            verdict = self._design.say("too_slow")
        else:
            kind = "correct" if chosen == disease else "wrong" if chosen else "timeout"
            verdict = self._design.say(f"feedback_{kind}", disease=self._diseases[disease])
        right = chosen is not None and chosen == disease
        return Feedback(
            name="feedback",
            row=case.row,
            recorded=False,
            heading=case.heading,
            cues=case.cues,
            question=verdict,
            options=case.options,
            correct=disease,
            chosen=chosen,
            deadline_s=self._task.feedback_s if right else self._task.error_feedback_s,
        )

    def example(self, case: Choice) -> Feedback:
        """A patient who is shown with the diagnosis, to be learned from by watching."""
        disease = self._diseases[str(case.row["disease"])]
        return replace(
            self.feedback(case, None),
            name="watch",
            recorded=True,
            question=self._design.say("watching_verdict", disease=disease),
            deadline_s=self._task.watch_s,
        )

    def rating(self, ratings: Ratings, symptom: str, number: int) -> Screen:
        rates = self._task.symptom_rates(symptom, ratings.disease)._asdict()
        row: Row = {"item": symptom, "trial": number, **{k: float(r) for k, r in rates.items()}}
        question = self._design.say(
            "rating_count" if ratings.answer == "ratio" else "rating_share",
            symptom=self._symptoms[symptom],
            disease=self._diseases[ratings.disease],
        )
        shown = Screen(name="answer", row=row)
        return answer_screen(self._design, ratings.answer, "percent", shown, question)

    def gap(self) -> Procedure[None]:
        if self._task.blank_s:
            yield Blank(name="blank", recorded=False, deadline_s=self._task.blank_s)
