"""Wine passes for Windows, but has gaps of its own that a few tests must know about."""

import ctypes
import sys

UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.cdll.ntdll, "wine_get_version")
