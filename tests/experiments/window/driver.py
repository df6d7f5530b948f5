"""Run by the tests: shows the screens pickled to standard input, and prints what happens."""

import json
import pickle
import sys

from baserate.experiments.screens import Stopped
from baserate.experiments.window.input.double_press import DoublePressFilter
from baserate.experiments.window.window import Window


def say(**facts):
    print(json.dumps(facts), flush=True)


with Window(
    pickle.load(sys.stdin.buffer),  # the sentences
    windowed="--windowed" in sys.argv,
    on_onset=lambda screen, flip_s: say(onset=screen.name),
) as window:
    say(**window.describe())
    while screen := pickle.load(sys.stdin.buffer):
        window._double_press = DoublePressFilter()  # so that tests need not pause between screens
        try:
            say(**vars(window.respond(screen)))
        except Stopped as stop:
            say(stopped=str(stop))
