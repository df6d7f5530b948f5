"""The paragraphs for a paper: Methods, Results and their references."""

from baserate.analysis.pipeline import Analysis
from baserate.analysis.privacy.shareable import shareable_analyses
from baserate.analysis.report.apa.method_section import methods
from baserate.analysis.report.apa.references import references
from baserate.analysis.report.apa.results_section import results
from baserate.analysis.report.describe_tests import ITALIC, UPRIGHT


def paragraphs(analysis: Analysis) -> dict[str, list[str]]:
    """The paragraphs under each heading, with marks for italics."""
    text = {"Method": methods(analysis), "Results": results(analysis)}
    text = {heading: [part for part in parts if part] for heading, parts in text.items()}
    everything = " ".join(part for parts in text.values() for part in parts)
    return text | {"References": references(everything, analysis.dataset.study)}


def as_text(analysis: Analysis) -> str:
    [shared] = shareable_analyses([analysis])
    parts = [part for heading, own in paragraphs(shared).items() if own for part in (heading, *own)]
    return "\n\n".join(parts).replace(ITALIC, "").replace(UPRIGHT, "")
