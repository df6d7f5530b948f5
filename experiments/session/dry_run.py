"""Every screen that a design can show, found by going through it well and badly."""

from collections.abc import Callable, Hashable, Iterator

from baserate.experiments.screens import Choice, Entry, Feedback, Response, Screen, Slider
from baserate.experiments.session.timeline import (
    Script,
    farewell,
    participant_question,
    stop_question,
    welcome_back,
)
from baserate.stimuli.study import Design, Names
from baserate.stimuli.tasks.diagnosis.phases import Case, Phase
from baserate.stimuli.tasks.diagnosis.settings import Diagnosis

Manner = Callable[[Screen], str | None]


def always_correct(screen: Screen) -> str | None:
    if type(screen) is Choice:
        right = screen.row.get("disease") or screen.row.get("expected")
        return str(right or screen.options[0].value)
    if isinstance(screen, Entry):
        return "1 out of 2" if screen.name == "answer" else ""
    return "50" if isinstance(screen, Slider) else None


def always_wrong(screen: Screen) -> str | None:
    if isinstance(screen, Entry) and not screen.hint:
        return "?"
    if type(screen) is Choice and screen.name != "consent":
        return next(
            option.value for option in screen.options if option.value != always_correct(screen)
        )
    return always_correct(screen)


def times_out(screen: Screen) -> str | None:
    return None if screen.deadline_s else always_correct(screen)


def play(design: Design, manner: Manner) -> Iterator[Screen]:
    script = Script(design, tuple(design.tasks), seed=0)
    return (screen for screen, _ in script.put_to(lambda screen: Response(manner(screen))))


def dry_run(design: Design) -> list[Screen]:
    """One of each screen, in the order met; of trials, each layout with the longest names."""
    shortened = {name: _shortened(design, task) for name, task in design.diagnoses.items()}
    design = _with_longest_names(design).replace(tasks=design.tasks | shortened)
    screens: dict[Hashable, Screen] = {}
    order: list[Hashable] = []
    for manner in (always_correct, always_wrong, times_out):
        reached = 0  # a screen that recurs, such as a gap, must not take the order back
        for screen in play(design, manner):
            if (look := _look(screen)) not in screens:
                screens[look] = screen
                order.insert(reached, look)
            reached = max(reached, order.index(look) + 1)
    return [
        participant_question(design, "P001"),
        *(screens[look] for look in order),
        farewell(design, "complete"),
        *([farewell(design, "declined")] if design.consent else []),
        welcome_back(design, "P001"),
        stop_question(design),
    ]


def _shortened(design: Design, task: Diagnosis) -> Diagnosis:
    """The task with each case once, which shows the same screens as thousands of trials do."""
    training = {
        name: Phase(
            cases=tuple(
                Case(symptoms=patient.symptoms, disease=patient.disease, per_block=1)
                for patient in phase.per_block
            ),
            blocks=1,
            criterion=1 if phase.criterion else None,
        )
        for name, phase in task.training.items()
    }
    trained_repeats = min(1, task.transfer.trained_repeats)
    longest = max(task.most_training_trials, len(task.transfer_cases))
    return task.replace(
        training=training,
        transfer=task.transfer.replace(
            repeats=1, trained_repeats=trained_repeats, max_repeats=None
        ),
        # The stock instructions depend on the phases, and the deadline is added to any.
        instructions=tuple(task.replace(deadline_s=None).instruction_pages(design.text)),
        break_every=1 if task.break_every and task.break_every < longest else None,
    )


def _look(screen: Screen) -> Hashable:
    if isinstance(screen, Choice) and screen.cues:
        verdict = isinstance(screen, Feedback) and (
            screen.chosen is None,
            screen.chosen == screen.correct,
        )
        # A diagnosis draws its names, but the cases of a word problem have words of their own.
        words = screen.row.get("phase") or (screen.cues, screen.question, screen.options)
        return screen.name, len(screen.cues), len(screen.options), verdict, words
    return tuple(value for name, value in vars(screen).items() if name != "row")


def _with_longest_names(design: Design) -> Design:
    longest = {}
    for pool, names in design.names:
        needed = sum(len(getattr(task, pool)) for task in design.diagnoses.values())
        longest[pool] = tuple(sorted(names, key=len, reverse=True)[:needed])
    return design.replace(names=Names(**longest))
