"""A toy kind of task with a toy screen, in every layer: take or refuse bets with known chances."""

from dataclasses import dataclass
from typing import Literal

from baserate.analysis import kinds as analysis_kinds
from baserate.analysis.task_kind import RT, Column, TaskKind
from baserate.experiments.figures.typesetting import Style
from baserate.experiments.screens import Response, Screen
from baserate.experiments.tasks import kinds as experiment_kinds
from baserate.experiments.tasks.instructions import break_if_due, instruct
from baserate.experiments.trial import Trial
from baserate.experiments.window.input.events import Press
from baserate.experiments.window.screen_kinds import SCREEN_KINDS, ScreenKind
from baserate.stimuli.tasks import kinds as stimulus_kinds
from baserate.stimuli.tasks.base import Task


# stimuli: what a study file says about the task.
class Bets(Task):
    kind: Literal["bets"] = "bets"
    chances: tuple[int, ...]  # of winning each bet, in percent

    def version_entries(self, text):
        yield "chances", self.chances, self.deadline_s
        yield from self.break_entries(text, len(self.chances))


# experiments: the screen, and the procedure that shows it.
@dataclass(frozen=True, kw_only=True)
class Offer(Screen):
    chance: int

    def accepts(self, value):
        return value in ("take", "refuse")

    def example_value(self):
        return "take"


def procedure(design, name, rng, names):
    task = design.tasks[name]
    yield from instruct(design, task)
    for done, chance in enumerate(rng.sample(task.chances, len(task.chances))):
        yield from break_if_due(design, task, done)
        text = "Space takes this bet. Enter refuses it."
        screen = Offer(name="offer", text=text, chance=chance, deadline_s=task.deadline_s)
        yield Trial(screen, {"chance": chance, "won": rng.random() < chance / 100})
    return True  # there is no learning criterion to miss


# The window: how the screen is drawn and answered.
def draw(typesetter, screen, draft):
    return [typesetter.prose(f"{screen.chance}% to win", Style(bold=True))]


def react(screen, frame, draft, event):
    value = {Press("space"): "take", Press("enter"): "refuse"}.get(event)
    return Response(value, device="key") if value else draft


def keys(screen, value):
    return " " if value == "take" else "\r"


# analysis: the tidy table, its summary, the report, and how simulated people answer.
COLUMNS = {
    "chance": Column("integer", "The chance of winning.", "percent", shareable=True),
    "won": Column("boolean", "Whether the bet would have been won."),
    "response": Column("text", "`take` or `refuse`.", shareable=True),
    "rt": RT,
}


class BetsKind(TaskKind):
    table = "bets"
    description = "Decisions on bets, one row for each bet."
    screens = ("offer",)
    columns = COLUMNS

    def summarise(self, analysis):
        bets = analysis.included("bets").query("response != ''")  # not after a missed deadline
        bets = bets.assign(share_taken=bets["response"] == "take")
        shares = bets.groupby(["condition", "chance"], as_index=False)["share_taken"].mean()
        return {"bets_taken": shares}

    def findings(self, analysis):
        taken = analysis.included("bets").query("response != ''")["response"] == "take"
        yield f"People took {taken.sum()} of {len(taken)} bets."

    def sections(self, analysis):
        from baserate.analysis.report.parts import listing

        columns = {"Chance": "chance", "Share taken": ("share_taken", "{:.2f}".format)}
        return {"Bets": [listing("Bets taken", analysis.table("bets_taken"), columns)]}

    def method(self, analysis, condition, name, task):
        yield f"Participants took or refused {len(task.chances)} bets."

    def simulated_answer(self, trial, person):
        return "take" if trial.data["chance"] > 50 else "refuse"


# One line for each table: the table, the key and the entry.
ENTRIES = [
    (stimulus_kinds.KINDS, "bets", Bets),
    (experiment_kinds.KINDS, "bets", experiment_kinds.TaskProcedure(procedure, lambda *_: 30)),
    (SCREEN_KINDS, Offer, ScreenKind(draw, react, keys=keys)),
    (analysis_kinds.KINDS, "bets", BetsKind()),
]
