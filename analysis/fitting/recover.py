"""What a fit can tell in a design: whether simulated people's models and parameters are found."""

from collections.abc import Mapping
from pathlib import Path

from baserate.analysis.diagnosis.structure import Structure
from baserate.analysis.fitting.candidates import ModelSources, Trials, request
from baserate.analysis.fitting.join_conditions import Outcome, model_results
from baserate.analysis.fitting.recovery import Simulation, recover_in
from baserate.analysis.fitting.recovery_findings import findings
from baserate.analysis.results import Results
from baserate.analysis.simulation.known_learners import diagnosis_conditions
from baserate.experiments.session.assignment import checked_condition
from baserate.stimuli.loading import StudySource, load_study
from baserate.support.errors import BaserateError
from baserate.support.progress import working

MAX_PARTICIPANTS = 10_000
SPREAD = 0.5


@working("Recovering")
def recover(
    study: StudySource,
    *,
    model: ModelSources = None,
    participants: int = 40,
    parameters: Mapping[str, float] | None = None,
    trials: Trials = "transfer",
    condition: str | None = None,
    seed: int = 0,
    starts: int | None = None,
    jobs: int | None = None,
    out: str | Path | None = None,
) -> Results:
    """Send that many simulated people of each model through the task, and fit each to them all.

    `parameters` are the people's typical values, and `spread` among them is the SD of each one's
    logarithm. With `out`, the report, tables and figures are written.
    """
    if not 1 <= participants <= MAX_PARTICIPANTS:
        raise BaserateError(f"Simulate 1 to {MAX_PARTICIPANTS:,} participants, not {participants}.")
    typical = dict(parameters or {})
    if not 0 <= (spread := typical.pop("spread", SPREAD)) <= 10:
        raise BaserateError("spread is a standard deviation, and must be from 0 to 10.")
    asked, study = request(model, typical, trials, starts, jobs), load_study(study)
    checked_condition(study, condition)
    tasks = {
        name: task
        for name in diagnosis_conditions(study)
        if condition in (None, name.partition("/")[0]) and (task := study.design(name).diagnosis)
    }
    if not tasks:
        raise BaserateError(f"These models are of the diagnosis task, and {study.name} has none.")
    if trials == "transfer" and not any(task.transfer_cases for task in tasks.values()):
        raise BaserateError(f"{study.name} has no transfer trials. Use --trials all.")
    asked.check_settings(Structure.of(task) for task in tasks.values())

    found = [
        recover_in(Simulation(study, name, participants, spread, seed), asked) for name in tasks
    ]
    outcomes = [Outcome(study.name, r.simulation.condition, r.tables, findings(r)) for r in found]

    def write(stage: Path) -> None:
        from baserate.analysis.fitting.recovery_report import write_report  # matplotlib is slow

        write_report(stage, found)

    results = model_results("recover", outcomes, "simulated", write)
    if out is not None:
        results.save(out)
    return results
