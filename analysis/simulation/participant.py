"""A simulated participant, who meets the same screens as a person."""

from collections.abc import Mapping
from random import Random
from typing import TYPE_CHECKING

from baserate.analysis.word_problems import simulated
from baserate.analysis.word_problems.simulated import Reasoner
from baserate.experiments.screens import OUT_OF, Entry, Feedback, Response, Slider
from baserate.experiments.session.dry_run import always_correct
from baserate.experiments.storage.journal import Facts
from baserate.experiments.trial import Trial
from baserate.stimuli.study import Study
from baserate.support.errors import BaserateError, suggest

if TYPE_CHECKING:
    from baserate.analysis.models.learner import Learner
    from baserate.analysis.models.registry import ModelSource

DEFAULT_MODEL = "exit"
# Median times, in seconds. They give sessions a plausible length, and model nothing.
_PACE_S = {"trial": 1.5, "answer": 25.0}
_OTHER_PACE_S = 6.0


class Cohort:
    """Draws the simulated participants of one study.

    `model` is how they learn to diagnose, and `strategy` how they answer word problems.
    """

    def __init__(
        self,
        study: Study,
        model: "ModelSource | None" = None,
        strategy: str | None = None,
        parameters: Mapping[str, float] | None = None,
    ) -> None:
        self._study = study
        self._strategy = strategy or ("bayes" if model == "bayes" else "mixed")
        given = dict(parameters or {})
        self._reasoning = {name: given.pop(name) for name in simulated.DEFAULTS if name in given}
        simulated.check(self._strategy, self._reasoning)
        self.settings: Facts = {"strategy": self._strategy, **(parameters or {})}
        self.populations = {}
        if any(design.diagnoses for design in study.conditions.values()):
            from baserate.analysis.models.learner import Population  # numba is slow to import
            from baserate.analysis.models.registry import find_model

            found = find_model(model or DEFAULT_MODEL)
            self.settings["model"] = found.name
            self.populations = {
                (condition, name): Population(found, task, given, self._reasoning.get("spread", 0))
                for condition, design in study.conditions.items()
                for name, task in design.diagnoses.items()
            }
        elif model not in (None, "bayes"):
            raise BaserateError(
                f"{study.name} has only word problems: use --strategy, not --model."
            )
        elif given:
            name = next(iter(given))
            raise BaserateError(
                f"There is no parameter '{name}'. {suggest(name, simulated.DEFAULTS)}"
            )

    def draw(self, condition: str, rng: Random) -> "SimulatedParticipant":
        learners = {
            name: self.populations[condition, name].draw(rng)
            for name in self._study.conditions[condition].diagnoses
        }
        reasoner = simulated.draw_reasoner(self._strategy, self._reasoning, rng)
        return SimulatedParticipant(learners, reasoner, rng)


class SimulatedParticipant:
    def __init__(self, learners: Mapping[str, "Learner"], reasoner: Reasoner, rng: Random) -> None:
        self.elapsed_s = 0.0
        self._reasoner, self._rng = reasoner, rng
        self._learners = learners

    def clock(self) -> float:
        return self.elapsed_s

    def respond(self, trial: Trial) -> Response:
        screen = trial.screen
        if isinstance(screen, Feedback) and (disease := trial.data.get("disease")):
            self._learners[trial.task].learn(str(trial.data["symptoms"]), str(disease))
        if screen.deadline_s and screen.example_value() is None:  # there is nothing to do but wait
            self.elapsed_s += screen.deadline_s
            return Response()
        rt_s = _PACE_S.get(screen.name, _OTHER_PACE_S) * self._rng.lognormvariate(0, 0.4)
        if screen.deadline_s and rt_s > screen.deadline_s:
            self.elapsed_s += screen.deadline_s
            return Response()
        self.elapsed_s += rt_s
        return Response(trial.value_for(self._answer(trial)), rt_s, "key")

    def _answer(self, trial: Trial) -> str | None:
        if trial.name == "trial":
            return self._learners[trial.task].choose(str(trial.data["symptoms"]))
        if trial.name == "answer":
            return self._estimate(trial)
        if trial.name == "seen-before":
            return "yes" if self._rng.random() < 0.1 else "no"
        if trial.codes and trial.name in ("confidence", "demographic", "case"):
            return self._rng.choice(trial.codes)
        return always_correct(trial)

    def _estimate(self, trial: Trial) -> str:
        # A description with no rates is taken as evidence that is twice as likely if true.
        assumed = {"prior": 0.5, "hit_rate": 0.6, "false_alarm_rate": 0.3}
        rates = (assumed[name] if (rate := trial.data[name]) is None else rate for name in assumed)
        estimate, screen = self._reasoner(*map(float, rates)), trial.screen
        if isinstance(screen, Slider):
            return str(round(estimate * 100))
        if isinstance(screen, Entry) and screen.out_of:
            return f"{round(estimate * 1000)}{OUT_OF}1000"
        return f"{estimate * (100 if trial.data['unit'] == 'percent' else 1):.3g}"
