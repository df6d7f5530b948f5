"""Lets a bundled study's analysis plan and claims be improved while a lab is running it.

Sessions with different plans are not analysed together. So a stored session that has a bundled
study's plan exactly as it was released counts as having that study's current plan.
"""

import hashlib

from baserate.stimuli.bundled import bundled_studies
from baserate.stimuli.loading import load_study
from baserate.stimuli.study import Study

# Before a release changes a bundled study's plan or claims, add the fingerprint that they had.
_RELEASED = {
    ("battery", "e01121390ef5"),
    ("cab", "b7907a7a3c89"),
    ("casscells", "0b2ab799925c"),
    ("cosmides-tooby", "b45fba9f7ecd"),
    ("description-experience", "bd8183ba3693"),
    ("dome-wills-2023", "70f4f973d97b"),
    ("dome-wills-2025", "8f3e37fdccea"),
    ("gluck-bower", "27e59a456a30"),
    ("kruschke-1996", "f69e4eb0f82c"),
    ("kruschke-2001", "030ed1417234"),
    ("lawyers-engineers", "054956d35eba"),
    ("mammography", "6b6aedd65492"),
    ("medin-edelson", "10f5f98909ee"),
    ("medin-edelson-ratios", "5867d827ac64"),
    ("shared-cue-control", "7520c96a3ded"),
    ("stengard-grid", "ae6302f4a75d"),
    ("three-hypotheses", "70bec7050d94"),
}


def fingerprint(study: Study) -> str:
    plan = study.model_dump_json(include={"analysis", "claims"}, exclude_defaults=True)
    return hashlib.sha256(plan.encode()).hexdigest()[:12]


def is_improved_plan(study: Study) -> bool:
    """Whether it has a bundled study's current plan, and no earlier release had that plan."""
    own = study.name, fingerprint(study)
    if study.name not in bundled_studies() or own in _RELEASED:
        return False
    return own[1] == fingerprint(load_study(study.name))


def with_todays_plan(study: Study) -> Study:
    if (study.name, fingerprint(study)) not in _RELEASED:
        return study
    today = load_study(study.name)
    if today.conditions.keys() != study.conditions.keys():  # a lab's own study of that name
        return study
    references = tuple(dict.fromkeys([*study.references, *today.references]))
    return study.model_copy(
        update={"analysis": today.analysis, "claims": today.claims, "references": references}
    )
