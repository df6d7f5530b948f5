"""Times every command and its Python function, with peak memory, at several sizes.

    python benchmarks/commands.py [--brief] [STUDY ...]

Each measurement is a fresh process. Peak memory comes from wait4, so this needs Linux or macOS.
`run` waits for a person, and is measured by window.py.
"""

import argparse
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from baserate.stimuli.loading import load_study

STUDIES = ["casscells", "stengard-grid", "medin-edelson", "battery"]
USUAL = 100
PANDAS = "import pandas"
STACK = "import pandas, scipy.stats, matplotlib.pyplot"
BRIEF_S = 4  # anything quicker is timed several times
TURNS = 5

READ_CSV = """
import pandas, pathlib
pandas.concat(map(pandas.read_csv, sorted(pathlib.Path({data!r}).rglob("*.csv"))))
"""
READER = "from baserate.analysis.readers.read import read_datasets"
LOAD = "read_datasets({data!r})"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Job(NamedTuple):
    name: str
    command: str
    call: str  # the same from Python
    repeatable: bool = True


class Target(NamedTuple):
    name: str
    measured: float
    most: float


def spawn(arguments: list[str], folder: Path) -> tuple[Cost, str]:
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        if child.returncode:
            sys.exit(f"{arguments} failed:\n{output.read()}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Cost(seconds, megabytes), output.read()


def typical(arguments: list[str], folder: Path, repeats: int = 3) -> Cost:
    costs = [spawn(arguments, folder)[0]]
    while len(costs) < repeats and costs[0].seconds < BRIEF_S:
        costs.append(spawn(arguments, folder)[0])
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def inside(setup: str, code: str, folder: Path) -> float:
    """The time of some Python, without that of starting up."""
    script = f"{setup}\nfrom time import perf_counter as now\nt = now()\n{code}\nprint(now() - t)"
    return float(spawn(["-c", script], folder)[1].split()[-1])


def measure(job: Job, folder: Path) -> tuple[Cost, float]:
    cost = typical(["-m", "baserate", *job.command.split()], folder, 3 if job.repeatable else 1)
    if not job.call:
        return cost, math.nan
    return cost, inside(f"from baserate import {job.call.partition('(')[0]}", job.call, folder)


def in_turns(
    name: str, ours: Callable[[], float], theirs: Callable[[], float], most: float
) -> Target:
    """The ratio of two median times. Taking turns lets a busy moment slow both alike."""
    times = [(ours(), theirs()) for _ in range(TURNS)]
    our_s, their_s = map(statistics.median, zip(*times, strict=True))
    return Target(f"{name} ({our_s:.2f} s over {their_s:.2f} s)", our_s / their_s, most)


def beside_import(name: str, command: str, imports: str, most: float, folder: Path) -> Target:
    return in_turns(
        f"{name} over `{imports}`",
        lambda: spawn(["-m", "baserate", *command.split()], folder)[0].seconds,
        lambda: spawn(["-c", imports], folder)[0].seconds,
        most,
    )


def beside_read_csv(study: str, data: str, folder: Path) -> Target:
    return in_turns(
        f"{study}: loading 1,000 sessions over `read_csv`",
        lambda: inside(READER, LOAD.format(data=data), folder),
        lambda: inside(PANDAS, READ_CSV.format(data=data), folder),
        0.5,
    )


def sizeless(study: str) -> Iterator[Job]:
    yield Job(
        "new", f"new a-{study}.toml --from {study}", f"new('b-{study}.toml', '{study}')", False
    )
    yield Job("check", f"check {study}", f"check('{study}')")
    yield Job("preview", f"preview {study} --out out", f"preview('{study}', 'out')")
    yield Job("power", f"power {study} --out power", f"power('{study}', out='power')")


def sized(study: str, n: int, data: str) -> Iterator[Job]:
    yield Job(
        "simulate",
        f"simulate {study} --participants {n} --seed 1 --data {data}",
        f"simulate('{study}', {n}, seed=1, data='spare')" if n <= 10 * USUAL else "",
        False,
    )
    yield Job("analyze", f"analyze {data} --out report", f"analyze('{data}', out='report')")
    if n > 10 * USUAL:
        return
    yield Job("status", f"status {data}", f"status('{data}')")
    yield Job("note", f"note sim-001 x --data {data}", f"note('sim-001', 'x', data='{data}')")
    yield Job(
        "exclude", f"exclude sim-002 x --data {data}", f"exclude('sim-002', 'x', data='{data}')"
    )
    for form in ("csv", "xlsx", "bids"):
        yield Job(
            f"export {form}",
            f"export {data} --format {form} --out {form}",
            f"export('{data}', format='{form}', out='{form}')",
        )
    yield Job(
        "power --pilot",
        f"power {study} --pilot {data} --out power",
        f"power('{study}', pilot='{data}', out='power')",
    )
    if any(design.diagnoses for design in load_study(study).conditions.values()):
        yield Job("predict", f"predict {data} --out p.csv", f"predict('{data}', out='p.csv')")
        yield Job(
            "fit", f"fit {data} --model exit --out fits", f"fit('{data}', model='exit', out='fits')"
        )
        yield Job(
            "recover",
            f"recover {study} --model delta --participants {n} --out recovery",
            f"recover('{study}', model='delta', participants={n}, out='recovery')",
        )
    yield Job(
        "withdraw",
        f"withdraw sim-003 --yes --data {data}",
        f"withdraw('sim-004', confirm=True, data='{data}')",
        False,
    )


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def shown(cost: Cost, call_s: float) -> str:
    python = "" if math.isnan(call_s) else f" ({call_s:.2f})"
    return f"{cost.seconds:.2f}{python} s, {cost.megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=STUDIES)
    parser.add_argument("--brief", action="store_true", help="only analyze, on the smaller sizes")
    options = parser.parse_args()
    targets = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        spawn(["-m", "baserate", "demo"], folder)  # fills the caches of bytecode, fonts and kernels
        heading("Command", "Command line (Python), peak memory")
        row(f"`{PANDAS}`", shown(typical(["-c", PANDAS], folder), math.nan))
        for job in (
            Job("--help", "--help", ""),
            Job("studies", "studies", "studies()"),
            Job(
                "posterior",
                "posterior --prior 0.001 --hit-rate 1 --false-alarm-rate 0.05",
                "posterior(0.001, 1, 0.05)",
            ),
            Job("demo", "demo", "demo()"),
        ):
            row(f"`{job.name}`", shown(*measure(job, folder)))
            if job.name != "demo":
                targets.append(beside_import(f"`{job.name}`", job.command, PANDAS, 1, folder))
        for study in options.studies:
            targets += time_study(study, folder, brief=options.brief)
    heading("Target", "Measured", "At most", "Met")
    for name, measured, most in targets:
        row(name, f"{measured:.2f}", most, "yes" if measured <= most else "NO")
    print(f"\nLoad average at the end: {os.getloadavg()[0]:.1f}")


def time_study(study: str, folder: Path, *, brief: bool) -> list[Target]:
    sizes = [USUAL, 10 * USUAL, 100 * USUAL][: 2 if brief else 3]
    costs: dict[str, list[tuple[Cost, float]]] = {
        job.name: [measure(job, folder)] for job in sizeless(study) if not brief
    }
    targets, report_mb = [], 0.0
    for n in sizes:
        data = f"{study}-{n}"
        for job in islice(sized(study, n, data), 2 if brief else None):
            costs.setdefault(job.name, []).append(measure(job, folder))
            if job.name != "analyze":
                continue
            report_mb = max(report_mb, (folder / "report" / "report.html").stat().st_size / 1e6)
            if n == USUAL:
                targets.append(beside_import(f"{study}: `analyze`", job.command, STACK, 3, folder))
            elif n == 10 * USUAL:
                targets.append(beside_read_csv(study, data, folder))
        for name in (data, "spare", "bids"):
            shutil.rmtree(folder / name, ignore_errors=True)

    heading(f"`{study}`", *(f"{n:,} participants" for n in sizes))
    growth = []
    for name, measured in costs.items():
        row(f"`{name}`", *(shown(*each) for each in measured), *[""] * (len(sizes) - len(measured)))
        for (small, _), (large, _) in pairwise(measured):
            growth.append(
                (max(large.seconds / small.seconds, large.megabytes / small.megabytes), name)
            )
    worst, name = max(growth)
    return [
        *targets,
        Target(f"{study}: the most growth for 10 times the people (`{name}`)", worst, 11),
        Target(f"{study}: the largest report, in MB", report_mb, 5),
    ]


if __name__ == "__main__":
    main()
