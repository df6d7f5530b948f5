"""The works that a report's paragraphs cite."""

import re

from baserate.analysis.report.statistics import italic
from baserate.stimuli.study import Study

METHODS = {
    "Grether (1980)": "Grether, D. M. (1980). Bayes rule as a descriptive model: The "
    "representativeness heuristic. The Quarterly Journal of Economics, 95(3), 537-557.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics, 6(2), 65-70.",
    "Newcombe (1998)": "Newcombe, R. G. (1998). Interval estimation for the difference between "
    "independent proportions: Comparison of eleven methods. Statistics in Medicine, 17(8), "
    "873-890.",
    "Peirce et al., 2019": "Peirce, J., Gray, J. R., Simpson, S., MacAskill, M., Höchenberger, R., "
    "Sogo, H., Kastman, E., & Lindeløv, J. K. (2019). PsychoPy2: Experiments in behavior made "
    "easy. Behavior Research Methods, 51(1), 195-203.",
    "Rouder et al., 2009": "Rouder, J. N., Speckman, P. L., Sun, D., Morey, R. D., & Iverson, G. "
    "(2009). Bayesian t tests for accepting and rejecting the null hypothesis. Psychonomic "
    "Bulletin & Review, 16(2), 225-237.",
    "Wilson (1927)": "Wilson, E. B. (1927). Probable inference, the law of succession, and "
    "statistical inference. Journal of the American Statistical Association, 22(158), 209-212.",
}


def cited(reference: str) -> str:
    """`Medin and Edelson (1988)` from an APA reference, or else the reference as it stands."""
    found = re.match(r"(.+?)\s*\((\d{4}[a-z]?)\)", reference, re.DOTALL)
    names = re.findall(r"(?:^|,\s*&?\s*)([^,&.]+),(?:[\s-]*\w\.)+", found[1]) if found else []
    if not (found and names):
        return reference.rstrip(".")
    authors = " and ".join(names) if len(names) <= 2 else f"{names[0]} et al."
    return f"{authors} ({found[2]})"


def references(text: str, study: Study | None) -> list[str]:
    """In alphabetical order: the study's source, and the other works that the text cites."""
    works = {reference for mention, reference in METHODS.items() if mention in text}
    if study:
        works |= {study.citation} - {""}
        works |= {work for work in study.references if work.partition(",")[0] in text}
    return [_typeset(work) for work in sorted(works, key=str.casefold)]


def _typeset(reference: str) -> str:
    """A journal and its volume are in italics, and pages have an en dash."""
    reference = re.sub(r"(?<=, )(\d+)-(\d+)(?=\.( |$))", r"\1–\2", reference)
    return re.sub(r"(?<=[.?] )[^.?]+, \d+(?=\(\d|, \w*\d)", lambda at: italic(at[0]), reference)
