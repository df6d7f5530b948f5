"""Who counts, and why the others do not."""

import pandas as pd

from baserate.stimuli.diseases import Diagnosis
from baserate.stimuli.plan import Exclusion, Plan

# A table has no mark for a session's end. Some labs drop timeouts, so a few may be missing.
COMPLETE_ENOUGH = 0.9

_REASONS: dict[Exclusion, str] = {
    "incomplete": "incomplete session",
    "non-learner": "non-learner: did not meet the learning criterion",
    "failed-check": "failed the instruction check",
    "seen-before": "had seen a problem before",
    "resumed": "session was interrupted and resumed",
}


def with_status(
    people: pd.DataFrame, learners: pd.DataFrame, task: Diagnosis | None
) -> pd.DataFrame:
    """Work out from one condition's trials what a journal would have recorded.

    Another lab's transfer may have been shorter than the study's, so doing as much as the others
    but less than the study asks is only flagged.
    """
    stops = task is not None and task.non_learners == "stop"
    learners = learners.set_index("participant")
    learned = learners.get("learned", pd.Series(True, learners.index)).astype("boolean")
    failed = ~learned.fillna(True)
    transfer = learners["transfer_trials"]
    usual = transfer[transfer > 0].median() if transfer.any() else 0
    full = max(usual, len(task.transfer_cases) if task else 0)
    short = (transfer < full) & ~(failed & (stops | (transfer == 0)))
    broke_off = learned.isna() & (transfer == 0)
    incomplete = broke_off | (short & (transfer < COMPLETE_ENOUGH * usual))

    def among(mask: pd.Series) -> pd.Series:
        return people["participant"].isin(mask.index[mask]) & (people["status"] == "complete")

    lacking = (
        people["participant"].map(transfer).map(f"{{:.0f}} of {full:.0f} transfer trials".format)
    )
    flags = (people["flags"] + "; " + lacking).str.removeprefix("; ")
    return people.assign(
        flags=people["flags"].mask(among(short), flags),
        status=people["status"]
        .mask(among(failed), "non-learner")
        .mask(among(incomplete), "incomplete"),
    )


def unappliable(people: pd.DataFrame, answers: pd.DataFrame, plan: Plan) -> list[Exclusion]:
    """The plan's rules that a table gives no means to apply."""
    shown: dict[Exclusion, bool] = {
        "failed-check": "failed_check" in people,
        "seen-before": "seen_before" in answers,
        "resumed": "resumed" in people,
    }
    return [rule for rule in plan.exclude if not shown.get(rule, True)]


def apply_exclusions(
    people: pd.DataFrame,
    answers: pd.DataFrame,
    learners: pd.DataFrame,
    plan: Plan,
    *,
    keep_all: bool,
) -> pd.DataFrame:
    """Add `included`, and `reason` with every ground for leaving someone out."""
    nobody = pd.Series(False, people.index)
    seen = (
        answers["participant"][answers["seen_before"] == "yes"] if "seen_before" in answers else []
    )
    applies: dict[Exclusion, pd.Series] = {
        "incomplete": people["status"] == "incomplete",
        "non-learner": people["status"] == "non-learner",
        "failed-check": people.get("failed_check", nobody),
        "seen-before": people["participant"].isin(seen),
        "resumed": people.get("resumed", nobody),
    }
    grounds = [(people["status"] == "declined", "declined consent")]
    if not keep_all:
        grounds.append((people["excluded"] != "", "excluded: " + people["excluded"]))
        grounds += [(applies[name], _REASONS[name]) for name in _REASONS if name in plan.exclude]
        if plan.trained_accuracy and len(learners):
            weak = learners["participant"][
                learners["trained_accuracy"] < plan.trained_accuracy - 1e-9
            ]
            why = f"under {plan.trained_accuracy:.0%} correct on a trained case at transfer"
            grounds.append((people["participant"].isin(weak), why))
    reason = pd.Series("", people.index, dtype=str)
    for who, why in grounds:
        reason = reason.mask(who, reason + "; " + why)
    people = people.drop(columns="excluded")
    people.insert(2, "included", reason == "")
    people.insert(3, "reason", reason.str.removeprefix("; "))
    return people
