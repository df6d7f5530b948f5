"""The real window on a private X display, worked by real keys and clicks."""

import json
import pickle
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from desk import Desk
from sample_screens import ENTRY, FEEDBACK, ICONS, PAGE, SCREENS, TRIAL, WORDS

from baserate.experiments.screens import Blank
from baserate.experiments.window.drawing.layout import lay_out
from baserate.experiments.window.drawing.picture import picture
from baserate.experiments.window.input.answers import LINE, Draft
from baserate.experiments.window.input.double_press import PAUSE_S

DRIVER = Path(__file__).with_name("driver.py")
NINE = SCREENS["largest trial"]
# X11 key codes name a place on the keyboard, whatever the layout makes of it.
TOP_ROW = [10, 11, 12, 13, 14, 15, 16, 17, 18]
NUMPAD = [87, 88, 89, 83, 84, 85, 79, 80, 81]
NUMPAD_0, NUMPAD_DECIMAL, NUMPAD_ENTER, SHIFT = 90, 91, 104, 50


class Seat:
    def __init__(self, desk, *arguments):
        self.desk, self._heard = desk, 0
        self.program = desk.start([sys.executable, DRIVER, *arguments])
        self.send(WORDS)
        self.display = self.hear()

    def send(self, screen):
        pickle.dump(screen, self.program.process.stdin)
        self.program.process.stdin.flush()

    def hear(self):
        self.desk.wait_for(lambda: self.program.stdout.count("\n") > self._heard, "the window")
        self._heard += 1
        return json.loads(self.program.stdout.splitlines()[self._heard - 1])

    def show(self, screen):
        self.send(screen)
        assert self.hear() == {"onset": screen.name}

    def answer(self, screen, *keys):
        self.show(screen)
        self.desk.press(*keys)
        return self.hear()["value"]

    def leave(self):
        self.show(PAGE)
        self.desk.close_window()
        assert self.hear() == {"stopped": "closed"}


@pytest.fixture(scope="module")
def seat():
    with Desk() as desk:
        yield Seat(desk)


@contextmanager
def keyboard(desk, layout, *locks):
    desk.use_layout(layout)
    desk.press("Shift_L", *locks)
    try:
        yield
    finally:
        desk.press("Shift_L", *locks)
        desk.use_layout("us")


def middle(screen, size_px, value):
    card = next(placed for placed in lay_out(screen, size_px).tiles if placed.option == value)
    return card.x + card.tile.width // 2, card.y + card.tile.height // 2


def test_it_fills_the_screen_quietly_as_a_user_who_is_not_root(seat):
    assert seat.display == {"width_px": 1024, "height_px": 768, "refresh_hz": None}
    assert seat.program.stderr == ""
    assert "Uid:\t0" not in Path(f"/proc/{seat.program.process.pid}/status").read_text()


def test_the_window_shows_exactly_the_picture(seat):
    for screen in (replace(screen, deadline_s=0) for screen in SCREENS.values()):
        seat.show(screen)
        assert seat.hear()["rt_s"] is None
        assert seat.desk.wait_for_picture(picture(screen, (1024, 768)))


@pytest.mark.parametrize(
    ("layout", "locks", "keys"),
    [
        ("us", [], TOP_ROW),
        ("us", [], NUMPAD),
        ("us", ["Num_Lock"], NUMPAD),
        ("fr", [], TOP_ROW),
        ("fr", ["Caps_Lock"], TOP_ROW),
        ("de", ["Caps_Lock"], TOP_ROW),
        ("cz", [], TOP_ROW),
    ],
)
def test_digits_choose_on_any_keyboard(seat, layout, locks, keys):
    with keyboard(seat.desk, layout, *locks):
        assert [seat.answer(NINE, key) for key in keys] == [str(n) for n in range(1, 10)]


@pytest.mark.parametrize(
    ("layout", "locks", "keys", "text"),
    [
        ("de", ["Num_Lock"], [NUMPAD_0, NUMPAD_DECIMAL, NUMPAD[4]], "0,5"),
        ("us", [], [NUMPAD_0, NUMPAD_DECIMAL, NUMPAD[4], "Left", "End"], "0.5"),
        ("de", [], [29, 48, 20, 21, 26], "zäßé"),  # the last two are a dead accent and an e
        ("de", ["Caps_Lock"], [48, 10], "Ä1"),
        ("ru", [], [38, 39, "37+38", 40], "в"),  # 37+38 is Ctrl+A
        ("fr", [], [11, f"{SHIFT}+11", f"{SHIFT}+11", f"{SHIFT}+BackSpace"], "é2"),
    ],
)
def test_typing_on_any_keyboard(seat, layout, locks, keys, text):
    with keyboard(seat.desk, layout, *locks):
        seat.show(ENTRY)
        seat.desk.press(*keys)
        # X11 hands over a composed letter a poll later, and xdotool's Enter could overtake it.
        seat.desk.wait_for_picture(picture(ENTRY, (1024, 768), draft=Draft(text)))
        seat.desk.press(NUMPAD_ENTER)
        assert seat.hear()["value"] == text


def test_fast_taps_and_markup_are_kept_exactly(seat):
    seat.show(ENTRY)
    seat.desk.xdotool("type", "--delay", 0, '5*3*2 <b>"1000" aabb%x')
    seat.desk.press("BackSpace", "Return")
    assert seat.hear()["value"] == '5*3*2 <b>"1000" aabb%'


def test_letting_go_of_shift_first_does_not_jam_a_key(seat):
    for _ in range(2):
        seat.show(TRIAL)
        seat.desk.xdotool("keydown", SHIFT, "keydown", 10, "keyup", SHIFT, "keyup", 10)
        assert seat.hear()["value"] == "1"


def test_a_held_key_answers_once(seat):
    seat.show(TRIAL)
    seat.desk.xdotool("keydown", 11)
    assert seat.hear()["value"] == "2"
    # The server starts to repeat a key after 0.66 s, and then does so every 0.04 s.
    for screen in (FEEDBACK, Blank(name="gap"), TRIAL):
        seat.show(replace(screen, deadline_s=0.4))
        assert seat.hear()["value"] is None
    seat.show(ENTRY)
    seat.desk.xdotool("sleep", 0.3, "keyup", 11, "key", 12, "Return")
    assert seat.hear()["value"] == "3"
    assert seat.answer(TRIAL, 11) == "2"


def test_a_held_backspace_goes_on_erasing(seat):
    seat.show(ENTRY)
    seat.desk.type("1234")
    seat.desk.wait_for_picture(picture(ENTRY, (1024, 768), draft=Draft("1234")))
    seat.desk.xdotool("keydown", "BackSpace")
    seat.desk.wait_for_picture(picture(ENTRY, (1024, 768)))
    seat.desk.xdotool("keyup", "BackSpace", "key", "9", "Return")
    assert seat.hear()["value"] == "9"


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("Left Left period", "one two 1.25"),
        ("Home Delete O End exclam", "One two 125!"),
        ("ctrl+Left ctrl+Left x ctrl+Right y", "one xtwoy 125"),
        ("ctrl+BackSpace ctrl+Home ctrl+Delete", " two "),
        ("shift+Left shift+Left 0", "one two 10"),
        ("ctrl+shift+Left BackSpace shift+Home 7", "7"),
        ("ctrl+a 9", "9"),
    ],
)
def test_the_usual_editing_keys(seat, keys, text):
    seat.show(ENTRY)
    seat.desk.type("one two 125")
    seat.desk.press(*keys.split(), "Return")
    assert seat.hear()["value"] == text


def test_held_editing_keys_repeat(seat):
    seat.show(ENTRY)
    seat.desk.type("a b c d")
    seat.desk.xdotool("keydown", "Left")
    seat.desk.wait_for_picture(picture(ENTRY, (1024, 768), draft=Draft("a b c d", caret=0)))
    seat.desk.xdotool("keyup", "Left", "keydown", "ctrl+Delete")
    seat.desk.wait_for_picture(picture(ENTRY, (1024, 768)))
    seat.desk.xdotool("keyup", "ctrl+Delete", "key", "9", "Return")
    assert seat.hear()["value"] == "9"


def test_the_mouse_places_the_caret_and_selects(seat):
    def shows(text):
        seat.desk.wait_for_picture(picture(ENTRY, (1024, 768), draft=text))

    box = lay_out(ENTRY, (1024, 768)).tile_of("first")
    # The text starts 16 pixels in, and each digit is 18 wide.
    x, y = [box.x + 16 + 18 * digits for digits in range(6)], box.y + 30
    seat.show(ENTRY)
    seat.desk.type("1234 5")
    shows(Draft("1234 5"))
    seat.desk.xdotool("mousemove", x[1], y, "mousedown", 1, "mousemove", x[3], y, "mouseup", 1)
    shows(Draft("1234 5", caret=3, anchor=1))
    seat.desk.xdotool("mousemove", x[3] + 3, y, "click", "--repeat", 2, "--delay", 20, 1)
    shows(Draft("1234 5", caret=4, anchor=0))
    seat.desk.click(x[0], y)
    seat.desk.press("period", "Return")
    assert seat.hear()["value"] == ".1234 5"


def test_persian_digits_are_typed_on_a_persian_keyboard(seat):
    with keyboard(seat.desk, "ir"):
        assert seat.answer(ENTRY, 10, 11, f"{SHIFT}+12", 14, f"{SHIFT}+14", "Return") == "۱۲٫۵٪"
        assert seat.answer(SCREENS["slider"], 13, 11, "Return") == "42"


def test_an_early_key_or_click_answers_nothing(seat):
    seat.desk.press("1", "2")
    seat.desk.click(*middle(TRIAL, (1024, 768), "3"))
    assert seat.answer(TRIAL, "4") == "4"


def test_only_a_left_click_on_an_option_chooses_it(seat):
    seat.show(TRIAL)
    seat.desk.click(512, 200)
    seat.desk.click(*middle(TRIAL, (1024, 768), "1"), button=3)
    seat.desk.click(*middle(TRIAL, (1024, 768), "6"))
    response = seat.hear()
    assert (response["value"], response["device"]) == ("6", "mouse")


def test_two_boxes_under_a_thousand_icons(seat):
    assert seat.answer(ICONS, "1", "Tab", "5", "1", "Return") == "1 out of 51"
    keys = ["7", "Return", "BackSpace", "BackSpace", "8", NUMPAD_ENTER, "9", "Tab", "0"]
    assert seat.answer(ICONS, *keys, "Return", "Return") == "80 out of 9"
    keys = ["1", "Tab", "9", "Home", "8", "shift+Tab", "Left", "2", "Return", "Return"]
    assert seat.answer(ICONS, *keys) == "21 out of 89"
    seat.show(ICONS)
    seat.desk.click(*middle(ICONS, (1024, 768), "second"))
    seat.desk.type("51")
    seat.desk.wait_for_picture(
        picture(ICONS, (1024, 768), draft=Draft(second="51", in_second=True))
    )
    seat.desk.click(*middle(ICONS, (1024, 768), "first"))
    seat.desk.press("2", "Return", "Return")
    assert seat.hear()["value"] == "2 out of 51"


def test_a_slider_under_a_tree_follows_the_mouse(seat):
    screen = SCREENS["tree"]
    x, y = middle(screen, (1024, 768), LINE)
    seat.show(screen)
    seat.desk.press("Return", "Right", "Return")
    seat.desk.xdotool("mousemove", x, y, "mousedown", 1)
    seat.desk.wait_for_picture(picture(screen, (1024, 768), draft=Draft("50")))
    seat.desk.xdotool("mousemove", x + 140, y - 200, "mouseup", 1, "mousemove", x - 70, y)
    seat.desk.wait_for_picture(picture(screen, (1024, 768), draft=Draft("70")))
    seat.desk.press("Return")
    response = seat.hear()
    assert (response["value"], response["device"]) == ("70", "mouse")


def test_a_slider_takes_digits_and_arrows(seat):
    slider = SCREENS["slider"]
    assert seat.answer(slider, "4", "0", "percent", "Right", "Up", "Up", "Left", "Return") == "42"
    assert seat.answer(slider, NUMPAD[3], NUMPAD[5], "Return") == "46"  # arrows without NumLock


def test_going_on_after_escape_keeps_what_was_typed(seat):
    seat.show(ENTRY)
    seat.desk.press("4", "Escape")
    assert seat.hear() == {"onset": "stop"}
    seat.desk.xdotool("sleep", PAUSE_S, "key", "1")
    assert seat.hear() == {"onset": "answer"}
    seat.desk.xdotool("sleep", PAUSE_S, "key", "2", "Return")
    response = seat.hear()
    assert (response["value"], response["interrupted"]) == ("42", True)


def test_in_a_window_on_a_large_screen_clicks_land_and_closing_stops():
    with Desk((2560, 1440)) as desk:
        seat = Seat(desk, "--windowed")
        size = (seat.display["width_px"], seat.display["height_px"])
        assert size == (1536, 1152)
        seat.show(TRIAL)
        x, y = middle(TRIAL, size, "4")
        desk.click(x + (2560 - 1536) // 2, y + (1440 - 1152) // 2)
        assert seat.hear()["value"] == "4"
        assert seat.answer(TRIAL, "2") == "2"
        seat.leave()
        seat.send(None)
        assert (seat.program.wait(), seat.program.stderr) == (0, "")


@pytest.mark.parametrize("display", ["", "unreadable"])
def test_no_display_is_said_plainly(display):
    with Desk() as desk:
        program = desk.start([sys.executable, DRIVER], DISPLAY=display)
        program.process.communicate(pickle.dumps(WORDS))
        assert "BaserateError: There is no display" in program.stderr.splitlines()[-1]
