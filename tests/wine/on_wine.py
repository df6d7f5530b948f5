"""A pytest plugin, `-p on_wine`, that has the real window's tests drive the Windows program."""

import desk
import pytest
from wine_desk import WineDesk

desk.Desk = WineDesk

# By how the test's name begins.
CANNOT_WORK = {
    "test_typing_on_any_keyboard[ru": "Under Wine, Ctrl with a Cyrillic letter types the letter.",
    "test_no_display_is_said_plainly": "Windows always has a display.",
}


def pytest_collection_modifyitems(items):
    for item in items:
        for name, reason in CANNOT_WORK.items():
            if item.name.startswith(name):
                item.add_marker(pytest.mark.skip(reason=reason))
