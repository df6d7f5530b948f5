"""Fits one model to tidy trials, without the reading and the report around `baserate.fit`."""

from baserate.analysis.diagnosis.structure import find_structure
from baserate.analysis.fitting.participants import Wanted, fit_together
from baserate.analysis.models.registry import find_model


def fit_participants(
    model, trials, structure=None, *, on="transfer", held=None, starts=None, jobs=None
):
    structure = structure or find_structure(trials, None, "The trials")
    wanted = Wanted(find_model(model), on, held or {})
    return fit_together([wanted], trials, structure, starts, jobs)[0]
