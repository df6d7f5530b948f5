"""Progress on standard error, which appears only once a job has proved slow.

Jobs can be nested. A background thread shows the innermost one, so progress appears both during one
long step and during many short ones.
"""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

DRAW_AFTER_S = 1.0
REDRAW_S = 0.1
LOG_AFTER_S = 2.0
LOG_EVERY_S = 10.0
Item = TypeVar("Item")


@dataclass(eq=False)
class _Job:
    doing: str
    share_done: float | None = None


_jobs: list[_Job] = []  # shared, as there is one standard error


def progress(items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
    with working(doing) as job:
        job.share_done = 0
        for done, item in enumerate(items, 1):
            yield item
            job.share_done = done / total


@contextmanager
def working(doing: str) -> Iterator[_Job]:
    job, finished, watcher = _Job(doing), threading.Event(), None
    if not _jobs:
        show = _draw if sys.stderr and sys.stderr.isatty() else _log
        watcher = threading.Thread(
            target=show, args=(lambda: [job, *_jobs][-1], finished), daemon=True
        )
    _jobs.append(job)
    try:
        if watcher:
            watcher.start()
        yield job
    finally:
        finished.set()
        if watcher:
            _jobs.clear()  # an error can leave an inner loop unfinished
            watcher.join()
        elif job in _jobs:
            _jobs.remove(job)


def _log(innermost: Callable[[], _Job], finished: threading.Event) -> None:
    pause_s = LOG_AFTER_S
    while not finished.wait(pause_s):
        job, pause_s = innermost(), LOG_EVERY_S
        done = "" if job.share_done is None else f": {job.share_done:.0%}"
        print(f"{job.doing}{done}...", file=sys.stderr)


def _draw(innermost: Callable[[], _Job], finished: threading.Event) -> None:
    if finished.wait(DRAW_AFTER_S):
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        shown, line = None, bar.add_task("")
        while not finished.wait(REDRAW_S):
            job = innermost()
            if job is not shown:
                bar.remove_task(line)
                total = None if job.share_done is None else 1
                shown, line = job, bar.add_task(escape(job.doing), total=total)
            bar.update(line, completed=job.share_done or 0, refresh=True)
