import os
import subprocess
import sys
from pathlib import Path

import pytest

SKIPS = """
import pytest

def test_with_real_data(shared): ...

def test_skipped_in_its_body():
    pytest.skip("no display")

@pytest.mark.skip
def test_skipped_by_a_mark(): ...

def test_for_another_system():
    pytest.skip("Needs Linux.")
"""


@pytest.mark.parametrize(
    ("ci", "system", "summary"),
    [
        ("true", "linux", "2 failed, 1 skipped, 2 errors"),
        ("true", "win32", "1 failed, 2 skipped, 2 errors"),
        ("true", "darwin", "1 failed, 2 skipped, 2 errors"),
        ("", "linux", "5 skipped"),
    ],
)
def test_only_missing_real_data_or_another_system_may_skip_a_test_in_ci(
    tmp_path, ci, system, summary
):
    tests = tmp_path / "checkout" / "tests"
    tests.mkdir(parents=True)
    conftest = Path(__file__).with_name("conftest.py").read_text("utf-8")
    (tests / "conftest.py").write_text(conftest.replace("sys.platform", repr(system)), "utf-8")
    (tests / "test_some.py").write_text(SKIPS)
    (tests / "test_module.py").write_text("import pytest\npytest.importorskip('no_such_module')")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--continue-on-collection-errors", "--color=no"],
        cwd=tests,
        env=os.environ | {"CI": ci},
        capture_output=True,
        text=True,
    )
    assert f"= {summary} in " in done.stdout
    assert "the real data sets are not in ../shared" in done.stdout
    assert bool(done.returncode) == bool(ci)
