import queue
import subprocess
import sys

import baserate
from baserate.support import progress

# The command sends Ctrl-C to itself, since Windows can only send it to a whole console.
INTERRUPTED_WHILE_WRITING = """
import glob, signal, threading, time
from baserate.cli import main

def interrupt():
    while not glob.glob("report/.draft-*/tables/*"):
        time.sleep(0.005)
    signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
main()
"""


def test_the_demo_shows_both_halves_of_the_effect_and_is_marked_as_simulated(tmp_path):
    results = baserate.demo(tmp_path)
    use = results.probes.set_index("probe")["base_rate_use"]
    assert list(use[["I", "I+PC+PR", "PC+PR"]]) == ["followed", "followed", "went against"]
    assert str(results).startswith("SIMULATED") and str(results.report) in str(results)
    assert all((table["mode"] == "simulated").all() for table in results.values())
    assert all(b"Simulated data" in svg.read_bytes() for svg in tmp_path.glob("figures/*.svg"))


def test_ctrl_c_while_writing_leaves_the_earlier_report_as_it_was(tmp_path):
    baserate.simulate("casscells", 5, data=tmp_path / "data")
    out = tmp_path / "report"
    baserate.analyze(tmp_path / "data", out=out)
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    command = [sys.executable, "-c", INTERRUPTED_WHILE_WRITING, "analyze", "data"]
    done = subprocess.run([*command, "--tolerance", "20"], cwd=tmp_path, capture_output=True)
    assert b"Traceback" not in done.stderr and done.returncode == 130
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


def test_progress_shows_the_innermost_job_once_the_whole_outlasts_its_patience(monkeypatch):
    said = queue.Queue()
    monkeypatch.setattr(progress, "print", lambda line, file: said.put(line), raising=False)
    monkeypatch.setattr(progress, "LOG_AFTER_S", 3600)
    assert list(progress.progress("abc", 3, "Spelling")) == [*"abc"] and said.empty()
    for name in ("LOG_AFTER_S", "LOG_EVERY_S"):
        monkeypatch.setattr(progress, name, 0.001)
    with progress.working("All of it"):
        assert said.get(timeout=60) == "All of it..."
        for done in progress.progress(range(2), 2, "Counting"):
            lines = (said.get(timeout=60) for _ in range(10_000))
            assert f"Counting: {50 * done}%..." in lines
