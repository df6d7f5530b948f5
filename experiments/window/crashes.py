"""How a session ends when something outside it goes wrong."""

import re
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from baserate.experiments.screens import Stopped
from baserate.experiments.storage.journal import now
from baserate.support.errors import BaserateError

_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
HUNG_S = 3


@contextmanager
def signals_stop_the_session() -> Iterator[Callable[[], None]]:
    """Yield a check that raises `Stopped` once the process has been asked to terminate.

    Raising in the handler could come between a key and its line in the journal, or be swallowed by
    one of the window's native callbacks. It does so only if an earlier request went unheeded.
    """
    requests: list[tuple[str, float]] = []

    def check() -> None:
        if requests:
            raise Stopped(requests[0][0])

    def note(number: int, _frame: object) -> None:
        requests.append((signal.Signals(number).name, time.monotonic()))
        if requests[-1][1] - requests[0][1] > HUNG_S:
            check()

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    before = {number: signal.signal(number, note) for number in numbers if in_main_thread}
    try:
        yield check
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def crash_logged(log: Path, advice: str) -> Iterator[None]:
    """Leave an unforeseen error's traceback in `log`, and give the experimenter one message."""
    try:
        yield
    except (BaserateError, Stopped):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        frames = [
            f"  {'/'.join(PurePath(_impersonal(at.filename)).parts[-2:])}:{at.lineno} in {at.name}"
            for at in traceback.extract_tb(error.__traceback__)
        ]
        try:
            with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
                print(now(), *frames, _impersonal(cause), "", sep="\n", file=file)
            advice = f"The details are in {log}. {advice}"
        except OSError:
            pass
        raise BaserateError(f"The session crashed ({cause}). {advice}") from error


def _impersonal(text: str) -> str:
    """Without the home folder, which holds the user's name. Windows spells it in several ways."""
    parts = re.split(r"[\\/]", str(Path.home()))
    if not parts[-1]:
        return text
    return re.sub(r"[\\/]+".join(map(re.escape, parts)), "~", text, flags=re.IGNORECASE)
