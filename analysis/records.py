"""What an experimenter does to a stored session: a note, an exclusion or a withdrawal."""

from baserate.experiments.records import exclude as exclude
from baserate.experiments.records import note as note
from baserate.experiments.records import withdraw as withdraw
