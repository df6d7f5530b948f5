"""What the findings and the Results say of guessing, and of single answers that show neglect."""

from collections.abc import Iterator

from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.numbers import percent
from baserate.analysis.report.phrases import by_condition, some, within
from baserate.analysis.word_problems.neglect import GUESSING, NEGLECT, NOT_SHOWN
from baserate.analysis.word_problems.strategies import TIE

FEW_ANSWERS = 20  # with fewer, even thoughtful answers may not stand out from guesses


def guessed_answers(analysis: Analysis) -> Iterator[str]:
    neglect = analysis.table("neglect")
    if neglect.empty or (guessed := neglect[neglect["conclusion"] == GUESSING]).empty:
        return
    where = within(some(guessed["condition"], "conditions")) if len(guessed) < len(neglect) else ""
    if guessed["n"].max() < FEW_ANSWERS:
        yield f"{where}These few answers cannot be told from guessing."
    else:
        yield f"{where}The answers are no better than guessing, so there is no verdict on them."


def signs_of_neglect(analysis: Analysis) -> Iterator[str]:
    """Those that lie in single answers. The weights have sentences of their own."""
    if (neglect := analysis.table("neglect")).empty:
        return
    shown = neglect[neglect["conclusion"] == NEGLECT]
    exact = shown["p_base_rate_free"] < shown["level"]
    if exact.any():
        yield (
            "At least some people neglected the base rate. On the problems that can show it, "
            "the share of answers that matched a shortcut with no base rate was "
            f"{by_condition(shown[exact], 'base_rate_free', percent)}, significantly more than "
            f"the {percent(shown['chance'][exact].max())} that chance would allow."
        )
    if len(leaning := shown[~exact & (shown["p_overshoot"] < shown["level"])]):
        yield (
            f"{within(some(leaning['condition'], 'conditions'))}People sided with the evidence "
            "further than the base rate allows. Neither lapses nor caution would do that."
        )


def errors_without_neglect(analysis: Analysis) -> Iterator[str]:
    neglect, counts = analysis.table("neglect"), analysis.table("strategies")
    if counts.empty:
        return
    accuracy = analysis.table("accuracy").set_index("condition")
    # Where both weights were estimated, their own sentence says this.
    rest = neglect["condition"][(neglect["conclusion"] == NOT_SHOWN) & neglect["p_weights"].isna()]
    base_rate = counts["strategies"].map(lambda s: {"base rate only", "Bayes"} & {*s.split(TIE)})
    giving = (
        counts["share"].where(base_rate == {"base rate only"}, 0).groupby(counts["condition"]).sum()
    )
    if gave := [name for name in rest if giving.get(name, 0) > 0.5]:
        yield (
            f"{within(some(gave, 'conditions'))}Most answers gave the base rate, and ignored the "
            "evidence."
        )
    problems = analysis.table("problems")
    uneven = rest[rest.isin(problems["condition"][problems["prior"] != 0.5])]  # has one to neglect
    if wrong := [name for name in uneven if name not in gave and accuracy["ci_high"][name] < 0.5]:
        yield (
            f"{within(some(wrong, 'conditions'))}The errors do not show neglect of the base rate: "
            "lapses, caution or too little weight on the evidence could explain them."
        )
