import sys
from random import Random

import pytest
from made_up import block, person

from baserate.analysis.diagnosis.structure import find_structure
from baserate.analysis.models.world import Encoding
from baserate.cli import main
from baserate.stimuli.loading import load_study


def shuffled(*phases):
    rng = Random(1)
    return [case for cases in phases for case in rng.sample(cases, len(cases))]


def gluck_bower():
    (design,) = load_study("gluck-bower").conditions.values()
    return shuffled(design.diagnosis.decks["main"])[:70]


# Training, and the transfer cases.
DESIGNS = {
    "three pairs": lambda: (shuffled(block(3) * 4), "I1 PC1+PR1 I2+PC2+PR2 I1+PC2+PR3 I3+PC3"),
    "no shared symptom": lambda: (
        shuffled([("IC1+PC1", "C1")] * 24 + [("IR1+PR1", "R1")] * 8),
        "PC1 PR1 PC1+PR1 IC1+IR1+PC1+PR1",
    ),
    "uncertain symptoms": lambda: (gluck_bower(), "s1 s2 s1+s4 s1+s2+s3+s4"),
    "reversed base rates": lambda: (
        shuffled(block(2) * 4, block(2, common=1, rare=3) * 2),
        "I1 PC1+PR1 I1+PR2 I2+PC2+PR2",
    ),
}


@pytest.fixture(scope="session", params=DESIGNS)
def design(request):
    """One person's trials, and their encoding."""
    training, probes = DESIGNS[request.param]()
    table = person("p", dict.fromkeys(probes.split(), "-"), training)
    return table, Encoding(find_structure(table, None, "trials"), list(table.symptoms.unique()))


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder. Returns its exit status or error, and its output."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["baserate", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().out

    return run
