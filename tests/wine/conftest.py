"""These tests need what .ci/wine-check sets up, so a plain `pytest` leaves them out."""

import os
import sys

if "BASERATE_WINE" not in os.environ or sys.platform != "linux":
    collect_ignore_glob = ["*.py"]
