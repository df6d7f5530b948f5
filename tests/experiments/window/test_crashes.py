"""Sessions in the real window that are ended from outside, and taken up again."""

import signal
import sys

from desk import Desk
from lab import lines

from baserate.experiments.session.dry_run import always_correct, play
from baserate.experiments.session.timeline import closing_page
from baserate.experiments.storage.enrolment import unfinished
from baserate.experiments.storage.folder import Folder
from baserate.experiments.window.drawing.picture import picture
from baserate.experiments.window.lab_screens import resume_question, welcome_back
from baserate.stimuli.loading import load_study

RUN = [sys.executable, "-m", "baserate", "run", "casscells"]


def test_each_way_of_ending_keeps_what_was_given_and_the_session_goes_on():
    [design] = load_study("casscells").conditions.values()
    screens = [trial.screen for trial in play(design, always_correct)]
    with Desk() as desk:  # which skips on Windows, where there is no SIGKILL
        steps = [
            (["space"], signal.SIGTERM),
            (["space"], signal.SIGINT),
            (["9", "5", "Return"], "closed"),
            (["6"], signal.SIGKILL),
        ]

        def see(screen, *keys):
            desk.wait_for_screen(picture(screen, desk.size_px))
            if keys:
                desk.press(*keys)

        def resume():
            waiting = unfinished(Folder(desk.home / "data", "casscells"))
            program = desk.start([*RUN, "--resume"])
            see(resume_question(design, waiting, "P1"), "Return")
            see(welcome_back(design, "P1"), "space")
            return program

        for done, (keys, ending) in enumerate(steps):
            program = resume() if done else desk.start([*RUN, "--participant", "P1"])
            see(screens[done], *keys)
            see(screens[done + 1])
            if ending == "closed":
                desk.close_window()
            else:
                program.process.send_signal(ending)
            assert program.wait() != 0
            if ending != signal.SIGKILL:
                [message] = program.stderr.splitlines()
                assert f"stopped ({getattr(ending, 'name', ending)})" in message
                assert "--resume --participant P1" in message
        program = resume()
        see(screens[4], "2")
        see(closing_page(design, "complete").screen, "space")
        assert (program.wait(), program.stderr) == (0, "")
        events = lines(desk.home / "data" / "casscells" / "P1.jsonl")[1:]

    assert [e.get("response") for e in events if "screen" in e] == [None, None, "95", "6", "no"]
    assert [e["cause"] for e in events if "cause" in e] == ["SIGTERM", "SIGINT", "closed"]
    assert sum("gap_s" in event for event in events) == 4
