"""The full-screen window under a real window manager, which decides its monitor and its focus."""

import sys

import pytest
from desk import Desk
from sample_screens import WORDS

from baserate.experiments.session.timeline import Timeline
from baserate.experiments.window.drawing.picture import picture
from baserate.experiments.window.lab_screens import pause_screen
from baserate.stimuli.loading import load_study

RUN = [sys.executable, "-m", "baserate", "run", "casscells", "--participant", "P1"]
WELCOME = Timeline(load_study("casscells").design("all"), [], 0).trial.screen


@pytest.mark.parametrize(("options", "left"), [([], 1024), (["--screen", 2], 0)])
def test_it_fills_the_primary_monitor_or_the_one_that_is_chosen(options, left):
    with Desk((2048, 768), tools=["openbox", "xrandr"]) as desk:
        desk.run("xrandr", "--setmonitor", "*right", "1024/270x768/200+1024+0", "screen")
        desk.run("xrandr", "--setmonitor", "left", "1024/270x768/200+0+0", "none")
        desk.start_window_manager()
        desk.start([*RUN, *options])
        expected = picture(WELCOME, (1024, 768)).tobytes()
        desk.wait_for(
            lambda: desk.screenshot().crop((left, 0, left + 1024, 768)).tobytes() == expected
        )


def test_a_click_anywhere_brings_the_focus_back_from_another_program():
    with Desk(tools=["openbox", "xev"]) as desk:
        desk.start_window_manager()
        desk.start(RUN)
        desk.wait_for_screen(picture(WELCOME, desk.size_px))
        ours = desk.xdotool("getactivewindow")
        desk.start(["xev", "-geometry", "100x100+0+0"])
        middle = (200, 200, 900, 600)
        paused = picture(pause_screen(WORDS), desk.size_px).crop(middle).tobytes()
        desk.wait_for(lambda: desk.screenshot().crop(middle).tobytes() == paused, "the pause")
        desk.click(500, 500)
        desk.wait_for_picture(picture(WELCOME, desk.size_px))
        assert desk.xdotool("getactivewindow") == ours
