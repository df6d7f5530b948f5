"""Fits one model to tidy trials, without the reading and the report around `baserate.fit`."""

from baserate.analysis.diagnosis.structure import find_structure
from baserate.analysis.fitting import participants
from baserate.analysis.models.registry import find_model


def fit_participants(
    model, trials, structure=None, *, on="transfer", held=None, starts=None, jobs=None
):
    structure = structure or find_structure(trials, None, "The trials")
    spec = participants.FitSpec(find_model(model), on, held or {})
    return participants.fit_participants([spec], trials, structure, starts, jobs)[0]
