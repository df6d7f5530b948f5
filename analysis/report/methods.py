"""A Methods section in APA style, made from what was really run."""

from collections.abc import Iterator

import pandas as pd

from baserate.analysis.dataset import REVISED_PLAN
from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.inference_methods import inference_methods
from baserate.analysis.report.numbers import count, counted, listed, spelled
from baserate.analysis.report.phrases import CODES, OTHER_PAIR, differences, scoring_rule
from baserate.analysis.report.procedure import procedure
from baserate.analysis.report.references import cited
from baserate.analysis.report.statistics import italic

_EXCLUSIONS = {
    "incomplete": "did not finish",
    "non-learner": "did not meet the learning criterion",
    "failed-check": "failed the instruction check",
    "seen-before": "had seen a problem before",
    "resumed": "were interrupted",
}


def methods(analysis: Analysis) -> list[str]:
    """The participants, the procedure, how it differs from the original, and the analysis."""
    parts = _participants, _procedure, _differences, _analysis
    return [" ".join(part(analysis)) for part in parts]


def _participants(analysis: Analysis) -> Iterator[str]:
    people, mode = analysis.table("participants"), analysis.dataset.mode
    people = people[people["status"] != "declined"]
    kept = people[people["included"]]
    noun = "participant" if mode == "real" else f"{mode} participant"
    yield f"The sample comprised {counted(len(people), noun)}."
    if withdrawn := analysis.dataset.withdrawn:
        yield f"Besides them, {spelled(withdrawn)} withdrew their data."
    yield from _exclusion_rule(analysis)
    if len(kept) < len(people):
        reasons = people["reason"][~people["included"]].str.split(";").str[0].value_counts()
        why = "; ".join(f"{reason}, {italic('n')} = {n}" for reason, n in reasons.items())
        yield f"We left out {len(people) - len(kept)} ({why}), so {count(len(kept))} remained."
    else:
        yield "Nobody was left out."
    if people["condition"].nunique() > 1:
        sizes = people.groupby("condition")["included"].sum()
        groups = [
            f"{name} ({italic('n')} = {sizes[name]})"
            for name in sorted(sizes.index, key=analysis.dataset.condition_order)
        ]
        yield f"The conditions were {listed(groups)}."
    for column in kept.filter(regex="^demographic_"):
        if summary := _demographic(kept[column].dropna().str.strip()):
            yield f"{column.removeprefix('demographic_').capitalize()}: {summary}."
    if resumed := int(kept.get("resumed", pd.Series()).sum()):
        yield f"Of the sessions that were analysed, {resumed} had been interrupted and resumed."


def _exclusion_rule(analysis: Analysis) -> Iterator[str]:
    plan, judged = analysis.plan, "learned" in analysis.table("learners")
    applied = [name for name in plan.exclude if name not in analysis.unapplied]
    rules = [_EXCLUSIONS[name] for name in applied if judged or name != "non-learner"]
    if plan.trained_accuracy:
        rules.append(
            f"were under {plan.trained_accuracy:.0%} correct on a trained case at transfer"
        )
    if rules and not analysis.keep_all:
        yield f"The rule was to leave out those who {' or '.join(rules)}."


def _demographic(replies: pd.Series) -> str:
    replies = replies[replies != ""]
    if replies.empty:
        return "nobody answered"
    if len(replies) > 1 and replies.str.fullmatch(r"-?[0-9]+").all():
        values = replies.astype(float)
        spread = (
            f"{italic('SD')} = {values.std():.1f}, range {values.min():.0f} to {values.max():.0f}"
        )
        return f"{italic('M')} = {values.mean():.1f}, {spread}"
    if 0 < replies.nunique() <= 9 and replies.nunique() < len(replies):
        return ", ".join(
            f"{reply} ({italic('n')} = {n})" for reply, n in replies.value_counts().items()
        )
    return ""  # free text, which could identify someone


def _procedure(analysis: Analysis) -> Iterator[str]:
    study, people = analysis.dataset.study, analysis.table("participants")
    if study is None:
        yield "[The data came as a table, which does not record the procedure. Describe it here.]"
        if any(structure.paired for structure in analysis.structures.values()):
            yield f"{CODES} {OTHER_PAIR}"
        return
    if not analysis.dataset.from_journals:
        yield "[The data came as a table, so what follows is the study file's account. Check it.]"
    elif analysis.dataset.mode == "simulated":
        yield "The responses were simulated with baserate."
    else:
        ours, psychopy = (
            listed(sorted(people[name].unique())) for name in ("baserate", "psychopy")
        )
        yield f"The study ran in baserate {ours}, on PsychoPy {psychopy} (Peirce et al., 2019)."
    if study.citation:
        yield f"The design was based on {cited(study.citation)}."
    if all(design.consent for design in study.conditions.values()):
        yield "Participants gave their consent on screen."
    yield from procedure(
        study,
        [
            name
            for name in study.conditions
            if len(study.conditions) == 1 or (people["condition"] == name).any()
        ],
    )


def _differences(analysis: Analysis) -> Iterator[str]:
    if (study := analysis.dataset.study) and (found := differences(study)):
        yield (
            "[The study file's notes on how it differs from the original, to reword: "
            f"{' '.join(found)}]"
        )


def _analysis(analysis: Analysis) -> Iterator[str]:
    plan = analysis.plan
    if REVISED_PLAN in analysis.dataset.warnings:
        yield f"[{REVISED_PLAN} Say what changed, and when.]"
    if len(analysis.table("tolerance")):
        yield f"An answer counted as correct if it lay {scoring_rule(plan.tolerance)}."
    if len(analysis.table("weights")):
        yield (
            "Following Grether (1980), we regressed the log odds of the answers, clipped to "
            "[.001, .999], on those of the prior and on the log likelihood ratio, with jackknife "
            "intervals over participants."
        )
    if len(analysis.table("accounts")):
        yield (
            "For each participant we compared Bayes' rule, eight simpler strategies, a weighted "
            "and a linear-additive rule by the Bayesian information criterion, with its penalty "
            "scaled up for small samples and differences under 2 as ties."
        )
    if len(analysis.table("probes")):
        yield (
            "For each transfer case we computed each participant's rare share: their choices of "
            "the rare disease, out of those of it and its common rival. The Bayesian posterior of "
            "a case that training never showed used the design's base rates and symptom "
            "probabilities, the latter clipped to [.01, .99]."
        )
    yield from inference_methods(analysis)
