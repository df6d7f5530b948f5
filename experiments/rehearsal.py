"""Every screen that a design can show, found by going through it well and badly."""

from collections.abc import Callable, Hashable, Iterator

from baserate.experiments.procedure import (
    Script,
    farewell,
    participant_question,
    stop_question,
    welcome_back,
)
from baserate.experiments.screens import Choice, Entry, Feedback, Response, Screen, Slider
from baserate.stimuli.study import Design, Names

Manner = Callable[[Screen], str | None]


def flawless(screen: Screen) -> str | None:
    if type(screen) is Choice:
        right = screen.row.get("disease") or screen.row.get("expected")
        return str(right or screen.options[0].value)
    if isinstance(screen, Entry):
        return "1 out of 2" if screen.name == "answer" else ""
    return "50" if isinstance(screen, Slider) else None


def blundering(screen: Screen) -> str | None:
    if isinstance(screen, Entry) and not screen.hint:
        return "?"
    if type(screen) is Choice and screen.name != "consent":
        return next(option.value for option in screen.options if option.value != flawless(screen))
    return flawless(screen)


def dawdling(screen: Screen) -> str | None:
    return None if screen.deadline_s else flawless(screen)


def play(design: Design, manner: Manner) -> Iterator[Screen]:
    script = Script(design, tuple(design.tasks), seed=0)
    return (screen for screen, _ in script.put_to(lambda screen: Response(manner(screen))))


def rehearse(design: Design) -> list[Screen]:
    """One of each screen, in the order met; of trials, each layout with the longest names."""
    design = _with_longest_names(design)
    screens: dict[Hashable, Screen] = {}
    order: list[Hashable] = []
    for manner in (flawless, blundering, dawdling):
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
    return design.model_copy(update={"names": Names(**longest)})
