"""One data set, from its tidy rows to every table of results."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from baserate.analysis.claims import measures
from baserate.analysis.claims.caveats import with_caveats
from baserate.analysis.claims.hypotheses import hypotheses
from baserate.analysis.claims.losses import LossCheck
from baserate.analysis.claims.published_comparison import beside_published
from baserate.analysis.claims.published_effects import with_published
from baserate.analysis.claims.verdicts import run_tests
from baserate.analysis.dataset import RATES, Dataset
from baserate.analysis.diagnosis import learning
from baserate.analysis.diagnosis.guessing import Guessing, guessing_in_diagnoses
from baserate.analysis.diagnosis.structure import Structure, find_structure
from baserate.analysis.diagnosis.transfer import analyse_transfer
from baserate.analysis.exclusions import apply_exclusions, rules_in_force, with_status
from baserate.analysis.word_problems import summaries
from baserate.analysis.word_problems.classification import best_accounts
from baserate.analysis.word_problems.neglect import assess_neglect
from baserate.analysis.word_problems.scoring import score_answers
from baserate.analysis.word_problems.weights import fit_weights
from baserate.stimuli.analysis_plan import Exclusion, Measure, Plan
from baserate.support.progress import working

Tables = dict[str, pd.DataFrame]
# What each result of the test against one half means, where only the base rate can decide.
_BASE_RATE_USE = {"below": "followed", "above": "went against", "equivalent": "ignored"}
_WEIGHTS: dict[Measure, str] = {
    "prior_weight": "prior_jackknife",
    "likelihood_weight": "likelihood_jackknife",
    "prior_minus_likelihood": "prior_minus_likelihood_jackknife",
}
_LEARNING: dict[Measure, str] = {
    "training_accuracy": "training_accuracy",
    "blocks_to_criterion": "blocks_to_criterion",
}


@dataclass(frozen=True)
class Analysis:
    dataset: Dataset
    keep_all: bool
    tables: Tables  # only those that have rows
    structures: dict[str, Structure]
    scores: measures.Scores
    rules: list[Exclusion]  # those of the plan that were applied
    guessed_diagnoses: list[str]  # the conditions whose choices were no better than chance

    @property
    def plan(self) -> Plan:
        return self.dataset.plan

    def table(self, name: str) -> pd.DataFrame:
        return self.tables.get(name, pd.DataFrame())


@working("Analysing")
def analyse(dataset: Dataset, *, keep_all: bool = False) -> Analysis:
    structures, trials, learners = _prepare_trials(dataset)
    people, plan = dataset.participants, dataset.plan
    if not dataset.statuses_known:
        for condition, structure in structures.items():
            own = learners[learners["condition"] == condition]
            people = with_status(people, own, structure.task)
    rules = [] if keep_all else rules_in_force(replace(dataset, participants=people), learners)

    def summarised(*, keep_all: bool) -> Tables:
        counted = apply_exclusions(people, dataset.answers, learners, plan, keep_all=keep_all)
        return _summaries(dataset, counted, structures, trials, learners)

    tables = summarised(keep_all=keep_all)
    scores = _scores(dataset, tables)
    losses = LossCheck(tables, scores, lambda: _scores(dataset, summarised(keep_all=True)), plan)
    by_condition = {"losses": losses.table()}
    if "problems" in tables:
        answers = _counted(tables, "answers")
        by_condition["neglect"] = assess_neglect(answers, tables["problems"], scores, plan)
    for name, table in by_condition.items():
        if len(table):
            table = table.sort_values("condition", key=lambda own: own.map(dataset.condition_order))
        tables[name] = table
    guessing = {
        condition: guessing_in_diagnoses(rows, structures[condition], plan.alpha)
        for condition, rows in (
            _by_condition(dataset, _counted(tables, "trials")) if structures else ()
        )
    }
    guessed = [condition for condition, found in guessing.items() if found.only]
    tables |= _tests(dataset, tables, scores, guessed, losses)
    if "probes" in tables:
        tables["probes"] = _with_direction(tables["probes"], tables["tests"], guessing)
    filled = {name: table.reset_index(drop=True) for name, table in tables.items() if len(table)}
    return Analysis(dataset, keep_all, filled, structures, scores, rules, guessed)


def _summaries(
    dataset: Dataset,
    people: pd.DataFrame,
    structures: dict[str, Structure],
    trials: pd.DataFrame,
    learners: pd.DataFrame,
) -> Tables:
    """Everyone's rows, marked by whether they count, and the summaries of those who do."""

    def marked(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.merge(people[["participant", "included", "status"]], on="participant")

    tables, plan = {"participants": people}, dataset.plan
    if len(dataset.answers):
        tables["answers"] = marked(score_answers(dataset.answers, plan.tolerance))
        if len(kept := _counted(tables, "answers")):
            tables |= _word_problems(_in_study_order(dataset, kept), plan)
    if structures:
        tables |= {"trials": marked(trials), "learners": marked(learners)}
        tables |= _diagnosis(_counted(tables, "trials"), structures, plan)
    return tables


def _counted(tables: Tables, name: str) -> pd.DataFrame:
    table = tables.get(name, pd.DataFrame())
    return table[table["included"]] if "included" in table else table


def _scores(dataset: Dataset, tables: Tables) -> measures.Scores:
    scores: measures.Scores = {}
    if len(answers := _counted(tables, "answers")):
        named = dataset.study.named_items if dataset.study else set()
        scores |= measures.answer_scores(answers, named, dataset.plan.clip)
    scores |= measures.person_scores(_counted(tables, "person_weights"), _WEIGHTS)
    scores |= measures.person_scores(_counted(tables, "learners"), _LEARNING)
    if "shares" in tables:
        scores |= measures.share_scores(tables["shares"])
    return dict(sorted(scores.items(), key=lambda score: dataset.condition_order(score[0][2])))


def _tests(
    dataset: Dataset, tables: Tables, scores: measures.Scores, guessed: list[str], losses: LossCheck
) -> Tables:
    study, plan = dataset.study, dataset.plan
    conditions = list(
        dict.fromkeys([key[2] for key in scores] or tables["participants"]["condition"])
    )
    probes, by_problem = (tables.get(name, pd.DataFrame()) for name in ("probes", "problems"))
    to_test = hypotheses(study.claims if study else (), conditions, scores, probes, by_problem)
    to_test = with_published(to_test, study)
    answers, neglect = _counted(tables, "answers"), tables.get("neglect", pd.DataFrame())
    tests = run_tests(to_test, scores, plan)
    found = {"tests": with_caveats(tests, to_test, answers, neglect, guessed, losses)}
    if study:
        found["published"] = beside_published(study.published, conditions, tables, scores, plan)
    return found


def _prepare_trials(dataset: Dataset) -> tuple[dict[str, Structure], pd.DataFrame, pd.DataFrame]:
    structures, trials, learners = {}, [], []
    for condition, rows in _by_condition(dataset, dataset.trials):
        task = dataset.diagnosis(condition)
        where = ", ".join(path.name for path in dataset.sources[:3]) or dataset.name
        structures[condition] = find_structure(rows, task, where)
        trials.append(learning.with_blocks(rows, task))
        learners.append(
            learning.learners(trials[-1], structures[condition], dataset.plan.trained_probes)
        )
        learners[-1].insert(1, "condition", condition)
    if not structures:
        return {}, pd.DataFrame(), pd.DataFrame()
    return structures, pd.concat(trials).sort_index(), pd.concat(learners)


def _by_condition(dataset: Dataset, rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    order = dataset.condition_order
    return sorted(rows.groupby("condition"), key=lambda group: order(group[0]))


def _in_study_order(dataset: Dataset, answers: pd.DataFrame) -> pd.DataFrame:
    """So that no table follows the order in which the first participant met the problems."""
    designs = dataset.study.conditions.values() if dataset.study else ()
    named = [name for design in designs for name in design.problem_rates]
    asked = answers["problem"].unique()
    places = {name: n for n, name in enumerate(dict.fromkeys([*named, *asked]))}
    answers = answers.sort_values("problem", key=lambda names: names.map(places), kind="stable")
    return pd.concat(rows for _, rows in _by_condition(dataset, answers))


def _word_problems(answers: pd.DataFrame, plan: Plan) -> Tables:
    tables = {
        "problems": summaries.summarise_problems(answers, ["condition", "problem"], plan.alpha),
        "accuracy": summaries.summarise_conditions(answers, plan.alpha),
        "tolerance": summaries.tolerance_curve(answers, plan.alpha),
        "strategies": summaries.count_strategies(answers, plan.tolerance),
        "accounts": best_accounts(answers, plan.tolerance),
    }
    versions = tables["problems"].drop_duplicates(["problem", *RATES])
    if len(tables["accuracy"]) > 1 and versions["problem"].is_unique:
        tables["problems_pooled"] = summaries.summarise_problems(answers, ["problem"], plan.alpha)
    if "seen_before" in answers and len(asked := answers[answers["seen_before"] != ""]):
        groups = ["condition", "problem", "seen_before"]
        tables["seen_before"] = summaries.summarise_problems(asked, groups, plan.alpha)
    tables["weights"], tables["person_weights"] = fit_weights(answers, plan.alpha, plan.clip)
    return tables


def _diagnosis(trials: pd.DataFrame, structures: dict[str, Structure], plan: Plan) -> Tables:
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for condition, structure in structures.items():
        rows = trials[trials["condition"] == condition]
        found = {
            "learning": learning.learning_curves(rows, structure, plan.alpha),
            "cases": learning.uncertain_cases(rows, structure, plan.alpha),
        }
        if (rows["phase"] == "transfer").any():
            found |= vars(analyse_transfer(rows, structure, plan.alpha))
        for name, table in found.items():
            table.insert(int("participant" in table), "condition", condition)
            parts[name] += [table] if len(table) else []
    return {name: pd.concat(tables) for name, tables in parts.items() if tables}


def _with_direction(
    probes: pd.DataFrame, tests: pd.DataFrame, guessing: dict[str, Guessing]
) -> pd.DataFrame:
    """Set each probe's test against one half beside it, with what that says of the base rate."""
    if tests.empty:
        return probes.assign(p=float("nan"), p_adjusted=float("nan"), base_rate_use="")
    halves = tests[
        (tests["measure"] == "rare_share")
        & (tests["versus"] + tests["correlate"] == "")
        & (tests["null"] == 0.5)
    ]
    halves = halves.rename(columns={"item": "probe"}).drop_duplicates(["condition", "probe"])
    columns = ["condition", "probe", "p", "p_adjusted", "result"]
    probes = probes.merge(halves[columns], on=["condition", "probe"], how="left")
    use = probes.pop("result").map(_BASE_RATE_USE)
    only, mostly = np.array([guessing[name] for name in probes["condition"]]).T
    use = use.mask(only | (mostly & (use == "ignored")))
    return probes.assign(
        base_rate_use=use.fillna("cannot tell").where(probes["base_rate_decides"], "")
    )
