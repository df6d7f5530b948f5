"""Runs a journal's responses through the study stored with it: to resume it, or to check it."""

from typing import Any

from baserate.experiments.screens import Choice, Entry, Feedback, Response, Screen, Slider
from baserate.experiments.session.timeline import Script
from baserate.experiments.storage.journal import Event, Journal
from baserate.support.errors import BaserateError


def recorded_fields(script: Script, screen: Screen, value: str | None) -> dict[str, Any]:
    """What a journal's line says of the screen, with the names and the key behind a choice."""
    data = {name: cell for name, cell in screen.row.items() if cell not in (None, "")}
    fields = {"screen": screen.name, "task": data.pop("task", script.task), "data": data}
    if isinstance(screen, Choice):
        fields["shown"] = " + ".join(screen.cues)
        for key, option in enumerate(screen.options, 1):
            if option.value == value:
                fields |= {"label": option.label, "key": key}
    return fields


def replay(journal: Journal) -> Script:
    """The session at its next unanswered screen. A line that does not fit the study is an error.

    Whether a typed answer was asked for again is taken from the journal, since the release that
    wrote it may have accepted other spellings of a number than this one does.
    """
    header = journal.header
    script = Script(journal.study.design(header.condition), header.task_order, header.seed)
    responses = journal.numbered_responses
    for index, (line, event) in enumerate(responses, 1):
        _skip_unrecorded(script)
        if script.outcome or not _fits(event, script):
            raise _misfit(journal, line)
        value = event.response
        if isinstance(script.screen, Entry) and value is not None:
            if index < len(responses):
                again = responses[index][1].data.get("attempt", 1) > 1
                value = "?" if again else _acceptable(script.screen)
            elif journal.status != "incomplete":
                value = _acceptable(script.screen)
        script.advance(Response(value))
    if any(event.event == "end" for event in journal.events):
        _skip_unrecorded(script)
        if script.outcome != journal.status:
            raise _misfit(journal, journal.lines[-1])
    return script


def _skip_unrecorded(script: Script) -> None:
    while not script.outcome and not script.screen.recorded:
        script.advance(Response())


def _acceptable(screen: Entry) -> str:
    return "" if screen.optional else "1 out of 2"


def _fits(event: Event, script: Script) -> bool:
    screen = script.screen
    expected = recorded_fields(script, screen, event.response)
    if any(getattr(event, name) != value for name, value in expected.items()):
        return False
    if not isinstance(screen, Choice | Entry | Slider) or isinstance(screen, Feedback):
        return True
    if event.response is None:
        return screen.deadline_s is not None and event.key is None
    return not isinstance(screen, Choice) or "key" in expected


def _misfit(journal: Journal, line: int) -> BaserateError:
    return BaserateError(
        f"{journal.path}, line {line}: this line does not fit the study stored in the journal. "
        "It is damaged, or a line before it is missing."
    )
