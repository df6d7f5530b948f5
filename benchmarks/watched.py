"""The `baserate` command, paced like the plain script and printing the time of each onset."""

from typing import Any

from pacing import pace

from baserate.cli import main
from baserate.experiments.window import run
from baserate.experiments.window.window import Window


class Watched(Window):
    def __enter__(self) -> Any:
        super().__enter__()
        pace(self._display._handle)
        self._on_onset = lambda screen, flip_s: print(screen.name, flip_s, flush=True)
        return self


vars(run)["Window"] = Watched
main()
