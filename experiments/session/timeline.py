"""A session from its welcome to its last task: the same screens for a seed and the same answers."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from random import Random

from baserate.experiments.screens import Choice, Entry, Page, Procedure, Response, Screen
from baserate.experiments.storage.journal import Journal, Outcome
from baserate.experiments.tasks.diagnosis.procedure import diagnosis
from baserate.experiments.tasks.instructions import go_on, labelled, page, worded
from baserate.experiments.tasks.word_problems.procedure import questionnaire
from baserate.stimuli.shuffle import shuffled
from baserate.stimuli.study import Design
from baserate.stimuli.tasks.base import Consent, Demographic
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis

MOST_LISTED = 4


class Script:
    """Hands out a session's screens one at a time, and keeps track of the task under way."""

    def __init__(self, design: Design, task_order: Sequence[str], seed: int) -> None:
        self.task = ""
        self.outcome: Outcome | None = None
        self._procedure = self._session(design, task_order, seed)
        self.screen = next(self._procedure)

    def advance(self, response: Response) -> None:
        """Answer `screen`. Then it is the next one, or else `outcome` is set."""
        try:
            self.screen = self._procedure.send(response)
        except StopIteration as end:
            self.outcome = end.value

    def put_to(self, respond: Callable[[Screen], Response]) -> Iterator[tuple[Screen, Response]]:
        """Each screen from here on with its response, given before the next screen is made."""
        while not self.outcome:
            response = respond(self.screen)
            yield self.screen, response
            self.advance(response)

    def _session(self, design: Design, task_order: Sequence[str], seed: int) -> Procedure[Outcome]:
        yield page(design, "welcome", design.say("welcome"), design.say("welcome_heading"))
        if design.consent and not (yield from _consent(design, design.consent)):
            return "declined"
        for name, question in design.demographics.items():
            yield from _demographic(design, name, question)

        # Each task has its own random stream, so the length of one never shifts another's order.
        rng = Random(f"{seed}/names")
        names: dict[str, Iterator[str]] = {
            pool: iter(shuffled(words, rng)) for pool, words in design.names
        }
        learned = True
        for self.task in task_order:
            task, rng = design.tasks[self.task], Random(f"{seed}/task/{self.task}")
            if isinstance(task, Diagnosis):
                learned &= yield from diagnosis(design, self.task, rng, names)
            else:
                yield from questionnaire(design, task, rng)
        return "complete" if learned else "non-learner"


def farewell(design: Design, outcome: Outcome) -> Page:
    """The last screen. It follows the journal's end, so leaving at it costs nothing."""
    if outcome == "declined":
        return page(design, "declined", design.say("declined"))
    return page(design, "debrief", design.say("debrief"), design.say("debrief_heading"))


def welcome_back(design: Design, participant: str) -> Page:
    return page(design, "resumed", design.say("resumed"), participant)


def stop_question(design: Design) -> Choice:
    options = worded(design, **{"continue": "stop_no", "stop": "stop_yes"})
    return Choice(name="stop", question=design.say("stop_question"), options=options)


def participant_question(design: Design, offered: str, hint: str = "") -> Entry:
    return Entry(
        name="participant",
        question=design.say("participant_question"),
        offered=offered,
        hint=hint,
        footer=design.say("participant_footer"),
        button=go_on(design),
    )


def resume_question(
    design: Design, waiting: Sequence[Journal], offered: str, hint: str = ""
) -> Entry:
    """For the experimenter, so in English like every message, and no part of the design."""
    lines = ["Resuming. The latest unfinished sessions:"]
    for journal in waiting[::-1][:MOST_LISTED]:
        began = datetime.fromisoformat(journal.header.started).astimezone()
        lines.append(f"{journal.path.stem}, begun {began:%Y-%m-%d at %H:%M}")
    return replace(participant_question(design, offered, hint), text="\n".join(lines))


def _consent(design: Design, consent: Consent) -> Procedure[bool]:
    heading = design.say("consent_heading")
    for text in consent.pages:
        yield page(design, "information", text, heading)
    response = yield Choice(
        name="consent",
        heading=heading,
        question=design.say("consent_question"),
        options=worded(design, yes="consent_yes", no="consent_no"),
        footer=design.say("press_digit"),
    )
    return response.value == "yes"


def _demographic(design: Design, name: str, asked: Demographic) -> Procedure[None]:
    if asked.options:
        yield Choice(
            name="demographic",
            row={"item": name},
            question=asked.question,
            options=labelled(asked.options),
            footer=design.say("press_digit"),
        )
        return
    entry = Entry(
        name="demographic",
        question=asked.question,
        optional=True,
        max_length=20 if asked.range else 200,
        free_text=not asked.range,
        footer=design.say("press_enter_or_skip"),
        button=go_on(design),
    )
    for attempt in count(1):
        response = yield replace(entry, row={"item": name, "attempt": attempt})
        typed = (response.value or "").strip()
        if not typed or not asked.range:
            return
        low, high = asked.range
        if re.fullmatch(r"-?\d+", typed) and low <= int(typed) <= high:
            return
        entry = replace(entry, hint=design.say("hint_whole_number", low=low, high=high))
