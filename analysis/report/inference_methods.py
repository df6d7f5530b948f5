"""The sentences of a Method section that say how intervals and tests were made."""

from collections.abc import Iterator

from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.numbers import spelled
from baserate.analysis.report.statistics import italic


def inference_methods(analysis: Analysis) -> Iterator[str]:
    plan, tests = analysis.plan, analysis.table("tests")
    if len(analysis.table("tolerance")):
        accuracy = analysis.table("accuracy")
        if (accuracy["n"] == accuracy["participants"]).all():
            yield "Intervals for the share correct are those of Wilson (1927)."
        else:
            yield f"Intervals for the share correct are {italic('t')} intervals over participants."
    if tests.empty:
        return
    yield (
        "The participant was the unit of analysis, and tests were two-sided at α = "
        f"{str(plan.alpha)[1:]}."
    )
    if planned := int(tests["planned"].sum()):
        margins = " or ".join(f"±{m:g}" for m in tests["margin"][tests["planned"]].unique())
        yield (
            f"The analysis plan specified {spelled(planned, 'test')}. A claim held if its "
            "confidence interval excluded the null value in the claimed direction, failed if the "
            f"interval lay on the other side or within the equivalence margin ({margins}) around "
            "that value, and was otherwise inconclusive."
        )
    if not tests["planned"].all():
        yield (
            f"{'All other tests' if planned else 'Tests'} were adjusted for multiplicity within "
            "each family of tests (Holm, 1979); confidence intervals were not."
        )
    if tests["test"].str.contains("Welch").any():
        yield f"Means of groups were compared by Welch's {italic('t')} test."
    if tests["test"].str.contains("Newcombe").any():
        yield "Differences between shares of people were tested by the method of Newcombe (1998)."
    if tests["bf_prior"].str.contains("JZS").any():
        yield (
            f"Bayes factors for means used a Cauchy prior of scale {plan.bf_scale:g} (Rouder et "
            "al., 2009)."
        )
    if tests["bf_prior"].str.contains("uniform").any():
        yield "Bayes factors for counts used uniform priors."
