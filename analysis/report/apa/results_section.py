"""A Results section in APA style, made from the tables."""

from baserate.analysis.claims.verdicts import NOT_ESTIMABLE
from baserate.analysis.kinds import kinds_in
from baserate.analysis.pipeline import Analysis
from baserate.analysis.report.apa.claim_results import claim_results


def results(analysis: Analysis) -> list[str]:
    if not analysis.table("participants")["included"].any():
        return [f"Nobody remained after exclusions, so the results {NOT_ESTIMABLE}."]
    mode = analysis.dataset.mode
    opening = [f"These are {mode} data."] if mode != "real" else []
    described = [text for kind in kinds_in(analysis.dataset) for text in kind.results(analysis)]
    return [" ".join([*opening, *described]), *claim_results(analysis)]
