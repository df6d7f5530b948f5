"""A pytest plugin, `-p on_wine`, that has the real window's tests drive the Windows program."""

import desk
import pytest
from wine_desk import WineDesk

desk.Desk = WineDesk

CANNOT_WORK = {
    "test_no_display_is_said_plainly": "Windows always has a display.",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := CANNOT_WORK.get(item.name) or CANNOT_WORK.get(item.originalname):
            item.add_marker(pytest.mark.skip(reason=reason))
